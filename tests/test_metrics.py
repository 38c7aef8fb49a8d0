import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from fraudbook import (
    card_precision_at_k,
    compare,
    paired_bootstrap,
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


@pytest.mark.parametrize("measure", [card_precision_at_k, precision_at_k])
def test_ties_never_look_at_the_label(measure):
    day = pd.DataFrame({"time": pd.Timestamp("2018-08-08"), "card": range(4)})
    hits = [measure(day.assign(fraud=row), np.zeros(4), k=1) for row in np.eye(4)]
    assert hits == [1, 0, 0, 0]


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


@pytest.fixture
def detectors():
    rng = np.random.default_rng(0)
    y = (rng.random(400) < 0.2).astype(int)
    good, weak = ((y * gap + rng.normal(size=400)).round(1) for gap in (2.5, 0.5))
    return y, {"good": good, "same": good * 2, "weak": weak}


@pytest.mark.parametrize(
    ("name", "metric"), [("AP", average_precision_score), ("AUC", roc_auc_score)]
)
def test_the_fast_bootstrap_equals_scikit_learn_on_every_resample(detectors, name, metric):
    options = {"groups": np.arange(400) // 3, "folds": np.arange(400) % 2, "n_resamples": 12}
    fast = paired_bootstrap(*detectors, metric=name, **options)
    slow = paired_bootstrap(*detectors, metric=metric, **options)
    np.testing.assert_allclose(fast.iloc[:, :-1], slow.iloc[:, :-1], atol=1e-12)


def test_verdicts_follow_the_paired_interval(detectors):
    table = paired_bootstrap(*detectors)
    assert table["verdict"].tolist() == ["baseline", "tie", "worse"]
    assert (table["low"] < table["AP"]).all() and (table["AP"] < table["high"]).all()
    assert paired_bootstrap(*detectors, baseline="weak").loc["good", "verdict"] == "better"
    assert table.equals(paired_bootstrap(*detectors))


def test_copies_in_one_group_do_not_narrow_the_interval(detectors):
    y, scores = detectors
    copies = {name: np.tile(values, 5) for name, values in scores.items()}
    grouped = paired_bootstrap(np.tile(y, 5), copies, groups=np.tile(np.arange(400), 5))
    pd.testing.assert_frame_equal(grouped, paired_bootstrap(y, scores))


def test_what_cannot_be_paired_is_refused(detectors):
    y, scores = detectors
    with pytest.raises(ValueError, match="both fraud"):
        paired_bootstrap(y * 0, scores)
    with pytest.raises(ValueError, match="'best' is not among"):
        paired_bootstrap(y, scores, baseline="best")
    rows = pd.DataFrame({"card": range(400), "fraud": y, "fold": 1, "score": scores["good"]})
    with pytest.raises(ValueError, match="'b' was scored on other rows"):
        compare({"a": rows, "b": rows[::-1]})
