"""With a `reported` column, no fold or fit knows of a fraud before its report."""

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

from fraudbook import PrequentialSplit, fit_folds, known_labels, predict_folds, simulate_bank
from fraudbook.labels import share_reported

CV = PrequentialSplit("2024-04-20", n_folds=2, train_days=21, delay_days=3, test_days=14)


@pytest.fixture(scope="module")
def bank():
    return simulate_bank(n_cards=1500, n_days=150)


def one_fraud(reported, time="2024-01-01 12:00"):
    return pd.DataFrame({"time": [pd.Timestamp(time)], "fraud": 1, "reported": reported})


@pytest.mark.parametrize(
    ("reported", "now", "label"),
    [
        ("2024-01-03 09:00", "2024-01-03 08:59:59", np.nan),
        ("2024-01-03 09:00", "2024-01-03 09:00", 1),
        ("2024-01-03", "2024-01-03 23:59", np.nan),
        ("2024-01-03", "2024-01-04", 1),
        ("2024-01-01", "2024-01-02", 1),
        ("2024-02-01 09:00", "2024-01-08 11:59", np.nan),
        ("2024-02-01 09:00", "2024-01-08 12:00", 0),
        (None, "2024-01-08 11:59", np.nan),
        (None, "2024-01-08 12:00", 1),
    ],
)
def test_the_label_as_it_stood(reported, now, label):
    np.testing.assert_equal(known_labels(one_fraud(pd.Timestamp(reported)), now).item(), label)


@pytest.mark.parametrize(
    ("reported", "problem"),
    [
        (pd.Timestamp("2023-12-31 10:00"), "earlier than 'time'"),
        ("2024-01-05", "pandas.to_datetime"),
        (pd.Timestamp("2024-01-05 10:00Z"), "has a time zone and 'time' has none"),
    ],
)
def test_a_doubtful_report_is_refused(reported, problem):
    with pytest.raises(ValueError, match=problem):
        known_labels(one_fraud(reported), "2024-03-01")


def test_a_report_with_no_zone_is_on_the_payments_clock():
    table = one_fraud(pd.Timestamp("2024-01-03 09:00"), "2024-01-01 12:00+09:00")
    assert known_labels(table, "2024-01-03 00:00Z").item() == 1
    assert np.isnan(known_labels(table, "2024-01-02 23:59Z").item())


def test_a_split_trains_on_no_fraud_that_is_still_to_be_reported(bank):
    for (train, _), first in zip(CV.split(bank), CV.periods()["test from"], strict=True):
        assert bank["reported"].iloc[train].max() < first
    with_hindsight = CV.describe(bank.drop(columns="reported"))
    assert (CV.describe(bank)["train frauds"] < with_hindsight["train frauds"]).all()


def test_a_card_is_blocked_from_the_day_after_its_report(bank):
    table = bank.assign(card=bank["card"] % 400)  # so that reported cards go on paying
    day = table["time"].dt.normalize()
    for (_, test), (_, period) in zip(CV.split(table), CV.periods().iterrows(), strict=True):
        reports = table[day >= period["train from"]].groupby("card")["reported"].min()
        blocked = table["card"].map(reports) < day
        inside = day.between(period["test from"], period["test to"])
        assert (inside & blocked).any() and set(test) == set(table.index[inside & ~blocked])


def test_a_fit_takes_unreported_frauds_as_genuine(bank):
    rows = predict_folds(DummyClassifier(), bank[["amount"]], bank, CV)
    day = bank["time"].dt.normalize()
    for fold, period in CV.periods().iterrows():
        reports = bank.loc[day.between(period["train from"], period["train to"]), "reported"]
        rate = (reports < period["test from"]).mean()
        assert rows.loc[rows["fold"] == fold, "score"].iloc[0] == pytest.approx(rate)


def test_folds_of_your_own_hide_late_reports_too(bank):
    first = bank["time"].searchsorted(pd.Timestamp("2024-06-01"))
    folds = [(np.arange(first), np.arange(first, first + 1000))]
    rows = predict_folds(DummyClassifier(), bank[["amount"]], bank, folds)
    rate = (bank["reported"][:first] <= bank["time"][first]).mean()
    assert rate < bank["fraud"][:first].mean() and rows["score"].iloc[0] == pytest.approx(rate)


def test_fitted_folds_stop_where_most_reports_are_in(bank):
    in_time = bank["reported"] <= bank["time"].max()
    export = bank.assign(fraud=in_time.astype(int), reported=bank["reported"].where(in_time))
    last = fit_folds(export)[1].periods()["test to"].max()
    allowed = bank["time"].max() - last
    assert 0.7 < ((bank["reported"] - bank["time"]).dropna() <= allowed).mean() < 0.9


def test_the_reporting_curve_allows_for_young_frauds():
    rng = np.random.default_rng(0)
    waits, ages = rng.integers(30, size=20_000), rng.integers(40, size=20_000)
    seen = waits <= ages
    truth = np.arange(1, 31) / 30
    np.testing.assert_allclose(share_reported(waits[seen], ages[seen]), truth, atol=0.02)
    assert np.mean(waits[seen] < 15) > truth[14] + 0.1, "which counting the reports does not"
