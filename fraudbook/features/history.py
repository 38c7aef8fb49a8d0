"""Time windows over each card's or terminal's own payments, without a loop over either."""

from typing import Any

import numpy as np
import pandas as pd

from fraudbook.table import instants, may_be_rounded, ties


class History:
    """A table's rows laid out by identifier and then by time, so that a window is a slice.

    The table comes from `plain_columns`, in any order. Everything that the methods take or return
    is in the new layout: `arrange` brings a column in, and `restore` takes a result back.

    An identifier's rows with the same time go by `sequence`, and then, if the clock is exact, by
    `amount`. Those still level make one *moment*, and none of them is in another's past. Every
    slice starts and stops between moments, which keeps the table's own order out of every feature.
    """

    def __init__(self, table: pd.DataFrame, identifier: str) -> None:
        codes, times = table[identifier].to_numpy(), instants(table["time"])
        by_time = np.argsort(times, kind="stable")
        self._times, self._unit = times[by_time], table["time"].dt.unit
        size, sizes = len(codes), np.bincount(codes)
        # NumPy sorts narrow integers in linear time.
        narrow = codes.astype(np.min_scalar_type(len(sizes)))
        self._ranks = np.argsort(narrow[by_time], kind="stable")
        self._codes = np.repeat(np.arange(len(sizes)), sizes)
        # Keys hold a row's rank in time, not the time itself, so they cannot overflow.
        self._first_key = self._codes * size
        self._keys = self._first_key + self._ranks
        self._order = by_time[self._ranks]
        self._positions = np.arange(size)
        #: Where each row's identifier begins.
        self.first = np.repeat(np.cumsum(sizes) - sizes, sizes)
        #: Where each row's moment begins, and so where its past stops; and where the moment ends.
        self.now, self.after_now = self._positions.copy(), self._positions + 1
        self._settle_ties(table)
        self._places = np.empty(size, dtype=np.intp)
        self._places[self._order] = self._positions

    def _settle_ties(self, table: pd.DataFrame) -> None:
        times = self._times[self._ranks]
        repeats = (times[1:] == times[:-1]) & (self._codes[1:] == self._codes[:-1])
        self._tied = tied = ties(repeats)
        rows = self._order[tied]
        keys = [self._codes[tied], times[tied]]
        if "sequence" in table:
            keys.append(table["sequence"].to_numpy()[rows])
        if "amount" in table:
            # On a rounded clock, any guess at the order could put a later payment in the past.
            keys.append(np.where(may_be_rounded(times[tied]), 0, table["amount"].to_numpy()[rows]))
        order = np.lexsort(keys[::-1])
        self._order[tied] = rows[order]
        changes = np.any([key[order][1:] != key[order][:-1] for key in keys], axis=0)
        moment = np.append(0, np.cumsum(changes))[: len(tied)]
        self.now[tied] = tied[np.searchsorted(moment, moment)]
        self.after_now[tied] = self.now[tied] + np.bincount(moment)[moment]

    def arrange(self, column: np.ndarray) -> np.ndarray:
        """Bring values from the table's order into this layout."""
        return column[self._order]

    def restore(self, values: np.ndarray) -> np.ndarray:
        """Take values from this layout back to the table's order."""
        return values[self._places]

    def rows(self, positions: np.ndarray) -> np.ndarray:
        """Return where these positions are in the table."""
        return self._order[positions]

    def times(self, positions: np.ndarray) -> np.ndarray:
        """Return the instants of these positions."""
        return self._times[self._ranks[positions]]

    def reach(self, positions: np.ndarray, moments: np.ndarray) -> np.ndarray:
        """Return where the history of each of `positions` reaches the matching instant."""
        ranks = np.searchsorted(self._times, moments)
        return np.searchsorted(self._keys, self._first_key[positions] + ranks)

    def edge(self, days_ago: float) -> np.ndarray:
        """Return where each row's history passes the instant `days_ago` before it.

        The slice `edge(a):edge(b)` is the window (t - a, t - b]. At 0 the edge stops before the
        row's own second, so that a window of labels never holds the row's own.
        """
        if days_ago:
            wait = np.timedelta64(round(days_ago * 86_400), "s") // np.timedelta64(1, self._unit)
            limits = self._times.view(np.int64) - (wait - 1)
        else:
            limits = self._times.astype("datetime64[s]").astype(self._times.dtype).view(np.int64)
        ranks = self._count_below(self._times.view(np.int64), limits)
        return self._count_below(self._keys, self._first_key + ranks[self._ranks])

    def _count_below(self, values: np.ndarray, limits: np.ndarray) -> np.ndarray:
        """`searchsorted` for limits that are sorted too, where sorting both together is quicker."""
        lowest, size = min(limits[0], values[0]), len(limits)
        # The last bit marks the values, and the narrowest type that holds the rest is quickest.
        merged = np.empty(2 * size, np.min_scalar_type(2 * (int(values[-1]) - int(lowest)) + 1))
        merged[:size], merged[size:] = limits - lowest, values - lowest
        merged <<= 1
        merged[size:] |= 1
        merged.sort()
        counts = np.flatnonzero(merged & 1 == 0)
        counts -= self._positions
        return counts

    def matches(self, codes: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return how many of each row's past, from `start`, share its code, and the first one."""
        order = np.argsort(codes.astype(np.min_scalar_type(codes.max())), kind="stable")
        base = codes[order] * len(codes)
        keys = base + order
        lowest = self._count_below(keys, base + start[order])
        counts, first = np.empty_like(order), np.empty_like(order)
        counts[order] = self._count_below(keys, base + self.now[order]) - lowest
        first[order] = order[lowest]
        return counts, first

    def others(self, codes: np.ndarray, start: np.ndarray) -> np.ndarray:
        """Return how many different codes each row's past holds from `start`, its own apart."""
        order = np.argsort(codes.astype(np.min_scalar_type(codes.max())), kind="stable")
        repeats = codes[order[1:]] == codes[order[:-1]]
        # A row stands for its code once the one before it with that code has left the window.
        leaves = np.cumsum(np.bincount(start, minlength=len(codes)))
        enters = self.after_now.copy()
        later, earlier = order[1:][repeats], order[:-1][repeats]
        enters[later] = np.maximum(enters[later], leaves[earlier])
        return count_spans(enters, leaves, len(codes)) - (self.matches(codes, start)[0] > 0)

    def running(self, values: np.ndarray) -> np.ndarray:
        """Return running totals for `total`.

        They restart at each identifier, so not even a rounding error crosses from another's rows.
        """
        # Rounding depends on the order of a sum, so within a moment the smallest value goes first.
        tied, values = self._tied, values.copy()
        values[tied] = values[tied][np.lexsort([values[tied], self.now[tied]])]
        return pd.Series(values, copy=False).groupby(self._codes, sort=False).cumsum().to_numpy()

    def total(self, running: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """Return the sum of each row's history before `stop`. A window is a difference of two."""
        return np.where(stop > self.first, running[stop - 1], 0)


def counts_before(flags: np.ndarray) -> np.ndarray:
    """Return how many flags come before each position, so that a slice's count is a difference."""
    return np.append(0, np.cumsum(flags))


def count_spans(starts: np.ndarray, stops: np.ndarray, size: int, weights: Any = 1) -> np.ndarray:
    """Return how many of the spans `starts:stops` cover each position, or their total weight."""
    steps, counted = np.zeros(size + 1, dtype=np.int64), (starts < stops) * np.int64(1) * weights
    np.add.at(steps, starts, counted)
    np.subtract.at(steps, stops, counted)
    return np.cumsum(steps[:-1])


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Divide, giving 0 where there is nothing to divide by."""
    return np.divide(top, bottom, out=np.zeros(len(top)), where=bottom != 0)
