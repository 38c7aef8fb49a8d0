"""A detector's scores on past weeks, as they would have been at the time."""

import pandas as pd
from sklearn.base import clone

from fraudbook.detector.estimator import Detector
from fraudbook.evaluation.prequential import PrequentialSplit
from fraudbook.table import calendar_days


def backtest(detector: Detector, transactions: pd.DataFrame, cv: PrequentialSplit) -> pd.DataFrame:
    """Fit a copy of `detector` on all that precedes each fold's test days, and score those.

    Like `predict_folds`, it returns the test rows with their `fold` and `score`.

    >>> from fraudbook import simulate_transactions
    >>> table = simulate_transactions(n_cards=200, n_days=28)
    >>> backtest(Detector(), table, PrequentialSplit("2018-04-01", n_folds=2))["fold"].max()
    np.int64(2)
    """
    if not isinstance(cv, PrequentialSplit) or cv.delay_days != detector.delay_days:
        raise ValueError(
            f"cv must be a PrequentialSplit with the detector's delay_days, {detector.delay_days}."
        )
    folds, days, results = cv.split(transactions), calendar_days(transactions), []
    for (number, period), (_, test) in zip(cv.periods().iterrows(), folds, strict=True):
        fitted = clone(detector).fit(transactions[days < period["test from"]])
        payments = transactions.iloc[test]
        scores = fitted.score_payments(payments, transactions[days <= period["test to"]])
        results.append(payments.assign(fold=number, score=scores.to_numpy()))
    return pd.concat(results)
