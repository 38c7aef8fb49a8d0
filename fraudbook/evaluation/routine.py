"""The book's routine for a model: fit it on each fold, score the folds, compare with others."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.metrics import average_precision_score, roc_auc_score

from fraudbook.evaluation.bootstrap import Metric, paired_bootstrap
from fraudbook.evaluation.metrics import card_precision_at_k
from fraudbook.evaluation.prequential import Fold, PrequentialSplit
from fraudbook.table import check_rows, check_table


def fraud_scores(model: Any, X: Any) -> np.ndarray:
    """Return a fitted model's probability of fraud, or its decision function if it has none.

    >>> from sklearn.dummy import DummyClassifier
    >>> fraud_scores(DummyClassifier().fit([[0], [1]], [0, 1]), [[2]]).tolist()
    [0.5]
    """
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X)[:, 1].astype(float)
    return model.decision_function(X)


def predict_folds(
    model: Any,
    features: pd.DataFrame,
    transactions: pd.DataFrame,
    cv: PrequentialSplit | Iterable[Fold],
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Fit a copy of `model` on each fold. Return the test rows with their `fold` and `score`.

    >>> from sklearn.naive_bayes import GaussianNB
    >>> from fraudbook import simulate_transactions
    >>> table = simulate_transactions(n_cards=500, n_days=28)
    >>> cv = PrequentialSplit("2018-04-01", n_folds=2)
    >>> predict_folds(GaussianNB(), table[["amount"]], table, cv)["fold"].unique().tolist()
    [1, 2]
    """
    check_table(transactions, "fraud")
    check_rows(feature_rows=features, payments=transactions, same_index=True)
    folds = list(cv.split(transactions) if isinstance(cv, PrequentialSplit) else cv)
    labels = transactions["fraud"]
    scores = Parallel(n_jobs=n_jobs)(
        delayed(_fit_and_score)(
            model, features.iloc[train], labels.iloc[train], features.iloc[test]
        )
        for train, test in folds
    )
    return pd.concat(
        transactions.iloc[test].assign(fold=number, score=score)
        for number, ((_, test), score) in enumerate(zip(folds, scores, strict=True), start=1)
    )


def _fit_and_score(model: Any, X: pd.DataFrame, y: pd.Series, held_out: pd.DataFrame) -> np.ndarray:
    return fraud_scores(clone(model).fit(X, y.astype(int)), held_out)


def score_folds(predictions: pd.DataFrame, k: int = 100) -> pd.DataFrame:
    """Return each fold's AUC, AP and card precision at `k` (CP), from `predict_folds`' result.

    >>> rows = pd.DataFrame({"card": [1, 2], "fraud": [1, 0], "score": [0.9, 0.1], "fold": 1})
    >>> score_folds(rows.assign(time=pd.Timestamp("2018-08-08")), k=2).loc[1].to_dict()
    {'AUC': 1.0, 'AP': 1.0, 'CP': 0.5}
    """
    check_table(predictions, "fold", "score", "fraud")
    table = {
        fold: {
            "CP": card_precision_at_k(rows, rows["score"], k),
            "AUC": roc_auc_score(rows["fraud"].astype(int), rows["score"]),
            "AP": average_precision_score(rows["fraud"].astype(int), rows["score"]),
        }
        for fold, rows in predictions.dropna(subset="fraud").groupby("fold")
    }
    return pd.DataFrame(table).T[["AUC", "AP", "CP"]].rename_axis("fold")


def compare(
    predictions: Mapping[str, pd.DataFrame],
    baseline: str | None = None,
    metric: Metric = "AP",
    seed: int = 0,
) -> pd.DataFrame:
    """Run `paired_bootstrap` on named results of `predict_folds`, for their mean over the folds.

    One compromise makes many frauds that stand or fall together, so it resamples whole terminals,
    or whole cards in a table with no terminals.

    >>> rows = pd.DataFrame({"card": range(200), "fraud": [1, 0] * 100, "fold": 1})
    >>> results = {"blind": rows.assign(score=0), "perfect": rows.assign(score=rows["fraud"])}
    >>> compare(results)["AP"].tolist()
    [0.5, 1.0]
    """
    if not predictions:
        raise ValueError("There are no predictions to compare.")
    rows = next(iter(predictions.values()))
    for name, other in predictions.items():
        check_table(other, "card", "fraud", "fold", "score")
        if not other[["card", "fraud", "fold"]].equals(rows[["card", "fraud", "fold"]]):
            raise ValueError(f"{name!r} was scored on other rows, so it cannot be paired.")
    scores = {name: other["score"] for name, other in predictions.items()}
    groups = rows["terminal" if "terminal" in rows else "card"]
    return paired_bootstrap(
        rows["fraud"], scores, baseline, metric, groups, rows["fold"], seed=seed
    )
