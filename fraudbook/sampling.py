"""Training on all of the frauds and few of the genuine rows, to make fits cheap."""

from contextlib import suppress
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import _safe_indexing
from sklearn.utils.metaestimators import available_if

from fraudbook.table import as_floats, check_labels, check_rows
from fraudbook.wrapping import WrapperClassifier, fit_options, uses_groups

Sample = tuple[np.ndarray, np.ndarray]
MAX_CATEGORIES = 20  # the screen knows a column's commonest values only, so that it stays quick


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
    both training and held-out rows. `X` may hold categories and missing values.

    >>> X = np.arange(100.0).reshape(-1, 1)
    >>> rows, weights = sample_hard_genuine(X, X[:, 0] >= 98, hard=0.05, keep=0.1)
    >>> rows[-5:].tolist(), round(float(weights.sum()))
    ([95, 96, 97, 98, 99], 100)
    """
    if not 0 <= hard <= 1:
        raise ValueError(f"hard must be a share from 0 to 1, not {hard!r}.")
    check_rows(labels=y, rows=X)
    certain = check_labels(y) == 1
    scaler = StandardScaler(with_mean=not issparse(X))
    # Newton's method converges fully, so the cut falls at the same row on every processor.
    screen = make_pipeline(scaler, LogisticRegression(solver="newton-cholesky", tol=1e-8))
    values = X if issparse(X) else _as_numbers(X)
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


class SampledClassifier(WrapperClassifier):
    """Fit `estimator` on all frauds and a sample of the genuine rows, at the true fraud rate.

    With `hard=0` the sample is a random share, `keep`, and `correct_prior` repairs the
    probabilities. With `hard` above 0 it comes from `sample_hard_genuine`. That sample is not
    random, so weights do the repair, and the estimator must accept them.

    Fraud is the label 1, True or "fraud". Of any other pair it is the rarer, with a warning.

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

    @property
    def uses_groups(self) -> bool:
        """Whether `groups` matter, which is for the estimator to say."""
        return uses_groups(self.estimator)

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Fit a copy of the estimator, `estimator_`, on a sample and its weights and groups."""
        X, labels, given, groups = self._start_fit(X, y, sample_weight, groups)
        if self.hard:
            rows, repair = sample_hard_genuine(X, labels, self.hard, self.keep, self.random_state)
            weights = repair if given is None else repair * given[rows]
        else:
            rows, repair = sample_genuine(labels, self.keep, self.random_state)
            weights = None if given is None else given[rows]
        options = fit_options(self.estimator, weights, None if groups is None else groups[rows])
        model = clone(self.estimator)
        self.estimator_ = model.fit(_safe_indexing(X, rows), labels[rows], **options)
        self._uncorrected_share = 1.0 if self.hard else 1 / repair.max()
        self.n_rows_ = len(rows)
        return self

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each of `classes_`, at the true fraud rate."""
        X = self._check_input(X)
        inflated = self.estimator_.predict_proba(X)[:, 1]
        return self._by_class(correct_prior(inflated, self._uncorrected_share))

    @available_if(lambda self: not hasattr(self.estimator, "predict_proba"))
    def decision_function(self, X: Any) -> np.ndarray:
        """Return the scores for `classes_[1]`, if there are no probabilities to correct."""
        X = self._check_input(X)
        return self.estimator_.decision_function(X) * (1 if self._fraud_column else -1)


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


def _as_numbers(X: Any) -> np.ndarray:
    """Return `X` as finite numbers, with flags for its categories and for what is missing."""
    with suppress(TypeError, ValueError):
        values = np.asarray(X, dtype=float)
        if np.isfinite(values).all():
            return values
    columns = []
    for _, column in pd.DataFrame(X).items():
        try:
            values = as_floats(column)
        except (TypeError, ValueError):
            codes = pd.factorize(column)[0] + 1
            commonest = np.argsort(-np.bincount(codes), kind="stable")[:MAX_CATEGORIES]
            columns.append(codes[:, None] == commonest)
        else:
            known = np.isfinite(values)
            typical = values[known].mean() if known.any() else 0
            columns += [values] if known.all() else [np.where(known, values, typical), known]
    return np.column_stack(columns).astype(float)
