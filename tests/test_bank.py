"""Each property that the book states of the bank, at its default size."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_auc_score

from fraudbook import BANK_SCENARIOS, bank_world, simulate_bank
from fraudbook.simulator.bank.world import N_SHARED_DEVICES, RESALE

DAY = pd.Timedelta(days=1)


@pytest.fixture(scope="module", params=[0, 1])
def bank(request):
    return bank_world(request.param)


@pytest.fixture(scope="module")
def rows(bank):
    return bank.transactions.join(bank.truth)


@pytest.fixture(scope="module")
def stories(rows):
    """The rows of each story, with the minutes since the holder's last payment."""
    wait = rows.groupby("holder")["time"].diff() / pd.Timedelta(minutes=1)
    return dict(list(rows.assign(wait=wait).groupby("story", observed=True)))


def test_a_seed_fixes_the_world():
    first, again, other = (simulate_bank(seed, n_cards=200, n_days=40) for seed in (3, 3, 4))
    pd.testing.assert_frame_equal(first, again)
    assert not first["amount"][:100].equals(other["amount"][:100])


@pytest.mark.parametrize("seed", range(5))
def test_the_smallest_world_is_a_whole_table(seed):
    table = simulate_bank(seed, n_cards=10, n_merchants=500, n_days=7, start="2020-02-27")
    assert table["time"].between("2020-02-27", "2020-03-05").all()
    assert table.drop(columns=["device", "reported"]).notna().all(axis=None)


@pytest.mark.parametrize("wrong", [{"n_cards": 0}, {"n_days": 2.5}, {"start": "01/02/2024"}])
def test_a_bad_size_is_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        simulate_bank(**wrong)


def test_about_a_million_payments_over_nine_months(rows):
    assert 0.9e6 < len(rows) < 1.2e6 and rows["time"].dt.to_period("M").nunique() == 9
    assert 0.003 < rows["fraud"].mean() < 0.006
    assert rows["id"].is_unique and rows["time"].is_monotonic_increasing
    assert set(rows["scenario"]) == set(BANK_SCENARIOS)


def test_the_device_is_missing_in_person(rows):
    assert set(rows["channel"]) == {"in person", "online"}
    assert rows["device"].isna().equals(rows["channel"] == "in person")


def test_amounts_and_merchants_have_long_tails(rows):
    assert rows["amount"].quantile(0.999) > 20 * rows["amount"].median()
    sizes = rows["terminal"].value_counts()
    assert sizes.iloc[: len(sizes) // 10].sum() > 0.45 * len(rows)


def test_cards_open_and_close(bank, rows):
    life = rows.groupby("holder")["time"].agg(["min", "max"]).join(bank.holders)
    assert (life["min"] >= life["opened"]).all() and (life["max"] <= life["closed"]).all()
    assert (life["min"] > "2024-06-01").mean() > 0.1 and (life["max"] < "2024-11-01").mean() > 0.04


def test_a_reported_card_is_never_used_again(rows):
    thefts = rows[(rows["fraud"] == 1) & (rows["story"] != "false dispute")]
    blocked = thefts.groupby("card")["reported"].min()
    assert (rows.groupby("card")["time"].max()[blocked.index] <= blocked).all()
    assert rows.groupby("card")["holder"].nunique().max() == 1


def test_reports_come_late_or_never(rows):
    frauds = rows[rows["scenario"] > 0]
    waits = ((frauds["reported"] - frauds["time"]) / DAY).dropna()
    assert waits.min() > 0 and 9 < waits.median() < 12 and 0.01 < (waits > 60).mean() < 0.08
    assert (frauds["fraud"] == 0).mean() == pytest.approx(1 / 7, abs=0.035)
    assert rows["reported"].notna().equals(rows["fraud"] == 1)
    assert not rows.loc[rows["scenario"] == 0, "fraud"].any()


def test_no_single_column_or_threshold_gives_fraud_away(rows):
    fraud = rows["scenario"] > 0
    for values in (rows["amount"], -rows["amount"], rows["id"]):
        precision, recall, _ = precision_recall_curve(fraud, values)
        assert precision[recall > 0.02].max() < 0.2
    for key in (rows["time"].dt.hour, rows["category"], rows["channel"], rows["country"]):
        assert fraud.groupby(key, observed=True).mean().max() < 0.1
    rates = fraud.groupby(rows["terminal"]).transform("mean")
    assert average_precision_score(fraud, rates) < 0.35, "even with the answers"
    online = rows.dropna(subset="device")
    names = online["device"].str[1:].astype(int)
    assert roc_auc_score(online["scenario"] > 0, names) == pytest.approx(0.5, abs=0.06)


def test_a_spree_is_fast_and_unusual_and_so_are_its_look_alikes(stories):
    everyday = stories["everyday"]
    for story in ("spree", "shopping day"):
        assert stories[story]["wait"].median() < 60 < everyday["wait"].median() / 5
        resale = stories[story]["category"].isin(RESALE).mean()
        assert resale > 2 * everyday["category"].isin(RESALE).mean()
    assert 0.1 < (stories["spree"]["country"] != "BE").mean() < 0.4
    assert (stories["trip"]["country"] != "BE").all()
    assert min(len(stories["trip"]), len(stories["shopping day"])) > 10 * len(stories["spree"])


def test_card_testing_is_small_payments_and_then_a_large_one(stories):
    attacks = stories["card testing"]
    last = ~attacks["episode"].duplicated(keep="last")
    assert attacks.loc[~last, "amount"].median() < 3 < 100 < attacks.loc[last, "amount"].median()
    for story in ("card testing", "subscription"):
        assert (stories[story]["channel"] == "online").all()
    assert (stories["subscription"]["amount"] < 3).sum() > 2 * (~last).sum()


def test_rings_share_devices_and_so_do_honest_people(stories):
    ring, honest = (stories[s].groupby("device")["holder"].nunique() for s in ("ring", "everyday"))
    assert ring.median() >= 4 and (honest >= 2).sum() > 10 * len(ring)
    assert (honest >= ring.median()).sum() >= N_SHARED_DEVICES, "public computers"
    first_use = stories["everyday"].groupby("device")["time"].agg(["min", "size"])
    assert ((first_use["min"] > "2024-07-01") & (first_use["size"] > 10)).sum() > 200, "new phones"


def test_a_breach_robs_its_customers_elsewhere_weeks_later(bank, rows, stories):
    robbed = stories["breach"]
    assert (robbed["terminal"] != robbed["source"]).all()
    visits = rows.merge(bank.breaches).query("start <= time <= end")
    pairs = robbed.merge(visits, left_on=["holder", "source"], right_on=["holder", "terminal"])
    assert set(pairs.loc[pairs["time_x"] - pairs["end"] >= 7 * DAY, "id_x"]) == set(robbed["id"])
    customers = rows.groupby("terminal")["holder"].nunique()
    assert not customers.nlargest(5).index.isin(bank.breaches["terminal"]).any()
    victims = rows[rows["holder"].isin(robbed["holder"])].groupby("terminal")["holder"].nunique()
    assert victims.idxmax() not in set(bank.breaches["terminal"]), "a popular merchant hides it"


def test_nothing_gives_a_false_dispute_away(rows):
    honest = rows[rows["scenario"].isin([0, 5])]
    for values in (honest["amount"], honest["time"].dt.hour, honest["channel"] == "online"):
        assert roc_auc_score(honest["fraud"], values) == pytest.approx(0.5, abs=0.05)


def test_the_new_scheme_comes_late_beside_a_sales_season(rows, stories):
    scheme, sales = stories["new scheme"], stories["sales season"]
    assert pd.Timestamp("2024-10-30") < scheme["time"].min() < sales["time"].min()
    assert len(sales) > 10 * len(scheme)
    own = rows[rows["scenario"] == 0][["holder", "device"]].drop_duplicates()
    assert len(scheme.merge(own)) > 0.8 * len(scheme), "no new device gives it away"
    assert np.mean(scheme["wait"] < 60) < 0.2, "nor does speed"
