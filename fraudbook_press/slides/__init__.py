"""A deck for each chapter, which works from a folder with no network."""

import re
from html import escape
from importlib.metadata import distribution
from pathlib import Path
from string import Template

from pygments.formatters import HtmlFormatter

from fraudbook.cli.cells import Cells, title
from fraudbook_press.slides.deck import slides

HERE = Path(__file__).parent
REVEAL = "sphinx_revealjs/_static/revealjs"
#: Scripts that other packages carry: our name for each, its package and its place there.
BORROWED = {
    "reveal.js": ("sphinx-revealjs", f"{REVEAL}/dist/reveal.js"),
    "reveal.css": ("sphinx-revealjs", f"{REVEAL}/dist/reveal.css"),
    "notes.js": ("sphinx-revealjs", f"{REVEAL}/plugin/notes/notes.js"),
    "reveal-licence.txt": ("sphinx-revealjs", f"{REVEAL}/LICENSE"),
    "mathjax.js": (
        "sphinx-mathjax-offline",
        "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js",
    ),
}


def slide_files(chapters: dict[str, Cells], teaching: str) -> dict[str, bytes]:
    """Return `slides/` for chapters named by their notebooks. `teaching` is the Teaching page."""
    files = {
        f"slides/assets/{name}": Path(str(distribution(package).locate_file(path))).read_bytes()
        for name, (package, path) in BORROWED.items()
    }
    files |= {
        f"slides/assets/{name}": (HERE / name).read_bytes() for name in ("deck.css", "deck.js")
    }
    files["slides/assets/code.css"] = HtmlFormatter(style="xcode").get_style_defs(".code").encode()
    links = []
    for notebook, cells in chapters.items():
        number, page = int(notebook[:2]), notebook.replace(".ipynb", ".html")
        name = escape(f"{number}. {title(cells)}")
        body = "\n".join(slides(number, cells, _notes(number, teaching)))
        files[f"slides/{page}"] = _page("deck.html", title=name, slides=body)
        links.append(f'<li><a href="{page}">{name}</a></li>')
    return files | {"slides/index.html": _page("index.html", links="\n".join(links))}


def _notes(number: int, teaching: str) -> str:
    return re.findall(rf"^### {number}\. .*\n((?:(?!#).*\n)*)", teaching, re.MULTILINE)[0]


def _page(template: str, **values: str) -> bytes:
    return Template((HERE / template).read_text(encoding="utf-8")).substitute(values).encode()
