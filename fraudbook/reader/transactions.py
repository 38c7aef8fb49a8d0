"""Which of a file's columns make the transaction table, and in what order its rows come."""

import codecs
import re
import zoneinfo
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fraudbook.privacy import mask_text
from fraudbook.reader.cells import Column, read_amounts, read_identifiers, read_labels
from fraudbook.reader.files import EMPTY, PAYMENT, plain, read_cells
from fraudbook.reader.times import read_times

HANDBOOK_HEADINGS = {
    "time": "TX_DATETIME",
    "card": "CUSTOMER_ID",
    "terminal": "TERMINAL_ID",
    "amount": "TX_AMOUNT",
    "fraud": "TX_FRAUD",
    "scenario": "TX_FRAUD_SCENARIO",
}
OPTIONAL, IN_PARTS = ("terminal", "scenario", "sequence"), ("time", "card", "terminal")
DATE_PARTS = ("%d", "%[mbB]", "%[yY]")


def read_transactions(
    path: str | Path,
    columns: Mapping[str, str | Sequence[str] | None] | None = None,
    *,
    date_format: str | None = None,
    decimal: str | None = None,
    timezone: str | None = None,
    encoding: str = "utf-8",
) -> pd.DataFrame:
    """Read a transaction table from CSV or TSV (gzipped or not), Parquet or xlsx.

    `columns` maps our names to the file's headings, where they are neither ours nor the
    Handbook's. `time`, `card` and `terminal` may each be a list of headings, and `terminal` may
    be None. `sequence` may name a running number that orders payments with the same time. An
    empty label is not yet known, and becomes NaN.

    `date_format` (as "%d/%m/%Y") and `decimal` ("." or ",") settle a column that reads two ways.
    `timezone` moves Unix times, and times with an offset, to that zone's clock. Whatever is wrong
    or ambiguous raises a `ValueError`, as does a file of over 50 million rows or 16 GB.

    >>> from tempfile import mkdtemp
    >>> path = Path(mkdtemp(), "export.csv")
    >>> _ = path.write_text("Time;PAN;Amount;Fraud\\n31/01/2024 09:30;007;1.234,50;No\\n")
    >>> read_transactions(path, {"card": "PAN"})
                     time card  amount  fraud
    0 2024-01-31 09:30:00  007  1234.5      0
    """
    _check_options(date_format, decimal, timezone, encoding)
    options = _heading_options(columns or {})
    expected = {plain(part) for each in options.values() for option in each for part in option}
    chosen: dict[str, list[str]] = {}

    def choose(headings: list[str]) -> list[int]:
        for name, each in options.items():
            required = name not in OPTIONAL or name in (columns or {})
            if parts := _find(name, each, headings, required):
                chosen[name] = parts
        return sorted({headings.index(part) for parts in chosen.values() for part in parts})

    cells, rows = read_cells(Path(path).expanduser().absolute(), expected, choose, encoding)
    if not len(rows):
        raise ValueError(EMPTY)
    if nested := [field.name for field in cells.schema if pa.types.is_nested(field.type)]:
        raise ValueError(f"Column {nested[0]!r} holds lists or records. Export one value a cell.")
    found = {
        name: [Column(part.strip(), cells[part], rows) for part in parts]
        for name, parts in chosen.items()
    }
    readers = {
        "time": lambda parts: read_times(parts, date_format, timezone),
        "card": lambda parts: read_identifiers(parts, required=True),
        "terminal": lambda parts: read_identifiers(parts, required=False),
        "amount": lambda parts: read_amounts(parts[0], decimal),
        "fraud": lambda parts: read_labels(parts[0]),
        "scenario": lambda parts: parts[0].read(
            {"": {"0": 0, "1": 1, "2": 2, "3": 3}.get},
            "is not one of the simulator's scenarios. Map 'scenario' to None.",
        ),
    }
    sequence = found.pop("sequence", None)
    with ThreadPoolExecutor() as pool:  # Arrow lets go of the interpreter while it works
        values = pool.map(lambda name: readers[name](found[name]), found)
        table = pd.DataFrame(dict(zip(found, values, strict=True)), copy=False)
    return _in_order(table, sequence[-1].cells if sequence else None)


def _in_order(table: pd.DataFrame, sequence: pa.ChunkedArray | None) -> pd.DataFrame:
    """Sort by time. Ties fall the same way whatever the file's order, and never by the label."""
    keys = pa.table(table.drop(columns=["fraud", "scenario"], errors="ignore"))
    if sequence is not None:
        digits = pc.utf8_lpad(sequence.cast(pa.large_string()), 20, "0")  # so that 9 precedes 10
        keys = keys.add_column(1, "sequence", digits)
    order = pc.sort_indices(keys, [(name, "ascending") for name in keys.column_names])
    return table.take(order.to_numpy()).reset_index(drop=True)


def _check_options(
    date_format: str | None, decimal: str | None, timezone: str | None, encoding: str
) -> None:
    if date_format and any(len(re.findall(part, date_format)) != 1 for part in DATE_PARTS):
        raise ValueError("date_format needs one day, month and year, as in '%d/%m/%Y'.")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    try:
        codecs.lookup(encoding)
        zoneinfo.ZoneInfo(timezone or "UTC")
    except (LookupError, OSError) as error:
        raise ValueError(f"Check timezone (as 'Europe/Paris') and encoding: {error}.") from None


def _heading_options(
    columns: Mapping[str, str | Sequence[str] | None],
) -> dict[str, list[list[str]]]:
    """Return, for each of our names, the sets of headings that could supply it."""
    options = {name: [[name], [heading]] for name, heading in HANDBOOK_HEADINGS.items()}
    # Only beside the Handbook's time is this known to be a running number.
    options["sequence"] = [["TX_DATETIME", "TRANSACTION_ID"]]
    for name, given in columns.items():
        if name not in options:
            raise ValueError(
                f"columns maps our names ({', '.join(options)}) to the file's headings, "
                f"and {name!r} is not one of ours."
            )
        parts: list[Any] = [] if given is None else [given]
        if isinstance(given, list | tuple):
            parts = list(given)
        fewest, most = (0 if name in OPTIONAL else 1), (len(parts) if name in IN_PARTS else 1)
        if not fewest <= len(parts) <= most or not all(isinstance(part, str) for part in parts):
            raise ValueError(f"Map {name!r} to one heading, not {given!r}.")
        options[name] = [parts]
    return options


def _find(name: str, options: list[list[str]], headings: list[str], required: bool) -> list[str]:
    keys = list(map(plain, headings))
    for option in options:
        counts = {part: keys.count(plain(part)) for part in option}
        if all(counts.values()):
            if twice := [part for part, count in counts.items() if count > 1]:
                raise ValueError(f"More than one column is headed {twice[0]!r}. Rename the others.")
            return [headings[keys.index(plain(part))] for part in option]
    if not required:
        return []
    if PAYMENT.search(" ".join(headings)):  # perhaps no headings at all, but the first payment
        headings = list(map(mask_text, headings))
    missing = next(part for part in options[0] if plain(part) not in keys)
    raise ValueError(
        f"The file has no {missing!r} column. Its headings are: "
        f"{', '.join(repr(heading.strip()) for heading in headings)}. "
        f"Say which one holds the {name}, with columns={{{name!r}: ...}}."
    )
