import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from fraudbook import baseline_features, behaviour_features
from fraudbook.features import batches

DAY = pd.Timedelta(days=1)


def brute_force(table, delay):
    """The definitions, one row at a time."""
    labels = table["fraud"].to_numpy(dtype=float, na_value=np.nan)
    amounts, cards, terminals = (table[name].to_numpy() for name in ("amount", "card", "terminal"))
    days = np.array([(time - table["time"].min()).total_seconds() for time in table["time"]])
    sequence = np.asarray(table.get("sequence", np.zeros(len(table))))
    rows = []
    for row, time in enumerate(table["time"]):
        age = (days[row] - days) / 86_400
        values = [amounts[row], time.day_name() in ("Saturday", "Sunday"), time.hour < 7]
        smaller = (sequence == sequence[row]) & (amounts < amounts[row]) & (time.second > 0)
        earlier = (age > 0) | ((age == 0) & ((sequence < sequence[row]) | smaller))
        so_far = (cards == cards[row]) & (earlier | (np.arange(len(table)) == row))
        for width in (1, 7, 30):
            window = amounts[so_far & (age < width)]
            values += [len(window), window.mean()]
        reported = (terminals == terminals[row]) & (age >= delay) & (age > 0)
        for width in (1, 7, 30):
            window = labels[reported & (age < delay + width)]
            known = window[~np.isnan(window)]
            values += [len(window), known.mean() if len(known) else 0]
        rows.append(values)
    return np.array(rows, dtype=float)


@pytest.mark.parametrize("delay", [0, 1, 7])
def test_features_equal_their_definitions(awkward_table, delay):
    features = baseline_features(awkward_table, delay)
    assert features.index.equals(awkward_table.index)
    np.testing.assert_allclose(features, brute_force(awkward_table, delay), rtol=0, atol=1e-9)


def test_the_columns_come_in_the_documented_order(small_world):
    card = [f"card_{kind}_{w}d" for w in (1, 7, 30) for kind in ("count", "mean")]
    terminal = [f"terminal_{kind}_{w}d" for w in (1, 7, 30) for kind in ("count", "risk")]
    table = small_world.head(50)
    assert list(baseline_features(table)) == ["amount", "weekend", "night", *card, *terminal]
    bare = table[["time", "card", "amount"]]
    assert baseline_features(bare).equals(baseline_features(table).iloc[:, :9])


@pytest.mark.parametrize("describe", [baseline_features, behaviour_features])
def test_batches_change_nothing(describe, awkward_table, monkeypatch):
    table = awkward_table.assign(terminal=awkward_table["terminal"].mask(np.arange(120) % 7 == 0))
    whole = describe(table)
    monkeypatch.setattr(batches, "BATCH_ROWS", 25)
    assert describe(table).equals(whole)


def test_the_input_is_left_alone(awkward_table):
    before = awkward_table.copy()
    features = baseline_features(awkward_table)
    features.iloc[:, 0] = -1.0
    assert awkward_table.equals(before)


def test_rows_with_no_terminal_share_no_history():
    times = pd.Timestamp("2018-04-01") + DAY * np.arange(3)
    table = pd.DataFrame({"time": times, "card": 1, "terminal": None, "amount": 1.0, "fraud": 1})
    assert not baseline_features(table, 1).filter(like="terminal").any(axis=None)


def test_a_label_from_earlier_in_the_same_second_is_not_used():
    times = pd.to_datetime(["2018-04-01 10:00:00.2", "2018-04-01 10:00:00.7"])
    table = pd.DataFrame({"time": times, "card": 1, "terminal": 1, "amount": 1.0, "fraud": 1})
    assert baseline_features(table, 0)["terminal_risk_1d"].tolist() == [0, 0]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t.drop(columns="card"), "no 'card' column. It has: time, terminal"),
        (lambda t: t.drop(columns="fraud"), "no 'fraud' column"),
        (lambda t: t.assign(time=t["time"].astype(str)), "pandas.to_datetime"),
        (lambda t: t.assign(time=t["time"].mask(t.index == 2)), "'time' is missing.*position 2"),
        (lambda t: t.assign(amount=np.inf), "'amount' is missing or infinite"),
        (lambda t: t.assign(amount="12"), "'amount' must hold numbers"),
        (lambda t: t.assign(fraud=2), "'fraud' is not 0, 1 or missing"),
        (lambda t: t.head(0), "no rows"),
        (lambda t: t.to_numpy(), "pandas.DataFrame, not numpy.ndarray"),
        (pa.table, r"not pyarrow.Table. Pass table.to_pandas\(\)"),
        (lambda t: t.assign(sequence="9"), "'sequence' must hold numbers"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(small_world, spoil, message):
    with pytest.raises(ValueError, match=message):
        baseline_features(spoil(small_world.head(20)))


@pytest.mark.parametrize("delay", [-1, 1.5, "7"])
def test_a_bad_delay_is_refused(small_world, delay):
    with pytest.raises(ValueError, match="delay_days must be a whole number"):
        baseline_features(small_world.head(20), delay)
