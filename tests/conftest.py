import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fraudbook import simulate_transactions


@pytest.fixture(scope="session")
def small_world():
    """Ten weeks from 2018-04-01, about 65,000 rows. Shared, so copy before changing."""
    return simulate_transactions(n_cards=500, n_terminals=1000, n_days=70)


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("FRAUDBOOK_REFERENCE_DATA")
    if not folder:
        pytest.skip("Set FRAUDBOOK_REFERENCE_DATA to the folder with the Handbook's data.")
    return Path(folder)


@pytest.fixture(params=range(12))
def awkward_table(request):
    """A small sorted table with tied times, exact window edges, and varied types and indexes."""
    seed = request.param
    rng = np.random.default_rng(seed)
    size = 120
    # Half-day steps put many rows on one second, and exactly a window's length apart.
    seconds = np.sort(rng.integers(120, size=size) * 43_200 + rng.choice([0, 0, 0, 1], size))
    time = pd.Timestamp("2018-03-01") + pd.to_timedelta(seconds, unit="s")
    table = pd.DataFrame(
        {
            "time": time.as_unit(["s", "ms", "us", "ns"][seed % 4]),
            "card": rng.integers(4, size=size),
            "terminal": rng.integers(3, size=size),
            "amount": rng.gamma(2, 30, size).round(2),
            "fraud": (rng.random(size) < 0.25).astype(int),
        }
    )
    if seed >= 8:
        table["sequence"] = rng.integers(3, size=size)
    table = table.sort_values(list(table.filter(["time", "sequence", "amount"])), ignore_index=True)
    if seed % 2:
        table["card"] = table["card"].map({0: "007", 1: "7", 2: "é", 3: "07"})
        table["terminal"] = "T" + table["terminal"].astype(str)
    if seed % 3 == 1:
        table["fraud"] = table["fraud"].astype("Int64").mask(rng.random(size) < 0.2)
        table.index = rng.integers(10, size=size)
    if seed % 3 == 2:
        table["time"] = table["time"].dt.tz_localize("UTC").dt.tz_convert("Europe/Brussels")
        table.index = [f"row {n}" for n in rng.permutation(size)]
    return table
