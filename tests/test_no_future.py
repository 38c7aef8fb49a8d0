"""No feature may depend on a later row, or on a label that has not yet arrived."""

import numpy as np
import pandas as pd
import pytest

from fraudbook import baseline_features, behaviour_features
from tests.test_general_features import general, with_other_columns


def general_features(table, delay_days=7):
    return general(table, delay_days)


pytestmark = pytest.mark.parametrize(
    "describe", [baseline_features, behaviour_features, general_features]
)


@pytest.fixture
def table(awkward_table):
    return with_other_columns(awkward_table)


def with_reports(table):
    """Report each fraud after a wait that often ends exactly at another payment's time."""
    hours = np.random.default_rng(0).integers(1, 40, len(table)) * 12
    reported = table["time"] + pd.to_timedelta(hours, unit="h").to_numpy()
    return table.assign(reported=reported.where((table["fraud"].astype(float) == 1).to_numpy()))


@pytest.mark.parametrize("dated", [False, True])
def test_dropping_later_rows_changes_nothing(describe, table, dated):
    table = with_reports(table) if dated else table
    whole = describe(table)
    for stop in np.random.default_rng(0).integers(1, len(table), size=3):
        early = describe(table.iloc[:stop])
        pd.testing.assert_frame_equal(early, whole.iloc[:stop], check_exact=True)


@pytest.mark.parametrize("delay", [0, 3, 7])
def test_flipping_labels_inside_the_delay_changes_nothing(describe, table, delay):
    times, labels = table["time"], table["fraud"]
    whole = describe(table, delay)
    for now in times.sample(2, random_state=delay):
        pending = ((times > now - pd.Timedelta(days=delay)) | (times == now)).to_numpy()
        flipped = table.assign(fraud=np.where(pending, 1 - labels, labels).astype(float))
        past = (times <= now).to_numpy()
        pd.testing.assert_frame_equal(describe(flipped, delay)[past], whole[past], check_exact=True)


@pytest.mark.parametrize("delay", [0, 7])
def test_a_fraud_is_like_any_genuine_payment_until_it_is_reported(describe, table, delay):
    table = with_reports(table)
    whole = describe(table, delay)
    for now in table["time"].sample(2, random_state=delay):
        later = (table["reported"] > now).to_numpy()
        then = table.assign(
            fraud=table["fraud"].mask(later, 0), reported=table["reported"].mask(later)
        )
        past = (table["time"] <= now).to_numpy()
        pd.testing.assert_frame_equal(describe(then, delay)[past], whole[past], rtol=1e-9)


def test_labels_that_have_arrived_do_matter(describe, table):
    whole = describe(table)
    assert not describe(table.assign(fraud=1 - table["fraud"])).equals(whole)
    assert not describe(with_reports(table)).equals(whole)
    assert not describe(with_reports(table)).equals(describe(table.assign(fraud=0)))
