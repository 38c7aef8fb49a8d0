"""Every deck, opened from a folder in Chromium."""

import pytest
from playwright.sync_api import expect

from fraudbook.cli import main
from fraudbook.cli.cells import has
from fraudbook.cli.pages import chapter_cells
from tests.built.pages import SITE
from tools.chapters import SCRIPTS

pytestmark = pytest.mark.browser

SLIDES = """() => Reveal.getSlides().map((slide, number) => {
    Reveal.slide(number);
    const body = slide.querySelector(".body"), frame = slide.getBoundingClientRect();
    const shown = [...slide.querySelectorAll(":is(h1, h2, .body *):not(mjx-container *)")];
    const boxes = shown.map(element => element.getBoundingClientRect());
    const prose = body.cloneNode(true);
    prose.querySelectorAll(".lines, code").forEach(code => code.remove());
    return {
        kind: slide.classList[0],
        text: body.textContent,
        prose: prose.textContent,
        empty: !body.textContent.trim() && !body.querySelector("img, svg"),
        overflows: body.scrollHeight > body.clientHeight + 1 || boxes.some(
            box => box.width && (box.right > frame.right || box.left < frame.left)),
        smallest: Math.min(...shown.map(element => parseFloat(getComputedStyle(element).fontSize))),
    };
})"""


def legible_slides(page, deck):
    page.goto(deck.as_uri())
    page.wait_for_function("Reveal.isReady()")
    slides = page.evaluate(SLIDES)
    for slide in slides:
        assert not slide["overflows"] and not slide["empty"], slide["text"][:80]
        assert slide["smallest"] >= 22  # pixels, on a slide that is 720 high
        assert not any(raw in slide["prose"] for raw in ("$", "\\", "**", "](")), slide["prose"]
    assert not page.locator("[data-mml-node=merror]").count()
    return slides


def test_a_workshops_decks_are_cut_like_its_notebooks(page, tmp_path):
    assert main(["workshop", str(tmp_path), "--track", "one-day"]) == 0
    decks = sorted(tmp_path.glob("slides/[0-9]*.html"))
    text = " ".join(slide["text"] for deck in decks for slide in legible_slides(page, deck))
    assert len(decks) == 7 and "Left out: Gini impurity" in text and "yet: chapter 6" in text
    assert "another impurity" not in text


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_a_deck_has_its_chapter_and_can_be_read_from_the_back(page, script):
    slides = legible_slides(page, SITE / "slides" / f"{script.stem}.html")
    cells = chapter_cells(int(script.name[:2]))
    kinds = [slide["kind"] for slide in slides]
    for tag in ("finding", "pitfall", "exercise"):
        assert kinds.count(tag) >= sum(has(cell, tag) for cell in cells) > 0
    figures = [c for c in cells if has(c, "slide") and "image/png" in str(c.get("outputs"))]
    for cell in figures:
        assert page.get_by_alt_text(cell.outputs[-1].data["text/plain"], exact=True).count()
    whole = page.locator(".slides").text_content()
    solutions = [c.source for c in cells if has(c, "solution") and c.cell_type == "markdown"]
    assert not [text for text in solutions if text.splitlines()[0] in whole]


def test_the_keys_move_on_and_open_the_teaching_notes(page):
    page.goto((SITE / "slides" / "index.html").as_uri())
    page.get_by_role("link", name="1. A first fraud detector", exact=True).click()
    page.wait_for_function("Reveal.isReady()")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("heading", name="You will learn")).to_be_visible()
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    expect(opened.value.locator(".speaker-controls-notes")).to_contain_text(
        "A detector that is 99% accurate is a good one", timeout=20_000
    )
