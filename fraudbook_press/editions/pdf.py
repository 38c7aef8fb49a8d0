"""The PDF: pandoc turns the manuscript into Typst, and `book.typ` lays it out."""

import json
from pathlib import Path
from typing import Any

import matplotlib
import typst

from fraudbook_press.editions.pandoc import pandoc

#: The figures' typeface. With it and Typst's own, the PDF is the same on every machine.
FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
RAW = {"Div": "RawBlock", "Span": "RawInline"}


def write_pdf(manuscript: str, site: Path) -> None:
    tree = _with_calls(json.loads(pandoc(manuscript, site, "--from=html", "--to=json")))
    body = pandoc(json.dumps(tree), site, "--from=json", "--to=typst")
    body = body.replace("dot.circle", "⊙")  # pandoc uses a name that Typst has dropped
    layout = Path(__file__).with_name("book.typ").read_text(encoding="utf-8")
    fonts = typst.Fonts(include_system_fonts=False, font_paths=[FONTS])
    compiler = typst.Compiler(f"{layout}\n{body}".encode(), site, fonts)
    _, warnings = compiler.compile_with_warnings(output=site / "fraudbook.pdf")
    if warnings:
        raise RuntimeError(
            "\n".join(["Typst could not set the book:", *(w.diagnostic for w in warnings)])
        )


def _with_calls(tree: Any) -> Any:
    """Replace each classed element of pandoc's tree by a call of the layout's function for it."""
    if isinstance(tree, dict):
        return {key: _with_calls(value) for key, value in tree.items()}
    if not isinstance(tree, list):
        return tree
    items = []
    for item in map(_with_calls, tree):
        raw = RAW.get(item.get("t", "")) if isinstance(item, dict) else None
        if raw and (classes := item["c"][0][1]):
            opening, closing = ({"t": raw, "c": ["typst", s]} for s in (f"#{classes[0]}[", "];"))
            items += [opening, *item["c"][1], closing]
        else:
            items.append(item)
    return items
