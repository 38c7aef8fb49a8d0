"""The package as a stranger gets it: installed in a new environment, far from the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from fraudbook.cli.tracks import TRACKS
from fraudbook.exercises import UNSOLVED
from tools.chapters import ROOT, SCRIPTS

pytestmark = pytest.mark.install


class Environment:
    def __init__(self, folder):
        self.folder = folder
        self.bin = Path(sysconfig.get_path("scripts", "venv", {"base": folder / "venv"}))
        subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
        # The pins hold the versions still. They install nothing that the package does not ask for.
        pins = (ROOT / "requirements.txt").read_text(encoding="utf-8").replace("-e .\n", "")
        (folder / "pins.txt").write_text(pins, encoding="utf-8")

    def run(self, program, *arguments, status=0):
        variables = {**os.environ, "PATH": f"{self.bin}{os.pathsep}{os.environ['PATH']}"}
        variables.pop("PYTHONPATH", None)
        variables["PYTHONIOENCODING"] = "utf-8"
        command = [self.bin / program, *arguments]
        run = subprocess.run(
            command, cwd=self.folder, env=variables, capture_output=True, encoding="utf-8"
        )
        assert run.returncode == status, run.stdout[-3000:] + run.stderr[-3000:]
        return run.stdout + run.stderr

    def install(self, requirement):
        self.run("pip", "install", "--quiet", "--no-compile", "-c", "pins.txt", requirement)

    def run_untouched(self, notebook):
        """Run all, and expect every check to say that its exercise is still open."""
        self.run("jupyter", "execute", "--inplace", notebook)
        cells = json.loads(notebook.read_text(encoding="utf-8"))["cells"]
        checks = [cell for cell in cells if "check" in cell["metadata"].get("tags", [])]
        said = ["".join("".join(out["text"]) for out in cell["outputs"]) for cell in checks]
        assert said and all(set(text.splitlines()) == {UNSOLVED} for text in said)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def from_wheel(wheel, tmp_path_factory):
    environment = Environment(tmp_path_factory.mktemp("wheel"))
    environment.install(wheel)
    return environment


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    environment = Environment(tmp_path_factory.mktemp("git"))
    # Older versions of pip refuse an address with no host after the @.
    address = ROOT.as_uri().replace("file://", "git+file://localhost")
    environment.install(f"fraudbook[book,dask,deep] @ {address}")
    environment.run("fraudbook", "workshop", "class")
    for track in TRACKS:
        environment.run("fraudbook", "workshop", "tracks", "--track", track)
    return environment


def test_the_wheel_holds_the_book_and_no_data(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert sum(name.endswith(".ipynb") for name in names) == len(SCRIPTS)
    assert not [name for name in names if name.endswith((".csv", ".gz", ".parquet", ".pyc"))]


def test_mypy_sees_the_types_of_top_level_names_in_the_wheel(wheel, from_wheel):
    with zipfile.ZipFile(wheel) as archive:
        assert {"fraudbook/__init__.pyi", "fraudbook/py.typed"} <= set(archive.namelist())
    program = "import fraudbook as fb\nfb.simulate_transactions(n_cards='many')\nfb.no_such_name"
    python = shutil.which("python", path=from_wheel.bin)
    command = [sys.executable, "-m", "mypy", "--python-executable", python, "-c", program]
    said = subprocess.run(command, cwd=from_wheel.folder, capture_output=True, text=True).stdout
    assert re.findall(r":(\d): error: .*\[(\S+)\]", said) == [
        ("2", "arg-type"),
        ("3", "attr-defined"),
    ], said


def test_jupyter_lab_comes_with_the_wheel(from_wheel):
    assert re.match(r"\d+\.\d+", from_wheel.run("jupyter", "lab", "--version"))


def test_the_90_minute_track_runs_from_the_wheel(from_wheel):
    assert "Ready." in from_wheel.run("fraudbook", "check")
    from_wheel.run("fraudbook", "workshop", "class", "--track", "90-minutes")
    notebooks = sorted(from_wheel.folder.glob("class/exercises/*.ipynb"))
    assert len(notebooks) == len(TRACKS["90-minutes"])
    for notebook in notebooks:
        from_wheel.run_untouched(notebook)
    assert (from_wheel.folder / "class/slides/assets/reveal.js").stat().st_size > 100_000


def test_the_readers_copies_and_the_capstone_come_from_the_wheel(from_wheel):
    from_wheel.run("fraudbook", "lab", "--no-open")
    assert len(list(from_wheel.folder.glob("my-chapters/chapters/*.ipynb"))) == len(SCRIPTS)
    from_wheel.run("fraudbook", "capstone", "new", "contest", "--seed", "481516234")
    from_wheel.run("jupyter", "execute", "contest/starter.ipynb")
    board = from_wheel.run("fraudbook", "capstone", "grade", "contest/hand-in", "--seed=481516234")
    names = re.findall(r"^ ?\d+  (\S+)", board, re.MULTILINE)
    assert names[0] == "Detector" and "my-name.csv" in names and names[-1] == "Rule:"


def test_the_site_builds_from_the_wheel_with_the_buttons_on(from_wheel, wheel):
    assert "book extra" in from_wheel.run("fraudbook", "book", "site", status=1)
    from_wheel.install(f"{wheel}[book]")
    site = from_wheel.folder / "site"
    site.mkdir()
    address = "https://github.com/OWNER/NAME"
    settings = (ROOT / "_config.yml").read_text(encoding="utf-8")
    settings = settings.replace('url: ""', f"url: {address}")
    (site / "_config.yml").write_text(settings, encoding="utf-8")
    assert "Kept your _config.yml" in from_wheel.run("fraudbook", "book", "site")
    page = (site / "_build/html/notebooks/01_first_detector.html").read_text(encoding="utf-8")
    assert f'href="{address}"' in page and "mybinder.org/v2/gh/OWNER/NAME/main" in page
    built = site / "_build" / "html"
    assert (built / "fraudbook.pdf").read_bytes().startswith(b"%PDF")
    assert zipfile.is_zipfile(built / "fraudbook.epub")
    for script in SCRIPTS:
        name = f"{script.stem}.ipynb"
        page = (built / "notebooks" / f"{script.stem}.html").read_text(encoding="utf-8")
        assert f"colab.research.google.com/github/OWNER/NAME/blob/colab/{name}" in page
        assert ("mybinder.org" in page) == (name[:2] not in ("23", "26"))
        assert (built / "slides" / f"{script.stem}.html").exists()
        copy = (built / "colab" / name).read_text(encoding="utf-8")
        install = "".join(json.loads(copy)["cells"][0]["source"]).splitlines()[-1]
        assert re.fullmatch(rf'%pip install --quiet "fraudbook\S* @ git\+{address}@main"', install)
        assert not re.search(r"\]\([\w./]+\.(ipynb|md)", copy), "Colab has no files beside it"


@pytest.mark.release
def test_an_install_from_git_is_ready_and_builds_the_site(from_git):
    assert "Ready." in from_git.run("fraudbook", "check")
    from_git.run("fraudbook", "book", "site")
    assert len(list(from_git.folder.glob("site/_build/html/notebooks/*.html"))) == len(SCRIPTS)


@pytest.mark.release
@pytest.mark.needs_ulb
@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_every_learner_notebook_runs_untouched(from_git, script):
    from_git.run_untouched(from_git.folder / "class" / "exercises" / f"{script.stem}.ipynb")


@pytest.mark.release
@pytest.mark.needs_ulb
@pytest.mark.parametrize("number", sorted({n for chapters in TRACKS.values() for n in chapters}))
def test_every_cut_notebook_runs_untouched(from_git, number):
    (notebook,) = from_git.folder.glob(f"tracks/exercises/{number:02}_*.ipynb")
    from_git.run_untouched(notebook)
    assert "no longer holds" not in notebook.read_text(encoding="utf-8")
