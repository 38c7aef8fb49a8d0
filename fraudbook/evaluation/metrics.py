"""The measures of a fraud detector that scikit-learn does not have."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fraudbook.table import calendar_days, check_count, check_scores, instants, plain_columns


def daily_card_precision(transactions: pd.DataFrame, scores: ArrayLike, k: int = 100) -> pd.Series:
    """Return the card precision of each day. `card_precision_at_k` is their mean.

    >>> day = pd.DataFrame({"time": pd.Timestamp("2018-08-08"), "card": [1, 2], "fraud": [1, 0]})
    >>> daily_card_precision(day, [0.9, 0.1], k=2).tolist()
    [0.5]
    """
    rows = _scored_rows(transactions, scores, k, "card")
    caught: list[int] = []
    precision = {}
    for day, today in rows.groupby("day"):
        cards = today[~today["card"].isin(caught)].groupby("card")[["score", "fraud"]].max()
        alerts = cards.sort_values("score", ascending=False, kind="stable").head(k)
        hits = alerts.index[alerts["fraud"] == 1]
        caught.extend(hits)
        precision[day] = len(hits) / k
    return pd.Series(precision, name="card precision").rename_axis("day")


def card_precision_at_k(transactions: pd.DataFrame, scores: ArrayLike, k: int = 100) -> float:
    """Return the share of each day's `k` most suspicious cards that are fraudulent, on average.

    A card takes its highest score of the day, and is fraudulent if any of its payments is. A card
    caught on one day leaves the list for good. Ties go to the lower identifier. Scores match rows
    by position, and rows whose label is not yet known are left out.

    >>> day = pd.DataFrame({"time": pd.Timestamp("2018-08-08"), "card": [1, 2], "fraud": [1, 0]})
    >>> card_precision_at_k(day, [0.9, 0.1], k=1)
    1.0
    """
    return float(daily_card_precision(transactions, scores, k).mean())


def precision_at_k(transactions: pd.DataFrame, scores: ArrayLike, k: int = 100) -> float:
    """Return the share of each day's `k` most suspicious payments that are fraud, on average.

    Ties go to the earlier payment. Those tied in time too share the places that are left.

    >>> day = pd.DataFrame({"time": pd.Timestamp("2018-08-08"), "fraud": [1, 0, 1]})
    >>> precision_at_k(day, [0.9, 0.8, 0.1], k=2)
    0.5
    """
    rows = _scored_rows(transactions, scores, k)
    return math.fsum(_alerted(rows, k)[rows["fraud"] == 1]) / (k * rows["day"].nunique())


def recall_by_scenario(transactions: pd.DataFrame, scores: ArrayLike, k: int = 100) -> pd.Series:
    """Return the share of each scenario's frauds found in each day's top `k` payments.

    >>> day = pd.DataFrame({"time": pd.Timestamp("2018-08-08"), "fraud": 1, "scenario": [1, 2]})
    >>> recall_by_scenario(day, [0.9, 0.1], k=1).to_dict()
    {1: 1.0, 2: 0.0}
    """
    rows = _scored_rows(transactions, scores, k, "scenario")
    rows["recall"] = _alerted(rows, k)
    return rows[rows["fraud"] == 1].groupby("scenario")["recall"].mean()


def _scored_rows(
    transactions: pd.DataFrame, scores: ArrayLike, k: int, *columns: str
) -> pd.DataFrame:
    rows = plain_columns(transactions, "time", "fraud", *columns)
    check_count("k", k)
    rows = rows.assign(day=calendar_days(rows), score=check_scores(scores, len(rows)))
    rows = rows.dropna(subset="fraud")
    if rows.empty:
        raise ValueError("No row has a known label, so there is nothing to measure.")
    return rows


def _alerted(rows: pd.DataFrame, k: int) -> np.ndarray:
    """Return each row's share of a place in its day's top `k`."""
    shares, scores = np.zeros(len(rows)), rows["score"].to_numpy()
    keys = [-scores, instants(rows["time"])]
    keys += [rows["sequence"].to_numpy()] if "sequence" in rows else []
    for contenders in rows.groupby("day").indices.values():
        places = k
        for key in keys:
            values = key[contenders]
            last_place = min(places, len(values)) - 1
            cut = np.partition(values, last_place)[last_place]
            shares[contenders[values < cut]] = 1
            places -= int(np.sum(values < cut))
            contenders = contenders[values == cut]
        shares[contenders] = min(1, places / len(contenders))
    return shares


def tie_broken_ap(labels: np.ndarray, scores: np.ndarray) -> float:
    """Return the mean AP over every way of ordering tied scores (McSherry and Najork, 2008).

    >>> tie_broken_ap(np.array([1, 0]), np.zeros(2))
    0.75
    """
    _, level, size = np.unique(-scores, return_inverse=True, return_counts=True)
    frauds = np.bincount(level, labels)
    level = np.repeat(np.arange(len(size)), size)  # of each place in the list
    place = np.arange(1, len(scores) + 1)
    tied_above = place - 1 - (size.cumsum() - size)[level]
    # If a place holds a fraud, each tied place above it holds one of the others with this chance.
    chance = ((frauds - 1) / np.maximum(size - 1, 1))[level]
    found = (frauds.cumsum() - frauds)[level] + tied_above * chance + 1
    return float((frauds / size)[level] @ (found / place) / frauds.sum())
