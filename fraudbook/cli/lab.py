"""A reader's own copies of the chapters, which git never sees and we never overwrite."""

from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from fraudbook.cli.cells import title, write_cells
from fraudbook.cli.folder import Folder
from fraudbook.cli.learner_copy import for_readers
from fraudbook.cli.links import link_together
from fraudbook.cli.pages import (
    chapter_cells,
    chapter_names,
    list_of_pages,
    page_cells,
    reference_pages,
)

WELCOME = """# Fraudbook

These copies are yours, to run, change and save. Open a chapter, and choose *Run ▸ Run All Cells*.
Each runs alone, in any order. In an exercise, replace the `...` with your answer, and run the check
underneath. The solution is folded below that.

To start chapter 3 afresh, or to take its latest version, run `make lab REFRESH=3`, or
`fraudbook lab --refresh 3`. Your copy is moved to `replaced/`.

## Chapters

"""


def write_copies(path: Path, refresh: Sequence[int] = ()) -> Iterator[str]:
    """Write the copies that the folder lacks, or that are to be refreshed. Yield what to tell."""
    names = chapter_names()
    if unknown := [number for number in refresh if number not in names]:
        raise ValueError(f"There is no chapter {unknown[0]}. They go from 1 to {max(names)}.")
    folder, pages = Folder(path), reference_pages()
    chapters = {f"chapters/{name}": for_readers(chapter_cells(n)) for n, name in names.items()}
    links = [f"{n}. [{title(chapters[at])}]({at})\n" for n, at in zip(names, chapters, strict=True)]
    link_together(pages | chapters)
    files = {name: write_cells(cells) for name, cells in pages.items()}
    files["start.ipynb"] = write_cells(page_cells(WELCOME + "".join(links) + list_of_pages(pages)))
    changed = []
    for number, (name, cells) in zip(names, chapters.items(), strict=True):
        content = write_cells(cells)
        if number in refresh and (path / name).exists():
            yield f"Your copy of chapter {number} is now {_set_aside(path / name, path)}"
        if not (path / name).exists():
            files[name] = content
        elif not folder.has_had(name, content):
            changed.append(str(number))
    folder.update(files)
    if changed:
        yield f"The book has a newer version of these chapters: {' '.join(changed)}."
        yield f"To take one: make lab REFRESH={changed[0]}, or fraudbook lab --refresh {changed[0]}"


def _set_aside(copy: Path, folder: Path) -> Path:
    places = (folder / "replaced" / f"{copy.stem}-{n}.ipynb" for n in count(1))
    place = next(place for place in places if not place.exists())
    place.parent.mkdir(exist_ok=True)
    return copy.rename(place)
