"""The tracks: their cut notebooks, and the timetables that follow from those."""

import builtins
import re

import jupytext
import pytest

from fraudbook.cli.cell_names import names_read, names_set
from fraudbook.cli.cells import has, headings
from fraudbook.cli.learner_copy import for_learners
from fraudbook.cli.pages import chapter_cells, page_text
from fraudbook.cli.taught import builds_on, taught_cells
from fraudbook.cli.tracks import TRACKS, cut_chapter, has_capstone, timetable
from tools.chapters import SCRIPTS, needs_ulb

TAUGHT = sorted({number for chapters in TRACKS.values() for number in chapters})
CHAPTER = """\
# %% [markdown]
# # A chapter

# %% tags=["parameters"]
rows = [1, 2]
SPARE = 10

# %% [markdown] tags=["not-taught"] recap="We add a row."
# ## More rows (optional)

# %%
rows.append(3)
spare = SPARE
total = sum(rows)
print("left out")

# %% [markdown]
# ### Still left out
#
# ## The end

# %%
print(total, rows)

# %% tags=["claim"]
doubled = 2 * spare
fb.claim(doubled == 20, "needs what was left out")
fb.claim(total == 6, "needs what was carried")
"""


def test_a_cut_keeps_the_statements_and_claims_that_the_rest_can_use():
    cells = taught_cells(jupytext.reads(CHAPTER, "py:percent").cells, {"chapter 2": "In brief."})
    assert [cell.source for cell in cells[1:]] == [
        "> **Not taught yet: chapter 2.** In brief.",
        "rows = [1, 2]",
        "> **Left out: More rows.** We add a row.",
        "rows.append(3)\ntotal = sum(rows)",
        "## The end",
        "print(total, rows)",
        'fb.claim(total == 6, "needs what was carried")',
    ]


@pytest.mark.parametrize("number", TAUGHT)
def test_a_cut_notebook_has_every_name_that_it_reads_and_a_recap_for_each_cut(number):
    whole, cut = chapter_cells(number), cut_chapter(number, TRACKS)
    tagged = [cell for cell in whole if has(cell, "not-taught") and not has(cell, "exercise")]
    assert sum("**Left out:" in cell.source for cell in cut) == len(tagged)
    assert not {headings([cell])[0] for cell in tagged} & set(headings(cut))
    assert sum(has(cell, "exercise") for cell in cut) >= 2
    # The calls that fill a figure set no name, so a carried one would be blank.
    assert not [cell.source for cell in cut if has(cell, "carried") and "plt." in cell.source]
    for cells in (cut, for_learners(cut_chapter(number, TRACKS))):
        defined = {*dir(builtins), "display"}
        for cell in (cell for cell in cells if cell.cell_type == "code"):
            assert names_read(cell.source) <= defined, cell.source
            defined |= names_set(cell.source)


@pytest.mark.parametrize("track", TRACKS)
def test_a_chapter_recaps_just_those_that_it_needs_and_the_class_has_not_had(track):
    for place, number in enumerate(TRACKS[track]):
        text = " ".join(cell.source for cell in cut_chapter(number, [track]))
        recapped = set(map(int, re.findall(r"Not taught yet: chapter (\d+)", text)))
        assert recapped == set(builds_on(chapter_cells(number))) - set(TRACKS[track][:place])
    assert builds_on(chapter_cells(9)) == [4, 5, 6, 7, 8]


@pytest.mark.parametrize("track", TRACKS)
def test_the_timetable_fits_the_day_and_is_the_one_on_the_page(track):
    days = timetable(track).split("\n\n")
    assert all(day in page_text("teaching") for day in days), "Run `python -m tools.timetables`."
    for day in days:
        end = re.findall(r"to (\d+):(\d+)", day)[-1]
        assert tuple(map(int, end)) <= ((10, 30) if track == "90-minutes" else (17, 0))
    minutes = [tuple(map(int, row)) for row in re.findall(r"\| (\d+) \| (\d+) \|", "".join(days))]
    assert sum(practice for _, practice in minutes) / sum(map(sum, minutes)) > 0.4
    assert has_capstone(track) == (track in ("one-day", "two-days"))


def test_the_shorter_tracks_need_no_download():
    real = {int(script.name[:2]) for script in SCRIPTS if needs_ulb(script)}
    assert not real & {*TRACKS["90-minutes"], *TRACKS["one-day"], *TRACKS["practitioners"]}
    assert 26 not in TAUGHT, "it needs PyTorch"
