"""A learner's checks, driven through the cells that a workshop really holds."""

import jupytext
import pytest

from fraudbook.cli.cell_names import names_changed, names_read
from fraudbook.cli.cells import has
from fraudbook.cli.learner_copy import for_learners
from fraudbook.exercises import CORRECT, UNSOLVED
from tools.chapters import choose
from tools.run_chapters import code_cells, execute, read_script

CHAPTER = """\
# %%
import pandas as pd
import fraudbook as fb
alerts = pd.DataFrame({"fraud": [1, 1, 0, 0, 0, 0, 0]})
length = 3

# %% [markdown] tags=["exercise"]
# What share of the first three is fraud?

# %% tags=["solution"]
share = alerts["fraud"][:length].mean()

# %% tags=["check"]
top = alerts.head(3)
fb.check(share, top["fraud"].mean(), "A hint.")

# %%
alerts["amount"] = 10

# %% [markdown] tags=["exercise"]
# Add up a column.

# %% tags=["solution"]
def total(table, column):
    return table[column].sum()

# %% tags=["check"]
fb.check(total(alerts, column="amount"), 10 * len(alerts), "A hint.")
"""


@pytest.fixture
def cells():
    learner = for_learners(jupytext.reads(CHAPTER, "py:percent").cells)
    code = [cell.source for cell in learner if cell.cell_type == "code"]
    names = "start prepare_1 starter_1 check_1 onward prepare_2 starter_2 check_2"
    return dict(zip(names.split(), code, strict=True))


@pytest.fixture
def run(cells, capsys):
    """Run named cells, or a learner's own code, in one session. Return the lines printed."""
    namespace = {"In": []}

    def run(*steps):
        for step in steps:
            namespace["In"].append(cells.get(step, step))
            exec(namespace["In"][-1], namespace)
        return capsys.readouterr().out.splitlines()

    return run


def test_an_untouched_notebook_says_that_each_exercise_is_open(cells, run):
    assert run(*cells) == [UNSOLVED, UNSOLVED]


def test_no_cell_shows_how_to_get_the_answer(cells):
    assert not [source for source in cells.values() if "head(3)" in source or "mean" in source]


@pytest.mark.parametrize(
    "meddling",
    [
        "alerts = alerts.tail(3)",
        "alerts['fraud'] = 0",
        "alerts.loc[:, 'fraud'] = 0",
        "top = alerts.tail(3)",
        "del alerts",
    ],
)
def test_the_learners_variables_sway_neither_this_check_nor_the_next(run, meddling):
    run("start", "prepare_1")
    assert "0 is too low" in run(meddling, "share = 0.0", "check_1")[0]
    assert run(meddling, "share = 2 / 3", "check_1")[0] == CORRECT
    run("onward", "prepare_2")
    assert run("total = lambda table, column: 70", "check_2") == [CORRECT]


def test_the_learner_is_told_when_a_name_is_given_back(run):
    said = run("start", "prepare_1", "alerts = share = 0.67", "check_1")
    assert said[0] == CORRECT and "`alerts`" in said[1]


def test_going_back_to_a_check_undoes_nothing_that_the_chapter_did(run):
    said = run("start", "prepare_1", "share = 0.67", "check_1", "onward", "check_1")
    assert said == [CORRECT, CORRECT]
    assert run("print(alerts['amount'].sum())") == ["70"]


def test_after_run_all_an_earlier_exercise_gets_its_names_back(cells, run):
    run(*cells, "length = share = 5", "check_1")
    assert run("share = alerts['fraud'][:length].mean()", "check_1") == [CORRECT]


def test_a_function_that_spoils_its_argument_gets_a_fresh_one_each_time(cells, run):
    run(*cells, "def total(table, column):\n    return table.pop(column).sum()")
    assert run("check_2", "check_2") == [CORRECT, CORRECT]


def test_cells_run_out_of_order_get_plain_words(cells, run):
    assert "run the cells above" in run("start", "check_1")[0]
    assert "nothing is called `share`" in run("prepare_1", "check_1")[0]
    run(*cells)
    assert "should be a function" in run("total = 70", "check_2")[0]


@pytest.mark.parametrize(
    ("source", "read", "changed"),
    [
        ("x = x + y", {"x", "y"}, {"x"}),
        ("x = 1\nx += y", {"y"}, {"x"}),
        ("x += 1", {"x"}, {"x"}),
        ("z = [x for x in y]", {"y"}, {"z"}),
        ("for x in y:\n    z = x", {"y"}, {"x", "z"}),
        ("def f(x):\n    return g(x, y)\ndef g(x, z):\n    pass", {"y"}, {"f", "g"}),
        ("model.fit(X)\ntable.loc[0] = 1", {"model", "X", "table"}, {"model", "table"}),
    ],
)
def test_the_names_of_a_cell(source, read, changed):
    assert (names_read(source), names_changed(source)) == (read, changed)


@pytest.mark.chapter
def test_a_real_chapter_accepts_its_solutions_after_they_spoil_its_variables(tmp_path):
    (script,) = choose(["01"])
    solved, learner = read_script(script), read_script(script)
    learner.cells = for_learners(learner.cells)
    answers = [c for c in code_cells(solved) if has(c, "solution") and not has(c, "claim")]
    starters = [cell for cell in learner.cells if has(cell, "starter")]
    for starter, answer in zip(starters, answers, strict=True):
        starter.source = f"{answer.source}\nalerts = week = None"
    execute(learner, tmp_path)
    said = [cell.outputs[0].text for cell in learner.cells if has(cell, "check")]
    assert said and all(text.startswith(CORRECT) and "Not " not in text for text in said)
