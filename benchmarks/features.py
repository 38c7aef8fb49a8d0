"""The simulator and the 15 baseline features, beside the same features in pandas and Polars."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.record import best_seconds, peak_gigabytes, record
from fraudbook import baseline_features, simulate_transactions

WINDOWS, DELAY = (1, 7, 30), 7


def with_pandas(table: pd.DataFrame) -> pd.DataFrame:
    def rolling(key: str, value: str, days: int) -> tuple[pd.Series, pd.Series]:
        window = ordered[key].groupby(key).rolling(f"{days}D", on="time")[value]
        return window.count().set_axis(ordered[key].index), window.sum().set_axis(
            ordered[key].index
        )

    ordered = {key: table.sort_values(key, kind="stable") for key in ("card", "terminal")}
    clock = table["time"].dt
    columns = [table["amount"], clock.day_of_week >= 5, clock.hour < 7]
    for days in WINDOWS:
        count, spent = rolling("card", "amount", days)
        columns += [count, spent / count]
    recent, recent_frauds = rolling("terminal", "fraud", DELAY)
    for days in WINDOWS:
        count, frauds = rolling("terminal", "fraud", DELAY + days)
        columns += [count - recent, ((frauds - recent_frauds) / (count - recent)).fillna(0)]
    return pd.DataFrame(dict(enumerate(columns)), index=table.index)


def polars_query(table: pd.DataFrame) -> Any:
    """Return a lazy query on a frame of Polars' own, so that no conversion is timed."""
    import polars as pl

    def rolling(key: str, value: str, days: int) -> pl.Expr:
        return pl.col(value).rolling_sum_by("time", f"{days}d").over(key)

    frame = pl.from_pandas(table.astype({"time": "datetime64[ms]"})).with_columns(one=1)
    clock = pl.col("time").dt
    columns = [pl.col("amount"), clock.weekday() >= 6, clock.hour() < 7]
    for days in WINDOWS:
        count = rolling("card", "one", days)
        columns += [count, rolling("card", "amount", days) / count]
    for days in WINDOWS:
        count, frauds = (
            rolling("terminal", value, DELAY + days) - rolling("terminal", value, DELAY)
            for value in ("one", "fraud")
        )
        columns += [count, (frauds / count).fill_nan(0)]
    return frame.lazy().select(column.alias(str(n)) for n, column in enumerate(columns))


def peak_of_ours() -> float:
    baseline_features(simulate_transactions())
    return peak_gigabytes()


def main() -> None:
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh_process:
        peak = fresh_process.submit(peak_of_ours).result()
    table = simulate_transactions()
    ours = baseline_features(table).to_numpy()
    query = polars_query(table)
    from_polars = query.collect().to_numpy()
    # The two take turns, so that a slow spell of the machine falls on both.
    rivals = [lambda: baseline_features(table), query.collect]
    quickest = np.min([[best_seconds(step, 1) for step in rivals] for _ in range(10)], axis=0)
    from_pandas: list[pd.DataFrame] = []
    seconds = {
        "baseline_features": quickest[0],
        "The same in Polars": quickest[1],
        "The same in pandas": best_seconds(lambda: from_pandas.append(with_pandas(table)), 1),
        "simulate_transactions": best_seconds(simulate_transactions, repeats=5),
    }
    # Each library has its own rule for a card that pays twice in one second.
    untied = ~table.duplicated(["time", "card"], keep=False).to_numpy()
    np.testing.assert_allclose(from_polars[untied], ours[untied], atol=1e-6)
    np.testing.assert_allclose(
        from_pandas[0].to_numpy(dtype=float)[untied], ours[untied], atol=1e-6
    )
    timings = pd.Series(seconds, name="seconds").rename_axis("step").to_frame()
    timings["times the features' time"] = timings["seconds"] / seconds["baseline_features"]
    record("features", timings.round(2).reset_index())
    record("memory", pd.DataFrame({"rows": [len(table)], "peak memory (GB)": [round(peak, 2)]}))


if __name__ == "__main__":
    main()
