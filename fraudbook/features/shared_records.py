"""General features from what all cards have done with a terminal, a device or a category."""

import numpy as np
import pandas as pd

from fraudbook.features.columns import Recipe
from fraudbook.features.history import counts_before
from fraudbook.features.known import KnownLabels
from fraudbook.features.past import Named, Past


def identifier_features(table: pd.DataFrame, name: str, recipe: Recipe) -> Named:
    """Yield an identifier's traffic, and the frauds reported on it."""
    past = Past(table, recipe.identifier_days)
    for family in (_demand(past), _traffic(past), _reports(past, recipe)):
        yield from (
            (f"{name}.{measure}", past.history.restore(values)) for measure, values in family
        )


def category_features(table: pd.DataFrame, name: str) -> Named:
    """Yield a category's last day. A longer window would hold too many rows to score quickly."""
    past = Past(table, days=1)
    yield from (
        (f"{name}.{measure}", past.history.restore(values)) for measure, values in _demand(past)
    )


def _demand(past: Past) -> Named:
    size = np.arcsinh(past["value"])
    yield "count_1d", past.now - past.history.edge(1)
    yield "amount_ratio", np.exp(size - past.mean(size, past.start))


def _traffic(past: Past) -> Named:
    yield "count", past.count
    yield "age", past.days_since(past.start, past.count > 0)
    yield "since_last", past.days_since(past.now - 1, past.count > 0)
    yield "other_cards", past.history.others(pd.factorize(past["card"])[0], past.start)


def _reports(past: Past, recipe: Recipe) -> Named:
    history = past.history
    labels = KnownLabels(history, past.table, recipe.delay_days)
    labelled, before = ~np.isnan(labels.final), history.edge(0)
    yield "frauds", labels.frauds(past.start, before)
    week = np.maximum(history.edge(recipe.delay_days + 7), past.start)
    for measure, start in {"risk": past.start, "risk_7d": week}.items():
        early = labels.frauds(labels.settled, before)
        known = past.total(labelled, start, labels.settled) + early
        yield measure, labels.frauds(start, before) / (known + 1)

    start = np.maximum(labels.run_start(), past.start)
    fraud = labels.final == 1
    run = past.total(fraud, start, labels.settled)
    first_fraud = np.append(np.flatnonzero(fraud), 0)[counts_before(fraud)[start]]
    yield "run", run
    yield "run_age", past.days_since(first_fraud, run > 0)
    yield "run_max_age", past.days_since(np.maximum(start - 1, past.start), run > 0)
    sizes = np.where(fraud, np.arcsinh(past["value"]), np.nan)
    yield "run_amount", np.sinh(past.mean(sizes, start, labels.settled))
    # Frauds that were out of character for their cards point to the cards, and not to this place.
    yield "run_calm", past.total(past["calm"], start, labels.settled)
