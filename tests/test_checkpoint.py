"""A stored fit is reused whenever it would be the same, and never when it might not be."""

import json
import os
import subprocess
import sys
import textwrap
import threading
import types

import numpy as np
import pytest
from released import checkpoint_searches as released

from fraudbook.staged_search import staged_search

RNG = np.random.default_rng(0)
X = RNG.normal(size=(200, 2))
Y = (X[:, 0] > 0.8).astype(int)
IMPORTS = """
import dataclasses, functools
import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.metrics import make_scorer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier
scoring = "average_precision"
"""
MODEL = """
step = step if hasattr(step, "fit") else FunctionTransformer(step)
model = make_pipeline(step, DecisionTreeClassifier(max_depth=1, random_state=0))
"""
# With 0 for COLUMN each scores well, and with 1 badly.
CELLS = {
    "function": "def step(X): return X[:, [COLUMN]]",
    "lambda": "step = lambda X: X[:, [COLUMN]]",
    "default": "def step(X, *, column=COLUMN): return X[:, [column]]",
    "global": "wanted = np.array([COLUMN])\ndef step(X): return X[:, wanted]",
    "closure": "step = (lambda column: lambda X: X[:, [column]])(COLUMN)",
    "helper": """
        def pick(row, depth=1): return pick(row, 0) if depth else row[[COLUMN]]
        def step(X): return np.array([pick(row) for row in X])
    """,
    "cached helper": """
        @functools.cache
        def column(): return COLUMN
        def step(X): return X[:, [column()]]
    """,
    "named partial": """
        def pick(X, column): return X[:, [column]]
        step = functools.update_wrapper(functools.partial(pick, column=COLUMN), pick)
    """,
    "settings object": """
        @dataclasses.dataclass
        class Settings:
            column: int = COLUMN
        def step(X): return X[:, [Settings().column]]
    """,
    "base class": """
        class Base(TransformerMixin, BaseEstimator):
            @property
            def column(self): return self.find()
            @staticmethod
            def find(): return COLUMN
        class Pick(Base):
            def __init__(self): super().__init__()
            def fit(self, X, y, sample_weight=None): return self
            def transform(self, X): return X[:, [self.column]]
        step = Pick()
    """,
    "scorer": """
        step = np.negative
        def metric(y, predicted): return np.mean(y == predicted) - COLUMN
        scoring = make_scorer(metric)
    """,
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a cell as a notebook would, in a new `__main__`, and search over what it defines."""

    def run_cell(cell, column, **variables):
        notebook = types.ModuleType("__main__")
        vars(notebook).update(variables)
        monkeypatch.setitem(sys.modules, "__main__", notebook)
        exec(IMPORTS + textwrap.dedent(cell).replace("COLUMN", str(column)) + MODEL, vars(notebook))
        options = {"scoring": notebook.scoring, "checkpoint": tmp_path / "fits"}
        stages = {"first": {}, "second": {}}
        return staged_search(notebook.model, stages, X, Y, 2, **options).table

    return run_cell


@pytest.mark.parametrize("cell", CELLS.values(), ids=list(CELLS))
def test_edited_code_is_fitted_again_and_unedited_code_is_not(run, cell):
    first, edited = run(cell, 0), run(cell, 1)
    assert first["new fits"].tolist() == edited["new fits"].tolist() == [2, 0]
    assert first["validation"][0] > 0.9 and edited["validation"][0] < 0.4
    moved = run(f"\n# A comment moves every line.\nX = unrelated = 1\n{textwrap.dedent(cell)}", 0)
    assert moved["new fits"].sum() == 0
    assert moved["validation"].equals(first["validation"])


@pytest.mark.parametrize(
    "cell",
    [
        "import own.columns\ndef step(X): return own.columns.pick(X)",
        "from own.columns import pick as step",
        "def step(X):\n    from own import columns\n    return columns.pick(X)",
    ],
)
def test_an_edit_in_the_users_own_module_counts(run, cell, tmp_path, monkeypatch):
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    new_fits = []
    for column in (0, 1, 0):
        source = f"def pick(X): return X[:, [{column}]]"
        (tmp_path / "own" / "columns.py").write_text(source, encoding="utf-8")
        new_fits.append(run(cell, column)["new fits"].sum())
        del sys.modules["own"], sys.modules["own.columns"]
    assert new_fits == [2, 2, 0]


def test_code_that_uses_something_unreadable_is_never_trusted(run):
    cell, lock = "def step(X):\n    with lock: return X", threading.Lock()
    for _ in range(2):
        with pytest.warns(UserWarning, match="a lock object"):
            assert run(cell, 0, lock=lock)["new fits"].tolist() == [2, 0]


def test_the_users_code_has_the_same_fingerprint_in_every_process():
    program = """
from fraudbook.checkpoint import Checkpoint
def online(channel): return channel in {"web", "app", "phone", "post"}
print(Checkpoint(None).key_for(online))
"""
    command = [sys.executable, "-c", program]
    keys = {subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": s}) for s in "12"}
    assert len(keys) == 1


def released_fit(case, folder):
    """Copy a released file, under the name that it has beside the installed libraries."""
    (file,) = (released.FOLDER / case).iterdir()
    if released.versions() == json.loads((released.FOLDER / "versions.json").read_bytes()):
        assert file.name == released.released_name(case)
    copy = folder / released.released_name(case)
    copy.write_bytes(file.read_bytes())
    return copy


@pytest.mark.parametrize("case", released.STILL_RIGHT)
def test_a_released_checkpoint_is_reused(case, tmp_path):
    stored = json.loads(released_fit(case, tmp_path).read_bytes())
    reused, fresh = released.search(case, tmp_path), released.search(case, None)
    assert (reused["new fits"], reused["seconds"]) == (0, stored["seconds"])
    assert fresh["validation"] == pytest.approx(stored["validation"], abs=0.02)


@pytest.mark.parametrize("case", released.STALE)
def test_a_released_fit_that_could_be_stale_is_passed_over_and_kept(case, tmp_path):
    file = released_fit(case, tmp_path)
    before = file.read_bytes()
    assert [released.search(case, tmp_path)["new fits"] for _ in range(2)] == [1, 0]
    assert file.read_bytes() == before
