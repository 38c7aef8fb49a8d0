"""XGBoost that chooses its own number of rounds, and never on the rows that will score it."""

import json
import warnings
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd
import xgboost
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import check_is_fitted

from fraudbook.holdout import twin_folds
from fraudbook.table import check_count, check_labels, check_rows


@cache
def check_device(device: str | None) -> None:
    """Raise a `ValueError` unless XGBoost can really train on `device`, such as "cuda".

    >>> check_device("cpu")
    """
    if device in (None, "cpu"):
        return
    # Without a usable GPU, XGBoost only warns and moves to the CPU. So see where a tiny fit lands.
    with warnings.catch_warnings(record=True):
        warnings.simplefilter("always")
        booster = xgboost.train({"device": device}, xgboost.DMatrix([[0], [1]], [0, 1]), 1)
    if json.loads(booster.save_config())["learner"]["generic_param"]["device"] == "cpu":
        raise ValueError(
            f"XGBoost cannot use device={device!r} here. It needs an NVIDIA GPU, and the xgboost "
            "package in place of xgboost-cpu. To train without one, ask for device='cpu'."
        )


class EarlyStoppingClassifier(ClassifierMixin, BaseEstimator):
    """Fit an `XGBClassifier` until it stops improving on a slice of its own training rows.

    The slice is one of `slices` equal parts: the last, so pass rows in time order, or with
    `shuffle` a stratified random one that separates no twins. Boosting ends after `patience`
    rounds with no gain in the estimator's `eval_metric`, or at its `n_estimators`. `rounds_` is
    the best round, and `estimator_` the model. With `refit`, that model is fitted again on all of
    the rows, with the rounds scaled up in step with them.

    >>> X = np.random.default_rng(0).normal(size=(400, 2))
    >>> model = EarlyStoppingClassifier(xgboost.XGBClassifier(n_estimators=500), patience=5)
    >>> model.fit(X[:, :1], X.sum(axis=1) > 1).rounds_ < 50
    True
    """

    def __init__(
        self,
        estimator: xgboost.XGBClassifier,
        patience: int = 20,
        slices: int = 4,
        shuffle: bool = False,
        refit: bool = False,
        random_state: int = 0,
    ) -> None:
        self.estimator = estimator
        self.patience = patience
        self.slices = slices
        self.shuffle = shuffle
        self.refit = refit
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Find the best round. Weights count both in growing the trees and in stopping."""
        check_count("patience", self.patience)
        check_count("slices", self.slices, minimum=2)
        check_rows(labels=y, weights=sample_weight, rows=X)
        check_device(self.estimator.device)
        metrics = self.estimator.eval_metric
        for metric in metrics if isinstance(metrics, list) else [metrics]:
            if callable(metric) and getattr(metric, "__name__", "").endswith("_score"):
                raise ValueError(
                    f"XGBoost treats a function as a loss, so it would stop where {metric.__name__}"
                    " is lowest. Use a built-in eval_metric, such as 'logloss' or 'aucpr'."
                )
        labels = np.asarray(y)
        weights = None if sample_weight is None else np.asarray(sample_weight)
        if self.shuffle:
            grow, stop = twin_folds(pd.DataFrame(X), labels, self.slices, seed=self.random_state)[0]
        else:
            grow, stop = np.split(
                np.arange(len(labels)), [len(labels) - len(labels) // self.slices]
            )
        check_labels(labels[grow], "The rows that grow the trees")
        check_labels(labels[stop], "The stopping slice (try fewer slices, or shuffle=True)")
        model = clone(self.estimator).set_params(early_stopping_rounds=self.patience)
        model.fit(
            _safe_indexing(X, grow),
            labels[grow],
            sample_weight=None if weights is None else weights[grow],
            eval_set=[(_safe_indexing(X, stop), labels[stop])],
            sample_weight_eval_set=None if weights is None else [weights[stop]],
            verbose=False,
        )
        self.rounds_ = model.best_iteration + 1
        if self.refit:
            rounds = round(self.rounds_ / (1 - 1 / self.slices))
            model = clone(model).set_params(n_estimators=rounds, early_stopping_rounds=None)
            model.fit(X, labels, sample_weight=weights)
        self.estimator_ = model
        self.classes_ = model.classes_
        self.n_features_in_ = model.n_features_in_
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probabilities of genuine and of fraud."""
        check_is_fitted(self)
        return self.estimator_.predict_proba(X)

    def predict(self, X: Any) -> np.ndarray:
        """Return 1 where fraud is the likelier class."""
        return self.predict_proba(X).argmax(axis=1)
