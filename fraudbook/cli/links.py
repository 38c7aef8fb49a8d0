"""Links between chapters and pages, when those are copied somewhere else."""

import posixpath
import re
from collections.abc import Callable, Mapping
from urllib.parse import quote

from fraudbook.cli.cells import Cells, headings, slug

LINK = re.compile(r"\[([^\[\]]+)\]\((?:([\w./-]+\.(?:ipynb|md))|(?=#))(?:#([\w-]*))?\)")


def change_links(cells: Cells, address: Callable[[str, str], str | None]) -> None:
    """Give each link `address(file name, anchor)`, or where that is None, leave only its words."""

    def changed(link: re.Match[str]) -> str:
        target = address(posixpath.basename(link[2] or ""), link[3] or "")
        return link[1] if target is None else f"[{link[1]}]({target})"

    for cell in cells:
        cell.source = LINK.sub(changed, cell.source)
        for shown in (output.get("data", {}) for output in cell.get("outputs", [])):
            if "text/markdown" in shown:
                shown["text/markdown"] = LINK.sub(changed, shown["text/markdown"])


def link_together(notebooks: Mapping[str, Cells]) -> None:
    """Aim the links in a folder's notebooks, given by their paths, at one another."""
    # JupyterLab's anchor for a heading keeps its capitals and punctuation.
    anchors = {
        path: {slug(h): quote(h.replace("`", "").replace(" ", "-")) for h in headings(cells)}
        for path, cells in notebooks.items()
    }
    for path, cells in notebooks.items():
        folder = posixpath.dirname(path)

        def address(name: str, anchor: str, path: str = path, folder: str = folder) -> str | None:
            name = name.replace(".md", ".ipynb") or posixpath.basename(path)
            places = [f"{place}/{name}" for place in (folder, "book", "chapters", "exercises")]
            target = next((place for place in places if place in anchors), None)
            if target is None:
                return None
            link = "" if target == path else posixpath.relpath(target, folder)
            return f"{link}#{anchors[target][anchor]}" if anchor in anchors[target] else link

        change_links(cells, address)
