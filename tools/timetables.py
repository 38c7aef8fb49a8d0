"""Write the timetables on the Teaching page again, from the tracks' cut notebooks."""

import re

from fraudbook.cli.tracks import TRACKS, timetable
from tools.chapters import ROOT

PAGE = ROOT / "book" / "teaching.md"


def main() -> None:
    days = (day for track in TRACKS for day in timetable(track).split("\n\n"))
    text = re.sub(r"\| Time \|.*(?:\n\|.*)*", lambda _: next(days), PAGE.read_text("utf-8"))
    PAGE.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
