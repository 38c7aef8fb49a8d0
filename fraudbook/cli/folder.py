"""A folder that we fill and its owner works in. Only what they have not touched is ever changed."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from fraudbook.sources import write_whole

RECORD, FORMAT = ".fraudbook.json", 2
#: A folder of format 1 has no record, so these are the fingerprints of what 0.1.0 wrote.
FORMAT_1 = Path(__file__).with_name("format_1.txt")


@dataclass
class Record:
    format: int = FORMAT
    tracks: list[str] = field(default_factory=list)
    #: The chapters that the folder holds uncut, whatever its tracks.
    whole: list[int] = field(default_factory=list)
    solutions: bool = True
    #: The fingerprint of every file that has been written here.
    written: list[str] = field(default_factory=list)


def fingerprint(name: str, content: bytes) -> str:
    """Jupyter rewrites a notebook that is only opened, so only what its owner chooses counts."""
    if name.endswith(".ipynb"):
        try:
            notebook = json.loads(content)
            cells = [
                [c["cell_type"], "".join(c["source"]), c["metadata"].get("tags"), c.get("outputs")]
                for c in notebook["cells"]
            ]
            kernel = notebook["metadata"]["kernelspec"]["name"]
            content = json.dumps([kernel, cells], sort_keys=True).encode()
        except (ValueError, LookupError, TypeError):
            pass  # not a notebook any more, so not one of ours
    return hashlib.sha256(name.encode() + content).hexdigest()[:16]


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.record = self._read_record()
        self._ours = {*self.record.written, *FORMAT_1.read_text(encoding="utf-8").split()}

    def _read_record(self) -> Record:
        file = self.path / RECORD
        if not file.exists():
            return Record()
        try:
            fields = json.loads(file.read_bytes())
            if fields["format"] <= FORMAT:
                return Record(**fields)
        except (ValueError, LookupError, TypeError):
            raise ValueError(f"{file} is damaged. Delete it, and run this again.") from None
        raise ValueError(f"{self.path} was written by a later Fraudbook. Upgrade this one.")

    def has_had(self, name: str, content: bytes) -> bool:
        return fingerprint(name, content) in self._ours

    def adopt(self, files: Mapping[str, bytes]) -> None:
        """Count these as written here, for a folder that has lost its record."""
        self._ours |= {fingerprint(name, content) for name, content in files.items()}

    def update(self, files: Mapping[str, bytes]) -> list[str]:
        """Write the files, but for those that the owner has changed. Return the names of those."""
        due, kept, current = {}, [], set()
        for name, content in files.items():
            new, target = fingerprint(name, content), self.path / name
            old = fingerprint(name, target.read_bytes()) if target.exists() else None
            if old not in (None, new) and old not in self._ours:
                kept.append(name)
                continue
            current.add(new)
            if old != new:
                due[name] = content
        # The record goes first, so that after an interruption each file is still known as ours.
        self.record.written = sorted({*self.record.written, *current})
        self._ours |= current
        write_whole(self.path / RECORD, json.dumps(asdict(self.record)).encode())
        for name, content in due.items():
            write_whole(self.path / name, content)
        return kept

    def withdraw(self, subfolder: str) -> list[str]:
        """Delete its notebooks, but for those that the owner has changed. Return their names."""
        kept = []
        for path in sorted((self.path / subfolder).rglob("*.ipynb")):
            # Jupyter keeps a hidden copy of each one that has been opened.
            name = f"{subfolder}/{path.name.replace('-checkpoint.', '.')}"
            if self.has_had(name, path.read_bytes()):
                path.unlink()
            else:
                kept.append(path.relative_to(self.path).as_posix())
        return kept
