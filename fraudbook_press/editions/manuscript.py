"""The pages joined into one document, with the solutions moved to the back."""

import posixpath
import re
from html import escape
from itertools import groupby
from pathlib import Path
from urllib.parse import urlsplit

from fraudbook_press.built_pages import Element, Page, parse
from fraudbook_press.editions.plain_html import simplify

#: Their links are an index, so on paper each gets its page number.
INDEXES = ("book/glossary", "book/pitfalls")
LAST_PART = "Reference"
BACK = {"Solution": "Solutions to the exercises", "Answer": "Answers to the self-tests"}


def manuscript(pages: list[Page], site: Path) -> str:
    """Return plain HTML in which a part is an `h1`, and each page an `h2`."""
    pages[0].article.h1.string = "Preface"
    back = {kind: f'<h2 id="{kind.lower()}s">{heading}</h2>' for kind, heading in BACK.items()}
    texts = {}
    for page in pages:
        title = escape(page.title)
        simplify(page, site)
        _join_links(page)
        for kind in BACK:
            if moved := _move_answers(page, kind):
                back[kind] += f'<h3 id="{_anchor(page.name, kind)}s">{title}</h3>{moved}'
        texts[page.name] = page.article.article.decode_contents()
    parts = []
    for number, (part, run) in enumerate(groupby(pages, lambda page: page.part)):
        if part == LAST_PART:
            parts += ['<h1 id="part-answers">Solutions and answers</h1>', *back.values()]
        parts += [f'<h1 id="part-{number}">{escape(part)}</h1>', *(texts[p.name] for p in run)]
    return "\n".join(parts)


def _anchor(page: str, fragment: str = "") -> str:
    return re.sub(r"[^a-z0-9]+", "-", f"{page} {fragment}".lower()).strip("-")


def _join_links(page: Page) -> None:
    """Give each heading an anchor that is unique in the book, and aim the links at those."""
    for section in page.article.select("section"):
        heading = section.find(re.compile(r"h\d"))
        heading["id"] = _anchor(page.name, "" if heading.name == "h1" else section["id"])
        heading.name = f"h{int(heading.name[1]) + 1}"
        section.unwrap()
    for link in page.article.select("a[href]"):
        address = urlsplit(link["href"])
        link.attrs = {"href": link["href"]}
        if address.scheme:
            continue
        target = posixpath.normpath(posixpath.join(posixpath.dirname(page.name), address.path))
        target = target.removesuffix(".html") if address.path else page.name
        link["href"] = f"#{_anchor(target, address.fragment)}"
        if page.name in INDEXES:
            link.wrap(parse('<span class="with-page"></span>').span)


def _move_answers(page: Page, kind: str) -> str:
    """Leave a pointer in place of each folded answer of that kind, and return them all."""
    moved = ""
    for fold in page.article.select("details"):
        if fold.summary.get_text() != kind:
            continue
        fold.summary.extract()
        label = _question_label(fold)
        name = label.get_text()
        anchor = _anchor(page.name, f"{kind} {re.findall(r'[0-9]+', name)[0]}")
        label.wrap(parse(f'<span id="{anchor}-question"></span>').span)
        lead = f'<span id="{anchor}"><strong>{escape(name)}</strong></span>'
        back = _pointer(f"{anchor}-question", "Question")
        moved += f'<div class="answer-title">{lead} {back}</div>{fold.decode_contents()}'
        fold.replace_with(parse(f'<div class="pointer">{_pointer(anchor, kind)}</div>'))
    return moved


def _question_label(fold: Element) -> Element:
    """Return the bold "Exercise 2: ..." or "2." that opens the question before a fold."""
    numbered = re.compile(r"Exercise \d|\d+\.")
    return fold.find_previous(lambda tag: tag.name == "strong" and numbered.match(tag.get_text()))


def _pointer(anchor: str, words: str) -> str:
    return f'<span class="with-page"><a href="#{anchor}">{words}</a></span>'
