"""A reader's own copies of the chapters."""

import re
import shutil
import subprocess

import pytest

from fraudbook.cli import lab, main
from fraudbook.cli.cells import has, read_cells
from fraudbook.cli.pages import chapter_cells
from tools.chapters import ROOT, SCRIPTS

FIRST = "chapters/01_first_detector.ipynb"


@pytest.fixture(scope="module")
def copies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("copies")
    assert main(["lab", str(folder), "--no-open"]) == 0
    return folder


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_a_copy_keeps_its_outputs_and_claims_and_folds_its_solutions(copies, script):
    cells = read_cells((copies / "chapters" / f"{script.stem}.ipynb").read_bytes())
    book = chapter_cells(int(script.name[:2]))
    own = [cell for cell in book if not has(cell, "solution", "check")]
    for mark in ("fb.claim(", "fb.show("):
        code = "".join(cell.source for cell in cells if cell.cell_type == "code")
        assert code.count(mark) == sum(cell.source.count(mark) for cell in own)
    assert sum(len(c.get("outputs", [])) for c in cells) == sum(
        len(c.get("outputs", [])) for c in own
    )
    folded = [cell.source for cell in cells if cell.source.startswith("<details>")]
    assert len(folded) == sum(has(cell, "exercise") for cell in book)
    for cell in book:
        if has(cell, "solution") and cell.cell_type == "code" and not has(cell, "claim"):
            assert has(cell, "remove-input") or cell.source in "".join(folded)
    assert all(cell.source.startswith("# ") for cell in cells if "jupyter" in cell.metadata)


def test_no_page_shows_a_placeholder_or_a_directive(copies):
    pages = [copies / "start.ipynb", *copies.glob("book/*.ipynb")]
    assert len(pages) > 15
    for page in pages:
        for cell in read_cells(page.read_bytes()):
            assert not re.search(r"\{\{ |```\{", cell.source), page.name


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="This is not a git checkout.")
def test_git_ignores_the_copies():
    asked = subprocess.run(["git", "check-ignore", "-q", f"my-chapters/{FIRST}"], cwd=ROOT)
    assert asked.returncode == 0


def test_a_copy_is_never_overwritten_and_a_refresh_sets_it_aside(
    copies, tmp_path, capsys, monkeypatch
):
    def edited(number):
        cells = chapter_cells(number)
        cells[0].source += " A new sentence." * (number in (1, 2))
        return cells

    folder = shutil.copytree(copies, tmp_path / "mine")
    (folder / FIRST).write_bytes(b"my work")
    second = next(folder.glob("chapters/02_*"))
    untouched = second.read_bytes()
    (folder / "replaced").mkdir()
    (folder / "replaced/01_first_detector-1.ipynb").write_bytes(b"older work")
    monkeypatch.setattr(lab, "chapter_cells", edited)
    assert main(["lab", str(folder), "--no-open", "--refresh", "1"]) == 0
    assert b"A new sentence." in (folder / FIRST).read_bytes() and second.read_bytes() == untouched
    assert [p.read_bytes() for p in sorted(folder.glob("replaced/*"))] == [
        b"older work",
        b"my work",
    ]
    assert "newer version of these chapters: 2." in capsys.readouterr().out


def test_refreshing_a_chapter_that_does_not_exist_changes_nothing(tmp_path, capsys):
    assert main(["lab", str(tmp_path), "--no-open", "--refresh", "1", "99"]) == 1
    assert "no chapter 99" in capsys.readouterr().err and not list(tmp_path.iterdir())
