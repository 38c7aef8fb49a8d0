"""A file's columns, put together as a transaction table in time order."""

import codecs
import re
import zoneinfo
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from joblib import Parallel, delayed

from fraudbook.labels import report_times
from fraudbook.reader import cells, others
from fraudbook.reader.files import read_cells
from fraudbook.reader.headings import KNOWN, ColumnMap, Wanted
from fraudbook.reader.times import read_times
from fraudbook.table import instants

DATE_PARTS = ("%d", "%[mbB]", "%[yY]")
ROWS_WORTH_THREADS = 200_000
SCENARIOS = {str(number): number for number in range(7)}
MEMORY = (
    "Memory ran out. Reading needs about 0.3 GB for each million rows, and more if there are many "
    "spare columns. Export fewer months or columns, or use a larger computer."
)


def read_transactions(
    path: str | Path,
    columns: ColumnMap | None = None,
    *,
    keep: Sequence[str] | Mapping[str, str] = (),
    date_format: str | None = None,
    decimal: str | None = None,
    timezone: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    labels: Mapping[Any, float | None] | None = None,
) -> pd.DataFrame:
    """Read a transaction table from CSV or TSV (gzipped or not), Parquet or xlsx.

    `columns` maps our names to the file's headings, where they are neither ours nor the
    Handbook's. `time`, `card` and `terminal` may each be a list of headings. `terminal` may be
    None, and so may `fraud` for payments with no labels yet. `sequence` may name a running number
    that orders payments with the same time. An empty label is not yet known, and becomes NaN.
    `id` and `reported` are read only if they are mapped. `keep` lists other headings to keep, or
    maps new names to them. Each becomes numbers, dates or text. All other columns are dropped.

    `date_format` (as "%d/%m/%Y") and `decimal` ("." or ",") settle a column that reads two ways.
    `timezone` moves Unix times, and times with an offset, to that zone's clock. `labels` maps the
    file's own words to 0, 1 or None. `sheet` picks a workbook's sheet by name, or by position from
    0. `encoding` is for text that is not UTF-8, UTF-16 or Windows-1252.

    Whatever is wrong or ambiguous raises a `ValueError`, as does a file of over 50 million rows or
    16 GB. Allow 0.3 GB of memory for each million rows, and more for many spare columns.

    >>> from tempfile import mkdtemp
    >>> path = Path(mkdtemp(), "export.csv")
    >>> _ = path.write_text("Time;PAN;Amount;Fraud\\n31/01/2024 09:30;007;1.234,50;No\\n")
    >>> read_transactions(path, {"card": "PAN"})
                     time card  amount  fraud
    0 2024-01-31 09:30:00  007  1234.5      0
    """
    check_options(date_format, decimal, timezone, encoding)
    if not all(pd.isna(label) or label in (0, 1) for label in (labels or {}).values()):
        raise ValueError("labels maps the file's words to 0, 1 or None, as in {'legit': 0}.")
    readers = {
        "time": lambda parts: read_times(parts, date_format, timezone),
        "card": lambda parts: cells.read_identifiers(parts, required=True),
        "terminal": lambda parts: cells.read_identifiers(parts, required=False),
        "amount": lambda parts: cells.read_amounts(parts[0], decimal),
        "fraud": lambda parts: cells.read_labels(parts[0], labels or {}) if parts else np.nan,
        "scenario": lambda parts: parts[0].read(
            {"": SCENARIOS.get}, "is not one of the simulator's scenarios. Map 'scenario' to None."
        ),
        "sequence": lambda parts: cells.read_sequence(parts[-1]),
        "id": lambda parts: others.read_keys(parts[0]),
        "reported": lambda parts: others.read_dates(parts[0], date_format, timezone),
    }
    kept = _kept(keep)
    for name in (name for name in kept if name not in KNOWN):
        readers[name] = lambda parts: others.read_other(parts[0], decimal, date_format, timezone)
    try:
        found = read_cells(Path(path).expanduser(), Wanted(columns or {}, kept), encoding, sheet)
        found.setdefault("fraud", [])
        reports, labelled = found.get("reported", []), bool(found["fraud"])
        if "currency" in found:
            cells.check_currency(found["currency"][0])
        # Arrow lets go of the interpreter while it works.
        n_jobs = -1 if len(found["time"][0].rows) >= ROWS_WORTH_THREADS else 1
        names = [name for name in readers if name in found]
        tasks = (delayed(readers[name])(found.pop(name)) for name in names)
        values = Parallel(n_jobs, require="sharedmem")(tasks)
        table = pd.DataFrame(dict(zip(names, values, strict=True)), copy=False)
        for column in reports:
            early = report_times(table) < instants(table["time"])
            column.require(~early, "is earlier than its payment. Check both dates' forms.")
            if not labelled:
                table["fraud"] = table["reported"].notna().astype(np.int64)
        return _in_order(table)
    except MemoryError:
        raise MemoryError(MEMORY) from None


def _kept(keep: Sequence[str] | Mapping[str, str]) -> dict[str, str]:
    if isinstance(keep, str) or not all(isinstance(name, str) for name in keep):
        raise ValueError(f"keep must be a list of headings, as in ['MCC'], not {keep!r}.")
    kept = dict(keep) if isinstance(keep, Mapping) else {heading: heading for heading in keep}
    for name in kept.keys() & (KNOWN.keys() - {"id", "reported", "sequence"}):
        raise ValueError(
            f"{name!r} is one of our names. Keep it under another, as in "
            f"keep={{'my {name}': {kept[name]!r}}}."
        )
    return kept


def _in_order(table: pd.DataFrame) -> pd.DataFrame:
    """Sort by time. Ties fall the same way whatever the file's order, and never by the label."""
    first = table.filter(["time", "sequence", "card", "terminal", "amount"]).columns
    rest = table.columns.difference([*first, "fraud", "reported", "scenario"])
    keys = pa.table(table[[*first, *rest]])
    order = pc.sort_indices(keys, [(name, "ascending") for name in keys.column_names])
    return table.take(order.to_numpy()).reset_index(drop=True)


def check_options(
    date_format: str | None, decimal: str | None, timezone: str | None, encoding: str | None
) -> None:
    if date_format and any(len(re.findall(part, date_format)) != 1 for part in DATE_PARTS):
        raise ValueError("date_format needs one day, month and year, as in '%d/%m/%Y'.")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    try:
        codecs.lookup(encoding or "utf-8")
        zoneinfo.ZoneInfo(timezone or "UTC")
    except (LookupError, OSError) as error:
        raise ValueError(f"Check timezone (as 'Europe/Paris') and encoding: {error}.") from None
