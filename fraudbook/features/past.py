"""Exact sums, means and ages over each payment's past, which the general features are made of."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fraudbook.features.history import History, counts_before

Named = Iterator[tuple[str, np.ndarray]]
#: Sums are kept in these steps of an amount, and of a *size*: the inverse hyperbolic sine of a
#: number, which is like its logarithm but allows for zero and below.
CENTS, FINE = 1e4, 2.0**24


class Past:
    """Each row's earlier payments with the same `key`, in the `days` before it."""

    def __init__(self, table: pd.DataFrame, days: float) -> None:
        self.table, self.history = table, History(table, "key")
        self.start, self.now = self.history.edge(days), self.history.now
        self.count = self.now - self.start
        self._ticks = self["time"].astype("datetime64[us]").view(np.int64)

    def __getitem__(self, column: str) -> np.ndarray:
        return self.history.arrange(self.table[column].to_numpy())

    def total(
        self, whole_numbers: np.ndarray, start: np.ndarray, stop: np.ndarray | None = None
    ) -> np.ndarray:
        """Return the sum over each row's slice, which by default stops before its own moment."""
        before = counts_before(whole_numbers)
        return before[self.now if stop is None else stop] - before[start]

    def mean(
        self, values: np.ndarray, start: np.ndarray, stop: np.ndarray | None = None
    ) -> np.ndarray:
        """Return the mean of sizes over each row's slice, or NaN if it holds none."""
        known = ~np.isnan(values)
        total = self.total(whole(np.where(known, values, 0), FINE), start, stop)
        return share_of(total / FINE, self.total(known, start, stop))

    def previous(self, values: np.ndarray, steps: int = 1) -> np.ndarray:
        """Return an earlier payment's size, or the mean if several came at that moment."""
        start = self.now
        for _ in range(steps):
            stop, start = start, np.where(start > self.start, self.now[start - 1], start)
        return self.mean(values, start, stop)

    def days_since(self, position: np.ndarray, found: np.ndarray) -> np.ndarray:
        """Return the age of the row at `position`, or NaN where none was `found`."""
        return np.where(
            found, (self._ticks - self._ticks.take(position, mode="clip")) / 86_400e6, np.nan
        )


def whole(values: np.ndarray, steps: float) -> np.ndarray:
    """Count values in whole steps. A running total may wrap round, and a difference is exact."""
    return np.rint(np.minimum(values, 1e12) * steps).astype(np.int64)


def share_of(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Divide, giving NaN where there is nothing to divide by."""
    return np.divide(top, bottom, out=np.full(len(top), np.nan), where=bottom > 0)
