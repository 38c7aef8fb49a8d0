"""Time windows over each card's or terminal's own payments, without a loop over either."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd

from fraudbook.table import group_codes

BATCH_ROWS = 110_000


class History:
    """A table's rows laid out by identifier and then by time, so that a window is a slice.

    Everything that the methods take or return is in that layout: `arrange` brings a column in,
    and `restore` takes a result back to the table's order. The table need not be sorted. A row
    with no identifier has no history but itself.
    """

    def __init__(self, identifiers: pd.Series, times: pd.Series) -> None:
        codes = group_codes(identifiers)
        # Windows measure elapsed time, whatever daylight saving does to the clock.
        instants = (times.dt.tz_convert(None) if times.dt.tz else times).to_numpy()
        by_time = np.argsort(instants, kind="stable")
        self._times = instants[by_time]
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
        #: The stop of a slice that ends with each row itself.
        self.through_self = self._positions + 1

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
        return pd.Series(values, copy=False).groupby(self._codes, sort=False).cumsum().to_numpy()

    def total(self, running: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """Return the sum of each row's history before `stop`. A window is a difference of two."""
        return np.where(stop > self.first, running[stop - 1], 0)


def in_batches(
    describe: Callable[[pd.DataFrame], Iterable[tuple[str, np.ndarray]]],
    table: pd.DataFrame,
    identifier: str,
) -> dict[str, np.ndarray]:
    """Return `describe`'s named columns for the table, a batch of whole histories at a time.

    Small batches stay in the processor's cache, so that time and memory grow only with the rows.
    """
    n_batches = -(-len(table) // BATCH_ROWS)
    if n_batches == 1:
        return dict(describe(table))
    codes, names = pd.factorize(table[identifier], size_hint=1024)
    batch = (np.arange(len(names) + 1) % n_batches).astype(np.min_scalar_type(n_batches))[codes]
    batches = np.split(np.argsort(batch, kind="stable"), np.cumsum(np.bincount(batch))[:-1])
    columns = {name: np.empty(len(table), like.dtype) for name, like in describe(table.head(1))}

    def fill(rows: np.ndarray) -> None:
        for name, values in describe(table.iloc[rows]):
            columns[name][rows] = values

    # NumPy releases the interpreter's lock, so two threads really take two cores.
    with ThreadPoolExecutor(2, initializer=_keep_scratch_memory) as pool:
        list(pool.map(fill, filter(len, batches)))
    return columns


def _keep_scratch_memory() -> None:
    # glibc keeps free memory up to twice the largest block under 32 MiB that it has seen freed.
    # A large table has no such block, so every batch would fetch its memory from the system anew.
    np.empty(30 * 2**20, np.uint8)


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Divide, giving 0 where there is nothing to divide by."""
    return np.divide(top, bottom, out=np.zeros(len(top)), where=bottom != 0)
