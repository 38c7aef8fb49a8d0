"""A built page without the theme's wrapping: only what pandoc understands, and a few classes."""

import base64
import hashlib
import re
from html import escape
from pathlib import Path

import numpy as np
from docutils.utils.smartquotes import educate_tokens

from fraudbook_press.built_pages import Element, Page, parse, remove

#: The classes that `book.typ` has a function for, and `epub.css` a rule.
BLOCKS = ("finding", "pitfall", "printed", "picture", "formulas", "signature")
LANGUAGES = {"ipython3": "python", "python": "python", "default": "python", "sh": "bash"}
FULL_WIDTH_PIXELS, FULL_WIDTH_LETTERS = 800, 100


def simplify(page: Page, site: Path) -> None:
    article = page.article
    remove(article, ".screen-only, .letters, .tag_needless details.hide, details.hide > summary")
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
    _curl_quotes(article)


def _curl_quotes(article: Element) -> None:
    texts = article.find_all(string=True)
    tokens = [("literal" if t.find_parent(["code", "script"]) else "plain", str(t)) for t in texts]
    for text, curled in zip(texts, educate_tokens(tokens, attr="q"), strict=True):
        if curled != text:
            text.replace_with(curled)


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
    _lift_index_names(table)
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
    if not is_frame and not table.script:  # a formula's width cannot be told from its letters
        _share_width(table)


def _share_width(table: Element) -> None:
    """Where a table's text must wrap, give each column its longest word and a share of the rest."""
    rows = [[cell.get_text() for cell in row.select("th, td")] for row in table.select("tr")]
    columns = list(zip(*rows, strict=True))
    if sum(max(map(len, column)) + 2 for column in columns) <= FULL_WIDTH_LETTERS:
        return
    least = np.array([min(max(map(len, " ".join(c).split())), 24) + 3 for c in columns])
    wanted = np.maximum([np.quantile(list(map(len, c)), 0.8) for c in columns] - least + 3, 0.1)
    widths = least + max(FULL_WIDTH_LETTERS - least.sum(), 0) * wanted / wanted.sum()
    shares = "".join(f'<col style="width: {share:.1%}">' for share in widths / widths.sum())
    table.insert(0, parse(f"<colgroup>{shares}</colgroup>"))


def _lift_index_names(table: Element) -> None:
    """pandas gives the index's names a row of their own, though there is room in the one above."""
    rows = table.select("thead tr")
    if len(rows) != 2 or table.select("thead [colspan]"):
        return
    pairs = list(zip(rows[0].select("th"), rows[1].select("th"), strict=True))
    if not any(upper.get_text() and lower.get_text() for upper, lower in pairs):
        for upper, lower in pairs:
            upper.string = upper.get_text() + lower.get_text()
        rows[1].extract()


def _signature(item: Element) -> None:
    signature = escape(" ".join(item.dt.get_text().split()))
    body = item.dd.decode_contents()
    item.replace_with(parse(f'<div class="signature"><p><code>{signature}</code></p></div>{body}'))
