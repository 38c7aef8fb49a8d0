"""Intervals for scores and for the differences between them."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from fraudbook.table import check_count, check_labels, check_rows, check_scores, group_codes

Metric = str | Callable[..., float]
BATCH = 50  # resamples held in memory at once


def paired_bootstrap(
    y: ArrayLike,
    scores: Mapping[str, ArrayLike],
    baseline: str | None = None,
    metric: Metric = "AP",
    groups: ArrayLike | None = None,
    folds: ArrayLike | None = None,
    n_resamples: int = 1000,
    seed: int = 0,
) -> pd.DataFrame:
    """Score several detectors on the same resamples, with 95% percentile intervals.

    Each detector gets a row: the metric, `low` and `high`. With more than one, it also gets its
    `gain` over `baseline` (by default the first), `gain low`, `gain high` and a `verdict`:
    "better", "worse", or "tie" when that interval holds zero.

    `metric` is "AP", "AUC" or a slower `metric(y, scores, sample_weight=...)` for which higher is
    better. Rows that share one of the `groups` are resampled together. With `folds`, the metric is
    the mean over the folds. Resamples that lose a whole class are left out. The intervals reflect
    the luck of the test rows, not that of training.

    >>> y = np.arange(200) < 40
    >>> paired_bootstrap(y, {"blind": np.zeros(200), "perfect": y})["verdict"].tolist()
    ['baseline', 'better']
    """
    labels = check_labels(y)
    check_rows(groups=groups, folds=folds, rows=labels)
    if not isinstance(scores, Mapping) or not scores:
        raise ValueError("scores must map at least one detector's name to its scores.")
    names = list(scores)
    baseline = names[0] if baseline is None else baseline
    if baseline not in names:
        raise ValueError(f"The baseline {baseline!r} is not among the detectors: {names}.")
    if isinstance(metric, str) and metric not in ("AP", "AUC"):
        raise ValueError(f"metric must be 'AP', 'AUC' or a function, not {metric!r}.")
    check_count("n_resamples", n_resamples)
    units = np.arange(len(labels)) if groups is None else group_codes(groups)
    parts = np.zeros(len(labels)) if folds is None else group_codes(folds)
    masks = [parts == part for part in np.unique(parts)]
    for mask in masks:
        check_labels(labels[mask], "Each fold")

    n_units = units.max() + 1
    scorers = [
        [_scorer(metric, labels[mask], values[mask], units[mask], n_units) for mask in masks]
        for values in (check_scores(scores[name], len(labels)) for name in names)
    ]

    def measure(weights: np.ndarray) -> np.ndarray:
        return np.mean([[score(weights) for score in by_fold] for by_fold in scorers], axis=1)

    rng = np.random.default_rng(seed)
    batches = []
    for done in range(0, n_resamples, BATCH):
        picks = rng.integers(n_units, size=(min(BATCH, n_resamples - done), n_units))
        weights = np.column_stack([np.bincount(pick, minlength=n_units) for pick in picks])
        batches.append(measure(weights.astype(float)))
    draws = pd.DataFrame(np.hstack(batches).T, columns=names).dropna()
    observed = pd.Series(measure(np.ones((n_units, 1)))[:, 0], index=names)
    return _summary(observed, draws, baseline, metric if isinstance(metric, str) else "score")


def _scorer(
    metric: Metric, labels: np.ndarray, scores: np.ndarray, units: np.ndarray, n_units: int
) -> Callable[[np.ndarray], np.ndarray]:
    """Return a function from a units-by-resamples matrix of weights to one score a resample."""
    if not isinstance(metric, str):

        def one(weight: np.ndarray) -> float:
            both = 0 < weight @ labels < weight.sum()
            return metric(labels, scores, sample_weight=weight) if both else np.nan

        return lambda weights: np.array([one(column[units]) for column in weights.T])

    # Only the frauds' scores are thresholds that matter, so rows are counted once into the bands
    # at and between them, and a resample costs one sparse product in place of a sort.
    cuts = np.unique(-scores[labels == 1])
    band = np.searchsorted(cuts, -scores, "left") + np.searchsorted(cuts, -scores, "right")
    fraud_counts, genuine_counts = (
        sparse.csr_array((kind, (band, units)), shape=(2 * len(cuts) + 1, n_units))
        for kind in (labels, 1 - labels)
    )
    fraud_counts.eliminate_zeros()

    def from_bands(weights: np.ndarray) -> np.ndarray:
        frauds, genuine = fraud_counts @ weights, genuine_counts @ weights
        found, false_alarms = frauds.cumsum(axis=0), genuine.cumsum(axis=0)
        if metric == "AP":
            credit = found / np.maximum(found + false_alarms, 1)
        else:
            credit = 1 - (false_alarms - genuine / 2) / np.maximum(false_alarms[-1], 1)
        both = (found[-1] > 0) & (false_alarms[-1] > 0)
        return np.where(both, (frauds * credit).sum(axis=0) / np.maximum(found[-1], 1), np.nan)

    return from_bands


def _summary(observed: pd.Series, draws: pd.DataFrame, baseline: str, name: str) -> pd.DataFrame:
    table = observed.to_frame(name)
    table["low"], table["high"] = draws.quantile(0.025), draws.quantile(0.975)
    if len(table) > 1:
        gains = draws.sub(draws[baseline], axis=0)
        table["gain"] = observed - observed[baseline]
        table["gain low"], table["gain high"] = gains.quantile(0.025), gains.quantile(0.975)
        rounding = 1e-12
        cases = [table.index == baseline, table["gain low"] > rounding]
        cases.append(table["gain high"] < -rounding)
        table["verdict"] = np.select(cases, ["baseline", "better", "worse"], "tie")
    return table
