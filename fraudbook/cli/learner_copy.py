"""A chapter as a learner gets it: starters for solutions, and checks that spoil nothing."""

import ast
import re
import textwrap

from nbformat import NotebookNode

from fraudbook.cli.cell_names import names_changed, names_read, names_set
from fraudbook.cli.cells import ANSWERS, Cells, code_cell, has, text_cell
from fraudbook.cli.folds import tidy_folds
from fraudbook.marking import seal

CHECK = "fb.check"


def for_learners(cells: Cells) -> Cells:
    """Return the cells with no outputs or answers. Claims stay, but for those on a solution."""
    kept = _with_starters(cells, folded_solutions=False)
    for cell in kept:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return kept


def for_readers(cells: Cells) -> Cells:
    """Return the cells with their outputs, and each solution as folded text, which nothing runs."""
    return _with_starters(cells, folded_solutions=True)


def with_solutions(cells: Cells) -> Cells:
    for cell in cells:
        if has(cell, "solution") and not has(cell, "claim"):
            cell.metadata.pop("jupyter", None)
    return tidy_folds(cells)


def _with_starters(cells: Cells, folded_solutions: bool) -> Cells:
    cells = tidy_folds(cells)
    kept, position, number = [], 0, 0
    while position < len(cells):
        end = position + 1
        if has(cells[position], "exercise"):
            while end < len(cells) and has(cells[end], *ANSWERS):
                end += 1
            number += 1
            kept += _exercise(number, cells[:position], cells[position:end], cells[end:])
            kept += [_folded(cells[position:end])] if folded_solutions else []
        else:
            kept.append(cells[position])
        position = end
    return kept


def _folded(exercise: Cells) -> NotebookNode:
    parts = ["<details>\n<summary>Solution</summary>"]
    for cell in (c for c in exercise if has(c, "solution") and not has(c, "claim")):
        if cell.cell_type == "markdown":
            parts.append(cell.source)
            continue
        parts += [] if has(cell, "remove-input") else [f"```python\n{cell.source}\n```"]
        parts += map(_as_markdown, cell.outputs)
    return text_cell("\n\n".join([*parts, "</details>"]), f"{exercise[0].id}-solution")


def _as_markdown(output: NotebookNode) -> str:
    shown = output.get("data", {"text/plain": output.get("text")})
    if "image/png" in shown:
        return f"![{shown['text/plain']}](data:image/png;base64,{shown['image/png'].strip()})"
    if table := re.search(r"<table.*</table>", shown.get("text/html", ""), re.DOTALL):
        return table[0]
    return shown.get("text/markdown") or f"```text\n{shown['text/plain'].rstrip()}\n```"


def _exercise(number: int, before: Cells, own: Cells, after: Cells) -> Cells:
    question = [cell for cell in own if has(cell, "exercise", "faulty")]
    solutions = [cell for cell in own if has(cell, "solution") and not has(cell, "claim")]
    solution, name = "\n".join(_code(solutions)), solutions[0].id
    if not solution:
        return [*question, text_cell("*Write your answer here.*", name)]
    checks = _Expectations()
    check_code = ast.unparse(checks.visit(ast.parse("\n".join(_code(own, "check")))))
    chapter_names = set().union(*map(names_set, _chapter_code(before)))
    # After Run All, a learner goes back to earlier exercises, so their names are needed too.
    readers = _code(before, "solution", "faulty") + _code(own + after)
    needed = chapter_names & set().union(*map(names_read, readers))
    changing = {
        changed: source[:100]
        for source in reversed(_chapter_code(after))
        for changed in sorted(needed & names_changed(source))
    }
    lines = textwrap.wrap(seal(check_code, sorted(needed), changing), 92)
    sealed = "".join(f'    "{line}"\n' for line in lines)
    prepare = "# Run this cell to get the next exercise ready.\n"
    prepare += f"fb.marking.prepare(globals(), {number}, (\n{sealed}))"
    purpose = "check your answer" if checks.answers else "go back to the chapter's variables"
    mark = f"# Run this cell to {purpose}.\nfb.marking.mark(globals(), {number})"
    return [
        code_cell(prepare, f"{name}-prepare", "prepare", folded=True),
        *question,
        code_cell(_starter(solution, checks.answers), name, "starter"),
        code_cell(mark, f"{name}-mark", "check" if checks.answers else "restore"),
    ]


def _code(cells: Cells, *tags: str) -> list[str]:
    chosen = [cell for cell in cells if not tags or has(cell, *tags)]
    return [cell.source for cell in chosen if cell.cell_type == "code"]


def _chapter_code(cells: Cells) -> list[str]:
    return _code([cell for cell in cells if not has(cell, *ANSWERS)])


class _Expectations(ast.NodeTransformer):
    """Rewrite each check so that it can run before there is an answer, and list their names."""

    def __init__(self) -> None:
        self.answers: list[str] = []

    def visit_Call(self, node: ast.Call) -> ast.Call:
        if ast.unparse(node.func) != CHECK:
            return node
        answer, call = node.args[0], "None"
        if isinstance(answer, ast.Call):
            arguments = ", ".join(map(ast.unparse, [*answer.args, *answer.keywords]))
            answer, call = answer.func, f"(lambda *values, **named: (values, named))({arguments})"
        self.answers.append(ast.unparse(answer))
        lead = [ast.Constant(self.answers[-1]), ast.parse(call, mode="eval").body]
        return ast.Call(ast.Name("_expect"), [*lead, *node.args[1:]], node.keywords)


def _starter(solution: str, answers: list[str]) -> str:
    """Return code that defines each answer that the checks ask for as `...`."""
    body = ast.parse(solution).body
    functions = {node.name: node for node in body if isinstance(node, ast.FunctionDef)}
    lines = [ast.unparse(node) for node in body if isinstance(node, ast.Import | ast.ImportFrom)]
    for name in answers:
        if name in functions:
            lines.append(f"def {name}({ast.unparse(functions[name].args)}):\n    return ...")
        else:
            lines.append(f"{name} = ...")
    return "\n".join(["# Your turn.", *dict.fromkeys(lines)])
