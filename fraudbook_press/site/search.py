"""The index behind `search.js`: every section, term and name in the API, with its text."""

import copy
import json
from collections.abc import Iterator

from fraudbook_press.built_pages import Element, Page, remove

#: Folded text would spoil a solution, or put the marks where the reader cannot see them.
UNSEEN = "details, .paper-only, .opening-picture, .math, .letters"


def index_files(pages: list[Page]) -> dict[str, bytes]:
    """Return the index as a script, since a page that is opened from a folder may fetch nothing."""
    entries = [entry for page in pages for entry in _entries(page)]
    script = f"const SECTIONS = {json.dumps(entries, ensure_ascii=False)};\n"
    return {"_static/sections.js": script.encode()}


def _entries(page: Page) -> Iterator[dict[str, object]]:
    def entry(kind: str, anchor: str, heading: str, body: Element) -> dict[str, object]:
        text = _words(body.extract())
        bold = list(map(_words, body.select("strong"))) if "notebooks/" in page.name else []
        place = {"file": f"{page.name}.html", "anchor": anchor, "page": page.title}
        return {"kind": kind, **place, "heading": heading, "bold": bold, "text": text}

    article = copy.copy(page.article)
    remove(article, UNSEEN)
    for term in article.select("p.term"):
        name = term.strong.extract().get_text().removesuffix(".")
        remove(term, "a:last-of-type")
        yield entry("term", term["id"], name, term)
    # From the inside out, so that no text is listed twice.
    for item in reversed(article.select("dl.py")):
        yield entry("name", item.dt["id"], item.select_one(".descname").get_text(), item.dd)
        item.extract()
    sections = [
        entry("section", section["id"], _take_heading(section), section)
        for section in reversed(article.select("section"))
    ]
    yield from (section for section in reversed(sections) if section["text"])


def _words(element: Element) -> str:
    return " ".join(element.get_text().split())


def _take_heading(section: Element) -> str:
    return section.find(["h1", "h2", "h3", "h4"]).extract().get_text()
