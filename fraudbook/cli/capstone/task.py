"""What the learners get: the past as the bank knew it, an unlabelled fortnight and a starter."""

import re
from pathlib import Path

import pandas as pd

from fraudbook.cli.cells import code_cell, text_cell, write_cells
from fraudbook.cli.links import change_links
from fraudbook.cli.pages import page_text
from fraudbook.labels import known_labels
from fraudbook.simulator import simulate_bank
from fraudbook.sources import write_missing

#: No chapter or benchmark uses this bank, so the book gives none of its answers away.
DEFAULT_SEED = 2024
FIRST_DAY, TODAY, END = "2024-05-01", "2024-09-01", "2024-09-15"


def split_bank(seed: int | None) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
    """Return the past, the fortnight, and the answers: which of its payments are ever reported."""
    if seed is not None and seed < 0:
        raise ValueError(f"The seed must be a whole number, zero or more, not {seed}.")
    bank = simulate_bank(DEFAULT_SEED if seed is None else seed).drop(columns="scenario")
    past = bank[bank["time"].between(FIRST_DAY, TODAY, inclusive="left")].reset_index(drop=True)
    past["fraud"] = known_labels(past, TODAY)
    past["reported"] = past["reported"].where(past["fraud"] == 1)
    fortnight = bank[bank["time"].between(TODAY, END, inclusive="left")].reset_index(drop=True)
    return past, fortnight.drop(columns=["fraud", "reported"]), fortnight["fraud"]


def task_files(seed: int | None) -> dict[str, bytes]:
    past, fortnight, _ = split_bank(seed)
    parts = re.split(r"```python\n(.*?)\n```", page_text("capstone"), flags=re.DOTALL)
    cells = [
        (code_cell if place % 2 else text_cell)(part.strip(), f"cell-{place}")
        for place, part in enumerate(parts)
    ]
    change_links(cells, lambda name, anchor: None)  # the folder is handed out by itself
    return {
        "past.parquet": past.to_parquet(),
        "fortnight.parquet": fortnight.to_parquet(),
        "starter.ipynb": write_cells(cells),
    }


def write_task(folder: Path, seed: int | None) -> list[str]:
    """Write what the folder lacks. Return the names of the files there that differ."""
    files = task_files(seed)
    # Keeping one bank's payments and grading on another's would go unnoticed until the end.
    for name in ("past.parquet", "fortnight.parquet"):
        if (folder / name).exists() and (folder / name).read_bytes() != files[name]:
            raise ValueError(f"{folder} holds another capstone's {name}. Choose a new folder.")
    return write_missing(folder, files)
