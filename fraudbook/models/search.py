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

from fraudbook.evaluation import fraud_scores
from fraudbook.evaluation.folds import check_folds
from fraudbook.evaluation.prequential import Fold
from fraudbook.models.catalogue import RECIPES, SPACES, check_name, make_model
from fraudbook.sampling import correct_prior, sample_genuine, sample_hard_genuine
from fraudbook.table import check_count, check_rows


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
    For a progress bar, pass `progress=tqdm`.

    >>> X = pd.DataFrame({"amount": np.arange(400.0)})
    >>> folds = [(np.arange(0, 400, 2), np.arange(1, 400, 2))]
    >>> random_search(X, X["amount"] > 350, folds, ["logistic"], 2)["AP"].round(3).tolist()
    [1.0, 1.0]
    """
    check_rows(labels=labels, feature_rows=features, same_index=True)
    folds = check_folds(folds, features, labels)
    candidates = [
        {"model": name, "candidate": number, "settings": settings}
        for name in map(check_name, [names] if isinstance(names, str) else names)
        for number, settings in enumerate(draw_candidates(SPACES[name], n_candidates, seed), 1)
    ]
    # Each fold is cut down once, here, so that a worker receives kilobytes and not whole weeks.
    samples = [_sample_fold(features, labels, fold, keep, seed) for fold in folds]
    if not candidates:
        raise ValueError("A search needs at least one model.")
    fits = list(product(candidates, range(len(samples))))
    scores = Parallel(n_jobs=n_jobs)(
        delayed(_try)(row["model"], seed, row["settings"], *samples[fold])
        for row, fold in progress(fits)
    )
    return pd.DataFrame(
        {**row, "fold": fold + 1, **score} for (row, fold), score in zip(fits, scores, strict=True)
    )


def _sample_fold(
    features: pd.DataFrame, labels: pd.Series, fold: Fold, keep: float, seed: int
) -> tuple[StandardScaler, tuple, tuple]:
    (X, y), (X_held, y_held) = (
        (features.iloc[part].to_numpy(float), labels.iloc[part].to_numpy(float)) for part in fold
    )
    rows, weights = sample_genuine(y, keep, seed)
    # AP turns on the few genuine rows that outrank frauds, so those are kept for certain. The
    # screen only picks the rows to score: no candidate learns anything from it.
    held, held_weights = sample_hard_genuine(X_held, y_held, seed=seed)
    training = X[rows], y[rows], 1 / weights.max()
    return StandardScaler().fit(X), training, (X_held[held], y_held[held], held_weights)


def _try(
    name: str, seed: int, settings: dict, scaler: StandardScaler, training: tuple, held_out: tuple
) -> dict[str, float]:
    (X, y, kept), (X_held, y_held, weights) = training, held_out
    # The rows are sampled already, and the scaler has seen all of them.
    model = make_model(name, keep=1, seed=seed, **settings)
    if RECIPES[name].scaled:
        model.set_params(standardscaler=FrozenEstimator(scaler))
    scores = correct_prior(fraud_scores(model.fit(X, y.astype(int)), X_held), kept)
    return {
        "AP": average_precision_score(y_held, scores, sample_weight=weights),
        "log-loss": log_loss(y_held, scores, sample_weight=weights),
    }
