"""Which row of a file holds its headings, and which of its columns make the transaction table."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from fraudbook.privacy import mask_text

#: What needs no map: our own names and the Handbook's. A list of headings must all be there.
KNOWN = {
    "time": [["time"], ["TX_DATETIME"]],
    "card": [["card"], ["CUSTOMER_ID"]],
    "terminal": [["terminal"], ["TERMINAL_ID"]],
    "amount": [["amount"], ["TX_AMOUNT"]],
    "fraud": [["fraud"], ["TX_FRAUD"]],
    "scenario": [["scenario"], ["TX_FRAUD_SCENARIO"]],
    "currency": [["currency"], ["currency code"], ["transaction currency"], ["ccy"]],
    # Only beside the Handbook's time is its identifier known to be a running number.
    "sequence": [["sequence"], ["TX_DATETIME", "TRANSACTION_ID"]],
    # Such a heading could mean anything, so these are read only when they are asked for.
    "id": [],
    "reported": [],
}
ESSENTIAL, IN_PARTS = ("time", "card", "amount"), ("time", "card", "terminal")
TOP_ROWS = 50  # how far down the headings may be
#: A payment's row holds a time, so a word starts with two digits or has five. Headings rarely do.
PAYMENT = re.compile(r"\b\d\d|\d{5}")

ColumnMap = Mapping[str, str | Sequence[str] | None]
#: For each of our names, the positions of the columns that supply it.
Places = dict[str, list[int]]


def plain(heading: str) -> str:
    """Return a heading without what does not count in a match: case, spaces and underscores."""
    return re.sub(r"[\s_\ufeff]", "", unicodedata.normalize("NFKC", heading).casefold())


class Wanted:
    """The headings to look for, given the caller's map."""

    def __init__(
        self,
        columns: ColumnMap,
        keep: Mapping[str, str] | None = None,
        known: Mapping[str, list[list[str]]] = KNOWN,
        essential: tuple[str, ...] = ESSENTIAL,
    ) -> None:
        self.options, self.essential = dict(known), essential
        for name in columns.keys() - known.keys():
            remedy = " Name other columns in keep." if known is KNOWN else ""
            raise ValueError(
                f"columns maps our names ({', '.join(known)}) to the file's headings, "
                f"and {name!r} is not one of ours.{remedy}"
            )
        columns = {**(keep or {}), **columns}
        for name, given in columns.items():
            parts: list[Any] = [] if given is None else [given]
            if isinstance(given, list | tuple):
                parts = list(given)
            fewest, most = int(name in essential), (len(parts) if name in IN_PARTS else 1)
            if not fewest <= len(parts) <= most or not all(isinstance(p, str) for p in parts):
                raise ValueError(f"Map {name!r} to one heading, not {given!r}.")
            self.options[name] = [parts]
        self.required = {*essential, *columns, *([] if columns.get("reported") else ["fraud"])}
        self.keys = {plain(p) for each in self.options.values() for parts in each for p in parts}

    def locate(self, views: Mapping[str, list[list[str]]]) -> tuple[str, int, Places]:
        """Return the view and the row that are most like the headings, and the columns' places.

        A view is a file's top rows: those of one sheet, or those split at one separator.
        """
        ranks = {
            (key, start): self._likeness(row)
            for key, rows in views.items()
            for start, row in enumerate(rows[:TOP_ROWS])
        }
        key, start = max(ranks, key=ranks.__getitem__)
        places = {name: at for name in self.options if (at := self._find(name, views[key][start]))}
        ours = {
            plain(views[key][start][place]) for name in self.essential for place in places[name]
        }
        for rows in views.values():
            if any(ours <= set(map(plain, row)) for row in rows[: max(start - 1, 0)]):
                raise ValueError(
                    f"Row {start + 1} starts a second table. Keep one row of headings, at the top."
                )
        for number, row in enumerate(views[key][:start], 1):
            cells = dict(enumerate(row))
            texts = {n: "".join(cells.get(p, "") for p in places[n]) for n in self.essential}
            if all(re.search(r"\S" if n == "card" else r"\d", text) for n, text in texts.items()):
                raise ValueError(
                    f"Row {number} looks like a payment, but is above the headings in row "
                    f"{start + 1}. Move the headings to the top, or delete the row."
                )
        return key, start, places

    def _likeness(self, row: list[str]) -> tuple[int, bool, int]:
        """Rank a row as the headings. With no match, the best is the one to list in an error."""
        cells = [cell for cell in row if cell.strip()]
        words = len(cells) > 1 and not PAYMENT.search(" ".join(cells))
        return len(self.keys & set(map(plain, cells))), words, len(cells)

    def _find(self, name: str, headings: list[str]) -> list[int]:
        keys = list(map(plain, headings))
        for parts in self.options[name]:
            if all(plain(part) in keys for part in parts):
                if twice := [part for part in parts if keys.count(plain(part)) > 1]:
                    raise ValueError(f"More than one column is headed {twice[0]!r}. Keep one.")
                return [keys.index(plain(part)) for part in parts]
        if name not in self.required:
            return []
        missing = next(part for part in self.options[name][0] if plain(part) not in keys)
        # The file may have no headings at all, and these be its first payment.
        shown = ", ".join(repr(mask_text(heading.strip())) for heading in headings)
        raise ValueError(self.missing(name, missing, shown))

    def missing(self, name: str, heading: str, shown: str) -> str:
        """Say that the `heading` which should supply `name` is not among those `shown`."""
        remedy = f"Say which one holds the {name}, with columns={{{name!r}: ...}}"
        remedy += "." if name in (*ESSENTIAL, "id") else ", or map it to None if none does."
        remedy = remedy if name in KNOWN else "Correct it in keep."
        return f"The file has no {heading!r} column. Its headings are: {shown}. {remedy}"
