"""Chapter 20's search on the usual split of the ULB data, beside a published search."""

import time

import pandas as pd
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedKFold, cross_val_score

from benchmarks.published_winner import usual_split
from benchmarks.record import record
from fraudbook import book_xgboost, fraud_scores, load_ulb, paired_bootstrap
from fraudbook.boosting import EarlyStoppingClassifier
from fraudbook.sampling import sample_hard_genuine
from fraudbook.staged_search import staged_search
from fraudbook.ulb import twin_groups
from fraudbook.xgboost_settings import ULB_FOLDS, ULB_STAGES, ULB_START, ULB_STOPPING

PUBLISHED = {"search": "Published, on a GPU", "seconds": 23_760, "cross-validated AP": 0.782}


def measure(ulb: pd.DataFrame) -> pd.DataFrame:
    """Time the search, cross-validate its model on all rows, and score the test rows once."""
    X, X_test, y, y_test = usual_split(ulb)
    X, X_test = X.astype("float32", order="C"), X_test.astype("float32")

    started = time.perf_counter()
    folds = list(RepeatedStratifiedKFold(**ULB_FOLDS, random_state=0).split(X, y))
    samples = [sample_hard_genuine(X[train], y[train]) for train, _ in folds]
    candidate = EarlyStoppingClassifier(book_xgboost(**ULB_START), **ULB_STOPPING)
    twins = twin_groups(pd.DataFrame(X, columns=ulb.columns.drop("Class")))
    search = staged_search(
        candidate, ULB_STAGES, X, y, folds, groups=twins, samples=samples, n_jobs=-1
    )
    seconds = time.perf_counter() - started

    share = (1 - 1 / ULB_FOLDS["n_splits"]) * (1 - 1 / ULB_STOPPING["slices"])
    model = search.estimator.estimator.set_params(
        n_estimators=round(search.winner["rounds"] / share)
    )
    five = StratifiedKFold(5, shuffle=True, random_state=1)
    by_fold = cross_val_score(model, X, y, scoring="average_precision", cv=five)
    test = paired_bootstrap(y_test, {"ours": fraud_scores(model.fit(X, y), X_test)}).iloc[0]
    ours = {
        "search": "Chapter 20's, on the CPU",
        "seconds": round(seconds),
        "cross-validated AP": by_fold.mean(),
        "test AP": test["AP"],
        "95% interval from": test["low"],
        "to": test["high"],
    }
    return pd.DataFrame([PUBLISHED | {"test AP": 0.84}, ours]).round(3)


def main() -> None:
    record("real_search", measure(load_ulb()))


if __name__ == "__main__":
    main()
