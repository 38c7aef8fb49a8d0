"""What kind of thing each of a table's other columns is, and how much of it the model may see."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency

from fraudbook.detector.leaks import refuse_leak
from fraudbook.features.columns import MISSING, Column, Kind, Plain, plain_values

NOT_FEATURES = ("time", "card", "amount", "fraud", "sequence", "id", "reported", "scenario")
#: A heading with one of these as its last word names a thing, however few of them there are.
IDENTIFIER_WORDS = {
    "id",
    "terminal",
    "merchant",
    "device",
    "ip",
    "email",
    "phone",
    "account",
    "user",
    "customer",
    "token",
    "hash",
    "fingerprint",
    "pan",
    "iban",
}
NUMBERS = ("floating", "integer", "mixed-integer-float", "decimal", "boolean")
#: A category's values are read directly if they are among this many, and on this many cards.
MAX_LEVELS, MIN_CARDS = 60, 5
#: Above this `_loyalty`, a column says more about whose card it is than about the payment.
PERSONAL = 0.7


def choose_columns(
    table: pd.DataFrame, plain: Plain, trusted: Collection[str]
) -> tuple[tuple[Column, ...], dict[str, str]]:
    """Return the columns to use, and for every column what was made of it, in words.

    `table` is a sample of settled payments, by card and then by time. `plain` is its plain form.
    """
    chosen, notes = [], {}
    cards = pd.factorize(plain["card"])[0]
    groupings = {"card": cards}
    for name in sorted(table.columns.difference(NOT_FEATURES), key=lambda name: name != "terminal"):
        column = Column(name, _kind(name, table[name]))
        values = plain_values(table, column)
        given = ~np.isnan(values) if column.is_number else values != MISSING
        codes = pd.factorize(values, use_na_sentinel=False)[0]
        if name != "terminal" and name not in trusted:
            refuse_leak(column, values, codes, plain["fraud"], plain["weight"])
        if reason := _useless(column, values, codes, given, groupings, plain["clock"]):
            notes[name] = f"left out: {reason}"
            continue
        if column.kind == "category" or _is_code(column, values, codes, given, cards):
            column = _as_category(column, plain_values(table, Column(name, "category")), cards)
        elif column.is_number:
            column = replace(column, as_is=True, repeats=bool(codes.max() < 0.9 * given.sum()))
        if column.kind == "identifier":
            groupings[name] = codes
        elif _loyalty(values if column.is_number else codes, column.is_number, cards) > PERSONAL:
            column = _without_the_person(column, plain_values(table, column), cards, plain["fraud"])
        direct = column.as_is or column.levels or column.kind == "identifier"
        # A date is judged as written, since its age changes with every payment.
        written = table[name].to_numpy() if column.kind == "date" else codes
        if not direct and _is_fixed(written, cards):
            notes[name] = "left out: it only describes the cardholder"
            continue
        notes[name] = (
            column.kind if direct else f"{column.kind}, only against the card's own habits"
        )
        chosen.append(column)
    return tuple(chosen), notes


def _kind(name: object, values: pd.Series | pd.DataFrame) -> Kind:
    if not isinstance(name, str) or isinstance(values, pd.DataFrame):
        raise ValueError(f"Give each column a name of its own, in text, and not {name!r}.")
    held = pd.api.types.infer_dtype(values)
    if held in ("mixed", "unknown-array") and not values.dropna().map(pd.api.types.is_scalar).all():
        raise ValueError(f"{name!r} holds lists or records. Keep one value a cell, or drop it.")
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    fractions = values.dtype.kind == "f" and (values.dropna() % 1).any()
    flag = held == "boolean" or (held in NUMBERS and values.dropna().isin((0, 1)).all())
    if name == "terminal" or (
        words and words[-1].lower() in IDENTIFIER_WORDS and not (fractions or flag)
    ):
        return "identifier"
    if values.dtype.kind == "M" or held in ("date", "datetime"):
        return "date"
    return "number" if values.dtype.kind in "biufm" or held in NUMBERS else "category"


def _useless(
    column: Column,
    values: np.ndarray,
    codes: np.ndarray,
    given: np.ndarray,
    groupings: dict[str, np.ndarray],
    clock: np.ndarray,
) -> str:
    if codes.max() == 0:
        return "it never changes"
    if column.is_number:
        # Tomorrow's values would all lie beyond those that the trees have seen.
        if (
            given.sum() > 2
            and len(np.unique(values[given])) > 1
            and abs(np.corrcoef(*(pd.Series(v[given]).rank() for v in (values, clock)))[0, 1]) > 0.9
        ):
            return "it only tells the time"
        return ""
    if codes.max() + 1 == len(codes):
        return "it is different for every payment"
    for name, other in groupings.items():
        if codes.max() == other.max() and np.array_equal(codes, other):
            return f"it repeats {name!r}"
    return ""


def _is_code(
    column: Column, values: np.ndarray, codes: np.ndarray, given: np.ndarray, cards: np.ndarray
) -> bool:
    """Tell identifiers written as whole numbers: there are many, yet a card keeps to a few."""
    if column.kind != "number" or codes.max() < MAX_LEVELS or (values[given] % 1).any():
        return False
    return (
        0.2 < _loyalty(codes[given], False, cards[given]) < 0.97
        and _loyalty(values[given], True, cards[given])
        < _loyalty(codes[given], False, cards[given]) + 0.1
    )


def _as_category(column: Column, values: np.ndarray, cards: np.ndarray) -> Column:
    """Return a category if a few widely shared values cover most rows, or else an identifier."""
    rows = pd.DataFrame({"value": values, "card": cards})[values != MISSING]
    sizes = rows.groupby("value")["card"].agg(["size", "nunique"])
    common = sizes.loc[sizes["nunique"] >= MIN_CARDS, "size"].nlargest(MAX_LEVELS)
    if common.sum() < 0.8 * len(rows):
        return Column(column.name, "identifier")
    return Column(column.name, "category", levels=tuple(common.index.tolist()))


def _loyalty(values: np.ndarray, ordered: bool, cards: np.ndarray) -> float:
    """Return how much closer a card's next value is than a stranger's: from 0, to 1 if equal."""
    same_card = cards[1:] == cards[:-1]
    if ordered:
        values = pd.Series(values).rank(na_option="top").to_numpy()
        ranked = np.sort(values)
        strangers = 2 * np.mean(ranked * np.linspace(-1, 1, len(ranked)))
    else:
        strangers = 1 - np.sum((np.bincount(values) / len(values)) ** 2)
    if not same_card.any() or strangers <= 0:
        return 0
    steps = np.diff(values)[same_card]
    return 1 - np.mean(np.abs(steps) if ordered else steps != 0) / strangers


def _is_fixed(values: np.ndarray, cards: np.ndarray) -> bool:
    codes = pd.factorize(values, use_na_sentinel=False)[0]
    return not np.diff(codes)[cards[1:] == cards[:-1]].any()


def _without_the_person(
    column: Column, values: np.ndarray, cards: np.ndarray, labels: np.ndarray
) -> Column:
    """Keep a coarse form only if it tells victims from other cards, counting each card once."""
    if column.is_number:
        steps = np.nanquantile(values, np.arange(1, 6) / 6, method="lower")
        column = replace(column, as_is=False, levels=tuple(np.unique(steps).tolist()))
    # Each card is represented by its first fraud, or else by its first payment.
    order = np.lexsort([labels != 1, cards])
    one_each = order[np.diff(cards[order], prepend=-1) > 0]
    levels = pd.Series(column.level_of(values[one_each])).fillna(-1)
    victims = labels[one_each] == 1
    # The test cannot be trusted on a level where chance would put hardly any victims.
    levels = levels.where(levels.map(levels.value_counts()) * victims.mean() >= 1, -2)
    telling = chi2_contingency(pd.crosstab(levels, victims)).pvalue < 0.001
    return column if telling else Column(column.name, column.kind)
