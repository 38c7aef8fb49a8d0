"""Folds that train on the past, wait for the labels, and test on the future."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fraudbook.labels import report_days
from fraudbook.table import (
    as_floats,
    calendar_days,
    check_count,
    check_day,
    check_table,
    group_codes,
    time_order,
)

Fold = tuple[np.ndarray, np.ndarray]
NO_DATES = "X has no dates to split on. Pass cv=list(splitter.split(transactions))."


@dataclass(frozen=True)
class PrequentialSplit:
    """Train on `train_days` whole days, skip `delay_days`, test on `test_days`, and move on.

    `start` is the first fold's first training day, and each fold starts `test_days` after the one
    before. With `drop_known_cards`, a test day loses the cards that the bank would already have
    blocked: those with a fraud since the first training day whose label has had time to arrive.
    Rows whose label is not yet known are in no fold. `list(splitter.split(transactions))` is a
    scikit-learn `cv`.

    With a `reported` column, a card is blocked from the day after its report. A fraud that is
    reported only once the test days have begun is left out of training, since positions cannot
    change its label. `predict_folds` can, and trains on it as genuine.

    >>> from fraudbook import simulate_transactions
    >>> transactions = simulate_transactions(n_cards=500, n_days=28)
    >>> len(list(PrequentialSplit("2018-04-01", n_folds=2).split(transactions)))
    2
    """

    start: str | pd.Timestamp
    n_folds: int = 4
    train_days: int = 7
    delay_days: int = 7
    test_days: int = 7
    drop_known_cards: bool = True

    def __post_init__(self) -> None:
        check_day("start", self.start)
        for name in ("n_folds", "train_days", "test_days"):
            check_count(name, getattr(self, name))
        check_count("delay_days", self.delay_days, minimum=0)

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        """Return the number of folds."""
        return self.n_folds

    def periods(self) -> pd.DataFrame:
        """Return each fold's first and last training and test days. Folds count from 1."""
        starts = pd.date_range(
            check_day("start", self.start), periods=self.n_folds, freq=f"{self.test_days}D"
        )
        wait = self.train_days + self.delay_days
        offsets = {
            "train from": 0,
            "train to": self.train_days - 1,
            "test from": wait,
            "test to": wait + self.test_days - 1,
        }
        days = {name: starts + pd.Timedelta(days=offset) for name, offset in offsets.items()}
        return pd.DataFrame(days, index=pd.RangeIndex(1, self.n_folds + 1, name="fold"))

    def split(
        self, transactions: pd.DataFrame, y: object = None, groups: object = None
    ) -> Iterator[Fold]:
        """Yield each fold's training and test positions, earliest fold first, in time order."""
        if y is not None and "time" not in getattr(transactions, "columns", ()):
            raise ValueError(NO_DATES)  # scikit-learn has handed over the features
        folds = self._labelled_folds(transactions)
        final = as_floats(transactions["fraud"]) == 1
        return iter([(train[final[train] <= labels], test) for train, labels, test in folds])

    def _labelled_folds(self, transactions: pd.DataFrame) -> list[tuple[np.ndarray, ...]]:
        """Return each fold's training positions, their labels as they stood, and its test rows."""
        check_table(transactions, "time", "card", "fraud")
        days = calendar_days(transactions)
        periods = self.periods().to_numpy().astype("datetime64[D]")
        if periods.min() < days.min() or periods.max() > days.max():
            raise ValueError(
                f"The folds run from {periods.min()} to {periods.max()}, outside the data's dates, "
                f"{days.min()} to {days.max()}. Move start, or ask for fewer or shorter folds."
            )

        # Folds often cover a small part of a long table, so the rest is set aside at once.
        inside = np.flatnonzero((days >= periods.min()) & (days <= periods.max()))
        table = transactions.iloc[inside]
        order = time_order(table)
        positions, labels = inside[order], as_floats(table["fraud"])[order]
        days, cards = days[positions], group_codes(table["card"])[order]
        reports = days + np.timedelta64(self.delay_days, "D")
        if "reported" in table:
            reported = report_days(table)[order]
            reports = np.where(np.isnat(reported), reports, reported)

        def rows(first: np.datetime64, last: np.datetime64) -> np.ndarray:
            return np.flatnonzero((days >= first) & (days <= last) & ~np.isnan(labels))

        folds: list[tuple[np.ndarray, ...]] = []
        for number, (train_from, train_to, test_from, test_to) in enumerate(periods, start=1):
            train, test = rows(train_from, train_to), rows(test_from, test_to)
            if self.drop_known_cards:
                frauds = np.flatnonzero((labels == 1) & (days >= train_from))
                test = test[~_blocked(cards, days, reports, frauds, test)]
            known = labels[train] * (reports[train] < test_from)
            _check_part(known, f"Fold {number}'s training days", train_from, train_to)
            _check_part(labels[test], f"Fold {number}'s test days", test_from, test_to)
            folds.append((positions[train], known, positions[test]))
        return folds

    def describe(self, transactions: pd.DataFrame) -> pd.DataFrame:
        """Return a table of each fold's days, rows and frauds."""
        counts = []
        for fold in self.split(transactions):
            train, test = (transactions["fraud"].iloc[part] for part in fold)
            counts.append((len(train), int(train.sum()), len(test), int(test.sum())))
        table = self.periods()
        table[["train rows", "train frauds", "test rows", "test frauds"]] = counts
        return table


def _blocked(
    cards: np.ndarray, days: np.ndarray, reports: np.ndarray, frauds: np.ndarray, test: np.ndarray
) -> np.ndarray:
    first_report = pd.Series(reports[frauds]).groupby(cards[frauds]).min()
    return first_report.reindex(cards[test]).to_numpy() < days[test]


def _check_part(labels: np.ndarray, name: str, first: np.datetime64, last: np.datetime64) -> None:
    needs = {"labelled rows": len(labels), "fraud": labels.any(), "genuine rows": not labels.all()}
    for what, present in needs.items():
        if not present:
            raise ValueError(
                f"{name}, {first} to {last}, have no {what}. Move start, or lengthen the folds."
            )


#: The book chooses everything on these folds, which score the weeks of 4 to 31 July.
VALIDATION = PrequentialSplit("2018-06-20")
#: The book reports on these, which score the weeks of 8 August to 4 September.
TEST = PrequentialSplit("2018-07-25")
