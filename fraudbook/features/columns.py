"""What the general features make of each column, and a table in the plain form that they read."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from fraudbook.features import measures
from fraudbook.labels import label_columns
from fraudbook.table import TRUTH, as_floats, as_times, check_table, identifier_text, instants

#: Columns of a table as NumPy arrays. Each identifier or category is its `fingerprints`.
Plain = dict[str, np.ndarray]
Kind = Literal["number", "date", "category", "identifier"]
MISSING = 0
LARGEST = 1e30  # a tree holds numbers in single precision


@dataclass(frozen=True)
class Column:
    """A column beside the time, the card and the amount, and how the features use it.

    The model reads a number `as_is`, or in steps between `levels`, or not at all. It reads a
    category or an identifier only if `levels` lists the fingerprints of its common values. With
    `pair`, it is 1 where those two columns of the table agree, and 0 where they differ.
    """

    name: str
    kind: Kind
    as_is: bool = False
    levels: tuple[float, ...] = ()
    #: Whether a value ever comes again, so that a card's share of it is worth counting.
    repeats: bool = True
    pair: tuple[str, ...] = ()

    @property
    def is_number(self) -> bool:
        """Whether its values have an order. A date's value is its age in days."""
        return self.kind in ("number", "date")

    @property
    def is_quantity(self) -> bool:
        """Whether to set the amount against it, as one would against a balance or a limit."""
        return self.kind == "number" and not self.pair and bool(self.as_is or self.levels)

    def level_of(self, values: np.ndarray) -> np.ndarray:
        """Return each value's step or category. All rare and unseen categories are 0."""
        if self.is_number:
            return np.where(np.isnan(values), np.nan, np.searchsorted(self.levels, values))
        known = pd.Index(self.levels, dtype=np.uint64).get_indexer(values)
        return np.where(values == MISSING, np.nan, known + 1)


@dataclass(frozen=True)
class Recipe:
    """All that fixes a table's features. Habits are learnt from `memory_days` of settled days."""

    columns: tuple[Column, ...]
    delay_days: int
    memory_days: int
    #: The zone of the training table's times, and whether it had a `reported` column.
    zone: str | None
    reported: bool

    @property
    def card_days(self) -> int:
        """How far back a card's window goes."""
        return self.delay_days + self.memory_days

    @property
    def habit_days(self) -> int:
        """How much of a victim's past says whether a fraud was out of character."""
        return min(self.memory_days, 14 + self.memory_days - min(self.memory_days, 30))

    @property
    def identifier_days(self) -> int:
        """How far back the window of a terminal or another identifier goes."""
        return self.delay_days + min(self.memory_days, 30)

    def look_back(self) -> dict[str, int]:
        """Return the days of history that the card's features read, and each identifier's."""
        identifiers = [column.name for column in self.columns if column.kind == "identifier"]
        categories = [c.name for c in self.columns if c.kind == "category" and c.levels]
        # Some features count recent payments by what those, in turn, looked back on.
        days = {"card": self.card_days + 14} | dict.fromkeys(identifiers, self.identifier_days)
        return days | dict.fromkeys(categories, 1)

    def measures(self) -> dict[str, tuple[str, tuple[str, str]]]:
        """Return each feature's name, in order, with its column and its words."""
        found = {name: ("", words) for name, words in measures.PAYMENT.items()}
        for column in self.columns:
            family = measures.NUMBER if column.is_number else measures.NOVELTY
            if column.repeats:
                family = measures.SHARE | family
            if column.kind == "identifier":
                family = family | measures.IDENTIFIER
            if column.kind == "category" and column.levels:
                family = family | measures.DEMAND
            if column.is_quantity:
                family = family | measures.QUANTITY
            itself = measures.AGREEMENT if column.pair else measures.ITSELF
            own = {column.name: itself} if column.as_is or column.levels else {}
            own |= {f"{column.name}.{measure}": words for measure, words in family.items()}
            if own.keys() & {*found, "base_value"}:
                raise ValueError(f"The column {column.name!r} has a feature's name. Rename it.")
            found |= {name: (column.name, words) for name, words in own.items()}
        return found


def field(name: str) -> str:
    """Return where a plain table keeps a column, clear of the names that it uses itself."""
    return name if name == "card" else f"[{name}]"


def to_plain(table: pd.DataFrame, recipe: Recipe) -> Plain:
    """Check a table and return its plain form. It needs no `fraud`, and its order is kept."""
    check_table(table, "time", "card", "amount")
    if "fraud" not in table or table["fraud"].isna().all():
        table = table.assign(fraud=np.nan)
    if recipe.reported and "reported" not in table:
        if (table["fraud"] == 1).any():
            raise ValueError(
                "The table has frauds, so it needs a 'reported' column, as in training."
            )
        table = table.assign(reported=None)
    labels, times = label_columns(table, recipe.delay_days), _in_zone(table["time"], recipe.zone)
    plain = {
        "time": instants(times).astype("datetime64[us]"),
        "clock": times.dt.tz_localize(None).to_numpy().astype("datetime64[s]").view(np.int64),
        "sequence": _sequence(table),
        "card": fingerprints(table["card"]),
        # Not "amount", by which `History` would guess at the order of tied payments.
        "value": as_floats(table["amount"]),
        "fraud": labels["fraud"],
        "arrival": labels["arrival"].astype("datetime64[us]"),
    }
    for column in recipe.columns:
        plain[field(column.name)] = plain_values(table, column)
    return plain


def plain_values(table: pd.DataFrame, column: Column) -> np.ndarray:
    """Return one column as fingerprints, or as floats with NaN for what is missing."""
    if column.pair:
        first, second = (plain_values(table, Column(name, "identifier")) for name in column.pair)
        return np.where((first == MISSING) | (second == MISSING), np.nan, first == second)
    values = table.get(column.name)
    if not isinstance(values, pd.Series):
        raise ValueError(f"The table needs one {column.name!r} column, as it had in training.")
    if not column.is_number:
        # A file of Y, N and U is read as text, and tomorrow's, with no U, as 1 and 0.
        return fingerprints(values, TRUTH if column.kind == "category" else {})
    if values.dtype.kind == "O" and values.isna().all():
        return np.full(len(values), np.nan)
    try:
        if column.kind == "date":
            numbers = _age_in_days(values, table["time"])
        elif values.dtype.kind == "m":
            numbers = as_floats(values.dt.total_seconds())
        else:
            numbers = as_floats(values)
    except (TypeError, ValueError, AttributeError):
        problem = f"{column.name!r} held a {column.kind} in training, and now holds {values.dtype}."
        raise ValueError(f"{problem} Convert it, and leave what is unknown empty.") from None
    return np.clip(numbers, -LARGEST, LARGEST)


def fingerprints(values: pd.Series, synonyms: Mapping[str, int] | None = None) -> np.ndarray:
    """Return a 64-bit hash of each value, the same in any table. 77, 77.0 and "77" are one."""
    codes, found = pd.factorize(values)
    names = [identifier_text(name) for name in found.tolist()]
    if synonyms:
        names = [str(synonyms.get(name.lower(), name)) for name in names]
    hashes = pd.util.hash_array(np.array(names, dtype=object), categorize=False)
    return np.append(hashes, np.uint64(MISSING))[codes]


def take(plain: Plain, rows: np.ndarray | slice) -> Plain:
    """Return some rows of a plain table."""
    return {name: values[rows] for name, values in plain.items()}


def join(*parts: Plain) -> Plain:
    """Return plain tables one after another, with the columns of the last."""
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[-1]}


def _in_zone(column: pd.Series, zone: str | None) -> pd.Series:
    times = as_times(column)
    if (times.dt.tz is None) != (zone is None):
        raise ValueError(
            f"'time' is in {times.dt.tz or 'no zone'}, and was in {zone or 'no zone'} in training. "
            "Give every table a time zone, or none."
        )
    return times if zone in (None, str(times.dt.tz)) else times.dt.tz_convert(zone)


def _sequence(table: pd.DataFrame) -> np.ndarray:
    """Return numbers that keep the order from one table to the next. What is missing is first."""
    lowest = np.iinfo(np.int64).min
    if "sequence" not in table:
        return np.full(len(table), lowest)
    sequence = table["sequence"]
    if sequence.dtype.kind == "f":
        return sequence.to_numpy(dtype=float, na_value=lowest)
    # A float cannot hold a long running number, so integers never pass through one.
    return sequence.astype("Int64").to_numpy(dtype=np.int64, na_value=lowest)


def _age_in_days(dates: pd.Series, times: pd.Series) -> np.ndarray:
    if dates.isna().all():
        return np.full(len(dates), np.nan)
    dates = as_times(pd.to_datetime(dates) if dates.dtype.kind == "O" else dates)
    if dates.dt.tz is None or times.dt.tz is None:
        dates, times = dates.dt.tz_localize(None), as_times(times).dt.tz_localize(None)
    return (
        instants(times).astype("datetime64[s]") - instants(dates).astype("datetime64[s]")
    ) / np.timedelta64(1, "D")
