"""What every function checks about a table, labels or scores before it trusts them."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

TRUTH = dict.fromkeys(["true", "yes", "y"], 1) | dict.fromkeys(["false", "no", "n"], 0)


def check_count(name: str, value: int, minimum: int = 1) -> None:
    """Refuse anything but a whole number of at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or value < minimum:
        raise ValueError(f"{name} must be a whole number of at least {minimum}, not {value!r}.")


def check_day(name: str, value: str | pd.Timestamp) -> pd.Timestamp:
    """Return an ISO date as its midnight. Other spellings could read day-first or month-first."""
    day = pd.to_datetime(value, format="ISO8601", errors="coerce")
    if not isinstance(day, pd.Timestamp) or day != day.normalize():
        raise ValueError(f"{name} must be a whole day such as '2018-07-25', not {value!r}.")
    return day.tz_localize(None)


def check_rows(same_index: bool = False, **parts: Any) -> None:
    """Refuse parts of different lengths, and with `same_index`, pandas objects indexed apart."""
    given = {name: part for name, part in parts.items() if part is not None}
    sizes = {name: len(p) if isinstance(p, list) else np.shape(p)[0] for name, p in given.items()}
    if len(set(sizes.values())) > 1:
        counts = " for ".join(f"{size:,} {name.replace('_', ' ')}" for name, size in sizes.items())
        raise ValueError(f"Lengths differ: {counts}.")
    indexes = [part.index for part in given.values() if isinstance(part, pd.Series | pd.DataFrame)]
    if same_index and not all(index.equals(indexes[0]) for index in indexes):
        names = " and ".join(given).replace("_", " ")
        raise ValueError(f"The {names} have different indexes, so rows may not match.")


def check_labels(y: ArrayLike, name: str = "y", both: bool = True) -> np.ndarray:
    """Return labels as the integers 0 and 1. With `both`, each must occur."""
    try:
        labels = as_floats(y) if isinstance(y, pd.Series) else np.asarray(y, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must hold 1 for fraud and 0 for genuine, not text.") from None
    if labels.ndim != 1 or not len(labels):
        raise ValueError(f"{name} must hold one label a row, not shape {labels.shape}.")
    fraud = labels == 1
    if not (fraud | (labels == 0)).all() or (both and (fraud.all() or not fraud.any())):
        raise ValueError(
            f"{name} must hold {'both ' * both}fraud (1) and genuine (0) labels, and nothing else. "
            "Drop rows with no label yet."
        )
    return fraud.astype(int)


def check_scores(scores: ArrayLike, n_rows: int) -> np.ndarray:
    """Return `scores` as one finite float a row, or say why they are not."""
    values = np.asarray(scores, dtype=float)
    if values.ndim != 1:
        raise ValueError(
            f"Scores must be one number a row, not shape {values.shape}. "
            "From predict_proba, take [:, 1]."
        )
    check_rows(scores=values, rows=np.empty((n_rows, 0)))
    if not np.isfinite(values).all():
        raise ValueError(f"{(~np.isfinite(values)).sum():,} scores are NaN or infinite.")
    return values


def check_table(transactions: pd.DataFrame, *columns: str) -> None:
    """Refuse a table that lacks one of `columns`, or holds something unusable in it."""
    if not isinstance(transactions, pd.DataFrame):
        kind = f"{type(transactions).__module__.partition('.')[0]}.{type(transactions).__name__}"
        remedy = " Pass table.to_pandas()." if hasattr(transactions, "to_pandas") else ""
        raise ValueError(f"Expected a transaction table in a pandas.DataFrame, not {kind}.{remedy}")
    for name in _with_sequence(transactions, columns):
        if name not in transactions:
            found = ", ".join(map(str, transactions.columns))
            raise ValueError(f"The table has no {name!r} column. It has: {found}.")
        column = transactions[name]
        if isinstance(column, pd.DataFrame):
            raise ValueError(f"The table has more than one {name!r} column.")
        if name in ("time", "card"):
            refuse_rows(column.isna(), f"{name!r} is missing")
        if name == "time" and column.dtype.kind != "M":
            raise ValueError(f"'time' holds {column.dtype}. Convert it with pandas.to_datetime.")
        numeric = pd.api.types.is_numeric_dtype(column) or column.dtype.kind == "b"
        if name in ("amount", "fraud", "sequence") and not numeric:
            raise ValueError(f"{name!r} must hold numbers, not {column.dtype}.")
        if name == "amount":
            refuse_rows(~np.isfinite(as_floats(column)), "'amount' is missing or infinite")
        if name == "fraud":
            labels = as_floats(column)
            wrong = (labels != 0) & (labels != 1) & ~np.isnan(labels)
            refuse_rows(wrong, "'fraud' is not 0, 1 or missing")
    if transactions.empty:
        raise ValueError("The table has no rows.")


def plain_columns(transactions: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """Check `columns`, and return them in NumPy's types, with any `sequence` beside `time`.

    Cards and terminals become their `group_codes`. A missing `sequence` comes first.
    """
    check_table(transactions, *columns)
    converters: dict[str, Any] = {"time": as_times, "amount": as_floats, "fraud": as_floats}
    converters |= {"card": group_codes, "terminal": group_codes, "sequence": _ranks}
    names = _with_sequence(transactions, columns)
    plain = {name: converters.get(name, pd.Series)(transactions[name]) for name in names}
    return pd.DataFrame({name: getattr(c, "array", c) for name, c in plain.items()}, copy=False)


def _with_sequence(transactions: pd.DataFrame, columns: tuple[str, ...]) -> tuple[str, ...]:
    return (*columns, "sequence") if "time" in columns and "sequence" in transactions else columns


def refuse_rows(bad: ArrayLike, problem: str) -> None:
    """Refuse a table if any row is flagged, and say where."""
    rows = np.flatnonzero(bad)
    if len(rows):
        raise ValueError(f"{problem} in {len(rows):,} row(s), first at position {rows[0]}.")


def as_floats(column: pd.Series) -> np.ndarray:
    """Return a column as plain floats, with NaN for what is missing."""
    return column.to_numpy(dtype=float, na_value=np.nan)


def as_times(column: pd.Series) -> pd.Series:
    """Return times in pandas' own type, whether or not Arrow holds them."""
    if isinstance(column.dtype, pd.ArrowDtype):
        return pa.array(column).to_pandas(date_as_object=False).set_axis(column.index)
    return column


def instants(column: pd.Series) -> np.ndarray:
    """Return times on one steady clock, so that daylight saving does not bend elapsed time."""
    times = as_times(column)
    return (times.dt.tz_convert(None) if times.dt.tz else times).to_numpy()


def may_be_rounded(times: np.ndarray) -> np.ndarray:
    """Flag the times that a coarse clock gives, where a tie could hide a long wait.

    Those are whole minutes, and the last second of an hour in any zone, as in 23:59:59.
    """
    seconds = times.astype("datetime64[s]").view(np.int64)
    return (times == times.astype("datetime64[m]")) | (seconds % 900 == 899)


def identifier_text(value: object) -> str:
    """Write an identifier in one way whatever its type, so that 77, 77.0 and "77" are one."""
    return value if isinstance(value, str) else str(value).removesuffix(".0")


def group_codes(identifiers: Any) -> np.ndarray:
    """Number identifiers from 0, lowest first. Each row with none is then a group of its own.

    Joining two files can mix numbers with text, so 77 and "77" are one identifier.
    """
    codes, found = pd.factorize(pd.Series(identifiers, copy=False), size_hint=1024)
    names = np.asarray(found)
    if pd.api.types.infer_dtype(names) in ("mixed", "mixed-integer"):
        names = np.array([identifier_text(name) for name in names])
    ranks = pd.factorize(names, sort=True)[0]
    nameless = np.flatnonzero(codes < 0)
    np.take(np.append(ranks, 0), codes, out=codes, mode="wrap")
    codes[nameless] = ranks.max(initial=-1) + 1 + np.arange(len(nameless))
    return codes


def _ranks(column: pd.Series) -> np.ndarray:
    """Return integers that sort as the column does, with what is missing first."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "i":
        return column.to_numpy()
    return pd.factorize(column, sort=True)[0]


def identical_rows(X: Any) -> np.ndarray:
    """Number the distinct rows from 0, as they appear, so that copies share a number."""
    # Adding zero turns -0.0 into 0.0, which would otherwise hash differently.
    rows = pd.DataFrame(X).apply(
        lambda column: column + 0.0 if column.dtype.kind == "f" else column
    )
    return pd.factorize(pd.util.hash_pandas_object(rows, index=False))[0]


def ties(repeats: np.ndarray) -> np.ndarray:
    """Return the positions that equal a neighbour, given which of them equal the next."""
    return np.flatnonzero(np.append(repeats, False) | np.append(False, repeats))


def time_order(transactions: pd.DataFrame) -> np.ndarray:
    """Return the rows' positions by time. Ties fall by what was paid, and never by the label."""
    times = instants(transactions["time"])
    order = np.argsort(times, kind="stable")
    places = ties(np.diff(times[order].view(np.int64)) == 0)
    tied = order[places]
    keys, rounded = [times[tied]], may_be_rounded(times[tied])
    for name in filter(transactions.__contains__, ("sequence", "card", "terminal", "amount")):
        column = transactions[name].iloc[tied]
        # A card's payments in one exact second keep their places, as 0.1.0's workshops assert.
        counts = name in ("sequence", "card") or rounded
        keys.append(np.where(column.notna() & counts, group_codes(column), -1))
    order[places] = tied[np.lexsort(keys[::-1])]
    return order


def calendar_days(transactions: pd.DataFrame) -> np.ndarray:
    """Return each payment's date, by the clock of the table's own time zone.

    >>> str(calendar_days(pd.DataFrame({"time": [pd.Timestamp("2018-08-08 00:30+02:00")]}))[0])
    '2018-08-08'
    """
    return as_times(transactions["time"]).dt.tz_localize(None).to_numpy().astype("datetime64[D]")
