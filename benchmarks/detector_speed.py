"""`Detector` through each call of daily use, on small, usual, wide and long tables."""

import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.record import best_seconds, peak_gigabytes, record
from fraudbook import Detector, simulate_bank, simulate_transactions

SEED, N_SINGLE = 21, 50


def with_50_columns() -> pd.DataFrame:
    table, rng = simulate_transactions(seed=SEED), np.random.default_rng(SEED)
    size, kinds = len(table), list("abcdefghijkl")
    numbers = {f"number {n}": rng.lognormal(size=size) for n in range(35)}
    categories = {f"category {n}": pd.Categorical(rng.choice(kinds, size)) for n in range(12)}
    identifiers = {f"{name} id": rng.integers(50_000, size=size) for name in "abc"}
    return table.assign(**numbers, **categories, **identifiers)


TABLES: dict[str, Callable[[], pd.DataFrame]] = {
    "small": partial(simulate_transactions, 66, 200, 32, seed=SEED),
    "usual": partial(simulate_transactions, seed=SEED),
    "ten times the cards": partial(simulate_transactions, 50_000, 100_000, seed=SEED),
    "the bank": partial(simulate_bank, SEED),
    "usual, with 50 more columns": with_50_columns,
}


def measure(name: str) -> dict[str, object]:
    table = TABLES[name]()
    cut = table["time"].searchsorted(table["time"].max().normalize())
    past, today, detector = table[:cut], table[cut:].drop(columns="fraud"), Detector()
    seconds = {
        "fit": best_seconds(partial(detector.fit, past), 1),
        "score a day": best_seconds(partial(detector.score_payments, today, past)),
        "100 reasons": best_seconds(partial(detector.reasons, today[:100], table)),
        "prepare": best_seconds(partial(detector.prepare, past), 1),
    }
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "saved")
        seconds["save"] = best_seconds(partial(detector.save, path))
        seconds["load"] = best_seconds(partial(Detector.load, path))
    history, waits = detector.prepare(past), []
    for position in range(N_SINGLE):
        payment, started = today[position : position + 1], time.perf_counter()
        detector.score_payments(payment, history)
        waits.append(time.perf_counter() - started)
        history = history.add(payment)
    return {
        "table": name,
        "rows": len(past),
        **{f"{step} (s)": round(value, 2) for step, value in seconds.items()},
        "one payment (ms)": round(1000 * np.median(waits)),
        "peak GB": round(peak_gigabytes(), 1),
    }


def main() -> None:
    with ProcessPoolExecutor(max_workers=1, max_tasks_per_child=1) as pool:
        record("detector_speed", pd.DataFrame(pool.map(measure, TABLES)))


if __name__ == "__main__":
    main()
