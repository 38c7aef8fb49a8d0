"""The swarm's moves, its bookkeeping, its place in scikit-learn, and what it can find."""

import os

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import estimator_checks_generator

from fraudbook import book_xgboost, swarm
from fraudbook.evaluation.prequential import PrequentialSplit
from fraudbook.swarm import QuickLogistic, SwarmSelector, _flip_chance, _repair

ONE_FOLD = [(np.array([0]), np.array([1]))]


class Idle(BaseEstimator):
    def fit(self, X, y):
        return self


def search(worth, scoring=lambda model, X, y: X.sum(), **settings):
    """Run a swarm that fits nothing: a mask scores the total worth of its features."""
    selector = SwarmSelector(Idle(), scoring, ONE_FOLD, **{"random_state": 0, **settings})
    return selector.fit(np.tile(worth, (2, 1)), [0, 1])


def planted(n_rows, n_features, n_informative, seed=0):
    """One row in ten is fraud, shifted by a standard deviation along a few random columns."""
    rng = np.random.default_rng(seed)
    y = (np.arange(n_rows) % 10 == 0).astype(int)
    informative = rng.permutation(n_features) < n_informative
    return rng.normal(size=(n_rows, n_features)) + np.outer(y, informative), y, informative


WORTH = np.random.default_rng(0).normal(0, 0.05, 20)


def test_the_sigmoid_gives_the_chance_of_a_one_whatever_the_bit_was():
    velocity = np.linspace(-4, 4, 101)[None]
    zeros = np.zeros(velocity.shape, dtype=bool)
    np.testing.assert_allclose(_flip_chance(velocity, zeros, "sigmoid"), expit(velocity))
    np.testing.assert_allclose(1 - _flip_chance(velocity, ~zeros, "sigmoid"), expit(velocity))


@pytest.mark.parametrize("bit", [False, True])
def test_the_v_shape_gives_the_chance_of_a_flip_with_a_floor(bit):
    velocity = np.array([[-2, -0.5, 0, 0.5, 2]])
    chance = _flip_chance(velocity, np.full((1, 5), bit), "v")
    np.testing.assert_allclose(chance, [[0.964, 0.462, 1 / 5, 0.462, 0.964]], atol=1e-3)


def test_velocity_reaches_the_clamp_and_never_passes_it(monkeypatch):
    speeds = []

    def spy(velocity, masks, transfer):
        speeds.append(np.abs(velocity).max())
        return _flip_chance(velocity, masks, transfer)

    monkeypatch.setattr(swarm, "_flip_chance", spy)
    search(WORTH, transfer="sigmoid", max_velocity=1.5)
    assert max(speeds) == 1.5


def test_repair_gives_each_empty_mask_one_feature_and_leaves_the_rest():
    masks = np.zeros((50, 4), dtype=bool)
    masks[0, :2] = True
    repaired = _repair(masks, np.random.default_rng(0))
    assert repaired[0].tolist() == [True, True, False, False]
    assert (repaired[1:].sum(axis=1) == 1).all() and repaired[1:].any(axis=0).all()


@pytest.mark.parametrize("n_features", [1, 4])
def test_no_empty_mask_is_scored_even_when_every_feature_hurts(n_features):
    selector = search(-np.arange(1.0, n_features + 1))
    assert selector.masks_.any(axis=1).all()
    assert selector.get_support(indices=True).tolist() == [0]


def test_it_stops_after_patience_moves_without_a_gain():
    assert search(np.zeros(10), penalty=0, patience=3).n_iter_ == 3
    history = search(WORTH, patience=4).history_
    assert history[-6] < history[-5] == history[-1]


def test_it_stops_at_max_iter():
    assert search(WORTH, max_iter=2).n_iter_ == 2


@pytest.mark.parametrize("transfer", ["v", "sigmoid"])
def test_the_best_fitness_never_falls_and_is_that_of_the_returned_mask(transfer):
    X, y, _ = planted(200, 8, 2)
    selector = SwarmSelector(GaussianNB(), cv=2, random_state=0, transfer=transfer, max_iter=3)
    kept = selector.fit_transform(X, y)
    score = cross_val_score(GaussianNB(), kept, y, cv=2, scoring="average_precision").mean()
    assert (np.diff(selector.history_) >= 0).all()
    assert selector.best_fitness_ == selector.history_[-1] == selector.fitness_.max()
    assert selector.best_fitness_ == pytest.approx(score - selector.penalty * kept.shape[1])


def test_no_mask_is_scored_twice_and_keeping_everything_is_tried():
    calls = []
    selector = search(WORTH[:5], lambda model, X, y: calls.append(X.tobytes()) or X.sum())
    assert len(calls) == len(set(calls)) == len(selector.masks_)
    assert selector.masks_.all(axis=1).any()


def test_only_the_seed_decides_the_search():
    X, y, _ = planted(200, 8, 2)
    parent = os.getpid()

    def in_a_worker(model, X, y):
        assert os.getpid() != parent
        return model.score(X, y)

    def run(scoring, seed, n_jobs):
        selector = SwarmSelector(QuickLogistic(), scoring, 2, seed, max_iter=3, n_jobs=n_jobs)
        return selector.fit(X, y)

    serial, parallel = run(None, 0, 1), run(in_a_worker, 0, 2)
    np.testing.assert_array_equal(serial.masks_, parallel.masks_)
    np.testing.assert_array_equal(serial.fitness_, parallel.fitness_)
    assert not np.array_equal(run(None, 1, 1).masks_, parallel.masks_)


@pytest.mark.parametrize("kind", ["number", "splitter", "groups", "flags", "generator"])
def test_it_keeps_names_in_a_pipeline_with_any_cv(kind):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 2)), columns=["noise", "signal"])
    cv = {
        "number": 2,
        "splitter": TimeSeriesSplit(2),
        "groups": GroupKFold(2),
        "flags": [(X.index < 60, X.index >= 60)],
        "generator": KFold(2).split(X),
    }[kind]
    options = {"swarmselector__groups": np.arange(120) % 4} if kind == "groups" else {}
    pipeline = make_pipeline(SwarmSelector(GaussianNB(), cv=cv, random_state=0), GaussianNB())
    pipeline.set_output(transform="pandas").fit(X, X["signal"] > 0.5, **options)
    assert pipeline[-1].feature_names_in_.tolist() == ["signal"]


def test_a_spent_generator_is_refused():
    X, y, _ = planted(100, 2, 1)
    selector = SwarmSelector(GaussianNB(), cv=KFold(2).split(X), random_state=0).fit(X, y)
    with pytest.raises(ValueError, match="pass a list"):
        selector.fit(X, y)


@pytest.mark.parametrize(
    ("cv", "advice"),
    [(PrequentialSplit("2018-06-20"), "cv=list"), ([([0, 1], [2, 9])], "positions in X's 4 rows")],
)
def test_folds_meant_for_another_table_are_refused(cv, advice):
    with pytest.raises(ValueError, match=advice):
        SwarmSelector(GaussianNB(), cv=cv).fit(np.eye(4), [0, 1, 0, 1])


def test_a_fold_without_fraud_is_refused():
    with pytest.raises(ValueError, match="only one class"):
        SwarmSelector(GaussianNB(), cv=KFold(2)).fit(np.eye(8), [1, 1, 0, 0, 0, 0, 0, 0])


def test_a_score_that_is_not_a_number_is_refused():
    with pytest.raises(ValueError, match="not finite"):
        search(WORTH, lambda model, X, y: np.nan)


def test_missing_values_reach_an_estimator_that_takes_them():
    X, y, _ = planted(100, 2, 0)
    X[y == 1, 1] = np.nan
    selector = SwarmSelector(DecisionTreeClassifier(random_state=0), random_state=0)
    assert np.isnan(selector.fit_transform(X, y)).sum(axis=0).tolist() == [10]


def test_missing_values_reach_a_pipeline_that_fills_them():
    X, y, informative = planted(400, 2, 1)
    X[::7] = np.nan
    selector = SwarmSelector(make_pipeline(SimpleImputer(), GaussianNB()), random_state=0)
    np.testing.assert_array_equal(selector.fit_transform(X, y), X[:, informative])


def test_categories_reach_the_estimator_and_the_next_step():
    noise, y, _ = planted(200, 1, 0)
    X = pd.DataFrame({"noise": noise[:, 0], "kind": pd.Categorical(np.where(y, "web", "shop"))})
    booster = book_xgboost(n_estimators=3, enable_categorical=True, n_jobs=1)
    pipeline = make_pipeline(SwarmSelector(booster, random_state=0), booster).fit(X, y)
    pd.testing.assert_frame_equal(pipeline[0].transform(X), X[["kind"]])
    assert pipeline.score(X, y) == 1


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("n_particles", 0), ("max_iter", 1.5), ("patience", 0), ("transfer", "u")],
        *[("penalty", -1), ("inertia", np.nan), ("own_pull", "2"), ("max_velocity", None)],
    ],
)
def test_bad_settings_are_refused_by_name(name, value):
    with pytest.raises(ValueError, match=name):
        search(WORTH, **{name: value})


# The checks use several classes with arbitrary labels, for which AP is not defined.
CHECKED = SwarmSelector(GaussianNB(), "accuracy", cv=2, n_particles=2, max_iter=1)
# The array API check can run only if SciPy was imported in a special mode.
CHECKS = [
    pytest.param(estimator, check, id=check.func.__name__)
    for estimator, check in estimator_checks_generator(CHECKED)
    if "array_api" not in check.func.__name__
]


@pytest.mark.parametrize(("estimator", "check"), CHECKS)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_the_defaults_recover_5_planted_features_among_30():
    X, y, informative = planted(2000, 30, 5)
    kept = SwarmSelector(LogisticRegression(), random_state=0).fit(X, y).get_support()
    assert kept[informative].all() and kept[~informative].sum() <= 3


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("n_features", [10, 30, 100])
def test_the_same_settings_serve_10_features_and_100(n_features, seed):
    informative = np.arange(n_features) < 5
    kept = search(0.03 * informative, random_state=seed).get_support()
    assert kept[informative].all() and kept[~informative].sum() <= 3


@pytest.mark.parametrize("decimals", [0, 6], ids=["tied scores", "distinct scores"])
def test_quick_logistic_agrees_with_scikit_learn(decimals):
    X, y, _ = planted(500, 2, 1)
    X = X.round(decimals)
    quick = QuickLogistic().fit(X, y)
    scores = LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(X, y).decision_function(X)
    np.testing.assert_allclose(quick.decision_function(X), scores, atol=1e-6)
    assert quick.score(X, y) == pytest.approx(average_precision_score(y, scores))


def test_quick_logistic_refuses_other_labels_and_missing_values():
    with pytest.raises(ValueError, match="both fraud"):
        QuickLogistic().fit(np.eye(2), np.array([1, 2]))
    with pytest.raises(ValueError, match="did not converge"):
        QuickLogistic().fit(np.array([[np.nan], [1]]), np.array([0, 1]))


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (np.array([[np.nan, 0], [0, 1]]), [1, 0], "missing values"),
        (np.eye(2), [0, 0], "both fraud"),
        (np.eye(2), [0, 1, 1], "Lengths differ"),
    ],
)
def test_quick_logistic_refuses_to_score_bad_input(X, y, message):
    model = QuickLogistic().fit(np.eye(2), [0, 1])
    with pytest.raises(ValueError, match=message):
        model.score(X, y)


def test_quick_logistic_reaches_the_optimum_despite_wild_outliers():
    # Newton's method with full steps diverges on several of these.
    y = np.arange(40) % 2
    for seed in range(400):
        noise = np.random.default_rng(seed).standard_cauchy((40, 3))
        X = np.where(y[:, None], 10 * noise - 20, noise)
        model = QuickLogistic().fit(X, y)
        gradient = X.T @ (expit(model.decision_function(X)) - y) + model.coef_
        assert np.abs(gradient).max() < 0.01
