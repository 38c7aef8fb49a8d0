"""One page, printed from Chromium, and read back from the PDF."""

import io
import re

import pytest
from pypdf import PdfReader

from fraudbook.cli.cells import has
from fraudbook.cli.pages import chapter_cells

pytestmark = pytest.mark.browser


def printed(page, url):
    page.goto(url)
    page.evaluate("window.MathJax?.startup?.promise")
    return PdfReader(io.BytesIO(page.pdf(format="A4", margin={"left": "1cm", "right": "1cm"})))


def words(document):
    return " ".join(" ".join(sheet.extract_text() for sheet in document.pages).split())


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("notebooks/01_first_detector.html", "Nearly every alert is now a fraud"),
        ("book/self_test_1.html", "You cannot tell."),
    ],
)
def test_folded_answers_are_printed_and_then_fold_again(page, address, name, answer):
    assert answer in words(printed(page, f"{address}/{name}"))
    assert not page.locator("article details[open]").count()


def test_a_wide_table_keeps_its_last_digits(page, address):
    shown = [o.get("data", {}) for c in chapter_cells(13) for o in c.get("outputs", [])]
    table = next(data["text/html"] for data in shown if ">gap<" in data.get("text/html", ""))
    text = words(printed(page, f"{address}/notebooks/13_xgboost_tuning.html"))
    rows = [re.findall("<td>(.*?)</td>", row) for row in table.split("<tr>")[1:]]
    assert any(rows) and all(" ".join(row) + " " in text for row in rows if row)


def test_the_surfaces_are_printed_as_a_still(page, address):
    document = printed(page, f"{address}/notebooks/11_model_surfaces.html")
    figures = sum("fb.show(" in c.source and not has(c, "check") for c in chapter_cells(11))
    assert sum(len(sheet.images) for sheet in document.pages) == figures + 1
    assert "Each surface is seen from" in words(document)
    assert "drag the surface" not in words(document)


def test_the_dark_theme_prints_in_dark_ink(page, address):
    def inks(document):
        steps = document.pages[0].get_contents().operations
        return {tuple(values) for values, operator in steps if operator == b"rg"}

    url = f"{address}/book/self_test_1.html"
    from_light = inks(printed(page, url))
    page.emulate_media(color_scheme="dark")
    assert inks(printed(page, url)) == from_light
    assert min(map(sum, from_light)) < 0.8
    assert page.evaluate("document.documentElement.dataset.theme") == "dark"
