"""Turn the chapters' plain cell tags into what the site needs, leaving the notebooks untouched."""

import json
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from typing import Any

from docutils import nodes
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.util.fileutil import copy_asset_file

from fraudbook.cli.cell_names import names_read, names_set
from fraudbook.cli.cells import (
    Cells,
    code_cell,
    has,
    headings,
    read_cells,
    slug,
    text_cell,
    write_cells,
)
from fraudbook_press.formulas import split_formulas
from fraudbook_press.stills import still_of

IMPORTS = {"code_prompt_show": "Show the imports", "code_prompt_hide": "Hide the imports"}


def prepare_chapter(app: Sphinx, docname: str, source: list[str]) -> None:
    if not docname.startswith("notebooks/"):
        return
    cells = [cell for cell in read_cells(source[0]) if not has(cell, "claim")]
    cells[0].source = cells[0].source.replace("# ", f"# {int(Path(docname).name[:2])}. ", 1)
    _mark_needless_code(cells)
    imports = next(cell for cell in cells if cell.cell_type == "code")
    imports.metadata.update(tags=["hide-input"], mystnb=IMPORTS)
    shown: Cells = []
    for is_answer, run in groupby(_with_picture(cells), lambda c: has(c, "solution", "check")):
        if is_answer:
            # A check is for someone who has typed an answer, which a web page cannot take.
            solutions = [cell for cell in run if has(cell, "solution")]
            shown += _between("<details>\n<summary>Solution</summary>", solutions, "</details>")
        else:
            for cell in run:
                wrapped = _between('<div class="screen-only">', [cell], "</div>")
                shown += wrapped if has(cell, "screen-only") else [cell]
    for cell in shown:
        _prepare_outputs(cell)
    source[0] = write_cells(shown).decode()


def _between(opening: str, cells: Cells, closing: str) -> Cells:
    name = cells[0].id
    return [text_cell(opening, f"{name}-open"), *cells, text_cell(closing, f"{name}-close")]


def _with_picture(cells: Cells) -> Cells:
    """Repeat the chapter's `cover` figure under its opening question."""
    place = next(place for place, cell in enumerate(cells) if has(cell, "cover"))
    picture = code_cell(cells[place].source, "picture", "remove-input")
    picture.outputs, section = cells[place].outputs[-1:], headings(cells[:place])[-1]
    caption = text_cell(f"From this chapter: [{section}](#{slug(section)})", "caption")
    question, lead, rest = cells[0].source.partition("**You will learn**")
    framed = _between('<div class="opening-picture screen-only">', [picture, caption], "</div>")
    return [text_cell(question, "question"), *framed, text_cell(lead + rest, "aims"), *cells[1:]]


def _mark_needless_code(cells: Cells) -> None:
    """Tag the folded code that no later code on the page needs. The print edition omits it."""
    needed: set[str] = set()
    for cell in reversed(cells):
        if cell.cell_type == "markdown" or has(cell, "remove-input", "check"):
            continue
        if has(cell, "hide-input") and not needed & names_set(cell.source):
            cell.metadata["tags"].append("needless")
        else:
            needed = needed - names_set(cell.source) | names_read(cell.source)


def _prepare_outputs(cell: NotebookNode) -> None:
    for output in cell.get("outputs", []):
        # Jupyter reads a figure's description from the output, and MyST-NB from the cell.
        if alt := output.get("metadata", {}).get("image/png", {}).get("alt"):
            cell.metadata["mystnb"] = {"image": {"alt": alt}}
        if still := still_of(output.get("data", {})):
            moving = f'<div class="screen-only">{output.data["text/html"]}</div>'
            output.data = {"text/html": f'{moving}<div class="paper-only">{still}</div>'}


def let_formulas_stack(app: Sphinx, tree: nodes.document) -> None:
    for block in list(tree.findall(nodes.math_block)):
        if len(parts := split_formulas(block.astext())) > 1:
            blocks = [nodes.math_block(part, part, **block.attributes) for part in parts]
            block.replace_self(nodes.container("", *blocks, classes=["formulas"]))


def load_plotly_where_needed(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: nodes.document | None
) -> None:
    if "Plotly.newPlot" in context.get("body", ""):
        library = files("plotly") / "package_data" / "plotly.min.js"
        (Path(app.outdir) / "_static").mkdir(exist_ok=True)
        copy_asset_file(str(library), Path(app.outdir) / "_static")
        app.add_js_file("plotly.min.js")


def saveable_sources(site: Path) -> dict[str, bytes]:
    """Wrap each page's source in a script, the only kind of file that a local page may load."""
    sources = [path for kind in ("ipynb", "md") for path in site.glob(f"_sources/*/*.{kind}")]
    return {
        f"{path.relative_to(site).as_posix()}.js": (
            f"saveSource({json.dumps(path.name)}, {json.dumps(path.read_text(encoding='utf-8'))});"
        ).encode()
        for path in sources
    }
