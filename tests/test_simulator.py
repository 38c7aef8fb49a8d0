import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from fraudbook import simulate_transactions
from fraudbook.simulator import simulate_world


def test_the_default_world_resembles_the_handbooks():
    table = simulate_transactions()
    assert 1_720_000 <= len(table) <= 1_830_000
    assert 0.0075 <= table["fraud"].mean() <= 0.0093
    shares = table.loc[table["fraud"] == 1, "scenario"].value_counts(normalize=True).sort_index()
    np.testing.assert_allclose(shares, np.array([973, 9077, 4631]) / 14_681, atol=0.03)
    # A world's mean amount is the luck of its 5,000 cards, so compare each card with its own.
    untouched = table[table["scenario"] != 3]
    usual = simulate_world()[0].loc[untouched["card"], "mean_amount"].to_numpy()
    redrawn_normal_mean = 1 + norm.pdf(2) / 2
    assert (untouched["amount"] / usual).mean() == pytest.approx(redrawn_normal_mean, abs=0.002)
    assert (table["time"].dt.hour < 7).mean() == pytest.approx(0.174, abs=0.003)


def test_the_seed_alone_decides_the_world():
    first, again, other = (simulate_transactions(50, 500, 5, seed=seed) for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


def test_payments_follow_the_rules(small_world):
    cards, terminals = simulate_world(500, 1000)
    here = cards.loc[small_world["card"], ["x", "y"]].to_numpy()
    there = terminals.loc[small_world["terminal"]].to_numpy()
    assert np.linalg.norm(here - there, axis=1).max() <= 5
    assert small_world["time"].is_monotonic_increasing
    assert small_world["time"].dt.normalize().nunique() == 70
    assert small_world["amount"].min() >= 0
    assert small_world["amount"].equals(small_world["amount"].round(2))
    assert (small_world["fraud"] == (small_world["scenario"] > 0)).all()
    unexplained = small_world[small_world["scenario"] <= 1]
    assert (unexplained["fraud"] == (unexplained["amount"] > 220)).all()


def test_compromises_last_as_long_as_they_should(small_world):
    for scenario, target, days in [(2, "terminal", 28), (3, "card", 14)]:
        times = small_world[small_world["scenario"] == scenario].groupby(target)["time"]
        spans = (times.max() - times.min()) / pd.Timedelta(days=1)
        # A few are hit twice, so look just below the longest.
        assert days / 2 < spans.quantile(0.6) < days


def test_stolen_cards_spend_five_times_as_much(small_world):
    stolen = small_world[small_world["scenario"] == 3]
    usual = simulate_world(500, 1000)[0].loc[stolen["card"], "mean_amount"].to_numpy()
    assert (stolen["amount"] / usual).mean() == pytest.approx(5, abs=0.3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n_cards": 0}, "n_cards"),
        ({"n_terminals": 2.5}, "n_terminals"),
        ({"n_days": -1}, "n_days"),
        ({"start": "01/04/2018"}, "start must be a whole day"),
        ({"n_cards": 1, "n_terminals": 1}, "no payments"),
    ],
)
def test_bad_arguments_name_their_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        simulate_transactions(**arguments)


@pytest.mark.parametrize(
    ("seed", "digest"), [(0, 7935533653414), (1, 7656147814316), (7, 7056838876769)]
)
def test_the_simulator_gives_the_rows_of_the_first_edition(seed, digest):
    table = simulate_transactions(n_cards=1200, n_terminals=2000, n_days=20, seed=seed)
    whole = table.assign(time=table["time"].dt.second, amount=(table["amount"] * 100).round())
    assert whole.astype("int64").mul(table.index + 1, axis=0).sum().sum() == digest
