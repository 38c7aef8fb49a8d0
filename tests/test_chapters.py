"""Every chapter keeps the shape that the site, the output check and the workshop rely on."""

import os
import re
import shutil

import nbformat
import pytest
from jupytext import TextFileContentsManager
from nbformat.sign import NotebookNotary

from fraudbook.exercises import CORRECT
from tools.chapters import ROOT, SCRIPTS
from tools.run_chapters import COVER, code_cells, cover_pictures, read_script

TAGS = {
    *("claim", "exercise", "solution", "check", "pitfall", "finding"),
    *("parameters", "slide", "faulty", "not-taught", "screen-only"),
    *("cover", "remove-input", "hide-input", "neural", "nbval-ignore-output"),
}
SITE_ONLY_SYNTAX = re.compile(r"\{[a-z:-]+\}`|^(?:```|:::)+\{", re.MULTILINE)


def tags(cell):
    return set(cell.metadata.get("tags", []))


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in tags(cell)]


@pytest.fixture(scope="module", params=SCRIPTS, ids=lambda script: script.stem)
def script(request):
    return request.param


@pytest.fixture(scope="module")
def notebook(script):
    return nbformat.read(script.with_suffix(".ipynb"), as_version=4)


def test_every_notebook_has_a_script():
    assert {path.stem for path in ROOT.glob("notebooks/*.ipynb")} == {path.stem for path in SCRIPTS}


def test_each_chapter_has_one_figure_to_open_with_and_the_readme_shows_the_first(script, notebook):
    (picture,) = cover_pictures(notebook)
    assert (picture == COVER.read_bytes()) == (script == SCRIPTS[0])


def test_jupyterlab_opens_a_fresh_clone_and_saves_both_files(tmp_path):
    folder, script = tmp_path / "notebooks", SCRIPTS[0]
    folder.mkdir()
    for file in (script, script.with_suffix(".ipynb"), script.with_name("jupytext.toml")):
        shutil.copy(file, folder)
    os.utime(folder / script.name, (0, 0))  # git gives files whatever times it likes
    manager = TextFileContentsManager(root_dir=str(tmp_path))
    manager.notary = NotebookNotary(db_file=":memory:", secret=b"test")
    opened = manager.get(f"notebooks/{script.stem}.ipynb")
    assert any(cell.outputs for cell in code_cells(opened["content"]))
    opened["content"].cells[0].source += " Edited."
    manager.save(opened, opened["path"])
    saved = (folder / script.name).read_text(encoding="utf-8")
    assert saved.replace(" Edited.", "") == script.read_text(encoding="utf-8") != saved
    manager.notary.store.close()


def test_the_pair_agrees(script, notebook):
    def inputs(cells):
        return [(c.cell_type, c.source, tags(c), c.metadata.get("recap")) for c in cells]

    assert inputs(notebook.cells) == inputs(read_script(script).cells), "Run `make run`."


def test_every_cell_ran_in_order_and_without_complaint(notebook):
    cells = code_cells(notebook)
    # nbval does not compare a cell that has no execution count.
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell.outputs]
    assert not [out for out in outputs if out.output_type == "error" or out.get("name") == "stderr"]


def test_few_cells_are_exempt_and_each_asserts(notebook):
    exempt = tagged(notebook, "nbval-ignore-output")
    assert len(exempt) <= len(code_cells(notebook)) / 20
    assert all("assert " in cell.source for cell in exempt)
    assert not any("NBVAL_" in cell.source for cell in notebook.cells)


def test_only_known_tags_and_plain_markdown(notebook):
    for cell in notebook.cells:
        assert tags(cell) <= TAGS
        shown = [out.get("data", {}).get("text/markdown", "") for out in cell.get("outputs", [])]
        for text in [cell.source] if cell.cell_type == "markdown" else shown:
            assert not SITE_ONLY_SYNTAX.search(text), text


def test_each_figure_has_alt_text_and_a_cell_of_its_own(notebook):
    for cell in code_cells(notebook):
        figures = [output for output in cell.outputs if "image/png" in output.get("data", {})]
        assert len(figures) <= 1, cell.source
        assert all(figure.metadata.get("image/png", {}).get("alt") for figure in figures), (
            cell.source
        )


def test_claims_are_silent(notebook):
    assert not [cell.source for cell in tagged(notebook, "claim") if cell.outputs]


def test_findings_and_pitfalls_are_sentences_that_stand_alone(notebook):
    assert len(tagged(notebook, "finding")) == 1
    assert tagged(notebook, "pitfall")
    for cell in tagged(notebook, "finding") + tagged(notebook, "pitfall"):
        (output,) = cell.outputs
        assert re.match(r"\*\*[^*]+\*\*", output.data["text/markdown"].strip()), cell.source


def test_solutions_pass_their_checks(notebook):
    checks = tagged(notebook, "check")
    assert checks
    for cell in checks:
        assert set("".join(output.text for output in cell.outputs).splitlines()) == {CORRECT}
