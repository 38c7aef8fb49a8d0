"""General features that set a payment against its own card's past."""

import numpy as np
import pandas as pd

from fraudbook.features.columns import MISSING, Recipe, field
from fraudbook.features.known import KnownLabels
from fraudbook.features.past import CENTS, FINE, Named, Past, share_of, whole

RECENT = {"1h": 1 / 24, "6h": 1 / 4, "2d": 2, "7d": 7, "14d": 14}
#: A payment is ordinary up to the first multiple of the card's usual, and a spike above the second.
ORDINARY, SPIKE = 2.5, 3


def card_features(table: pd.DataFrame, recipe: Recipe) -> Named:
    """Yield how fast and how much the card has paid, and what is new to it."""
    past = Past(table, recipe.card_days)
    recent = {name: past.history.edge(days) for name, days in RECENT.items()}
    for family in (
        _pace(past, recent),
        _spending(past, recent, recipe),
        _other_columns(past, recipe),
    ):
        yield from ((name, past.history.restore(values)) for name, values in family)


def in_character(table: pd.DataFrame, days: int) -> Named:
    """Yield whether each amount was ordinary and followed no spike, going by `days` of past."""
    just_before = days / 6
    past = Past(table, days - just_before)
    size = np.arcsinh(past["value"])
    ratio = np.exp(size - past.mean(size, past.start))
    spikes = past.total(ratio > SPIKE, past.history.edge(just_before))
    yield "calm", past.history.restore(~(ratio > ORDINARY) & (spikes == 0))


def _pace(past: Past, recent: dict[str, np.ndarray]) -> Named:
    age = past.days_since(past.start, past.count > 0)
    yield "card.count", past.count
    yield "card.age", age
    yield "card.since_last", past.days_since(past.now - 1, past.count > 0)
    for name in ("1h", "6h", "2d", "14d"):
        yield f"card.count_{name}", past.now - recent[name]
    yield "card.pace", (past.now - recent["2d"]) / (past.count + 1) * (age + 1) / 2
    # The three-hour blocks start at 01:00, so that one of them holds midnight.
    block = (past["clock"] // 3600 + 2) % 24 // 3
    share = share_of(past.history.matches(block, past.start)[0], past.count)
    yield "time.share", share
    yield "card.odd_hours_2d", past.total((share < 0.1) | (block < 2), recent["2d"])


def _spending(past: Past, recent: dict[str, np.ndarray], recipe: Recipe) -> Named:
    amount = past["value"]
    labels = KnownLabels(past.history, past.table, recipe.delay_days)
    yield "card.frauds", labels.frauds(past.start, past.history.edge(0))

    # A card's usual amount comes from its settled payments, less those reported as fraud.
    cents, buys = whole(np.maximum(amount, 0), CENTS), amount > 0
    window = past.start, labels.settled
    spent = past.total(cents, *window) - labels.frauds(*window, cents)
    usual = share_of(spent / CENTS, past.total(buys, *window) - labels.frauds(*window, buys))
    ratio = share_of(amount, usual)
    yield "amount.ratio", ratio
    yield "card.usual", usual
    for name in ("2d", "7d", "14d"):
        yield f"card.spikes_{name}", past.total(ratio > SPIKE, recent[name])
    for name in ("1h", "6h", "2d"):
        yield f"card.spent_{name}", past.total(cents, recent[name]) / CENTS

    size = np.arcsinh(amount)
    centre = past.mean(size, past.start)
    spread = np.sqrt(np.maximum(past.mean(size**2, past.start) - centre**2, 0))
    yield "amount.surprise", (size - centre) / (spread + 0.1)
    yield "card.level_2d", np.exp(past.mean(size, recent["2d"]) - centre)
    yield "card.last_amount", np.sinh(past.previous(size))
    yield "card.amount_before", np.sinh(past.previous(size, steps=2))


def _other_columns(past: Past, recipe: Recipe) -> Named:
    """Set each value against the card's own habits, which says nothing of whose card it is."""
    yesterday = past.history.edge(1)
    for column in recipe.columns:
        name, values = column.name, past[field(column.name)]
        given = ~np.isnan(values) if column.is_number else values != MISSING
        if column.repeats:
            codes = pd.factorize(values, use_na_sentinel=False)[0]
            uses, first = past.history.matches(codes, past.start)
            share = share_of(uses, past.total(given, past.start))
            yield f"{name}.share", np.where(given, share, np.nan)
        if column.is_number:
            size = np.arcsinh(values)
            # Rounded like the sums, or an unchanged value would differ from itself by a trace.
            size = np.rint(size * FINE) / FINE
            yield f"{name}.from_usual", size - past.mean(size, past.start)
            yield f"{name}.from_last", size - past.previous(size)
        else:
            known_for = np.nan_to_num(past.days_since(first, uses > 0))
            yield f"{name}.known_for", np.where(given, known_for, np.nan)
            yield f"{name}.new_1d", past.total(given & (known_for < 1), yesterday)
