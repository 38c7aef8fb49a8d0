"""A random search over the book's models, on samples of each fold."""

from collections.abc import Callable, Iterable
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import average_precision_score, log_loss
from sklearn.preprocessing import StandardScaler
from sklearn.utils import _safe_indexing
from xgboost import XGBModel

from fraudbook.evaluation import fraud_scores
from fraudbook.evaluation.folds import check_folds
from fraudbook.evaluation.prequential import Fold
from fraudbook.models.catalogue import RECIPES, SPACES, check_name, make_model
from fraudbook.sampling import correct_prior, sample_genuine, sample_hard_genuine
from fraudbook.table import as_floats, check_count, check_labels, check_rows


def draw_candidates(space: dict[str, Any], n_candidates: int, seed: int = 0) -> list[dict]:
    """Draw different settings from `space`, or all that a small space has.

    A longer draw begins with the shorter one, so a larger budget never loses a candidate.

    >>> draw_candidates({"max_depth": [1, 2]}, n_candidates=5)
    [{'max_depth': 2}, {'max_depth': 1}]
    """
    check_count("n_candidates", n_candidates)
    rng = np.random.default_rng(seed)

    def draw(values: Any) -> Any:
        if hasattr(values, "rvs"):
            return float(f"{values.rvs(random_state=rng):.3g}")
        return values[rng.integers(len(values))]

    found: list[dict] = []
    for _ in range(100 * n_candidates):
        settings = {setting: draw(values) for setting, values in space.items()}
        if settings not in found:
            found.append(settings)
        if len(found) == n_candidates:
            break
    return found


def random_search(
    features: pd.DataFrame,
    labels: pd.Series,
    folds: Iterable[Fold],
    names: Iterable[str] = tuple(SPACES),
    n_candidates: int = 5,
    keep: float = 0.05,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Callable[[list], Iterable] = iter,
) -> pd.DataFrame:
    """Try random settings of each named model on each fold. Return one row a fit.

    The columns are `model`, `candidate`, `settings`, `fold`, `AP` and `log-loss`. Models train on
    the share `keep` of the genuine rows, and are scored on a weighted sample of the held-out rows,
    so the scores are for choosing and not for reporting. The fits run on joblib's current backend.
    For a progress bar, pass `progress=tqdm`. XGBoost takes columns of the `category` type, and its
    `settings` then say so. The other models need numbers.

    >>> X = pd.DataFrame({"amount": np.arange(400.0)})
    >>> folds = [(np.arange(0, 400, 2), np.arange(1, 400, 2))]
    >>> random_search(X, X["amount"] > 350, folds, ["logistic"], 2)["AP"].round(3).tolist()
    [1.0, 1.0]
    """
    check_rows(labels=labels, feature_rows=features, same_index=True)
    y = check_labels(labels, "labels")
    folds = check_folds(folds, features, y)
    names = [check_name(name) for name in ([names] if isinstance(names, str) else names)]
    if not names:
        raise ValueError("A search needs at least one model.")
    needs = {name: _settings_for_columns(name, features) for name in names}
    candidates = [
        {"model": name, "candidate": number, "settings": settings | needs[name]}
        for name in names
        for number, settings in enumerate(draw_candidates(SPACES[name], n_candidates, seed), 1)
    ]
    scaled = any(RECIPES[name].scaled for name in names)
    # Each fold is cut down once, here, so that a worker receives kilobytes and not whole weeks.
    samples = [_sample_fold(features, y, fold, keep, seed, scaled) for fold in folds]
    fits = list(product(candidates, range(len(samples))))
    scores = Parallel(n_jobs=n_jobs)(
        delayed(_try)(row["model"], seed, row["settings"], *samples[fold])
        for row, fold in progress(fits)
    )
    return pd.DataFrame(
        {**row, "fold": fold + 1, **score} for (row, fold), score in zip(fits, scores, strict=True)
    )


def _settings_for_columns(name: str, features: pd.DataFrame) -> dict[str, bool]:
    """Return what the model must be told about categories, or refuse those it cannot read."""
    reads_categories = isinstance(RECIPES[name].classifier, XGBModel)
    settings = {}
    for heading, column in features.select_dtypes(exclude=["number", "bool"]).items():
        if reads_categories and column.dtype.name == "category":
            settings["enable_categorical"] = True
            continue
        try:
            as_floats(column)
        except (TypeError, ValueError):
            raise ValueError(
                f"{name} cannot read the column {heading!r}. Encode it, as pandas.get_dummies "
                "does, or give it the type 'category' and search names=['XGBoost']."
            ) from None
    return settings


def _sample_fold(
    features: pd.DataFrame, labels: np.ndarray, fold: Fold, keep: float, seed: int, scaled: bool
) -> tuple[StandardScaler | None, tuple, tuple]:
    (X, y), (X_held, y_held) = ((features.iloc[part], labels[part]) for part in fold)
    if features.select_dtypes("category").empty:
        X, X_held = (part.to_numpy(float, na_value=np.nan) for part in (X, X_held))
    rows, weights = sample_genuine(y, keep, seed)
    # AP turns on the few genuine rows that outrank frauds, so those are kept for certain. The
    # screen only picks the rows to score: no candidate learns anything from it.
    held, held_weights = sample_hard_genuine(X_held, y_held, seed=seed)
    training = _safe_indexing(X, rows), y[rows], 1 / weights.max()
    held_out = _safe_indexing(X_held, held), y_held[held], held_weights
    return StandardScaler().fit(X) if scaled else None, training, held_out


def _try(
    name: str, seed: int, settings: dict, scaler: Any, training: tuple, held_out: tuple
) -> dict[str, float]:
    (X, y, kept), (X_held, y_held, weights) = training, held_out
    # The rows are sampled already, and the scaler has seen all of them.
    model = make_model(name, keep=1, seed=seed, **settings)
    if RECIPES[name].scaled:
        model.set_params(standardscaler=FrozenEstimator(scaler))
    scores = correct_prior(fraud_scores(model.fit(X, y), X_held), kept)
    return {
        "AP": average_precision_score(y_held, scores, sample_weight=weights),
        "log-loss": log_loss(y_held, scores, sample_weight=weights),
    }
