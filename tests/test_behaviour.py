"""The behaviour features and the oracle agree with their definitions, worked out row by row."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from fraudbook import PrequentialSplit, baseline_features, predict_folds, score_folds
from fraudbook.behaviour import behaviour_features, best_detector, ceiling_scores

DAY = pd.Timedelta(days=1)


def moment(row):
    return row["time"], row.get("sequence", 0)


def turn(row):
    """Where a payment comes among its card's."""
    return *moment(row), row["amount"] if row["time"].second else 0


def by_definition(table, delay_days):
    rows = table.assign(fraud=table["fraud"].astype(float)).to_dict("records")
    delay, results = delay_days * DAY, {}
    for position, row in sorted(enumerate(rows), key=lambda pair: turn(pair[1])):
        now, earlier = row["time"], [old for old in rows if turn(old) < turn(row)]
        cutoff, since, week_ago = now - delay, now - delay - 7 * DAY, now - 7 * DAY
        known = [old for old in earlier if old["time"] <= cutoff and old["time"] < now]
        card = [old for old in known if old["card"] == row["card"]]
        usual = [old["amount"] for old in card if old["fraud"] == 0 and old["amount"] > 0]
        row["ratio"] = row["amount"] / np.mean(usual) if usual else 0
        row["spikes"] = sum(
            old["card"] == row["card"] and old["ratio"] > 3 and old["time"] > week_ago
            for old in earlier
        )
        till = [old for old in known if old["terminal"] == row["terminal"] and old["fraud"] >= 0]
        genuine = [old for old in till if old["fraud"] == 0]
        run = [old for old in till if not genuine or moment(old) > moment(genuine[-1])]
        before = (genuine[-1] if genuine else run[0]) if run else row
        results[position] = {
            "amount_ratio": row["ratio"],
            "card_spikes": row["spikes"],
            "card_frauds": sum(old["fraud"] == 1 and old["time"] > since for old in card),
            "run_length": len(run),
            "run_unexplained": sum(old["ratio"] <= 2 and not old["spikes"] for old in run),
            "run_age": (now.date() - run[0]["time"].date()).days if run else 0,
            "run_max_age": (now.date() - before["time"].date()).days,
        }
    return pd.DataFrame([results[n] for n in range(len(rows))], index=table.index)


@pytest.mark.parametrize("delay_days", [0, 7])
def test_values_match_their_definitions(awkward_table, delay_days):
    # One payment in seven becomes a refund, and one in seven a spike.
    table = awkward_table.assign(
        amount=awkward_table["amount"] * np.resize([1, 1, -1, 1, 9, 1, 1], len(awkward_table))
    )
    features, expected = behaviour_features(table, delay_days), by_definition(table, delay_days)
    assert (expected != 0).any().all()
    assert_frame_equal(features.iloc[:, 15:], expected, rtol=1e-9)
    assert_frame_equal(features.iloc[:, :15], baseline_features(table, delay_days))


def test_scenario_is_never_read_and_the_input_is_left_alone(small_world):
    table = small_world.head(20_000).copy()
    assert_frame_equal(
        behaviour_features(table), behaviour_features(table.drop(columns="scenario"))
    )
    assert_frame_equal(table, small_world.head(20_000))


def test_without_terminals_the_card_features_remain(small_world):
    table = small_world.head(20_000)
    features = behaviour_features(table.drop(columns="terminal"))
    assert features.shape[1] == 12
    assert_frame_equal(features, behaviour_features(table)[features.columns])


def test_a_missing_terminal_has_no_run(small_world):
    features = behaviour_features(small_world.head(20_000).assign(terminal=None))
    assert not features.filter(like="run_").to_numpy().any()


@pytest.mark.parametrize("label", [0, 1, np.nan])
@pytest.mark.parametrize("size", [1, 3000])
def test_one_kind_of_label_still_gives_finite_features(small_world, label, size):
    features = behaviour_features(small_world.head(size).assign(fraud=label), delay_days=1)
    assert np.isfinite(features.to_numpy()).all()


def test_the_oracle_matches_its_definition(awkward_table):
    fraud = awkward_table["fraud"].fillna(0).to_numpy(dtype=int)
    table = awkward_table.assign(scenario=fraud * np.resize([1, 2, 2, 3], len(fraud)))
    hits = list(table[table["scenario"] == 2].itertuples())

    def reported(row):
        ages = [row.time - hit.time for hit in hits if hit.terminal == row.terminal]
        return any(7 <= age.days < 28 for age in ages)

    expected = [reported(r) if r.scenario == 2 else r.scenario > 0 for r in table.itertuples()]
    scores = ceiling_scores(table)
    assert scores.tolist() == expected
    assert scores.index.equals(table.index)
    assert not ceiling_scores(table, delay_days=30)[table["scenario"].to_numpy() == 2].any()


def test_the_new_features_bring_the_detector_near_the_ceiling(small_world):
    cv = PrequentialSplit("2018-05-13", n_folds=1)
    new, old = (
        predict_folds(best_detector(), make(small_world), small_world, cv)
        for make in (behaviour_features, baseline_features)
    )
    oracle = new.assign(score=ceiling_scores(small_world))
    new_ap, old_ap, ceiling = (score_folds(rows)["AP"].mean() for rows in (new, old, oracle))
    assert new_ap > old_ap + 0.03
    assert new_ap > 0.95 * ceiling


def test_bad_input_is_refused(small_world):
    with pytest.raises(ValueError, match="no 'fraud' column"):
        behaviour_features(small_world.drop(columns=["fraud", "terminal"]))
    with pytest.raises(ValueError, match="no 'scenario' column"):
        ceiling_scores(small_world.drop(columns="scenario"))
    for function in (behaviour_features, ceiling_scores):
        with pytest.raises(ValueError, match="delay_days"):
            function(small_world, delay_days=-1)
