"""A folder of entries, ranked by AP and priced in euros, beside simple rules and `Detector`."""

from pathlib import Path

import numpy as np
import pandas as pd

from fraudbook.cli.capstone.entries import read_entry
from fraudbook.cli.capstone.task import split_bank
from fraudbook.decisions import Costs
from fraudbook.detector import Detector
from fraudbook.evaluation import compare
from fraudbook.evaluation.resampling import with_replacement
from fraudbook.privacy import export_csv

ALERTS_PER_DAY, COSTS = 20, Costs(alert=5, recovered=0.8)
DETECTOR = "Detector"
VERDICTS = {"better": "better", "worse": "worse", "tie": "cannot tell", "baseline": ""}
LEGEND = f"""
Euros are what checking each day's top {ALERTS_PER_DAY} would save, at {COSTS.alert:g} euros a \
check, with {COSTS.recovered:.0%} of a fraud won back.
In brackets are 95% confidence intervals. The last column is a paired comparison of AP."""


def grade(folder: Path, seed: int | None, save: Path | None = None) -> None:
    """Print the leaderboard of a folder's CSV files. A bad file is named, and skipped."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder. Name the one that holds the CSV files.")
    if save and save.exists():
        raise ValueError(f"{save} exists already. Choose another name, or delete it first.")
    if save and not save.parent.is_dir():
        raise ValueError(f"There is no folder {save.parent} to save the leaderboard in.")
    past, fortnight, fraud = split_bank(seed)
    entries = {}
    for path in sorted(path for path in folder.iterdir() if not path.name.startswith(".")):
        # With its suffix, no entry's name can be a rival's. In a name, a control code stays text.
        name = path.name if path.name.isprintable() else ascii(path.name)
        try:
            entries[name] = read_entry(path, fortnight["id"])
        except ValueError as fault:
            print(f"Skipped {name}: {fault}", flush=True)
    if not entries:
        raise ValueError(f"{folder} holds no file that can be graded.")
    table = leaderboard(fortnight.assign(fraud=fraud), entries | rivals(past, fortnight))
    print(f"\n{_for_the_screen(table)}\n{LEGEND}")
    if save:
        export_csv(table.round(4).rename_axis("entry"), save, mask=False)


def rivals(past: pd.DataFrame, fortnight: pd.DataFrame) -> dict[str, np.ndarray]:
    """Return the scores of those whom everybody meets. They know only what the learners do."""
    both = pd.concat([past, fortnight], ignore_index=True)
    waited = both.groupby("card")["time"].diff().dt.total_seconds()
    new_device = both["device"].notna() & ~both.duplicated(["card", "device"])
    rules = {
        "Rule: largest amount": both["amount"],
        "Rule: soonest after the last": 1 / (1 + waited.fillna(np.inf)),
        "Rule: largest from a new device": both["amount"] * new_device,
    }
    scores = {name: rule.to_numpy()[len(past) :] for name, rule in rules.items()}
    return scores | {DETECTOR: Detector().fit(past).score_payments(fortnight, past).to_numpy()}


def leaderboard(payments: pd.DataFrame, scores: dict[str, np.ndarray]) -> pd.DataFrame:
    rows = payments[["card", "terminal", "fraud"]]
    table = compare({name: rows.assign(score=s) for name, s in scores.items()}, DETECTOR)
    savings = pd.DataFrame({name: _savings(payments, s) for name, s in scores.items()})
    # A card's frauds stand or fall together, so whole cards are resampled.
    by_card = savings.groupby(payments["card"].to_numpy()).sum()
    totals = with_replacement(len(by_card), 1000, np.random.default_rng(0)).T @ by_card.to_numpy()
    low, high = np.quantile(totals, [0.025, 0.975], axis=0)
    board = table[["AP", "low", "high"]].rename(columns={"low": "AP low", "high": "AP high"})
    board = board.assign(**{"euros": savings.sum(), "euros low": low, "euros high": high})
    board[f"against {DETECTOR}"] = table["verdict"].map(VERDICTS)
    return board.sort_values("AP", ascending=False, kind="stable")


def _savings(payments: pd.DataFrame, scores: np.ndarray) -> np.ndarray:
    """Return what each payment saves. Ties fall by one draw of lots, the same for every entry."""
    lots = np.random.default_rng(0).permutation(len(payments))
    days = payments["time"].dt.normalize().to_numpy()
    ranks = pd.Series(scores[lots], lots).groupby(days[lots]).rank("first", ascending=False)
    alerts = ranks.sort_index().to_numpy() <= ALERTS_PER_DAY
    return alerts * COSTS.savings(payments["fraud"], payments["amount"])


def _for_the_screen(board: pd.DataFrame) -> str:
    places = board["AP"].rank(method="min", ascending=False)
    width = max(map(len, board.index))
    lines = [f"    {'':{width}}  {'AP':22}  {'Euros saved':28}  Against {DETECTOR}"]
    for name, ap, ap_low, ap_high, euros, low, high, verdict in board.itertuples():
        ranking = f"{ap:.3f} ({ap_low:.3f} to {ap_high:.3f})"
        money = f"{euros:z6,.0f} ({low:z,.0f} to {high:z,.0f})"
        lines.append(f"{places[name]:2.0f}  {name:{width}}  {ranking}  {money:28}  {verdict}")
    return "\n".join(map(str.rstrip, lines))
