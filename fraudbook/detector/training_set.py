"""From a transaction table to examples: what had been learnt by its last payment, and no more."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from fraudbook.detector.learning import Examples, sample
from fraudbook.detector.roles import choose_columns
from fraudbook.features.columns import Column, Recipe, field, plain_values, take, to_plain
from fraudbook.features.general import general_features
from fraudbook.labels import DAY, share_reported
from fraudbook.table import as_times, check_table, ties

MEMORY_DAYS = 60
FEWEST = 5  # of each class
#: The genuine rows on which columns are judged, and the most feature values to hold at once.
JUDGED_ROWS, MAX_CELLS = 100_000, 150_000_000


class TrainingSet:
    """A table in time order, with the labels that had arrived and the chance of each arriving."""

    def __init__(self, transactions: pd.DataFrame, delay_days: int) -> None:
        check_table(transactions, "time", "card", "amount", "fraud")
        zone = as_times(transactions["time"]).dt.tz
        self.recipe = Recipe(
            (), delay_days, MEMORY_DAYS, zone and str(zone), "reported" in transactions
        )
        plain = to_plain(transactions, self.recipe)
        fraud = (plain["fraud"] == 1) & (plain["arrival"] <= plain["time"].max())
        self._table, self._order = transactions, _canonical_order(transactions, plain, fraud)
        self._plain, self.fraud = take(plain, self._order), fraud[self._order]
        self.times = self._plain["time"]
        ages = (self.times[-1] - self.times) // DAY
        self.settled = (ages >= delay_days) & ~np.isnan(self._plain["fraud"])
        n_genuine = np.sum(self.settled & ~self.fraud)
        if min(self.fraud.sum(), n_genuine) < FEWEST:
            raise ValueError(
                f"Learning needs at least {FEWEST} frauds and {FEWEST} genuine payments whose "
                f"labels had arrived by the table's last time. With a delay of {delay_days} days, "
                f"it has {self.fraud.sum():,} and {n_genuine:,}. Give it more days, and write 0 "
                "where a payment has been cleared."
            )
        self.seen = self.settled.astype(float)
        if self.recipe.reported:
            waits = -((self.times - self._plain["arrival"]) // DAY)
            shares = share_reported(waits[self.fraud], ages[self.fraud])
            self.seen = shares.take(ages, mode="clip")
        # A window that is still filling tells the date, so half of the useful days get full ones.
        useful_days = ages[0] - ages[self.seen >= 0.5].min(initial=ages[0])
        memory = np.clip(useful_days // 2, 1, MEMORY_DAYS)
        self.recipe = replace(self.recipe, memory_days=int(memory))

    def choose_columns(self, trusted: Collection[str], rng: np.random.Generator) -> dict[str, str]:
        """Put the table's useful columns in the recipe, and say what was made of each."""
        rows, weights = self._sample(self.settled | self.fraud, JUDGED_ROWS, rng)
        by_card = np.argsort(self._plain["card"][rows], kind="stable")
        rows, weights = rows[by_card], weights[by_card]
        # A fraud still to be reported would pass for a genuine payment with a chargeback's reason.
        weights[(self._plain["fraud"][rows] == 1) & ~self.fraud[rows]] = 0
        judged = take(self._plain, rows) | {"fraud": self.fraud[rows], "weight": weights}
        columns, notes = choose_columns(self._table.iloc[self._order[rows]], judged, trusted)
        self.recipe = replace(self.recipe, columns=columns)
        return notes

    def examples(self, rng: np.random.Generator) -> Examples:
        """Return the features of every row that says something of fraud, or of a large sample."""
        size = MAX_CELLS // len(self.recipe.measures())
        rows, weights = self._sample((self.seen > 0) | self.fraud, size, rng)
        plain = self._plain | {
            "place": np.full(len(self.times), -1),
            "row": np.arange(len(self.times)),
        }
        plain["place"][rows] = np.arange(len(rows))
        for column in self.recipe.columns:
            plain[field(column.name)] = plain_values(self._table, column)[self._order]
        X = general_features(take(plain, rows), lambda *_: plain, self.recipe).to_numpy()
        return Examples(X, self.fraud[rows], weights, np.maximum(self.seen[rows], 1e-3))

    def _sample(
        self, among: np.ndarray, size: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        rows, weights = sample(self.fraud[among], size, rng)
        return np.flatnonzero(among)[rows], weights


def _canonical_order(
    table: pd.DataFrame, plain: dict[str, np.ndarray], fraud: np.ndarray
) -> np.ndarray:
    """Sort by time and then by contents, so that a seed draws the same rows from any order."""
    order = np.argsort(plain["time"], kind="stable")
    places = ties(np.diff(plain["time"][order].view(np.int64)) == 0)
    tied = order[places]
    keys = [plain[name][tied] for name in ("time", "sequence", "value", "card")]
    if "terminal" in table:
        keys.append(plain_values(table[["terminal"]].iloc[tied], Column("terminal", "identifier")))
    order[places] = tied[np.lexsort([fraud[tied], *keys[::-1]])]
    return order
