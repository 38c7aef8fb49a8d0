"""The built site in Chromium, served on loopback under a sub-path."""

import re
from html import unescape
from urllib.parse import unquote, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.built.pages import CHAPTERS, PAGES, PHONE, SITE, visit
from tools.chapters import ROOT

pytestmark = pytest.mark.browser

CUT_OFF = """() => [...document.querySelectorAll("article :is(table, pre, img, mjx-container)")]
    .filter(element => {
        for (let box = element; box.tagName != "ARTICLE"; box = box.parentElement) {
            if (["auto", "scroll"].includes(getComputedStyle(box).overflowX)) {
                if (innerWidth < 600) return false;  // on a phone, scrolling is allowed
                if (box.scrollWidth > box.clientWidth + 4) return true;
            }
        }
        const edge = document.querySelector("article").getBoundingClientRect().right;
        return element.getBoundingClientRect().right > edge + 4;
    }).map(element => element.tagName + ": " + element.textContent.trim().slice(0, 80))"""
SCROLLS_UNSAID = """() => [...document.querySelectorAll("article *:not(mjx-container *)")]
    .filter(box => box.scrollWidth > box.clientWidth + 4)
    .filter(box => ["auto", "scroll"].includes(getComputedStyle(box).overflowX))
    .filter(box => !box.nextElementSibling?.matches(".scroll-hint"))
    .map(box => box.className + ": " + box.textContent.trim().slice(0, 80))"""
PAPER = {"width": 700, "height": 1000}  # A4, within a browser's margins
PROSE = """() => {
    const copy = document.querySelector("article").cloneNode(true);
    copy.querySelectorAll("pre, code, script, style, .sig, .math").forEach(e => e.remove());
    return copy.textContent;
}"""


def serious_violations(page, **options):
    options |= {"preload": False, "resultTypes": ["violations"]}
    found = Axe().run(page, context="article", options=options).response["violations"]
    serious = [fault for fault in found if fault["impact"] in ("serious", "critical")]
    return [(fault["id"], node["html"][:120]) for fault in serious for node in fault["nodes"][:3]]


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole_typeset_and_accessible(page, address, name):
    visit(page, f"{address}/{name}")
    for image in page.locator("article img").all():
        assert image.evaluate("image => image.naturalWidth") > 0
        assert " " in image.get_attribute("alt")  # a sentence, not a file name
    assert page.locator("article .math:not(:has(mjx-container)), mjx-merror").count() == 0
    assert not re.findall(
        r"\\[a-z]{2,}|\$\$|\$[^$\n]*[_^][^$\n]*\$|\*\*|\{\{", page.evaluate(PROSE)
    )
    assert not page.evaluate(CUT_OFF)
    assert not serious_violations(page)
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    page.set_viewport_size(PHONE)
    page.wait_for_timeout(400)  # the theme's transitions
    assert not page.evaluate(CUT_OFF)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert not page.evaluate(SCROLLS_UNSAID)
    assert not serious_violations(page, runOnly=["color-contrast"])
    page.emulate_media(media="print")
    page.set_viewport_size(PAPER)
    assert not page.evaluate(CUT_OFF)


def test_no_link_is_broken():
    texts = {SITE / name: (SITE / name).read_text(encoding="utf-8") for name in PAGES}
    for path, text in texts.items():
        for link in map(urlsplit, map(unescape, re.findall(r'<a [^>]*href="([^"]+)"', text))):
            if not link.scheme:
                target = (path.parent / unquote(link.path)).resolve() if link.path else path
                assert target.is_file(), (path.name, link)
                assert not link.fragment or f'id="{unquote(link.fragment)}"' in texts[target]


def test_chapters_offer_their_notebooks_and_hide_their_claims():
    for name in CHAPTERS:
        text = (SITE / name).read_text(encoding="utf-8")
        notebook = name.replace(".html", ".ipynb")
        assert f'href="../_sources/{notebook}"' in text
        assert (SITE / "_sources" / notebook).read_bytes() == (ROOT / notebook).read_bytes()
        assert "tag_claim" not in text and text.count("<summary>Solution</summary>") >= 4
        assert ("plotly.min.js" in text) == ("Plotly.newPlot" in text)


def test_a_chapter_opens_with_a_picture_and_folded_imports(page, address):
    for name in CHAPTERS:
        article = (SITE / name).read_text(encoding="utf-8").partition("<article")[2]
        places = map(article.index, ["<img", "You will learn", "Show the imports", ">import<"])
        assert (places := list(places)) == sorted(places), name
    page.goto(f"{address}/{CHAPTERS[12]}")
    expect(page.locator("article img").first).to_be_in_viewport()
    imports = page.locator("pre", has_text="import fraudbook as fb")
    expect(imports).to_be_hidden()
    page.get_by_text("Show the imports").click()
    expect(imports).to_be_visible()


def test_the_menu_opens_on_a_phone(page, address):
    page.set_viewport_size(PHONE)
    page.goto(f"{address}/index.html")
    page.wait_for_url("**/book/index.html")
    link = page.locator(".bd-sidebar-primary a[href*='01_first_detector']")
    expect(link).not_to_be_in_viewport()
    page.locator("button.primary-toggle:visible").first.click()
    link.click()
    page.wait_for_url("**/01_first_detector.html")


def test_the_site_works_from_a_folder(page):
    visit(page, (SITE / "notebooks/06_linear_models.html").as_uri())
    assert page.locator("mjx-container").count() > 10


@pytest.mark.parametrize("from_folder", [True, False])
def test_the_notebook_button_saves_the_notebook(page, address, from_folder):
    page.goto(f"{SITE.as_uri() if from_folder else address}/notebooks/03_features.html")
    page.get_by_label("Download this page").click()
    with page.expect_download() as started:
        page.locator(".btn-download-source-button").click()
    assert started.value.suggested_filename == "03_features.ipynb"
    assert started.value.path().read_bytes() == (ROOT / "notebooks/03_features.ipynb").read_bytes()


def test_the_front_page_offers_the_editions_under_a_cover_and_an_icon(page, address):
    page.goto(f"{address}/book/index.html")
    expect(page.locator(".editions img")).to_be_in_viewport()
    assert page.request.get(page.locator("link[rel=icon]").evaluate("link => link.href")).ok
    for name in ("PDF", "EPUB"):
        with page.expect_download() as started:
            page.get_by_role("link", name=name, exact=True).click()
        assert started.value.suggested_filename == f"fraudbook.{name.lower()}"


def test_the_glossary_has_letters_and_its_terms_lead_to_sections(page, address):
    page.goto(f"{address}/book/glossary.html")
    page.locator(".letters").get_by_role("link", name="L", exact=True).click()
    expect(page.locator("#term-label-delay")).to_be_in_viewport()
    anchors = page.locator("#terms p:has(> strong:first-child)").evaluate_all(
        "entries => entries.map(entry => entry.id)"
    )
    assert len(set(anchors)) == len(anchors) > 300 and all(anchors)
    assert not page.locator(".term a.reference:not([href*='.html#'])").count()
    page.locator("#term-label-delay").get_by_role("link", name="Chapter 1").click()
    expect(page.get_by_role("heading", name="From a payment to an alert")).to_be_in_viewport()


def test_the_contents_close_after_a_tap_on_a_phone(page, address):
    page.set_viewport_size(PHONE)
    page.goto(f"{address}/notebooks/04_metrics.html")
    page.locator("button.secondary-toggle:visible").first.click()
    page.locator("dialog[open]").get_by_role("link", name="Card precision").click()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.get_by_role("heading", name="Card precision")).to_be_in_viewport()


def test_paired_formulas_share_a_line_until_a_phone_stacks_them(page, address):
    visit(page, f"{address}/notebooks/01_first_detector.html")
    first, second = page.locator(".formulas mjx-container").all()
    assert first.bounding_box()["x"] + first.bounding_box()["width"] < second.bounding_box()["x"]
    page.set_viewport_size(PHONE)
    assert first.bounding_box()["y"] + first.bounding_box()["height"] < second.bounding_box()["y"]


@pytest.mark.parametrize(
    ("chapter", "has"), [("04_metrics", "th:text-is('gain high')"), ("05_validation", "[rowspan]")]
)
def test_row_labels_stay_while_a_table_scrolls_on_a_phone(page, address, chapter, has):
    def places():
        lefts = "cells => cells.map(cell => cell.getBoundingClientRect().left)"
        return [
            *box.locator("tbody th").evaluate_all(lefts),
            box.locator("td").evaluate_all(lefts)[0],
        ]

    page.set_viewport_size(PHONE)
    visit(page, f"{address}/notebooks/{chapter}.html")
    box = page.locator(f".text_html:has({has}):has(+ .scroll-hint)").first
    box.wait_for()
    before = places()
    box.evaluate("box => box.scrollLeft = 50")
    assert places() == pytest.approx([*before[:-1], before[-1] - 50], abs=2)


def test_the_surfaces_menu_works_by_keyboard(page, address):
    page.goto(f"{address}/notebooks/11_model_surfaces.html")
    showing = "plot => plot.data.filter(surface => surface.visible).map(surface => surface.name)"
    plot, menu = page.locator(".js-plotly-plot"), page.get_by_role("combobox")
    menu.focus()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Tab")
    assert plot.evaluate(showing) == ["logistic"]
    page.keyboard.press("ArrowDown")
    assert plot.evaluate(showing) == [menu.input_value()] != ["logistic"]


def test_a_surface_rotates(page, address):
    page.goto(f"{address}/notebooks/11_model_surfaces.html")
    plot = page.locator(".js-plotly-plot").first
    plot.locator("canvas").first.scroll_into_view_if_needed()
    page.wait_for_timeout(1000)  # the page scrolls smoothly
    eye = "plot => JSON.stringify(plot._fullLayout.scene._scene.getCamera().eye)"
    before, box = plot.evaluate(eye), plot.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 120, y + 20, steps=6)
    page.mouse.up()
    page.wait_for_function(f"([p, old]) => ({eye})(p) != old", arg=[plot.element_handle(), before])


def test_the_slider_moves_the_money(page, address):
    page.goto(f"{address}/notebooks/15_thresholds_and_money.html")
    money = page.locator(".money-saved").first
    before = money.inner_text()
    page.locator(".threshold-slider").first.press("End")
    expect(money).not_to_have_text(before)
    assert re.search(r"\d", money.inner_text())
