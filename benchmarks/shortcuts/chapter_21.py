"""Chapter 21's contests with XGBoost on all the genuine rows, and a longer-trained autoencoder."""

import ast
from collections import defaultdict
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

import fraudbook as fb
from benchmarks.shortcuts import Confirmation
from fraudbook.cli.cells import has
from tools.chapters import choose
from tools.run_chapters import code_cells, read_script

DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
WITHOUT = "The hard sample of genuine rows"
LONG_TRAINING = 10_000


def chapter_code(**settings: Any) -> SimpleNamespace:
    """Return the chapter's settings and functions, without running its experiments."""
    (script,) = choose(["21"])
    names: dict[str, Any] = {}
    for cell in code_cells(read_script(script)):
        for statement in ast.parse(cell.source).body:
            if has(cell, "parameters") or isinstance(statement, DEFINITIONS):
                exec(ast.unparse(statement), names)
    names.update(settings)
    return SimpleNamespace(**names)


def training_sets(
    chapter: SimpleNamespace, X: np.ndarray, y: np.ndarray, y_known: np.ndarray
) -> dict[str, tuple]:
    """Return the rows, labels and weights of each entrant on one fold."""
    ones, truthful = np.ones(len(y)), y_known == y
    synthetic, sample = chapter.smote_frauds(X, y), chapter.hard_sample(X, y)
    return {
        "plain": (X, y, ones),
        "class weights": (X, y, np.where(y == 1, (y == 0).sum() / y.sum(), 1)),
        "SMOTE": chapter.augmented(synthetic, X, y, ones),
        "GAN": chapter.augmented(chapter.gan_frauds(X[y == 1]), X, y, ones),
        "sampled": sample,
        "sampled SMOTE": chapter.augmented(synthetic, *sample),
        "cleared out": (X[truthful], y_known[truthful], ones[truthful]),
        "left in": (X, y_known, ones),
    }


def presumed_genuine(
    chapter: SimpleNamespace, X: np.ndarray, y: np.ndarray, y_known: np.ndarray
) -> dict[str, np.ndarray]:
    """Return the rows that each wide autoencoder trains on."""
    return {
        "autoencoder, cleared out": X[y == 0],
        "autoencoder, left in": X[y_known == 0],
        "autoencoder, trimmed": X[(y_known == 0) & chapter.is_ordinary(X, chapter.TRIM)],
    }


def mean_ap() -> pd.Series:
    chapter = chapter_code(AUTOENCODER_STEPS=LONG_TRAINING)
    rows, _ = fb.random_holdout(fb.load_ulb(), seed=chapter.SEED)
    features = rows.drop(columns=["Time", "Class"]).assign(Amount=np.log1p(rows["Amount"]))
    X, y = np.ascontiguousarray(features), rows["Class"].to_numpy()
    rng = np.random.default_rng(chapter.SEED)
    by_fold = defaultdict(list)
    for fit, held in fb.twin_folds(features, y, seed=chapter.SEED):
        y_known = chapter.hide_labels(y[fit], rng)
        for name, training in training_sets(chapter, X[fit], y[fit], y_known).items():
            score = fb.fraud_scores(chapter.boost(*training), X[held])
            by_fold[name].append(average_precision_score(y[held], score))
        for name, presumed in presumed_genuine(chapter, X[fit], y[fit], y_known).items():
            error = chapter.Autoencoder(chapter.WIDE).fit(presumed).error(X[held])
            by_fold[name].append(average_precision_score(y[held], error))
    return pd.DataFrame(by_fold).mean()


def confirm() -> list[Confirmation]:
    ap = mean_ap()
    contest = ap[["plain", "class weights", "SMOTE", "GAN"]]
    cleared, left_in, trimmed = ap.filter(like="autoencoder")
    return [
        Confirmation(
            "Class weights, SMOTE and a GAN add less than 0.02 to plain XGBoost",
            WITHOUT,
            "AP: " + ", ".join(f"{name} {value:.3f}" for name, value in contest.items()),
            bool(contest.max() - ap["plain"] < 0.02),
        ),
        Confirmation(
            "SMOTE's harm comes from the hard sample",
            WITHOUT,
            f"SMOTE takes AP from {ap['sampled']:.3f} to {ap['sampled SMOTE']:.3f} on the sample, "
            f"and from {ap['plain']:.3f} to {ap['SMOTE']:.3f} on all rows",
            bool(ap["sampled"] - ap["sampled SMOTE"] > 0.005 > ap["plain"] - ap["SMOTE"]),
        ),
        Confirmation(
            "Deleting the unlabelled frauds flatters XGBoost",
            WITHOUT,
            f"AP with few labels: {ap['cleared out']:.3f} with the other frauds cleared out, "
            f"{ap['left in']:.3f} with them left in",
            bool(ap["cleared out"] - ap["left in"] > 0.05),
        ),
        Confirmation(
            "An autoencoder stays behind XGBoost, and unlabelled frauds set it back",
            f"Brief training ({LONG_TRAINING:,} steps instead)",
            f"After {LONG_TRAINING:,} steps the wide autoencoder has an AP of {cleared:.3f} with "
            f"the frauds cleared out, {left_in:.3f} with them left in and {trimmed:.3f} trimmed",
            bool(max(cleared, trimmed) < ap["plain"] and left_in < cleared - 0.1),
        ),
    ]
