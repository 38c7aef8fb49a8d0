"""Features built a batch of whole histories at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from fraudbook.parallel import parallel_map

BATCH_ROWS = 80_000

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
    columns: Columns = {}
    places, start = np.empty(size, dtype=np.intp), 0
    for rows, found in parallel_map(_describe_batch, tasks):
        # Writing batches end to end, and then reordering once, is kindest to the cache.
        stop = start + len(rows)
        places[rows] = np.arange(start, stop)
        for name, values in found.items():
            if not start:
                columns[name] = np.empty(size, values.dtype)
            columns[name][start:stop] = values
            if stop == size:
                columns[name] = columns[name][places]
        start = stop % size  # the next job begins
    return columns


def for_rows(jobs: list[Job], own: Columns, names: list[str], size: int) -> pd.DataFrame:
    """Return `own` and the jobs' columns for a few rows, in single precision as trees use them.

    Each table's `place` column says where a row goes, or is -1. A row in no table is missing.
    """
    matrix = np.full((len(names), size), np.nan, dtype=np.float32)
    lines = dict(zip(names, matrix, strict=True))
    for name, values in own.items():
        lines[name][:] = values
    tasks = (
        (describe, batch)
        for describe, table, by in jobs
        if len(table)
        for batch in (_batches(table, by) if len(table) > BATCH_ROWS else [table])
    )
    spread = sum(len(table) for _, table, _ in jobs) > BATCH_ROWS
    for places, found in (parallel_map if spread else map)(_describe_places, tasks):
        for name, values in found.items():
            lines[name][places] = values
    return pd.DataFrame(matrix.T, columns=names, copy=False)


def _describe_places(task: tuple[Describe, pd.DataFrame]) -> tuple[np.ndarray, Columns]:
    describe, batch = task
    places = batch["place"].to_numpy()
    wanted = np.flatnonzero(places >= 0)
    return places[wanted], {name: values[wanted] for name, values in describe(batch)}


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
