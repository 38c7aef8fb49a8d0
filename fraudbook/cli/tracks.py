"""The workshops: which chapters each teaches, and the timetable that their cut notebooks give."""

from collections.abc import Collection
from functools import cache

from fraudbook.cli.cells import Cells, has, reading_minutes, title
from fraudbook.cli.pages import chapter_cells, chapter_names
from fraudbook.cli.taught import builds_on, taught_cells

CAPSTONE = "The capstone"
WELCOME = "Welcome, and `fraudbook check`"
BREAK, LUNCH = ("Break", 15), ("Lunch", 60)
#: A chapter's number, or something else and its minutes.
Slot = int | tuple[str, int]
FIRST_DAY: list[Slot] = [(WELCOME, 10), 1, 3, BREAK, 4, 5, LUNCH, 7, 9, BREAK, 15]
DAYS: dict[str, list[list[Slot]]] = {
    "90-minutes": [[(WELCOME, 5), 1, 4, ("Discussion", 5)]],
    "one-day": [[*FIRST_DAY, (CAPSTONE, 60), ("The leaderboard, and discussion", 15)]],
    "two-days": [
        [*FIRST_DAY, ("Unfinished exercises, and discussion", 45)],
        [
            *(("Questions from the first day", 10), 10, 13, BREAK, 14, 16, LUNCH, 17, 20, BREAK),
            *(22, (CAPSTONE, 60), ("The leaderboard, and discussion", 15)),
        ],
    ],
    "practitioners": [
        [
            *((WELCOME, 10), 24, 25, BREAK, 27, 28, LUNCH, 29, 30, BREAK, 31),
            ("Discussion", 15),
        ]
    ],
}
#: Each track's chapters, in the order in which it teaches them.
TRACKS = {
    track: tuple(slot for day in days for slot in day if isinstance(slot, int))
    for track, days in DAYS.items()
}
EXERCISE_MINUTES, START = 8, 9 * 60


def has_capstone(track: str) -> bool:
    return any(isinstance(slot, tuple) and slot[0] == CAPSTONE for slot in DAYS[track][-1])


def cut_chapter(number: int, tracks: Collection[str]) -> Cells:
    """Return a chapter as taught, with recaps of what any of these tracks has not reached."""
    cells = chapter_cells(number)
    orders = [TRACKS[track] for track in tracks if number in TRACKS[track]]
    recaps = {}
    for needed in builds_on(cells):
        if any(needed not in order[: order.index(number)] for order in orders):
            other = chapter_cells(needed)
            recaps[f"chapter {needed}, *{title(other)}*"] = other[0].metadata["recap"]
    return taught_cells(cells, recaps)


def timetable(track: str) -> str:
    """Return a Markdown table for each day, with links to the chapters as a page has them."""
    tables = []
    for number, day in enumerate(DAYS[track], 1):
        name, now = f"Day {number}" if len(DAYS[track]) > 1 else "What", START
        rows = [f"| Time | {name} | Taught (min) | Exercises (min) |", "|---|---|--:|--:|"]
        for slot in day:
            if isinstance(slot, int):
                what, taught, practice = _lesson(slot, track)
                minutes, rest = taught + practice, f"{what} | {taught} | {practice} |"
            else:
                minutes, rest = slot[1], f"{slot[0]} | | |"
            rows.append(f"| {_clock(now)} to {_clock(now + minutes)} | {rest}")
            now += minutes
        tables.append("\n".join(rows))
    return "\n\n".join(tables)


@cache
def _lesson(number: int, track: str) -> tuple[str, int, int]:
    """Return a link, and the minutes to teach and to practise, which make a multiple of five."""
    cells = cut_chapter(number, [track])
    practice = EXERCISE_MINUTES * sum(has(cell, "exercise") for cell in cells)
    total = 5 * round((reading_minutes(cells) + practice) / 5)
    link = f"[{number}. {title(cells)}](../notebooks/{chapter_names()[number]})"
    return link, total - practice, practice


def _clock(minutes: int) -> str:
    return f"{minutes // 60}:{minutes % 60:02}"
