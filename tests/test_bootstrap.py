from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from fraudbook import paired_bootstrap
from fraudbook.evaluation import resampling
from fraudbook.evaluation.metrics import tie_broken_ap


@pytest.fixture
def detectors():
    rng = np.random.default_rng(0)
    y = (rng.random(400) < 0.2).astype(int)
    good, weak = ((y * gap + rng.normal(size=400)).round(1) for gap in (2.5, 0.5))
    return y, {"good": good, "same": good * 2, "weak": weak}


@pytest.mark.parametrize(
    ("name", "metric"), [("AP", average_precision_score), ("AUC", roc_auc_score)]
)
def test_the_fast_bootstrap_equals_scikit_learn_on_every_resample(detectors, name, metric):
    options = {"groups": np.arange(400) // 3, "folds": np.arange(400) % 2, "n_resamples": 12}
    fast = paired_bootstrap(*detectors, metric=name, **options)
    slow = paired_bootstrap(*detectors, metric=metric, **options)
    np.testing.assert_allclose(fast.iloc[:, :-1], slow.iloc[:, :-1], atol=1e-12)


def test_verdicts_follow_the_paired_interval(detectors):
    table = paired_bootstrap(*detectors)
    assert table["verdict"].tolist() == ["baseline", "tie", "worse"]
    assert (table["low"] < table["AP"]).all() and (table["AP"] < table["high"]).all()
    assert paired_bootstrap(*detectors, baseline="weak").loc["good", "verdict"] == "better"
    assert table.equals(paired_bootstrap(*detectors))


def test_copies_in_one_group_do_not_narrow_the_interval(detectors):
    y, scores = detectors
    copies = {name: np.tile(values, 5) for name, values in scores.items()}
    grouped = paired_bootstrap(np.tile(y, 5), copies, groups=np.tile(np.arange(400), 5))
    pd.testing.assert_frame_equal(grouped, paired_bootstrap(y, scores))


def test_what_cannot_be_paired_is_refused(detectors):
    y, scores = detectors
    with pytest.raises(ValueError, match="both fraud"):
        paired_bootstrap(y * 0, scores)
    with pytest.raises(ValueError, match="'best' is not among"):
        paired_bootstrap(y, scores, baseline="best")


def test_with_many_groups_it_is_the_plain_percentile_bootstrap(detectors):
    y, scores = detectors
    groups = np.random.default_rng(1).integers(1000, size=400)
    codes, names = pd.factorize(groups)
    rng, draws = np.random.default_rng(0), []
    for _ in range(40):
        copies = np.bincount(rng.integers(len(names), size=len(names)), minlength=len(names))
        draws.append(average_precision_score(y, scores["good"], sample_weight=copies[codes]))
    table = paired_bootstrap(y, scores, groups=groups, n_resamples=40)
    np.testing.assert_allclose(table.iloc[0, 1:3].tolist(), np.quantile(draws, [0.025, 0.975]))


def test_one_group_is_no_grouping(detectors):
    assert paired_bootstrap(*detectors, groups=["SHOP"] * 400).equals(paired_bootstrap(*detectors))


def test_bundling_many_rows_keeps_the_width(monkeypatch):
    rng = np.random.default_rng(0)
    y = rng.random(8000) < 0.05
    scores = {"model": 2 * y + rng.normal(size=8000)}
    one_by_one = paired_bootstrap(y, scores)
    monkeypatch.setattr(resampling, "MAX_UNITS", 2000)
    monkeypatch.setattr(resampling, "BUNDLES", 2000)
    bundled = paired_bootstrap(y, scores)
    assert not bundled.equals(one_by_one)
    widths = [(table["high"] - table["low"]).item() for table in (bundled, one_by_one)]
    assert widths[0] == pytest.approx(widths[1], rel=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_tie_broken_ap_is_the_mean_over_every_order(seed):
    rng = np.random.default_rng(seed)
    y, scores = rng.permutation([1, 1, 1, 0, 0]), rng.integers(2, size=5)
    orders = [scores + np.array(nudges) / 10 for nudges in permutations(range(5))]
    expected = np.mean([average_precision_score(y, order) for order in orders])
    assert tie_broken_ap(y, scores) == pytest.approx(expected)
