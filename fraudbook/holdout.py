"""Splits for the ULB data, which has repeated rows and too few days for prequential folds."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import RepeatedStratifiedKFold

from fraudbook.evaluation.prequential import Fold
from fraudbook.table import check_table


def twin_folds(
    X: pd.DataFrame, y: ArrayLike, n_splits: int = 5, n_repeats: int = 1, seed: int = 0
) -> list[Fold]:
    """Return shuffled, stratified folds in which identical rows stay on one side.

    Rows count as twins when they differ in nothing but `Time`, because a model that ignores the
    clock cannot tell them apart.

    >>> X = pd.DataFrame({"V1": [1, 1, 2, 3, 4]})
    >>> [(0 in test) == (1 in test) for _, test in twin_folds(X, [0, 0, 0, 1, 1], n_splits=2)]
    [True, True]
    """
    labels = np.asarray(y)
    if len(labels) != len(X):
        raise ValueError(f"Lengths differ: {len(labels):,} labels for {len(X):,} rows.")
    # Adding zero turns -0.0 into 0.0, which would otherwise hash differently.
    inputs = X.drop(columns="Time", errors="ignore") + 0.0
    family = pd.factorize(pd.util.hash_pandas_object(inputs, index=False))[0]
    family_label = pd.Series(labels).groupby(family).max()
    splitter = RepeatedStratifiedKFold(n_splits=n_splits, n_repeats=n_repeats, random_state=seed)
    masks = (np.isin(family, test) for _, test in splitter.split(family_label, family_label))
    return [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in masks]


def random_holdout(ulb: pd.DataFrame, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return training rows and a random, stratified test fifth that shares no twin with them.

    >>> train, test = random_holdout(pd.DataFrame({"V1": range(50), "Class": [0, 1] * 25}))
    >>> len(train), len(test)
    (40, 10)
    """
    check_table(ulb, "Class")
    train, test = twin_folds(ulb.drop(columns="Class"), ulb["Class"], seed=seed)[0]
    return ulb.iloc[train], ulb.iloc[test]


def chronological_holdout(ulb: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the first four fifths by `Time`, and the last fifth. No second is cut in two.

    >>> train, test = chronological_holdout(pd.DataFrame({"Time": range(10)}))
    >>> test["Time"].tolist()
    [8, 9]
    """
    check_table(ulb, "Time")
    late = ulb["Time"] >= np.sort(ulb["Time"])[len(ulb) * 4 // 5]
    return ulb[~late], ulb[late]
