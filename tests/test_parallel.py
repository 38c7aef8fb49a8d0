"""The features and the simulator obey joblib, and give the same result wherever they run."""

import os
import subprocess
import sys
import threading

import joblib
import pytest
from distributed import Client

from fraudbook import behaviour_features
from fraudbook.features import batches
from fraudbook.parallel import parallel_map


@pytest.fixture
def in_many_batches(small_world, monkeypatch):
    table = small_world.head(20_000)
    expected = behaviour_features(table)
    monkeypatch.setattr(batches, "BATCH_ROWS", 6_000)
    return lambda: behaviour_features(table).equals(expected)


def threads_used(_=None):
    return set(parallel_map(lambda _: threading.get_ident(), range(8))), threading.get_ident()


@pytest.mark.parametrize("limit", [{"n_jobs": 1}, {"backend": "sequential"}])
def test_a_limit_of_one_keeps_the_work_on_the_calling_thread(limit):
    with joblib.parallel_config(**limit):
        used, caller = threads_used()
    assert used == {caller}


def test_threads_are_used_when_allowed_but_not_inside_another_task():
    with joblib.parallel_config(n_jobs=2):
        used, caller = threads_used()
    assert caller not in used
    for used, caller in joblib.Parallel(2, "threading")([joblib.delayed(threads_used)()] * 2):
        assert used == {caller}


@pytest.mark.chapter
def test_everything_runs_where_threads_cannot_start():
    program = """
import threading
def refuse(self):
    raise RuntimeError("can't start new thread")
threading.Thread.start = refuse
import fraudbook as fb
assert len(fb.behaviour_features(fb.simulate_transactions(n_days=30))) > 220_000
"""
    # joblib finds this out for itself in a browser. Elsewhere, the variable tells it.
    variables = {**os.environ, "JOBLIB_MULTIPROCESSING": "0"}
    assert subprocess.run([sys.executable, "-c", program], env=variables).returncode == 0


@pytest.mark.chapter
def test_worker_processes_give_the_same_features(in_many_batches):
    with joblib.parallel_config("loky", n_jobs=2):
        assert in_many_batches()


@pytest.mark.chapter
def test_dask_gives_the_same_features(in_many_batches):
    with Client(processes=False, dashboard_address=None) as client:
        with joblib.parallel_config("dask"):
            assert in_many_batches()
        assert client.cluster.scheduler.n_tasks >= 4
