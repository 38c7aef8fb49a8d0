"""Showing and exporting a reader's own payments without giving their identifiers away."""

import csv
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fraudbook.table import as_floats

#: Dates, clocks and decimals are matched first, so that their digits are not counted as a card's.
#: There is no check digit test: a mistyped card number gives nearly as much away.
CARD_NUMBER = re.compile(
    r"""
      (?: (19|20)\d\d [-/.] \d\d? [-/.] \d\d? | \d\d? [-/.] \d\d? [-/.] (19|20)\d\d ) (?!\d)
    | \d\d? : \d\d (:\d\d (\.\d{1,9})? )? (?!\d)
    | (?<![\w.]) \d{1,7} \. \d+ (?! [.\d] | [eE]\+?1[1-8] )
    | (?P<card>
          \d [.,] \d+ (?= [eE]\+?1[1-8] )                   # as a float
        | \d (?: (?: (?!,\ )[\W_] | \\xa0 | \\u202f | \\[nt] ){0,8} \d ){11,}  # 12 digits or more
      )
    """,
    re.VERBOSE,
)
IDENTIFIER_NAME = re.compile(r"(?i)\s*(card|terminal|device)[ _]?(id|no|number)?(_[xy])?\s*")

#: Given a column or a level of an index, and its name, returns it or its replacement.
Change = Callable[[pd.Series, Hashable], pd.Series]


def mask_text(text: str) -> str:
    """Hide all but the last four digits of whatever looks like a card number.

    >>> mask_text("Total for 4111-1111-1111-1234 on 2024-01-31")
    'Total for ••••-••••-••••-1234 on 2024-01-31'
    """
    return _replace_cards(text, lambda card: re.sub(r"\d", "•", card[:-4]) + card[-4:])


def mask_identifiers(table: pd.DataFrame | pd.Series, whole: Collection[str] = ()) -> Any:
    """Cut identifiers to their last four characters, for display and nothing else.

    That is all of `card`, `terminal` and `device`, and whatever looks like a card number in any
    other column, heading or index. Identifiers that end alike are numbered, within this table only.
    The columns listed in `whole` are left as they are, such as an `id` that must be looked up.

    >>> cards = pd.DataFrame({"PAN": [4111111111111234, 5500000000001234, 4111111111111234]})
    >>> mask_identifiers(cards)["PAN"].tolist()
    ['…1234', '…1234 (2)', '…1234']
    """
    if isinstance(table, pd.Series):
        masked = mask_identifiers(table.to_frame(table.name), whole)
        return masked.iloc[:, 0].rename(None if table.name is None else masked.columns[0])
    # Counting gives nothing away, whereas a hash of a card number can be searched for.
    by_ending: dict[str, dict[str, int]] = defaultdict(dict)

    def shorten(identifier: str) -> str:
        alike = by_ending[identifier[-4:]]
        number = alike.setdefault(identifier, len(alike) + 1)
        return f"…{identifier[-4:]}" + (f" ({number})" if number > 1 else "")

    spared = {whole} if isinstance(whole, str) else set(whole)
    return _change_everywhere(
        table, lambda values, name: values if name in spared else _mask(values, name, shorten)
    )


def export_csv(table: pd.DataFrame, path: str | Path, mask: bool = True) -> None:
    """Write a new CSV in which no text is a formula, with identifiers masked unless told not to.

    The index is written if it has a name.

    >>> from tempfile import mkdtemp
    >>> path = Path(mkdtemp(), "alerts.csv")
    >>> export_csv(pd.DataFrame({"terminal": ["=1+1"], "amount": [-7.5]}), path, mask=False)
    >>> path.read_text(encoding="utf-8-sig").split()
    ['"terminal","amount"', '"\\'=1+1",-7.5']
    """

    def inert(cell: object) -> object:
        formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if formula else cell

    path = Path(path).expanduser()
    if path.exists():
        raise ValueError(f"{path} exists already. Choose another name, or delete it first.")
    table = pd.DataFrame(mask_identifiers(table) if mask else table)
    safe = _change_everywhere(table, lambda values, _: _change_cells(values, inert))
    named = any(name is not None for name in safe.index.names)
    # Excel needs the byte-order mark to show accents. Quotes keep "a;=1+1" in one cell.
    with path.open("x", encoding="utf-8-sig", newline="") as file:
        safe.to_csv(file, index=named, quoting=csv.QUOTE_NONNUMERIC)


def _replace_cards(text: str, replace: Callable[[str], str]) -> str:
    return CARD_NUMBER.sub(lambda found: replace(found[0]) if found["card"] else found[0], text)


def _mask(values: pd.Series, name: Hashable, shorten: Callable[[str], str]) -> pd.Series:
    if isinstance(values.dtype, pd.CategoricalDtype):  # even an unused category would be shown
        categories = pd.Series(values.cat.categories)
        masked = _mask(categories, name, shorten)
        return values if masked is categories else masked.reindex(values.cat.codes)
    heading = "".join(map(str, name)) if isinstance(name, tuple) else str(name)
    if IDENTIFIER_NAME.fullmatch(heading) or _has_long_numbers(values):
        hashable = values.map(_spell, na_action="ignore") if values.dtype == object else values
        codes, distinct = pd.factorize(hashable)
        return pd.Series([shorten(_spell(cell)) for cell in distinct]).reindex(codes)

    def mask_cell(cell: object) -> object:
        text = _spell(cell)
        masked = _replace_cards(text, shorten)
        return cell if masked == text else masked

    return _change_cells(values, mask_cell)


def _has_long_numbers(values: pd.Series) -> bool:
    if values.dtype.kind not in "iuf":
        return False
    sizes = np.abs(as_floats(values))
    long = sizes[(sizes >= 1e11) & (sizes < 2e19)]
    # Unix milliseconds and nanoseconds. No card of 13 or 19 digits starts with a 1.
    return not any(((long >= unit) & (long < 2 * unit)).all() for unit in (1e12, 1e18))


def _spell(cell: Any) -> str:
    """Write a cell out in full, and a whole number in one way whatever its type."""
    if isinstance(cell, float | np.floating) and cell.is_integer():
        return str(int(cell))
    return str(cell.tolist() if isinstance(cell, np.ndarray | pd.Series | pd.Index) else cell)


def _change_cells(values: pd.Series, change: Callable[[object], object]) -> pd.Series:
    """Change the cells that may hold text. If none changes, return the very same column."""
    if values.dtype.kind in "biufmM":
        return values
    cells = values.tolist()
    changed = list(map(change, cells))
    same = all(new is old for new, old in zip(changed, cells, strict=True))
    return values if same else pd.Series(changed, dtype=object)


def _change_everywhere(table: pd.DataFrame, change: Change) -> pd.DataFrame:
    """Return a copy with `change` made to each column, each level of both axes, and their names."""

    def change_axis(axis: pd.Index) -> pd.Index:
        names = change(pd.Series(axis.names, dtype=object), None).tolist()
        levels = [pd.Series(axis.get_level_values(level)) for level in range(axis.nlevels)]
        changed = list(map(change, levels, axis.names))
        if isinstance(axis, pd.MultiIndex):  # built anew, or it would keep its unused values
            return pd.MultiIndex.from_arrays(changed, names=names)
        return (axis if changed[0] is levels[0] else pd.Index(changed[0])).set_names(names)

    index = change_axis(table.index)
    columns = (change(column, name).reset_index(drop=True) for name, column in table.items())
    body = pd.DataFrame(dict(enumerate(columns)), index=pd.RangeIndex(len(table)))
    return body.set_axis(index).set_axis(change_axis(table.columns), axis="columns")
