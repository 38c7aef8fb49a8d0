"""Fill lines such as `{{ pitfalls }}` from stored outputs, so that no page can drift from them."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from fraudbook.cli.cells import has, headings, read_cells, slug, title

PLACEHOLDER = re.compile(r"^\{\{ (\w+)((?: \w+)*) \}\}$", re.MULTILINE)


@dataclass
class Result:
    chapter: str
    link: str
    output: dict[str, Any]

    @property
    def text(self) -> str:
        return " ".join(self.output["data"]["text/markdown"].split())

    @property
    def number(self) -> int:
        return int(Path(self.link).name[:2])


def tagged(root: Path, tag: str) -> Iterator[Result]:
    """Yield the output of every cell with `tag`, and a link to its section."""
    for path in sorted(root.glob("notebooks/[0-9][0-9]_*.ipynb")):
        cells = read_cells(path.read_bytes())
        for place, cell in enumerate(cells):
            if has(cell, tag):
                link = f"../notebooks/{path.name}#{slug(headings(cells[:place])[-1])}"
                yield Result(title(cells), link, cell.outputs[-1])


def findings(root: Path, *chapters: str) -> str:
    found = {result.number: result for result in tagged(root, "finding")}
    chosen = [found[int(number)] for number in chapters]
    return "\n".join(f"- {r.text} [Chapter {r.number}]({r.link})" for r in chosen)


def pitfalls(root: Path) -> str:
    lines = []
    for name, run in groupby(tagged(root, "pitfall"), lambda r: f"{r.number}. {r.chapter}"):
        lines += [f"\n## {name}\n", *(f"- {r.text} [Chapter {r.number}]({r.link})" for r in run)]
    return "\n".join(lines)


def cover(root: Path) -> str:
    result = next(tagged(root, "cover"))
    alt = result.output["metadata"]["image/png"]["alt"]
    return f"![{alt}](cover.png)\n\n*From [chapter {result.number}]({result.link}).*"


def results(root: Path, name: str) -> str:
    """Return a recorded table. One that was recorded a chapter at a time is joined up."""
    folder = root / "benchmarks" / "results"
    paths = sorted(folder.glob(f"{name}_[0-9][0-9].json")) or [folder / f"{name}.json"]
    parts = [json.loads(path.read_text(encoding="utf-8")) for path in paths]
    rows = [row for part in parts for row in part["rows"]]
    machines = "; ".join(dict.fromkeys(part["machine"] for part in parts))
    columns = {key: [row[key] for row in rows] for key in rows[0]}
    rule = ["---" if any(isinstance(v, str) for v in c) else "--:" for c in columns.values()]
    table = [list(columns), rule, *zip(*map(_cells, columns.values()), strict=True)]
    lines = [f"| {' | '.join(row)} |" for row in table]
    return "\n".join([*lines, f"\n*Measured on {machines}.*"])


def _cells(column: list[Any]) -> list[str]:
    """Show a column's numbers to the same number of places."""
    decimals = [f"{v:f}".rstrip("0").partition(".")[2] for v in column if isinstance(v, float)]
    places = max(map(len, decimals), default=0)
    return [
        f"{value:z,.{places}f}" if type(value) in (int, float) else str(value or "")
        for value in column
    ]


def fill(text: str, root: Path) -> str:
    """Return a page with its placeholders replaced, from the book whose sources are in `root`."""
    writers: dict[str, Callable[..., str]] = {
        "findings": findings,
        "pitfalls": pitfalls,
        "cover": cover,
        "results": results,
    }
    return PLACEHOLDER.sub(lambda found: writers[found[1]](root, *found[2].split()), text)
