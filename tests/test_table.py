"""A table's row order, index and types mean nothing to any feature, fold or metric."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal
from sklearn.metrics import roc_auc_score

import fraudbook as fb

SPLITTER = fb.PrequentialSplit("2018-04-01", n_folds=2)
MEASURES = [fb.precision_at_k, fb.card_precision_at_k, fb.recall_by_scenario]


def everything(table):
    """Return what the book's whole routine makes of a table."""
    features = fb.behaviour_features(table)
    model = fb.SampledClassifier(fb.book_xgboost(n_estimators=3, subsample=0.5, max_bin=32))
    predictions = fb.predict_folds(model, features, table, SPLITTER)
    contest = fb.compare({"flat": predictions.assign(score=0.0), "model": predictions})
    return features.sort_index(), fb.score_folds(predictions, k=5), contest


def assert_same(table, other):
    for ours, theirs in zip(everything(table), everything(other), strict=True):
        assert_frame_equal(ours, theirs, check_exact=True)


@pytest.fixture(scope="module")
def month():
    return fb.simulate_transactions(n_cards=150, n_terminals=300, n_days=28)


@pytest.fixture(scope="module")
def dates_only(month):
    return month.assign(time=month["time"].dt.normalize())


@pytest.mark.parametrize("delay", [0, 3])
@pytest.mark.parametrize("describe", [fb.behaviour_features, fb.ceiling_scores])
def test_shuffling_the_rows_changes_no_feature(awkward_table, describe, delay):
    # Copies that differ only in their label are where an order could hide.
    copies = awkward_table.assign(fraud=1 - awkward_table["fraud"])
    table = pd.concat([awkward_table, copies[::3]])
    table["scenario"] = 2 * table["fraud"]
    expected = describe(table, delay)
    shuffled = np.random.default_rng(0).permutation(len(table))
    by_time_then_label = np.lexsort([table["fraud"].fillna(0), table["time"].rank()])
    for order in (shuffled, by_time_then_label):
        assert describe(table.iloc[order], delay).equals(expected.iloc[order])


@pytest.mark.parametrize("measure", MEASURES)
def test_shuffling_the_rows_changes_no_metric(awkward_table, measure):
    rng = np.random.default_rng(0)
    table = awkward_table.assign(
        time=awkward_table["time"].iloc[::30].repeat(30).array,
        scenario=rng.integers(1, 3, size=120),
        score=rng.integers(2, size=120),
    )
    shuffled = table.sample(frac=1, random_state=0)
    expected = np.asarray(measure(table, table["score"], k=2))
    assert np.asarray(measure(shuffled, shuffled["score"], k=2)) == pytest.approx(expected)


def test_shuffling_the_rows_changes_no_fit_and_no_interval(dates_only):
    assert_same(dates_only, dates_only.sample(frac=1, random_state=0))


def test_frauds_listed_first_score_no_better_than_chance():
    rng, size = np.random.default_rng(0), 30_000
    table = pd.DataFrame(
        {
            "time": pd.Timestamp("2018-04-01") + pd.to_timedelta(rng.integers(28, size=size), "D"),
            "card": rng.integers(200, size=size),
            "terminal": rng.integers(50, size=size),
            "amount": 10.0,
            "fraud": np.arange(size) < size / 10,
        }
    )
    cv = fb.PrequentialSplit("2018-04-01", n_folds=2, drop_known_cards=False)
    rows = fb.predict_folds(fb.best_detector(), fb.behaviour_features(table), table, cv)
    assert roc_auc_score(rows["fraud"], rows["score"]) == pytest.approx(0.5, abs=0.03)
    assert fb.precision_at_k(table, np.zeros(size), k=50) == pytest.approx(0.1, abs=0.005)


def test_a_sequence_restores_the_order_of_a_day(month, dates_only):
    numbered = dates_only.assign(sequence=np.arange(len(month))).sample(frac=1, random_state=0)
    counts = fb.baseline_features(numbered).sort_index()["card_count_1d"]
    assert counts.equals(dates_only.groupby(["card", "time"]).cumcount() + 1)
    assert (fb.baseline_features(dates_only)["card_count_1d"] == 1).all()


def test_dates_stamped_at_the_end_of_the_day_are_dates_too(dates_only):
    stamped = dates_only.assign(time=dates_only["time"] + pd.Timedelta("23:59:59"))
    assert (fb.baseline_features(stamped)["card_count_1d"] == 1).all()
    assert_same(stamped, stamped.sample(frac=1, random_state=0))


def test_two_files_read_apart_give_the_features_of_one(tmp_path):
    parts = {
        "first": ["2024-01-01,1,77,10,1", "2024-01-02,A,,10,0"],
        "second": ["2024-01-10,1,77,30,0"],
    }
    parts["both"] = parts["first"] + parts["second"]
    for name, rows in parts.items():
        (tmp_path / name).write_text("\n".join(["time,card,terminal,amount,fraud", *rows]))
    first, second, both = (fb.read_transactions(tmp_path / name) for name in parts)
    features = fb.behaviour_features(pd.concat([first, second], ignore_index=True))
    assert_frame_equal(features, fb.behaviour_features(both))
    assert features.loc[2, ["card_count_30d", "terminal_risk_7d"]].tolist() == [2, 1]


def test_numbers_and_text_name_the_same_card_everywhere(month):
    names = ["card", "terminal"]
    text = month.astype(dict.fromkeys(names, str))
    mixed = pd.concat([month[::3], text[1::3], month[2::3].astype(dict.fromkeys(names, float))])
    assert_same(text, mixed.sort_index())


def test_arrow_columns_are_accepted(dates_only):
    kinds = {"time": pa.date32(), "fraud": pa.bool_(), "card": pa.int32(), "amount": pa.float64()}
    columns = {name: pa.array(dates_only[name]).cast(kind) for name, kind in kinds.items()}
    arrow = dates_only.assign(**pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype))
    assert_same(dates_only, arrow)


def test_arrow_times_keep_their_zone_and_arrow_labels_their_gaps(awkward_table):
    table = awkward_table.astype({"fraud": "Int64"})
    arrow = table.assign(
        time=pd.array(table["time"], pd.ArrowDtype(pa.array(table["time"]).type)),
        fraud=pd.array(table["fraud"].astype("boolean"), "bool[pyarrow]"),
    )
    assert_frame_equal(fb.behaviour_features(arrow), fb.behaviour_features(table))
