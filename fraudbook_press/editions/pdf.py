"""The PDF: pandoc turns the manuscript into Typst, and `book.typ` lays it out."""

import json
from pathlib import Path
from typing import Any

import matplotlib
import typst

from fraudbook_press.editions.pandoc import pandoc
from fraudbook_press.editions.plain_html import BLOCKS, BLOCKS_MADE_LATER

#: The figures' typeface. With it and Typst's own, the PDF is the same on every machine.
FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"


def write_pdf(manuscript: str, site: Path) -> None:
    tree = json.loads(pandoc(manuscript, site, "--from=html", "--to=json"), object_hook=_as_calls)
    body = pandoc(json.dumps(tree), site, "--from=json", "--to=typst")
    body = body.replace("dot.circle", "⊙")  # pandoc uses a name that Typst has dropped
    layout = Path(__file__).with_name("book.typ").read_text(encoding="utf-8")
    _, warnings = typst.compile_with_warnings(
        f"{layout}\n{body}".encode(),
        output=site / "fraudbook.pdf",
        root=site,
        font_paths=[FONTS],
        ignore_system_fonts=True,
    )
    if warnings:
        raise RuntimeError(
            "\n".join(["Typst could not set the book:", *(w.diagnostic for w in warnings)])
        )


def _as_calls(node: dict[str, Any]) -> dict[str, Any]:
    """Hand the content of each classed element to the layout's function of that name."""
    if node.get("t") in ("Div", "Span"):
        (_, classes, _), content = node["c"]
        raw = "RawBlock" if node["t"] == "Div" else "RawInline"
        for name in set(classes) & {*BLOCKS, *BLOCKS_MADE_LATER, "with-page"}:
            content.insert(0, {"t": raw, "c": ["typst", f"#{name}["]})
            content.append({"t": raw, "c": ["typst", "];"]})
    return node
