"""Splits for the ULB data, which has repeated rows and too few days for prequential folds."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fraudbook.evaluation.folds import grouped_folds
from fraudbook.evaluation.prequential import Fold
from fraudbook.table import check_table
from fraudbook.ulb import CLOCK, LABEL, twin_groups


def twin_folds(
    X: pd.DataFrame, y: ArrayLike, n_splits: int = 5, n_repeats: int = 1, seed: int = 0
) -> list[Fold]:
    """Return shuffled, stratified folds in which twins, as `twin_groups` finds them, stay together.

    >>> X = pd.DataFrame({"V1": [1, 1, 2, 3, 4]})
    >>> [(0 in test) == (1 in test) for _, test in twin_folds(X, [0, 0, 0, 1, 1], n_splits=2)]
    [True, True]
    """
    return grouped_folds(twin_groups(X), y, n_splits, n_repeats, seed)


def random_holdout(ulb: pd.DataFrame, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return training rows and a random, stratified test fifth that shares no twin with them.

    >>> train, test = random_holdout(pd.DataFrame({"V1": range(50), "Class": [0, 1] * 25}))
    >>> len(train), len(test)
    (40, 10)
    """
    check_table(ulb, LABEL)
    train, test = twin_folds(ulb, ulb[LABEL], seed=seed)[0]
    return ulb.iloc[train], ulb.iloc[test]


def chronological_holdout(ulb: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the first four fifths by `Time`, and the last fifth. No second is cut in two.

    >>> train, test = chronological_holdout(pd.DataFrame({"Time": range(10)}))
    >>> test["Time"].tolist()
    [8, 9]
    """
    check_table(ulb, CLOCK)
    late = ulb[CLOCK] >= np.sort(ulb[CLOCK])[len(ulb) * 4 // 5]
    return ulb[~late], ulb[late]
