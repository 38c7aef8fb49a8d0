"""The book's nine models, the settings that it searches, and those that chapter 9 chose."""

from typing import Any, NamedTuple

from scipy.stats import loguniform
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from fraudbook.boosting import check_device
from fraudbook.sampling import SampledClassifier
from fraudbook.xgboost_settings import book_xgboost


class Recipe(NamedTuple):
    """All that the book knows about one model."""

    classifier: Any  # a template, which is only ever copied
    space: dict[str, Any]  # for each setting, a distribution to draw from or a list of choices
    tuned: dict[str, Any]  # chapter 9 checks that these score as well as the best that it finds
    scaled: bool = False
    seeded: bool = False
    calibrated: bool = False  # for a classifier that has no probabilities of its own
    keep: float = 1  # the share of genuine training rows that it gets outside a search


RECIPES = {
    "logistic": Recipe(
        LogisticRegression(solver="newton-cholesky", tol=1e-8),
        space={"C": loguniform(0.01, 10)},
        tuned={"C": 2.75},
        scaled=True,
    ),
    "shallow tree": Recipe(
        DecisionTreeClassifier(max_depth=3),
        space={"max_depth": range(1, 4)},
        tuned={"max_depth": 3},
        seeded=True,
    ),
    "deep tree": Recipe(
        DecisionTreeClassifier(),
        space={"max_depth": range(1, 21)},
        tuned={"max_depth": 6},
        seeded=True,
    ),
    "forest": Recipe(
        RandomForestClassifier(),
        space={"n_estimators": range(50, 101), "max_depth": range(1, 21)},
        tuned={"n_estimators": 93, "max_depth": 13},
        seeded=True,
        keep=0.1,
    ),
    "XGBoost": Recipe(
        book_xgboost(),
        space={
            "n_estimators": range(50, 101),
            "max_depth": range(3, 8),
            "learning_rate": loguniform(0.01, 0.2),
        },
        tuned={"n_estimators": 58, "max_depth": 7, "learning_rate": 0.154},
        seeded=True,
    ),
    "linear SVM": Recipe(
        LinearSVC(dual=False, tol=1e-6),
        space={"C": loguniform(0.1, 10)},
        tuned={"C": 4.23},
        scaled=True,
        calibrated=True,
    ),
    "k-NN": Recipe(
        KNeighborsClassifier(algorithm="brute"),
        space={"n_neighbors": range(3, 8), "weights": ["uniform", "distance"]},
        tuned={"n_neighbors": 7, "weights": "distance"},
        scaled=True,
        keep=0.1,
    ),
    "MLP": Recipe(
        # Long steps and little patience finish in a few dozen passes over the rows.
        MLPClassifier(learning_rate_init=0.003, tol=1e-3, n_iter_no_change=2),
        space={"hidden_layer_sizes": [(50,), (100,), (100, 50)], "alpha": loguniform(1e-4, 1e-2)},
        tuned={"hidden_layer_sizes": (50,), "alpha": 0.00423},
        scaled=True,
        seeded=True,
        keep=0.1,
    ),
    "naive Bayes": Recipe(
        GaussianNB(),
        space={"var_smoothing": loguniform(1e-10, 1e-4)},
        tuned={"var_smoothing": 7.58e-6},
    ),
}
# The functions read these three views, so that a reader's edits to them take effect.
SPACES = {name: recipe.space for name, recipe in RECIPES.items()}
TUNED = {name: recipe.tuned for name, recipe in RECIPES.items()}
SLOW_KEEP = {name: recipe.keep for name, recipe in RECIPES.items() if recipe.keep < 1}


def make_model(name: str, keep: float | None = None, seed: int = 0, **settings: Any) -> Any:
    """Return one of the models in `SPACES`, unfitted, behind a scaler if it needs one.

    It trains on every fraud and the share `keep` of the genuine rows, and its probabilities are
    corrected for that. By default the share is the model's `SLOW_KEEP`, or else every row.
    The scaler sees every training row, because a sample rich in fraud overstates the spread of
    the features that reveal it.

    >>> make_model("logistic", C=0.5)[-1].C
    0.5
    """
    recipe = RECIPES[check_name(name)]
    check_device(settings.get("device"))
    if recipe.seeded:
        settings.setdefault("random_state", seed)
    model = clone(recipe.classifier).set_params(**settings)
    if recipe.calibrated:
        model = CalibratedClassifierCV(model, cv=3, ensemble=False)
    keep = SLOW_KEEP.get(name, 1) if keep is None else keep
    if keep != 1:
        model = SampledClassifier(model, keep, random_state=seed)
    return make_pipeline(StandardScaler(), model) if recipe.scaled else model


def tuned_model(name: str, keep: float | None = None, seed: int = 0) -> Any:
    """Return `make_model` with the settings that chapter 9 chose for the 15 baseline features.

    >>> tuned_model("shallow tree").max_depth
    3
    """
    return make_model(name, keep, seed, **TUNED[check_name(name)])


def check_name(name: str) -> str:
    """Return `name`, if a model has it."""
    if name not in RECIPES:
        raise ValueError(f"There is no model called {name!r}. Choose from {list(RECIPES)}.")
    return name
