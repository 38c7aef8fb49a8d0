"""What the detector makes of a table's other columns, and which it refuses."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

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
        "orders_per_device": (draw(np.arange(9)), "number"),
        "to_account_id": (draw(np.arange(500)), "identifier"),
        "distance_from_merchant": (draw(np.arange(50)), "number"),
        "mcc": (draw([742, 5411, 5812]), "category"),
        "postcode": ("P" + draw(np.arange(900)).astype(str), "identifier"),
        "ordered": (TABLE["time"] - pd.to_timedelta(draw(np.arange(99)), "h"), "date"),
        "bank": ("ours", "left out: it never changes"),
        "empty": (None, "left out: it never changes"),
        "row": (np.arange(SIZE), "left out: it only tells the time"),
        "batch": (TABLE["time"].dt.strftime("%d %b"), "left out: it only tells the time"),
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


@pytest.mark.parametrize("gaps", [0, 0.3])
def test_columns_that_name_the_cardholder_or_the_terminal_change_no_tree(gaps):
    names = {
        "home": of_card(np.linspace(40, 50, 999)),
        "job": of_card(list("abcdefgh")),
        "card_number": TABLE["card"] + 1_000_000,
        "terminal_no": TABLE["terminal"],
    }
    filled = np.random.default_rng(2).random(SIZE) >= gaps
    named = TABLE.join(pd.DataFrame(names)[filled])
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
        draw(["settled", "refunded", "held"]).mask(FRAUD & (draw(range(10)) > 1), "reversed"),
        pd.Series(range(SIZE)).mod(150).where(FRAUD & (draw(range(10)) > 4), -1),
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


def test_a_disputes_reason_is_refused_though_some_disputes_are_not_fraud():
    reasons = pd.Series("10.4", TABLE.index).where(FRAUD | (draw(range(200)) == 0))
    assert Detector().fit(TABLE.assign(alarm=reasons)).columns_["alarm"] == "category"
    with pytest.raises(ValueError, match="'Dispute reason' gives the label away"):
        Detector().fit(TABLE.assign(**{"Dispute reason": reasons}))


def test_the_amount_in_another_currency_is_no_leak():
    table = TABLE.assign(fraud=(TABLE["amount"] > 150) * 1, dollars=TABLE["amount"] * 1.1)
    assert "dollars" in Detector().fit(table).columns_


def rare_countries():
    weights = 1 / np.arange(1, 151) ** 1.3
    country = np.random.default_rng(0).choice(150, SIZE, p=weights / weights.sum())
    return {"country": "C" + pd.Series(country).astype(str)}, (country > 70) & (country % 2 == 0)


def shipped_elsewhere():
    home = pd.Series(of_card(np.arange(40))).astype(str)
    shipped = home.mask(np.random.default_rng(3).random(SIZE) < 0.04, draw(home))
    return {"billing": home, "shipping": shipped}, shipped != home


def near_the_limit():
    limit = draw(np.linspace(100, 2000, 999))
    return {"limit": limit}, TABLE["amount"] > 0.4 * limit


def young_accounts():
    age = of_card(np.arange(1000.0))
    return {"account age": age}, age < 40


@pytest.mark.parametrize(
    ("story", "reason"),
    [
        (rare_countries, "this country"),
        (shipped_elsewhere, "billing and shipping"),
        (near_the_limit, "times limit"),
        (young_accounts, "account age is|reported"),
    ],
)
def test_it_finds_fraud_that_only_another_column_shows(story, reason):
    columns, risky = story()
    fraud = np.random.default_rng(4).random(SIZE) < np.where(risky, 0.7, 0.002)
    table = TABLE.assign(**columns, fraud=fraud * 1)
    past, later = table[:-2500], table[-2500:]
    detector = Detector(delay_days=1).fit(past)
    scores = detector.score_payments(later, past)
    assert average_precision_score(later["fraud"], scores) > 0.45
    assert not detector.columns_[list(columns)[-1]].startswith("left out")
    top = later.loc[scores.nlargest(10).index]
    assert detector.reasons(top, table)["reason 1"].str.contains(reason).mean() > 0.5


def test_yes_and_no_are_the_same_as_text_and_as_numbers():
    table = TABLE.assign(cvv=draw(["Y", "N", "U"]))
    detector, today = Detector().fit(table), table[-200:].query("cvv != 'U'")
    as_read = today.assign(cvv=today["cvv"].map({"Y": 1.0, "N": 0.0}))
    assert detector.features(as_read, table).equals(detector.features(today, table))


@pytest.mark.parametrize(
    ("table", "problem"),
    [
        (TABLE.assign(base_value=draw([1, 2, 3])), "has a feature's name"),
        (TABLE.assign(basket=[[1]] * SIZE), "'basket' holds lists"),
        (TABLE.join(draw([1, 2]).rename(7)), "name of its own"),
        (TABLE.assign(**{"card.count": draw([1, 2, 3])}), "has a feature's name"),
    ],
)
def test_an_unusable_column_is_named(table, problem):
    with pytest.raises(ValueError, match=problem):
        Detector().fit(table)
