"""Several detectors' scores on the same rows, measured again on resamples of those rows."""

from collections.abc import Callable, Mapping
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from fraudbook.table import check_labels, check_rows, check_scores, group_codes

Metric = str | Callable[..., float]
Weigh = Callable[[int, int, np.random.Generator], np.ndarray]
BATCH = 50  # resamples held in memory at once
#: More units than this are dealt at random into `BUNDLES`, which vary as much and cost far less.
MAX_UNITS, BUNDLES = 20_000, 5_000


def with_replacement(n_units: int, n_resamples: int, rng: np.random.Generator) -> np.ndarray:
    """Return how often each unit is drawn in each resample."""
    picks = rng.integers(n_units, size=(n_resamples, n_units))
    return np.column_stack([np.bincount(pick, minlength=n_units) for pick in picks]).astype(float)


def never_absent(n_units: int, n_resamples: int, rng: np.random.Generator) -> np.ndarray:
    """Return weights that vary as much as those counts, but are never 0 (Mammen, 1993).

    With few groups, dropping one would measure a different bank, or leave it no fraud.
    """
    root = np.sqrt(5)
    light = rng.random((n_units, n_resamples)) < (5 + root) / 10
    return (3 + root) / 2 - root * light


class Contest:
    """Checked labels, scores and folds, and the metric that judges them."""

    def __init__(
        self,
        y: ArrayLike,
        scores: Mapping[str, ArrayLike],
        baseline: str | None,
        metric: Metric,
        folds: ArrayLike | None,
    ) -> None:
        self.labels, self.metric = check_labels(y), metric
        if not isinstance(scores, Mapping) or not scores:
            raise ValueError("scores must map at least one detector's name to its scores.")
        if baseline is not None and baseline not in scores:
            raise ValueError(f"The baseline {baseline!r} is not among the detectors: {[*scores]}.")
        if isinstance(metric, str) and metric not in ("AP", "AUC"):
            raise ValueError(f"metric must be 'AP', 'AUC' or a function, not {metric!r}.")
        self.baseline = 0 if baseline is None else list(scores).index(baseline)
        self.scores = [check_scores(values, len(self.labels)) for values in scores.values()]
        check_rows(folds=folds, rows=self.labels)
        codes = np.zeros_like(self.labels) if folds is None else group_codes(folds)
        self.folds = [np.flatnonzero(codes == fold) for fold in range(codes.max() + 1)]
        for rows in self.folds:
            check_labels(self.labels[rows], "Each fold")

    def by_fold(self, measure: Callable[..., float] | None = None) -> np.ndarray:
        """Return the metric, or `measure(labels, scores)`, by detector and fold."""
        if measure:
            return np.array(
                [[measure(self.labels[f], s[f]) for f in self.folds] for s in self.scores]
            )
        return self._scorer(np.zeros_like(self.labels))(np.ones((1, 1)))[..., 0]

    def with_gains(self, values: np.ndarray) -> np.ndarray:
        """Stack the detectors' values on their gains over the baseline."""
        return np.stack([values, values - values[self.baseline]])

    def resample(
        self, units: np.ndarray, weigh: Weigh, n_resamples: int, rng: np.random.Generator
    ) -> np.ndarray:
        """Weigh whole `units` at random, and return `with_gains` of each resample's metric."""
        if units.max() >= MAX_UNITS:
            units = rng.permutation(units.max() + 1)[units] % BUNDLES
        score, n_units = self._scorer(units), units.max() + 1
        sizes = np.diff([*range(0, n_resamples, BATCH), n_resamples])
        draws = np.hstack([score(weigh(n_units, size, rng)).mean(axis=1) for size in sizes])
        whole = ~np.isnan(draws).any(axis=0)
        if whole.mean() < 1 / 3:  # the rest would be too alike to show how the score varies
            raise ValueError("Most resamples leave a fold without fraud. Use fewer, longer folds.")
        return self.with_gains(draws[:, whole])

    def _scorer(self, units: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """Return a function from units-by-resamples weights to detectors by folds by resamples."""
        scorers = [
            [
                _fold_scorer(self.metric, self.labels[f], s[f], units[f], units.max() + 1)
                for f in self.folds
            ]
            for s in self.scores
        ]
        return lambda weights: np.array([[score(weights) for score in row] for row in scorers])


def _fold_scorer(
    metric: Metric, labels: np.ndarray, scores: np.ndarray, units: np.ndarray, n_units: int
) -> Callable[[np.ndarray], np.ndarray]:
    if not isinstance(metric, str):

        def one(weight: np.ndarray) -> float:
            both = 0 < weight @ labels < weight.sum()
            return metric(labels, scores, sample_weight=weight) if both else np.nan

        return lambda weights: np.array([one(column[units]) for column in weights.T])

    # Only the frauds' scores are thresholds that matter, so rows are counted once under the first
    # that alerts them, and a resample costs one sparse product in place of a sort.
    cuts = np.unique(-scores[labels == 1])

    def counts(label: int, side: Literal["left", "right"] = "left") -> sparse.csr_array:
        rows = labels == label
        places = np.searchsorted(cuts, -scores[rows], side), units[rows]
        return sparse.csr_array((np.ones(rows.sum()), places), shape=(len(cuts) + 1, n_units))

    fraud_counts, genuine_counts = counts(1), counts(0)
    if metric == "AUC":  # a tie is half a win
        genuine_counts = (genuine_counts + counts(0, "right")) / 2

    def from_counts(weights: np.ndarray) -> np.ndarray:
        frauds = fraud_counts @ weights
        found, false_alarms = frauds.cumsum(axis=0), (genuine_counts @ weights).cumsum(axis=0)
        if metric == "AP":
            credit = found / np.maximum(found + false_alarms, 1)
        else:
            credit = 1 - false_alarms / np.maximum(false_alarms[-1], 1)
        total = np.einsum("ij,ij->j", frauds, credit) / np.maximum(found[-1], 1)
        return np.where((found[-1] > 0) & (false_alarms[-1] > 0), total, np.nan)

    return from_counts
