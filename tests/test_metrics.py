import numpy as np
import pandas as pd
import pytest

from fraudbook import (
    card_precision_at_k,
    precision_at_k,
    recall_by_scenario,
)
from fraudbook.evaluation.metrics import daily_card_precision


@pytest.fixture
def two_days():
    rows = [
        # day, card, score, scenario
        (1, "a", 0.9, 0),
        (1, "a", 0.1, 1),
        (1, "b", 0.8, 0),
        (1, "c", 0.7, 2),
        (2, "a", 0.9, 1),
        (2, "b", 0.5, 2),
        (2, "c", 0.6, 2),
        (2, "d", 0.4, 0),
    ]
    table = pd.DataFrame(rows, columns=["day", "card", "score", "scenario"], index=[7] * 8)
    time = pd.Timestamp("2018-08-07") + pd.to_timedelta(table["day"], unit="D")
    return table.assign(time=time, fraud=(table["scenario"] > 0).astype(int))


def test_card_precision_by_hand(two_days):
    # Day 1 catches a through its genuine payment. On day 2 it is gone, and c and b take the list.
    assert daily_card_precision(two_days, two_days["score"], k=2).tolist() == [0.5, 1.0]
    assert card_precision_at_k(two_days[::-1], two_days["score"][::-1], k=2) == 0.75
    assert card_precision_at_k(two_days, two_days["score"], k=10) == pytest.approx(0.15)


def test_payment_measures_by_hand(two_days):
    assert precision_at_k(two_days, two_days["score"], k=2) == 0.5
    recall = recall_by_scenario(two_days, two_days["score"], k=2)
    assert recall.to_dict() == pytest.approx({1: 1 / 2, 2: 1 / 3})


@pytest.mark.parametrize(
    ("measure", "columns", "expected"),
    [
        (card_precision_at_k, {}, [1, 0, 0, 0]),
        (precision_at_k, {}, [0.25] * 4),
        (precision_at_k, {"sequence": [10, 9, 9, 11]}, [0, 0.5, 0.5, 0]),
        (
            precision_at_k,
            {"time": pd.date_range("2018-08-08", periods=4, freq="h")[::-1]},
            [0, 0, 0, 1],
        ),
    ],
)
def test_ties_never_look_at_the_label(measure, columns, expected):
    day = pd.DataFrame({"time": pd.Timestamp("2018-08-08"), "card": range(4), **columns})
    assert [measure(day.assign(fraud=row), np.zeros(4), k=1) for row in np.eye(4)] == expected


def test_a_pending_label_is_not_taken_as_genuine():
    day = pd.DataFrame({"time": pd.Timestamp("2018-08-08"), "card": [1, 2], "fraud": [np.nan, 1]})
    assert card_precision_at_k(day, [0.9, 0.1], k=1) == 1


@pytest.mark.parametrize(
    ("scores", "k", "message"),
    [
        ([np.nan] * 8, 2, "8 scores are NaN"),
        ([0.5] * 7, 2, "7 scores for 8 rows"),
        (np.ones((8, 2)), 2, r"take \[:, 1\]"),
        ([0.5] * 8, 0, "k must be a whole number"),
    ],
)
def test_bad_scores_name_their_cause(two_days, scores, k, message):
    with pytest.raises(ValueError, match=message):
        card_precision_at_k(two_days, scores, k)
