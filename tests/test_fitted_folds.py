import numpy as np
import pandas as pd
import pytest

from fraudbook.fitted_folds import backtest_folds, fit_folds


def steady(n_days, frauds_a_day=2):
    """Twenty payments a day, each on a card of its own."""
    row = np.arange(n_days * 20)
    time = pd.Timestamp("2024-01-01") + pd.to_timedelta(row // 20, unit="D")
    return pd.DataFrame({"time": time, "card": row, "fraud": (row % 20 < frauds_a_day) * 1.0})


@pytest.mark.parametrize("delay", [0, 7, 30])
def test_the_days_asked_for_are_just_enough(delay):
    needed = 21 + 2 * delay
    validation, test = fit_folds(steady(needed), delay)
    assert validation.start == "2024-01-01"
    assert (
        test.periods()["test from"].min() - validation.periods()["test to"].max()
    ).days == delay + 1
    with pytest.raises(ValueError, match=f"{needed} days are needed.*has {needed - 1}"):
        fit_folds(steady(needed - 1), delay)


def test_a_long_table_gets_its_latest_weeks():
    table = steady(200)
    validation, test = fit_folds(table)
    assert (validation.n_folds, test.n_folds, test.test_days) == (3, 6, 7)
    assert test.periods()["test to"].max() == table["time"].max()


def test_rare_fraud_lengthens_the_periods():
    assert fit_folds(steady(200, frauds_a_day=1))[1].test_days == 14


def test_days_on_which_only_frauds_are_labelled_stay_out():
    table = steady(60)
    table.loc[(table["time"] > "2024-02-19") & (table["fraud"] == 0), "fraud"] = np.nan
    assert fit_folds(table)[1].periods()["test to"].max() == pd.Timestamp("2024-02-19")


def test_a_quiet_day_with_one_reported_fraud_has_not_settled():
    table = steady(60)
    table.loc[table["time"] > "2024-02-19", "fraud"] = np.nan
    table.loc[len(table)] = [pd.Timestamp("2024-03-01"), -1, 1.0]
    assert fit_folds(table)[1].periods()["test to"].max() == pd.Timestamp("2024-02-19")


def test_a_table_that_labels_only_its_frauds_is_told_so():
    with pytest.raises(ValueError, match="write 0 where"):
        fit_folds(steady(60).replace({"fraud": {0.0: np.nan}}))


@pytest.mark.parametrize(("frauds_a_day", "total"), [(0, 0), (1, 35), (20, 700)])
def test_too_few_of_a_class(frauds_a_day, total):
    with pytest.raises(ValueError, match=f"each need 10 frauds.*has {total} frauds"):
        fit_folds(steady(35, frauds_a_day))


def with_strays(table, date, n_rows=1, fraud=0.0):
    strays = pd.DataFrame({"time": pd.Timestamp(date), "card": -1, "fraud": [fraud] * n_rows})
    return pd.concat([table, strays])


@pytest.mark.parametrize(
    ("date", "n_rows"),
    [
        ("2023-12-01", 1),
        ("2023-12-28", 1),
        ("1970-01-01", 1),
        ("1970-01-01", 99),
        ("2024-09-01", 1),
    ],
)
@pytest.mark.parametrize("fraud", [0.0, 1.0])
def test_stray_dates_leave_the_folds_on_the_good_days(date, n_rows, fraud):
    assert fit_folds(with_strays(steady(70), date, n_rows, fraud)) == fit_folds(steady(70))


def test_after_a_missing_month_the_later_days_are_used():
    table = steady(150)
    test = fit_folds(table[~table["time"].between("2024-03-15", "2024-04-15")])[1]
    assert test.periods()["test to"].max() == table["time"].max()


def test_too_few_good_days_names_the_stray_dates():
    with pytest.raises(ValueError, match=r"has 20\..*1 payment.*stray dates, from 1970-01-01"):
        fit_folds(with_strays(steady(20), "1970-01-01"))


@pytest.mark.parametrize(
    ("n_days", "frauds_a_day", "folds", "days"),
    [(200, 3, 3, 14), (400, 1, 3, 35), (70, 3, 3, 7), (30, 3, 1, 7), (13, 3, 1, 3)],
)
def test_a_backtest_takes_what_the_table_allows(n_days, frauds_a_day, folds, days):
    table = steady(n_days, frauds_a_day)
    split = backtest_folds(table)
    assert (split.n_folds, split.test_days) == (folds, days)
    assert split.periods()["test to"].max() == table["time"].max()


def test_a_backtest_reaches_across_a_hole_but_not_to_a_stray_year():
    table = steady(150, 3)
    table = table[~table["time"].between("2024-05-01", "2024-05-09")]
    strays = steady(1).assign(time=pd.Timestamp("2031-01-01"))
    assert backtest_folds(pd.concat([table, strays])) == backtest_folds(steady(150, 3))


@pytest.mark.parametrize(
    ("table", "remedy"),
    [(steady(8), "Export more days"), (steady(60).replace({"fraud": {0: np.nan}}), "write 0")],
)
def test_a_table_too_poor_for_a_backtest_gets_a_remedy(table, remedy):
    with pytest.raises(ValueError, match=remedy):
        backtest_folds(table)
