"""The book's own files, in a checkout or in an installed package, and writing files whole."""

import glob
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import pandas as pd

_PACKAGED = Path(__file__).parent / "_book"
ROOT = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parent.parent
KEPT = "Kept your {}. For a fresh copy, move it away and run this again."


def benchmark_results(name: str) -> pd.DataFrame:
    """Return a table that `benchmarks/` recorded, as the Benchmarks page shows it.

    >>> "seconds" in benchmark_results("features")
    True
    """
    path = ROOT / "benchmarks" / "results" / f"{name}.json"
    return pd.DataFrame(json.loads(path.read_text(encoding="utf-8"))["rows"])


def book_sources() -> dict[str, bytes]:
    """Return every file that the site is built from, by its path in the book."""
    patterns = (ROOT / "book" / "manifest.txt").read_text(encoding="utf-8").split()
    files = sorted(file for pattern in patterns for file in ROOT.glob(pattern))
    return {file.relative_to(ROOT).as_posix(): file.read_bytes() for file in files}


def write_missing(folder: Path, files: Mapping[str, bytes]) -> list[str]:
    """Write the files that `folder` lacks. Return the names of those there that differ."""
    kept = []
    for name, content in files.items():
        target = folder / name
        if not target.exists():
            write_whole(target, content)
        elif target.read_bytes() != content:
            kept.append(name)
    return kept


def write_whole(target: Path, content: bytes) -> None:
    """Write all of a file or none of it, even beside another attempt to write the same content."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{uuid4().hex[:8]}.partial")
    try:
        draft.write_bytes(content)
        draft.replace(target)
    except OSError as error:
        # An attempt that finishes first removes this one's draft, having done its work.
        if not (isinstance(error, FileNotFoundError) and target.exists()):
            raise OSError(f"{target} could not be written: {error.strerror}.") from None
    finally:
        draft.unlink(missing_ok=True)
    remove_drafts(target)


def remove_drafts(target: Path) -> None:
    """Remove what killed attempts left beside a file that is now whole."""
    for draft in target.parent.glob(f".{glob.escape(target.name)}.*.partial"):
        with suppress(OSError):  # another attempt has removed it, or on Windows holds it open
            draft.unlink()
