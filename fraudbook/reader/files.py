"""The cells under a file's headings, before any of them is given a meaning."""

import csv
import gzip
import io
import re
import unicodedata
import zlib
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv
from pyarrow import parquet

from fraudbook.reader.cells import as_text

MAX_ROWS, MAX_BYTES = 50_000_000, 16 * 10**9
TOP_ROWS = 50  # how far down the headings may be
#: A payment's row holds a time, so a word starts with two digits or has five. Headings rarely do.
PAYMENT = re.compile(r"\b\d\d|\d{5}")
#: A row of text. A quoted cell may run over several lines, as a spreadsheet's headings often do.
ROW = re.compile(r'(?:(?<![^,;\t|\n])"[^"]*"|.)*\n?')
EMPTY = "The file is empty, or has no payments under its headings. Export it again."

#: Given a file's headings, returns the positions of those to read.
Choose = Callable[[list[str]], list[int]]
#: The chosen columns by heading, and each row's number as a spreadsheet would show it.
Cells = tuple[pa.Table, np.ndarray]


def plain(heading: str) -> str:
    """Return a heading without what does not count in a match: case, spaces and underscores.

    >>> plain(" TX_Amount ")
    'txamount'
    """
    return re.sub(r"[\s_\ufeff]", "", unicodedata.normalize("NFKC", heading).casefold())


def read_cells(path: Path, expected: set[str], choose: Choose, encoding: str) -> Cells:
    """Read the columns that `choose` picks, under the row with most of the `expected` headings."""
    kind = Path(path.name.lower().removesuffix(".gz")).suffix
    if kind in (".pkl", ".pickle"):
        raise ValueError("Pickles are refused: opening one can run code. Export CSV or Parquet.")
    if not path.is_file():
        raise ValueError(f"There is no file at {path}. Check the path.")
    if kind not in ("", ".csv", ".tsv", ".txt", ".parquet", ".xlsx"):
        raise ValueError(f"{kind} files are not read. Use .csv, .tsv, .gz, .parquet or .xlsx.")
    if not path.stat().st_size:
        raise ValueError(EMPTY)
    _check_size(0, path.stat().st_size)
    try:
        if kind == ".parquet":
            return _read_parquet(path, choose)
        if kind == ".xlsx":
            return _read_workbook(path, expected, choose)
        return _read_text(path, expected, choose, encoding)
    except (UnicodeError, pa.ArrowException, csv.Error, OSError, EOFError, LookupError,
            SyntaxError, BadZipFile, zlib.error) as error:  # fmt: skip
        undecoded = isinstance(error, UnicodeError) or "invalid UTF8" in str(error)
        cause = type(error).__name__
    # A library's message may quote a whole line, so it is neither repeated nor chained.
    if undecoded:
        raise ValueError(
            f"The file is not {encoding} text. Save it as CSV UTF-8, or name its encoding: "
            "encoding='cp1252' for Excel's plain CSV, or 'utf-16' for its Unicode text."
        )
    raise ValueError(
        f"The file could not be read as {kind or '.csv'} ({cause}). Check that it is whole, that "
        "its name ends as it should, and that commas, semicolons, tabs or bars part its columns."
    )


def _check_size(rows: int, size: int = 0) -> None:
    if rows > MAX_ROWS or size > MAX_BYTES:
        raise ValueError(
            f"The file is over the limit of {MAX_ROWS:,} rows or {MAX_BYTES / 1e9:g} GB unpacked. "
            "Export fewer months."
        )


def _likeness(row: Sequence[str], expected: set[str]) -> tuple[int, bool, int]:
    """Rank a row as the headings. With no match, the best is the one worth listing in an error."""
    cells = [cell for cell in row if cell.strip()]
    words = len(cells) > 1 and not PAYMENT.search(" ".join(cells))
    return len(expected & set(map(plain, cells))), words, len(cells)


def _read_parquet(path: Path, choose: Choose) -> Cells:
    with pa.OSFile(str(path)) as source:
        file = parquet.ParquetFile(source)
        _check_size(file.metadata.num_rows)
        headings = file.schema_arrow.names
        table = file.read([headings[place] for place in choose(headings)])
    return table, np.arange(1, len(table) + 1)


def _read_workbook(path: Path, expected: set[str], choose: Choose) -> Cells:
    book = pd.read_excel(path, None, header=None, dtype=object, na_filter=False, engine="openpyxl")

    def spell(cell: object) -> str:
        if cell != cell:  # pandas gives NaN for a failed formula, which is no empty cell
            return "#N/A"
        # A workbook holds every number as a float, so a long one has lost its last digits.
        return as_text(float(cell) if type(cell) is int else cell)

    tops = []
    for sheet in (sheet.map(spell) for sheet in book.values() if not sheet.empty):
        ranks = [_likeness(row, expected) for row in sheet.head(TOP_ROWS).to_numpy()]
        tops.append((max(ranks), sheet.iloc[ranks.index(max(ranks)) :]))
    if not tops:
        raise ValueError(EMPTY)
    best, sheet = max(tops, key=lambda top: top[0])
    headings = sheet.iloc[0].tolist()
    places = choose(headings)
    if sum(rank[0] == best[0] for rank, _ in tops) > 1:
        raise ValueError("More than one sheet holds payments. Put them all on one sheet.")
    body = sheet[(sheet != "").any(axis=1)].iloc[1:]
    table = pa.table({headings[place]: body[place].tolist() for place in places})
    return table, body.index.to_numpy() + 1


def _read_text(path: Path, expected: set[str], choose: Choose, encoding: str) -> Cells:
    packed = path.suffix.lower() == ".gz"
    with gzip.open(path) if packed else path.open("rb") as file:
        lines, size, quoted = 0, 0, False
        while block := file.read(1 << 20):
            lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            size += len(block)
            quoted |= b'"' in block
            _check_size(lines - 1, size)
        file.seek(0)
        with io.TextIOWrapper(file, encoding) as text:
            top = ROW.findall("".join(islice(text, TOP_ROWS)).lstrip("\ufeff"))
    if sum(bool(line.strip()) for line in top) < 2:
        raise ValueError(EMPTY)
    ranks = {
        (place, mark): _likeness(
            next(csv.reader([line.replace("\n", " ")], delimiter=mark)), expected
        )
        for place, line in enumerate(top)
        for mark in "\t;|,"
    }
    start, separator = max(ranks, key=ranks.__getitem__)
    skipped = "".join(top[: start + 1]).count("\n")
    filled = (row for row in csv.reader(top[start:], delimiter=separator) if "".join(row).strip())
    headings, first = next(filled), next(filled, [])
    places = choose(headings)
    # Some programs end every payment, or only the headings, with a separator.
    spare = "".join(headings[len(first) :] + first[len(headings) :])
    names = [str(place) for place in range(len(headings if spare.strip() else first))]

    odd = []

    def on_odd_row(row: arrow_csv.InvalidRow) -> str:
        odd.append((row.number - skipped + start + 1, not row.text.strip(f'{separator}" \t\x1a')))
        return "skip"

    with pa.input_stream(path, compression="gzip" if packed else None) as source:
        table = arrow_csv.read_csv(
            source,
            # Rows are numbered only on one thread.
            arrow_csv.ReadOptions(
                use_threads=False, skip_rows=skipped, column_names=names, encoding=encoding
            ),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_odd_row,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    rows = np.arange(len(table) + len(odd)) + start + 2
    rows = np.delete(rows, [number - start - 2 for number, _ in odd])
    broken = [number for number, blank in odd if not blank]
    # A quote left open swallows the rows below it into one cell.
    swallowed = rf"[\r\n]([^\r\n]*[{separator}]){{{len(names) - 1}}}"
    for column in table.columns if quoted else []:
        broken += rows[pc.match_substring_regex(column, swallowed).to_numpy()].tolist()
    if broken:
        raise ValueError(
            f"Row {min(broken)} does not have one cell for each heading. Delete it if it is a note "
            f"or a total. Otherwise look for an unquoted {separator!r} or an unclosed quote."
        )
    blank = np.ones(len(table), dtype=bool)
    for column in table.columns:
        if blank.any():
            blank &= pc.or_(pc.equal(column, ""), pc.utf8_is_space(column)).to_numpy()
    table = table.select(places).rename_columns([headings[place] for place in places])
    return (table.filter(~blank), rows[~blank]) if blank.any() else (table, rows)
