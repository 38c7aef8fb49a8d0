"""A built page without the theme's wrapping: only what pandoc understands, and a few classes."""

import base64
import hashlib
import re
from html import escape
from pathlib import Path

from fraudbook_press.built_pages import Element, Page, parse, remove

#: The classes that `book.typ` has a function for, and `epub.css` a rule.
BLOCKS = ("finding", "pitfall", "printed", "picture", "formulas", "signature")
BLOCKS_MADE_LATER = ("answer-title", "pointer")
LANGUAGES = {"ipython3": "python", "python": "python", "default": "python", "sh": "bash"}
FULL_WIDTH_PIXELS = 750


def simplify(page: Page, site: Path) -> None:
    article = page.article
    remove(article, ".screen-only, .letters, .tag_drawing details.hide, details.hide > summary")
    for fold in article.select("details.hide"):
        fold.unwrap()
    for kind in ("finding", "pitfall"):
        for output in article.select(f".tag_{kind} .cell_output"):
            output["class"] = [kind]
    for block in article.select("div[class*=highlight-]"):
        _code(block)
    for formula in article.select(".math"):
        _formula(formula)
    for image in article.select("img"):
        _image(image, site)
    for table in article.select("table"):
        _table(table)
    for item in reversed(article.select("dl.py")):
        _signature(item)
    for code in article.select("code.literal"):
        code.attrs, code.string = {}, code.get_text()
    for element in article.select("div, span"):
        kept = [name for name in element.get("class", []) if name in BLOCKS]
        if kept:
            element.attrs = {"class": kept}
        else:
            element.unwrap()


def _code(block: Element) -> None:
    language = LANGUAGES.get(re.findall(r"highlight-(\S+)", " ".join(block["class"]))[0], "text")
    code = f'<pre class="{language}"><code>{escape(block.pre.get_text().rstrip())}</code></pre>'
    is_output = "output" in block["class"]
    block.replace_with(parse(f'<div class="printed">{code}</div>' if is_output else code))


def _formula(formula: Element) -> None:
    kind = "math/tex; mode=display" if formula.name == "div" else "math/tex"
    latex = formula.get_text().strip()[2:-2]
    # Sphinx wraps any formula of several rows in this, which would add a row's alignment.
    latex = latex.strip().removeprefix(r"\begin{split}").removesuffix(r"\end{split}")
    script = f'<script type="{kind}">{latex}</script>'
    formula.replace_with(parse(f"<p>{script}</p>" if formula.name == "div" else script))


def _image(image: Element, site: Path) -> None:
    if image["src"].startswith("data:"):
        content = base64.b64decode(image["src"].partition(",")[2])
        image["src"] = f"../_images/{hashlib.sha256(content).hexdigest()}.png"
        (site / "book" / image["src"]).write_bytes(content)
    pixels = re.findall(r"width: (\d+)px", image.get("style", "")) or [700]
    share = min(100, round(100 * int(pixels[0]) / FULL_WIDTH_PIXELS))
    source, alt = image["src"].removeprefix("../"), escape(image["alt"])
    picture = f'<div class="picture"><img src="{source}" alt="{alt}" width="{share}%"></div>'
    holder = image.parent if image.parent.name in ("a", "p") else image
    holder.replace_with(parse(picture))


def _table(table: Element) -> None:
    is_frame = "dataframe" in table.get("class", [])
    table.attrs = {}
    for paragraph in table.select("p"):
        paragraph.unwrap()
    labels = len(table.select("tbody tr:first-child th"))
    for row in table.select("tr"):
        row.attrs = {}
        for place, cell in enumerate(row.select("th, td")):
            is_label = cell.name == "th" and (row.parent.name == "tbody" or place < labels)
            right = not is_label if is_frame else "text-right" in cell.get("class", [])
            cell.attrs = {key: cell[key] for key in ("colspan", "rowspan") if cell.has_attr(key)}
            cell["style"] = f"text-align: {'right' if right else 'left'}"
    for label in table.select("tbody th"):
        label.name = "td"  # pandoc would take a whole row of labels for a heading


def _signature(item: Element) -> None:
    signature = escape(" ".join(item.dt.get_text().split()))
    body = item.dd.decode_contents()
    item.replace_with(parse(f'<div class="signature"><p><code>{signature}</code></p></div>{body}'))
