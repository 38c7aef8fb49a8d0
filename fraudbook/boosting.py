"""XGBoost that chooses its own number of rounds, and never on the rows that will score it."""

import json
import warnings
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd
import xgboost
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import clone
from sklearn.utils import _safe_indexing
from xgboost.callback import EarlyStopping

from fraudbook.evaluation.folds import grouped_folds
from fraudbook.table import check_count, check_labels, identical_rows
from fraudbook.wrapping import WrapperClassifier, has_categories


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
            f"XGBoost cannot use device={device!r} here. It needs an NVIDIA GPU, and a build of "
            "xgboost with CUDA. To train without one, ask for device='cpu'."
        )


class EarlyStoppingClassifier(WrapperClassifier):
    """Fit an `XGBClassifier` until it stops improving on a slice of its own training rows.

    The slice is one of `slices` equal parts: the last, so pass rows in time order, or with
    `shuffle` a stratified random one that keeps each of `fit`'s `groups` whole. Without groups,
    wholly identical rows stay together. Boosting ends after `patience` rounds with no gain in the
    estimator's `eval_metric`, or at its `n_estimators`. `rounds_` is the best round, and
    `estimator_` the model, which holds no later trees. With `refit`, that model is fitted again on
    all of the rows, with the rounds scaled up in step with them. Labels are read as in
    `SampledClassifier`.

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

    @property
    def uses_groups(self) -> bool:
        """Whether `groups` matter. The last slice is cut by time alone."""
        return self.shuffle

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Find the best round. Weights count both in growing the trees and in stopping."""
        check_count("patience", self.patience)
        check_count("slices", self.slices, minimum=2)
        check_device(self.estimator.device)
        metrics = self.estimator.eval_metric
        for metric in metrics if isinstance(metrics, list) else [metrics]:
            if callable(metric) and getattr(metric, "__name__", "").endswith("_score"):
                raise ValueError(
                    f"XGBoost treats a function as a loss, so it would stop where {metric.__name__}"
                    " is lowest. Use a built-in eval_metric, such as 'logloss' or 'aucpr'."
                )
        X, labels, weights, groups = self._start_fit(X, y, sample_weight, groups)
        grow, stop = self._split(X, labels, groups)
        check_labels(labels[grow], "The rows that grow the trees")
        check_labels(labels[stop], "The stopping slice (try fewer slices, or shuffle=True)")
        data = {
            "X": _safe_indexing(X, grow),
            "y": labels[grow],
            "sample_weight": None if weights is None else weights[grow],
            "eval_set": [(_safe_indexing(X, stop), labels[stop])],
            "sample_weight_eval_set": None if weights is None else [weights[stop]],
        }
        # Cutting trees off a booster can lose the codes of its categories, and so spoil its scores.
        regrow = has_categories(X) if isinstance(X, pd.DataFrame) else hasattr(X, "columns")
        model = self._boost(data, cut=not regrow and self.estimator.booster != "gblinear")
        self.rounds_ = model.best_iteration + 1
        if self.refit:
            rounds = round(self.rounds_ / (1 - 1 / self.slices))
            model = clone(model).set_params(n_estimators=rounds)
            model.fit(X, labels, sample_weight=weights)
        elif regrow:
            history = model.evals_result()
            model = self._boost(data, cut=False, n_estimators=self.rounds_)
            model.evals_result_ = history
        self.estimator_ = model
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each of `classes_`."""
        X = self._check_input(X)
        return self._by_class(self.estimator_.predict_proba(X)[:, 1])

    def _boost(self, data: dict[str, Any], cut: bool, **settings: Any) -> xgboost.XGBClassifier:
        model = clone(self.estimator).set_params(early_stopping_rounds=None, **settings)
        callbacks = model.callbacks
        model.callbacks = [*(callbacks or ()), EarlyStopping(rounds=self.patience, save_best=cut)]
        model.fit(**data, verbose=False)
        model.callbacks = callbacks  # a spent stopper would spoil any later fit
        return model

    def _split(self, X: Any, labels: np.ndarray, groups: Any) -> tuple[np.ndarray, np.ndarray]:
        if not self.shuffle:
            rows, cut = np.arange(len(labels)), len(labels) - len(labels) // self.slices
            return rows[:cut], rows[cut:]
        if groups is None and issparse(X):
            rows_apart = X.tolil()
            groups = list(map(str, zip(rows_apart.rows, rows_apart.data, strict=True)))
        elif groups is None:
            groups = identical_rows(X)
        return grouped_folds(groups, labels, self.slices, seed=self.random_state)[0]
