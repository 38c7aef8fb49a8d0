"""Whether one detector beats another, on tables of scored payments."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fraudbook.evaluation.bootstrap import paired_bootstrap
from fraudbook.evaluation.resampling import Contest, Metric
from fraudbook.table import as_floats, check_rows, check_scores, check_table, group_codes

#: The columns that must agree, where two tables have them, for their rows to be the same rows.
IDENTITY = ("time", "card", "terminal", "fraud", "fold")


def compare(
    predictions: Mapping[str, pd.DataFrame],
    baseline: str | None = None,
    metric: Metric = "AP",
    seed: int = 0,
    *,
    groups: str | Sequence[str] | ArrayLike | None = None,
) -> pd.DataFrame:
    """Run `paired_bootstrap` on named results of `predict_folds`, for their mean over the folds.

    Any tables of the same rows will do, if they have `fraud` and `score`. Without `fold` they are
    one fold, and rows with no label yet are left out. With several folds, `worst fold` and
    `best fold` give the range of the gain, which shows the luck of training as well.

    One compromise makes many frauds that stand or fall together, so the intervals allow for both
    `card` and `terminal`, where the rows have them. To resample by something else, give `groups`
    the name of a column, a list of names, or one value a row. If one terminal has most of the
    fraud, there is in effect one observation and few gains can be shown. Where that terminal is
    a lasting part of the bank, such as its online shop, pass `groups="card"`.

    >>> rows = pd.DataFrame({"card": range(200), "fraud": [1, 0] * 100, "fold": 1})
    >>> results = {"blind": rows.assign(score=0), "perfect": rows.assign(score=rows["fraud"])}
    >>> compare(results)["AP"].tolist()
    [0.5, 1.0]
    """
    rows = _shared_rows(predictions)
    groupings = _groupings(rows, groups)
    labels = as_floats(rows["fraud"])
    folds = group_codes(rows["fold"]) if "fold" in rows else np.zeros(len(rows), dtype=int)
    scores = {name: check_scores(table["score"], len(rows)) for name, table in predictions.items()}
    # One order for any order of the rows, so that a seed always draws the same resamples.
    order = np.lexsort([*scores.values(), labels, *groupings.to_numpy().T, folds])
    order = order[~np.isnan(labels[order])]
    labels, folds, groupings = labels[order], folds[order], groupings.iloc[order]
    scores = {name: values[order] for name, values in scores.items()}
    table = paired_bootstrap(
        labels, scores, baseline, metric, groupings.mask(groupings < 0), folds, seed=seed
    )
    if len(table) > 1 and np.ptp(folds):
        contest = Contest(labels, scores, baseline, metric, folds)
        gains = contest.with_gains(contest.by_fold())[1]
        table["worst fold"], table["best fold"] = gains.min(axis=1), gains.max(axis=1)
    return table


def _shared_rows(predictions: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Return the columns that any of the tables has, once sure that they hold the same rows."""
    if not isinstance(predictions, Mapping) or not predictions:
        raise ValueError("predictions must map at least one detector's name to its scored rows.")
    rows = next(iter(predictions.values()))
    for name, table in predictions.items():
        check_table(table, "fraud", "score")
        shared = [column for column in IDENTITY if column in rows and column in table]
        if not table[shared].equals(rows[shared]):
            raise ValueError(f"{name!r} was scored on other rows, so it cannot be paired.")
        if extra := [column for column in table if column not in rows]:
            rows = pd.concat([rows, table[extra]], axis=1)
    return rows


def _groupings(rows: pd.DataFrame, groups: str | Sequence[str] | ArrayLike | None) -> pd.DataFrame:
    """Return a column of codes for each way of grouping the rows, with -1 where a row has none."""
    if groups is None:
        groups = [name for name in ("card", "terminal") if name in rows]
    if isinstance(groups, str):
        groups = [groups]
    if isinstance(groups, list | tuple) and len(groups) != len(rows):
        check_table(rows, *groups)
        columns = [rows[name] for name in groups]
    else:
        check_rows(groups=groups, rows=rows, same_index=True)
        columns = [pd.Series(groups)]
    codes = [np.where(column.isna(), -1, group_codes(column)) for column in columns]
    return pd.DataFrame(dict(enumerate(codes)), index=range(len(rows)))
