"""Both wrapper classifiers, as scikit-learn and as a user with any labels meets them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    estimator_checks_generator,
)

from fraudbook import SampledClassifier, book_xgboost, fraud_scores
from fraudbook.boosting import EarlyStoppingClassifier

RNG = np.random.default_rng(0)
X = RNG.normal(size=(400, 3))
Y = (X[:, 0] + RNG.normal(size=400) > 1).astype(int)
BOOSTER = book_xgboost(n_estimators=8, max_depth=2, n_jobs=1, scale_pos_weight=1.5)
WRAPPERS = {
    "sampled": SampledClassifier(LogisticRegression(), keep=0.5),
    "hard": SampledClassifier(BOOSTER, keep=0.5, hard=0.1),
    "no probabilities": SampledClassifier(LinearSVC(random_state=0), keep=0.5),
    "shuffled slice": EarlyStoppingClassifier(BOOSTER, 2, slices=2, shuffle=True),
    "last slice": EarlyStoppingClassifier(BOOSTER, 2, slices=2),
}
each_wrapper = pytest.mark.parametrize("wrapper", WRAPPERS.values(), ids=WRAPPERS)
# The checks call their classes anything, and some have a single fraud.
arbitrary_labels = pytest.mark.filterwarnings(
    "ignore:Taking the rarer label", "ignore:The least populated class"
)


def inherent_failure(wrapper, check):
    """Why a wrapper cannot pass a check, if it cannot."""
    if check.startswith("check_sample_weight_equivalence"):
        return "A sample or slice takes a weighted row whole, but only some of a row's repeats."
    if check == "check_positive_only_tag_during_fit" and wrapper == "last slice":
        return "Its rows are sorted by class, so the last slice holds only one."
    return None


def checks(inherent):
    return [
        pytest.param(estimator, check, id=f"{name}-{check.func.__name__}")
        for name, wrapper in WRAPPERS.items()
        for estimator, check in estimator_checks_generator(wrapper)
        if "array_api" not in check.func.__name__  # needs SciPy imported in a special mode
        and bool(inherent_failure(name, check.func.__name__)) == inherent
    ]


@arbitrary_labels
@pytest.mark.parametrize(("estimator", "check"), checks(inherent=False))
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@arbitrary_labels
@pytest.mark.parametrize(("estimator", "check"), checks(inherent=True))
def test_no_check_is_excused_without_need(estimator, check):
    with pytest.raises((AssertionError, ValueError)):
        check(estimator)


@arbitrary_labels
@each_wrapper
def test_column_names_are_kept_and_checked(wrapper):
    check_dataframe_column_names_consistency(type(wrapper).__name__, wrapper)


def test_a_weight_counts_as_repeats_once_no_row_is_left_out():
    model = SampledClassifier(LogisticRegression(solver="newton-cholesky", tol=1e-10), keep=1)
    times = np.arange(len(Y)) % 4
    weighted = clone(model).fit(X, Y, sample_weight=times)
    repeated = clone(model).fit(X.repeat(times, axis=0), Y.repeat(times))
    np.testing.assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X), rtol=1e-6)


def test_missing_values_are_allowed_where_the_wrapped_model_allows_them():
    allowed = {name for name, model in WRAPPERS.items() if get_tags(model).input_tags.allow_nan}
    assert allowed == {"hard", "shuffled slice", "last slice"}


@each_wrapper
@pytest.mark.parametrize(
    "names", [("genuine", "fraud"), ("OK", "Fraud"), (False, True), (0.0, 1.0)]
)
@pytest.mark.parametrize("y", [Y, 1 - Y], ids=["rare fraud", "common fraud"])
def test_fraud_is_found_by_its_name(wrapper, names, y):
    names = np.array(names)
    plain, named = clone(wrapper).fit(X, y), clone(wrapper).fit(X, names[y])
    np.testing.assert_array_equal(fraud_scores(named, X), fraud_scores(plain, X))
    np.testing.assert_array_equal(named.predict(X), names[plain.predict(X)])


@each_wrapper
@pytest.mark.parametrize("names", [("good", "bad"), (1, 2)])
def test_other_labels_are_never_guessed_in_silence(wrapper, names):
    names = np.array(names)
    with pytest.warns(UserWarning, match=f"rarer label, {names[1]}, to mean fraud"):
        named = clone(wrapper).fit(X, names[Y])
    np.testing.assert_array_equal(named.predict(X), names[clone(wrapper).fit(X, Y).predict(X)])


@each_wrapper
def test_rows_with_no_label_yet_are_refused(wrapper):
    with pytest.raises(ValueError, match="no label yet"):
        clone(wrapper).fit(X, pd.Series(Y, dtype="Int64").mask(X[:, 1] > 1))
