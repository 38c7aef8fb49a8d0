"""What the detector makes of a table's other columns, and which it refuses."""

import numpy as np
import pandas as pd
import pytest

from fraudbook import Detector, simulate_transactions

TABLE = simulate_transactions(n_cards=300, n_terminals=600, n_days=25)
FRAUD, SIZE = TABLE["fraud"] == 1, len(TABLE)


def draw(values):
    return pd.Series(np.random.default_rng(0).choice(values, SIZE))


def of_card(values):
    return np.random.default_rng(1).choice(values, 300)[TABLE["card"]]


def test_each_column_gets_its_use():
    expected = {
        "terminal": (TABLE["terminal"], "identifier"),
        "channel": (draw(["shop", "web", None]), "category"),
        "km": (draw(np.linspace(0, 50, 999)), "number"),
        "secure": (draw([True, False]), "number"),
        "deviceId": (draw(np.arange(40)), "identifier"),
        "postcode": ("P" + draw(np.arange(900)).astype(str), "identifier"),
        "ordered": (TABLE["time"] - pd.to_timedelta(draw(np.arange(99)), "h"), "date"),
        "bank": ("ours", "left out: it never changes"),
        "empty": (None, "left out: it never changes"),
        "row": (np.arange(SIZE), "left out: it only tells the time"),
        "reference": ("R" + TABLE.index.astype(str), "left out: it is different for every payment"),
        "holder": ("H" + TABLE["card"].astype(str), "left out: it repeats 'card'"),
        "town size": (of_card(np.arange(1e5)), "left out: it only describes the cardholder"),
        "sex": (of_card(["F", "M"]), "left out: it only describes the cardholder"),
        "born": (
            of_card(pd.date_range("1950", "2000").to_numpy()),
            "left out: it only describes the cardholder",
        ),
    }
    detector = Detector().fit(TABLE.assign(**{name: v for name, (v, _) in expected.items()}))
    assert detector.columns_.to_dict() == {name: use for name, (_, use) in expected.items()}


def test_columns_that_name_the_cardholder_change_no_tree():
    named = TABLE.assign(home=of_card(np.linspace(40, 50, 999)), job=of_card(list("abcdefgh")))
    plain, told = (Detector().fit(table).booster_.save_raw() for table in (TABLE, named))
    assert plain == told


@pytest.mark.parametrize(
    "values",
    [
        draw(["10.4", "stolen", "4837"]).where(FRAUD),
        draw(["10.4", "stolen", None]).where(FRAUD),
        draw(["10.4", "stolen"]).where(FRAUD, "none"),
        draw(["settled", "refunded"]).mask(FRAUD, "disputed"),
        ("case " + pd.Series(range(SIZE)).astype(str)).where(FRAUD),
        TABLE["amount"].where(FRAUD, 0),
        (TABLE["time"] + pd.Timedelta(days=9)).where(FRAUD),
        FRAUD,
        ~FRAUD,
        FRAUD + draw(np.linspace(0, 0.5, 999)),
        draw(["10.4", "stolen"]).where(FRAUD).fillna(draw(["not received", *[None] * 200])),
    ],
    ids=lambda values: str(values.dtype),
)
def test_a_column_that_gives_the_label_away_is_refused_by_name(values):
    with pytest.raises(ValueError, match=r"'later' gives the label away.*trusted=\['later'\]"):
        Detector().fit(TABLE.assign(later=values))


def test_a_strong_but_honest_column_is_used_and_a_trusted_one_too():
    score = 2.5 * FRAUD + np.random.default_rng(0).normal(size=SIZE)
    detector = Detector(trusted=["flag"]).fit(TABLE.assign(score=score, flag=FRAUD))
    assert detector.columns_[["score", "flag"]].tolist() == ["number", "number"]


@pytest.mark.parametrize(
    ("table", "problem"),
    [
        (TABLE.assign(basket=[[1]] * SIZE), "'basket' holds lists"),
        (TABLE.join(draw([1, 2]).rename(7)), "name of its own"),
        (TABLE.assign(**{"card.count": draw([1, 2, 3])}), "has a feature's name"),
    ],
)
def test_an_unusable_column_is_named(table, problem):
    with pytest.raises(ValueError, match=problem):
        Detector().fit(table)
