"""Feature selection by binary particle swarm optimisation (Kennedy and Eberhart, 1997)."""

from collections.abc import Callable
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone, is_classifier
from sklearn.feature_selection import SelectorMixin
from sklearn.metrics import check_scoring
from sklearn.utils import Tags
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted, validate_data

from fraudbook.evaluation.folds import check_folds
from fraudbook.evaluation.prequential import Fold
from fraudbook.table import check_count, check_labels, check_rows
from fraudbook.wrapping import has_categories, input_tags

# Zero velocity means "toss a coin" to the sigmoid, so it must remember its velocity. It means
# "stay" to the V shape, where leftover velocity undoes the last flip, so that must forget.
INERTIA = {"sigmoid": 1.0, "v": 0.1}


class SwarmSelector(SelectorMixin, MetaEstimatorMixin, BaseEstimator):
    """Keep the features whose mask has the best fitness that a swarm of masks can find.

    Fitness is `estimator`'s mean `scoring` over `cv`, less `penalty` for each feature kept. `cv`
    is anything that scikit-learn accepts, and every mask meets the same folds, once. The estimator
    is given plain arrays, unless `X` is a frame with categories or text, which stays a frame. The
    search ends after `max_iter` moves, or `patience` without a gain.

    `penalty` is in the score's units, and its default suits AP. The default folds ignore time, so
    for payments in time order pass `cv=list(splitter.split(transactions))`.

    A particle's velocity keeps a share `inertia`, gains random pulls of up to `own_pull` and
    `swarm_pull` towards its own and the swarm's best masks, and is clamped to `max_velocity`.
    `transfer` turns it into the chance that a bit flips ("v") or is 1 ("sigmoid"). By default the
    inertia suits the transfer. The result depends on `random_state`, and never on `n_jobs`. An
    estimator that draws random numbers needs a seed of its own.

    Fitting sets `support_`, `best_fitness_`, `n_iter_`, `history_` (the best fitness at the start
    and after each move), and `masks_` and `fitness_` (every mask scored, in order).

    >>> from sklearn.naive_bayes import GaussianNB
    >>> X = np.random.default_rng(0).normal(size=(200, 3))
    >>> SwarmSelector(GaussianNB(), random_state=0).fit(X, X[:, 1] > 1).get_support().tolist()
    [False, True, False]
    """

    def __init__(
        self,
        estimator: Any,
        scoring: str | Callable[..., float] | None = "average_precision",
        cv: Any = 3,
        random_state: int | None = None,
        *,
        penalty: float = 0.003,
        n_particles: int = 12,
        max_iter: int = 50,
        patience: int = 8,
        transfer: str = "v",
        inertia: float | None = None,
        own_pull: float = 2.0,
        swarm_pull: float = 2.0,
        max_velocity: float = 4.0,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.scoring = scoring
        self.cv = cv
        self.random_state = random_state
        self.penalty = penalty
        self.n_particles = n_particles
        self.max_iter = max_iter
        self.patience = patience
        self.transfer = transfer
        self.inertia = inertia
        self.own_pull = own_pull
        self.swarm_pull = swarm_pull
        self.max_velocity = max_velocity
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Search for the best mask. `groups` goes to a `cv` that needs it."""
        self._check_settings()
        finite = not input_tags(self.estimator).allow_nan
        # Column order makes it cheap to cut out a mask's features.
        options = {"dtype": None, "ensure_all_finite": finite, "order": "F"}
        X, y = validate_data(self, X, y, skip_check_array=has_categories(X), **options)
        check_rows(labels=y, rows=X)
        labels = np.asarray(y)
        folds = check_folds(self.cv, X, labels, groups, is_classifier(self.estimator))
        scorer = check_scoring(self.estimator, self.scoring)
        seen: dict[bytes, float] = {}

        def fitness(masks: np.ndarray) -> np.ndarray:
            new = {mask.tobytes(): mask for mask in masks if mask.tobytes() not in seen}
            scores = Parallel(n_jobs=self.n_jobs)(
                delayed(_score)(self.estimator, X, labels, mask, folds, scorer)
                for mask in new.values()
            )
            for (key, mask), score in zip(new.items(), scores, strict=True):
                seen[key] = score - self.penalty * mask.sum()
            return np.array([seen[mask.tobytes()] for mask in masks])

        self.support_, self.history_ = self._search(fitness, X.shape[1])
        self.best_fitness_, self.n_iter_ = float(self.history_[-1]), len(self.history_) - 1
        self.masks_ = np.array([np.frombuffer(key, dtype=bool) for key in seen])
        self.fitness_ = np.array(list(seen.values()))
        return self

    def transform(self, X: Any) -> Any:
        """Return the chosen columns. A frame with categories or text stays a frame."""
        if not has_categories(X):
            return super().transform(X)
        support = self.get_support()
        return validate_data(self, X, reset=False, skip_check_array=True).loc[:, support]

    def _search(self, fitness: Callable, n_features: int) -> tuple[np.ndarray, np.ndarray]:
        rng = np.random.default_rng(self.random_state)
        inertia = INERTIA[self.transfer] if self.inertia is None else self.inertia
        shape = (self.n_particles, n_features)
        # From sparse to full, so no size is presumed and "keep everything" is always a candidate.
        density = np.arange(1, self.n_particles + 1)[:, None] / self.n_particles
        masks = _repair(rng.random(shape) < density, rng)
        velocity = np.zeros(shape)
        best, best_fitness = masks.copy(), fitness(masks)
        history = [best_fitness.max()]
        for _ in range(self.max_iter):
            bits, leader = masks.astype(float), best[best_fitness.argmax()]
            pull = self.own_pull * rng.random(shape) * (best - bits)
            pull += self.swarm_pull * rng.random(shape) * (leader - bits)
            velocity = np.clip(inertia * velocity + pull, -self.max_velocity, self.max_velocity)
            flips = rng.random(shape) < _flip_chance(velocity, masks, self.transfer)
            masks = _repair(masks ^ flips, rng)
            current = fitness(masks)
            better = current > best_fitness
            best[better], best_fitness[better] = masks[better], current[better]
            history.append(best_fitness.max())
            if len(history) > self.patience and history[-1] == history[-1 - self.patience]:
                break
        return best[best_fitness.argmax()], np.array(history)

    def _check_settings(self) -> None:
        for name in ("n_particles", "max_iter", "patience"):
            check_count(name, getattr(self, name))
        if self.transfer not in INERTIA:
            raise ValueError(f"transfer must be 'v' or 'sigmoid', not {self.transfer!r}.")
        for name in ("penalty", "inertia", "own_pull", "swarm_pull", "max_velocity"):
            value = 0 if name == "inertia" and self.inertia is None else getattr(self, name)
            if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
                raise ValueError(f"{name} must be a finite number of at least 0, not {value!r}.")

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = input_tags(self.estimator).allow_nan
        return tags


class QuickLogistic(ClassifierMixin, BaseEstimator):
    """`LogisticRegression()` for searches that fit thousands of times on few rows.

    It skips the input checks that would take most of that time, so it needs a standardised array
    and labels of 0 and 1. Its `score` is AP, which a selector uses when given `scoring=None`.

    >>> X, y = np.array([[-1.0], [0.0], [1.0]]), np.array([0, 0, 1])
    >>> QuickLogistic().fit(X, y).score(X, y)
    1.0
    """

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Find `coef_` and `intercept_` by Newton's method."""
        check_rows(labels=y, rows=X)
        X, y = np.asarray(X, dtype=float), check_labels(y)
        design = np.vstack([np.ones(len(X)), X.T])
        ridge, beta = np.diag([0.0] + [1.0] * X.shape[1]), np.zeros(len(design))
        step, lowest = np.zeros(len(design)), np.inf
        for _ in range(100):
            z = beta @ design
            softplus = np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))  # quicker than logaddexp
            loss = (softplus - y * z).sum() + beta[1:] @ beta[1:] / 2
            if loss > lowest:  # outliers made the last step overshoot, so take half of it back
                step /= 2
                beta += step
                continue
            lowest, p = loss, np.exp(z - softplus)
            hessian = (design * (p * (1 - p))) @ design.T + ridge
            gradient = design @ (p - y) + ridge @ beta
            step = np.linalg.solve(hessian, gradient)
            beta -= step
            if step @ gradient < 1e-8:  # about twice the loss that was left to shed
                self.intercept_, self.coef_, self.classes_ = beta[0], beta[1:], np.array([0, 1])
                return self
        raise ValueError("The fit did not converge. Standardise X, or use LogisticRegression.")

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        """Return the log-odds of fraud."""
        return np.asarray(X, dtype=float) @ self.coef_ + self.intercept_

    def score(self, X: np.ndarray, y: np.ndarray) -> float:
        """Return the average precision."""
        check_rows(labels=y, rows=X)
        y, scores = check_labels(y), self.decision_function(X)
        if np.isnan(scores).any():  # they would sort last, and so pass for the surest frauds
            raise ValueError("X holds missing values. Fill them in first.")
        frauds = np.sort(scores[y == 1])
        found = len(frauds) - np.searchsorted(frauds, frauds)
        return float(np.mean(found / (len(scores) - np.searchsorted(np.sort(scores), frauds))))


def _flip_chance(velocity: np.ndarray, masks: np.ndarray, transfer: str) -> np.ndarray:
    if transfer == "v":
        chance = np.abs(np.tanh(velocity))
    else:
        chance = expit(np.where(masks, -velocity, velocity))
    # A settled particle still tries about one change a move, whatever the number of features.
    return np.maximum(chance, 1 / masks.shape[1])


def _repair(masks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Give each empty mask one random feature, because no model can be fitted on none."""
    empty = np.flatnonzero(~masks.any(axis=1))
    masks[empty, rng.integers(masks.shape[1], size=len(empty))] = True
    return masks


def _take(X: Any, rows: np.ndarray) -> Any:
    # Transposing keeps an array in column order, which the fits are quickest on.
    return X.T.take(rows, axis=1).T if isinstance(X, np.ndarray) else X.iloc[rows]


def _score(
    estimator: Any, X: Any, y: np.ndarray, mask: np.ndarray, folds: list[Fold], scorer: Any
) -> float:
    # cross_val_score would do, but on small samples its bookkeeping costs as much as the fits.
    columns = X.T[mask].T if isinstance(X, np.ndarray) else X.loc[:, mask]
    scores = []
    for train, test in folds:
        model = clone(estimator).fit(_take(columns, train), y[train])
        scores.append(scorer(model, _take(columns, test), y[test]))
    if not np.isfinite(scores).all():
        raise ValueError(f"The score is not finite for columns {np.flatnonzero(mask).tolist()}.")
    return float(np.mean(scores))
