"""Features built a batch of whole histories at a time."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
import pandas as pd

from fraudbook.parallel import parallel_map

BATCH_ROWS = 110_000

Describe = Callable[[pd.DataFrame], Iterable[tuple[str, np.ndarray]]]


def in_batches(describe: Describe, table: pd.DataFrame, identifier: str) -> dict[str, np.ndarray]:
    """Return `describe`'s named columns for a table from `plain_columns`.

    Small batches stay in the processor's cache, so that time and memory grow only with the rows.
    """
    n_batches = -(-len(table) // BATCH_ROWS)
    if n_batches == 1:
        return dict(describe(table))
    batch = (table[identifier].to_numpy() % n_batches).astype(np.min_scalar_type(n_batches))
    splits = np.split(np.argsort(batch, kind="stable"), np.cumsum(np.bincount(batch))[:-1])
    batches = [rows for rows in splits if len(rows)]
    described = parallel_map(partial(_collect, describe), map(table.take, batches))
    columns = {name: np.empty(len(table), like.dtype) for name, like in describe(table.head(1))}
    for rows, found in zip(batches, described, strict=True):
        for name, values in found.items():
            columns[name][rows] = values
    return columns


def _collect(describe: Describe, batch: pd.DataFrame) -> dict[str, np.ndarray]:
    return dict(describe(batch))
