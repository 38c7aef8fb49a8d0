"""Intervals for scores and for the differences between them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from fraudbook.evaluation.metrics import tie_broken_ap
from fraudbook.evaluation.resampling import Contest, Metric, never_absent, with_replacement
from fraudbook.table import check_count, check_rows, group_codes

#: With fraud spread over this many groups, the plain percentile interval can be trusted.
MANY_GROUPS = 30
ROUNDING = 1e-12
VERDICTS = {-1: "worse", 0: "tie", 1: "better"}


def paired_bootstrap(
    y: ArrayLike,
    scores: Mapping[str, ArrayLike],
    baseline: str | None = None,
    metric: Metric = "AP",
    groups: ArrayLike | pd.DataFrame | None = None,
    folds: ArrayLike | None = None,
    n_resamples: int = 1000,
    seed: int = 0,
) -> pd.DataFrame:
    """Score several detectors on the same resamples, with 95% percentile intervals.

    Each detector gets a row: the metric, `low` and `high`. With more than one, it also gets its
    `gain` over `baseline` (by default the first), `gain low`, `gain high` and a `verdict`:
    "better", "worse", or "tie" when that interval holds zero.

    `metric` is "AP", "AUC" or a slower `metric(y, scores, sample_weight=...)` for which higher is
    better. With `folds`, it is the mean over the folds. Resamples that lose a whole class are left
    out. The intervals reflect the luck of the test rows, not that of training.

    Rows that share one of the `groups` are resampled together. A DataFrame gives several ways of
    grouping, whose luck adds up. Intervals widen where the frauds fall in few groups, and where a
    gain in AP would not survive breaking tied scores at random.

    >>> y = np.arange(200) < 40
    >>> paired_bootstrap(y, {"blind": np.zeros(200), "perfect": y})["verdict"].tolist()
    ['baseline', 'better']
    """
    check_count("n_resamples", n_resamples)
    contest = Contest(y, scores, baseline, metric, folds)
    check_rows(groups=groups, rows=contest.labels)
    low, centre, high = _intervals(contest, groups, n_resamples, np.random.default_rng(seed))
    observed = contest.with_gains(contest.by_fold().mean(axis=1))
    if isinstance(metric, str):
        low, high = np.maximum(low, [[0], [-1]]), np.minimum(high, 1)
    name = metric if isinstance(metric, str) else "score"
    table = pd.DataFrame({name: observed[0], "low": low[0], "high": high[0]}, index=list(scores))
    if len(table) == 1:
        return table

    gain, low, high = observed[1], low[1], high[1]
    signs = _signs(low, high)
    if metric == "AP" and signs.any():
        # AP charges a whole run of tied scores its last precision, so it flatters mere noise.
        fair = contest.with_gains(contest.by_fold(tie_broken_ap).mean(axis=1))[1]
        fair_low, fair_high = low + fair - centre[1], high + fair - centre[1]
        doubtful = (abs(fair - gain) > ROUNDING) & (signs != 0)
        doubtful &= signs != _signs(fair_low, fair_high)
        low = np.where(doubtful, np.minimum(low, fair_low), low)
        high = np.where(doubtful, np.maximum(high, fair_high), high)
    verdicts = [VERDICTS[sign] for sign in _signs(low, high)]
    verdicts[contest.baseline] = "baseline"
    return table.assign(**{"gain": gain, "gain low": low, "gain high": high, "verdict": verdicts})


def _signs(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Return 1 for an interval above zero, -1 for one below, and otherwise 0."""
    return (low > ROUNDING).astype(int) - (high < -ROUNDING)


def _intervals(
    contest: Contest, groups: ArrayLike | None, n_resamples: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the low end, the centre and the high end of each score's interval and each gain's."""
    several = isinstance(groups, pd.DataFrame)
    columns = [] if groups is None else [column for _, column in pd.DataFrame(groups).items()]
    groupings = [pd.factorize(group_codes(column))[0] for column in columns]
    # The smallest units are the rows that share every grouping, or if those are few, single rows.
    units = np.zeros(len(contest.labels), dtype=int)
    for codes in groupings:
        units = pd.factorize(units * len(codes) + codes)[0]
    if _effective_groups(units, contest.labels) < MANY_GROUPS:
        units = np.arange(len(units))
    draws = contest.resample(units, with_replacement, n_resamples, rng)
    low, centre, high = np.quantile(draws, [0.025, 0.5, 0.975], axis=-1)
    coarser = [codes for codes in groupings if 0 < codes.max() < units.max()]
    n_units = _effective_groups(units, contest.labels)
    if not (several or coarser) and n_units >= MANY_GROUPS:
        return low, centre, high

    # Each grouping adds the variance that it has beyond the units' (Cameron, Gelbach and Miller,
    # 2011). That is known only as well as its number of groups allows, hence Student's t.
    added = np.zeros_like(centre)
    for codes in coarser:
        n_groups = max(2, _effective_groups(codes, contest.labels))
        spread = contest.resample(codes, never_absent, n_resamples, rng).var(axis=-1)
        # A group pulls the score towards itself, and so looks less unusual than it is.
        shortfall = (n_groups / (n_groups - 1)) ** (2 if n_groups < MANY_GROUPS else 1)
        variance = spread * min(shortfall, 2)
        added += _t(n_groups) ** 2 * np.maximum(variance - draws.var(axis=-1), 0)
    stretch = _t(n_units) / stats.norm.ppf(0.975)
    below, above = (np.sqrt((stretch * (end - centre)) ** 2 + added) for end in (low, high))
    return centre - below, centre, centre + above


def _effective_groups(codes: np.ndarray, labels: np.ndarray) -> float:
    """Return how many groups of equal size would spread the frauds as widely as these do."""
    frauds = np.bincount(codes, labels)
    return frauds.sum() ** 2 / (frauds @ frauds)


def _t(n_groups: float) -> float:
    return stats.t.ppf(0.975, max(n_groups - 1, 1))
