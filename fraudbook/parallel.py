"""Sharing out work on arrays, within whatever limits joblib has been given."""

from collections.abc import Callable, Iterable
from typing import Any

from joblib import Parallel, cpu_count, delayed
from joblib.parallel import get_active_backend

MAX_THREADS = 4  # by default, since each holds a batch in memory


def parallel_map(function: Callable[[Any], Any], items: Iterable[Any]) -> Iterable[Any]:
    """Apply `function` to each item, in order, on threads or as `joblib.parallel_config` says."""
    backend, n_jobs = get_active_backend()
    if n_jobs is None:
        # Inside another joblib task, the cores are already spoken for.
        n_jobs = 1 if backend.nesting_level else min(cpu_count(), MAX_THREADS)
    # NumPy releases the interpreter's lock, so threads really take several cores.
    results = "generator" if backend.supports_return_generator else "list"
    return Parallel(n_jobs, prefer="threads", return_as=results)(map(delayed(function), items))
