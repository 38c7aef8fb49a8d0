import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from fraudbook import SampledClassifier, book_xgboost
from fraudbook.sampling import sample_genuine, sample_hard_genuine


@pytest.fixture(scope="module")
def rare():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40_000, 2))
    truth = 1 / (1 + np.exp(5.5 - 2 * X[:, 0]))
    return X, (rng.random(len(X)) < truth).astype(int), truth


def test_samples_keep_every_fraud_and_the_total_weight(rare):
    X, y, _ = rare
    for rows, weights in [sample_genuine(y, 0.1), sample_hard_genuine(X, y)]:
        assert y[rows] @ weights == y.sum()
        assert weights.sum() == pytest.approx(len(y))
        assert len(rows) < len(y) / 7


@pytest.mark.parametrize("hard", [0, 0.02])
def test_probabilities_come_back_at_the_true_rate(rare, hard):
    X, y, truth = rare
    model = make_pipeline(StandardScaler(), LogisticRegression())
    fraud = SampledClassifier(model, keep=0.1, hard=hard).fit(X, y).predict_proba(X)[:, 1]
    assert fraud.mean() == pytest.approx(truth.mean(), rel=0.1)
    assert np.abs(fraud - truth).mean() < 0.003


@pytest.mark.parametrize("hard", [0, 0.02])
def test_given_weights_count_on_top_of_the_repair(rare, hard):
    X, y, _ = rare
    weights = np.where(y, 5.0, 1.0)
    search = GridSearchCV(LogisticRegression(), {"tol": [1e-4]}, cv=2, scoring="neg_log_loss")
    fraud = SampledClassifier(search, hard=hard).fit(X, y, weights).predict_proba(X)[:, 1]
    whole = LogisticRegression().fit(X, y, weights).predict_proba(X)[:, 1]
    assert fraud.mean() == pytest.approx(whole.mean(), rel=0.1)


@pytest.mark.parametrize("dtype", ["category", "string", object])
def test_the_screen_reads_categories_and_missing_values(dtype):
    rows = np.arange(2000)
    channel = pd.Series(np.where(rows < 40, "web", "shop"), dtype=dtype).mask(rows >= 1900)
    amount = pd.Series(rows % 7, dtype="Float64").mask((rows >= 40) & (rows < 80))
    X = pd.DataFrame({"channel": channel, "amount": amount, "empty": np.nan})
    kept, weights = sample_hard_genuine(X, (rows < 80) & (rows % 2 == 0), hard=0.04)
    assert kept[weights == 1].tolist() == list(range(80))


def test_a_hard_sample_takes_whatever_the_wrapped_model_does(rare):
    X, y, truth = rare
    frame = pd.DataFrame({"a": X[:, 0], "b": np.where(X[:, 1] > 1, np.nan, X[:, 1])})
    frame["kind"] = pd.Categorical(np.where(X[:, 1] > 0, "web", "shop"))
    booster = book_xgboost(n_estimators=40, max_depth=2, enable_categorical=True, n_jobs=1)
    for rows in (frame, frame[["a", "b"]].to_numpy()):
        fraud = SampledClassifier(booster, hard=0.02).fit(rows, y).predict_proba(rows)[:, 1]
        assert fraud.mean() == pytest.approx(truth.mean(), rel=0.2)


def test_a_model_without_probabilities_keeps_its_scores(rare):
    X, y, _ = rare
    model = SampledClassifier(LinearSVC()).fit(X, y)
    assert not hasattr(model, "predict_proba")
    np.testing.assert_array_equal(model.decision_function(X), model.estimator_.decision_function(X))


def test_bad_settings_name_their_cause(rare):
    X, y, _ = rare
    with pytest.raises(ValueError, match="takes no sample weights"):
        SampledClassifier(KNeighborsClassifier(), hard=0.02).fit(X, y)
    with pytest.raises(ValueError, match="keep must be a share"):
        sample_genuine(y, 10)
    with pytest.raises(ValueError, match="both fraud"):
        sample_genuine(y * 0, 0.1)
