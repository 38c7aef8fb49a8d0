"""`Detector` beside `best_detector` and FLAML, on three kinds of table, in AP and in seconds."""

import time
from collections.abc import Iterator

import numpy as np
import pandas as pd
from flaml import AutoML

import fraudbook as fb
from benchmarks.record import handbook_transactions, record, reference_file

SPARKOV_FOLDS = fb.PrequentialSplit("2020-08-01", 4, 28, 7, 28)
BANK_FOLDS = fb.PrequentialSplit("2024-10-14", 3, 28, 7, 14)  # the last six weeks
FRESH_SEEDS = (101, 102, 103)
FLAML_SECONDS, FLAML_ROWS = 45, 280_000
NOT_FOR_FLAML = ["id", "time", "card", "terminal", "device", "amount", "sequence"]
NOT_FOR_FLAML += ["fraud", "reported", "scenario"]


def sparkov() -> pd.DataFrame:
    columns = {"time": "trans_date_trans_time", "card": "cc_num", "terminal": "merchant"}
    columns |= {"amount": "amt", "fraud": "is_fraud"}
    keep = ["category", "gender", "state", "lat", "long", "city_pop", "merch_lat", "merch_long"]
    return fb.read_transactions(reference_file("sparkov_year.parquet"), columns, keep=keep)


def settled_folds(
    table: pd.DataFrame, cv: fb.PrequentialSplit
) -> Iterator[tuple[pd.Series, np.ndarray]]:
    """Yield the settled labels as they stood when each fold's test began, and its test rows."""
    for (_, period), (_, test) in zip(cv.periods().iterrows(), cv.split(table), strict=True):
        settled = table[fb.calendar_days(table) <= period["train to"]]
        yield fb.known_labels(settled, period["test from"], cv.delay_days).astype(int), test


def best_on_fold(table: pd.DataFrame, cv: fb.PrequentialSplit) -> np.ndarray:
    rows = fb.predict_folds(fb.best_detector(), fb.behaviour_features(table), table, cv)
    return rows["score"].to_numpy()


def best_on_history(table: pd.DataFrame, cv: fb.PrequentialSplit) -> np.ndarray:
    X, scores = fb.behaviour_features(table), []
    for y, test in settled_folds(table, cv):
        scores.append(fb.fraud_scores(fb.best_detector().fit(X.loc[y.index], y), X.iloc[test]))
    return np.concatenate(scores)


def flaml(table: pd.DataFrame, cv: fb.PrequentialSplit) -> np.ndarray:
    others = table.drop(columns=NOT_FOR_FLAML, errors="ignore")
    others = others.astype(dict.fromkeys(others.select_dtypes(exclude="number"), "category"))
    X, scores = fb.baseline_features(table).assign(hour=table["time"].dt.hour).join(others), []
    for y, test in settled_folds(table, cv):
        model = AutoML(task="classification", metric="ap", split_type="time", seed=0, verbose=0)
        model.fit(X.loc[y.index[-FLAML_ROWS:]], y[-FLAML_ROWS:], time_budget=FLAML_SECONDS)
        scores.append(model.predict_proba(X.iloc[test])[:, 1])
    return np.concatenate(scores)


def detector(table: pd.DataFrame, cv: fb.PrequentialSplit) -> np.ndarray:
    return fb.backtest(fb.Detector(cv.delay_days), table, cv)["score"].to_numpy()


CONTESTANTS = {
    "best_detector, the fold's days": best_on_fold,
    "best_detector, all history": best_on_history,
    "FLAML": flaml,
    "Detector": detector,
}


def contest(data: str, table: pd.DataFrame, cv: fb.PrequentialSplit) -> Iterator[dict[str, object]]:
    folds = enumerate(cv.split(table))
    tested = pd.concat(table.iloc[test].assign(fold=fold) for fold, (_, test) in folds)
    for name, contestant in CONTESTANTS.items():
        started = time.perf_counter()
        rows = tested.assign(score=contestant(table, cv))
        seconds = (time.perf_counter() - started) / cv.n_folds
        result = {"data": data, "detector": name, "AP": fb.score_folds(rows)["AP"].mean()}
        if "reported" in rows:
            story = rows["scenario"].map(fb.BANK_SCENARIOS)
            fair = (story == "genuine") | ((rows["fraud"] == 1) & (story != "false dispute"))
            result["AP, detectable"] = fb.score_folds(rows[fair])["AP"].mean()
        yield result | {
            "predicted / actual frauds": round(rows["score"].sum() / rows["fraud"].sum(), 2),
            "seconds a fold": round(seconds, 1),
        }


def main() -> None:
    public = [
        *contest("The Handbook's", handbook_transactions(), fb.TEST),
        *contest("Sparkov", sparkov(), SPARKOV_FOLDS),
    ]
    record("detectors", pd.DataFrame(public).round(3))
    banks = [
        row
        for seed in FRESH_SEEDS
        for row in contest(f"seed {seed}", fb.simulate_bank(seed), BANK_FOLDS)
    ]
    record("bank_detectors", pd.DataFrame(banks).round(3))


if __name__ == "__main__":
    main()
