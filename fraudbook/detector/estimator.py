"""The detector as its user meets it."""

from collections.abc import Collection
from numbers import Real
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np
import pandas as pd
import xgboost
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from fraudbook.detector import storage
from fraudbook.detector.coverage import Coverage
from fraudbook.detector.learning import learn, stand_ins
from fraudbook.detector.prepared import PreparedHistory, with_ids
from fraudbook.detector.reasons import main_reasons
from fraudbook.detector.training_set import TrainingSet
from fraudbook.labels import DAY
from fraudbook.table import check_count, check_table, instants

History: TypeAlias = pd.DataFrame | PreparedHistory


class Detector(BaseEstimator):
    """A fraud model for any transaction table, which builds its own features.

    A label is trusted once it is `delay_days` old, and a fraud once it is `reported`, if the table
    says when. Every other column is offered to the model, apart from `id`, `sequence` and
    `scenario`. One that gives the label away is refused, unless it is listed in `trusted`.

    A history may pause for `max_gap_days`: by default a day, plus twice the longest regular pause
    in training. After `fit`, `columns_` says what was made of each column, and `history_days_` how
    far back a history must go, unless it goes back to where the training table began.

    >>> from fraudbook import simulate_transactions
    >>> table = simulate_transactions(n_cards=200, n_days=30)
    >>> past, today = table[table["time"] < "2018-04-30"], table[table["time"] >= "2018-04-30"]
    >>> detector = Detector().fit(past)
    >>> scores = detector.score_payments(today.drop(columns="fraud"), history=past)
    >>> scores.index.equals(today.index), detector.columns_.to_dict()
    (True, {'terminal': 'identifier'})
    """

    def __init__(
        self,
        delay_days: int = 7,
        random_state: int | np.random.RandomState | None = 0,
        trusted: Collection[str] = (),
        max_gap_days: float | None = None,
    ) -> None:
        self.delay_days = delay_days
        self.random_state = random_state
        self.trusted = trusted
        self.max_gap_days = max_gap_days

    def fit(self, transactions: pd.DataFrame) -> Self:
        """Learn from the labels that had arrived by the table's last time, and from no others."""
        check_count("delay_days", self.delay_days, minimum=0)
        if not (self.max_gap_days is None or isinstance(self.max_gap_days, Real)):
            raise ValueError(f"max_gap_days must be a number or None, not {self.max_gap_days!r}.")
        if isinstance(self.trusted, str):
            raise ValueError(f"trusted must be a list of columns, such as [{self.trusted!r}].")
        seed = self.random_state
        if isinstance(seed, np.random.RandomState):
            seed = seed.randint(2**31 - 1)
        rng = np.random.default_rng(seed)
        training = TrainingSet(transactions, int(self.delay_days))
        notes = training.choose_columns(self.trusted, rng)
        recipe = training.recipe
        categories = {column.name for column in recipe.columns if not column.is_number}
        types = ["c" if name in categories else "q" for name in recipe.measures()]
        examples = training.examples(rng)
        usual, booster = stand_ins(examples, types, rng), learn(examples, types, rng)
        coverage = Coverage.of(training.times, recipe.look_back()["card"])
        return self._adopt(storage.Learnt(recipe, coverage, notes, usual, booster))

    def score_payments(self, payments: pd.DataFrame, history: History) -> pd.Series:
        """Return each payment's probability of fraud, on the index of `payments`.

        `history` holds the earlier payments, and it does no harm if it also holds these or later
        ones. Labels in either table count only from when they would have arrived.
        """
        X = self.features(payments, history)
        log_odds = self.booster_.inplace_predict(self._filled(X)) if len(X) else np.empty(0)
        return pd.Series(expit(log_odds.astype(float)), index=X.index, name="score")

    def explain(self, payments: pd.DataFrame, history: History) -> pd.DataFrame:
        """Return each feature's Shapley value, and a `base_value`. They add up to the log-odds."""
        return self._shares(self.features(payments, history))

    def reasons(self, payments: pd.DataFrame, history: History, n: int = 3) -> pd.DataFrame:
        """Give in words the `n` main reasons for each score, or as many as there are.

        Shapley values are added up by topic, such as the card's pace or one column, and each topic
        that raises the score is stated by its strongest feature.
        """
        check_count("n", n)
        X = self.features(payments, history)
        return main_reasons(self._shares(X)[X.columns], X, payments, self._learnt.recipe, n)

    def features(self, payments: pd.DataFrame, history: History) -> pd.DataFrame:
        """Return what the model is told about each payment."""
        check_is_fitted(self)
        recipe, days = self._learnt.recipe, self.history_days_
        if isinstance(payments, pd.DataFrame) and not len(payments):
            return pd.DataFrame(
                index=payments.index, columns=list(recipe.measures()), dtype=np.float32
            )
        plain = with_ids(payments, recipe)
        if not isinstance(history, PreparedHistory):
            history = self.prepare(_since(history, plain["time"].min() - days * DAY))
        if history.recipe != recipe:
            raise ValueError("This history was prepared for another detector. Prepare it again.")
        times = [part["time"] for part in history.parts]
        self._learnt.coverage.check(times, plain["time"], days, self.max_gap_days)
        return history._describe(plain).set_axis(payments.index)

    def prepare(self, history: pd.DataFrame) -> PreparedHistory:
        """Check and convert a history once, so that each later call need not."""
        check_is_fitted(self)
        prepared = PreparedHistory(self._learnt.recipe).add(history)
        times = prepared.parts[0]["time"] if len(prepared) else np.empty(0)
        settled = len(times) and times[-1] - times[0] > self.delay_days * DAY
        if settled and history.filter(["fraud", "reported"]).isna().all(axis=None):
            raise ValueError(
                "The history has no labels, and the detector relies on reported fraud. Fill in "
                "'fraud' as far as it is known, or add the chargebacks."
            )
        return prepared

    def save(self, path: str | Path) -> None:
        """Write one file, whole or not at all. It holds no pickle, payment or identifier."""
        check_is_fitted(self)
        storage.write(Path(path).expanduser(), self.get_params(), self._learnt)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read what `save` wrote, in this version or an earlier one."""
        settings, learnt = storage.read(Path(path).expanduser())
        return cls(**settings)._adopt(learnt)

    def _adopt(self, learnt: storage.Learnt) -> Self:
        self._learnt, self.booster_ = learnt, learnt.booster
        self.columns_ = pd.Series(learnt.notes, name="use", dtype=object)
        # The spare day lets a history be cut anywhere in its first.
        self.history_days_ = learnt.recipe.look_back()["card"] + 1
        return self

    def _filled(self, X: pd.DataFrame) -> np.ndarray:
        values = X.to_numpy()
        return np.where(np.isnan(values), self._learnt.stand_ins, values)

    def _shares(self, X: pd.DataFrame) -> pd.DataFrame:
        columns = [*X.columns, "base_value"]
        if X.empty:
            return pd.DataFrame(index=X.index, columns=columns, dtype=float)
        types = self.booster_.feature_types
        matrix = xgboost.DMatrix(self._filled(X), feature_types=types, enable_categorical=True)
        return pd.DataFrame(
            self.booster_.predict(matrix, pred_contribs=True), X.index, columns, float
        )


def _since(history: pd.DataFrame, first: np.datetime64) -> pd.DataFrame:
    """Drop what is too old to matter, but for one row to show that the history goes back so far."""
    if isinstance(history, pd.DataFrame) and history.empty:
        return history
    check_table(history, "time")
    times = instants(history["time"])
    kept = times >= first
    kept[times.argmin()] = True
    return history[kept]
