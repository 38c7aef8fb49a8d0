"""Features that follow each card's habits and each terminal's reports, and the best detector."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from xgboost import XGBClassifier

from fraudbook.features import baseline_features
from fraudbook.features.history import History, ratio
from fraudbook.simulator.handbook import TERMINAL_DAYS
from fraudbook.table import as_floats, calendar_days, check_count, check_table
from fraudbook.xgboost_settings import book_xgboost

#: A payment is ordinary up to twice the card's usual amount, and a spike above three times it.
ORDINARY, SPIKE = 2, 3
RECENT_DAYS = 7


def behaviour_features(transactions: pd.DataFrame, delay_days: int = 7) -> pd.DataFrame:
    """Return the input of `best_detector`: `baseline_features` and seven more, on the same index.

    Only labels at least `delay_days` old are read, and a missing label counts as neither class.

    - `amount_ratio`: the amount over the card's usual one, which is the mean of its known genuine
      payments, refunds apart. It is 0 until the card has one.
    - `card_spikes`: the card's earlier payments in the last 7 days with a ratio above 3.
    - `card_frauds`: the card's frauds in the latest 7 days for which labels have arrived.
    - `run_length`: the terminal's run, that is, its known frauds since its last known genuine
      payment.
    - `run_unexplained`: those of them with a ratio of at most 2 and no spikes before.
    - `run_age`, `run_max_age`: calendar days since the run's first fraud, and since the genuine
      payment before it (or that fraud again, if there is none). Both are 0 without a run.

    A table with no `terminal` column gets no `run_` columns. Rows may come in any order.

    >>> from fraudbook import simulate_transactions
    >>> behaviour_features(simulate_transactions(n_cards=100, n_days=10)).shape[1]
    22
    """
    check_table(transactions, "fraud")
    features = baseline_features(transactions, delay_days)
    features = features.assign(**dict(_card_habits(transactions, delay_days)))
    if "terminal" in transactions:
        calm = (features["amount_ratio"] <= ORDINARY) & (features["card_spikes"] == 0)
        runs = _terminal_runs(transactions, delay_days, calm.to_numpy())
        features = features.assign(**dict(runs))
    return features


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
    check_table(transactions, "time", "terminal", "fraud", "scenario")
    check_count("delay_days", delay_days, minimum=0)
    history = History(transactions["terminal"], transactions["time"])
    at_terminal = as_floats(transactions["scenario"]) == 2
    seen = _counts(history.arrange(at_terminal))
    reported = history.restore(seen[history.edge(delay_days)] > seen[history.edge(TERMINAL_DAYS)])
    found = (as_floats(transactions["fraud"]) == 1) & (reported | ~at_terminal)
    return pd.Series(found.astype(float), index=transactions.index, name="score")


def _card_habits(transactions: pd.DataFrame, delay_days: int) -> Iterator[tuple[str, np.ndarray]]:
    history = History(transactions["card"], transactions["time"])
    amount = history.arrange(as_floats(transactions["amount"]))
    labels = history.arrange(as_floats(transactions["fraud"]))
    known = history.edge(delay_days)
    trusted = (labels == 0) & (amount > 0)
    spent, count = history.running(amount * trusted), _counts(trusted)
    usual = ratio(history.total(spent, known), count[known] - count[history.first])
    amount_ratio = ratio(amount, usual)
    yield "amount_ratio", history.restore(amount_ratio)
    spikes = _counts(amount_ratio > SPIKE)
    yield "card_spikes", history.restore(spikes[:-1] - spikes[history.edge(RECENT_DAYS)])
    frauds = _counts(labels == 1)
    start = history.edge(delay_days + RECENT_DAYS)
    yield "card_frauds", history.restore(frauds[known] - frauds[start])


def _terminal_runs(
    transactions: pd.DataFrame, delay_days: int, calm: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    history = History(transactions["terminal"], transactions["time"])
    labels = history.arrange(as_floats(transactions["fraud"]))
    day = history.arrange(calendar_days(transactions).astype(np.int64))
    stop = history.edge(delay_days)
    # The run starts after the terminal's latest payment that is known to be genuine.
    after_genuine = np.maximum.accumulate(np.append(0, history.through_self * (labels == 0)))
    start = np.maximum(after_genuine[stop], history.first)
    frauds, unexplained = _counts(labels == 1), _counts((labels == 1) & history.arrange(calm))
    run = frauds[stop] - frauds[start]
    first_fraud = np.append(np.flatnonzero(labels == 1), 0)[frauds[start]]
    last_genuine = np.where(start > history.first, start - 1, first_fraud)
    yield "run_length", history.restore(run)
    yield "run_unexplained", history.restore(unexplained[stop] - unexplained[start])
    yield "run_age", history.restore((day - day[first_fraud]) * (run > 0))
    yield "run_max_age", history.restore((day - day[last_genuine]) * (run > 0))


def _counts(flags: np.ndarray) -> np.ndarray:
    """Return how many flags come before each position, so that a slice's count is a difference."""
    return np.append(0, np.cumsum(flags))
