"""The features that raise a score the most, in words."""

import calendar

import numpy as np
import pandas as pd

from fraudbook.features.columns import Recipe
from fraudbook.privacy import mask_text
from fraudbook.table import identifier_text

#: The measures that tell of reported fraud, and those that tell of a card's spending.
REPORTS = ("frauds", "risk", "run")
SPENDING = ("usual", "spikes", "spent", "level", "last_amount", "amount_before")


def main_reasons(
    shares: pd.DataFrame, X: pd.DataFrame, payments: pd.DataFrame, recipe: Recipe, n: int
) -> pd.DataFrame:
    """Return `n` columns of reasons for the rows of `X`, whose Shapley values are `shares`.

    Related features would say one thing three times, so their values are added up by topic, and the
    feature with the largest speaks for each.
    """
    measures, names = recipe.measures(), list(X)
    topics = pd.factorize(pd.Series([_topic(name, measures[name][0]) for name in names]))[0]
    given = {name: payments[name].tolist() for name in names if name in payments}
    reasons = np.full((len(X), n), "", dtype=object)
    for row, (pushes, values) in enumerate(zip(shares.to_numpy(), X.to_numpy(float), strict=True)):
        totals = np.bincount(topics, pushes)
        strongest = np.argsort(-totals, kind="stable")[:n]
        for turn, topic in enumerate(strongest[totals[strongest] > 0]):
            place = np.where(topics == topic, pushes, -np.inf).argmax()
            name, value = names[place], values[place]
            column, (stated, missing) = measures[name]
            if np.isnan(value):
                reasons[row, turn] = missing.format(column=column)
            else:
                cell = _spell(given[name][row]) if name in given else ""
                words = _wordings(value, column, recipe.card_days)
                reasons[row, turn] = stated.format(column=column, given=cell, **words)
    return pd.DataFrame(reasons, X.index, [f"reason {turn + 1}" for turn in range(n)])


def _topic(feature: str, column: str) -> tuple[str, bool, bool]:
    column = column or feature.partition(".")[0]
    measure = feature.removeprefix(column).removeprefix(".")
    return column, measure.startswith(REPORTS), measure.startswith(SPENDING)


def _spell(cell: object) -> str:
    fraction = isinstance(cell, float) and cell % 1
    return mask_text(f"{cell:,.6g}" if fraction else identifier_text(cell))


def _wordings(value: float, column: str, days: int) -> dict[str, object]:
    """Return the ways in which a phrase may put a value."""
    minutes, side = value * 1440, "above" if value > 0 else "below" if value < 0 else "the same as"
    wait = _count(value, "day") if value >= 2 else _count(minutes / 60, "hour")
    if minutes < 120:
        wait = _count(minutes, "minute") if minutes >= 1 else "under a minute"
    return {
        "value": value,
        "payments": _count(value, "payment"),
        "frauds": _count(value, "fraud"),
        "other_cards": _count(value, "other card"),
        "wait": wait,
        "first_use": f"the card's first use of this {column} in {days} days"
        + (f" was {wait} before" if value else ""),
        "against": f"{np.exp(value):,.2g} times" if abs(value) < 4 else f"far {side}",
        "agree": "agree" if value else "differ",
        "clock": f"{int(value):02}:{int(value * 60 % 60):02}",
        "weekday": calendar.day_name[int(value) % 7],
        "side": side,
    }


def _count(number: float, noun: str) -> str:
    return (
        f"{round(number):,} {noun}{'s' * (round(number) != 1)}" if round(number) else f"no {noun}s"
    )
