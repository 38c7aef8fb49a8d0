"""Execute chapters from their scripts and store the outputs, the same way on every run."""

import argparse
import asyncio
import base64
import os
import sys
import time
from pathlib import Path

import jupytext
import nbformat
from jupyter_client import AsyncKernelManager
from jupytext.config import load_jupytext_config
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from fraudbook.cli.cells import METADATA, has
from fraudbook.exercises import STRICT
from tools.chapters import ROOT, SCRIPTS, choose, lacking

COVER = ROOT / "book" / "cover.png"
FOLDED_IN_JUPYTER = {"remove-input", "hide-input", "solution", "claim"}


def read_script(script: Path) -> NotebookNode:
    """Return a script as a notebook with fixed cell ids and no trace of this machine."""
    notebook = jupytext.read(script, config=load_jupytext_config(str(script)))
    notebook.metadata = nbformat.from_dict(METADATA)
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        tags = cell.metadata.get("tags", [])
        kept = {key: cell.metadata[key] for key in ("tags", "recap") if cell.metadata.get(key)}
        cell.metadata = nbformat.from_dict(kept)
        if FOLDED_IN_JUPYTER.intersection(tags):
            cell.metadata["jupyter"] = {"source_hidden": True}
    return notebook


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def execute(
    notebook: NotebookNode, folder: Path, keep_going: bool = False, strict: bool = True
) -> None:
    """Run a notebook in a fresh kernel of this environment, with no progress bars."""
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=None,
        allow_errors=keep_going,
        record_timing=False,
        coalesce_streams=True,
        resources={"metadata": {"path": folder}},
    )
    client.km = AsyncKernelManager(kernel_name="python3")
    client.km.transport_encryption = "auto"  # as an argument, jupyter_client 7 would object
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    variables = {**os.environ, "TQDM_DISABLE": "1", STRICT: "1" if strict else "", "PATH": path}
    # `client.execute` would leave an event loop open on every thread that calls it.
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        runner.run(client.async_execute(env=variables, cleanup_kc=True))
    notebook.metadata = nbformat.from_dict(METADATA)


def reuse_outputs(notebook: NotebookNode, stored: Path) -> None:
    """Carry the stored outputs over to a notebook in which only the prose has changed."""
    old, new = code_cells(nbformat.read(stored, as_version=4)), code_cells(notebook)
    if [cell.source for cell in old] != [cell.source for cell in new]:
        raise SystemExit(f"The code of {stored.stem} has changed, so it must run again.")
    for before, after in zip(old, new, strict=True):
        after.outputs, after.execution_count = before.outputs, before.execution_count


def cover_pictures(notebook: NotebookNode) -> list[bytes]:
    """Return the figure that opens a chapter. The README and the front page show the first's."""
    covers = [cell for cell in notebook.cells if has(cell, "cover")]
    return [base64.b64decode(cell.outputs[-1].data["image/png"]) for cell in covers]


def store(notebook: NotebookNode, script: Path) -> None:
    text = nbformat.writes(notebook) + "\n"
    script.with_suffix(".ipynb").write_text(text, encoding="utf-8", newline="\n")
    if script == SCRIPTS[0]:
        COVER.write_bytes(*cover_pictures(notebook))


def run_and_store(script: Path) -> NotebookNode:
    notebook = read_script(script)
    try:
        execute(notebook, script.parent)
    except CellExecutionError as error:
        raise SystemExit(f"{script.stem} failed, and was not stored.\n{error}") from None
    store(notebook, script)
    return notebook


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapters", nargs="*", help="numbers such as 03; by default, all")
    parser.add_argument("--prose", action="store_true", help="take new prose, and run nothing")
    arguments = parser.parse_args()
    for script in choose(arguments.chapters):
        started = time.perf_counter()
        if arguments.prose:
            notebook = read_script(script)
            reuse_outputs(notebook, script.with_suffix(".ipynb"))
            store(notebook, script)
        elif remedy := lacking(script):
            print(f"{script.stem}: skipped. {remedy}")
            continue
        else:
            run_and_store(script)
        print(f"{script.stem}: stored in {time.perf_counter() - started:.0f} s", flush=True)


if __name__ == "__main__":
    main()
