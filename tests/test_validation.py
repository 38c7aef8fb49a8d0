import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

from fraudbook import TEST, VALIDATION, PrequentialSplit, fraud_scores, predict_folds, score_folds
from fraudbook.holdout import chronological_holdout, random_holdout, twin_folds


@pytest.mark.parametrize(("train_days", "delay", "test_days"), [(7, 7, 7), (5, 0, 3), (2, 3, 9)])
def test_folds_equal_their_definition(small_world, train_days, delay, test_days):
    day = (small_world["time"] - pd.Timestamp("2018-04-10")).dt.days
    splitter = PrequentialSplit("2018-04-10", 2, train_days, delay, test_days)
    for number, (train, test) in enumerate(splitter.split(small_world)):
        first = number * test_days
        assert np.array_equal(train, np.flatnonzero(day.between(first, first + train_days - 1)))
        expected = []
        for today in first + train_days + delay + np.arange(test_days):
            reported = day.between(first, today - delay - 1) & (small_world["fraud"] == 1)
            blocked = small_world["card"].isin(small_world.loc[reported, "card"])
            expected.extend(np.flatnonzero((day == today) & ~blocked))
        assert test.tolist() == expected


def test_known_cards_can_be_kept(small_world):
    _, test = next(PrequentialSplit("2018-04-01", drop_known_cards=False).split(small_world))
    assert len(test) == small_world["time"].between("2018-04-15", "2018-04-22", "left").sum()


def test_order_index_and_identifier_type_do_not_matter(small_world):
    splitter = PrequentialSplit("2018-04-01", n_folds=2)
    shuffled = small_world.sample(frac=1, random_state=0).astype({"card": str})
    pairs = zip(splitter.split(small_world), splitter.split(shuffled), strict=True)
    for plain, other in pairs:
        for rows, other_rows in zip(plain, other, strict=True):
            assert set(rows) == set(shuffled.index[other_rows])
            assert shuffled["time"].iloc[other_rows].is_monotonic_increasing


def test_pending_labels_are_in_no_fold(small_world):
    table = small_world.assign(fraud=small_world["fraud"].mask(small_world.index % 3 == 0))
    for fold in PrequentialSplit("2018-04-01").split(table):
        assert (np.concatenate(fold) % 3 != 0).all()


def test_the_folds_serve_scikit_learn_and_predict_folds_alike(small_world):
    splitter = PrequentialSplit("2018-04-01", n_folds=2)
    X, y, cv = small_world[["amount"]], small_world["fraud"], list(splitter.split(small_world))
    ours = score_folds(predict_folds(GaussianNB(), X, small_world, splitter))
    theirs = cross_val_score(GaussianNB(), X, y, cv=cv, scoring="average_precision")
    np.testing.assert_allclose(ours["AP"], theirs)
    assert splitter.describe(small_world)["test rows"].tolist() == [len(test) for _, test in cv]


def test_the_splitter_itself_as_cv_is_shown_the_call_that_works(small_world):
    with pytest.raises(ValueError, match=r"cv=list\(splitter.split\(transactions\)\)"):
        cross_val_score(GaussianNB(), small_world[["amount"]], small_world["fraud"], cv=VALIDATION)


@pytest.mark.parametrize("model", [GaussianNB(), LinearSVC()])
@pytest.mark.parametrize(
    "names", [("genuine", "fraud"), ("clear", "Fraud"), (False, True), (-1, 1)]
)
def test_fraud_scores_are_those_of_fraud_whatever_it_is_called(model, names):
    X, y = np.arange(20.0).reshape(-1, 1), np.arange(20) // 15
    expected = fraud_scores(model.fit(X, y), X)
    np.testing.assert_allclose(
        fraud_scores(model.fit(X, np.array(names)[y]), X), expected, atol=1e-6
    )


@pytest.mark.parametrize("y", [["a", "b", "a", "b"], [0, 1, 2, 2], [1, 1, 2, 2], [0, 0, 0, 0]])
def test_a_model_with_no_clear_class_of_fraud_is_refused(y):
    with pytest.raises(ValueError, match="Fit it on 1 for fraud"):
        fraud_scores(DummyClassifier().fit(np.eye(4), y), np.eye(4))


def test_features_for_other_rows_are_refused(small_world):
    splitter, X = PrequentialSplit("2018-04-01"), small_world[["amount"]]
    with pytest.raises(ValueError, match="Lengths differ"):
        predict_folds(GaussianNB(), X.head(), small_world, splitter)
    with pytest.raises(ValueError, match="different indexes"):
        predict_folds(GaussianNB(), X[::-1], small_world, splitter)


def test_validation_ends_a_label_delay_before_the_test_begins():
    assert VALIDATION.periods()["test to"].max() == pd.Timestamp("2018-07-31")
    assert TEST.periods()["test from"].min() == pd.Timestamp("2018-08-08")


@pytest.mark.parametrize(
    ("start", "spoil", "message"),
    [
        ("2018-03-31", lambda t: t, "outside the data's dates, 2018-04-01 to 2018-06-09"),
        ("2018-05-20", lambda t: t, "outside the data's dates"),
        ("2018-04-01", lambda t: t.assign(fraud=0), "Fold 1's training days.*no fraud"),
        (
            "2018-04-01",
            lambda t: t[~t["time"].between("2018-04-15", "2018-04-22")],
            "Fold 1's test days.*no labelled rows",
        ),
        ("2018-04-01", lambda t: t.drop(columns="card"), "no 'card' column"),
        ("2018-04-01 10:00", lambda t: t, "start must be a whole day"),
    ],
)
def test_impossible_folds_name_their_cause(small_world, start, spoil, message):
    with pytest.raises(ValueError, match=message):
        PrequentialSplit(start).split(spoil(small_world))


@pytest.fixture
def twins():
    rng = np.random.default_rng(0)
    family = rng.integers(300, size=600)
    time = np.sort(rng.integers(100, size=600))
    return pd.DataFrame({"Time": time, "V1": family * 0.5, "Class": (family % 10 == 0) * 1})


def test_twins_never_straddle_a_split(twins):
    folds = twin_folds(twins[["Time", "V1"]], twins["Class"], n_repeats=2)
    assert np.bincount(np.concatenate([test for _, test in folds])).tolist() == [2] * len(twins)
    pairs = [(twins.iloc[train], twins.iloc[test]) for train, test in folds]
    for train, test in [*pairs, random_holdout(twins)]:
        assert not set(train["V1"]) & set(test["V1"])
        assert test["Class"].any()


def test_the_chronological_holdout_cuts_between_seconds(twins):
    train, test = chronological_holdout(twins.sample(frac=1, random_state=0))
    assert train["Time"].max() < test["Time"].min()
    assert len(test) == pytest.approx(len(twins) / 5, abs=12)
