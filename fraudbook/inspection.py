"""Which features a fitted model leans on."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.metrics import average_precision_score

from fraudbook.evaluation import fraud_scores
from fraudbook.models import SPACES
from fraudbook.sampling import sample_genuine
from fraudbook.table import check_count, check_labels, check_rows

#: Each tuned model's two most important baseline features, which chapter 10 checks.
TOP_FEATURES = {
    **dict.fromkeys(SPACES, ("amount", "terminal_risk_7d")),
    "XGBoost": ("amount", "card_mean_30d"),
    "naive Bayes": ("terminal_risk_1d", "terminal_risk_7d"),
}
HARD = 0.01  # the share of genuine rows, from the top of the model's list, that is always scored
MIN_SAMPLE = 1_500  # a smaller sample misses the false alarms that a shuffle sets off


def shuffle_importance(
    model: Any,
    X: pd.DataFrame,
    y: ArrayLike,
    groups: Mapping[str, Sequence[str]] | None = None,
    n_repeats: int = 3,
    keep: float = 0.03,
    seed: int = 0,
) -> pd.DataFrame:
    """Return the AP that a fitted model loses when each column is shuffled, one row a repeat.

    Pass rows that the model did not train on. `groups` names sets of columns to shuffle together.
    For speed it scores the frauds, the top of the model's list, and a weighted share `keep` of the
    other rows, or 1,500 of them if that is more. Their new values come from all of `X`,
    because the sample is rich in fraud. Every repeat scores the same sample, so the spread of the
    repeats shows the luck of the shuffle alone. `keep=1` scores every row.

    >>> from sklearn.tree import DecisionTreeClassifier
    >>> X = pd.DataFrame({"amount": np.arange(500.0), "night": [0, 1] * 250})
    >>> model = DecisionTreeClassifier().fit(X[::3], X["amount"][::3] > 450)
    >>> (shuffle_importance(model, X, X["amount"] > 450).mean() > 0).to_dict()
    {'amount': True, 'night': False}
    """
    check_count("n_repeats", n_repeats)
    if not isinstance(X, pd.DataFrame):
        raise ValueError(f"X must be a DataFrame with named columns, not {type(X).__name__}.")
    check_rows(labels=y, rows=X, same_index=True)
    labels = check_labels(y)
    groups = {name: [name] for name in X} if groups is None else groups
    for name, columns in groups.items():
        if isinstance(columns, str) or not len(columns) or not set(columns) <= set(X):
            raise ValueError(f"The group {name!r} must be a list of X's columns, not {columns!r}.")

    scores = fraud_scores(model, X)
    certain = labels == 1
    genuine = np.flatnonzero(~certain)
    hardest = np.argsort(-scores[genuine].round(9), kind="stable")[: int(HARD * len(genuine))]
    certain[genuine[hardest]] = True
    if 0 < keep < 1:
        keep = min(1, max(keep, MIN_SAMPLE / (~certain).sum()))
    rows, weights = sample_genuine(certain, keep, seed)

    def ap(values: np.ndarray) -> float:
        return average_precision_score(labels[rows], values, sample_weight=weights)

    rng = np.random.default_rng(seed)
    sample, intact = X.iloc[rows], ap(scores[rows])
    drops: dict[str, list[float]] = {name: [] for name in groups}
    for _ in range(n_repeats):
        donors = X.iloc[rng.permutation(len(X))[rows]].set_axis(sample.index)
        for name, columns in groups.items():
            shuffled = sample.copy()
            shuffled[list(columns)] = donors[list(columns)]
            drops[name].append(intact - ap(fraud_scores(model, shuffled)))
    return pd.DataFrame(drops).rename_axis("repeat")
