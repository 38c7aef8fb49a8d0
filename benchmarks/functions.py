"""Each public function on the default simulation, and on one with ten times the cards."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import fraudbook as fb
from benchmarks.record import best_seconds, record

Steps = dict[str, Callable[[], object]]
QUICK = 1.0  # seconds, below which a step is timed three times


def table_steps(table: pd.DataFrame, size: int, folder: Path) -> Steps:
    """Return the calls that take a whole transaction table."""
    table.to_parquet(folder / "table.parquet")
    keyed = table.assign(id=table.index)
    reports = keyed[keyed["fraud"] == 1].assign(reported="2019-01-31")
    reports[["id", "reported"]].to_csv(folder / "chargebacks.csv", index=False)
    return {
        "simulate_world": partial(fb.simulate_world, 5000 * size, 10000 * size),
        "simulate_transactions": partial(fb.simulate_transactions, 5000 * size, 10000 * size),
        "simulate_bank": partial(fb.simulate_bank, 0, 5000 * size, 3000 * size),
        "read_transactions": partial(fb.read_transactions, folder / "table.parquet"),
        "calendar_days": partial(fb.calendar_days, table),
        "mask_identifiers": partial(fb.mask_identifiers, table),
        "baseline_features": partial(fb.baseline_features, table),
        "behaviour_features": partial(fb.behaviour_features, table),
        "ceiling_scores": partial(fb.ceiling_scores, table),
        "PrequentialSplit.split": partial(fb.TEST.split, table),
        "fit_folds": partial(fb.fit_folds, table),
        "backtest_folds": partial(fb.backtest_folds, table),
        "known_labels": partial(fb.known_labels, table, "2018-09-01"),
        "add_chargebacks": partial(fb.add_chargebacks, keyed, folder / "chargebacks.csv"),
    }


def model_steps(table: pd.DataFrame, features: pd.DataFrame) -> Steps:
    """Return the calls that train on one validation fold."""
    train, held = next(fb.VALIDATION.split(table))
    rows = np.concatenate([train, held])
    X, y = features.iloc[rows], table["fraud"].iloc[rows]
    cv = [(np.arange(len(train)), np.arange(len(train), len(rows)))]
    X_train, y_train = X[: len(train)], y[: len(train)]
    trees = partial(fb.book_xgboost, n_estimators=30, max_depth=3)
    logistic = fb.make_model("logistic").fit(X_train, y_train)
    standard = logistic[0].transform(X)
    swarm = fb.SwarmSelector(fb.QuickLogistic(), None, cv, 0, n_particles=4, max_iter=2)
    stages = {"depth": {"max_depth": [2, 3]}}
    return {
        "sample_genuine": partial(fb.sample_genuine, y_train, 0.05),
        "sample_hard_genuine": partial(fb.sample_hard_genuine, X_train, y_train),
        "SampledClassifier.fit": partial(fb.SampledClassifier(trees()).fit, X_train, y_train),
        "EarlyStoppingClassifier.fit": partial(
            fb.EarlyStoppingClassifier(trees()).fit, X_train, y_train
        ),
        "QuickLogistic.fit": partial(fb.QuickLogistic().fit, standard, y.to_numpy()),
        "SwarmSelector.fit": partial(swarm.fit, standard, y),
        "random_search": partial(fb.random_search, X, y, cv, ["logistic", "XGBoost"], 2),
        "staged_search": partial(fb.staged_search.staged_search, trees(), stages, X, y, cv),
        "fraud_scores": partial(fb.fraud_scores, logistic, X),
        "shuffle_importance": partial(fb.shuffle_importance, logistic, X, y),
    }


def score_steps(table: pd.DataFrame, features: pd.DataFrame, folder: Path) -> Steps:
    """Return the calls that take the scored rows of the four test folds."""
    predict = partial(fb.predict_folds, fb.make_model("logistic"), features, table, fb.TEST)
    rows = predict()
    y, scores, amounts, costs = rows["fraud"], rows["score"], rows["amount"], fb.Costs()
    names = (folder / f"{number}.csv" for number in count())
    return {
        "predict_folds": predict,
        "score_folds": partial(fb.score_folds, rows),
        "compare": partial(fb.compare, {"amount": rows.assign(score=amounts), "model": rows}),
        "paired_bootstrap": partial(fb.paired_bootstrap, y, {"amount": amounts, "model": scores}),
        "card_precision_at_k": partial(fb.card_precision_at_k, rows, scores),
        "precision_at_k": partial(fb.precision_at_k, rows, scores),
        "recall_by_scenario": partial(fb.recall_by_scenario, rows, scores),
        "correct_prior": partial(fb.correct_prior, scores, 0.1),
        "money_saved": partial(fb.money_saved, y, scores > 0.5, amounts, costs),
        "cheapest_threshold": partial(fb.cheapest_threshold, y, scores, amounts, costs),
        "best_f1_threshold": partial(fb.best_f1_threshold, y, scores),
        "threshold_slider": partial(fb.threshold_slider, y, scores, amounts, costs),
        "export_csv": lambda: fb.export_csv(rows, next(names)),
    }


def ulb_steps(size: int) -> Steps:
    """Return the calls that take the ULB data, copied `size` times with no twins between copies."""
    one = fb.load_ulb()
    ulb = pd.concat([one.assign(V1=one["V1"] + n) for n in range(size)], ignore_index=True)
    return {
        **({"load_ulb": fb.load_ulb} if size == 1 else {}),
        "twin_groups": partial(fb.twin_groups, ulb),
        "twin_folds": partial(fb.twin_folds, ulb, ulb["Class"]),
        "random_holdout": partial(fb.random_holdout, ulb),
        "chronological_holdout": partial(fb.chronological_holdout, ulb),
    }


def timed(steps: Steps) -> dict[str, float]:
    once = {name: best_seconds(step, 1) for name, step in steps.items()}
    return {
        name: min(seconds, best_seconds(steps[name], 2)) if seconds < QUICK else seconds
        for name, seconds in once.items()
    }


def measure(size: int) -> dict[str, float]:
    table = fb.simulate_transactions(5000 * size, 10000 * size)
    with TemporaryDirectory() as scratch:
        seconds = timed(table_steps(table, size, Path(scratch)))
        features = fb.baseline_features(table)
        seconds |= timed(model_steps(table, features))
        seconds |= timed(score_steps(table, features, Path(scratch)))
    return seconds | timed(ulb_steps(size))


def main() -> None:
    with ProcessPoolExecutor(max_workers=1, max_tasks_per_child=1) as pool:
        usual, large = (pd.Series(seconds) for seconds in pool.map(measure, [1, 10]))
    table = pd.DataFrame({"seconds": usual, "seconds at ten times": large}).round(3)
    table["times as long"] = (large / usual).round(1)
    table = table.sort_values("seconds at ten times", ascending=False)
    record("functions", table.rename_axis("function").reset_index())


if __name__ == "__main__":
    main()
