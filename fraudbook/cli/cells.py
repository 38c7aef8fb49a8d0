"""What a chapter's cells say about themselves: their tags, headings and time to read."""

import re

import nbformat
from nbformat import NotebookNode

Cells = list[NotebookNode]
ANSWERS = ("faulty", "solution", "check")
#: A fenced block is matched too, with no groups, so that no comment in it passes for a heading.
HEADING = re.compile(r"^```(?s:.*?)^```|^(#{1,3}) (.+)", re.MULTILINE)
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def read_cells(content: bytes | str) -> Cells:
    return nbformat.v4.reads(content).cells


def write_cells(cells: Cells) -> bytes:
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": METADATA, "cells": cells}
    return (nbformat.v4.writes(nbformat.from_dict(notebook)) + "\n").encode()


def text_cell(source: str, name: str, *tags: str) -> NotebookNode:
    metadata = {"tags": list(tags)} if tags else {}
    cell = {"cell_type": "markdown", "id": name, "metadata": metadata, "source": source}
    return nbformat.from_dict(cell)


def code_cell(source: str, name: str, *tags: str, folded: bool = False) -> NotebookNode:
    cell = text_cell(source, name, *tags)
    cell.update(cell_type="code", outputs=[], execution_count=None)
    if folded:
        cell.metadata["jupyter"] = {"source_hidden": True}
    return cell


def has(cell: NotebookNode, *tags: str) -> bool:
    return any(tag in cell.metadata.get("tags", []) for tag in tags)


def headings(cells: Cells) -> list[str]:
    texts = [cell.source for cell in cells if cell.cell_type == "markdown"]
    return [found[2] for text in texts for found in HEADING.finditer(text) if found[1]]


def title(cells: Cells) -> str:
    return headings(cells[:1])[0]


def slug(heading: str) -> str:
    """Return the anchor by which Markdown links to a heading, on the site and on GitHub."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def split_at_headings(text: str) -> list[str]:
    starts = [found.start() for found in HEADING.finditer(text) if found[1]]
    parts = [text[start:end] for start, end in zip([0, *starts], [*starts, None], strict=True)]
    return [part.strip() for part in parts if part.strip()]


def reading_minutes(cells: Cells) -> float:
    """Allow a minute for 180 words, for 15 lines of code, for a formula, or for two figures."""
    read = [cell for cell in cells if not has(cell, "claim", "carried", "exercise", *ANSWERS)]
    prose = [c.source for c in read if c.cell_type == "markdown" or "Markdown(" in c.source]
    code = [c.source for c in read if c.cell_type == "code" and not has(c, "remove-input")]
    minutes = len(" ".join(prose).split()) / 180 + len("\n".join(code).splitlines()) / 15
    return minutes + " ".join(prose).count("$$") / 2 + sum("fb.show(" in c.source for c in read) / 2
