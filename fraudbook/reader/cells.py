"""What a file's amounts, labels and identifiers mean, and what to say when that is not clear."""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property, partial, reduce
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from fraudbook.privacy import mask_text

UNKNOWN = ["", "na", "n/a", "nan", "<na>", "null", "\\n"]
#: In the label column these are refused, since a dash or a failed look-up may mean genuine.
NO_NAME = [*UNKNOWN, "none", "-", "#n/a", "#name?", "#null!", "#ref!", "#value!"]
LABELS = {
    **dict.fromkeys(["0", "no", "n", "false", "f", "genuine"], 0),
    **dict.fromkeys(["1", "yes", "y", "true", "t", "fraud"], 1),
    **dict.fromkeys(UNKNOWN, math.nan),
}
#: Three capitals are a currency's code, unless they mark a credit, a debit or a refund.
CURRENCY = re.compile(
    r"[A-Z]{0,2}[$£¥\u20a0-\u20bf]|kr\.?|zł|Kč"
    r"|(?<![A-Z])(?!CR[DE]|CDT|DB[IT]|DEB|RE[FV]|RFD)[A-Z]{3}(?![A-Z])"
)
SCIENTIFIC = re.compile(r"-?\d([.,]\d+)?[eE][+-]\d+")
#: A spreadsheet keeps 15 digits of a number, and a float little more.
EXACT_DIGITS = 15


def as_text(value: Any) -> str:
    """Spell a typed cell so that it reads only one way: a number's point cannot group thousands.

    >>> as_text(7.0), as_text(1.25), as_text(None)
    ('7', '1.25000000000000000e+00', '')
    """
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value).strip()
    if isinstance(value, bytes):  # some databases write Parquet text without saying that it is
        return value.decode(errors="backslashreplace")
    if value is None or value != value:
        return ""
    if isinstance(value, float | Decimal):
        exact = isinstance(value, Decimal) or abs(value) < 10**EXACT_DIGITS
        return str(int(value)) if exact and value == int(value) else f"{float(value):.17e}"
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)


@dataclass
class Column:
    """A column of a file, with what an error must say about it."""

    heading: str
    cells: pa.ChunkedArray
    rows: np.ndarray

    def error(self, place: int | np.integer, problem: str) -> ValueError:
        """Return an error about one cell. A wrong map could put a card number in any column."""
        shown = mask_text(as_text(self.cells[int(place)].as_py()))[:60]
        where = f"Column {self.heading!r}, row {self.rows[place]}"
        return ValueError(f"{where}: {repr(shown) if shown else 'an empty cell'} {problem}")

    def require(self, good: ArrayLike, problem: str) -> None:
        """Refuse the first row that is not `good`."""
        if not np.all(good := np.asarray(good)):
            raise self.error(good.argmin(), problem)

    @cached_property
    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """The different cells as text, in order of appearance, and which one each row has."""
        cells = self.cells
        if pa.types.is_dictionary(cells.type):
            cells = cells.cast(cells.type.value_type)
        encoded = cells.dictionary_encode(null_encoding="encode").combine_chunks()
        texts = np.array(list(map(as_text, encoded.dictionary.to_pylist())), dtype=object)
        return texts, encoded.indices.to_numpy()

    def forbid(self, bad: ArrayLike, problem: str) -> None:
        """Refuse the first row that holds one of the `distinct` cells flagged as `bad`."""
        if np.any(bad := np.asarray(bad)):
            self.require(~bad[self.distinct[1]], problem)

    def read(self, ways: Mapping[str, Callable[[str], Any]], problem: str) -> pd.Index:
        """Read every cell in the one way that fits them all. A way gives None where it fails.

        `ways` is keyed by the argument that would choose each, for when several fit.
        """
        texts, codes = self.distinct
        readings = {
            argument: list(takewhile(lambda value: value is not None, map(way, texts)))
            for argument, way in ways.items()
        }
        fits = {
            argument: values for argument, values in readings.items() if len(values) == len(texts)
        }
        if not fits:
            furthest = max(map(len, readings.values()))
            if any(way(texts[furthest]) is not None for way in ways.values()):
                problem = "is not in the form of the rows above. Write them all in one form."
            self.require(codes != furthest, problem)
        first, *others = map(pd.Index, fits.values())
        for other in others:
            remedy = f"Pass {' or '.join(fits)}."
            self.forbid(first != other, f"reads two ways, and no other row settles which. {remedy}")
        return first.take(codes)


def read_amounts(column: Column, decimal: str | None) -> np.ndarray:
    """Return amounts in one currency. A refund is negative."""
    texts, codes = column.distinct
    if decimal != "," and pd.Index(texts).str.fullmatch(r"-?[0-9]{1,12}(\.[0-9][0-9]?)?").all():
        return texts.astype(float)[codes]  # most files need none of the work below
    marks = [decimal] if decimal else [".", ","]
    amounts = column.read(
        {f"decimal={mark!r}": partial(read_amount, decimal=mark) for mark in marks},
        "is not an amount. Write each like 1234.50, and a refund like -77.00.",
    )
    signs = np.array(["".join(CURRENCY.findall(text)) for text in texts])
    # A bare amount among marked ones may be in the home currency. Zero is the same in any.
    counted = np.array([bool(re.search("[1-9]", text)) for text in texts])
    column.forbid(
        counted & (signs != signs[counted.argmax()]),
        "is marked unlike the rows above, so may be in a second currency. Convert them to one, "
        "and mark all or none.",
    )
    return amounts.to_numpy()


def check_currency(column: Column) -> None:
    """Refuse a currency column that names more than one."""
    codes = pd.Index(column.distinct[0]).str.upper()
    column.forbid(
        codes != codes[0],
        "is a second currency. Convert the amounts to one. If they are in one already, "
        "map 'currency' to None.",
    )


def read_amount(text: str, decimal: str) -> float | None:
    """Return one amount with that decimal mark, or None if it is not one."""
    if SCIENTIFIC.fullmatch(text):
        amount = float(text.replace(",", "."))
        return amount if abs(amount) < 1e12 else None
    text = CURRENCY.sub("", unicodedata.normalize("NFKC", text), count=1).replace("−", "-").strip()
    # Accountants put a negative amount in brackets, or its sign at the end.
    text = re.sub(r"^\((.*)\)$|^(.*\d)\s*-$", r"-\1\2", text)
    group = rf"[{',' if decimal == '.' else '.'}\s'’]"
    # Twelve digits at most, so that a card number is never taken for an amount.
    whole = rf"\d{{0,12}}|[1-9]\d{{0,2}}(?:{group}\d{{2,3}}){{0,2}}{group}\d{{3}}"
    found = re.fullmatch(rf"([+-]?)\s*({whole})(?:[{decimal}](\d*))?\s*", text)
    if not found or not (found[2] or found[3]):
        return None
    return float(f"{found[1]}{re.sub(group, '', found[2])}.{found[3] or 0}")


def read_labels(column: Column, labels: Mapping[Any, float | None]) -> np.ndarray:
    """Return 0 and 1, as floats with NaN if any label is not yet known."""

    def word(text: str) -> str:
        return re.sub(r"(?<=\d)[.,]0+$", "", text.lower())

    given = {word(as_text(k)): math.nan if pd.isna(v) else int(v or 0) for k, v in labels.items()}
    words = pd.Index(map(word, column.distinct[0]))
    if "t" not in words and "f" not in given:
        column.forbid(words == "f", "could mean false or fraud. Pass labels={'F': 0} or {'F': 1}.")
    meanings = LABELS | given
    return column.read(
        {"": lambda text: meanings.get(word(text))},
        "is not a label. Use 1 or 0, yes or no, true or false, and leave it empty until known. "
        "Or say what each means, as in labels={'legit': 0, 'stolen': 1, 'pending': None}.",
    ).to_numpy()


def read_sequence(column: Column) -> pd.Series:
    """Return a running number as it is written, or else its rank. It may have gaps."""
    with suppress(pa.ArrowInvalid):  # most need none of the work below
        if not column.cells.null_count:
            return column.cells.cast(pa.large_string()).cast(pa.int64()).to_pandas()
    texts, codes = column.distinct
    names = pd.Series(_names(texts), dtype="string").replace("", pd.NA)
    numbers = pd.to_numeric(names, errors="coerce")
    exact = numbers.dtype.kind == "i" or (numbers.abs() < 10**EXACT_DIGITS).all()
    if not exact or numbers.count() < names.count():
        padded = names.str.zfill(max(map(len, texts)))  # so that A9 precedes A10
        numbers = padded.astype(object).rank(method="dense").astype("Int64")
    return numbers.take(codes).reset_index(drop=True)


def _names(texts: np.ndarray) -> pd.Index:
    """Tidy each name with no regard to the others, so that two files of one export agree."""
    names = pd.Index(texts).str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)  # saved as floats
    return names.str.replace("\xa0", " ").where(~names.str.lower().isin(NO_NAME), "")


def _rounded(names: pd.Index, kind: pa.DataType) -> np.ndarray:
    """Flag the identifiers that have been through a float too short to hold them."""
    long = rf"-?\d{{{8 if pa.types.is_float32(kind) else EXACT_DIGITS + 1},}}"
    too_long = names.str.fullmatch(long)
    # A spreadsheet turns the 16th digit into 0. By chance, six cards in a row end so once in 10^6.
    zeroed = too_long.sum() >= 6 and names[too_long].str.endswith("0").all()
    spoilt = names.str.fullmatch(rf"-?\d([.,]\d+)?[eE]\+\d+|{long}\.0")
    return spoilt | (too_long & (zeroed or pa.types.is_float32(kind)))


def read_identifiers(columns: list[Column], required: bool) -> pd.Index:
    """Return identifiers as they are written. They become integers only when that loses nothing."""
    parts = []
    for column in columns:
        texts, codes = column.distinct
        names = _names(texts)
        if required:
            column.forbid(names == "", "names no card. Fill it in.")
        column.forbid(
            _rounded(pd.Index(texts), column.cells.type),
            "has been rounded as a number, which merges identifiers. Export them as text.",
        )
        if len(columns) == 1:
            whole = names.str.fullmatch(rf"0|-?[1-9]\d{{0,{EXACT_DIGITS - 1}}}").all()
            return (names.astype("int64") if whole else names.where(names != "")).take(codes)
        # Escaped, so that "a/b" with "c" stays apart from "a" with "b/c".
        parts.append(names.str.replace(r"([\\/])", r"\\\1", regex=True).take(codes))
    joined = reduce(lambda left, right: left + "/" + right, parts)
    return joined.where(np.any([part != "" for part in parts], axis=0))
