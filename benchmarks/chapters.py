"""Each chapter's time and memory. Name chapters, as in `03 20`, to measure only those again."""

import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress

import pandas as pd
import psutil

from benchmarks.record import RESULTS, record
from fraudbook.cli.cells import title
from fraudbook.sources import benchmark_results
from tools.chapters import choose, require
from tools.run_chapters import run_and_store


def peak_gigabytes_during(run: Future) -> float:
    """Return the most memory that the kernel and its workers held together, sampled as they ran."""
    peak = 0
    while wait([run], timeout=0.1).not_done:
        with suppress(psutil.NoSuchProcess):
            children = psutil.Process().children(recursive=True)
            peak = max(peak, sum(child.memory_info().rss for child in children))
    return peak / 1e9


def main() -> None:
    scripts = choose(sys.argv[1:])
    require(scripts)
    rows = {}
    if sys.argv[1:] and (RESULTS / "chapters.json").exists():
        earlier = benchmark_results("chapters").to_dict("records")[:-1]
        rows = {int(row["chapter"].split(".")[0]): row for row in earlier}
    for script in scripts:
        number, started = int(script.name[:2]), time.perf_counter()
        with ThreadPoolExecutor(1) as pool:
            run = pool.submit(run_and_store, script)
            peak = round(peak_gigabytes_during(run), 2)
        name = f"{number}. {title(run.result().cells)}"
        seconds = round(time.perf_counter() - started)
        rows[number] = {"chapter": name, "seconds": seconds, "peak GB": peak}
        print(f"{script.stem}: {seconds} s, {peak} GB", flush=True)
    total = {
        "chapter": "The whole book",
        "seconds": sum(row["seconds"] for row in rows.values()),
        "peak GB": max(row["peak GB"] for row in rows.values()),
    }
    record("chapters", pd.DataFrame([*(rows[number] for number in sorted(rows)), total]))


if __name__ == "__main__":
    main()
