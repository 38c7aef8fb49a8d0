"""The book's routine for a model: fit it on each fold, score the folds, compare with others."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.metrics import average_precision_score, roc_auc_score

from fraudbook.evaluation.folds import check_folds
from fraudbook.evaluation.metrics import card_precision_at_k
from fraudbook.evaluation.prequential import Fold, PrequentialSplit
from fraudbook.labels import known_labels
from fraudbook.table import as_floats, check_labels, check_rows, check_table


def fraud_scores(model: Any, X: Any) -> np.ndarray:
    """Return a fitted model's probability of fraud, or its decision function if it has none.

    Fraud is the class called 1, True or "fraud". Higher always means more suspicious.

    >>> from sklearn.dummy import DummyClassifier
    >>> fraud_scores(DummyClassifier().fit([[0], [1]], [0, 1]), [[2]]).tolist()
    [0.5]
    """
    classes = [str(name).lower() for name in getattr(model, "classes_", (0, 1))]
    is_fraud = [name in ("1", "1.0", "true", "fraud") for name in classes]
    # Beside 1, a 2 could as well be the fraud.
    if len(classes) != 2 or sum(is_fraud) != 1 or {"2", "2.0"} & set(classes):
        raise ValueError(
            f"The model's classes are {classes}. Fit it on 1 for fraud and 0 for genuine."
        )
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X)[:, is_fraud.index(True)].astype(float)
    return model.decision_function(X) * (1 if is_fraud[1] else -1)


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
    labels = as_floats(transactions["fraud"])
    if isinstance(cv, PrequentialSplit):
        folds = cv._labelled_folds(transactions)
    else:
        folds = [
            (train, _training_labels(transactions, labels, train, test), test)
            for train, test in check_folds(cv, features, labels, classifier=False)
        ]
    scores = Parallel(n_jobs=n_jobs)(
        delayed(_fit_and_score)(model, features.iloc[train], y, features.iloc[test])
        for train, y, test in folds
    )
    return pd.concat(
        transactions.iloc[test].assign(fold=number, score=score)
        for number, ((*_, test), score) in enumerate(zip(folds, scores, strict=True), start=1)
    )


def _training_labels(
    table: pd.DataFrame, labels: np.ndarray, train: np.ndarray, test: np.ndarray
) -> np.ndarray:
    """Hide the frauds that were reported after the test rows began, if training came first."""
    if (
        "reported" not in table
        or (now := table["time"].iloc[test].min()) < table["time"].iloc[train].max()
    ):
        return labels[train]
    return labels[train] * known_labels(table.iloc[train], now, delay_days=0).to_numpy()


def _fit_and_score(
    model: Any, X: pd.DataFrame, y: np.ndarray, held_out: pd.DataFrame
) -> np.ndarray:
    return fraud_scores(clone(model).fit(X, check_labels(y, "A fold's training rows")), held_out)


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
