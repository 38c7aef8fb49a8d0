"""Noticing a column that was filled in once the fraud was known."""

import re

import numpy as np
import pandas as pd

from fraudbook.features.columns import MISSING, Column, Plain, fingerprints
from fraudbook.reader.cells import NO_NAME

#: Payments give the label away if this share of them is fraud, or the second share if the column's
#: name is itself a warning.
PURE, PURE_IF_NAMED = 0.95, 0.5
AFTER_THE_EVENT = re.compile(r"(?i)charge.?back|dispute")
#: The share of all frauds that a column must pick out: by being filled in, by one value, by a
#: threshold, or by many values. They rise because honest columns have some pure values too.
BY_PRESENCE, BY_ONE_VALUE, BY_THRESHOLD, BY_VALUES = 0.3, 0.6, 0.9, 0.98
#: Fewer frauds than this may be pure by chance, and count only if they are nearly all the frauds.
CONVINCING = 10
NOTHING = [
    case(word) for word in [*NO_NAME, "no", "n", "0"] for case in (str.lower, str.upper, str.title)
]


def refuse_leak(column: Column, values: np.ndarray, codes: np.ndarray, plain: Plain) -> None:
    """Raise an error if this column alone picks out the frauds. `codes` number its values."""
    weights = plain["weight"]
    frauds = plain["fraud"] * weights
    purity = PURE_IF_NAMED if AFTER_THE_EVENT.search(column.name) else PURE

    def pure(groups: np.ndarray) -> np.ndarray:
        caught, rows = np.bincount(groups, frauds), np.bincount(groups, weights)
        return caught * (caught >= purity * rows) * (caught >= 3)

    if column.is_number:
        blank = np.nan_to_num(values) == 0
    else:
        blank = np.isin(values, np.append(fingerprints(pd.Series(NOTHING)), np.uint64(MISSING)))
    # The commonest value among genuine payments may be another way to write nothing.
    usual = codes == np.bincount(codes, weights - frauds).argmax()
    found = {BY_PRESENCE: max(pure(blank).max(), pure(usual).max())}
    # A thief's own device is all fraud too, so a column with many values is not judged by them.
    if column.kind != "identifier" and codes.max() < 100:
        found |= {BY_ONE_VALUE: pure(codes).max(), BY_VALUES: pure(codes).sum()}
    # The amount in another currency is no leak, even where only large amounts are fraud.
    if column.is_number and not follows(values, plain["value"]):
        totals = pd.DataFrame({"frauds": frauds, "rows": weights}).groupby(values).sum().to_numpy()
        caught, rows = np.vstack([totals.cumsum(axis=0), totals[::-1].cumsum(axis=0)]).T
        found[BY_THRESHOLD] = caught[caught >= purity * rows].max(initial=0)
    fewest = min(CONVINCING, 0.9 * frauds.sum())
    if any(count >= max(share * frauds.sum(), fewest) for share, count in found.items()):
        raise ValueError(
            f"The column {column.name!r} gives the label away: it alone picks out the frauds, as a "
            "chargeback's reason or date would. Drop it. If it really is known when the payment "
            f"is made, pass trusted=[{column.name!r}]."
        )


def follows(values: np.ndarray, other: np.ndarray) -> bool:
    """Tell whether numbers rise or fall with others, almost rank for rank."""
    ranks = pd.DataFrame({"values": values, "other": other}).dropna().rank()
    return len(ranks) > 2 and abs(ranks.corr().iloc[0, 1]) > 0.9
