"""The detector's contract: what it learns from, and that daily use gives one answer."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import average_precision_score

from fraudbook import Detector, PrequentialSplit, backtest, simulate_bank, simulate_transactions
from fraudbook.detector import learning

TODAY = pd.Timestamp("2024-07-10")


@pytest.fixture(scope="module")
def bank():
    return simulate_bank(n_cards=500, n_days=107)


@pytest.fixture(scope="module")
def past(bank):
    return bank[bank["time"] < TODAY]


@pytest.fixture(scope="module")
def week(bank):
    return bank[bank["time"] >= TODAY]


@pytest.fixture(scope="module")
def detector(past):
    return Detector().fit(past)


@pytest.fixture(scope="module")
def scores(detector, week, past):
    return detector.score_payments(week, past)


@pytest.fixture(scope="module")
def tiny():
    return simulate_transactions(n_cards=60, n_terminals=200, n_days=30)


def trees(detector):
    return detector.booster_.save_raw()


def test_scores_are_probabilities_on_the_payments_index(detector, week, past, scores):
    assert scores.index.equals(week.index) and scores.between(0, 1, "neither").all()
    shuffled = week.sample(frac=1, random_state=0)
    found = detector.score_payments(shuffled.set_axis(["same"] * len(week)), past[::-1])
    np.testing.assert_array_equal(found, scores[shuffled.index])


def test_a_day_at_a_time_gives_the_weeks_scores(detector, bank, week, scores):
    for day, payments in week.groupby(week["time"].dt.normalize()):
        unlabelled = payments.drop(columns=["fraud", "reported", "scenario"])
        found = detector.score_payments(unlabelled, bank[bank["time"] < day])
        # A fraud reported within its own day is news that an unlabelled file cannot hold.
        if not (payments["reported"] < day + pd.Timedelta(days=1)).any():
            pd.testing.assert_series_equal(found, scores[payments.index], check_exact=True)
        labelled = detector.score_payments(payments, bank[bank["time"] < day])
        pd.testing.assert_series_equal(labelled, scores[payments.index], check_exact=True)


def test_one_payment_at_a_time_gives_them_too(detector, past, week, scores):
    history = detector.prepare(past)
    for position in range(25):
        payment = week.iloc[[position]]
        assert detector.score_payments(payment, history).item() == scores.iloc[position]
        history = history.add(payment)


@pytest.mark.parametrize("dropped", [[], ["id"]])
def test_a_history_may_hold_the_payments_and_later_ones(detector, bank, week, scores, dropped):
    some = week[100:400:7].drop(columns=[*dropped, "fraud", "reported"])
    found = detector.score_payments(some, bank.drop(columns=dropped))
    pd.testing.assert_series_equal(found, scores[some.index], check_exact=True)


def test_the_stated_days_of_history_are_enough_and_fewer_are_refused(detector, past, week, scores):
    def last(days):
        return past[past["time"] >= TODAY - pd.Timedelta(days=days)]

    assert detector.score_payments(week, last(detector.history_days_)).equals(scores)
    for history in (last(30), last(0)):
        with pytest.raises(ValueError, match=r"too short. It must hold every payment from 2024-0"):
            detector.score_payments(week, history)


def test_a_history_with_a_hole_is_refused_unless_it_is_allowed(detector, past, week):
    stale = past[past["time"] < "2024-07-07"]
    with pytest.raises(ValueError, match=r"between 2024-07-06 and 2024-07-10.*max_gap_days=4"):
        detector.score_payments(week, stale)
    allowing = Detector(max_gap_days=4)._adopt(detector._learnt)
    assert allowing.score_payments(week, stale).notna().all()


def test_a_hole_in_training_excuses_that_hole_and_no_other(tiny):
    holed = tiny[~tiny["time"].between("2018-04-12", "2018-04-18")]
    detector = Detector().fit(holed)
    assert detector.score_payments(holed, holed).notna().all()
    with pytest.raises(ValueError, match="between 2018-04-26 and 2018-04-30"):
        detector.score_payments(holed[-5:], holed[holed["time"] < "2018-04-27"])


def test_a_history_with_no_labels_is_refused(detector, past, week):
    for history in (
        past.drop(columns=["fraud", "reported"]),
        past.assign(fraud=np.nan, reported=None),
    ):
        with pytest.raises(ValueError, match="history has no labels"):
            detector.score_payments(week, history)


def test_explanations_add_up_to_the_score(detector, week, past, scores):
    shares = detector.explain(week[:300], past)
    assert list(shares) == [*detector.features(week[:1], past), "base_value"]
    assert shares.index.equals(week.index[:300]) and shares["base_value"].nunique() == 1
    np.testing.assert_allclose(shares.sum(axis=1), logit(scores[:300]), rtol=0, atol=2e-5)


def test_reasons_are_the_topics_that_raise_a_score_the_most(detector, week, past):
    payments = week[:200]
    reasons, shares = detector.reasons(payments, past), detector.explain(payments, past)
    everything = detector.reasons(payments, past, n=30)
    assert list(reasons) == ["reason 1", "reason 2", "reason 3"]
    assert everything[reasons.columns].equals(reasons)
    assert not everything.stack().str.contains(r"\bnan\b|[{}]").any()
    columns = ["category", "channel", "country"]
    totals = pd.DataFrame({name: shares.filter(regex=f"^{name}").sum(axis=1) for name in columns})
    for row, words in everything.iterrows():
        named = [name for reason in words for name in columns if name in reason]
        assert named == totals.loc[row].nlargest(3)[lambda total: total > 0].index.tolist()


def test_a_reason_states_the_payments_own_value(tiny):
    table = tiny.assign(fraud=(tiny["amount"] > 120) * 1, mode=np.where(tiny.index % 9, "a", "b"))
    table["fraud"] |= (table["mode"] == "b") & (tiny.index % 2 == 0)
    detector, last = Detector().fit(table), table[-400:]
    first = detector.reasons(last, table)["reason 1"]
    large = last.query("amount > 130 and mode == 'a'")["amount"]
    assert first[large.index].tolist() == [f"the amount is {amount:,.2f}" for amount in large]
    assert first[last.query("amount < 90 and mode == 'b'").index].str.contains("mode").all()


def test_no_payments_give_no_rows(detector, week, past):
    for method in (detector.score_payments, detector.explain, detector.reasons):
        assert len(method(week[:0], past)) == 0


def test_missing_values_and_unseen_categories_are_ordinary(detector, week, past):
    odd = week[:20].assign(category="space travel", country=None, device="new", terminal=np.nan)
    assert detector.score_payments(odd.assign(card="unseen"), past).between(0, 1).all()


@pytest.mark.parametrize("sign", [1, -1])
def test_a_gap_that_training_never_saw_is_no_sign_of_fraud(tiny, sign):
    noise = np.random.default_rng(0).normal(size=len(tiny))
    table = tiny.assign(risk=sign * (2 * tiny["fraud"] + noise))
    detector, genuine = Detector().fit(table), table[-300:].query("fraud == 0")
    usual = detector.score_payments(genuine, table).mean()
    for name in ("risk", "terminal"):
        blank = table.assign(**{name: table[name].mask(table.index.isin(genuine.index))})
        assert detector.score_payments(blank.loc[genuine.index], blank).mean() < 1.5 * usual


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (lambda rows: rows.drop(columns="country"), "needs one 'country' column"),
        (lambda rows: rows.assign(amount=np.nan), "'amount' is missing"),
        (
            lambda rows: rows.assign(time=rows["time"].dt.tz_localize("UTC"))[
                ["time", "card", "amount"]
            ],
            "zone",
        ),
        (lambda rows: rows.iloc[0], "pandas.DataFrame"),
    ],
)
def test_payments_of_another_shape_are_refused(detector, week, past, spoil, problem):
    with pytest.raises(ValueError, match=problem):
        detector.score_payments(spoil(week), past)


def test_fit_reads_no_report_from_the_future_nor_the_truth(detector, past):
    arrived = past["reported"] <= past["time"].max()
    assert (past["fraud"] != arrived).any()
    then = past.assign(fraud=arrived.astype(int), reported=past["reported"].where(arrived))
    assert trees(Detector().fit(then.drop(columns=["scenario", "id"]))) == trees(detector)


def test_fit_reads_no_label_younger_than_the_delay_and_all_that_are_older(tiny):
    age, fitted = tiny["time"].max() - tiny["time"], trees(Detector().fit(tiny))
    young = age < pd.Timedelta(days=7)
    for labels in (1 - tiny["fraud"], np.nan):
        assert trees(Detector().fit(tiny.assign(fraud=tiny["fraud"].mask(young, labels)))) == fitted
    for row in (0, young.idxmax() - 1):
        flipped = tiny["fraud"].mask(tiny.index == row, 1 - tiny["fraud"])
        assert trees(Detector().fit(tiny.assign(fraud=flipped))) != fitted


def test_the_seed_fixes_the_fit_and_the_order_of_the_rows_does_not(tiny, monkeypatch):
    monkeypatch.setattr(learning, "HARD_ROWS", 300)
    monkeypatch.setattr(learning, "OTHER_ROWS", 300)
    before, fitted = tiny.copy(), trees(Detector().fit(tiny))
    assert trees(Detector().fit(tiny.sample(frac=1, random_state=0))) == fitted
    assert trees(Detector(random_state=1).fit(tiny)) != fitted
    pd.testing.assert_frame_equal(tiny, before)


@pytest.mark.parametrize("late", [False, True])
def test_probabilities_are_calibrated_despite_sampling_and_late_reports(late, monkeypatch):
    monkeypatch.setattr(learning, "HARD_ROWS", 4000)
    monkeypatch.setattr(learning, "OTHER_ROWS", 8000)
    rng, size = np.random.default_rng(0), 50_000
    time = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.sort(rng.uniform(0, 70, size)), "D")
    kind = rng.choice(3, size, p=[0.7, 0.2, 0.1])
    chance = np.array([0.01, 0.1, 0.4])[kind]
    table = pd.DataFrame({"time": time, "card": rng.integers(2000, size=size), "amount": 10.0})
    table = table.assign(kind=kind.astype(str), fraud=(rng.random(size) < chance).astype(int))
    if late:
        waits = pd.to_timedelta(rng.uniform(0, 40, size), "D")
        table["reported"] = (table["time"] + waits).where(table["fraud"] == 1)
    scores = Detector().fit(table[:-3000]).score_payments(table[-3000:], table[:-3000])
    means = scores.groupby(kind[-3000:]).mean()
    np.testing.assert_allclose(means, [0.01, 0.1, 0.4], rtol=0.05, atol=0.01)


@pytest.mark.parametrize(
    ("detector", "days", "problem"),
    [
        (Detector(), 8, "at least 5 frauds"),
        (Detector(delay_days=-1), 30, "delay_days"),
        (Detector(trusted="note"), 30, r"list of columns, such as \['note'\]"),
        (Detector(max_gap_days="two"), 30, "max_gap_days"),
    ],
)
def test_fit_says_what_it_lacks(tiny, detector, days, problem):
    with pytest.raises(ValueError, match=problem):
        detector.fit(tiny[tiny["time"].dt.day < days])


def test_it_follows_scikit_learns_conventions(detector, week, past):
    with pytest.raises(NotFittedError):
        clone(detector).score_payments(week, past)
    assert clone(detector).set_params(delay_days=3).get_params()["delay_days"] == 3


def test_a_backtest_scores_each_fold_with_a_detector_that_ends_before_it(tiny):
    cv = PrequentialSplit("2018-04-08", n_folds=2, test_days=4)
    rows = backtest(Detector(), tiny, cv)
    before, last = tiny[tiny["time"] < "2018-04-26"], rows[rows["fold"] == 2]
    expected = Detector().fit(before).score_payments(tiny.drop(before.index), before)
    np.testing.assert_array_equal(last["score"], expected[last.index])
    assert average_precision_score(rows["fraud"], rows["score"]) > 2 * rows["fraud"].mean()
    with pytest.raises(ValueError, match="the detector's delay_days, 3"):
        backtest(Detector(delay_days=3), tiny, cv)
