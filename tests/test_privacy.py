import csv
import re
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from fraudbook.privacy import export_csv, mask_identifiers, mask_text

TABLE = pd.DataFrame(
    {
        "card": [4111222233334444, 7, -727612092139916043],
        "terminal": ["=1+1", None, "Café <b>"],
        "note": pd.Categorical(["@SUM(A1)", "\t+1", "a;=1"]),
        "amount": [-7.5, 1.0, 2.0],
    }
)


def exported(path, **options):
    export_csv(TABLE, path, **options)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return pd.DataFrame(csv.DictReader(file)).to_dict("list")


def test_only_the_last_four_characters_are_shown():
    masked = mask_identifiers(TABLE)
    assert masked["card"].tolist() == ["…4444", "…7", "…6043"]
    assert masked["terminal"].isna().tolist() == [False, True, False]
    assert "<b>" not in masked._repr_html_()


def test_the_export_is_masked_by_default(tmp_path):
    cells = exported(tmp_path / "alerts.csv")
    assert cells["card"] == ["…4444", "…7", "…6043"]
    assert cells["terminal"] == ["…=1+1", "", "… <b>"]


def test_text_is_no_formula_and_numbers_stay_numbers(tmp_path):
    cells = exported(tmp_path / "alerts.csv", mask=False)
    assert cells["card"] == ["4111222233334444", "7", "-727612092139916043"]
    assert cells["terminal"] == ["'=1+1", "", "Café <b>"]
    assert cells["note"] == ["'@SUM(A1)", "'\t+1", "a;=1"]
    assert cells["amount"] == ["-7.5", "1.0", "2.0"]


CARD = 4111111111111234
PAYMENTS = pd.DataFrame({"card": [CARD, CARD, 5500000000009876], "amount": [1.5, 2.0, 3.0]})
SPELLINGS = [
    CARD,
    -CARD,
    float(CARD),
    Decimal(CARD),
    CARD * 1000 + 123,
    CARD * 10**8,
    501800001234,
    str(CARD),
    f"{CARD}.0",
    f"{CARD:,}",
    f"{CARD:.15e}",
    f"2024-01-31 14:05 paid 12.50 {CARD}, thanks",
    f"ID_{CARD}x",
    *(mark.join(["4111", "1111", "1111", "1234"]) for mark in [*" -._/:–\xa0\n", " - "]),
    "3782 822463 11234",
    str(CARD).encode(),
    [1, CARD],
    ("a", "4111\xa01111\xa01111\xa01234"),
    {"card": {float(CARD)}},
    np.array([0.5] * 600 + [CARD] + [0.5] * 600),
]


def check_hidden(table, path):
    """Neither what is shown nor what is written has any of a card's leading digits."""
    export_csv(table, path)
    masked = mask_identifiers(table)
    assert masked.shape == table.shape
    shown = path.read_text(encoding="utf-8-sig") + masked.to_string() + repr(masked.axes)
    assert not re.search(r"4\W?11|5500|5018|3782", shown)


@pytest.mark.parametrize("cell", SPELLINGS, ids=range(len(SPELLINGS)))
def test_a_card_number_passes_in_no_form(cell, tmp_path):
    check_hidden(pd.DataFrame({"a": [cell], "b": pd.Series([cell], dtype=object)}), tmp_path / "a")


@pytest.mark.parametrize("kind", ["Int64", "Float64", "category", "string", "uint64[pyarrow]"])
def test_a_card_number_passes_in_no_type(kind, tmp_path):
    table = pd.DataFrame({"PAN": pd.array([CARD, None], "Int64")}).astype(kind)
    check_hidden(table, tmp_path / "a")
    assert mask_identifiers(table)["PAN"].fillna("gap").tolist() == ["…1234", "gap"]


RESHAPED = {
    "grouped": PAYMENTS.groupby("card").max(),
    "capital": PAYMENTS.rename(columns=str.title),
    "merged": PAYMENTS.merge(PAYMENTS, on="amount"),
    "two levels": PAYMENTS.set_index(["amount", "card"]),
    "nameless index": PAYMENTS.set_index("card").rename_axis(None),
    "pivoted": PAYMENTS.pivot(columns="card"),
    "turned": PAYMENTS.T,
    "summary": PAYMENTS.agg(["min", "mean"]),
    "one name twice": PAYMENTS.set_axis(["a", "a"], axis="columns"),
    "axis names": PAYMENTS.rename_axis(index=CARD, columns=f"for {CARD}"),
    "one card's counts": PAYMENTS["card"].value_counts().rename(CARD),
}


@pytest.mark.parametrize("shape", RESHAPED)
def test_a_card_number_passes_in_no_place(shape, tmp_path):
    before = RESHAPED[shape].copy()
    check_hidden(RESHAPED[shape], tmp_path / "a")
    assert RESHAPED[shape].equals(before)


def test_unused_categories_and_levels_keep_no_card():
    table = pd.DataFrame({"a": pd.Categorical(["x", str(CARD)]), "b": 1})
    assert str(CARD) not in repr(mask_identifiers(table.head(1))["a"])
    assert str(CARD) not in repr(mask_identifiers(table.set_index(["a", "b"]).head(1)).index.levels)


def test_ordinary_values_are_left_alone():
    times = pd.Series(pd.date_range("2024-01-31 14:05:00.123456", periods=2, tz="Europe/Paris"))
    table = pd.DataFrame(
        {
            "time": times,
            "as text": times.astype(str),
            "milliseconds": [1706709900123, 1706709900124],
            "nanoseconds": [1706709900123456789, 1706709900123456790],
            "wait": times - times[0],
            "amount": [25_000_000_000.5, np.inf],
            "score": [1 / 3, np.nan],
            "scores": [[1 / 3, 200 / 7], list(range(20))],
            "card_count_7d": [12, 345678],
            "period": ["2024-01-01 - 2024-01-31", "31/01/2024 14:05:00"],
            "band": pd.cut([1, 2], [0, 1, 2, 3]),
            "flag": [True, False],
        }
    )
    for each in (table, table.set_index("time"), table.set_index(["flag", "as text"]), table[:0]):
        pd.testing.assert_frame_equal(mask_identifiers(each), each)
    assert mask_text("Total for José: 1,234.50") == "Total for José: 1,234.50"


def test_identifiers_that_end_alike_stay_apart():
    twin = 5500000000001234
    table = pd.DataFrame(
        {
            "terminal": ["Ash LLC", "Elm LLC", "Oak LLC", "Ash LLC"],
            "card": [CARD, twin, CARD, twin],
            "note": [f"see {twin}.", "", float(twin), None],
        }
    )
    masked = mask_identifiers(table)
    assert masked["terminal"].tolist() == ["… LLC", "… LLC (2)", "… LLC (3)", "… LLC"]
    assert masked["card"].tolist() == ["…1234", "…1234 (2)"] * 2
    assert masked["note"].tolist() == ["see …1234 (2).", "", "…1234 (2)", None]


def test_short_identifiers_are_known_by_their_columns_name():
    table = pd.DataFrame({name: ["secret-77"] for name in ["Card", "card_x", "Terminal ID"]})
    assert set(mask_identifiers(table).iloc[0]) == {"…t-77"}


def test_a_named_index_is_written_and_is_no_formula(tmp_path):
    export_csv(PAYMENTS.groupby("card").max(), tmp_path / "a")
    assert pd.read_csv(tmp_path / "a").to_dict("list") == {
        "card": ["…1234", "…9876"],
        "amount": [2, 3],
    }
    export_csv(pd.DataFrame({"=a": ["=b"], "=c": [1]}).set_index("=a"), tmp_path / "b", mask=False)
    assert pd.read_csv(tmp_path / "b").to_dict("list") == {"'=a": ["'=b"], "'=c": [1]}


def test_the_export_never_overwrites(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("precious")
    with pytest.raises(ValueError, match="exists already"):
        export_csv(TABLE, path)
    assert path.read_text() == "precious"


@pytest.mark.parametrize(
    "note",
    ["T77.4111111111111234", "alerts.2024.4111111111111234_x", "4111    1111    1111    1234"],
)
def test_a_card_after_a_dot_or_widely_spaced_is_masked(note):
    (masked,) = mask_identifiers(pd.DataFrame({"note": [note]}))["note"]
    assert "4111" not in masked and "1234" in masked
