"""Labels that come in a file of their own."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from fraudbook.labels import report_times
from fraudbook.reader.cells import Column, as_text
from fraudbook.reader.files import read_cells
from fraudbook.reader.headings import ColumnMap, Wanted
from fraudbook.reader.others import read_dates, read_keys
from fraudbook.reader.transactions import check_options
from fraudbook.table import as_floats, check_table, instants

KNOWN = {"id": [["id"]], "reported": [["reported"]]}


def add_chargebacks(
    transactions: pd.DataFrame,
    path: str | Path,
    columns: ColumnMap | None = None,
    *,
    date_format: str | None = None,
    timezone: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> pd.DataFrame:
    """Return a copy of a table with `fraud` and `reported` filled in from a file of chargebacks.

    Each row of the file is a fraud. `columns` maps `id` and `reported` to its headings, and
    `reported` may be None. A payment that is listed twice takes its earliest report. One that is
    not listed keeps a `fraud` of 1, and otherwise gets 0. A warning counts the rows that match no
    payment. The other arguments are those of `read_transactions`.

    >>> from tempfile import mkdtemp
    >>> path = Path(mkdtemp(), "chargebacks.csv")
    >>> _ = path.write_text("Ref,Received\\nB2,2024-02-20\\n")
    >>> table = pd.DataFrame({"id": ["A1", "B2"], "time": pd.Timestamp("2024-01-31")})
    >>> add_chargebacks(table, path, {"id": "Ref", "reported": "Received"})
       id       time  fraud   reported
    0  A1 2024-01-31      0        NaT
    1  B2 2024-01-31      1 2024-02-20
    """
    check_table(transactions, "time", "id", *({"fraud"} & set(transactions)))
    check_options(date_format, None, timezone, encoding)
    undated = (columns or {}).get("reported", "") is None
    wanted = Wanted(columns or {}, known=KNOWN, essential=("id",) if undated else tuple(KNOWN))
    found = read_cells(Path(path).expanduser(), wanted, encoding, sheet)
    (listed,) = found["id"]
    keys = read_keys(listed)
    listed.require(keys.notna(), "names no payment. Fill it in, or delete the row.")
    payments = transactions.reset_index(drop=True)
    matches = _match(listed, keys, payments["id"])

    result = transactions.copy()
    fraud = as_floats(payments["fraud"]) == 1 if "fraud" in payments else False
    result["fraud"] = (fraud | payments.index.isin(matches["payment"])).astype(np.int64)
    reports = [payments["reported"].dropna()] if "reported" in payments else []
    if not undated:
        (column,) = found["reported"]
        dates = read_dates(column, date_format, timezone).iloc[matches["row"]]
        paid = payments[["time"]].iloc[matches["payment"]].assign(reported=dates.array)
        early = matches["row"][report_times(paid) < instants(paid["time"])]
        column.require(
            ~keys.index.isin(early), "is earlier than its payment. Check both dates' forms."
        )
        reports.append(paid["reported"])
    reports = [each for each in reports if len(each)] or [pd.Series(dtype="datetime64[s]")]
    result["reported"] = pd.concat(reports).groupby(level=0).min().reindex(payments.index).array
    return result


def _match(listed: Column, keys: pd.Series, ids: pd.Series) -> pd.DataFrame:
    """Pair each `row` of the file with the position of every `payment` that has its key."""
    if not keys.dtype.kind == ids.dtype.kind == "i":
        keys, ids = (
            pd.Series(map(as_text, each.to_numpy(object, na_value=None))) for each in (keys, ids)
        )
    unmatched = ~keys.isin(ids)
    if unmatched.any():
        loose, others = (each.astype(str).str.lower().str.lstrip("0") for each in (keys, ids))
        listed.require(
            ~(unmatched & loose.isin(others)),
            "matches a payment but for its case or leading zeros. Export both files' ids as text.",
        )
        listed.require(
            not unmatched.all(), "is no payment's id, and nor is any other. Check both column maps."
        )
        warnings.warn(
            f"{unmatched.sum():,} of {len(keys):,} chargebacks match no payment, first in row "
            f"{listed.rows[unmatched.argmax()]}. They may be for payments outside the export.",
            stacklevel=3,
        )
    rows = pd.DataFrame({"key": keys, "row": keys.index})
    return rows.merge(pd.DataFrame({"key": ids, "payment": ids.index})[ids.isin(keys)])
