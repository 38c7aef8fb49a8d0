"""Text, Parquet and workbooks give the same table, and lose no row."""

import gzip
import io
import re
import threading
import zipfile
from datetime import date, datetime, time
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from joblib import parallel_config

from fraudbook import read_transactions
from fraudbook.reader import transactions
from tests.test_reader import (
    CARD,
    CELLS,
    CLEAN,
    FORMS,
    HEAD,
    ROWS,
    reader_in,
    same,
    text,
    workbook,
)


@pytest.fixture
def read(tmp_path):
    return reader_in(tmp_path)


@pytest.mark.parametrize("name", ["a.tsv", "A.TXT", "[a].csv", "card=1/a.csv"])
def test_a_name_is_only_a_name(read, name):
    same(read(text("\t"), name=name))


def test_gzip(read):
    same(read(gzip.compress(FORMS["title"].encode()), name="export.csv.gz"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("name", ["Café", "Ünï™", "Ñ ß “x” ÀÉÎ §§§§ €"])
def test_the_usual_encodings_need_no_argument(read, encoding, name):
    content = text("\t", terminal=[name] * 3).encode(encoding)
    same(read(content), CLEAN.assign(terminal=name))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_be_far_down(read, encoding):
    content = HEAD + ROWS[1] * 30_000 + ROWS[0] + ROWS[1] * 100
    assert read(content.encode(encoding))["terminal"][0] == "Café"


@pytest.mark.parametrize("encoding", ["shift_jis", "utf-16-le"])
def test_another_encoding_can_be_named(read, encoding):
    content = text(terminal=["東京"] * 3).encode(encoding)
    same(read(content, encoding=encoding), CLEAN.assign(terminal="東京"))


def test_threads_change_nothing_and_a_small_file_needs_none(read, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(threading.Thread, "start")
        same(read(text()))
    monkeypatch.setattr(transactions, "ROWS_WORTH_THREADS", 1)
    same(read(text()))
    with pytest.raises(ValueError, match="'amount', row 2"):
        read(text(amount=["x"] * 3))
    monkeypatch.delattr(threading.Thread, "start")
    with parallel_config(backend="sequential"):
        same(read(text()))


def test_a_very_wide_file_with_a_quote(read):
    spare = {f"spare {number}": ["a,b", "two\nlines", ""] for number in range(1100)}
    same(read(text(**spare)))


SHEET = [list(CELLS), *map(list, zip(*CELLS.values(), strict=True))]


@pytest.mark.parametrize("other", [[row[:2] + row[3:] for row in SHEET], SHEET[1:]])
def test_payments_on_a_second_sheet_are_never_dropped(read, other):
    with pytest.raises(ValueError, match=r"'Sheet2' and 'Sheet1'.*sheet="):
        read(workbook(other, SHEET), name="a.xlsx")
    for sheet in ("Sheet2", 2):
        same(read(workbook(other, SHEET), name="a.xlsx", sheet=sheet))
    with pytest.raises(ValueError, match=r"'May'.*'Sheet1', 'Sheet2'"):
        read(workbook(other, SHEET), name="a.xlsx", sheet="May")


def test_a_payment_above_a_sheets_headings(read):
    with pytest.raises(ValueError, match="Row 1 looks like a payment"):
        read(workbook([SHEET[1], *SHEET]), name="a.xlsx")


def test_a_formula_counts_only_with_its_stored_value(read):
    book = workbook([*SHEET[:3], [*SHEET[3][:4], "=1+0", "=2+0"]])
    with pytest.raises(ValueError, match=r"'fraud', row 4.*no stored value"):
        read(book, name="a.xlsx")
    book.save(saved := io.BytesIO())
    for stored, label in [(b"><f>1</f><v>1</v>", 1), (b' t="str"><f>""</f><v></v>', np.nan)]:
        with zipfile.ZipFile(saved) as old, zipfile.ZipFile(changed := io.BytesIO(), "w") as new:
            for part in old.namelist():
                new.writestr(part, re.sub(rb'(?<=r="E4").*?(?=</c>)', stored, old.read(part)))
        np.testing.assert_array_equal(
            read(changed.getvalue(), name="a.xlsx")["fraud"], [0, 1, label]
        )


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


def test_a_damaged_workbook(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w") as book:
        book.writestr("[Content_Types].xml", "<cut")
    with pytest.raises(ValueError, match=r"could not be read as \.xlsx"):
        read_transactions(tmp_path / "a.xlsx")


def test_the_simulator_survives_a_shuffled_round_trip(read, small_world):
    world = small_world.head(3000).sort_values(list(small_world), ignore_index=True)
    assert world["time"].duplicated().any()
    same(read(world.sample(frac=1, random_state=0).to_csv(index=False)), world)


@pytest.mark.reference
def test_the_handbooks_file_needs_no_map(reference_data):
    table = read_transactions(reference_data / "handbook_transactions.parquet")
    assert (len(table), table["fraud"].sum()) == (1_754_155, 14_681)
    assert table["scenario"].value_counts()[[1, 2, 3]].tolist() == [973, 9_077, 4_631]
