"""The book's nine models, the settings that it searches, and those that chapter 9 chose."""

from typing import Any

from scipy.stats import loguniform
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

from fraudbook.sampling import SampledClassifier
from fraudbook.xgboost_settings import book_xgboost

#: For each model and setting, a distribution to draw from or a list of choices.
SPACES: dict[str, dict[str, Any]] = {
    "logistic": {"C": loguniform(0.01, 10)},
    "shallow tree": {"max_depth": range(1, 4)},
    "deep tree": {"max_depth": range(1, 21)},
    "forest": {"n_estimators": range(50, 101), "max_depth": range(1, 21)},
    "XGBoost": {
        "n_estimators": range(50, 101),
        "max_depth": range(3, 8),
        "learning_rate": loguniform(0.01, 0.2),
    },
    "linear SVM": {"C": loguniform(0.1, 10)},
    "k-NN": {"n_neighbors": range(3, 8), "weights": ["uniform", "distance"]},
    "MLP": {"hidden_layer_sizes": [(50,), (100,), (100, 50)], "alpha": loguniform(1e-4, 1e-2)},
    "naive Bayes": {"var_smoothing": loguniform(1e-10, 1e-4)},
}
#: Chapter 9 checks that these score as well as the best that its search finds.
TUNED: dict[str, dict[str, Any]] = {
    "logistic": {"C": 2.75},
    "shallow tree": {"max_depth": 3},
    "deep tree": {"max_depth": 6},
    "forest": {"n_estimators": 93, "max_depth": 13},
    "XGBoost": {"n_estimators": 58, "max_depth": 7, "learning_rate": 0.154},
    "linear SVM": {"C": 4.23},
    "k-NN": {"n_neighbors": 7, "weights": "distance"},
    "MLP": {"hidden_layer_sizes": (50,), "alpha": 0.00423},
    "naive Bayes": {"var_smoothing": 7.58e-6},
}
#: The share of genuine training rows that the three slow models get outside a search.
SLOW_KEEP = {"forest": 0.1, "k-NN": 0.1, "MLP": 0.1}
SCALED = ("logistic", "linear SVM", "k-NN", "MLP")


def make_model(name: str, keep: float | None = None, seed: int = 0, **settings: Any) -> Any:
    """Return one of the models in `SPACES`, unfitted, behind a scaler if it needs one.

    It trains on every fraud and the share `keep` of the genuine rows, and its probabilities are
    corrected for that. By default the share is the model's `SLOW_KEEP`, or else every row.
    The scaler sees every training row, because a sample rich in fraud overstates the spread of
    the features that reveal it.

    >>> make_model("logistic", C=0.5)[-1].C
    0.5
    """
    model = _classifier(_check_name(name), seed, settings)
    keep = SLOW_KEEP.get(name, 1) if keep is None else keep
    if keep != 1:
        model = SampledClassifier(model, keep, random_state=seed)
    return make_pipeline(StandardScaler(), model) if name in SCALED else model


def _classifier(name: str, seed: int, settings: dict[str, Any]) -> Any:
    model = {
        "logistic": LogisticRegression(solver="newton-cholesky", tol=1e-8),
        "shallow tree": DecisionTreeClassifier(max_depth=3, random_state=seed),
        "deep tree": DecisionTreeClassifier(random_state=seed),
        "forest": RandomForestClassifier(random_state=seed),
        "XGBoost": book_xgboost(seed),
        "linear SVM": LinearSVC(dual=False, tol=1e-6),
        "k-NN": KNeighborsClassifier(algorithm="brute"),
        # Long steps and little patience finish in a few dozen passes over the rows.
        "MLP": MLPClassifier(
            learning_rate_init=0.003, tol=1e-3, n_iter_no_change=2, random_state=seed
        ),
        "naive Bayes": GaussianNB(),
    }[name].set_params(**settings)
    return CalibratedClassifierCV(model, cv=3, ensemble=False) if name == "linear SVM" else model


def tuned_model(name: str, keep: float | None = None, seed: int = 0) -> Any:
    """Return `make_model` with the settings that chapter 9 chose for the 15 baseline features.

    >>> tuned_model("shallow tree").max_depth
    3
    """
    _check_name(name)
    return make_model(name, keep, seed, **TUNED[name])


def _check_name(name: str) -> str:
    if name not in SPACES:
        raise ValueError(f"There is no model called {name!r}. Choose from {list(SPACES)}.")
    return name
