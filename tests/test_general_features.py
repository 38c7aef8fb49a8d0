"""The general features against their definitions, worked out one payment at a time."""

import numpy as np
import pandas as pd
import pytest

from fraudbook.detector.prepared import PreparedHistory, with_ids
from fraudbook.features import batches
from fraudbook.features.columns import Column, Recipe, fingerprints

COLUMNS = (
    Column("terminal", "identifier"),
    Column("device", "identifier"),
    Column("kind", "category", levels=tuple(fingerprints(pd.Series(["a", "b"])).tolist())),
    Column("distance", "number", as_is=True),
    Column("opened", "date", as_is=True),
)
DAY = pd.Timedelta(days=1)


def with_other_columns(table):
    rng = np.random.default_rng(1)
    return table.assign(
        device=rng.choice(["D1", "D2", "D3", None], len(table)),
        kind=rng.choice(["a", "b", "rare", None], len(table)),
        distance=rng.choice([-2.5, 0, 7, 900, np.nan], len(table)),
        opened=pd.Timestamp("2017-01-01"),
    )


def general(table, delay_days=7):
    zone = table["time"].dt.tz
    recipe = Recipe(COLUMNS, delay_days, 20, zone and str(zone), "reported" in table)
    return PreparedHistory(recipe).add(table)._describe(with_ids(table, recipe))


def by_definition(table, row):
    """Return some features of each family, for a delay of 7 days and a memory of 20."""
    age = (row["time"] - table["time"]) / DAY
    past = table.assign(age=age, known=table["reported"] <= row["time"])[(age > 0) & (age < 27)]
    card, terminal = (past[past[name] == row[name]] for name in ("card", "terminal"))
    usual = card.loc[(card["age"] >= 7) & ~card["known"], "amount"].mean()
    settled = terminal[terminal["age"] >= 7]
    sizes = np.arcsinh(card["distance"])
    found = {
        "amount.ratio": row["amount"] / usual,
        "time.hour": row["time"].hour + row["time"].minute / 60 + row["time"].second / 3600,
        "time.weekday": row["time"].day_of_week,
        "card.count": len(card),
        "card.count_6h": (card["age"] < 0.25).sum(),
        "card.spent_2d": card.loc[card["age"] < 2, "amount"].sum(),
        "card.age": card["age"].max(),
        "card.since_last": card["age"].min(),
        "card.last_amount": card["amount"].iloc[-1] if len(card) else np.nan,
        "card.frauds": card["known"].sum(),
        "terminal.share": (card["terminal"] == row["terminal"]).mean(),
        "terminal.count_1d": (terminal["age"] < 1).sum(),
        "terminal.other_cards": len(set(terminal["card"]) - {row["card"]}),
        "terminal.frauds": terminal["known"].sum(),
        "terminal.risk": terminal["known"].sum()
        / (((terminal["age"] >= 7) | terminal["known"]).sum() + 1),
        "terminal.run": settled["known"][::-1].cumprod().sum(),
        "distance": row["distance"],
        "distance.from_usual": np.arcsinh(row["distance"]) - sizes.mean(),
        "opened": (row["time"] - row["opened"]) / DAY,
        "kind": {"a": 1, "b": 2, "rare": 0}.get(row["kind"], np.nan),
    }
    device, kind = (past[past[name] == row[name]] for name in ("device", "kind"))
    found["device.count"] = len(device) if pd.notna(row["device"]) else np.nan
    found["device.since_last"] = device["age"].min()
    found["kind.count_1d"] = (kind["age"] < 1).sum() if pd.notna(row["kind"]) else np.nan
    return found


@pytest.fixture(params=range(2))
def table(request):
    rng, size = np.random.default_rng(request.param), 150
    seconds = np.sort(rng.choice(45 * 86_400, size, replace=False))
    time = pd.Series(pd.Timestamp("2024-01-01") + pd.to_timedelta(seconds, unit="s"))
    fraud = rng.random(size) < 0.5
    columns = {
        "time": time,
        "card": rng.integers(5, size=size),
        "terminal": rng.integers(3, size=size),
        "amount": rng.gamma(2, 30, size).round(2),
        "fraud": fraud.astype(int),
        "reported": (time + pd.to_timedelta(rng.integers(1, 300, size), unit="h")).where(fraud),
    }
    return with_other_columns(pd.DataFrame(columns))


def test_the_features_are_what_their_words_say(table):
    expected = pd.DataFrame([by_definition(table, row) for _, row in table.iterrows()])
    found = general(table)[expected.columns]
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-5, atol=1e-5)


def test_every_feature_is_filled_in_somewhere(table):
    assert general(table).notna().any().all()


def test_neither_row_order_nor_batches_change_a_bit(awkward_table, monkeypatch):
    table = with_other_columns(awkward_table)
    whole, order = general(table), np.random.default_rng(0).permutation(len(table))
    monkeypatch.setattr(batches, "BATCH_ROWS", 70)
    np.testing.assert_array_equal(general(table.iloc[order]), whole.iloc[order])
