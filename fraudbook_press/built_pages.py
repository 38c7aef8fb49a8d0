"""The site's finished pages in the order of the contents, for what is made from them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from bs4 import BeautifulSoup

#: A parsed element. Beautiful Soup's own types allow for a failure at every step.
Element = Any


@dataclass
class Page:
    #: Its path in the site, with no suffix.
    name: str
    part: str
    article: Element

    @property
    def title(self) -> str:
        return self.article.h1.get_text()


def parse(markup: str) -> Element:
    return BeautifulSoup(markup, "html.parser")


def remove(element: Element, selector: str) -> None:
    for found in element.select(selector):
        found.extract()


def built_pages(root: Path, site: Path) -> list[Page]:
    contents = yaml.safe_load((root / "_toc.yml").read_text(encoding="utf-8"))
    parts = {contents["root"]: contents["parts"][0]["caption"]}
    for part in contents["parts"]:
        parts |= {entry["file"]: part["caption"] for entry in part["chapters"]}
    pages = []
    for name, part in parts.items():
        text = (site / f"{name}.html").read_text(encoding="utf-8")
        article = parse(text[text.index('<article class="bd-article') : text.index("</article>")])
        remove(article, "script, style, .headerlink, .toctree-wrapper")
        pages.append(Page(name, part, article))
    return pages
