import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy.sparse import csr_array
from sklearn.exceptions import NotFittedError
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_val_score

from fraudbook.boosting import EarlyStoppingClassifier, check_device
from fraudbook.models import make_model
from fraudbook.staged_search import staged_search
from fraudbook.ulb import twin_groups
from fraudbook.xgboost_settings import TUNED_SETTINGS, book_xgboost

RNG = np.random.default_rng(0)
X = RNG.normal(size=(400, 3))
Y = (X[:, 0] + RNG.normal(size=400) > 1).astype(int)
WEIGHTS = RNG.uniform(0.2, 5, size=400)


def booster(**settings):
    return book_xgboost(**{"max_depth": 2, "n_estimators": 200, "n_jobs": 1} | settings)


@pytest.fixture
def fits(monkeypatch):
    """The rows and options of every XGBoost fit."""
    calls, fit = [], xgboost.XGBClassifier.fit

    def spy(self, X, y, **options):
        calls.append({"X": X, "y": y, **options})
        return fit(self, X, y, **options)

    monkeypatch.setattr(xgboost.XGBClassifier, "fit", spy)
    return calls


def test_it_equals_xgboost_stopped_on_the_latest_weighted_rows():
    ours = EarlyStoppingClassifier(booster(), patience=5).fit(X, Y, WEIGHTS)
    theirs = booster(early_stopping_rounds=5).fit(
        X[:300],
        Y[:300],
        sample_weight=WEIGHTS[:300],
        eval_set=[(X[300:], Y[300:])],
        sample_weight_eval_set=[WEIGHTS[300:]],
        verbose=False,
    )
    assert ours.rounds_ == theirs.best_iteration + 1 < 100
    assert ours.estimator_.evals_result() == theirs.evals_result()
    np.testing.assert_array_equal(ours.predict_proba(X), theirs.predict_proba(X))
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))


@pytest.mark.parametrize("shuffle", [False, True])
def test_cross_validation_never_shows_it_the_scored_rows(fits, shuffle):
    model = EarlyStoppingClassifier(booster(), patience=3, shuffle=shuffle)
    cv = [(np.arange(300), np.arange(300, 400))]
    cross_val_score(model, X, Y, cv=cv, scoring="average_precision")
    (fit,) = fits
    assert sorted([*fit["X"][:, 0], *fit["eval_set"][0][0][:, 0]]) == sorted(X[:300, 0])


def test_a_shuffled_slice_is_stratified_and_separates_no_twins(fits):
    order = np.argsort(np.tile(Y, 2), kind="stable")
    twins = pd.DataFrame(np.tile(X, (2, 1))[order], columns=list("abc"), index=order)
    EarlyStoppingClassifier(booster(), 3, shuffle=True).fit(twins, np.tile(Y, 2)[order])
    ((slice_rows, slice_labels),) = fits[0]["eval_set"]
    assert not set(slice_rows["a"]) & set(fits[0]["X"]["a"])
    assert slice_labels.mean() == pytest.approx(Y.mean(), abs=0.01)


def test_groups_keep_twins_together_in_an_array_and_no_column_is_special(fits):
    frame = pd.DataFrame(np.tile(X, (2, 1))).assign(Time=np.arange(800))
    model = EarlyStoppingClassifier(booster(), 3, shuffle=True)
    model.fit(frame.to_numpy(), np.tile(Y, 2), groups=twin_groups(frame))
    model.fit(frame.rename(columns=str), np.tile(Y, 2))
    sides = [(np.asarray(fit["X"]), np.asarray(fit["eval_set"][0][0])) for fit in fits]
    shared = [np.isin(stop[:, 0], grow[:, 0]).sum() for grow, stop in sides]
    assert shared[0] == 0 and shared[1] > 100


def test_identical_sparse_rows_stay_together(fits):
    twins = csr_array(np.tile(X, (2, 1)))
    EarlyStoppingClassifier(booster(), 3, shuffle=True).fit(twins, np.tile(Y, 2))
    assert not set(fits[0]["X"].data) & set(fits[0]["eval_set"][0][0].data)


FRAME = pd.DataFrame(X, columns=list("abc"))
WITH_KIND = FRAME.assign(kind=pd.Categorical(np.where(Y | (X[:, 1] > 0), "web", "shop")))


@pytest.mark.parametrize("frame", [FRAME, WITH_KIND], ids=["numbers", "categories"])
def test_the_booster_holds_only_the_trees_that_score(frame):
    settings = {"enable_categorical": True, "subsample": 0.7}
    model = EarlyStoppingClassifier(booster(**settings), 5).fit(frame, Y)
    uncut = booster(early_stopping_rounds=5, **settings)
    uncut.fit(frame[:300], Y[:300], eval_set=[(frame[300:], Y[300:])], verbose=False)
    scores, trees = model.predict_proba(frame)[:, 1], model.estimator_.get_booster()
    np.testing.assert_array_equal(scores, uncut.predict_proba(frame)[:, 1])
    assert model.estimator_.evals_result() == uncut.evals_result()
    assert trees.num_boosted_rounds() == model.rounds_ == model.estimator_.best_iteration + 1
    parts = trees.predict(xgboost.DMatrix(frame, enable_categorical=True), pred_contribs=True)
    np.testing.assert_allclose(1 / (1 + np.exp(-parts.sum(axis=1))), scores, atol=1e-5)


def test_categories_are_still_known_by_name_after_stopping():
    model = EarlyStoppingClassifier(booster(enable_categorical=True), 5).fit(WITH_KIND, Y)
    recoded = WITH_KIND.assign(kind=WITH_KIND["kind"].cat.reorder_categories(["web", "shop"]))
    np.testing.assert_array_equal(model.predict_proba(recoded), model.predict_proba(WITH_KIND))


def test_the_estimators_own_callbacks_still_run():
    frozen = booster(callbacks=[xgboost.callback.LearningRateScheduler(lambda _: 0.0)])
    model = EarlyStoppingClassifier(frozen, 2).fit(X, Y)
    assert model.rounds_ == 1 and len(model.estimator_.callbacks) == 1


@pytest.mark.filterwarnings("ignore:.*gblinear` is deprecated")
def test_a_linear_booster_has_no_trees_to_drop():
    linear = xgboost.XGBClassifier(booster="gblinear", n_jobs=1)
    assert EarlyStoppingClassifier(linear, 2).fit(X, Y).score(X, Y) > 0.7


def test_the_refit_takes_all_rows_and_scales_the_rounds():
    model = EarlyStoppingClassifier(booster(), 5, slices=2, refit=True).fit(X, Y, WEIGHTS)
    plain = booster(n_estimators=2 * model.rounds_).fit(X, Y, sample_weight=WEIGHTS)
    np.testing.assert_array_equal(model.predict_proba(X), plain.predict_proba(X))
    assert model.estimator.n_estimators == 200


@pytest.mark.parametrize(
    ("options", "labels", "message"),
    [
        ({"patience": 0}, Y, "patience"),
        ({"slices": 1}, Y, "slices"),
        ({}, Y[:-1], "Lengths differ"),
        ({}, np.sort(Y), "both fraud"),
        ({}, np.arange(400) % 3, "both fraud"),
    ],
)
def test_bad_input_is_refused(options, labels, message):
    with pytest.raises(ValueError, match=message):
        EarlyStoppingClassifier(booster(), **options).fit(X, labels)


def test_it_must_be_fitted_first():
    with pytest.raises(NotFittedError):
        EarlyStoppingClassifier(booster()).predict(X)


def test_the_device_is_passed_through():
    assert EarlyStoppingClassifier(booster(device="cpu"), 2).fit(X, Y).estimator_.device == "cpu"


@pytest.mark.parametrize(
    "ask",
    [
        lambda: check_device("cuda:0"),
        lambda: book_xgboost(device="gpu"),
        lambda: make_model("XGBoost", device="cuda"),
        lambda: EarlyStoppingClassifier(xgboost.XGBClassifier(device="cuda")).fit(X, Y),
        lambda: staged_search(xgboost.XGBClassifier(device="cuda"), {"only": {}}, X, Y, 2),
    ],
)
def test_a_gpu_that_cannot_be_used_is_an_error(ask, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")  # hides any real one
    with pytest.raises(ValueError, match="cannot use device"):
        ask()


def test_the_tuned_settings_are_all_known_to_xgboost():
    assert set(TUNED_SETTINGS) <= set(xgboost.XGBClassifier().get_params())


@pytest.mark.parametrize("metric", [average_precision_score, ["logloss", average_precision_score]])
def test_a_score_that_xgboost_would_minimise_is_refused(metric):
    with pytest.raises(ValueError, match="stop where average_precision_score is lowest"):
        EarlyStoppingClassifier(booster(eval_metric=metric)).fit(X, Y)
