"""Features built a batch of whole histories at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, pairwise

import numpy as np
import pandas as pd

from fraudbook.parallel import parallel_map

BATCH_ROWS = 80_000
WAVE = 8  # batches written out together, while each column is still in the cache

Columns = dict[str, np.ndarray]
Describe = Callable[[pd.DataFrame], Iterable[tuple[str, np.ndarray]]]
#: A function that yields named columns, a table from `plain_columns`, and whose histories it reads.
Job = tuple[Describe, pd.DataFrame, str]


def in_batches(*jobs: Job) -> Columns:
    """Return the columns of every job, in the order of the rows.

    Small batches stay in the processor's cache, so that time and memory grow only with the rows.
    """
    size = len(jobs[0][1])
    if size <= BATCH_ROWS:
        return {name: values for describe, table, _ in jobs for name, values in describe(table)}
    tasks = ((describe, batch) for describe, table, by in jobs for batch in _batches(table, by))
    results = iter(parallel_map(_describe_batch, tasks))
    columns: Columns = {}
    while wave := list(islice(results, WAVE)):
        for name in dict.fromkeys(name for _, found in wave for name in found):
            for rows, found in (result for result in wave if name in result[1]):
                if name not in columns:
                    columns[name] = np.empty(size, found[name].dtype)
                columns[name][rows] = found[name]
    return columns


def _batches(table: pd.DataFrame, identifier: str) -> Iterator[pd.DataFrame]:
    n_batches, codes = -(-len(table) // BATCH_ROWS), table[identifier].to_numpy()
    batch = (np.arange(codes.max() + 1) % n_batches).astype(np.min_scalar_type(n_batches))[codes]
    arranged = table.take(np.argsort(batch, kind="stable"))
    for start, stop in pairwise([0, *np.unique(np.bincount(batch).cumsum())]):
        rows = arranged.iloc[start:stop]
        yield rows.assign(**{identifier: rows[identifier] // n_batches})  # numbered from 0 again


def _describe_batch(task: tuple[Describe, pd.DataFrame]) -> tuple[np.ndarray, Columns]:
    describe, batch = task
    return batch.index.to_numpy(), dict(describe(batch))
