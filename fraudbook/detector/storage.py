"""A fitted detector as one file: JSON, gzipped so that a cut or altered file fails its checksum."""

import gzip
import json
import zlib
from dataclasses import asdict, dataclass
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import xgboost

from fraudbook.detector.coverage import Coverage
from fraudbook.features.columns import Column, Recipe
from fraudbook.sources import write_whole

KIND = "fraudbook detector"
#: Trees mean nothing without their features, so a change to any feature needs a new format too.
FORMAT = 1


@dataclass(frozen=True)
class Learnt:
    """All that fitting finds out."""

    recipe: Recipe
    coverage: Coverage
    notes: dict[str, str]
    stand_ins: np.ndarray
    booster: xgboost.Booster


def write(path: Path, settings: dict[str, Any], learnt: Learnt) -> None:
    """Write a detector. It may replace an earlier one, and no other kind of file."""
    if path.is_file() and path.stat().st_size and not _starts_as_ours(path):
        raise ValueError(f"{path} exists, and is not a detector. Choose another name.")
    if not isinstance(settings["random_state"], Integral):  # a generator has done its work
        settings = settings | {"random_state": None}
    content = {
        "kind": KIND,
        "format": FORMAT,
        "settings": settings | {"trusted": list(settings["trusted"])},
        "recipe": asdict(learnt.recipe),
        "coverage": asdict(learnt.coverage),
        "notes": learnt.notes,
        "stand_ins": [None if np.isnan(value) else value for value in learnt.stand_ins],
        "trees": json.loads(learnt.booster.save_raw("json")),
    }
    text = json.dumps(content, default=lambda number: number.item())
    write_whole(path, gzip.compress(text.encode(), mtime=0))


def read(path: Path) -> tuple[dict[str, Any], Learnt]:
    """Return a saved detector's settings, and what it had learnt."""
    if not path.is_file():
        raise ValueError(f"There is no file at {path}. Check the path.")
    damaged = f"{path} is cut short or damaged, or is not a saved detector. Copy or save it again."
    try:
        content = json.loads(gzip.decompress(path.read_bytes())) if _starts_as_ours(path) else {}
        if content["format"] <= FORMAT:
            return _unpack(content)
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, LookupError, TypeError):
        raise ValueError(damaged) from None
    raise ValueError(
        f"{path} is in format {content['format']}, and this version reads up to {FORMAT}. "
        "Install a newer Fraudbook."
    )


def _unpack(content: dict[str, Any]) -> tuple[dict[str, Any], Learnt]:
    recipe, settings = content["recipe"], content["settings"]
    columns = tuple(
        Column(**c | {"levels": tuple(c["levels"]), "pair": tuple(c["pair"])})
        for c in recipe["columns"]
    )
    booster = xgboost.Booster(model_file=bytearray(json.dumps(content["trees"]).encode()))
    learnt = Learnt(
        Recipe(**recipe | {"columns": columns}),
        Coverage(**content["coverage"]),
        content["notes"],
        np.array(content["stand_ins"], dtype=np.float32),
        booster,
    )
    return settings | {"trusted": tuple(settings["trusted"])}, learnt


def _starts_as_ours(path: Path) -> bool:
    try:
        with gzip.open(path) as file:
            return KIND.encode() in file.read(100)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return False
