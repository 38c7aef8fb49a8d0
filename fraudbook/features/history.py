"""Time windows over each card's or terminal's own payments, without a loop over either."""

from functools import cached_property

import numpy as np
import pandas as pd

from fraudbook.table import instants


class History:
    """A table's rows laid out by identifier and then by time, so that a window is a slice.

    The table comes from `plain_columns`, in any order. Everything that the methods take or return
    is in the new layout: `arrange` brings a column in, and `restore` takes a result back.

    An identifier's rows with the same time and the same `sequence`, or none, make one *moment*.
    Nothing says which of them came first, so none is in another's past. Every slice starts and
    stops between moments, which keeps the table's own order out of every feature.
    """

    def __init__(self, table: pd.DataFrame, identifier: str) -> None:
        codes, times = pd.factorize(table[identifier], size_hint=1024)[0], instants(table["time"])
        sequence = table["sequence"].to_numpy() if "sequence" in table else None
        by_time = np.lexsort([times] if sequence is None else [sequence, times])
        self._times = times[by_time]
        size, sizes = len(codes), np.bincount(codes)
        # NumPy sorts narrow integers in linear time.
        narrow = codes.astype(np.min_scalar_type(len(sizes)))
        self._ranks = np.argsort(narrow[by_time], kind="stable")
        self._codes = np.repeat(np.arange(len(sizes)), sizes)
        # Keys hold a row's rank in time, not the time itself, so they cannot overflow.
        self._first_key = self._codes * size
        self._keys = self._first_key + self._ranks
        self._order = by_time[self._ranks]
        self._places = np.empty(size, dtype=np.intp)
        self._places[self._order] = self._positions = np.arange(size)
        #: Where each row's identifier begins.
        self.first = np.repeat(np.cumsum(sizes) - sizes, sizes)
        self._sort_keys = [times] if sequence is None else [times, sequence]

    @cached_property
    def now(self) -> np.ndarray:
        """Where each row's moment begins, and so where its past stops."""
        begins = self.first == self._positions
        for key in map(self.arrange, self._sort_keys):
            begins[1:] |= key[1:] != key[:-1]
        return np.maximum.accumulate(self._positions * begins)

    @cached_property
    def after_now(self) -> np.ndarray:
        """Where each row's moment ends."""
        return self.now + np.bincount(self.now)[self.now]

    def arrange(self, column: np.ndarray) -> np.ndarray:
        """Bring values from the table's order into this layout."""
        return column[self._order]

    def restore(self, values: np.ndarray) -> np.ndarray:
        """Take values from this layout back to the table's order."""
        return values[self._places]

    def edge(self, days_ago: int) -> np.ndarray:
        """Return where each row's history passes the instant `days_ago` before it.

        The slice `edge(a):edge(b)` is the window (t - a, t - b]. At 0 the edge stops before the
        row's own second, so that a window of labels never holds the row's own.
        """
        if days_ago:
            limits = (self._times - np.timedelta64(days_ago, "D")).view(np.int64) + 1
        else:
            limits = self._times.astype("datetime64[s]").astype(self._times.dtype).view(np.int64)
        ranks = self._count_below(self._times.view(np.int64), limits)
        return self._count_below(self._keys, self._first_key + ranks[self._ranks])

    def _count_below(self, values: np.ndarray, limits: np.ndarray) -> np.ndarray:
        """`searchsorted` for limits that are sorted too, where a stable sort is a linear merge."""
        merged = np.argsort(np.concatenate([limits, values]), kind="stable")
        counts = np.flatnonzero(merged < len(limits))
        counts -= self._positions
        return counts

    def running(self, values: np.ndarray) -> np.ndarray:
        """Return running totals for `total`.

        They restart at each identifier, so not even a rounding error crosses from another's rows.
        """
        # Rounding depends on the order of a sum, so within a moment the smallest value goes first.
        shared = np.flatnonzero(self.after_now - self.now > 1)
        values = values.copy()
        values[shared] = values[shared][np.lexsort([values[shared], self.now[shared]])]
        return pd.Series(values, copy=False).groupby(self._codes, sort=False).cumsum().to_numpy()

    def total(self, running: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """Return the sum of each row's history before `stop`. A window is a difference of two."""
        return np.where(stop > self.first, running[stop - 1], 0)


def counts_before(flags: np.ndarray) -> np.ndarray:
    """Return how many flags come before each position, so that a slice's count is a difference."""
    return np.append(0, np.cumsum(flags))


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Divide, giving 0 where there is nothing to divide by."""
    return np.divide(top, bottom, out=np.zeros(len(top)), where=bottom != 0)
