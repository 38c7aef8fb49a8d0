"""Boosted trees from features and labels, some of which may be still to come."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xgboost
from scipy.special import expit, logit

SETTINGS: dict[str, Any] = {
    "gamma": 1.5,
    "colsample_bynode": 0.5,
    "reg_alpha": 2,
    "reg_lambda": 2,
    "max_delta_step": 3,
    "max_cat_to_onehot": 4,
    "disable_default_eval_metric": True,
}
#: The genuine rows to learn from: those that look most like fraud, and a sample of the rest.
HARD_ROWS, OTHER_ROWS = 60_000, 60_000
#: Log-loss on later weeks turns up as soon as they hold a new kind of fraud, while the ranking of
#: the known kinds is still improving. So there is a least number of rounds.
MIN_ROUNDS, MAX_ROUNDS, PATIENCE = 70, 160, 16
#: The trial saves time with steps that are `STRIDE` times as long, and so as many times fewer.
RATE, STRIDE = 0.1, 2
#: The rounds are tuned on this latest share of the frauds, if it comes to at least so many.
HELD_OUT, FEWEST_HELD_OUT = 0.25, 20
FEWEST_GAPS = 10


@dataclass(frozen=True)
class Examples:
    """Rows in time order. `seen` is the chance that a fraud of that age has been reported yet."""

    X: np.ndarray
    fraud: np.ndarray
    weight: np.ndarray
    seen: np.ndarray

    def __getitem__(self, rows: np.ndarray | slice) -> "Examples":
        return Examples(self.X[rows], self.fraud[rows], self.weight[rows], self.seen[rows])

    def slopes(self, margins: np.ndarray, _: object) -> tuple[np.ndarray, np.ndarray]:
        """Return the gradient and curvature of `loss`. Where all is seen, they are log-loss's."""
        p = expit(margins.astype(float)).clip(1e-9, 1 - 1e-9)
        unreported = self.seen * p * (1 - p) / (1 - self.seen * p)
        gradient = np.where(self.fraud, p - 1, unreported)
        return self.weight * gradient, self.weight * unreported * (1 - p)

    def loss(self, margins: np.ndarray, _: object) -> tuple[str, float]:
        """Return the log-loss of a report, which takes a fraud and then its being seen."""
        p = expit(margins.astype(float)).clip(1e-9, 1 - 1e-9)
        return "loss", -self.weight @ np.log(np.where(self.fraud, p, 1 - self.seen * p))


def stand_ins(examples: Examples, types: list[str], rng: np.random.Generator) -> np.ndarray:
    """Return a usual value for each feature that is hardly ever missing, and NaN for the others.

    Trees that never saw a gap send it down an arbitrary side, often that of the highest risk.
    """
    genuine = examples.X[rng.choice(np.flatnonzero(~examples.fraud), 2001)]
    found = np.full(len(types), np.nan, dtype=np.float32)
    for place, kind in enumerate(types):
        values = pd.Series(genuine[:, place]).dropna()
        if np.isnan(examples.X[:, place]).sum() < FEWEST_GAPS and len(values):
            found[place] = values.mode()[0] if kind == "c" else values.median()
    return found


def sample(
    fraud: np.ndarray, size: int, rng: np.random.Generator, certain: Any = False
) -> tuple[np.ndarray, np.ndarray]:
    """Return the frauds, the `certain` rows and up to `size` others, and what each stands for."""
    weights = (fraud | certain).astype(float)
    others = np.flatnonzero(weights == 0)
    chosen = rng.choice(others, min(size, len(others)), replace=False)
    weights[chosen] = len(others) / max(len(chosen), 1)
    return np.flatnonzero(weights), weights[weights > 0]


def learn(examples: Examples, types: list[str], rng: np.random.Generator) -> xgboost.Booster:
    """Return trees whose output is the log-odds of fraud. `types` marks categories with "c"."""
    trainer = _Trainer(examples, types, rng)
    if len(examples.X) > examples.fraud.sum() + HARD_ROWS + OTHER_ROWS:
        # A random sample alone would lose the few genuine rows that mark the boundary.
        screen = trainer.train(_thinned(examples, rng), 20, rate=0.4)
        suspicion = np.where(examples.fraud, -np.inf, screen.inplace_predict(examples.X))
        examples = _thinned(
            examples, rng, suspicion > np.partition(suspicion, -HARD_ROWS)[-HARD_ROWS]
        )
    return trainer.train(examples, _rounds(trainer, examples), RATE)


def _rounds(trainer: "_Trainer", examples: Examples) -> int:
    frauds = np.flatnonzero(examples.fraud)
    if (n_late := round(HELD_OUT * len(frauds))) < FEWEST_HELD_OUT:
        return MIN_ROUNDS
    early, late = examples[: frauds[-n_late]], examples[frauds[-n_late] :]
    trial = trainer.train(early, MAX_ROUNDS // STRIDE, RATE * STRIDE, held_out=late)
    return max(STRIDE * (trial.best_iteration + 1), MIN_ROUNDS)


def _thinned(examples: Examples, rng: np.random.Generator, certain: Any = False) -> Examples:
    rows, weights = sample(examples.fraud, OTHER_ROWS, rng, certain)
    kept = examples[rows]
    return Examples(kept.X, kept.fraud, kept.weight * weights, kept.seen)


class _Trainer:
    def __init__(self, examples: Examples, types: list[str], rng: np.random.Generator) -> None:
        self.types = {"feature_types": types, "enable_categorical": True}
        # Bins are cut on a sample that is rich in fraud, so that they are fine where it lies.
        rows, _ = sample(examples.fraud, max(examples.fraud.sum(), 5000), rng)
        self.bins = xgboost.QuantileDMatrix(examples.X[rows], **self.types)
        rate = examples.weight @ examples.fraud / (examples.weight @ examples.seen)
        self.settings = SETTINGS | {
            # Each level of a tree halves the frauds in a leaf, so few frauds get shallow trees.
            "max_depth": int(np.clip(round(np.log2(examples.fraud.sum())) - 5, 3, 6)),
            "base_score": logit(min(rate, 0.5)),
            "seed": rng.integers(2**31),
        }

    def train(
        self, examples: Examples, rounds: int, rate: float, held_out: Examples | None = None
    ) -> xgboost.Booster:
        matrix, options = xgboost.QuantileDMatrix(examples.X, ref=self.bins, **self.types), {}
        if held_out is not None:
            later = xgboost.QuantileDMatrix(held_out.X, ref=matrix, **self.types)
            options = {
                "evals": [(later, "later")],
                "custom_metric": held_out.loss,
                "early_stopping_rounds": PATIENCE // STRIDE,
            }
        return xgboost.train(
            self.settings | {"learning_rate": rate},
            matrix,
            rounds,
            obj=examples.slopes,
            verbose_eval=False,
            **options,
        )
