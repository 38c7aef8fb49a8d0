"""Search, from the box to the marked words."""

import pytest
from playwright.sync_api import expect

from tests.built.pages import SITE

pytestmark = pytest.mark.browser


def search(page, site, words):
    page.goto(f"{site}/book/index.html")
    page.keyboard.press("Control+k")
    page.keyboard.type(words)
    page.keyboard.press("Enter")
    expect(page.locator("#search-results [role=status]")).not_to_be_empty()
    return page.locator("#search-results li")


@pytest.mark.parametrize("from_folder", [True, False])
def test_a_result_lands_on_its_section_with_the_words_marked(page, address, from_folder):
    results = search(page, SITE.as_uri() if from_folder else address, "label delay")
    for excerpt in results.locator("p").all_inner_texts()[1:10]:
        assert "Contents" not in excerpt
    results.filter(has_text="Delayed windows").get_by_role("link").first.click()
    page.wait_for_url("**/03_features.html*")
    expect(page.get_by_role("heading", name="Delayed windows")).to_be_in_viewport()
    expect(page.locator("mark").first).to_be_in_viewport()
    assert {text.lower() for text in page.locator("mark").all_inner_texts()} == {"label delay"}
    page.keyboard.press("Escape")
    expect(page.locator("mark")).to_have_count(0)


@pytest.mark.parametrize(
    ("words", "anchor"),
    [
        ("label delay", "glossary.html?mark=label%20delay#term-label-delay"),
        ("over-fitting", "#term-overfitting"),
        ("AP", "#term-average-precision-ap"),
        ("chargebacks", "#term-chargeback"),
        ("regularization", "#term-regularisation"),
        ("verification latency", "#term-label-delay"),
        ("read_transactions", "read_transactions"),
    ],
)
def test_a_defined_term_leads_to_its_definition_first(page, words, anchor):
    first = search(page, SITE.as_uri(), words).get_by_role("link").first
    assert first.get_attribute("href").endswith(anchor)
    first.click()
    expect(page.locator(":target")).to_be_in_viewport()


def test_sections_that_say_the_phrase_come_before_those_that_only_have_its_words(page):
    texts = search(page, SITE.as_uri(), "label delay").all_inner_texts()
    says_it = ["label delay" in text.lower() for text in texts]
    assert says_it == sorted(says_it, reverse=True) and 10 < sum(says_it) < len(texts)
    assert "21. When frauds are few" not in "".join(texts[: sum(says_it)])


def test_a_solution_is_not_given_away_and_a_query_stays_text(page):
    assert not search(page, SITE.as_uri(), "amount_rank").filter(has_text="amount_rank").count()
    search(page, SITE.as_uri(), "<img src=x> (zzzz[")
    expect(page.locator("#search-results")).to_have_text("No section has all of those words.")
