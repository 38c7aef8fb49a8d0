"""The chapters on the bank sample their genuine rows, so each is run whole with all of them."""

import nbformat

from benchmarks.replication import kept_run, run
from benchmarks.shortcuts import Confirmation
from fraudbook.cli.cells import has
from tools.chapters import choose, require

CHAPTERS = [str(number) for number in range(24, 32)]
SETTINGS = {"KEEP": 1.0, "SEED": 0}


def confirm(number: str) -> Confirmation:
    """Return the chapter's finding as it then reads. It holds if all of its conclusions do."""
    (script,) = choose([number])
    require([script])
    found = run(script, SETTINGS, resume=False)
    notebook = nbformat.read(kept_run(script, SETTINGS), as_version=4)
    (finding,) = [cell for cell in notebook.cells if has(cell, "finding")]
    _, title, measured = " ".join(finding.outputs[0].data["text/markdown"].split()).split("**")
    holds = not (found.errors or found.broken)
    return Confirmation(title.rstrip("."), "Sampling the genuine rows", measured.strip(), holds)
