"""The whole book as a PDF and an EPUB, made from the site's own pages."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fraudbook_press.built_pages import Page
from fraudbook_press.editions.epub import write_epub
from fraudbook_press.editions.manuscript import manuscript
from fraudbook_press.editions.pdf import write_pdf


def write_editions(pages: list[Page], site: Path) -> None:
    """Write `fraudbook.pdf` and `fraudbook.epub` into the site. This uses the pages up."""
    text = manuscript(pages, site)
    with ThreadPoolExecutor() as pool:
        for edition in [pool.submit(write, text, site) for write in (write_pdf, write_epub)]:
            edition.result()
