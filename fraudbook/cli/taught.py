"""A chapter cut to what a workshop teaches, with a recap in place of each section left out."""

import ast
import re
from collections.abc import Mapping

from nbformat import NotebookNode

from fraudbook.cli.cell_names import names_changed, names_read, names_set
from fraudbook.cli.cells import (
    ANSWERS,
    HEADING,
    Cells,
    code_cell,
    has,
    split_at_headings,
    text_cell,
)

SKIP = "not-taught"
SHORTENED = "*In this workshop, some of that is only summarised. The book has it in full.*"


def builds_on(cells: Cells) -> list[int]:
    """Return the chapters that a chapter's opening says it needs."""
    needs = cells[0].source.partition("**Builds on**")[2]
    return [int(number) for number in re.findall(r"\]\((\d\d)_\w+\.ipynb", needs)]


def taught_cells(cells: Cells, skipped_chapters: Mapping[str, str]) -> Cells:
    """Leave out what is tagged `not-taught`, but for the statements that later cells need.

    `skipped_chapters` has a recap, by name, of each earlier chapter that the class lacks.
    """
    cells = _one_heading_each(cells)
    left_out = _left_out(cells)
    carried = _carried(cells, left_out)
    kept: Cells = []
    code: list[str] = []
    stale: set[str] = set()  # names that the whole chapter would have given another value
    for cell in cells:
        is_code = cell.cell_type == "code"
        if has(cell, "claim") and cell.id not in left_out:
            cell.source = _sound_claims(cell.source, stale)
            if not cell.source:
                continue
        elif cell.id in left_out:
            if "recap" in cell.metadata:
                kept.append(_recap(cell))
            stale |= names_changed(cell.source) if is_code else set()
            stale -= names_set("\n".join(carried.get(cell.id, [])))
            code += carried.get(cell.id, [])
            continue
        if code:
            kept.append(code_cell("\n".join(code), f"{cell.id}-carried", "carried", folded=True))
            code = []
        stale -= names_set(cell.source) if is_code and not has(cell, "claim") else set()
        kept.append(cell)
    _fit_opening(kept)
    recaps = [
        text_cell(f"> **Not taught yet: {name}.** {recap}", f"recap-{place}", "recap")
        for place, (name, recap) in enumerate(skipped_chapters.items())
    ]
    return [kept[0], *recaps, *kept[1:]]


def _fit_opening(cells: Cells) -> None:
    """Take out the whole chapter's time to read, and the settings that nothing reads any more."""
    opening = cells[0].source.partition("**Takes**")[0].rstrip()
    if any(has(cell, "recap") for cell in cells):
        opening = opening.replace("**Builds on**", f"{SHORTENED}\n\n**Builds on**")
    cells[0].source = opening
    read = set().union(*(names_read(cell.source) for cell in cells if cell.cell_type == "code"))
    for cell in (cell for cell in cells if has(cell, "parameters")):
        cell.source = "\n".join(s for s in _statements(cell.source) if names_set(s) & read)


def _sound_claims(source: str, stale: set[str]) -> str:
    """Return the statements that read nothing `stale`, and add to it what the others set."""
    sound = []
    for statement in _statements(source):
        if names_read(statement) & stale:
            stale |= names_changed(statement)
        else:
            stale -= names_set(statement)
            sound.append(statement)
    return "\n".join(sound)


def _one_heading_each(cells: Cells) -> Cells:
    divided = []
    for cell in cells:
        divided.append(cell)
        if cell.cell_type == "markdown":
            cell.source, *rest = split_at_headings(cell.source)
            divided += [text_cell(part, f"{cell.id}-{n}") for n, part in enumerate(rest)]
    return divided


def _left_out(cells: Cells) -> set[str]:
    """A tag on a heading takes its whole section, and one on an exercise takes its answer."""
    left_out = set()
    section_level, in_exercise = 0, False
    for cell in cells:
        heading = HEADING.match(cell.source) if cell.cell_type == "markdown" else None
        level = len(heading[1] or "") if heading else 0
        if level and (not section_level or level <= section_level):
            section_level = level if has(cell, SKIP) else 0
        if not has(cell, *ANSWERS):
            in_exercise = has(cell, "exercise") and has(cell, SKIP)
        if section_level or in_exercise:
            left_out.add(cell.id)
    return left_out


def _carried(cells: Cells, left_out: set[str]) -> dict[str, list[str]]:
    """Return the statements of each cell left out that set or change a name that is read later."""
    carried: dict[str, list[str]] = {}
    needed: set[str] = set()
    for cell in reversed(cells):
        if cell.cell_type != "code" or has(cell, "claim"):
            continue
        if has(cell, *ANSWERS):  # a learner's copy has no solution to set a name
            needed |= set() if cell.id in left_out else names_read(cell.source) - _own(cell, cells)
        elif cell.id not in left_out:
            needed = needed - names_set(cell.source) | names_read(cell.source)
        else:
            for statement in reversed(_statements(cell.source)):
                if needed & names_changed(statement):
                    carried.setdefault(cell.id, []).insert(0, statement)
                    needed = needed - names_set(statement) | names_read(statement)
    return carried


def _own(answer: NotebookNode, cells: Cells) -> set[str]:
    """Return the names that an exercise's earlier cells have set."""
    names: set[str] = set()
    for cell in reversed(cells[: cells.index(answer)]):
        if not has(cell, *ANSWERS):
            break
        names |= names_set(cell.source) if cell.cell_type == "code" else set()
    return names


def _statements(source: str) -> list[str]:
    lines, ends = source.splitlines(), [node.end_lineno for node in ast.parse(source).body]
    spans = zip([0, *ends], ends, strict=False)
    return ["\n".join(lines[start:end]).strip("\n") for start, end in spans]


def _recap(cell: NotebookNode) -> NotebookNode:
    name = cell.source.splitlines()[0].lstrip("# ").removesuffix(" (optional)")
    name += "" if name.endswith("?") else "."
    return text_cell(f"> **Left out: {name}** {cell.metadata['recap']}", cell.id, "recap")
