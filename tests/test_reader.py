"""Every way of saving the same payments gives the same table, or a message that says what to do."""

import gzip
import pickle
import traceback
import zipfile
from datetime import date, datetime, time
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from openpyxl import Workbook
from pyarrow import parquet

from fraudbook import baseline_features, read_transactions
from fraudbook.reader import files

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


@pytest.fixture
def read(tmp_path):
    def read(content, columns=None, name="export.csv", **options):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        if isinstance(content, pa.Table):
            parquet.write_table(content, path)
        elif isinstance(content, Workbook):
            content.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_transactions(path, columns, **options)

    return read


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
    "brackets": text(amount=["1'234.50 CHF", "(CHF 77.00)", "+5"]),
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


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_table(read, form):
    same(read(FORMS[form]))


@pytest.mark.parametrize("name", ["a.tsv", "A.TXT", "[a]*?.csv", "card=1/a.csv", "http:/a.csv"])
def test_a_name_is_only_a_name(read, name):
    same(read(text("\t"), name=name))


def test_gzip(read):
    same(read(gzip.compress(FORMS["title"].encode()), name="export.csv.gz"))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(read, encoding):
    content = FORMS["dollars"].replace("$", "€").encode(encoding)
    with pytest.raises(ValueError, match=f"not utf-8 text.*'{encoding}'"):
        read(content)
    same(read(content, encoding=encoding))


def test_parquet_of_text_or_of_types(read):
    same(read(pa.table(CELLS), name="a.parquet"))
    binary = {name: pa.array(cells, pa.binary()) for name, cells in CELLS.items()}
    same(read(pa.table(binary), name="a.parquet"))
    typed = CLEAN.astype({"time": "datetime64[ns]", "card": "category", "fraud": bool})
    typed["amount"] = [Decimal(cell) for cell in CELLS["amount"]]
    same(read(pa.table(typed), name="a.parquet"))


def test_parquet_keeps_long_integers_beside_a_gap_and_three_decimals(read):
    big = 2**62
    cells = {"terminal": [big, None, big + 1], "amount": [1.234] * 3, "fraud": [None] * 3}
    table = read(pa.table({**CELLS, **cells}), name="a.parquet")
    assert table["terminal"].fillna("gap").tolist() == [str(big), "gap", str(big + 1)]
    assert table["amount"].tolist() == [1.234] * 3
    assert table["fraud"].isna().all()


def test_workbook_with_a_cover_a_title_and_a_gap(read):
    rows = [list(row) for row in CLEAN.itertuples(index=False)]
    sheet = [["January"], [], list(CLEAN), rows[0], [], *rows[1:]]
    same(read(workbook([["Read me"]], sheet), name="a.xlsx"))


def test_workbook_with_a_date_cell_and_a_clock_cell(read):
    sheet = [["Day", "At", "card", "amount", "fraud"], [date(2024, 1, 2), time(9, 5), 7, 1.234, 1]]
    table = read(workbook(sheet), {"time": ["Day", "At"]}, name="a.xlsx")
    assert table.iloc[0].tolist() == [datetime(2024, 1, 2, 9, 5), 7, 1.234, 1]


def test_workbooks_that_would_lose_something(read):
    sheet = [list(CELLS), ["2024-01-02", "a", "b", 1, 0]]
    with pytest.raises(ValueError, match="More than one sheet"):
        read(workbook(sheet, sheet), name="a.xlsx")
    with pytest.raises(ValueError, match="'fraud', row 3: '#N/A'"):
        read(workbook([*sheet, ["2024-01-02", "a", "b", 1, "#N/A"]]), name="a.xlsx")
    with pytest.raises(ValueError, match=r"'card', row 3.*rounded"):
        read(workbook([*sheet, ["2024-01-02", int(CARD), "b", 1, 0]]), name="a.xlsx")


def test_date_and_clock_in_separate_columns(read):
    days, clocks = ["05/01/2024", "05/01/2024", "31/01/2024"], ["0:30", "12:00", "23:15:09"]
    for midnight in ("", " 00:00:00.000"):
        content = text(time=clocks, Date=[day + midnight for day in days])
        same(read(content, {"time": ["date", "time"]}))


@pytest.mark.parametrize(
    "form", ["%Y%m%d%H%M%S", "%d%b%Y:%H:%M:%S", "%d-%b-%y %I.%M.%S.%f %p", "%Y-%m-%d-%H.%M.%S"]
)
def test_date_format_reads_a_databases_clock(read, form):
    cells = CLEAN["time"].dt.strftime(form).tolist()
    same(read(text(time=cells), date_format=form))
    with pytest.raises(ValueError, match="'time', row 4"):
        read(text(time=[*cells[:2], "soon"]), date_format=form)


@pytest.mark.parametrize("form", ["%Y%m%d%H", "%y%m%d%H%M"])
def test_a_date_in_ten_digits_is_not_taken_for_unix_seconds(read, form):
    content = text(time=CLEAN["time"].dt.strftime(form).tolist())
    with pytest.raises(ValueError, match=f"two ways.*{form}"):
        read(content)
    assert read(content, date_format=form)["time"][1] == CLEAN["time"][1]


def test_identifiers_that_have_lost_their_last_digits(read):
    def cards(last):
        return HEAD + "".join(ROWS[0].replace(CARD, f"{CARD[:14]}{n}{last}") for n in range(6))

    assert read(cards(1))["card"].nunique() == 6
    with pytest.raises(ValueError, match=r"'card', row 2.*rounded"):
        read(cards(0))
    short_floats = np.array([7, 123456789, 123456790], np.float32)
    with pytest.raises(ValueError, match=r"'card', row 2.*rounded"):
        read(pa.table({**CELLS, "card": short_floats}), name="a.parquet")


def test_a_databases_null_is_no_terminal(read):
    assert read(text(terminal=["NULL", "a", "\\N"]))["terminal"].count() == 1


def test_a_damaged_workbook(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w") as book:
        book.writestr("[Content_Types].xml", "<cut")
    with pytest.raises(ValueError, match=r"could not be read as \.xlsx"):
        read_transactions(tmp_path / "a.xlsx")


def test_the_simulator_survives_a_shuffled_round_trip(read, small_world):
    world = small_world.head(3000).sort_values(list(small_world), ignore_index=True)
    assert world["time"].duplicated().any()
    same(read(world.sample(frac=1, random_state=0).to_csv(index=False)), world)


def test_a_running_number_orders_payments_with_the_same_time(read):
    content = text(time=["2024-01-05"] * 3, TRANSACTION_ID=["9", "11", "10"])
    assert read(content)["card"].tolist() == ["007", CARD, "7"]
    assert read(content, {"sequence": "transaction id"})["card"].tolist() == [CARD, "7", "007"]
    assert read(content.replace("time", "TX_DATETIME"))["card"].tolist() == [CARD, "7", "007"]


def test_integer_identifiers_saved_as_floats(read):
    assert read(text(card=["12.0", "0.0", "12.0"]))["card"].tolist() == [12, 0, 12]


def test_daylight_saving_keeps_both_the_clock_and_the_order(read):
    stamps = ["2024-10-27T02:50+02:00", "2024-10-27T02:10+01:00", "2024-10-28T00:30+01:00"]
    table = read(text(time=stamps))
    assert table["time"].tolist() == list(map(pd.Timestamp, stamps))
    assert table["time"].dt.strftime("%H:%M").tolist() == ["02:50", "02:10", "00:30"]
    assert baseline_features(table)["weekend"].tolist() == [1, 1, 0]


def test_timezone_moves_instants_to_the_local_clock(read):
    mixed = ["2024-01-05T00:30Z", "2024-01-05T21:00+09:00", "2024-01-31T18:15:09-0500"]
    for content in (FORMS["Unix seconds"], FORMS["UTC"], text(time=mixed)):
        table = read(content, timezone="America/New_York")
        assert table["time"].dt.hour.tolist() == [19, 7, 18]
    with pytest.raises(ValueError, match=r"row 3.*timezone="):
        read(text(time=mixed))


def test_fractions_of_a_second_are_kept(read):
    table = read(text(time=[f"31/01/2024 10:00:00.{part}" for part in ("5", "000001", "25")]))
    assert table["time"].dt.microsecond.tolist() == [1, 250_000, 500_000]


@pytest.mark.parametrize(
    ("cell", "date_format", "day"),
    [
        ("01/02/2024", "%d/%m/%Y", "2024-02-01"),
        ("01/02/2024", "%m/%d/%Y %H:%M", "2024-01-02"),
        ("13/02/24", "%d/%m/%y", "2024-02-13"),
        ("13/02/24", "%y/%m/%d", "2013-02-24"),
    ],
)
def test_date_format_settles_a_date(read, cell, date_format, day):
    content = text(time=[f"{cell} 10:00"] * 3)
    with pytest.raises(ValueError, match=r"'time', row 2.*date_format"):
        read(content)
    assert read(content, date_format=date_format)["time"][0] == pd.Timestamp(f"{day} 10:00")


def test_decimal_or_another_row_settles_an_amount(read):
    content = text(amount=["5", "1.234", "6"])
    with pytest.raises(ValueError, match=r"'amount', row 3.*decimal='\.' or decimal=','"):
        read(content)
    assert read(content, decimal=".")["amount"][1] == 1.234
    assert read(content, decimal=",")["amount"][1] == 1234
    assert read(text(amount=["5", "1.234", "0,5"]))["amount"][1] == 1234
    assert read(text(amount=["5", "1.234", "0.125"]))["amount"][1] == 1.234


def test_an_empty_label_is_unknown_and_its_row_still_counts(read):
    table = read(text(card=["a"] * 3, fraud=["", "1", "NA"]))
    np.testing.assert_array_equal(table["fraud"], [np.nan, 1, np.nan])
    assert baseline_features(table)["card_count_30d"].tolist() == [1, 2, 3]


def test_identifiers_are_never_merged(read):
    for cards in (
        ["NA", "null", "1e5"],
        ["1", "1.0", "01"],
        ["-9223372036854775807", "-9223372036854775806", "0"],
    ):
        assert read(text(card=cards))["card"].tolist() == cards
    table = read(text(card=["a/b", "a", "1"], n=["c", "b/c", "2"]), {"card": ["card", "n"]})
    assert table["card"].nunique() == 3 and table["card"][2] == "1/2"


def test_terminal_is_optional(read):
    same(read(text(terminal=None)), CLEAN.drop(columns="terminal"))
    same(read(text(), {"terminal": None}), CLEAN.drop(columns="terminal"))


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
    "two currencies": (text(amount=["$1", "2", "€3"]), "'amount', row 4.*second currency"),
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
    "total": (text() + "Total,,,1162.50,\n", "'time', row 5.*not a payment"),
    "open quote": (text(note=["a", "?b", "c"]).replace("?", '"'), "Row 3 .*unclosed quote"),
    "late bad byte": ((HEAD + ROWS[0] * 500).encode() + ROWS[0].encode("cp1252"), "not utf-8"),
    "empty": ("", "empty"),
    "blank": ("\ufeff\n\n", "empty"),
    "only headings": (HEAD + ",,,,\n", "no payments"),
    "one column": ("time\n2024\n", "no 'card'.*headings are: 'time'"),
    "renamed pickle": (pickle.dumps(CELLS), "not utf-8"),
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


@pytest.mark.reference
def test_the_handbooks_file_needs_no_map(reference_data):
    table = read_transactions(reference_data / "handbook_transactions.parquet")
    assert (len(table), table["fraud"].sum()) == (1_754_155, 14_681)
    assert table["scenario"].value_counts()[[1, 2, 3]].tolist() == [973, 9_077, 4_631]


@pytest.mark.parametrize(
    ("heading", "message"), [("tags", "'tags' holds lists"), (3, "Map 'card' to one heading")]
)
def test_a_column_that_cannot_be_an_identifier_is_refused(tmp_path, heading, message):
    row = {"time": ["2024-01-31"], "tags": [[1, 2]], "amount": [1.5], "fraud": [0]}
    pd.DataFrame(row).to_parquet(tmp_path / "export.parquet")
    with pytest.raises(ValueError, match=message):
        read_transactions(tmp_path / "export.parquet", {"card": heading})
