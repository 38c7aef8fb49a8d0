"""Columns that are kept on request, whose cells may be numbers, dates or text."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fraudbook.reader import cells
from fraudbook.reader.cells import Column
from fraudbook.reader.times import read_times
from fraudbook.table import TRUTH

#: No leading zero, which marks a code, and too few digits to be a card number.
PLAIN_NUMBER = r"^-?(0|[1-9]\d{0,11})(\.\d+)?([eE]-\d+|[eE]\+?(0?\d|10))?$"
CODE = r"-?(0\d+|\d{13,})(\.0)?|.*[^\W\deE].*"
DATE = (
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d{4}|\d\d?/\d\d?/\d\d)"
    r"([ T]\d.*)?"
)


def read_other(
    column: Column, decimal: str | None, date_format: str | None, timezone: str | None
) -> pd.Series:
    """Return numbers if every filled cell is one, or dates likewise, or else text as written."""
    kind = column.cells.type
    if pa.types.is_floating(kind) or pa.types.is_boolean(kind):
        return column.cells.cast(pa.float64()).to_pandas()
    filled, given = _filled(column)
    if not given.any():
        return pd.Series(np.nan, index=range(len(given)))
    if pa.types.is_timestamp(kind):
        return read_dates(column, date_format, timezone)
    if (numbers := _plain_numbers(filled, decimal)) is not None:
        return _spread(numbers, given)
    texts = pd.Index(filled.distinct[0])
    if texts.str.lower().isin(TRUTH).all():
        return _spread(filled.read({"": lambda text: TRUTH[text.lower()]}, ""), given)
    if texts.str.fullmatch(DATE).all():
        return read_dates(column, date_format, timezone)
    if _mostly_numbers(texts):
        ways = {
            f"decimal={mark!r}": partial(cells.read_amount, decimal=mark)
            for mark in decimal or ".,"
        }
        problem = "is not a number like the others. Correct it, or leave it empty."
        filled.forbid(texts.str.fullmatch(CODE), problem)
        return _spread(filled.read(ways, problem), given)
    text = pd.Series(cells.read_identifiers([column], required=False))
    if texts.str.fullmatch("[A-Z]{2}").all():  # among such codes, NA may be Namibia
        return text.mask(column.cells.to_pandas().str.strip() == "NA", "NA")
    return text


def read_dates(column: Column, date_format: str | None, timezone: str | None) -> pd.Series:
    """Return times where there are any. They need not share the payments' form, or have offsets."""
    filled, given = _filled(column)
    if not given.any():
        return pd.Series(pd.NaT, index=range(len(given)), dtype="datetime64[s]")
    is_iso = re.match(r"\d{4}-\d\d-\d\d", str(filled.cells[0].as_py()).strip())
    return _spread(
        read_times([filled], None if is_iso else date_format, timezone, local=True), given
    )


def read_keys(column: Column) -> pd.Series:
    """Return each payment's `id`. Nearly all differ, so plain ones skip the work on each cell."""
    if not column.cells.null_count and not pa.types.is_floating(column.cells.type):
        texts = column.cells.cast(pa.large_string())
        if _all_match(texts, r"^(0|[1-9]\d{0,14})$"):
            return texts.cast(pa.int64()).to_pandas()
        if _all_match(texts, r"^[[:alnum:]_-]{6,}$") and not _all_match(texts, r"^-?\d+$"):
            return texts.to_pandas()
    return pd.Series(cells.read_identifiers([column], required=False))


def _filled(column: Column) -> tuple[Column, np.ndarray]:
    given = column.cells.is_valid()
    if not pa.types.is_timestamp(column.cells.type):
        words = pc.utf8_lower(pc.utf8_trim_whitespace(column.cells.cast(pa.large_string())))
        given = pc.and_(given, pc.invert(pc.is_in(words, pa.array(cells.NO_NAME))))
    given = np.asarray(given)
    return replace(column, cells=column.cells.filter(given), rows=column.rows[given]), given


def _plain_numbers(column: Column, decimal: str | None) -> np.ndarray | None:
    """Read at once the numbers that only have a point, unless it might group thousands."""
    texts = column.cells.cast(pa.large_string())
    if not _all_match(texts, PLAIN_NUMBER):
        return None
    if _all_match(texts, r"^-?\d+$"):
        return texts.cast(pa.int64()).to_numpy()
    typed = not pa.types.is_large_string(column.cells.type)
    if not typed and decimal != "." and _all_match(texts, r"^-?(\d+|[1-9]\d{0,2}\.\d{3})$"):
        return None
    return texts.cast(pa.float64()).to_numpy()


def _mostly_numbers(texts: pd.Index) -> bool:
    """Tell quantities, with a stray word or none, from codes that happen to be in digits."""
    first = texts[:1000]
    numbers = np.array(
        [any(cells.read_amount(text, mark) is not None for mark in ".,") for text in first]
    )
    numbers &= ~np.asarray(first.str.fullmatch(CODE))
    whole = np.asarray(first.str.fullmatch(r"-?\d+(\.0)?"))
    return numbers.mean() > 0.9 and not whole[numbers].all()


def _all_match(texts: pa.ChunkedArray, pattern: str) -> bool:
    return pc.all(pc.match_substring_regex(texts, pattern)).as_py()


def _spread(values: object, given: np.ndarray) -> pd.Series:
    return pd.Series(values).set_axis(np.flatnonzero(given)).reindex(range(len(given)))
