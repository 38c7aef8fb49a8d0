"""What the reader makes of identifiers, amounts, labels and running numbers."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from fraudbook import baseline_features
from tests.test_reader import CARD, CELLS, CLEAN, HEAD, ROWS, reader_in, same, text


@pytest.fixture
def read(tmp_path):
    return reader_in(tmp_path)


def test_identifiers_that_have_lost_their_last_digits(read):
    def cards(last):
        return HEAD + "".join(ROWS[0].replace(CARD, f"{CARD[:14]}{n}{last}") for n in range(6))

    assert read(cards(1))["card"].nunique() == 6
    with pytest.raises(ValueError, match=r"'card', row 2.*rounded"):
        read(cards(0))
    short_floats = np.array([7, 123456789, 123456790], np.float32)
    with pytest.raises(ValueError, match=r"'card', row 2.*rounded"):
        read(pa.table({**CELLS, "card": short_floats}), name="a.parquet")


@pytest.mark.parametrize("gap", ["NULL", "\\N", "NA", "#N/A", "null", "n/a", "NaN", "None", "-"])
def test_a_word_for_nothing_is_no_terminal(read, gap):
    assert read(text(terminal=[gap, "a", ""]))["terminal"].isna().tolist() == [True, False, True]


def test_an_identifier_does_not_depend_on_its_neighbours(read):
    for other in ("", "T5", "5", "5.0"):
        assert str(read(text(terminal=["77.0", other, "77"]))["terminal"][0]) == "77"


def test_a_no_break_space_makes_no_second_terminal(read):
    assert read(text(terminal=["A B", "A\xa0B", "A B"]))["terminal"].tolist() == ["A B"] * 3


def test_labels_maps_a_files_own_words(read):
    same(read(text(fraud=["legit", "fraud", "Legit "]), labels={"LEGIT": 0}))
    same(read(text(fraud=["G", "F", "G"]), labels={"G": False, "F": True}))
    same(read(text(fraud=["1", "2.0", "1"]), labels={1: 0, 2: 1}))
    table = read(text(fraud=["0", "pending", ""]), labels={"pending": None})
    np.testing.assert_array_equal(table["fraud"], [0, np.nan, np.nan])


def test_new_payments_need_no_labels(read):
    for content in (text(fraud=None), text()):
        same(read(content, {"fraud": None}), CLEAN.assign(fraud=np.nan))


def test_a_currency_column_can_be_named_or_ignored(read):
    same(read(text(currency=["USD", "JPY", ""]), {"currency": None}))
    with pytest.raises(ValueError, match="'Devise', row 3"):
        read(text(Devise=["USD", "JPY", "USD"]), {"currency": "Devise"})
    assert read(text(amount=["0.00", "$5", "$6"]))["amount"].tolist() == [0, 5, 6]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["11", "9", "010"], [9, 10, 11]),
        (["11.0", "", " 9"], [9, 11, None]),
        ([str(2**62 + 1), "NULL", str(2**62)], [2**62, 2**62 + 1, None]),
        (["10.25", "9.5", "11"], [9.5, 10.25, 11]),
        (["A10", "", "A9"], [1, 2, None]),
        ([str(10**20 + 1), str(10**20), str(10**20)], [1, 1, 2]),
        (["", "", ""], [None] * 3),
    ],
)
def test_the_sequence_comes_last_as_numbers(read, cells, numbers):
    table = read(text(time=["2024-01-05"] * 3, n=cells), {"sequence": "n"})
    assert list(table) == [*CLEAN, "sequence"]
    assert pd.api.types.is_numeric_dtype(table["sequence"])
    assert [None if pd.isna(number) else number for number in table["sequence"]] == numbers


def test_the_sequence_survives_a_round_trip(read):
    for numbers in ([3, 2, 1], pd.array([3, None, 2**62], "Int64")):
        table = CLEAN.assign(sequence=numbers)
        same(read(table.to_csv(index=False)), table)
        same(read(pa.table(table), name="a.parquet"), table)


def test_a_running_number_orders_payments_with_the_same_time(read):
    content = text(time=["2024-01-05"] * 3, TRANSACTION_ID=["9", "11", "10"])
    assert read(content)["card"].tolist() == ["007", CARD, "7"]
    assert read(content, {"sequence": "transaction id"})["card"].tolist() == [CARD, "7", "007"]
    assert read(content.replace("time", "TX_DATETIME"))["card"].tolist() == [CARD, "7", "007"]


def test_integer_identifiers_saved_as_floats(read):
    assert read(text(card=["12.0", "0.0", "12.0"]))["card"].tolist() == [12, 0, 12]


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
        ["NAB", "nul", "1e5"],
        ["1", "1.00", "01"],
        ["-9223372036854775807", "-9223372036854775806", "0"],
    ):
        assert read(text(card=cards))["card"].tolist() == cards
    table = read(text(card=["a/b", "a", "1"], n=["c", "b/c", "2"]), {"card": ["card", "n"]})
    assert table["card"].nunique() == 3 and table["card"][2] == "1/2"


def test_terminal_is_optional(read):
    same(read(text(terminal=None)), CLEAN.drop(columns="terminal"))
    same(read(text(), {"terminal": None}), CLEAN.drop(columns="terminal"))
