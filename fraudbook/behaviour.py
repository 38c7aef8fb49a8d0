"""Features that follow each card's habits and each terminal's reports, and the best detector."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from xgboost import XGBClassifier

from fraudbook.features import baseline_features
from fraudbook.features.batches import in_batches
from fraudbook.features.history import History, counts_before, ratio
from fraudbook.features.known import KnownLabels
from fraudbook.labels import label_columns
from fraudbook.simulator.handbook import TERMINAL_DAYS
from fraudbook.table import as_floats, calendar_days, check_count, plain_columns
from fraudbook.xgboost_settings import book_xgboost

#: A payment is ordinary up to twice the card's usual amount, and a spike above three times it.
ORDINARY, SPIKE = 2, 3
RECENT_DAYS = 7


def behaviour_features(transactions: pd.DataFrame, delay_days: int = 7) -> pd.DataFrame:
    """Return the input of `best_detector`: `baseline_features` and seven more, on the same index.

    Only labels at least `delay_days` old are read, and a missing label counts as neither class.
    A fraud with a `reported` time counts as genuine until then.

    - `amount_ratio`: the amount over the card's usual one, which is the mean of its known genuine
      payments, refunds apart. It is 0 until the card has one.
    - `card_spikes`: the card's earlier payments in the last 7 days with a ratio above 3.
    - `card_frauds`: the card's frauds in the latest 7 days for which labels have arrived.
    - `run_length`: the terminal's run, that is, its known frauds since its last known genuine
      payment.
    - `run_unexplained`: those of them with a ratio of at most 2 and no spikes before.
    - `run_age`, `run_max_age`: calendar days since the run's first fraud, and since the genuine
      payment before it (or that fraud again, if there is none). Both are 0 without a run.

    A table with no `terminal` column gets no `run_` columns. Rows may come in any order, and
    ties fall as in `baseline_features`.

    >>> from fraudbook import simulate_transactions
    >>> behaviour_features(simulate_transactions(n_cards=100, n_days=10)).shape[1]
    22
    """
    cards = plain_columns(transactions, "time", "card", "amount")
    baseline = baseline_features(transactions, delay_days)
    labels = label_columns(transactions, delay_days)
    cards = cards.assign(**labels)
    columns = in_batches((partial(_card_habits, delay_days=delay_days), cards, "card"))
    if "terminal" in transactions:
        terminals = plain_columns(transactions, "time", "terminal").assign(**labels)
        terminals["calm"] = (columns["amount_ratio"] <= ORDINARY) & (columns["card_spikes"] == 0)
        runs = partial(_terminal_runs, delay_days=delay_days)
        columns |= in_batches((runs, terminals, "terminal"))
    return pd.DataFrame({**baseline, **columns}, index=transactions.index, copy=False)


def best_detector(random_state: int = 0) -> XGBClassifier:
    """Return the book's best classifier for `behaviour_features`, unfitted.

    Its settings were chosen on the simulator's validation folds. `gamma` refuses splits of little
    gain, which keeps the trees from fitting noise in the frauds that nothing gives away.

    >>> best_detector().max_depth
    3
    """
    return book_xgboost(random_state, max_depth=3, n_estimators=50, learning_rate=0.3, gamma=3)


def ceiling_scores(transactions: pd.DataFrame, delay_days: int = 7) -> pd.Series:
    """Return the scores of the oracle whose AP is the ceiling. It needs a simulated table.

    It gives 1 to every fraud and 0 to the rest, but misses a fraud at a compromised terminal that
    has no such fraud between 28 and `delay_days` days old. It reads the answers, so it is a
    yardstick and never a feature.

    >>> time = pd.to_datetime(["2018-08-01", "2018-08-07", "2018-08-08"])
    >>> table = pd.DataFrame({"time": time, "terminal": 1, "fraud": 1, "scenario": 2})
    >>> ceiling_scores(table).tolist()
    [0.0, 0.0, 1.0]
    """
    table = plain_columns(transactions, "time", "terminal", "fraud", "scenario")
    check_count("delay_days", delay_days, minimum=0)
    at_terminal = as_floats(table["scenario"]) == 2
    found = (table["fraud"].to_numpy() == 1) & ~at_terminal
    if at_terminal.any():
        # Only such frauds can give one another away, so no other row is needed.
        hit = table[at_terminal]
        history = History(hit, "terminal")
        reported = history.restore(history.edge(delay_days) > history.edge(TERMINAL_DAYS))
        found[at_terminal] = reported & (hit["fraud"] == 1)
    return pd.Series(found.astype(float), index=transactions.index, name="score")


def _card_habits(transactions: pd.DataFrame, delay_days: int) -> Iterator[tuple[str, np.ndarray]]:
    history = History(transactions, "card")
    amount = history.arrange(transactions["amount"].to_numpy())
    labels = KnownLabels(history, transactions, delay_days)
    first, known = history.first, labels.settled
    trusted = ((labels.final == 0) | labels.late) & (amount > 0)
    spent = history.total(history.running(amount * trusted), known)
    count = counts_before(trusted)
    # A fraud that passed for genuine is taken out again once it is reported.
    doubted = trusted & labels.late
    spent -= labels.frauds(first, known, np.rint(amount * doubted * 1e6).astype(np.int64)) / 1e6
    usual = ratio(spent, count[known] - count[first] - labels.frauds(first, known, doubted))
    amount_ratio = ratio(amount, usual)
    yield "amount_ratio", history.restore(amount_ratio)
    spikes = counts_before(amount_ratio > SPIKE)
    yield "card_spikes", history.restore(spikes[history.now] - spikes[history.edge(RECENT_DAYS)])
    start = history.edge(delay_days + RECENT_DAYS)
    yield "card_frauds", history.restore(labels.frauds(start, known))


def _terminal_runs(transactions: pd.DataFrame, delay_days: int) -> Iterator[tuple[str, np.ndarray]]:
    history = History(transactions, "terminal")
    known = KnownLabels(history, transactions, delay_days)
    calm = history.arrange(transactions["calm"].to_numpy())
    day = history.arrange(calendar_days(transactions).astype(np.int64))
    labels, start, stop = known.final, known.run_start(), known.settled
    frauds, unexplained = counts_before(labels == 1), counts_before((labels == 1) & calm)
    run = frauds[stop] - frauds[start]
    first_fraud = np.append(np.flatnonzero(labels == 1), 0)[frauds[start]]
    last_genuine = np.where(start > history.first, start - 1, first_fraud)
    yield "run_length", history.restore(run)
    yield "run_unexplained", history.restore(unexplained[stop] - unexplained[start])
    yield "run_age", history.restore((day - day[first_fraud]) * (run > 0))
    yield "run_max_age", history.restore((day - day[last_genuine]) * (run > 0))
