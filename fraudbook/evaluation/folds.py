"""Folds as positions: the check that any `cv` passes, and folds that keep groups whole."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import RepeatedStratifiedKFold, check_cv

from fraudbook.evaluation.prequential import NO_DATES, Fold, PrequentialSplit
from fraudbook.table import check_rows, group_codes


def check_folds(
    cv: Any, X: Any, y: ArrayLike, groups: ArrayLike | None = None, classifier: bool = True
) -> list[Fold]:
    """Return the training and held-out positions of any `cv` that scikit-learn accepts."""
    if isinstance(cv, PrequentialSplit):
        raise ValueError(NO_DATES)
    labels = np.asarray(y)
    rows = np.arange(len(labels))  # turns a fold given as true-or-false flags into positions
    splits = check_cv(cv, y, classifier=classifier).split(X, y, groups)
    try:
        folds = [(rows[train], rows[test]) for train, test in splits]
    except IndexError as error:
        raise ValueError(f"cv's folds must be positions in X's {len(rows):,} rows.") from error
    if not folds:
        raise ValueError("cv gave no folds. A generator serves one fit: pass a list to refit.")
    if classifier and any(len(pd.unique(labels[part])) < 2 for fold in folds for part in fold):
        raise ValueError("A fold has only one class on one side. Use fewer or larger folds.")
    return folds


def grouped_folds(
    groups: ArrayLike, y: ArrayLike, n_splits: int, n_repeats: int = 1, seed: int = 0
) -> list[Fold]:
    """Return shuffled, stratified folds that never part two rows of one group."""
    check_rows(labels=y, groups=groups)
    codes = group_codes(groups)
    group_label = pd.Series(np.asarray(y)).groupby(codes).max()
    splitter = RepeatedStratifiedKFold(n_splits=n_splits, n_repeats=n_repeats, random_state=seed)
    masks = (np.isin(codes, test) for _, test in splitter.split(group_label, group_label))
    return [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in masks]
