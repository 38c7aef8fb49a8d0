"""A learner's folder that version 0.1.0 wrote must keep working with this version."""

import inspect
import pkgutil

import nbformat
import pytest

from fraudbook.cli import main
from fraudbook.exercises import UNSOLVED
from tools.chapters import ROOT
from tools.run_chapters import execute

RELEASED = ROOT / "tests" / "released" / "workshop"
#: Exactly as that version's `fraudbook workshop` wrote it.
NOTEBOOK = RELEASED / "01_first_detector.ipynb"
LINES = (RELEASED / "names.txt").read_text(encoding="utf-8").splitlines()
KEYWORDS = {line.split()[0]: line.split()[1:] for line in LINES if not line.startswith("#")}


@pytest.mark.parametrize("name", KEYWORDS)
def test_a_released_name_is_still_there_and_takes_its_keywords(name):
    found = pkgutil.resolve_name(name)
    assert not inspect.ismodule(found)
    if KEYWORDS[name]:
        inspect.signature(found).bind_partial(**dict.fromkeys(KEYWORDS[name]))


@pytest.mark.chapter
def test_a_released_learner_notebook_runs_to_its_end(tmp_path):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    execute(notebook, tmp_path)
    checks = [cell for cell in notebook.cells if "check" in cell.metadata.get("tags", [])]
    said = {line for cell in checks for out in cell.outputs for line in out.text.splitlines()}
    assert said == {UNSOLVED}


def test_an_untouched_released_notebook_is_updated_and_stays_whole(tmp_path, capsys):
    old = tmp_path / "exercises" / NOTEBOOK.name
    old.parent.mkdir()
    old.write_bytes(NOTEBOOK.read_bytes())
    assert main(["workshop", str(tmp_path), "--track", "90-minutes"]) == 0
    assert "Kept" not in capsys.readouterr().out
    text = old.read_text(encoding="utf-8")
    assert "fb.marking.mark" in text and "Exercise 4" in text  # which the track leaves out


def test_writing_a_workshop_over_a_released_one_loses_no_edit(tmp_path, capsys):
    edited = NOTEBOOK.read_bytes().replace(b"# Your turn.", b"# My answer.")
    assert edited != NOTEBOOK.read_bytes()
    mine = {tmp_path / "exercises" / NOTEBOOK.name: edited, tmp_path / "notes.md": b"My notes."}
    for path, content in mine.items():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    assert main(["workshop", str(tmp_path), "--track", "90-minutes"]) == 0
    assert {path: path.read_bytes() for path in mine} == mine
    assert f"Kept your exercises/{NOTEBOOK.name}" in capsys.readouterr().out
    assert (tmp_path / "exercises" / "04_metrics.ipynb").exists()
