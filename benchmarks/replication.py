"""Run the chapters with other seeds, and fail if a cell raises or a conclusion does not hold."""

import argparse
import ast
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import nbformat
import pandas as pd
from joblib import Parallel, cpu_count, delayed
from nbformat import NotebookNode

from benchmarks.record import record
from fraudbook.cli.cells import has, title
from fraudbook.exercises import BROKEN, CORRECT, DIFFERS
from fraudbook.sources import benchmark_results
from tools.chapters import ROOT, choose, claims, require
from tools.run_chapters import code_cells, execute, read_script

RUNS = ROOT / ".cache" / "replication"


@dataclass
class Outcome:
    #: Cells that raised, and checks that refused their own solutions.
    errors: list[str]
    broken: list[str]
    differing: list[str]
    warnings: list[str]


def with_settings(script: Path, settings: dict[str, Any]) -> NotebookNode:
    """Return a chapter with some of its named settings replaced, as papermill would."""
    notebook = read_script(script)
    (position,) = [n for n, cell in enumerate(notebook.cells) if has(cell, "parameters")]
    source = "\n".join(f"{name} = {value!r}" for name, value in settings.items())
    notebook.cells.insert(position + 1, nbformat.v4.new_code_cell(source, id="settings"))
    return notebook


def outcome(notebook: NotebookNode) -> Outcome:
    found = Outcome([], [], [], [])
    for cell in code_cells(notebook):
        for output in cell.outputs:
            lines = output.get("text", "").splitlines()
            if output.output_type == "error":
                where = cell.source.splitlines()[0]
                found.errors.append(f"{output.ename}: {output.evalue}, in the cell `{where}`")
            elif output.get("name") == "stderr":
                found.warnings += lines[:1]
            elif has(cell, "check"):
                found.errors += [line for line in lines if line != CORRECT]
            else:
                found.broken += [line for line in lines if line.startswith(BROKEN)]
                found.differing += [line for line in lines if line.startswith(DIFFERS)]
    return found


def kept_run(script: Path, settings: dict[str, Any]) -> Path:
    return RUNS / f"{script.name[:2]}-{urlencode(settings)}.ipynb"


def run(script: Path, settings: dict[str, Any], resume: bool) -> Outcome:
    notebook = with_settings(script, settings)
    kept = kept_run(script, settings)
    earlier = nbformat.read(kept, as_version=4) if resume and kept.exists() else None
    if earlier and _code(earlier) == _code(notebook):
        notebook = earlier
    else:
        execute(notebook, script.parent, keep_going=True, strict=False)
        RUNS.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, kept)
    found = outcome(notebook)
    lines = [*found.errors, *found.broken, *found.differing, *dict.fromkeys(found.warnings)]
    verdict = "FAILS" if found.errors or found.broken else "holds"
    report = "\n  ".join([f"{script.stem}, seed {settings['SEED']}: {verdict}", *lines])
    print(f"{report}\n", end="", flush=True)  # in one piece, since threads share the screen
    return found


def _code(notebook: NotebookNode) -> list[str]:
    return [cell.source for cell in code_cells(notebook)]


def summary(script: Path, seeds: list[int], outcomes: list[Outcome]) -> dict[str, Any]:
    notebook = read_script(script)
    this_run = [described for _, described in claims(notebook)]
    return {
        "chapter": f"{int(script.name[:2])}. {title(notebook.cells)}",
        "seeds": " ".join(map(str, seeds)),
        "errors": sum(len(found.errors) for found in outcomes),
        "conclusions": this_run.count(False),
        "that broke": len({line for found in outcomes for line in found.broken}),
        "descriptions": this_run.count(True),
        "that differed": len({line for found in outcomes for line in found.differing}),
    }


def update(rows: list[dict[str, Any]]) -> None:
    """Record these chapters beside the others, if they were run with the same seeds."""
    earlier = benchmark_results("replication").to_dict("records")
    alike = [row for row in rows if row["seeds"] == earlier[0]["seeds"]]
    by_number = {int(row["chapter"].split(".")[0]): row for row in [*earlier, *alike]}
    merged = [by_number[number] for number in sorted(by_number)]
    if merged != earlier:
        record("replication", pd.DataFrame(merged))


def setting(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    return name, ast.literal_eval(value)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapters", nargs="*", help="numbers such as 03; by default, all")
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--set", nargs="+", type=setting, default=[], metavar="NAME=VALUE")
    parser.add_argument("--resume", action="store_true", help="keep runs of unchanged chapters")
    arguments = parser.parse_args()
    scripts, seeds = choose(arguments.chapters), arguments.seeds
    require(scripts)
    # One chapter on each core gets through the book sooner than each on all of them in turn.
    cores = cpu_count()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", LOKY_MAX_CPU_COUNT="1")
    outcomes = Parallel(n_jobs=cores, prefer="threads")(
        delayed(run)(script, {**dict(arguments.set), "SEED": seed}, arguments.resume)
        for script in scripts
        for seed in seeds
    )
    if not arguments.set:
        rows = [
            summary(script, seeds, outcomes[n * len(seeds) : (n + 1) * len(seeds)])
            for n, script in enumerate(scripts)
        ]
        if arguments.chapters:
            update(rows)
        else:
            record("replication", pd.DataFrame(rows))
    sys.exit(any(found.errors or found.broken for found in outcomes))


if __name__ == "__main__":
    main()
