"""Validation and test folds for a table whose dates are not the book's."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

import pandas as pd

from fraudbook.evaluation.prequential import PrequentialSplit
from fraudbook.labels import last_reported_day
from fraudbook.table import as_floats, calendar_days, check_count, check_table

WEEK = 7
#: A backtest is this long, or longer until it holds so many frauds, if a third of the days allow.
TEST_DAYS, TEST_FRAUDS = 6 * WEEK, 100
FEWEST_IN_FOLD, BLOCKING_DAYS = 10, 4 * WEEK
EMPTY_LABELS = "An empty label means not yet known: write 0 where a payment has been cleared."
Layout = TypeVar("Layout")


def fit_folds(
    transactions: pd.DataFrame, delay_days: int = 7, max_folds: int = 6, min_frauds: int = 10
) -> tuple[PrequentialSplit, PrequentialSplit]:
    """Return validation and test splitters that end on the last day whose labels have settled.

    There are up to `max_folds` test folds and half as many validation folds, with the label delay
    between the two. Periods are a week long, doubled until each holds `min_frauds` frauds. Stray
    dates, far from the rest or with under a tenth of a usual day's payments, are left out. With
    a `reported` column, so are the days too young for four frauds in five to have been reported.

    >>> from fraudbook import simulate_transactions
    >>> validation, test = fit_folds(simulate_transactions(n_cards=500, n_days=56))
    >>> validation.n_folds, test.n_folds, str(test.periods()["test to"].max().date())
    (1, 4, '2018-05-26')
    """
    check_count("max_folds", max_folds)
    check_count("min_frauds", min_frauds)
    layout = partial(_fit, max_folds=max_folds, min_frauds=min_frauds)
    return _on_usual_days(layout, transactions, delay_days, longest_lull=WEEK)


def backtest_folds(
    transactions: pd.DataFrame, delay_days: int = 7, max_folds: int = 3
) -> PrequentialSplit:
    """Return test folds for a detector that learns from all earlier days, and tunes itself.

    They end where those of `fit_folds` do, and cover six weeks, or more if those hold under 100
    frauds. They take at most a third of the days, or in a short table a week or half of them.
    The training days, up to four weeks, only say which cards were already blocked.

    >>> from fraudbook import simulate_transactions
    >>> month = backtest_folds(simulate_transactions(n_cards=500, n_days=30))
    >>> month.n_folds, str(month.periods().loc[1, "test from"].date())
    (1, '2018-04-24')
    """
    check_count("max_folds", max_folds)
    layout = partial(_backtest, max_folds=max_folds)
    return _on_usual_days(layout, transactions, delay_days, longest_lull=4 * WEEK)


def _on_usual_days(
    layout: Callable[[pd.DataFrame, int], Layout],
    transactions: pd.DataFrame,
    delay_days: int,
    longest_lull: int,
) -> Layout:
    """Lay folds out on the latest stretch that has room, with no stray or unreported days."""
    check_table(transactions, "time", "card", "fraud")
    check_count("delay_days", delay_days, minimum=0)
    days = pd.DatetimeIndex(calendar_days(transactions))
    if "reported" in transactions:
        old = days <= last_reported_day(transactions, delay_days)
        if not old.any():
            raise ValueError(
                "No day is old enough for most of its frauds to be reported. Export more days."
            )
        transactions, days = transactions[old], days[old]
    stretches = _busy_stretches(days, longest_lull)
    problems = {}
    for first, last in dict.fromkeys([*reversed(stretches), (days.min(), days.max())]):
        inside = (days >= first) & (days <= last)
        try:
            return layout(transactions[inside], delay_days)
        except ValueError as problem:
            problems[first, last] = inside.sum(), str(problem)
    first, last = max(stretches, key=lambda stretch: problems[stretch][0])
    message, strays = problems[first, last][1], days[(days < first) | (days > last)]
    if len(strays):
        message += (
            f" That counts {first:%Y-%m-%d} to {last:%Y-%m-%d}. It leaves out {len(strays):,} "
            f"payment(s) on stray dates, from {strays.min():%Y-%m-%d} to {strays.max():%Y-%m-%d}."
        )
    raise ValueError(message)


def _busy_stretches(
    days: pd.DatetimeIndex, longest_lull: int
) -> list[tuple[pd.Timestamp, pd.Timestamp]]:
    """Return the first and last day of each run of busy days with no longer lull in it."""
    counts = days.value_counts().sort_index()
    usual = counts.sort_values()[lambda sizes: sizes.cumsum() >= len(days) / 2].iloc[0]
    busy = counts.index[counts >= usual / 10].to_series()
    return [
        (run.min(), run.max())
        for _, run in busy.groupby((busy.diff().dt.days > longest_lull).cumsum())
    ]


def _last_settled_day(labels: pd.Series) -> pd.Timestamp:
    # Frauds are often labelled first, so a day that still awaits its labels is not a fair sample.
    known = labels.notna().groupby(level=0).mean()[labels.index[labels == 0].unique()]
    return min(known.index[known >= 0.8 * known.median()].max(), labels.index[labels == 1].max())


def _backtest(transactions: pd.DataFrame, delay_days: int, max_folds: int) -> PrequentialSplit:
    labels = pd.Series(as_floats(transactions["fraud"]), calendar_days(transactions))
    n_frauds, n_genuine = (labels == 1).sum(), (labels == 0).sum()
    too_few = (
        "Learning and testing each need frauds among genuine payments, with the label delay of "
        f"{delay_days} days between them. The table has {n_frauds:,} frauds and {n_genuine:,} "
        f"known genuine payments in {labels.index.nunique():,} days. "
    ) + ("Export more days or more cards." if n_genuine else EMPTY_LABELS)
    if not (n_frauds and n_genuine):
        raise ValueError(too_few)
    last = _last_settled_day(labels)
    room = (last - labels.index.min()).days + 1 - delay_days
    ages = (last - labels.index[(labels == 1) & (labels.index <= last)]).days.sort_values()
    wanted = max(TEST_DAYS, ages[:TEST_FRAUDS][-1] + WEEK)
    total = min(wanted, max(room // 3, min(WEEK, room // 2)))
    for n_folds in range(max(1, min(max_folds, total // WEEK)), 0, -1):
        days = total // n_folds // WEEK * WEEK or total
        before = room - n_folds * days
        for train_days in (min(before, BLOCKING_DAYS), before):
            start = last - pd.Timedelta(days=n_folds * days + delay_days + train_days - 1)
            with suppress(ValueError):  # too few days, or a period with no fraud at all
                split = PrequentialSplit(f"{start:%Y-%m-%d}", n_folds, train_days, delay_days, days)
                fewest = split.describe(transactions)["test frauds"].min()
                if n_folds == 1 or fewest >= FEWEST_IN_FOLD:
                    return split
    raise ValueError(too_few)


def _fit(
    transactions: pd.DataFrame, delay_days: int, max_folds: int, min_frauds: int
) -> tuple[PrequentialSplit, PrequentialSplit]:
    labels = pd.Series(as_floats(transactions["fraud"]), calendar_days(transactions))
    frauds, genuine = labels.index[labels == 1], labels.index[labels == 0]
    too_few = (
        f"Training, validation and testing each need {min_frauds} frauds among genuine payments, "
        f"so at least {3 * min_frauds} spread over the dates, not counting those within a label "
        f"delay or on cards already blocked. The table has {len(frauds):,} frauds and "
        f"{len(genuine):,} known genuine payments. "
    ) + ("Export more months or more cards." if len(genuine) else EMPTY_LABELS)
    if frauds.empty or genuine.empty:
        raise ValueError(too_few)
    last = _last_settled_day(labels)
    n_days = (last - labels.index.min()).days + 1
    longest = (n_days - 2 * delay_days) // 3
    if longest < WEEK:
        raise ValueError(
            f"With a label delay of {delay_days} days, {3 * WEEK + 2 * delay_days} days are "
            "needed: a week each to train, validate and test, and the delay twice. Up to its last "
            f"settled day with fraud, the table has {n_days}. Export more days."
        )

    def ending(day: pd.Timestamp, n_folds: int, days: int) -> PrequentialSplit:
        start = day - pd.Timedelta(days=(n_folds + 1) * days + delay_days - 1)
        return PrequentialSplit(f"{start:%Y-%m-%d}", n_folds, days, delay_days, days)

    for days in sorted({min(WEEK * 2**power, longest) for power in range(10)}):
        room = (n_days - 2 * delay_days) // days - 1
        n_validation = max(1, min(max_folds // 2, room // 3))
        test = ending(last, min(max_folds, room - n_validation), days)
        validation = ending(test.periods().loc[1, "train to"], n_validation, days)
        with suppress(ValueError):  # a period with no fraud at all
            counts = pd.concat([split.describe(transactions) for split in (validation, test)])
            if counts[["train frauds", "test frauds"]].min(axis=None) >= min_frauds:
                return validation, test
    raise ValueError(too_few)
