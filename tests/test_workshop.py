"""A learner's folder: what it holds, and what happens when it is written again."""

import builtins
import json
import posixpath
import re
import shutil
import subprocess
import sys
from urllib.parse import unquote

import nbformat
import pytest

from fraudbook.cli import main
from fraudbook.cli.cell_names import names_read, names_set
from fraudbook.cli.cells import has, headings, read_cells
from fraudbook.cli.folder import RECORD, Folder, Record, fingerprint
from fraudbook.cli.pages import chapter_cells, chapter_names, page_text
from fraudbook.cli.workshop import workshop_files
from fraudbook.sources import book_sources
from tools.chapters import SCRIPTS
from tools.run_chapters import code_cells


@pytest.fixture(scope="module")
def files():
    return workshop_files(Record(whole=list(chapter_names())))


@pytest.fixture(scope="module", params=SCRIPTS, ids=lambda script: script.stem)
def script(request):
    return request.param


@pytest.fixture(scope="module")
def pair(script, files):
    name = f"{script.stem}.ipynb"
    return [nbformat.v4.reads(files[f"{side}/{name}"]) for side in ("exercises", "solutions")]


@pytest.fixture(scope="module")
def short_workshop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workshop")
    assert main(["workshop", str(folder), "--track", "90-minutes"]) == 0
    return folder


@pytest.fixture
def folder(short_workshop, tmp_path):
    return shutil.copytree(short_workshop, tmp_path / "mine")


def contents(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if has(cell, tag)]


def test_a_learner_gets_checks_and_claims_but_no_answers(script, pair):
    learner, solved = pair
    assert not any(cell.outputs or cell.execution_count for cell in code_cells(learner))
    assert tagged(solved, "solution") and not tagged(learner, "solution")
    book = chapter_cells(int(script.name[:2]))
    claims = [cell.source for cell in book if has(cell, "claim") and not has(cell, "solution")]
    code = "\n".join(cell.source for cell in code_cells(learner))
    assert claims and all(claim in code for claim in claims)
    assert code.count("fb.claim(") == "".join(claims).count("fb.claim(")
    assert tagged(learner, "check")
    for cell in tagged(learner, "check"):
        assert re.fullmatch(r"#.*\nfb\.marking\.mark\(globals\(\), \d+\)", cell.source)
    assert "fb.check" not in nbformat.v4.writes(learner)
    assert "jupytext" not in learner.metadata
    nbformat.validate(learner)


def test_no_cell_needs_a_name_that_was_taken_out(pair):
    for notebook in pair:
        defined = {*dir(builtins), "display"}
        for cell in code_cells(notebook):
            assert names_read(cell.source) <= defined, cell.source
            defined |= names_set(cell.source)


def assert_links_lead_somewhere(files):
    links = 0
    texts = {path: files[path] for path in files if path.endswith((".ipynb", ".md"))}
    anchors = {
        path: {heading.replace("`", "").replace(" ", "-") for heading in headings(read_cells(text))}
        for path, text in texts.items()
        if path.endswith(".ipynb")
    }
    for path, content in texts.items():
        for name, anchor in re.findall(r"\]\(([\w./-]+\.\w+)(?:#([^)]*))?\)", content.decode()):
            links += 1
            target = posixpath.normpath(f"./{posixpath.dirname(path)}/{name}")
            assert target in files and (not anchor or unquote(anchor) in anchors[target]), path
    assert links > 50


def test_every_link_leads_to_a_file_and_a_heading(files, short_workshop):
    assert_links_lead_somewhere(files)
    assert_links_lead_somewhere(contents(short_workshop))


def test_adding_a_track_updates_what_is_untouched_and_overwrites_no_edit(folder, capsys):
    edited, untouched = sorted((folder / "exercises").iterdir())
    edited.write_bytes(edited.read_bytes().replace(b"# Your turn.", b"# My answer."))
    mine = edited.read_bytes()
    # JupyterLab saves a notebook that was only opened, with its own layout and metadata.
    start = json.loads((folder / "start.ipynb").read_bytes())
    start["metadata"]["language_info"]["version"] = "3.13.0"
    (folder / "start.ipynb").write_text(json.dumps(start), encoding="utf-8")
    (folder / "solutions" / untouched.name).unlink()
    assert b"](07_tree_models.ipynb)" not in untouched.read_bytes()
    assert main(["workshop", str(folder), "--track", "one-day"]) == 0
    assert edited.read_bytes() == mine
    assert re.findall(r"Kept your (\S+)\.", capsys.readouterr().out) == [f"exercises/{edited.name}"]
    assert b"](07_tree_models.ipynb)" in untouched.read_bytes()
    written = contents(folder)
    for name in ("README.md", "start.ipynb", "slides/index.html"):
        assert b"15_thresholds_and_money" in written[name]
    assert {"capstone/starter.ipynb", f"solutions/{untouched.name}"} <= set(written)
    assert_links_lead_somewhere(written)


def test_solutions_stay_held_back_until_they_are_handed_out(folder, capsys):
    noted = folder / "solutions" / "04_metrics.ipynb"
    (folder / "solutions" / ".ipynb_checkpoints").mkdir()
    shutil.copy(noted, noted.parent / ".ipynb_checkpoints" / "04_metrics-checkpoint.ipynb")
    noted.write_bytes(b"my notes")
    assert main(["workshop", str(folder), "--track", "90-minutes", "--no-solutions"]) == 0
    assert list(folder.glob("solutions/**/*.ipynb")) == [noted]
    assert f"still has solutions in solutions/{noted.name}" in capsys.readouterr().out
    noted.unlink()
    assert main(["workshop", str(folder), "--track", "90-minutes"]) == 0
    assert not [name for name, text in contents(folder).items() if b"amount_rank" in text]
    assert main(["workshop", str(folder), "--solutions"]) == 0
    assert noted.exists() and len(list(folder.glob("exercises/*"))) == 2


def test_a_folder_that_has_lost_its_record_is_still_updated(folder, capsys):
    (folder / RECORD).unlink()
    assert main(["workshop", str(folder), "--track", "practitioners"]) == 0
    assert "Kept" not in capsys.readouterr().out
    listed = (folder / "README.md").read_text(encoding="utf-8")
    assert "exercises/04_metrics" in listed and "exercises/31_going_live" in listed


@pytest.mark.parametrize(
    ("old", "new"),
    [('"markdown"', '"raw"'), ('"name": "python3"', '"name": "mine"'), ('"slide"', '"later"')],
)
def test_an_edit_that_changes_no_text_counts_too(short_workshop, old, new):
    name = "exercises/04_metrics.ipynb"
    ours = (short_workshop / name).read_bytes()
    assert fingerprint(name, ours.replace(old.encode(), new.encode(), 1)) != fingerprint(name, ours)


@pytest.mark.parametrize(("record", "cause"), [("{", "damaged"), ('{"format": 3}', "later")])
def test_a_record_that_cannot_be_read_changes_nothing(folder, capsys, record, cause):
    (folder / RECORD).write_text(record, encoding="utf-8")
    before = contents(folder)
    assert main(["workshop", str(folder), "--track", "one-day"]) == 1
    assert cause in capsys.readouterr().err and contents(folder) == before


@pytest.mark.parametrize("command", [["workshop", "--track=90-minutes"], ["book"]])
def test_a_killed_command_leaves_no_cut_file_and_the_next_finishes(
    tmp_path, short_workshop, command
):
    program = f"""
import os, pathlib
from fraudbook.cli import command, main

def die_within_a_notebook(path, content, write=pathlib.Path.write_bytes):
    if ".ipynb" in path.name:
        write(path, content[:100])
        os._exit(9)
    write(path, content)

pathlib.Path.write_bytes = die_within_a_notebook
command.find_spec = lambda name: True  # it dies before it needs the book extra
main({[*command, str(tmp_path)]!r})
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 9
    expected = book_sources() if command == ["book"] else contents(short_workshop)
    expected[RECORD] = (tmp_path / RECORD).read_bytes()
    assert Folder(tmp_path).update({n: c for n, c in expected.items() if n != RECORD}) == []
    assert contents(tmp_path) == expected


def test_another_editions_settings_are_kept_and_named(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("fraudbook.cli.command.find_spec", lambda name: True)
    (tmp_path / "_config.yml").write_text("title: Mine", encoding="utf-8")
    assert main(["book", str(tmp_path)]) == 1
    assert "another edition's" in capsys.readouterr().err
    assert (tmp_path / "_config.yml").read_text(encoding="utf-8") == "title: Mine"


def test_an_unknown_track_lists_the_real_ones(tmp_path, capsys):
    assert main(["workshop", str(tmp_path / "new"), "--track", "week"]) == 1
    assert "90-minutes, one-day, two-days" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("page", ["teaching", "setup", "capstone", "../README"])
def test_commands_to_paste_have_no_comments(page):
    """zsh would take a comment for more arguments."""
    blocks = re.findall(r"```(?:sh|bat)\n(.*?)```", page_text(page), re.DOTALL)
    assert blocks and not [block for block in blocks if "#" in block]
