"""Measuring a step, and keeping the results where the Benchmarks page finds them."""

import json
import os
import platform
import sys
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from fraudbook import read_transactions

RESULTS = Path(__file__).parent / "results"


def record(name: str, table: pd.DataFrame) -> None:
    """Print a table of rounded results, and store it with a description of this machine."""
    machine = f"{os.cpu_count()} cores of {_processor()}, {platform.system()}"
    result = {
        "machine": f"{machine}, Python {platform.python_version()}",
        "rows": json.loads(table.to_json(orient="records")),
    }
    text = json.dumps(result, indent=1, ensure_ascii=False) + "\n"
    (RESULTS / f"{name}.json").write_text(text, encoding="utf-8")
    print(f"\n{name}\n{table.to_string(index=False)}", flush=True)


def best_seconds(step: Callable[[], object], repeats: int = 3) -> float:
    """Return the shortest of several timings, which is the one least disturbed."""
    timings = []
    for _ in range(repeats):
        started = time.perf_counter()
        step()
        timings.append(time.perf_counter() - started)
    return min(timings)


def peak_gigabytes() -> float:
    """Return the most memory that this process has held."""
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset / 1e9
    import resource  # Windows has none

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def reference_file(name: str) -> Path:
    """Return the path of a public data set, which the book does not hold."""
    folder = os.environ.get("FRAUDBOOK_REFERENCE_DATA")
    if not folder:
        raise SystemExit("Set FRAUDBOOK_REFERENCE_DATA to the folder with the public data.")
    return Path(folder) / name


def handbook_transactions() -> pd.DataFrame:
    """Return the Fraud Detection Handbook's published transactions."""
    return read_transactions(reference_file("handbook_transactions.parquet"))


def _processor() -> str:
    details = Path("/proc/cpuinfo")
    lines = details.read_text(encoding="utf-8").splitlines() if details.exists() else []
    names = [line.split(":")[1].strip() for line in lines if line.startswith("model name")]
    return names[0] if names else platform.machine()
