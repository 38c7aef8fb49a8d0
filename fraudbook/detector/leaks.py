"""Noticing a column that was filled in once the fraud was known."""

import numpy as np
import pandas as pd

from fraudbook.features.columns import MISSING, Column, fingerprints
from fraudbook.reader.cells import NO_NAME

#: A value gives the label away if this share of its payments are fraud, and at least this many.
PURE, FEWEST = 0.95, 3
#: The share of all frauds that a column must pick out by being filled in, or else by its values.
#: The second is high because an honest column may have pure values too, as a score has at its top.
BY_PRESENCE, BY_VALUE = 0.3, 0.98
NOTHING = [
    case(word) for word in [*NO_NAME, "no", "n", "0"] for case in (str.lower, str.upper, str.title)
]


def refuse_leak(
    column: Column, values: np.ndarray, codes: np.ndarray, fraud: np.ndarray, weights: np.ndarray
) -> None:
    """Raise an error if this column alone, or its being filled in, picks out the frauds."""
    frauds = fraud * weights
    if column.is_number:
        blank = np.nan_to_num(values) == 0
    else:
        blank = np.isin(values, np.append(fingerprints(pd.Series(NOTHING)), np.uint64(MISSING)))
    unusual = codes != np.bincount(codes, weights - frauds).argmax()
    by_value = _in_pure_groups(unusual, frauds, weights)
    # A thief's own device is all fraud too, so a column with many values is not judged by them.
    if column.kind != "identifier" and codes.max() < 100:
        by_value = max(by_value, _in_pure_groups(codes, frauds, weights))
    if column.is_number:
        totals = pd.DataFrame({"frauds": frauds, "rows": weights}).groupby(values).sum().to_numpy()
        for caught, rows in (totals.cumsum(axis=0).T, totals[::-1].cumsum(axis=0).T):
            by_value = max(by_value, caught[caught >= PURE * rows].max(initial=0))
    by_presence = _in_pure_groups(blank, frauds, weights)
    if max(by_presence / BY_PRESENCE, by_value / BY_VALUE) >= frauds.sum():
        raise ValueError(
            f"The column {column.name!r} gives the label away: it alone picks out the frauds, as a "
            "chargeback's reason or date would. Drop it. If it really is known when the payment "
            f"is made, pass trusted=[{column.name!r}]."
        )


def _in_pure_groups(groups: np.ndarray, frauds: np.ndarray, weights: np.ndarray) -> float:
    caught, rows = np.bincount(groups, frauds), np.bincount(groups, weights)
    return caught[(caught >= PURE * rows) & (caught >= FEWEST)].sum()
