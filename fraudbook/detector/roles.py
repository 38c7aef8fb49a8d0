"""What kind of thing each of a table's other columns is, and how much of it the model may see."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import combinations, islice

import numpy as np
import pandas as pd

from fraudbook.detector.cardholders import is_fixed, loyalty, without_the_person
from fraudbook.detector.leaks import follows, refuse_leak
from fraudbook.features.columns import MISSING, Column, Kind, Plain, fingerprints, plain_values

NOT_FEATURES = ("time", "card", "amount", "fraud", "sequence", "id", "reported", "scenario")
#: A heading with one of these as its last word names a thing, however few of them there are.
IDENTIFIER_WORDS = re.compile(
    "id|terminal|merchant|device|ip|email|phone|account|user|customer|token|hash|fingerprint|pan|iban"
)
#: With one of these, its whole numbers are names and not quantities.
CODE_WORDS = re.compile("code|mcc|bin|zip|postcode|type|category|country|state|region|mode")
#: An earlier word may say that they are quantities after all, as in "orders per device".
COUNT_WORDS = re.compile("per|count|n|num|since|days|age|on|distance|km|miles")
NUMBERS = ("floating", "integer", "mixed-integer-float", "decimal", "boolean")
#: A category's values are read directly if they are among this many, and on this many cards.
MAX_LEVELS, MIN_CARDS = 60, 5
#: Above this `loyalty`, a column says more about whose card it is than about the payment.
PERSONAL = 0.7
MAX_PAIRS = 5


def choose_columns(
    table: pd.DataFrame, plain: Plain, trusted: Collection[str]
) -> tuple[tuple[Column, ...], dict[str, str]]:
    """Return the columns to use, and for every column what was made of it, in words.

    `table` is a sample of settled payments, by card and then by time. `plain` is its plain form.
    """
    chosen, notes = [], {}
    groupings = {"card": pd.factorize(plain["card"])[0]}
    for name in sorted(table.columns.difference(NOT_FEATURES), key=lambda name: name != "terminal"):
        column = Column(name, _kind(name, table[name]))
        values = plain_values(table, column)
        given = ~np.isnan(values) if column.is_number else values != MISSING
        codes = pd.factorize(values, use_na_sentinel=False)[0]
        if name != "terminal" and name not in trusted:
            refuse_leak(column, values, codes, plain)
        if reason := _useless(column, values, codes, given, groupings, plain["clock"]):
            notes[name] = f"left out: {reason}"
            continue
        # Empty cells say nothing of what a column holds, and would hide a card's loyalty to it.
        filled = table.filter(["time", name])[given]
        use = _use(column, filled, groupings["card"][given], plain["fraud"][given])
        notes[name] = _in_words(use)
        if use:
            chosen.append(use)
        if use and use.kind == "identifier":
            groupings[name] = codes
    for pair in islice(_pairs(table[list(notes)]), MAX_PAIRS):
        chosen.append(pair)
        notes[pair.name] = "whether the two agree"
    return tuple(chosen), notes


def _kind(name: object, values: pd.Series | pd.DataFrame) -> Kind:
    if not isinstance(name, str) or isinstance(values, pd.DataFrame):
        raise ValueError(f"Give each column a name of its own, in text, and not {name!r}.")
    held = pd.api.types.infer_dtype(values)
    if held in ("mixed", "unknown-array") and not values.dropna().map(pd.api.types.is_scalar).all():
        raise ValueError(f"{name!r} holds lists or records. Keep one value a cell, or drop it.")
    *rest, word = ["", *map(str.lower, re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name))]
    counts = held in NUMBERS and any(map(COUNT_WORDS.fullmatch, rest))
    flag = held == "boolean" or (held in NUMBERS and values.dropna().isin((0, 1)).all())
    may_be_names = not (flag or counts or _has_fractions(values))
    if name == "terminal" or (may_be_names and IDENTIFIER_WORDS.fullmatch(word)):
        return "identifier"
    if values.dtype.kind == "M" or held in ("date", "datetime"):
        return "date"
    if may_be_names and CODE_WORDS.fullmatch(word):
        return "category"
    return "number" if values.dtype.kind in "biufm" or held in NUMBERS else "category"


def _has_fractions(values: pd.Series) -> bool:
    return values.dtype.kind == "f" and (np.modf(values.dropna().to_numpy(float))[0] != 0).any()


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
    # Tomorrow's values would all be ones that the trees have not seen.
    if follows(values, clock) if column.is_number else _names_periods(column, codes, clock):
        return "it only tells the time"
    if column.is_number and np.modf(values[given])[0].any():
        return ""
    if not column.is_number and codes.max() + 1 == len(codes):
        return "it is different for every payment"
    for name, other in groupings.items():
        if np.array_equal(pd.factorize(codes[given])[0], pd.factorize(other[given])[0]):
            return f"it repeats {name!r}"
    return ""


def _names_periods(column: Column, codes: np.ndarray, clock: np.ndarray) -> bool:
    """Tell a category such as the month or the batch, whose values take turns."""
    if column.kind != "category" or codes.max() > len(codes) / 20:
        return False
    spans = pd.Series(clock).groupby(codes).agg(["min", "max"])
    return (spans["max"] - spans["min"]).sum() <= np.ptp(clock)


def _use(
    column: Column, table: pd.DataFrame, cards: np.ndarray, labels: np.ndarray
) -> Column | None:
    """Return how to use a column, going by the rows that have it, or None if it is not safe."""
    values = plain_values(table, column)
    codes = pd.factorize(values)[0]
    if column.kind == "category" or _is_code(column, values, codes, cards):
        column = _as_category(column.name, table, cards)
        values = plain_values(table, column)
    elif column.is_number:
        column = replace(column, as_is=True, repeats=bool(codes.max() < 0.9 * len(codes)))
    if column.kind == "identifier" and not column.levels:
        return column
    if loyalty(values if column.is_number else codes, column.is_number, cards) > PERSONAL:
        column = without_the_person(column, values, cards, labels)
    # A date is judged as written, since its age changes with every payment.
    written = table[column.name].to_numpy() if column.kind == "date" else codes
    return column if column.as_is or column.levels or not is_fixed(written, cards) else None


def _in_words(column: Column | None) -> str:
    if column is None:
        return "left out: it only describes the cardholder"
    if column.kind == "identifier":
        return "category, with each value's record" if column.levels else column.kind
    if column.as_is or column.levels:
        return column.kind
    return f"{column.kind}, only against the card's own habits"


def _is_code(column: Column, values: np.ndarray, codes: np.ndarray, cards: np.ndarray) -> bool:
    """Tell identifiers written as whole numbers: there are many, yet a card keeps to a few."""
    if column.kind != "number" or np.modf(values)[0].any():
        return False
    if np.median(values) >= 1e11:  # as long as a card number
        return True
    exactly, nearly = loyalty(codes, False, cards), loyalty(values, True, cards)
    return codes.max() >= MAX_LEVELS and 0.2 < exactly < 0.97 and nearly < exactly + 0.1


def _as_category(name: str, table: pd.DataFrame, cards: np.ndarray) -> Column:
    """Read the widely shared values directly, if they cover most rows. Many need a record too."""
    rows = pd.DataFrame({"value": plain_values(table, Column(name, "identifier")), "card": cards})
    kind: Kind = "identifier"
    if rows["value"].nunique() <= MAX_LEVELS:
        kind, rows["value"] = "category", plain_values(table, Column(name, "category"))
    sizes = rows.groupby("value")["card"].agg(["size", "nunique"])
    common = sizes.loc[sizes["nunique"] >= MIN_CARDS, "size"].nlargest(MAX_LEVELS)
    if common.sum() < 0.8 * len(rows):
        return Column(name, "identifier")
    return Column(name, kind, levels=tuple(common.index.tolist()))


def _pairs(table: pd.DataFrame) -> Iterator[Column]:
    """Yield the columns that mostly agree, and not by chance, as two countries or addresses do."""
    names = [name for name in table if not _has_fractions(table[name])]
    prints = {name: fingerprints(table[name]) for name in names if table[name].dtype.kind != "M"}
    for first, second in combinations(prints, 2):
        both = (prints[first] != MISSING) & (prints[second] != MISSING)
        a, b = prints[first][both], prints[second][both]
        if len(a) / 2 < np.sum(a == b) < len(a):
            shares = [pd.Series(side).value_counts(normalize=True) for side in (a, b)]
            if np.mean(a != b) < (1 - (shares[0] * shares[1]).sum()) / 2:
                name = f"{first} and {second}"
                yield Column(name, "number", as_is=True, repeats=False, pair=(first, second))
