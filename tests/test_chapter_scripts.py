"""What each chapter's script owes its reader. Nothing here needs a stored output."""

import ast
import builtins
import re

import pytest

from fraudbook.cli.cell_names import names_read, names_set
from fraudbook.cli.cells import ANSWERS, has, reading_minutes
from tools.chapters import SCRIPTS, claims
from tools.run_chapters import code_cells, read_script

GIVEN = {*dir(builtins), "display"}
OFF_THE_PAGE = ("remove-input", "claim", "check")


@pytest.fixture(scope="module", params=SCRIPTS, ids=lambda script: script.stem)
def chapter(request):
    return read_script(request.param)


def tagged(chapter, *tags):
    return [cell for cell in chapter.cells if has(cell, *tags)]


def words(text):
    """Return text without its layout, so that a quotation can be found across lines and links."""
    text = re.sub(r"\]\([^)]*\)|\bf(?=[\"'])", " ", text)
    return " ".join(["", *re.findall(r"[^\W_]+", text.lower()), ""])


def sources_of_names(chapter):
    """Yield each cell, a name that it reads, and the cell that last set that name, if any."""
    last = {}
    for cell in code_cells(chapter):
        for name in sorted(names_read(cell.source)):
            if name in last or name not in GIVEN:
                yield cell, name, last.get(name)
        last |= dict.fromkeys(names_set(cell.source), cell)


def test_visible_code_uses_no_name_from_a_removed_cell(chapter):
    unseen = [
        name
        for cell, name, source in sources_of_names(chapter)
        if not has(cell, *OFF_THE_PAGE) and (source is None or has(source, *OFF_THE_PAGE))
    ]
    assert not unseen


def test_the_chapter_uses_no_name_from_an_exercise_or_a_claim(chapter):
    borrowed = [
        name
        for cell, name, source in sources_of_names(chapter)
        if source is not None
        and (
            (has(source, *ANSWERS) and not has(cell, *ANSWERS))
            or (has(source, "claim") and not has(cell, "claim"))
        )
    ]
    assert not borrowed


def test_each_exercise_stands_alone_and_keeps_its_meaning_after_run_all(chapter):
    exercise_of, number = {}, 0
    for cell in chapter.cells:
        number += has(cell, "exercise")
        exercise_of[cell.id] = number if has(cell, *ANSWERS) else None
    cells = code_cells(chapter)
    for cell, name, source in sources_of_names(chapter):
        if has(cell, *ANSWERS) and not has(cell, "claim") and source is not None:
            assert exercise_of[source.id] in (None, exercise_of[cell.id]), f"{name} is another's"
            if exercise_of[source.id] is None:
                later = [c for c in cells[cells.index(cell) :] if name in names_set(c.source)]
                assert not later, f"an exercise reads {name}, and a later cell sets it again"


def test_a_check_takes_nothing_from_the_solution_but_the_answer(chapter):
    for cell, name, source in sources_of_names(chapter):
        if has(cell, "check") and source is not None and has(source, *ANSWERS):
            uses = re.findall(rf"(fb\.check\()?\b{name}\b", without_text(cell.source))
            assert all(uses) and has(source, "solution"), name


def without_text(source):
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant):
            node.value = 0
    return ast.unparse(tree)


def test_one_cell_of_plain_values_holds_the_settings(chapter):
    (cell,) = tagged(chapter, "parameters")
    settings = {n.targets[0].id: ast.literal_eval(n.value) for n in ast.parse(cell.source).body}
    assert settings["SEED"] == 0
    others = [c.source for c in code_cells(chapter) if c is not cell]
    assert set(settings) <= set().union(*map(names_read, others))
    assert not set(settings) & set().union(*map(names_set, others))


def test_cells_are_short(chapter):
    lengths = {cell.source[:60]: len(cell.source.splitlines()) for cell in code_cells(chapter)}
    assert not {start: length for start, length in lengths.items() if length > 35}
    assert len(code_cells(chapter)[0].source.splitlines()) <= 16, "the imports"


def test_exercises_follow_their_sections_and_one_has_a_fault_to_find(chapter):
    order = ""
    for cell in chapter.cells:
        steps = [step for step in ("exercise", *ANSWERS) if has(cell, step)]
        heading = cell.cell_type == "markdown" and re.search("^## ", cell.source, re.MULTILINE)
        order += steps[0][0] if steps else "#" if heading else "."
    assert re.fullmatch(r"([#.]*ef?s[sc]*){4,}[#.]*", order)
    assert "f" in order and "c" in order
    assert sum("e" in section for section in order.split("#")) >= 3
    titles = [re.match(r"\*\*Exercise (\d+)", cell.source) for cell in tagged(chapter, "exercise")]
    assert [int(title[1]) for title in titles] == list(range(1, len(titles) + 1))


def test_a_teacher_has_something_to_project(chapter):
    slides = tagged(chapter, "slide")
    assert 4 <= len(slides) <= len(chapter.cells) / 3
    assert not [cell for cell in slides if has(cell, "claim", "solution", "check")]


def test_claims_quote_the_text_and_stop_nobody(chapter):
    text = words(" ".join(cell.source for cell in chapter.cells if not has(cell, "claim")))
    quoted = [sentence for sentence, _ in claims(chapter)]
    assert quoted and not [s for s in quoted if words(s) not in text or len(s.split()) < 5]
    for cell in code_cells(chapter):
        assert has(cell, "claim") == ("fb.claim(" in cell.source), cell.source
        if has(cell, "claim"):
            assert not re.search(r"^\s*assert ", cell.source, re.MULTILINE), cell.source


def test_every_conclusion_has_a_claim_that_must_hold_with_other_seeds(chapter):
    markdown = "\n".join(cell.source for cell in chapter.cells if cell.cell_type == "markdown")
    opening = chapter.cells[0].source.partition("**You will learn**")[0]
    key_points = re.search(r"## Key points\n+((?:[- ] .*\n?)+)", markdown)[1]
    stated = [cell.source for cell in tagged(chapter, "finding", "pitfall")]
    for passage in [opening, key_points, *stated]:
        this_run = [only for sentence, only in claims(chapter) if words(sentence) in words(passage)]
        assert this_run and not any(this_run), passage


def test_the_reading_time_is_honest(chapter):
    stated = re.search(r"about\s+(\d+)\s+minutes\s+to\s+read", chapter.cells[0].source)
    assert int(stated[1]) == pytest.approx(reading_minutes(chapter.cells), rel=0.2)
