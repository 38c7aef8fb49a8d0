import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.metrics import average_precision_score, log_loss
from sklearn.pipeline import Pipeline

from fraudbook import VALIDATION, fraud_scores
from fraudbook.models import SPACES, TUNED, make_model, random_search, tuned_model
from fraudbook.models.search import draw_candidates
from fraudbook.sampling import sample_hard_genuine

FOLDS = [(np.arange(1500), np.arange(1500, 3000)), (np.arange(1500, 3000), np.arange(1500))]


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    y = pd.Series(rng.random(3000) < 0.05).astype(int)
    return pd.DataFrame({"signal": rng.normal(3 * y), "noise": rng.normal(size=len(y))}), y


@pytest.mark.parametrize("name", SPACES)
def test_each_tuned_model_learns_and_gives_probabilities_at_the_true_rate(name, rows):
    X, y = rows
    model = tuned_model(name, keep=0.5).fit(X[:1500], y[:1500])
    p = fraud_scores(model, X[1500:])
    assert average_precision_score(y[1500:], p) > 10 * y.mean()
    assert p.mean() == pytest.approx(y[1500:].mean(), abs=0.02)


@pytest.mark.parametrize("name", SPACES)
def test_tuned_settings_are_among_the_classroom_candidates(name):
    assert TUNED[name] in draw_candidates(SPACES[name], 5)


def test_a_reader_can_replace_a_space_or_the_tuned_settings(rows, monkeypatch):
    monkeypatch.setitem(SPACES, "k-NN", {"n_neighbors": [25]})
    monkeypatch.setitem(TUNED, "deep tree", {"max_depth": 2})
    assert random_search(*rows, FOLDS, "k-NN")["settings"].tolist() == [{"n_neighbors": 25}] * 2
    assert tuned_model("deep tree").max_depth == 2


def test_only_the_models_that_need_it_are_scaled():
    scaled = {name for name in SPACES if isinstance(make_model(name, keep=1), Pipeline)}
    assert scaled == {"logistic", "linear SVM", "k-NN", "MLP"}


@pytest.mark.parametrize("name", ["logistic", "linear SVM", "k-NN", "MLP"])
def test_the_scaler_learns_from_every_training_row_and_not_from_the_sample(name, rows):
    X, y = rows
    scaler, sampled = make_model(name, keep=0.05).fit(X, y)
    assert sampled.n_rows_ < len(X) / 5
    assert scaler.mean_ == pytest.approx(X.mean())
    assert scaler.scale_ == pytest.approx(X.std(ddof=0))


def test_draws_are_seeded_nested_and_log_uniform():
    many = draw_candidates(SPACES["logistic"], 300)
    assert many[:5] == draw_candidates(SPACES["logistic"], 5)
    assert many[:5] != draw_candidates(SPACES["logistic"], 5, seed=1)
    decades = np.histogram([row["C"] for row in many], [0.01, 0.1, 1, 10])[0]
    assert decades.sum() == 300 and decades.min() > 70


def test_a_small_space_is_tried_once_each():
    depths = [row["max_depth"] for row in draw_candidates(SPACES["shallow tree"], 20)]
    assert sorted(depths) == [1, 2, 3]


def test_the_search_scores_the_model_that_make_model_builds(rows):
    X, y = rows
    names = ["logistic", "k-NN", "naive Bayes"]
    fits = random_search(X, y, iter(FOLDS), names, 2, keep=0.2, seed=3)
    assert len(fits) == 12
    for _, fit in fits.iterrows():
        train, test = FOLDS[fit["fold"] - 1]
        model = make_model(fit["model"], 0.2, 3, **fit["settings"]).fit(X.loc[train], y[train])
        few, weights = sample_hard_genuine(X.loc[test], y[test], seed=3)
        truth, p = y[test[few]], fraud_scores(model, X.loc[test[few]])
        assert fit["AP"] == pytest.approx(average_precision_score(truth, p, sample_weight=weights))
        assert fit["log-loss"] == pytest.approx(log_loss(truth, p, sample_weight=weights))


def test_the_search_takes_the_columns_that_its_models_take(rows):
    X, y = rows
    gappy = X.mask(X["noise"] > 2)
    assert random_search(gappy, y, FOLDS, ["forest", "XGBoost"], 1)["AP"].min() > 0.3
    coded = X.assign(band=pd.Categorical((X["noise"] > 0).astype(int)))
    assert random_search(coded, y, FOLDS, ["logistic", "XGBoost"], 1)["AP"].min() > 0.3
    named = gappy[["noise"]].assign(kind=pd.Categorical(np.where(y, "web", "shop")))
    fit = random_search(named, y, FOLDS, "XGBoost", 1).iloc[0]
    assert fit["AP"] == pytest.approx(1)
    assert make_model("XGBoost", **fit["settings"]).fit(named, y).score(named, y) == 1
    with pytest.raises(ValueError, match="logistic cannot read the column 'kind'"):
        random_search(named, y, FOLDS)


def test_the_backend_and_the_progress_bar_do_not_change_the_result(rows):
    seen = []

    def progress(fits):
        seen.extend(fits)
        return fits

    alone = random_search(*rows, FOLDS, "deep tree", 2)
    with parallel_config("threading", n_jobs=2):
        shared = random_search(*rows, FOLDS, "deep tree", 2, progress=progress)
    pd.testing.assert_frame_equal(alone, shared)
    assert len(seen) == len(alone)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"names": ["SVM"]}, "no model called 'SVM'"),
        ({"names": []}, "at least one model"),
        ({"folds": []}, "no folds"),
        ({"folds": VALIDATION}, "cv=list"),
        ({"labels": pd.Series(np.arange(3000) < 50)}, "only one class"),
        ({"labels": pd.Series(np.r_[np.nan, np.arange(2999) % 2])}, "no label yet"),
        ({"n_candidates": 0}, "n_candidates"),
        ({"keep": 0}, "keep must be"),
        ({"labels": pd.Series([0, 1])}, "Lengths differ"),
        ({"labels": pd.Series(np.arange(3000) % 2)[::-1]}, "different indexes"),
    ],
)
def test_a_bad_search_is_refused(rows, options, message):
    with pytest.raises(ValueError, match=message):
        random_search(**{"features": rows[0], "labels": rows[1], "folds": FOLDS, **options})


def test_an_unknown_model_is_refused():
    with pytest.raises(ValueError, match="Choose from"):
        tuned_model("random forest")
