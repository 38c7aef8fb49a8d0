"""Folded cells, of which JupyterLab shows the first line: make them few, and make that a name."""

import ast

from nbformat import NotebookNode

from fraudbook.cli.cells import ANSWERS, Cells, has


def tidy_folds(cells: Cells) -> Cells:
    """Put each claim inside a folded cell that runs next to it, if there is one. No code moves."""
    code = [cell for cell in cells if cell.cell_type == "code"]
    joined = set()
    before = None
    for cell, after in zip(code, [*code[1:], None], strict=True):
        if has(cell, "claim") and _is_folded(cell):
            if before and _is_folded(before):
                before.source = f"{_shown_anywhere(before)}\n\n{cell.source}"
                joined.add(cell.id)
                continue
            if after and _is_folded(after):
                after.source = f"{cell.source}\n\n{after.source}"
                joined.add(cell.id)
                continue
        before = cell
    for cell in code:
        if _is_folded(cell) or (has(cell, "claim") and has(cell, "solution")):
            cell.source = f"# {_purpose(cell)}\n{cell.source}"
    return [cell for cell in cells if cell.id not in joined]


def _is_folded(cell: NotebookNode) -> bool:
    return "jupyter" in cell.metadata and not has(cell, *ANSWERS)


def _shown_anywhere(cell: NotebookNode) -> str:
    """Return a cell's code in a form that shows its last value, even with more code after it."""
    last, lines = ast.parse(cell.source).body[-1], cell.source.splitlines()
    code = "\n".join(lines[last.lineno - 1 : last.end_lineno])
    if not isinstance(last, ast.Expr) or code.startswith(("fb.show(", "fb.claim(", "print(")):
        return cell.source
    return "\n".join([*lines[: last.lineno - 1], f"display({code}\n)"])


def _purpose(cell: NotebookNode) -> str:
    if has(cell, "claim"):
        return "Checks that the text still holds"
    if has(cell, "carried"):
        return "Runs what later cells need from the part left out"
    if "fb.show(" in cell.source:
        return "Draws the figure"
    return "Writes the text" if "Markdown(" in cell.source else "Code that you can skip"
