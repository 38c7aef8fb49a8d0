"""Three payments, and the many ways of saving them that must give one table."""

import pandas as pd
import pyarrow as pa
import pytest
from openpyxl import Workbook
from pyarrow import parquet

from fraudbook import read_transactions

CARD = "4111222233334444"
CELLS = {
    "time": ["2024-01-05 00:30:00", "2024-01-05 12:00:00", "2024-01-31 23:15:09"],
    "card": [CARD, "007", "7"],
    "terminal": ["Café", "-727612092139916043", "Cafe"],
    "amount": ["1234.50", "-77.00", "5"],
    "fraud": ["0", "1", "0"],
}
CLEAN = pd.DataFrame(CELLS).astype({"time": "datetime64[s]", "amount": float, "fraud": "int64"})


def text(separator=",", **changes):
    cells = {name: column for name, column in {**CELLS, **changes}.items() if column}
    return pd.DataFrame(cells).to_csv(sep=separator, index=False, lineterminator="\n")


HEAD, *ROWS = text().splitlines(keepends=True)
BODY = "".join(ROWS)


def workbook(*sheets):
    book = Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    return book


def same(table, expected=CLEAN):
    pd.testing.assert_frame_equal(table, expected, check_exact=True)


FORMS = {
    "clean": text(),
    "tabs": text("\t"),
    "bars": text("|"),
    "semicolons": text(";", amount=["1.234,50", "-77,00", "5"]),
    "comma in a heading": text(";", **{"Note, if any": ["a", "b", "c"]}),
    "bar in a heading": text(**{"Debit|credit": ["a", "b", "c"]}),
    "headings on two lines": text(**{"Note\n(free)": ["a", "b", "c"]}).replace("card", '"card\n"'),
    "T and F": text(fraud=["F", "T", "F"]),
    "byte-order mark": "\ufeff" + text(),
    "CRLF": text().replace("\n", "\r\n"),
    "CR": text().replace("\n", "\r"),
    "no last newline": text().rstrip(),
    "blank rows": f"\n{HEAD}\n{ROWS[0]},,,,\n  \n{ROWS[1]}{ROWS[2]}\n\n",
    "title": "Card, time and amount, by terminal, for January, 2024, all\n\n" + text(";"),
    "facts above the headings": "Made,2024-02-01,Rows,3,\nFrom 2024-01-01,,,,\n" + text(),
    "one currency": text(currency=["EUR", "eur", "EUR"]),
    "index": pd.DataFrame(CELLS).to_csv(),
    "extra columns": text(note=['a, "b"', "two\nlines", "#3"]),
    "trailing separators": HEAD + BODY.replace("\n", ",\n"),
    "trailing separator after the headings": HEAD.replace("\n", ",\n") + BODY,
    "headings": " TIME ,Card,terminal , Amount,FRAUD\n" + BODY,
    "the Handbook's headings": "TX_DATETIME,CUSTOMER_ID,TERMINAL_ID,TX_AMOUNT,TX_FRAUD\n" + BODY,
    "padded cells": text().replace(",", " , "),
    "any order": HEAD + "".join(ROWS[::-1]),
    "decomposed accent": text().replace("é", "e\u0301"),
    "dollars": text(amount=["$1,234.50", "$-77.00", "$5"]),
    "euros": text(amount=["1\u202f234,50 €", "−77,00 €", "5 €"]),
    "brackets": text(amount=["1'234.50 CHF", "(CHF 77.00)", "+5 CHF"]),
    "trailing sign": text(amount=["1.2345e+03", "77.00-", "５."]),
    "float labels": text(fraud=["0.0", "1.0", "0,0"]),
    "yes and no": text(fraud=["No", "Yes", "NO"]),
    "true and false": text(fraud=["false", "TRUE", "False"]),
    "ISO": text(time=["2024-01-05T00:30", "2024-01-05T12:00:00.000", "2024-01-31T23:15:09"]),
    "UTC": text(time=[f"{cell}Z" for cell in CELLS["time"]]),
    "offset": text(time=[f"{cell}-05:30" for cell in CELLS["time"]]),
    "Unix seconds": text(time=["1704414600", "1704456000.0", "1706742909"]),
    "Unix milliseconds": text(time=["1704414600000", "1704456000000", "1706742909000"]),
    "day first": text(time=["05/01/2024 00:30", "5.1.2024 12:00", "31/01/2024 23:15:09"]),
    "month first": text(time=["1/5/2024 12:30 AM", "1/5/2024 12:00 pm", "1/31/2024 11:15:09 PM"]),
    "month names": text(time=["Jan 5, 2024 0:30", "Jan 5, 2024 12:00", "JAN 31 2024 23:15:09"]),
}


def reader_in(folder):
    """Return a function that saves some content in `folder`, and reads it back."""

    def read(content, columns=None, name="export.csv", **options):
        path = folder / name
        path.parent.mkdir(exist_ok=True)
        if isinstance(content, pa.Table):
            parquet.write_table(content, path)
        elif isinstance(content, Workbook):
            content.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_transactions(path, columns, **options)

    return read


@pytest.fixture
def read(tmp_path):
    return reader_in(tmp_path)


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_table(read, form):
    same(read(FORMS[form]))
