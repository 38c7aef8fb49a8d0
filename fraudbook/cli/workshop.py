"""A learner's folder, generated from the chapters."""

import copy
from collections.abc import Iterator
from pathlib import Path

from fraudbook.cli.capstone.task import DEFAULT_SEED, task_files
from fraudbook.cli.cells import Cells, title, write_cells
from fraudbook.cli.folder import RECORD, Folder, Record
from fraudbook.cli.learner_copy import for_learners, with_solutions
from fraudbook.cli.links import link_together
from fraudbook.cli.pages import (
    chapter_cells,
    chapter_names,
    list_of_pages,
    page_cells,
    page_text,
    reference_pages,
)
from fraudbook.cli.tracks import TRACKS, cut_chapter, has_capstone, timetable
from fraudbook.sources import KEPT
from fraudbook_press.slides import slide_files

WELCOME = """# Fraudbook workshop

Run `jupyter lab` in this folder, and open a notebook below. Run its cells from the top. In each
exercise, replace the `...` with your answer, then run the check underneath before you go on. For
the slides, open `slides/index.html` in a browser.

"""


def write_workshop(path: Path, track: str | None, solutions: bool | None) -> Iterator[str]:
    """Add a track to a folder, or with none every chapter. Yield a note on each file that is kept.

    The solutions stay held back or handed out, unless `solutions` says otherwise. Given only that,
    a folder keeps the chapters that it has.
    """
    if track is not None and track not in TRACKS:
        raise ValueError(f"There is no track {track!r}. Choose from: {', '.join(TRACKS)}.")
    folder = Folder(path)
    if not (path / RECORD).exists():
        _recognise(folder)
    record = folder.record
    if track is not None:
        record.tracks = [name for name in TRACKS if name == track or name in record.tracks]
    elif solutions is None or not (record.tracks or record.whole):
        record.whole = list(chapter_names())
    record.solutions = record.solutions if solutions is None else solutions
    yield from map(KEPT.format, folder.update(workshop_files(record)))
    for name in [] if record.solutions else folder.withdraw("solutions"):
        yield f"The folder still has solutions in {name}, which has been edited."


def _recognise(folder: Folder) -> None:
    """Work out the record of a folder that 0.1.0 wrote, or that was copied without hidden files."""
    path, record = folder.path, folder.record
    readme = b"".join(file.read_bytes() for file in path.glob("README.md"))
    record.tracks = [track for track in TRACKS if f"## Timetable: {track}".encode() in readme]
    cut = {number for track in record.tracks for number in TRACKS[track]}
    present = [n for n, name in chapter_names().items() if (path / "exercises" / name).exists()]
    record.whole = present if set(present) - cut else []
    record.solutions = not present or any(path.glob("solutions/*.ipynb"))
    if (path / "start.ipynb").exists():
        folder.adopt(workshop_files(record))


def workshop_files(record: Record) -> dict[str, bytes]:
    """Return, by their paths, the files of a workshop with those tracks and whole chapters."""
    names = chapter_names()
    taught = dict.fromkeys(number for track in record.tracks for number in TRACKS[track])
    chapters = {
        names[n]: chapter_cells(n) if n in record.whole else cut_chapter(n, record.tracks)
        for n in (sorted({*taught, *record.whole}) if record.whole else taught)
    }
    files = slide_files(chapters, page_text("teaching"))
    pages = reference_pages()
    notebooks = dict(pages)
    for name, cells in chapters.items():
        notebooks[f"exercises/{name}"] = for_learners(copy.deepcopy(cells))
        if record.solutions:
            notebooks[f"solutions/{name}"] = with_solutions(cells)
    link_together(notebooks)
    files |= {path: write_cells(cells) for path, cells in notebooks.items()}
    if any(map(has_capstone, record.tracks)):
        files |= {f"capstone/{name}": file for name, file in task_files(DEFAULT_SEED).items()}
    start = WELCOME + _list_of_notebooks(chapters, record) + list_of_pages(pages)
    for track in record.tracks:
        start += f"\n## Timetable: {track}\n\n{timetable(track)}\n"
    start = start.replace("](../notebooks/", "](exercises/")
    return {"README.md": start.encode(), "start.ipynb": write_cells(page_cells(start)), **files}


def _list_of_notebooks(chapters: dict[str, Cells], record: Record) -> str:
    rows = ["| Work in | When you have tried |", "|---|---|"]
    for name, cells in chapters.items():
        after = f"[Solutions](solutions/{name})" if record.solutions else "Ask your instructor"
        rows.append(f"| [{name[:2]} {title(cells)}](exercises/{name}) | {after} |")
    if any(map(has_capstone, record.tracks)):
        rows.append("| [The capstone](capstone/starter.ipynb) | Hand in your scores |")
        rows.append("\nIf your instructor hands out a capstone folder, use that one instead.")
    return "\n".join(rows) + "\n"
