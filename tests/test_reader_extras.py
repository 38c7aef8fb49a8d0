"""The columns that the reader keeps on request, and a file of chargebacks."""

import numpy as np
import pandas as pd
import pytest

from fraudbook import add_chargebacks, read_transactions, simulate_bank

NAT = pd.NaT


@pytest.fixture
def read(tmp_path):
    def read(cells, heading="X", *arguments, **options):
        rows = [f"2024-01-1{n} 10:00;A;5;0;{cell}" for n, cell in enumerate(cells)]
        text = "\n".join([f"time;card;amount;fraud;{heading}", *rows])
        (tmp_path / "a.csv").write_text(text, encoding="utf-8")
        return read_transactions(tmp_path / "a.csv", *arguments, **options)

    return read


def cells_of(column):
    return [None if pd.isna(cell) else cell for cell in column]


@pytest.mark.parametrize("heading", ["X", "id", "reported"])
def test_what_is_not_asked_for_is_dropped(read, heading):
    assert list(read(["1"], heading)) == ["time", "card", "amount", "fraud"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["5411", "742"], [5411, 742]),
        (["1.5", "", "N/A", "-2"], [1.5, None, None, -2]),
        (["1,5", "1.234,25"], [1.5, 1234.25]),
        (["$1,200.50", "$3.00"], [1200.5, 3]),
        (["0742", "5411"], ["0742", "5411"]),
        (
            ["4111111111111111111", "4111111111111111112"],
            ["4111111111111111111", "4111111111111111112"],
        ),
        (["TRUE", "false", "Yes", "n", ""], [1, 0, 1, 0, None]),
        ([" web ", "=1+1", ""], ["web", "=1+1", None]),
        (["NA", "ZA", "DE", ""], ["NA", "ZA", "DE", None]),
        (["10.0.0.1", "192.168.1.20"], ["10.0.0.1", "192.168.1.20"]),
        (
            ["31/01/1980", "", "01/02/1990"],
            [pd.Timestamp("1980-01-31"), None, pd.Timestamp("1990-02-01")],
        ),
        (["", ""], [None, None]),
    ],
)
def test_a_kept_column_becomes_numbers_dates_or_text(read, cells, expected):
    assert cells_of(read(cells, keep=["X"])["X"]) == expected


@pytest.mark.parametrize(
    ("cells", "keep", "problem"),
    [
        (["1.234", "2.500"], ["X"], "decimal="),
        (["01/02/1990", "03/04/1991"], ["X"], "date_format"),
        (["1"], ["Y"], "no 'Y' column.*Correct it in keep"),
        (["1"], "X", "list of headings"),
        (["1"], {"amount": "X"}, "one of our names"),
    ],
)
def test_a_doubtful_kept_column_is_refused(read, cells, keep, problem):
    with pytest.raises(ValueError, match=problem):
        read(cells, keep=keep)


def test_a_kept_column_may_be_renamed_and_an_id_keeps_its_zeros(read):
    table = read(["007", "7"], "Ref No", {"id": "ref_no"}, keep={"copy": "REF NO"})
    assert table["id"].tolist() == table["copy"].tolist() == ["007", "7"]


def test_reports_alone_are_labels(read):
    table = read(["2024-02-01", ""], "X", {"reported": "X", "fraud": None})
    assert table["fraud"].tolist() == [1, 0]
    assert cells_of(table["reported"]) == [pd.Timestamp("2024-02-01"), None]
    with pytest.raises(ValueError, match=r"(?i)row 2.*earlier than its payment"):
        read(["2024-01-09"], "X", {"reported": "X", "fraud": None})


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_the_bank_comes_back_from_a_file(tmp_path, suffix):
    bank = simulate_bank(n_cards=60, n_days=30).assign(km=lambda rows: rows["amount"] / 8)
    bank.loc[3, ["fraud", "reported"]] = 1, pd.Timestamp("2024-06-01 10:30")
    path = tmp_path / f"bank.{suffix}"
    getattr(bank[::-1], f"to_{suffix.replace('xlsx', 'excel')}")(path, index=False)
    keep = ["category", "channel", "country", "device", "km"]
    table = read_transactions(path, {"id": "id", "reported": "reported"}, keep=keep)
    for name, column in table.sort_values("id").items():
        assert cells_of(column) == cells_of(bank[name]), name
    assert set(table) == set(bank)


@pytest.fixture
def join(tmp_path):
    def join(text, ids=("A1", "B2", "007"), columns=None, **given):
        (tmp_path / "back.csv").write_text(text)
        table = pd.DataFrame({"id": ids, "time": pd.Timestamp("2024-01-31 10:00"), **given})
        return add_chargebacks(table.set_axis([9, 9, 4]), tmp_path / "back.csv", columns)

    return join


def test_chargebacks_are_joined_by_id_and_the_earliest_report_counts(join):
    table = join("id;reported;reason\n007;20/03/2024;x\nA1;31/01/2024;y\n007;15/02/2024;z\n")
    assert table["fraud"].tolist() == [1, 0, 1] and table.index.tolist() == [9, 9, 4]
    assert table["reported"].tolist() == [
        pd.Timestamp("2024-01-31"),
        NAT,
        pd.Timestamp("2024-02-15"),
    ]
    assert list(table) == ["id", "time", "fraud", "reported"]


def test_a_second_file_adds_to_the_first(join):
    earlier = {"fraud": [1, np.nan, 0], "reported": pd.to_datetime(["2024-02-02", None, None])}
    table = join("id,reported\n3,2024-03-01\n", ids=(1, 2, 3), **earlier)
    assert table["fraud"].tolist() == [1, 0, 1]
    assert table["reported"].dt.month.fillna(0).tolist() == [2, 0, 3]


def test_chargebacks_need_no_dates(join):
    table = join("Ref\nB2\n", columns={"id": "Ref", "reported": None})
    assert table["fraud"].tolist() == [0, 1, 0] and table["reported"].isna().all()


def test_chargebacks_for_other_payments_are_counted(join):
    with pytest.warns(UserWarning, match="1 of 2 chargebacks match no payment, first in row 3"):
        assert join("id,reported\nA1,2024-02-13\nZ9,2024-02-13\n")["fraud"].sum() == 1


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ("Z9,2024-02-13", "nor is any other"),
        ("A1,2024-02-13\n7,2024-02-13", "leading zeros"),
        ("A1,2024-01-13", "earlier than its payment"),
        (",2024-02-13", "names no payment"),
    ],
)
def test_chargebacks_that_would_be_lost_are_refused(join, rows, problem):
    with pytest.raises(ValueError, match=problem):
        join(f"id,reported\n{rows}\n")
