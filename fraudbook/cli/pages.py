"""The book's chapters and pages as cells. As a notebook, a page opens rendered in any Jupyter."""

import re

from fraudbook.cli.cells import Cells, read_cells, split_at_headings, text_cell, title
from fraudbook.sources import ROOT
from fraudbook_press.gathered import fill

#: The site's front page, and the one that only Sphinx can fill.
SITE_ONLY = ("index", "api")
FIRST = ("glossary", "pitfalls")


def chapter_names() -> dict[int, str]:
    paths = sorted(ROOT.glob("notebooks/[0-9][0-9]_*.ipynb"))
    return {int(path.name[:2]): path.name for path in paths}


def chapter_cells(number: int) -> Cells:
    return read_cells((ROOT / "notebooks" / chapter_names()[number]).read_bytes())


def page_text(name: str) -> str:
    return (ROOT / "book" / f"{name}.md").read_text(encoding="utf-8")


def page_cells(text: str) -> Cells:
    return [text_cell(part, f"cell-{n}") for n, part in enumerate(split_at_headings(text))]


def reference_pages() -> dict[str, Cells]:
    """Return the pages by their paths in a folder, with their placeholders filled."""
    names = sorted(path.stem for path in ROOT.glob("book/*.md") if path.stem not in SITE_ONLY)
    return {f"book/{name}.ipynb": page_cells(fill(page_text(name), ROOT)) for name in names}


def list_of_pages(pages: dict[str, Cells]) -> str:
    def link(path: str) -> str:
        return f"[{re.sub('^Self-test for ', '', title(pages[path]))}]({path})"

    first = [f"book/{name}.ipynb" for name in FIRST]
    tests = [path for path in pages if "self_test" in path]
    others = [path for path in pages if path not in first + tests]
    groups = {"To look up": first, "Self-tests": tests, "Also": others}
    lines = [f"- {name}: {', '.join(map(link, paths))}\n" for name, paths in groups.items()]
    return "\n## The book's other pages\n\n" + "".join(lines)
