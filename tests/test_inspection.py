import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression

from fraudbook import book_xgboost
from fraudbook.inspection import shuffle_importance


@pytest.fixture(scope="module")
def fitted():
    rng = np.random.default_rng(0)
    y = (rng.random(20_000) < 0.02).astype(int)
    X = pd.DataFrame({"strong": rng.normal(3 * y), "weak": rng.normal(2 * y)})
    X["noise"] = rng.normal(size=len(y))
    return LogisticRegression().fit(X[:5000], y[:5000]), X[5000:], y[5000:]


@pytest.mark.parametrize("keep", [1, 0.1])
def test_it_agrees_with_scikit_learn_on_all_rows(fitted, keep):
    theirs = permutation_importance(*fitted, scoring="average_precision", random_state=0)
    ours = shuffle_importance(*fitted, n_repeats=5, keep=keep)
    assert ours.shape == (5, 3)
    np.testing.assert_allclose(ours.mean(), theirs.importances_mean, atol=0.04)


def test_a_small_table_is_scored_whole(fitted):
    model, X, y = fitted
    small = model, X[:1500], y[:1500]
    assert shuffle_importance(*small).equals(shuffle_importance(*small, keep=1))


def test_categories_and_missing_values_reach_the_model(fitted):
    _, X, y = fitted
    X = X[["noise"]].mask(X["noise"] > 1).assign(kind=pd.Categorical(np.where(y, "web", "shop")))
    model = book_xgboost(n_estimators=3, enable_categorical=True, n_jobs=1).fit(X, y)
    drops = shuffle_importance(model, X, y).mean()
    assert drops["kind"] > 0.9 and drops["noise"] == 0


def test_a_group_moves_together():
    class Difference:
        def decision_function(self, X):
            return (X["signal"] + X["left"] - X["right"]).to_numpy()

    y = np.arange(1000) < 50
    X = pd.DataFrame({"signal": y * 1.0, "left": np.arange(1000), "right": np.arange(1000)})
    groups = {"one": ["left"], "both": ["left", "right"]}
    drops = shuffle_importance(Difference(), X, y, groups, keep=1)
    assert (drops["both"] == 0).all() and (drops["one"] > 0.5).all()


def test_it_is_seeded_ignores_the_index_and_leaves_its_input_alone(fitted):
    model, X, y = fitted
    repeated = X.set_axis([7] * len(X))
    first = shuffle_importance(model, repeated, y)
    assert first.equals(shuffle_importance(model, X, y))
    assert not first.equals(shuffle_importance(model, X, y, seed=1))
    np.testing.assert_array_equal(repeated, X)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y": [0, 1]}, "Lengths differ"),
        ({"y": np.r_[np.nan, 1, np.zeros(14_998)]}, "both fraud"),
        ({"groups": {"typo": ["strnog"]}}, "list of X's columns"),
        ({"groups": {"empty": []}}, "list of X's columns"),
        ({"X": np.zeros((15_000, 3))}, "must be a DataFrame"),
        ({"y": pd.Series(np.arange(15_000) % 2)}, "different indexes"),
        ({"keep": 0}, "keep must be"),
        ({"n_repeats": 0}, "n_repeats"),
        ({"keep": 2}, "keep must be"),
    ],
)
def test_bad_input_is_refused(fitted, options, message):
    model, X, y = fitted
    with pytest.raises(ValueError, match=message):
        shuffle_importance(**{"model": model, "X": X, "y": y, **options})
