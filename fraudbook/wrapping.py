"""What every estimator or search that wraps another model must hand on to it."""

import warnings
from inspect import getfullargspec, unwrap
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import InputTags, Tags, get_tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, has_fit_parameter, validate_data

from fraudbook.table import check_rows


def input_tags(estimator: Any) -> InputTags:
    """Return the kinds of input that `estimator` may accept."""
    if isinstance(estimator, Pipeline) or not hasattr(estimator, "__sklearn_tags__"):
        # A pipeline's tags do not say that it imputes or encodes, so let it refuse for itself.
        return InputTags(allow_nan=True, sparse=True)
    tags = get_tags(estimator).input_tags
    return InputTags(allow_nan=tags.allow_nan, sparse=tags.sparse)


def has_categories(X: Any) -> bool:
    """Say whether `X` is a frame that an array of numbers cannot stand in for."""
    return isinstance(X, pd.DataFrame) and not all(map(pd.api.types.is_numeric_dtype, X.dtypes))


def uses_groups(estimator: Any) -> bool:
    """Say whether groups can change the fit of `estimator`, or of a step in it."""
    if isinstance(estimator, Pipeline):
        return any(uses_groups(step) for _, step in estimator.steps)
    return getattr(estimator, "uses_groups", has_fit_parameter(estimator, "groups"))


def fit_options(estimator: Any, weights: Any = None, groups: Any = None) -> dict[str, Any]:
    """Address the rows' weights and groups to `estimator`, or to each step that takes them."""
    if isinstance(estimator, Pipeline):
        options = {}
        for name, step in estimator.steps:
            weighted = step is estimator[-1] or has_fit_parameter(step, "sample_weight")
            for option, value in fit_options(step, weights if weighted else None, groups).items():
                options[f"{name}__{option}"] = value
        return options
    options = {"groups": groups} if groups is not None and uses_groups(estimator) else {}
    if weights is None:
        return options
    if has_fit_parameter(estimator, "sample_weight") or getfullargspec(unwrap(estimator.fit)).varkw:
        return options | {"sample_weight": weights}
    raise ValueError(
        f"{type(estimator).__name__} takes no sample weights. "
        "SampledClassifier with hard=0 samples without them."
    )


class WrapperClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """A classifier of two classes, whose `estimator` is always taught that 1 means fraud."""

    estimator: Any
    _fraud_column = 1  # where fraud is in `classes_`, unless the labels say otherwise

    def predict(self, X: Any) -> np.ndarray:
        """Return the likelier class, or the one that the decision function favours."""
        if hasattr(self, "predict_proba"):
            chosen = self.predict_proba(X).argmax(axis=1)
        else:
            chosen = (self.decision_function(X) > 0).astype(int)
        return self.classes_[chosen]

    def _start_fit(self, X: Any, y: ArrayLike, weights: Any, groups: Any) -> tuple[Any, ...]:
        """Learn the columns and classes. Return the arguments as arrays, with labels of 0 and 1."""
        X, labels = self._check_input(X, reset=True), column_or_1d(y, warn=True)
        weights, groups = (None if part is None else np.asarray(part) for part in (weights, groups))
        check_rows(labels=labels, weights=weights, groups=groups, rows=X)
        if weights is not None and (weights.ndim != 1 or not weights.any()):
            raise ValueError("sample_weight must be one number a row, and not all zero.")
        if pd.isna(labels).any():
            raise ValueError("y has missing values. Drop rows with no label yet.")
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError(
                "Only binary classification is supported: y must hold both fraud and genuine "
                f"labels, not {len(self.classes_)} class(es) or continuous values."
            )
        self._fraud_column = _find_fraud(self.classes_, codes)
        return X, (codes == self._fraud_column).astype(int), weights, groups

    def _check_input(self, X: Any, reset: bool = False) -> Any:
        if not reset:
            check_is_fitted(self)
        finite = not input_tags(self.estimator).allow_nan
        dtype = None if isinstance(self.estimator, Pipeline) else "numeric"  # it may encode text
        options = {"accept_sparse": "csr", "dtype": dtype, "ensure_all_finite": finite}
        # A frame passes untouched, so that the estimator sees its names and categories.
        is_frame = hasattr(X, "columns")
        return validate_data(self, X, reset=reset, skip_check_array=is_frame, **options)

    def _by_class(self, fraud: np.ndarray) -> np.ndarray:
        return np.column_stack([1 - fraud, fraud] if self._fraud_column else [fraud, 1 - fraud])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = input_tags(self.estimator)
        tags.classifier_tags.multi_class = False
        return tags


def _find_fraud(classes: np.ndarray, codes: np.ndarray) -> int:
    names = [str(name).lower().removesuffix(".0") for name in classes]
    if names in (["0", "1"], ["false", "true"]):
        return 1
    if "fraud" in names:
        return names.index("fraud")
    rarer = int(codes.mean() <= 0.5)
    warnings.warn(
        f"Taking the rarer label, {classes[rarer]}, to mean fraud. To be sure, label fraud 1 and "
        "genuine payments 0.",
        stacklevel=4,
    )
    return rarer
