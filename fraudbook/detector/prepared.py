"""Earlier payments, kept so that the few which matter to a new one are quickly found."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from fraudbook.features.columns import (
    MISSING,
    Plain,
    Recipe,
    field,
    fingerprints,
    join,
    take,
    to_plain,
)
from fraudbook.features.general import general_features
from fraudbook.labels import DAY


@dataclass(frozen=True, eq=False, repr=False)
class PreparedHistory:
    """What `Detector.prepare` returns. Pass it as `history` to score one payment after another.

    >>> from fraudbook import Detector, simulate_transactions
    >>> table = simulate_transactions(n_cards=200, n_days=30)
    >>> history = Detector().fit(table).prepare(table[:-1])
    >>> len(history.add(table[-1:])) == len(table)
    True
    """

    recipe: Recipe
    #: Each in time order: the history first given, and then whatever was added.
    parts: tuple[Plain, ...] = ()

    def __len__(self) -> int:
        return sum(len(part["time"]) for part in self.parts)

    def add(self, payments: pd.DataFrame) -> Self:
        """Return a history that also holds these payments. For new labels, prepare it afresh."""
        if isinstance(payments, pd.DataFrame) and payments.empty:
            return self
        # The first part is the long one, and is never copied.
        latest = join(*self.parts[1:], with_ids(payments, self.recipe))
        in_order = take(latest, np.argsort(latest["time"], kind="stable"))
        return replace(self, parts=(*self.parts[:1], in_order))

    def _describe(self, payments: Plain) -> pd.DataFrame:
        """Return the payments' features, from only the rows that share a card or an identifier."""
        first, last = payments["time"].min(), payments["time"].max()
        places = np.arange(len(payments["time"]))
        payments = payments | {"place": places, "row": len(self) + places}
        repeats = self._repeats(
            payments, [take(part, _window(part, first, last)) for part in self.parts]
        )
        del payments["id"]

        def find(name: str, values: np.ndarray, days: int) -> Plain:
            keys, found, offset = pd.unique(values[values != MISSING]), [], 0
            for part, repeated in zip(self.parts, repeats, strict=True):
                window = _window(part, first - days * DAY, last)
                shared = _is_in(part[field(name)][window], keys)
                shared[len(shared) - len(repeated) :] &= ~repeated
                rows = window.start + np.flatnonzero(shared)
                found.append(
                    take(part, rows) | {"place": np.full(len(rows), -1), "row": offset + rows}
                )
                offset += len(part["time"])
            return join(*found, payments)

        return general_features(payments, find, self.recipe)

    def _repeats(self, payments: Plain, parts: list[Plain]) -> list[np.ndarray]:
        """Flag the rows of `parts` that are the payments again, and hand over their labels."""
        overlap = join(*parts)
        repeated = np.zeros(len(overlap["time"]), dtype=bool)
        by_id = not (pd.isna(overlap["id"]).any() or pd.isna(payments["id"]).any())
        # A history that ends as the payments begin holds other payments, unless an `id` says not.
        goes_on = max(part["time"][-1] for part in self.parts) > payments["time"].min()
        if len(repeated) and (by_id or goes_on):
            copies = _contents(payments, by_id).get_indexer(_contents(overlap, by_id))
            repeated = copies >= 0
            labelled = repeated & ~np.isnan(overlap["fraud"])
            for name in ("fraud", "arrival"):
                payments[name] = payments[name].copy()
                payments[name][copies[labelled]] = overlap[name][labelled]
        return np.split(repeated, np.cumsum([len(part["time"]) for part in parts])[:-1])


def with_ids(table: pd.DataFrame, recipe: Recipe) -> Plain:
    """Return a table's plain form, with each payment's `id` if it has one."""
    plain = to_plain(table, recipe)
    return plain | {"id": table["id"].to_numpy() if "id" in table else np.full(len(table), None)}


def _window(part: Plain, first: np.datetime64, last: np.datetime64) -> slice:
    return slice(part["time"].searchsorted(first), part["time"].searchsorted(last, "right"))


def _is_in(values: np.ndarray, keys: np.ndarray) -> np.ndarray:
    return np.isin(values, keys) if len(keys) < 8 else pd.Index(keys).get_indexer(values) >= 0


def _contents(plain: Plain, by_id: bool) -> pd.MultiIndex:
    """Identify rows by what was paid, and identical rows by their turn."""
    keys = pd.DataFrame(plain).filter(["time", "card", "value", "sequence", field("terminal")])
    keys = keys.astype({"sequence": float, "value": np.float32})  # however each table held them
    if by_id:
        keys["id"] = fingerprints(pd.Series(plain["id"]))
    rows = pd.util.hash_pandas_object(keys, index=False)
    return pd.MultiIndex.from_arrays([rows, rows.groupby(rows).cumcount()])
