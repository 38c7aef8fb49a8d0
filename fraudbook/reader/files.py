"""The cells under a file's headings, before any of them is given a meaning."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Callable
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv
from pyarrow import parquet

from fraudbook.privacy import mask_text
from fraudbook.reader.cells import Column, as_text
from fraudbook.reader.headings import TOP_ROWS, Places, Wanted

MAX_ROWS, MAX_BYTES = 50_000_000, 16 * 10**9
#: A row of text. A quoted cell may run over several lines, as a spreadsheet's headings often do.
ROW = re.compile(r'(?:(?<![^,;\t|\n])"[^"]*"|.)*\n?')
EMPTY = "The file is empty, or has no payments under its headings. Export it again."
NOT_TEXT = (
    "The file is not {} text. Check that its name ends as it should. Then save it as CSV UTF-8, "
    "or name its encoding, as in encoding='shift_jis' or 'utf-16-le'."
)
UNCALCULATED = "=?"  # stands for a formula whose value the workbook does not hold

#: For each of our names, the columns that supply it.
Found = dict[str, list[Column]]


def read_cells(path: Path, wanted: Wanted, encoding: str | None, sheet: str | int | None) -> Found:
    """Read the `wanted` columns, under the row that is most like their headings."""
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
            return _read_parquet(path, wanted)
        if kind == ".xlsx":
            return _read_workbook(path, wanted, sheet)
        return _read_text(path, wanted, encoding)
    except MemoryError:  # Arrow's is also an ArrowException, but says nothing about the file
        raise
    except PermissionError:
        problem = "The file may not be opened. Close it in other programs, or ask for access."
    except (UnicodeError, pa.ArrowException, csv.Error, OSError, EOFError, LookupError,
            SyntaxError, BadZipFile, zlib.error) as error:  # fmt: skip
        problem = (
            f"The file could not be read as {kind or '.csv'} ({type(error).__name__}). "
            "Check that it is whole, and that its name ends as it should."
        )
        if isinstance(error, UnicodeError) or "invalid UTF8" in str(error):
            problem = NOT_TEXT.format(encoding or "plain")
    # A library's message may quote a whole line, so it is neither repeated nor chained.
    raise ValueError(problem)


def _check_size(rows: int, size: int = 0) -> None:
    if rows > MAX_ROWS or size > MAX_BYTES:
        raise ValueError(
            f"The file is over the limit of {MAX_ROWS:,} rows or {MAX_BYTES / 1e9:g} GB unpacked. "
            "Export fewer months."
        )


def _columns(places: Places, headings: list[str], cells: Callable, rows: np.ndarray) -> Found:
    if not len(rows):
        raise ValueError(EMPTY)
    return {
        name: [Column(headings[place].strip(), cells(place), rows) for place in parts]
        for name, parts in places.items()
    }


def _read_parquet(path: Path, wanted: Wanted) -> Found:
    with pa.OSFile(str(path)) as source:
        file = parquet.ParquetFile(source)
        _check_size(file.metadata.num_rows)
        headings = file.schema_arrow.names
        *_, places = wanted.locate({"": [headings]})
        table = file.read(list({headings[place] for parts in places.values() for place in parts}))
    if nested := [field.name for field in table.schema if pa.types.is_nested(field.type)]:
        raise ValueError(f"Column {nested[0]!r} holds lists or records. Export one value a cell.")
    return _columns(places, headings, lambda at: table[headings[at]], np.arange(len(table)) + 1)


def _read_workbook(path: Path, wanted: Wanted, sheet: str | int | None) -> Found:
    sheets = _sheets(path, sheet)
    if not any(any(row) for rows in sheets.values() for row in rows):
        raise ValueError(EMPTY)
    best, start, places = wanted.locate(sheets)
    for name, rows in sheets.items():
        if name != best and any(_may_be_payment(row, len(wanted.essential)) for row in rows):
            raise ValueError(
                mask_text(f"More than one sheet may hold payments: {best!r} and {name!r}. ")
                + "Put them all on one sheet, or name the one to read with sheet=."
            )
    body = {n: row for n, row in enumerate(sheets[best][start + 1 :], start + 2) if any(row)}

    def cells(place: int) -> pa.ChunkedArray:
        texts = [row[place] if place < len(row) else "" for row in body.values()]
        if UNCALCULATED in texts:
            raise ValueError(
                f"Column {sheets[best][start][place]!r}, row {[*body][texts.index(UNCALCULATED)]}: "
                "a formula has no stored value. Open the workbook in a spreadsheet and save it."
            )
        return pa.chunked_array([texts])

    return _columns(places, sheets[best][start], cells, np.array(list(body)))


def _may_be_payment(row: list[str], n_cells: int) -> bool:
    """Whatever its columns' order, a payment has a card, and digits in its time and amount."""
    with_digits = sum(bool(re.search(r"\d", cell)) for cell in row)
    return sum(map(bool, row)) >= n_cells and with_digits >= min(n_cells, 2)


def _sheets(path: Path, sheet: str | int | None) -> dict[str, list[list[str]]]:
    """Return the text of every sheet, or of the one with that name or position."""
    from openpyxl import load_workbook  # slow to import, and few files need it

    def load(data_only: bool) -> dict[str, list[tuple[Any, ...]]]:
        with closing(load_workbook(path, read_only=True, data_only=data_only)) as book:
            chosen = [s for n, s in enumerate(book.worksheets) if sheet in (None, n, s.title)]
            if not chosen:
                raise ValueError(mask_text(f"No sheet is {sheet!r}. They are {book.sheetnames}."))
            for each in chosen:
                each.reset_dimensions()  # some programs state too few rows
            return {each.title: list(each.rows) for each in chosen}

    def spell(written: Any, stored: Any) -> str:
        # A formula that came to "" has no value either, but is marked as text.
        if written.data_type == "f" and stored.value is None and stored.data_type != "str":
            return UNCALCULATED
        # A workbook holds every number as a float, so a long one has lost its last digits.
        return as_text(float(stored.value) if type(stored.value) is int else stored.value)

    written = stored = load(data_only=False)
    if any(cell.data_type == "f" for rows in written.values() for row in rows for cell in row):
        stored = load(data_only=True)
    return {
        name: [list(map(spell, *pair)) for pair in zip(rows, stored[name], strict=True)]
        for name, rows in written.items()
    }


def _text_bytes(path: Path) -> bytes:
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        lines = 0
        while block := file.read(1 << 20):  # in blocks, so that too large a file is never held
            lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            _check_size(lines - 1, file.tell())
        file.seek(0)
        return file.read()


def _encoding(content: bytes) -> str:
    # Every byte must decode, but only one is judged as prose: codes and names would fail as that.
    match = charset_normalizer.from_bytes(
        content, steps=1, chunk_size=1, cp_isolation=["utf_8", "utf_16", "cp1252"]
    ).best()
    if match is None:
        raise ValueError(NOT_TEXT.format("plain"))
    return match.encoding


def _read_text(path: Path, wanted: Wanted, encoding: str | None) -> Found:
    content = _text_bytes(path)
    encoding = encoding or _encoding(content)
    text = "".join(islice(io.TextIOWrapper(io.BytesIO(content), encoding), TOP_ROWS))
    if text[:100].count("\0") > 1:
        raise ValueError(NOT_TEXT.format("plain"))
    if re.match(r'(?i)[\ufeff\s[]*(\{\s*"|<(\?xml|!doctype|html|table))', text):
        raise ValueError("The file holds JSON, XML or HTML, which are not read. Export CSV.")
    top = ROW.findall(text.lstrip("\ufeff"))
    if sum(bool(line.strip()) for line in top) < 2:
        raise ValueError(EMPTY)
    splits = {
        mark: [next(csv.reader([row.replace("\n", " ")], delimiter=mark)) for row in top]
        for mark in "\t;|,"
    }
    separator, start, places = wanted.locate(splits)
    headings, *below = splits[separator][start:]
    # Some programs end every payment, or only the headings, with a separator.
    first = next((row for row in below if "".join(row).strip()), [])
    spare = "".join(headings[len(first) :] + first[len(headings) :])
    width = len(headings if spare.strip() else first)
    if "\n" in top[start].strip() and any(h.count(separator) >= width - 1 > 0 for h in headings):
        raise ValueError(f"Row {start + 1}, the headings, has an unclosed quote. Close it.")
    skipped = "".join(top[: start + 1]).count("\n")
    table, rows = _parse(content, encoding, separator, width, skipped, first_row=start + 2)
    return _columns(places, headings, table.column, rows)


def _parse(
    content: bytes, encoding: str, separator: str, width: int, skipped: int, first_row: int
) -> tuple[pa.Table, np.ndarray]:
    """Return the rows below the `skipped` lines that are not blank, and their numbers."""
    names = [str(place) for place in range(width)]
    odd, quoted = {}, b'"' in content

    def on_odd_row(row: arrow_csv.InvalidRow) -> str:
        odd[row.number - skipped - 1] = bool(row.text.strip(f'{separator}" \t\x1a'))
        return "skip"

    table = arrow_csv.read_csv(
        pa.BufferReader(content),
        # Rows are numbered only on one thread.
        arrow_csv.ReadOptions(
            use_threads=False, skip_rows=skipped, column_names=names, encoding=encoding
        ),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=quoted,
            ignore_empty_lines=False,
            invalid_row_handler=on_odd_row,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    rows = np.delete(np.arange(len(table) + len(odd)), list(odd)) + first_row
    broken = [place + first_row for place, filled in odd.items() if filled]
    # A quote left open joins rows, so one cell gets a line break and a whole row's separators.
    for column in table.columns if quoted else []:
        crowded = pc.count_substring(column, separator).to_numpy() >= width - 1
        if crowded.any():
            broken += list(rows[crowded & pc.match_substring_regex(column, "[\r\n]").to_numpy()])
    ending = content[-1000:].rstrip(b"\r\n\t \x00\x1a" + separator.encode())
    if len(table) and "\n" in table.columns[-1][-1].as_py() and not ending.endswith(b'"'):
        broken.append(rows[-1])  # the file ends inside a quote
    if broken:
        raise ValueError(
            f"Row {min(broken)} does not have one cell for each heading. Delete it if it is a note "
            f"or a total. Otherwise look for an unquoted {separator!r} or an unclosed quote."
        )
    blank = np.ones(len(table), dtype=bool)
    for column in table.columns:
        if blank.any():
            blank &= pc.or_(pc.equal(column, ""), pc.utf8_is_space(column)).to_numpy()
    return (table.filter(~blank), rows[~blank]) if blank.any() else (table, rows)
