"""Reading the scores that a learner hands in."""

import math
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from fraudbook.reader.cells import Column
from fraudbook.reader.files import read_cells
from fraudbook.reader.headings import Wanted

MAX_MEGABYTES = 50


class IdAndScore(Wanted):
    def __init__(self) -> None:
        names = ("id", "score")
        super().__init__({}, known={name: [[name]] for name in names}, essential=names)

    def missing(self, name: str, heading: str, shown: str) -> str:
        return f"It has no {heading!r} column. Its headings are: {shown}. Write id and score."


def read_entry(path: Path, ids: pd.Series) -> np.ndarray:
    """Return the file's scores in the order of `ids`, or say what is wrong with it."""
    if path.suffix.lower() != ".csv" or not path.is_file():
        raise ValueError("It is not a .csv file.")
    if path.stat().st_size > MAX_MEGABYTES * 10**6:
        raise ValueError(f"It is over the limit of {MAX_MEGABYTES} MB. Write only id and score.")
    columns = read_cells(path, IdAndScore(), encoding=None, sheet=None)
    (id_column,), (score_column,) = columns["id"], columns["score"]
    given = _numbers(id_column, "is not an id.")
    id_column.require(
        given.isin(ids),
        "is not in the fortnight. Was this file made for the capstone with this seed?",
    )
    id_column.require(~given.duplicated(), "is listed twice. Give each payment one score.")
    if len(given) < len(ids):
        raise ValueError(
            f"It scores {len(given):,} of the fortnight's {len(ids):,} payments. Score them all, "
            "and check that it was made for the capstone with this seed."
        )
    scores = _numbers(score_column, "is not a finite number.")
    return scores.to_numpy()[given.get_indexer(ids)]


def _numbers(column: Column, problem: str) -> pd.Index:
    marks = {"point": ".", "comma": ","}
    return column.read({name: partial(_number, mark=mark) for name, mark in marks.items()}, problem)


def _number(text: str, mark: str) -> float | None:
    """Return a number with that decimal mark and no other, or None. It may be a percentage."""
    if {".", ","} & set(text) - {mark}:
        return None
    try:
        number = float(text.removesuffix("%").replace(mark, ".").replace("−", "-"))
    except ValueError:
        return None
    return number / (100 if text.endswith("%") else 1) if math.isfinite(number) else None
