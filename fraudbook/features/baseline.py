"""The 15 baseline features of the Fraud Detection Handbook (Le Borgne and others, 2022)."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from fraudbook.features.batches import Job, in_batches
from fraudbook.features.history import History, counts_before, ratio
from fraudbook.features.known import KnownLabels
from fraudbook.labels import label_columns
from fraudbook.table import check_count, plain_columns

WINDOW_DAYS = (1, 7, 30)


def baseline_features(transactions: pd.DataFrame, delay_days: int = 7) -> pd.DataFrame:
    """Describe each payment by what was known when it was made, on the input's index.

    The columns are `amount`, `weekend` and `night` (before 07:00); then, for windows of 1, 7 and
    30 days, `card_count_{w}d` and `card_mean_{w}d` up to and including the payment; then
    `terminal_count_{w}d` and `terminal_risk_{w}d` in windows that end `delay_days` earlier. Risk
    is the share of fraud among known labels, and 0 when there are none. A fraud with a `reported`
    time counts as genuine until then. A table with no `terminal` column gets the first nine.

    The order of the rows means nothing. A card's payments in the same second go by the `sequence`
    column, if there is one, and then smallest first. But a whole minute, or a time such as
    23:59:59, may have been rounded, so such payments count one another only by their `sequence`.

    >>> from fraudbook import simulate_transactions
    >>> baseline_features(simulate_transactions(n_cards=100, n_days=10)).shape[1]
    15
    """
    cards = plain_columns(transactions, "time", "card", "amount")
    check_count("delay_days", delay_days, minimum=0)
    jobs: list[Job] = [(_card_features, cards, "card")]
    if "terminal" in transactions:
        terminals = plain_columns(transactions, "time", "terminal")
        terminals = terminals.assign(**label_columns(transactions, delay_days))
        jobs.append((partial(_terminal_windows, delay_days=delay_days), terminals, "terminal"))
    columns = {"amount": cards["amount"].to_numpy(copy=True), **in_batches(*jobs)}
    return pd.DataFrame(columns, index=transactions.index, copy=False)


def _card_features(transactions: pd.DataFrame) -> Iterator[tuple[str, np.ndarray]]:
    # The calendar needs no history, but inside a batch it is shared between the threads.
    clock = transactions["time"].dt.tz_localize(None)
    hours = clock.array.asi8 // (np.timedelta64(1, "h") // np.timedelta64(1, clock.dt.unit))
    yield "weekend", ((hours // 24 + 3) % 7 >= 5).astype(np.int64)  # day 0 was a Thursday
    yield "night", (hours % 24 < 7).astype(np.int64)
    history = History(transactions, "card")
    amount = history.arrange(transactions["amount"].to_numpy())
    running = history.running(amount)
    alone = history.after_now - history.now == 1
    spent = np.where(alone, running, history.total(running, history.now) + amount)
    for days in WINDOW_DAYS:
        start = history.edge(days)
        count = history.now - start + 1
        mean = (spent - history.total(running, start)) / count
        yield f"card_count_{days}d", history.restore(count)
        yield f"card_mean_{days}d", history.restore(mean)


def _terminal_windows(
    transactions: pd.DataFrame, delay_days: int
) -> Iterator[tuple[str, np.ndarray]]:
    history = History(transactions, "terminal")
    labels = KnownLabels(history, transactions, delay_days)
    # Counts are exact, so one running total can serve every terminal.
    known, stop = counts_before(~np.isnan(labels.final)), labels.settled
    for days in WINDOW_DAYS:
        start = history.edge(delay_days + days)
        risk = ratio(labels.frauds(start, stop), known[stop] - known[start])
        yield f"terminal_count_{days}d", history.restore(stop - start)
        yield f"terminal_risk_{days}d", history.restore(risk)
