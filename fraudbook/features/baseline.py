"""The 15 baseline features of the Fraud Detection Handbook (Le Borgne and others, 2022)."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from fraudbook.features.history import History, in_batches, ratio
from fraudbook.table import as_floats, check_count, check_table

WINDOW_DAYS = (1, 7, 30)


def baseline_features(transactions: pd.DataFrame, delay_days: int = 7) -> pd.DataFrame:
    """Describe each payment by what was known when it was made, on the input's index.

    The columns are `amount`, `weekend` and `night` (before 07:00); then, for windows of 1, 7 and
    30 days, `card_count_{w}d` and `card_mean_{w}d` up to and including the payment; then
    `terminal_count_{w}d` and `terminal_risk_{w}d` in windows that end `delay_days` earlier. Risk
    is the share of fraud among known labels, and 0 when there are none. A table with no `terminal`
    column gets the first nine. Rows may come in any order.

    >>> from fraudbook import simulate_transactions
    >>> baseline_features(simulate_transactions(n_cards=100, n_days=10)).shape[1]
    15
    """
    check_table(transactions, "time", "card", "amount")
    check_count("delay_days", delay_days, minimum=0)
    columns = {"amount": as_floats(transactions["amount"]).copy()}
    columns |= in_batches(_card_features, transactions[["card", "time", "amount"]], "card")
    if "terminal" in transactions:
        check_table(transactions, "terminal", "fraud")
        windows = partial(_terminal_windows, delay_days=delay_days)
        columns |= in_batches(windows, transactions[["terminal", "time", "fraud"]], "terminal")
    return pd.DataFrame(columns, index=transactions.index, copy=False)


def _card_features(transactions: pd.DataFrame) -> Iterator[tuple[str, np.ndarray]]:
    # The calendar needs no history, but inside a batch it is shared between the threads.
    clock = transactions["time"].dt
    yield "weekend", (clock.day_of_week.to_numpy() >= 5).astype(np.int64)
    yield "night", (clock.hour.to_numpy() < 7).astype(np.int64)
    history = History(transactions["card"], transactions["time"])
    spent = history.running(history.arrange(as_floats(transactions["amount"])))
    for days in WINDOW_DAYS:
        start = history.edge(days)
        count = history.through_self - start
        yield f"card_count_{days}d", history.restore(count)
        yield f"card_mean_{days}d", history.restore((spent - history.total(spent, start)) / count)


def _terminal_windows(
    transactions: pd.DataFrame, delay_days: int
) -> Iterator[tuple[str, np.ndarray]]:
    history = History(transactions["terminal"], transactions["time"])
    labels = history.arrange(as_floats(transactions["fraud"]))
    # Counts are exact, so one running total can serve every terminal.
    frauds = np.concatenate([[0], np.cumsum(labels == 1)])
    known = np.concatenate([[0], np.cumsum(~np.isnan(labels))])
    stop = history.edge(delay_days)
    for days in WINDOW_DAYS:
        start = history.edge(delay_days + days)
        risk = ratio(frauds[stop] - frauds[start], known[stop] - known[start])
        yield f"terminal_count_{days}d", history.restore(stop - start)
        yield f"terminal_risk_{days}d", history.restore(risk)
