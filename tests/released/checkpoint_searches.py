"""Searches of one fit each, whose checkpoints release 0.1.0 wrote to the folder `checkpoint`.

With that release first on the path, `python checkpoint_searches.py` writes them again.
"""

import json
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import sklearn
import xgboost
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier

from fraudbook import SampledClassifier, book_xgboost
from fraudbook.boosting import EarlyStoppingClassifier
from fraudbook.models import tuned_model
from fraudbook.staged_search import staged_search

FOLDER = Path(__file__).parent / "checkpoint"
ROWS = np.arange(240)
X = np.column_stack([ROWS * 7 % 31, ROWS * 11 % 17, ROWS]).astype(float)
Y = (X[:, 0] + X[:, 1] + ROWS * 13 % 23 > 42).astype(int)
FOLD = ROWS[:160], ROWS[160:]
SAMPLE = np.arange(0, 160, 2), np.full(80, 2.0)
TREE = DecisionTreeClassifier(max_depth=2, random_state=0)
BOOSTER = book_xgboost(n_estimators=20, max_depth=2, n_jobs=1)
SHUFFLED = EarlyStoppingClassifier(BOOSTER, 3, shuffle=True)

STILL_RIGHT = {
    "tree": {"estimator": TREE, "groups": ROWS // 2},
    "pipeline": {"estimator": make_pipeline(FunctionTransformer(np.log1p), TREE)},
    "scorer": {"estimator": TREE, "scoring": make_scorer(fbeta_score, beta=2)},
    "tuned": {"estimator": tuned_model("k-NN")},
    "sampled": {"estimator": SampledClassifier(LogisticRegression(), 0.5, 0.1), "groups": ROWS},
    "last-slice": {"estimator": EarlyStoppingClassifier(BOOSTER, 3), "groups": ROWS // 2},
    "shuffled-array": {"estimator": SHUFFLED, "samples": [SAMPLE]},
    "shuffled-frame": {"estimator": SHUFFLED, "X": pd.DataFrame(X, columns=["a", "b", "c"])},
}
STALE = {
    "shuffled-groups": {"estimator": SHUFFLED, "groups": ROWS // 2},
    "shuffled-clock": {"estimator": SHUFFLED, "X": pd.DataFrame(X, columns=["a", "b", "Time"])},
}
SEARCHES = STILL_RIGHT | STALE


def versions():
    libraries = joblib, np, pd, sklearn, xgboost
    python = {"python": "{}.{}".format(*sys.version_info), "platform": sys.platform}
    return python | {library.__name__: library.__version__ for library in libraries}


def search(case, folder):
    options = {"stages": {"only": {}}, "X": X, "y": Y, "cv": [FOLD], "checkpoint": folder}
    return staged_search(**options | SEARCHES[case]).winner


def released_name(case):
    """The file's name as that release works it out, beside the libraries now installed."""
    given = {"X": X, "scoring": "average_precision", "samples": [None]} | SEARCHES[case]
    rows = given["X"].take(ROWS, axis=0)
    data = joblib.hash((rows, Y, given["scoring"], sklearn.__version__, xgboost.__version__))
    fold = joblib.hash((data, (*FOLD, given["samples"][0])))
    return f"{joblib.hash(clone(given['estimator']).set_params())}-{fold}.fit"


if __name__ == "__main__":
    for case in SEARCHES:
        search(case, FOLDER / case)
        assert (FOLDER / case / released_name(case)).exists(), case
    (FOLDER / "versions.json").write_text(json.dumps(versions()) + "\n", encoding="utf-8")
