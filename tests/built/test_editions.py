"""The PDF and the EPUB, by their own text and links."""

import posixpath
import re
import zipfile
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from pypdf import PdfReader

from fraudbook.cli.cells import has, title
from fraudbook.cli.pages import chapter_cells, chapter_names
from tests.built.pages import SITE

pytestmark = pytest.mark.browser

CHAPTERS = {number: chapter_cells(number) for number in chapter_names()}


def letters(text):
    return re.sub(r"[^a-z0-9]", "", text.lower())


@pytest.fixture(scope="module")
def pdf():
    return PdfReader(SITE / "fraudbook.pdf")


@pytest.fixture(scope="module")
def texts(pdf):
    """Each page's text, by its printed number."""
    joiner = "\N{WORD JOINER}"  # which pypdf finds before some digits
    return dict(enumerate((page.extract_text().replace(joiner, "") for page in pdf.pages), 1))


@pytest.fixture(scope="module")
def starts(pdf):
    """The page on which each part and chapter starts, by the PDF's bookmarks."""
    marks = [m for item in pdf.outline for m in (item if isinstance(item, list) else [item])]
    marks = [mark for mark in marks if not isinstance(mark, list)]
    return {mark.title: pdf.get_destination_page_number(mark) + 1 for mark in marks}


def test_there_is_a_title_page_and_the_contents_and_running_heads_are_right(texts, starts):
    assert "Machine learning for card fraud" in texts[3]
    contents = letters("".join(texts[n] for n in range(starts["Contents"], starts["Start here"])))
    for number, cells in CHAPTERS.items():
        name = f"{number}. {title(cells)}"
        start = starts[name.replace("'", "’")]
        assert letters(f"{name} {start}") in contents
        assert letters(texts[start]).startswith(letters(f"Chapter {name}"))
        right_hand = start + 1 + start % 2
        assert letters(texts[right_hand]).startswith(letters(f"{name} {right_hand}"))


def test_every_solution_is_at_the_back_on_the_page_that_its_exercise_names(texts, starts):
    back = starts["Solutions and answers"]
    front = "\n".join(texts[n] for n in range(1, back))
    asked = re.findall(r"(Exercise \d+: .{8}).*?Solution\s*, p\.\s*(\d+)", front, re.DOTALL)
    assert len(asked) == sum(has(cell, "exercise") for cells in CHAPTERS.values() for cell in cells)
    for exercise, page in asked:
        assert int(page) > back and letters(exercise) in letters(texts[int(page)])
    behind = letters("".join(texts[n] for n in range(back, starts["Reference"])))
    for answer in ("Nearly every alert is now a fraud", "You cannot tell. With under"):
        assert letters(answer) in behind and letters(answer) not in letters(front)


def test_formulas_are_typeset_and_nothing_is_left_over_from_the_screen(texts):
    text = " ".join(texts.values())
    assert "∑" in text and "𝜎" in text
    assert not re.findall(r"\\(?:frac|sum|text|left)\b|\$\$|Show the code|drag the surface", text)
    assert "Each surface is seen from" in text and "Each row shows what happens if" in text


def test_the_last_row_of_a_long_table_is_on_a_page(pdf, starts):
    def note(text, matrix, text_matrix, font, size):
        heights.append(text_matrix[5] * matrix[3] + matrix[5] if text.strip() else 100)

    heights = []
    for page in pdf.pages[starts["Benchmarks"] - 1 : starts["References"]]:
        page.extract_text(visitor_text=note)
    assert min(heights) > 20


def test_every_figure_is_there_and_sharp(pdf):
    sharpness = []
    for page in pdf.pages:
        images = page["/Resources"].get("/XObject", {})
        if images:
            drawn = page.get_contents().operations
            for (matrix, _), (name, operator) in pairwise(drawn):
                if operator == b"Do":
                    sharpness.append(72 * images[name[0]]["/Width"] / matrix[0])
    figures = sum("fb.show(" in cell.source for cells in CHAPTERS.values() for cell in cells)
    assert len(sharpness) >= figures - 5  # a few cells only define a function that draws
    assert min(sharpness[1:]) > 280  # dots an inch, but for the cover


def test_the_pdfs_links_lead_to_its_pages_or_to_the_web(pdf):
    pages = {page.indirect_reference.idnum for page in pdf.pages}
    links = [note.get_object() for page in pdf.pages for note in page.get("/Annots", [])]
    named = pdf.named_destinations
    assert len(links) > 1500
    for link in links:
        if "/A" in link and "/URI" in link["/A"]:
            assert link["/A"]["/URI"].startswith("http")
        else:
            place = link["/Dest"] if "/Dest" in link else link["/A"]["/D"]
            page = named[place].raw_get("/Page") if isinstance(place, str) else place[0]
            assert page.idnum in pages


def test_the_epub_is_well_formed_with_its_formulas_pictures_and_links():
    with zipfile.ZipFile(SITE / "fraudbook.epub") as epub:
        names = epub.namelist()
        trees = {n: ElementTree.fromstring(epub.read(n)) for n in names if n.endswith(".xhtml")}
        assert b'properties="cover-image"' in epub.read("EPUB/content.opf")
    anchors = {name: {e.get("id") for e in tree.iter()} for name, tree in trees.items()}
    for name, tree in trees.items():
        for element in tree.iter():
            address = element.get("href") or element.get("src")
            if address and not address.startswith("http"):
                path, _, anchor = address.partition("#")
                target = posixpath.normpath(f"{posixpath.dirname(name)}/{path}") if path else name
                assert target in names and (not anchor or anchor in anchors[target]), address
    formulas = sum(len(tree.findall(".//{*}math")) for tree in trees.values())
    pages = [path.read_text(encoding="utf-8") for path in SITE.glob("[bn]*/*.html")]
    assert formulas == sum(page.count('class="math ') for page in pages) > 600
