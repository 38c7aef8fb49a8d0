"""Features for any transaction table: recency, velocity, novelty and reported fraud.

A feature is named `column.measure`. All sums are of whole numbers, and payments with the same time
see one another only by `sequence`. So a payment's features depend on its own windows alone, to the
last bit, however the payments are shared out between calls.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from fraudbook.features import card_habits, shared_records
from fraudbook.features.batches import Describe, Job, for_rows
from fraudbook.features.columns import MISSING, Plain, Recipe, field
from fraudbook.features.past import Named

#: Given a column, some of its values and a number of days, returns at least the rows that have
#: those values, from so many days before the payments, which are included. `place` is a row's
#: position among the payments or -1, and `row` is a number that grows from one row to the next.
Find = Callable[[str, np.ndarray, int], Plain]
SHARED = ("time", "sequence", "card", "value", "place")


def general_features(payments: Plain, find: Find, recipe: Recipe) -> pd.DataFrame:
    """Describe `payments` by their own columns, their cards' habits and everybody's records."""
    parts = {
        name: find(name, payments[field(name)], days) for name, days in recipe.look_back().items()
    }
    identifiers = [column.name for column in recipe.columns if column.kind == "identifier"]
    calm = _calm_frauds([parts[name] for name in identifiers], find, recipe)
    jobs = []
    for name, rows in parts.items():
        table = {column: rows[column] for column in SHARED}
        if name == "card":
            describe, table = partial(card_habits.card_features, recipe=recipe), rows
        elif name in identifiers:
            describe = partial(shared_records.identifier_features, name=name, recipe=recipe)
            table |= {column: rows[column] for column in ("fraud", "arrival")}
            table["calm"] = np.isin(rows["row"], calm)
        else:
            describe = partial(shared_records.category_features, name=name)
        jobs.append(_job(describe, table, rows[field(name)]))
    own = dict(_own_features(payments, recipe))
    return for_rows(jobs, own, list(recipe.measures()), len(payments["time"]))


def _own_features(payments: Plain, recipe: Recipe) -> Named:
    yield "amount", payments["value"]
    yield "time.hour", payments["clock"] % 86_400 / 3600
    yield "time.weekday", (payments["clock"] // 86_400 + 3) % 7  # day 0 was a Thursday
    for column in recipe.columns:
        if column.levels:
            yield column.name, column.level_of(payments[field(column.name)])
        elif column.as_is:
            yield column.name, payments[field(column.name)]
        if column.is_quantity:
            sizes = np.arcsinh([payments["value"], payments[field(column.name)]])
            yield f"{column.name}.amount_over", sizes[0] - sizes[1]


def _calm_frauds(parts: list[Plain], find: Find, recipe: Recipe) -> np.ndarray:
    """Return the `row` of each fraud in `parts` that was in character for its own card."""
    victims = [part["card"][part["fraud"] == 1] for part in parts]
    if not sum(map(len, victims)):
        return np.empty(0, dtype=int)
    rows = find("card", np.concatenate(victims), recipe.identifier_days + recipe.habit_days)
    fraud = rows["fraud"] == 1
    table = {column: rows[column] for column in SHARED}
    table["place"] = np.where(fraud, fraud.cumsum() - 1, -1)
    job = _job(partial(card_habits.in_character, days=recipe.habit_days), table, rows["card"])
    return rows["row"][fraud][for_rows([job], {}, ["calm"], fraud.sum())["calm"] == 1]


def _job(describe: Describe, table: Plain, keys: np.ndarray) -> Job:
    named = slice(None) if keys.all() else keys != MISSING
    columns = {name: values[named] for name, values in table.items()}
    return (
        describe,
        pd.DataFrame(columns | {"key": pd.factorize(keys[named])[0]}, copy=False),
        "key",
    )
