"""What chapter 9's small search gives up against one of 20 candidates a model."""

import time

import pandas as pd
from sklearn.metrics import average_precision_score

from benchmarks.record import record
from fraudbook import TEST, VALIDATION, baseline_features, predict_folds, simulate_transactions
from fraudbook.models import SPACES, make_model, random_search

BUDGETS = (5, 20)


def main() -> None:
    transactions = simulate_transactions()
    features = baseline_features(transactions)
    validation, test = (list(cv.split(transactions)) for cv in (VALIDATION, TEST))
    # Both budgets often choose the same settings, and those need testing only once.
    tested: dict[str, float] = {}

    def test_ap(name: str, settings: dict) -> float:
        key = f"{name} {settings}"
        if key not in tested:
            rows = predict_folds(make_model(name, **settings), features, transactions, test)
            weeks = [week for _, week in rows.groupby("fold")]
            scores = [average_precision_score(week["fraud"], week["score"]) for week in weeks]
            tested[key] = sum(scores) / len(scores)
        return tested[key]

    table = []
    for name in SPACES:
        row: dict[str, object] = {"Model": name}
        for budget in BUDGETS:
            started = time.perf_counter()
            fits = random_search(features, transactions["fraud"], validation, [name], budget)
            row[f"Seconds, {budget} candidates"] = round(time.perf_counter() - started, 1)
            winner = fits.groupby("candidate")["AP"].transform("mean").idxmax()
            row[f"Test AP, {budget} candidates"] = test_ap(name, fits.loc[winner, "settings"])
        table.append(row)
    results = pd.DataFrame(table).set_index("Model").round(3)
    seconds, ap = results.filter(like="Seconds"), results.filter(like="Test AP")
    results = seconds.join(ap)
    results.loc["All nine: total time, best AP"] = pd.concat([seconds.sum(), ap.max()])
    results["AP given up"] = results[ap.columns[-1]] - results[ap.columns[0]]
    record("search_budget", results.round(3).reset_index())


if __name__ == "__main__":
    main()
