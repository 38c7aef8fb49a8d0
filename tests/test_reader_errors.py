"""What the reader refuses, with a message that says where and what to do."""

import gzip
import pickle
import traceback

import pandas as pd
import pyarrow as pa
import pytest

from fraudbook import read_transactions
from fraudbook.reader import files
from tests.test_reader import (
    BODY,
    CARD,
    CELLS,
    HEAD,
    ROWS,
    reader_in,
    same,
    text,
)


@pytest.fixture
def read(tmp_path):
    return reader_in(tmp_path)


def test_running_out_of_memory_is_named(read, monkeypatch):
    def run_out(*arguments):
        raise pa.ArrowMemoryError("malloc failed")

    monkeypatch.setattr(files.arrow_csv, "read_csv", run_out)
    with pytest.raises(MemoryError, match="GB for each million rows"):
        read(text())


def second(name, cell):
    return text(**{name: [CELLS[name][0], cell, CELLS[name][2]]})


ERRORS = {
    "label": (second("fraud", "maybe"), "'fraud', row 3: .* not a label. Use 1 or 0"),
    "F for fraud": (text(fraud=["N", "F", "N"]), "'fraud', row 3: 'F' could mean false or fraud"),
    "null card": (second("card", "NULL"), "'card', row 3.*Fill it in"),
    "earliest date": (second("time", "1900-01-01"), "'time', row 3.*stand-in"),
    "latest date": (second("time", "9999-12-31"), "'time', row 3.*stand-in"),
    "rounded Unix time": (text(time=["1.70441e+09"] * 3), "'time', row 2"),
    "card in a title": (f"For;card_{CARD};May\nA;B\n1;2\n", "no 'time'.*'A', 'B'"),
    "card in no headings": (f"d20240105,ID_{CARD},No\n" * 2, "no 'time' column.*•4444"),
    "row under a tall title": (f'"A\ntitle"\n{HEAD}{ROWS[0]}x,1\n', "Row 4 does not"),
    "label 2": (second("fraud", "2"), "'fraud', row 3: '2'"),
    "amount": (second("amount", "12..5"), "'amount', row 3: .* not an amount.*1234.50"),
    "no amount": (second("amount", ""), "'amount', row 3: an empty cell"),
    "infinite amount": (second("amount", "inf"), "'amount', row 3"),
    "credit mark": (second("amount", "77.00 CR"), "'amount', row 3"),
    "two signs": (second("amount", "(-77.00)"), "'amount', row 3"),
    "two decimal marks": (second("amount", "77,00"), "'amount', row 3"),
    "two currencies": (text(amount=["$1", "$2", "€3"]), "'amount', row 4.*second currency"),
    "card as amount": (second("amount", CARD), "'amount', row 3: '•+4444'"),
    "card as label": (second("fraud", CARD), "'fraud', row 3: '•+4444'"),
    "card as time": (second("time", CARD), "'time', row 3: '•+4444'"),
    "no card": (second("card", " "), "'card', row 3.*Fill it in"),
    "rounded card": (second("card", "4.11122E+15"), "'card', row 3.*rounded.*as text"),
    "float terminal": (second("terminal", f"{CARD}.0"), "'terminal', row 3.*rounded"),
    "no time": (second("time", ""), "'time', row 3: an empty cell"),
    "no such day": (second("time", "2024-02-30 10:00"), "'time', row 3"),
    "no such hour": (second("time", "2024-02-03 25:00"), "'time', row 3"),
    "13 AM": (second("time", "2024-02-03 13:00 AM"), "'time', row 3"),
    "both orders": (text(time=["13/01/2024", "01/01/2024", "01/13/2024"]), "'time', row 4"),
    "one offset": (second("time", "2024-01-05 12:00Z"), "row 3.*with and without an offset"),
    "not all Unix": (text(time=["1704414600", "17", "1704414600"]), "'time', row 3"),
    "a clock alone": (text(time=["10:00:00"] * 3), r"row 2.*\['Date', 'Time'\]"),
    "scenario": (text(scenario=["0", "x", "0"]), "'scenario', row 3.*None"),
    "rows as numbered": (f"Title\n\n{HEAD}\n \n{ROWS[0]}x,1,1,1,1\n", "'time', row 7"),
    "missing column": (text(amount=None), "no 'amount'.*'time', 'card', 'terminal', 'fraud'"),
    "other headings": ("May\nWann;Karte\n31.01.2024;1,5\n", "no 'time'.*'Wann', 'Karte'.*columns="),
    "no headings": (BODY, "no 'time' column.*•4444"),
    "heading twice": (text(Amount=["1"] * 3), "More than one column is headed 'amount'"),
    "long row": (HEAD + ROWS[1] + ROWS[0].replace("1234", "1,234"), "Row 3 .*unquoted ','"),
    "short row": (HEAD + ROWS[1] + ROWS[0][:-3], "Row 3 does not have one cell"),
    "total": (text() + "Total,,,1162.50,\n", "'time', row 5: 'Total'.*not a payment"),
    "open quote": (text(note=["a", "?b", "c"]).replace("?", '"'), "Row 3 .*unclosed quote"),
    "no known encoding": (text().encode() + b"\x81\n", "not plain text.*encoding="),
    "UTF-16 with no mark": (text(terminal=None).encode("utf-16-le"), "not plain text.*utf-16-le"),
    "two stray quotes": (
        f'{HEAD}2024-01-01,A,"Joe,10,0\n2024-01-02,B,Pizza 12",20,1\n',
        "Row 2 .*unclosed quote",
    ),
    "two stray quotes in a spare column": (
        f'note,{HEAD}"a,{ROWS[0]}b",{ROWS[1]}',
        "Row 2 .*unclosed quote",
    ),
    "payment above the headings": (f"May\n{ROWS[0]}{text()}", "Row 2 .*above the headings"),
    "JSON lines": (pd.DataFrame(CELLS).to_json(orient="records", lines=True), "JSON.*Export CSV"),
    "JSON": (pd.DataFrame(CELLS).to_json(orient="records", indent=1), "JSON.*Export CSV"),
    "no label column": (text(fraud=None), "no 'fraud' column.*map it to None"),
    "other labels": (text(fraud=["legit", "fraud", "legit"]), "row 2: 'legit'.*labels="),
    "two-digit year": (text(time=["3/25/21 9:05"] * 3), "'3/25/21 9:05' has a two-digit year"),
    "no year": (text(time=["0131140500"] * 3), "'time', row 2.*date_format"),
    "no year and no zero": (text(time=["131140500", "1231140500", "731000000"]), "with a year"),
    "day first in ten digits": (text(time=["3101241405"] * 3), "two ways"),
    "card NA": (second("card", "NA"), "'card', row 3: 'NA' names no card"),
    "card #N/A": (second("card", "#N/A"), "'card', row 3: '#N/A' names no card"),
    "one marked amount": (text(amount=["12.50", "JPY 15000", "13.20"]), "row 3.*second currency"),
    "one credit": (second("amount", "3.00 CRD"), "'amount', row 3: '3.00 CRD'"),
    "all credits": (text(amount=["3.00 CRD"] * 3), "'amount', row 2: '3.00 CRD'"),
    "currency column": (text(Currency=["USD", "usd", "JPY"]), "'Currency', row 4: 'JPY'.*None"),
    "card in a sentence": (second("amount", "to 4111 2222 3333 4444"), "'to •••• •••• •••• 4444'"),
    "empty": ("", "empty"),
    "blank": ("\ufeff\n\n", "empty"),
    "only headings": (HEAD + ",,,,\n", "no payments"),
    "one column": ("time\n2024\n", "no 'card'.*headings are: 'time'"),
    "renamed pickle": (pickle.dumps(CELLS), "not plain text"),
}


@pytest.mark.parametrize("case", ERRORS)
def test_an_error_says_where_and_what_to_do_and_shows_no_card(read, case):
    content, message = ERRORS[case]
    with pytest.raises(ValueError, match=message) as caught:
        read(content)
    assert caught.value.__context__ is None
    assert CARD[-5:] not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "a.pkl"}, "Pickles are refused"),
        ({"name": "a.pickle.gz"}, "Pickles are refused"),
        ({"name": "a.xls"}, ".xls files are not read"),
        ({"name": "a.xlsx"}, "could not be read as .xlsx"),
        ({"name": "a.parquet"}, "could not be read as .parquet"),
        ({"name": "a.csv.gz"}, "could not be read as .csv"),
        ({"columns": {"PAN": "card"}}, "'PAN' is not one of ours"),
        ({"columns": {"terminal": "Shop"}}, "no 'Shop' column"),
        ({"columns": {"amount": ["a", "b"]}}, "one heading"),
        ({"columns": {"card": None}}, "one heading"),
        ({"date_format": "dd/mm/yyyy"}, "one day, month and year"),
        ({"date_format": "%d/%d/%Y"}, "one day, month and year"),
        ({"decimal": ";"}, "decimal must be"),
        ({"timezone": "Paris"}, "Europe/Paris"),
        ({"timezone": "Europe/Paris"}, "have no offset"),
        ({"encoding": "ansi?"}, "encoding"),
        ({"encoding": "ascii"}, "not ascii text"),
        ({"labels": {"stolen": 2}}, "to 0, 1 or None"),
    ],
)
def test_a_wrong_argument_is_refused(read, options, message):
    with pytest.raises(ValueError, match=message):
        read(text(), **options)


def test_a_missing_file_or_a_folder(tmp_path):
    for path in (tmp_path, tmp_path / "*.csv"):
        with pytest.raises(ValueError, match="no file at"):
            read_transactions(path)


def test_the_limits_apply_before_any_cell_is_read(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_ROWS", 3)
    same(read(text()))
    for content, name in [(b"\xff\n" * 5, "a.csv"), (pa.table({"a": range(4)}), "a.parquet")]:
        with pytest.raises(ValueError, match="limit of 3 rows"):
            read(content, name=name)
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    for content, name in [(b"x" * 1001, "a.xlsx"), (gzip.compress(b"x" * 1001), "a.gz")]:
        with pytest.raises(ValueError, match="GB unpacked"):
            read(content, name=name)


@pytest.mark.parametrize(
    ("heading", "message"), [("tags", "'tags' holds lists"), (3, "Map 'card' to one heading")]
)
def test_a_column_that_cannot_be_an_identifier_is_refused(tmp_path, heading, message):
    row = {"time": ["2024-01-31"], "tags": [[1, 2]], "amount": [1.5], "fraud": [0]}
    pd.DataFrame(row).to_parquet(tmp_path / "export.parquet")
    with pytest.raises(ValueError, match=message):
        read_transactions(tmp_path / "export.parquet", {"card": heading})


NAMES, A, B = "time,card,terminal,amount,fraud", "2024-01-01,A,T,10,0", "2024-01-02,B,T,20,1"


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["time,card,amount,fraud", "2024-01-01,A,10,no", NAMES, B], "Row 3 starts a second"),
        (["card;time;amount;fraud", "A;2024-01-01;10;0", NAMES, B], "Row 3 starts a second"),
        ([f'{NAMES},"note', f"{A},a", f'{A},12"', f"{B},b"], "headings, has an unclosed quote"),
        ([f"{NAMES},note", f"{A},a", f'{A},"x', B], "Row 3 .* unclosed quote"),
    ],
)
def test_joined_exports_and_open_quotes_lose_no_row(read, lines, message):
    with pytest.raises(ValueError, match=message):
        read("\n".join(lines))
