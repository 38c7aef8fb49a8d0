"""One chapter's slides. In the browser, `deck.js` carries over what does not fit."""

import re
from collections.abc import Iterator
from html import escape

from nbconvert.filters import markdown2html_mistune
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from fraudbook.cli.cells import HEADING, Cells, has, headings, split_at_headings, title
from fraudbook_press.formulas import split_formulas

LABELS = {"finding": "Finding", "pitfall": "Pitfall", "exercise": "Your turn"}
DISCUSS = re.compile(r"\*\*Discuss:\*\* (.*)", re.DOTALL)


def slides(number: int, cells: Cells, notes: str) -> Iterator[str]:
    question, _, aims = HEADING.sub("", cells[0].source).partition("**You will learn**")
    (cover,) = [_outputs(cell) for cell in cells if has(cell, "cover")] or [""]
    name = f"<h1><small>Chapter {number}</small> {escape(title(cells))}</h1>"
    yield _slide("title", "", name + cover, f"{question}\n\n{notes}")
    yield _slide("aims", "You will learn", _prose(aims.partition("**Builds on**")[0]), notes)
    for place, cell in enumerate(cells):
        if has(cell, "slide", "recap", *LABELS):
            yield _cell_slide(cell, cells[:place], cells[place + 1 :])
    sections = [part for cell in cells for part in split_at_headings(cell.source)]
    (points,) = [part for part in sections if part.startswith("## Key points")]
    yield _slide("text", "Key points", _prose(points), notes)
    yield _slide("discuss", "Discuss", _prose(DISCUSS.findall(notes)[0]), notes)


def _cell_slide(cell: NotebookNode, before: Cells, after: Cells) -> str:
    kind = next((tag for tag in LABELS if has(cell, tag)), "text")
    section = headings([*before, cell])[-1]
    heading = LABELS.get(kind, "In brief" if has(cell, "recap") else section)
    if cell.cell_type == "markdown":
        body = _prose(cell.source)
    elif has(cell, "remove-input", "hide-input") or "fb.show(" in cell.source:
        body = _outputs(cell)
    else:
        body = _code(cell.source) + _outputs(cell)
    if kind == "exercise":
        faulty = _code(after[0].source) if has(after[0], "faulty") else ""
        return _slide(kind, heading, body + faulty, "")
    return _slide(kind, heading, body, _what_follows(after))


def _what_follows(cells: Cells) -> str:
    """Return what the chapter says next, which is what there is to say about the slide."""
    cell = next(cell for cell in cells if not has(cell, "claim"))
    if has(cell, "exercise") or cell.source.startswith("##"):
        return ""
    if cell.cell_type == "markdown":
        return split_at_headings(cell.source)[0]
    return "".join(output.get("data", {}).get("text/markdown", "") for output in cell.outputs)


def _slide(kind: str, heading: str, body: str, notes: str) -> str:
    top = f"<h2>{_prose(heading).strip().removeprefix('<p>').removesuffix('</p>')}</h2>"
    spoken = f'<aside class="notes">{_prose(notes)}</aside>' if notes.strip() else ""
    body = f'<div class="body">{body}</div>'
    return f'<section class="{kind}">{top if heading else ""}{body}{spoken}</section>'


def _prose(markdown: str) -> str:
    """Return HTML with no headings or links, and with a paired formula as one for each part."""

    def displayed(found: re.Match[str]) -> str:
        formulas.append(split_formulas(found[1]))
        return f"\n\nFORMULA{len(formulas) - 1}\n\n"

    def row(found: re.Match[str]) -> str:
        parts = "".join(f"<div>\\[{escape(part)}\\]</div>" for part in formulas[int(found[1])])
        return f'<div class="formulas">{parts}</div>'

    formulas: list[list[str]] = []
    markdown = HEADING.sub(lambda found: "" if found[1] else found[0], markdown)
    html = markdown2html_mistune(re.sub(r"\$\$(.+?)\$\$", displayed, markdown, flags=re.DOTALL))
    return re.sub(r"</?a\b[^>]*>", "", re.sub(r"<p>FORMULA(\d+)</p>", row, html))


def _code(source: str) -> str:
    return _lines(highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)), "code")


def _lines(html: str, kind: str) -> str:
    lines = ""
    for line in html.splitlines():
        # A line that wraps goes on under its own indentation.
        indent = len(text := re.sub("<.*?>", "", line)) - len(text.lstrip())
        lines += f'<div style="--hang: {indent + 4}ch">{line or " "}</div>'
    return f'<div class="lines {kind}">{lines}</div>'


def _outputs(cell: NotebookNode) -> str:
    shown = ""
    for output in cell.outputs:
        data = output.get("data", {"text/plain": output.get("text")})
        if "image/png" in data:
            alt = escape(output.metadata["image/png"]["alt"])
            shown += f'<img src="data:image/png;base64,{data["image/png"].strip()}" alt="{alt}">'
        elif "text/markdown" in data:
            shown += _prose(data["text/markdown"])
        elif table := re.search(r"<table.*</table>", data.get("text/html", ""), re.DOTALL):
            shown += table[0]
        else:
            shown += _lines(escape(data["text/plain"]), "printed")
    return shown
