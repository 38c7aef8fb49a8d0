"""The EPUB: one file for each chapter, with its formulas in MathML."""

from pathlib import Path

from fraudbook_press.editions.pandoc import pandoc

METADATA = {
    "title": "Fraudbook",
    "subtitle": "Machine learning for card fraud",
    "author": "The Fraudbook authors",
    "lang": "en-GB",
    "rights": "The text and code are under the MIT licence.",
    "toc-title": "Contents",
    # The same in every build, so that an e-reader takes a new copy for the same book.
    "identifier": "urn:uuid:5b0c7a3e-6d41-4f0b-9a57-3f1c8e2d94b6",
}


def write_epub(manuscript: str, site: Path) -> None:
    pandoc(
        manuscript,
        site,
        *("--from=html", "--to=epub3", "--output=fraudbook.epub", "--mathml"),
        *("--toc", "--toc-depth=3", "--split-level=2"),
        "--epub-cover-image=_static/front_cover.png",
        f"--css={Path(__file__).with_name('epub.css')}",
        *(f"--metadata={key}:{value}" for key, value in METADATA.items()),
    )
