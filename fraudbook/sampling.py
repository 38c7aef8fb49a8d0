"""Training on all of the frauds and few of the genuine rows, to make fits cheap."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import _safe_indexing
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from fraudbook.table import check_labels, check_rows

Sample = tuple[np.ndarray, np.ndarray]


def sample_genuine(y: ArrayLike, keep: float, seed: int | None = 0) -> Sample:
    """Return the positions of all frauds and a random share of the rest, with their weights.

    Each kept genuine row weighs as much as the rows that it stands for.

    >>> rows, weights = sample_genuine([1, 0, 0, 0, 0], keep=0.5)
    >>> weights.tolist()
    [1.0, 2.0, 2.0]
    """
    return _keep_and_sample(check_labels(y) == 1, keep, seed)


def sample_hard_genuine(
    X: Any, y: ArrayLike, hard: float = 0.02, keep: float = 0.03, seed: int | None = 0
) -> Sample:
    """Like `sample_genuine`, but also keep the `hard` share of rows that look most like fraud.

    A quick logistic model does the screening. It reads the labels, so never let one sample span
    both training and held-out rows.

    >>> X = np.arange(100.0).reshape(-1, 1)
    >>> rows, weights = sample_hard_genuine(X, X[:, 0] >= 98, hard=0.05, keep=0.1)
    >>> rows[-5:].tolist(), round(float(weights.sum()))
    ([95, 96, 97, 98, 99], 100)
    """
    if not 0 <= hard <= 1:
        raise ValueError(f"hard must be a share from 0 to 1, not {hard!r}.")
    certain = check_labels(y) == 1
    # Newton's method converges fully, so the cut falls at the same row on every processor.
    screen = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cholesky", tol=1e-8))
    values = np.asarray(X, dtype=float)
    suspicion = screen.fit(values, certain).decision_function(values)
    certain[np.argsort(-suspicion.round(6), kind="stable")[: round(hard * len(certain))]] = True
    return _keep_and_sample(certain, keep, seed)


def correct_prior(probability: ArrayLike, keep: float) -> np.ndarray:
    """Undo the inflation in a model that saw only a random share, `keep`, of the genuine rows.

    >>> float(correct_prior(0.5, keep=0.25))
    0.2
    """
    _check_keep(keep)
    inflated = np.asarray(probability, dtype=float)
    return keep * inflated / (keep * inflated + (1 - inflated))


class SampledClassifier(ClassifierMixin, BaseEstimator):
    """Fit `estimator` on all frauds and a sample of the genuine rows, at the true fraud rate.

    With `hard=0` the sample is a random share, `keep`, and `correct_prior` repairs the
    probabilities. With `hard` above 0 it comes from `sample_hard_genuine`. That sample is not
    random, so weights do the repair, and the estimator must accept them. Labels are 0 and 1.

    >>> X = np.arange(100.0).reshape(-1, 1)
    >>> SampledClassifier(LogisticRegression(), keep=0.1).fit(X, X[:, 0] >= 90).n_rows_
    19
    """

    def __init__(
        self, estimator: Any, keep: float = 0.1, hard: float = 0.0, random_state: int | None = 0
    ) -> None:
        self.estimator = estimator
        self.keep = keep
        self.hard = hard
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Draw the sample and fit a copy of the estimator on it, as `estimator_`."""
        labels = check_labels(y)
        check_rows(labels=labels, rows=X)
        if self.hard:
            rows, weights = sample_hard_genuine(X, labels, self.hard, self.keep, self.random_state)
            options = _weight_options(self.estimator, weights)
        else:
            rows, weights = sample_genuine(labels, self.keep, self.random_state)
            options = {}
        self.estimator_ = clone(self.estimator).fit(
            _safe_indexing(X, rows), labels[rows], **options
        )
        self._uncorrected_share = 1.0 if self.hard else 1 / weights.max()
        self.classes_ = np.array([0, 1])
        self.n_features_in_ = np.shape(X)[1]
        self.n_rows_ = len(rows)
        return self

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probabilities of genuine and of fraud, at the true fraud rate."""
        check_is_fitted(self)
        fraud = correct_prior(self.estimator_.predict_proba(X)[:, 1], self._uncorrected_share)
        return np.column_stack([1 - fraud, fraud])

    @available_if(lambda self: not hasattr(self.estimator, "predict_proba"))
    def decision_function(self, X: Any) -> np.ndarray:
        """Return the scores of an estimator that has no probabilities to correct."""
        check_is_fitted(self)
        return self.estimator_.decision_function(X)

    def predict(self, X: Any) -> np.ndarray:
        """Return 1 where fraud is the likelier class, or the decision function is positive."""
        if hasattr(self, "predict_proba"):
            return self.predict_proba(X).argmax(axis=1)
        return (self.decision_function(X) > 0).astype(int)


def _check_keep(keep: float) -> None:
    if not 0 < keep <= 1:
        raise ValueError(f"keep must be a share above 0 and at most 1, not {keep!r}.")


def _keep_and_sample(certain: np.ndarray, keep: float, seed: int | None) -> Sample:
    _check_keep(keep)
    weights = certain.astype(float)
    rest = np.flatnonzero(~certain)
    if len(rest):
        size = max(1, round(keep * len(rest)))
        weights[np.random.default_rng(seed).choice(rest, size, replace=False)] = len(rest) / size
    rows = np.flatnonzero(weights)
    return rows, weights[rows]


def _weight_options(estimator: Any, weights: np.ndarray) -> dict[str, np.ndarray]:
    """Address the weights to the estimator, or to every step of a pipeline that takes them."""
    steps = estimator.steps if isinstance(estimator, Pipeline) else [("", estimator)]
    if not has_fit_parameter(steps[-1][1], "sample_weight"):
        raise ValueError(f"{type(steps[-1][1]).__name__} takes no sample weights, so use hard=0.")
    return {
        f"{name}__sample_weight" if name else "sample_weight": weights
        for name, step in steps
        if hasattr(step, "fit") and has_fit_parameter(step, "sample_weight")
    }
