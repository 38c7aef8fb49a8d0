"""Formulas that share a line, which a narrow page must be able to stack."""

import re

TOKEN = re.compile(r"\\begin\b|\\end\b|\\left\b|\\right\b|\\q?quad\b|\\.|[{}]")
DEPTH = {r"\begin": 1, r"\left": 1, "{": 1, r"\end": -1, r"\right": -1, "}": -1}


def split_formulas(latex: str) -> list[str]:
    r"""Cut a displayed line at each `\quad` or `\qquad` that is outside every group."""
    parts, start, depth = [], 0, 0
    for token in TOKEN.finditer(latex):
        depth += DEPTH.get(token[0], 0)
        if depth == 0 and token[0].endswith("quad"):
            parts.append(latex[start : token.start()].strip())
            start = token.end()
    return [*parts, latex[start:].strip()]
