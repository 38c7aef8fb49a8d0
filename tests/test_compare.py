"""`compare` finds few winners between equals, however the frauds cluster, and finds real ones."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from fraudbook import compare

TRIALS = 60


def score(rng, rows, skill, shared=()):
    """Return skill times the label plus noise, most of which is common to the `shared` groups."""
    noise = rng.normal(size=len(rows)) * (0.3 if shared else 1)
    for name in shared:
        codes, names = pd.factorize(rows[name])
        noise += rng.normal(size=len(names))[codes] / np.sqrt(len(shared))
    return skill * rows["fraud"] + noise


def rivals(rng, rows, gain, skill=1, shared=()):
    return rows, score(rng, rows, skill, shared), score(rng, rows, skill + gain, shared)


def few_terminals(rng, gain, n_terminals, shared=()):
    rows = pd.DataFrame({"card": range(2000), "terminal": rng.integers(n_terminals, size=2000)})
    return rivals(rng, rows.assign(fraud=rng.random(2000) < 0.05), gain, 0, shared)


def one_online_shop(rng, gain, shared=()):
    online = rng.random(2000) < 0.3
    rows = pd.DataFrame({"terminal": np.where(online, -5, rng.integers(200, size=2000))})
    return rivals(
        rng, rows.assign(fraud=rng.random(2000) < np.where(online, 0.15, 0.007)), gain, 1, shared
    )


def stolen_cards(rng, gain, blank=0.0):
    rows = pd.DataFrame({"card": np.arange(3000) // 10, "terminal": rng.integers(1000, size=3000)})
    rows["terminal"] = rows["terminal"].mask(rng.random(3000) < blank)
    return rivals(rng, rows.assign(fraud=rows["card"] < 30), gain, shared=["card"])


def bad_terminals(rng, gain, n_bad):
    rows = pd.DataFrame({"card": rng.integers(700, size=2000), "terminal": np.arange(2000) // 10})
    return rivals(rng, rows.assign(fraud=rows["terminal"] < n_bad), gain, shared=["terminal"])


def cards_and_terminals(rng, gain):
    rows = pd.DataFrame(rng.integers(300, size=(3000, 2)), columns=["card", "terminal"])
    return rivals(rng, rows.assign(fraud=(rows < 15).any(axis=1)), gain, shared=list(rows))


def constant_and_noise(rng, gain):
    rows = pd.DataFrame({"fold": np.arange(6000) % 6, "fraud": rng.random(6000) < 0.05})
    return rows, 0.0, score(rng, rows, gain)


def rule_and_noisy_rule(rng, gain):
    rows = pd.DataFrame({"fold": np.arange(3000) % 3, "fraud": rng.random(3000) < 0.05})
    plain, other = (score(rng, rows, skill) > 1.5 for skill in (1.5, 1.5 + gain))
    return rows, plain, other + rng.random(3000) / 10


#: Worlds with enough separate frauds to show a large gain.
TELLING = {
    **{f"{n} terminals": partial(few_terminals, n_terminals=n) for n in (1, 2, 3, 5)},
    "stolen cards": stolen_cards,
    "stolen cards, half the terminals blank": partial(stolen_cards, blank=0.5),
    "stolen cards, all terminals blank": partial(stolen_cards, blank=1),
    "30 bad terminals": partial(bad_terminals, n_bad=30),
    "cards and terminals": cards_and_terminals,
    "a constant": constant_and_noise,
    "a yes-or-no rule": rule_and_noisy_rule,
}
WORLDS = {
    **TELLING,
    "one online shop": one_online_shop,
    "one online shop that sways the scores": partial(one_online_shop, shared=["terminal"]),
    **{f"{n} bad terminals": partial(bad_terminals, n_bad=n) for n in (1, 5)},
    "3 terminals that sway the scores": partial(few_terminals, n_terminals=3, shared=["terminal"]),
}


def verdicts(world, gain, trials):
    found = []
    for seed in range(trials):
        rows, first, second = world(np.random.default_rng(seed), gain)
        table = compare({"first": rows.assign(score=first), "second": rows.assign(score=second)})
        low, high, verdict = table.loc["second", ["gain low", "gain high", "verdict"]]
        assert (verdict == "tie") == (low <= 1e-12 and high >= -1e-12)
        found.append(verdict)
    return pd.Series(found)


@pytest.mark.parametrize("name", WORLDS)
def test_equals_give_at_most_one_false_winner_in_ten(name):
    assert (verdicts(WORLDS[name], gain=0, trials=TRIALS) != "tie").mean() <= 0.1


@pytest.mark.parametrize("name", TELLING)
def test_a_real_gain_is_found(name):
    assert (verdicts(TELLING[name], gain=2, trials=10) == "better").mean() >= 0.8


@pytest.fixture
def results():
    rows, first, second = stolen_cards(np.random.default_rng(0), gain=1)
    rows["fold"] = np.arange(len(rows)) % 3 + 1
    return {"first": rows.assign(score=first), "second": rows.assign(score=second)}


def each(results, change):
    return {name: change(rows) for name, rows in results.items()}


def test_the_table_shows_the_gain_in_the_worst_and_best_folds(results):
    first, second = (
        np.array([average_precision_score(f["fraud"], f["score"]) for _, f in rows.groupby("fold")])
        for rows in results.values()
    )
    table = compare(results)
    assert list(table)[:7] == ["AP", "low", "high", "gain", "gain low", "gain high", "verdict"]
    found = table.loc["second", ["AP", "gain", "worst fold", "best fold"]].tolist()
    gains = second - first
    assert found == pytest.approx([second.mean(), gains.mean(), gains.min(), gains.max()])


def test_groups_may_be_a_name_a_list_or_values(results):
    by_card = compare(each(results, lambda rows: rows.drop(columns="terminal")))
    bare = each(results, lambda rows: rows[["fraud", "fold", "score"]])
    cards = results["first"]["card"]
    assert compare(results, groups="card").equals(by_card)
    assert compare(bare, groups=cards.to_numpy()).equals(by_card)
    assert compare(results, groups=["card", "terminal"]).equals(compare(results))
    assert compare(bare).loc["first", "low"] > by_card.loc["first", "low"] + 0.02


def test_a_terminal_in_any_of_the_tables_counts(results):
    without = {**results, "first": results["first"].drop(columns="terminal")}
    assert compare(without).equals(compare(results))


def test_rows_with_no_label_are_left_out(results):
    pending = each(results, lambda rows: rows.assign(fraud=(rows["fraud"] * 1.0).iloc[50:]))
    expected = compare(each(results, lambda rows: rows.iloc[50:]))
    np.testing.assert_allclose(compare(pending)["AP"], expected["AP"])


def test_cards_alone_find_a_gain_at_a_bank_with_one_online_shop():
    rows, first, second = one_online_shop(np.random.default_rng(2), gain=2)
    rows["card"] = np.arange(len(rows)) // 4
    results = {"first": rows.assign(score=first), "second": rows.assign(score=second)}
    assert compare(results, groups="card").loc["second", "verdict"] == "better"


def test_folds_of_one_fraud_each_are_refused():
    rows = pd.DataFrame({"fold": np.arange(600) % 6, "fraud": np.arange(600) < 6, "score": 0.5})
    with pytest.raises(ValueError, match="fewer, longer folds"):
        compare({"model": rows})


def test_what_cannot_be_paired_is_refused(results):
    with pytest.raises(ValueError, match="'second' was scored on other rows"):
        compare({**results, "second": results["second"][::-1]})
    with pytest.raises(ValueError, match="no 'device' column"):
        compare(results, groups="device")
    with pytest.raises(ValueError, match="different indexes"):
        compare(results, groups=results["first"]["card"][::-1])
