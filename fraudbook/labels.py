"""When each label arrives. Every feature, fold and fit takes its answer from here."""

import numpy as np
import pandas as pd

from fraudbook.table import as_floats, as_times, calendar_days, check_table, instants, refuse_rows

DAY = np.timedelta64(1, "D")
MOSTLY = 0.8


def label_columns(transactions: pd.DataFrame, delay_days: int) -> dict[str, np.ndarray]:
    """Return each payment's final `fraud` label and its `arrival`, on the clock of `instants`.

    A label arrives when its payment is `delay_days` old, but a fraud with a `reported` time
    arrives then. In a table with that column, a payment with no report is genuine.
    """
    check_table(transactions, "time", "fraud")
    labels, times = as_floats(transactions["fraud"]), instants(transactions["time"])
    arrival = times + delay_days * DAY
    if "reported" in transactions:
        reports = report_times(transactions)
        labels = np.where(np.isnan(labels), ~np.isnat(reports), labels)
        dated = (labels == 1) & ~np.isnat(reports)
        refuse_rows(dated & (reports < times), "'reported' is earlier than 'time'")
        # Rounding down to the unit of the times would bring a report forward.
        arrival[dated] = reports[dated]
        arrival.view(np.int64)[dated & (arrival < reports)] += 1
    return {"fraud": labels, "arrival": arrival}


def known_labels(
    transactions: pd.DataFrame, now: str | pd.Timestamp, delay_days: int = 7
) -> pd.Series:
    """Return the labels as they stood at `now`: 1, 0, or NaN where none had arrived.

    A fraud is known from its `reported` time. Until then it passes for genuine once it is
    `delay_days` old, like any other payment. A report at midnight is taken as a date, and counts
    from the end of that day. With no `reported`, every label arrives after `delay_days`.

    >>> time = pd.to_datetime(["2024-01-01", "2024-01-01", "2024-01-09"])
    >>> reported = pd.to_datetime(["2024-01-05", "2024-02-01", None])
    >>> table = pd.DataFrame({"time": time, "fraud": [1, 1, 0], "reported": reported})
    >>> known_labels(table, "2024-01-10").tolist()
    [1.0, 0.0, nan]
    """
    columns = label_columns(transactions, delay_days)
    moment = _on_clock(
        pd.Series([pd.to_datetime(now, format="ISO8601")], name="now"), transactions
    )[0]
    settled = instants(transactions["time"]) + delay_days * DAY <= moment
    labels = np.where(columns["arrival"] <= moment, columns["fraud"], np.where(settled, 0, np.nan))
    return pd.Series(labels, index=transactions.index, name="fraud")


def report_days(transactions: pd.DataFrame) -> np.ndarray:
    """Return the date of each fraud's report by the payments' clock, or NaT where there is none."""
    arrival = pd.Series(label_columns(transactions, 0)["arrival"])
    if zone := as_times(transactions["time"]).dt.tz:
        arrival = arrival.dt.tz_localize("UTC").dt.tz_convert(zone).dt.tz_localize(None)
    # Only a report on the day before can arrive at midnight.
    days = (arrival.to_numpy() - np.timedelta64(1, "us")).astype("datetime64[D]")
    return np.where(transactions["reported"].notna(), days, np.datetime64("NaT", "D"))


def last_reported_day(transactions: pd.DataFrame, delay_days: int) -> np.datetime64:
    """Return the last day whose frauds are mostly in, going by the latest payment or report."""
    days, reports = calendar_days(transactions), report_days(transactions)
    dated = ~np.isnat(reports) & (as_floats(transactions["fraud"]) != 0)
    today, wait = np.append(reports[dated], days.max()).max(), 0
    if dated.any():
        shares = share_reported((reports - days)[dated] // DAY, (today - days[dated]) // DAY)
        wait = int(np.argmax(shares >= MOSTLY))
    return today - max(wait, delay_days) * DAY


def share_reported(waits: np.ndarray, ages: np.ndarray) -> np.ndarray:
    """Estimate the share of frauds reported within 0, 1, 2... days, from those reported so far.

    A young fraud is seen only if its wait was short, so each wait is set against the frauds old
    enough to have shown it. That is Lynden-Bell's estimator. Its last value is 1.
    """
    size = waits.max() + 1
    reports = np.bincount(waits)
    too_young = np.cumsum(np.bincount(np.maximum(ages, waits) + 1, minlength=size))[:size]
    # The extra one keeps a lone late report from implying that none is ever early.
    sooner = 1 - reports / (np.cumsum(reports) - too_young + 1)
    shares = np.append(np.cumprod(sooner[:0:-1])[::-1], 1)
    return shares * (np.arange(size) >= waits.min())


def report_times(transactions: pd.DataFrame) -> np.ndarray:
    """Check the `reported` column, and return the instants from which its reports count."""
    reported = transactions["reported"]
    if isinstance(reported, pd.DataFrame):
        raise ValueError("The table has more than one 'reported' column.")
    if reported.isna().all():  # an empty column may be of any type
        return np.full(len(reported), np.datetime64("NaT", "s"))
    if reported.dtype.kind != "M":
        raise ValueError(f"'reported' holds {reported.dtype}. Convert it with pandas.to_datetime.")
    reported = as_times(reported)
    clock = reported.dt.tz_localize(None).to_numpy()
    # A date alone says only that the report had come by the end of that day.
    return _on_clock(reported, transactions) + (clock == clock.astype("datetime64[D]")) * DAY


def _on_clock(times: pd.Series, transactions: pd.DataFrame) -> np.ndarray:
    """Return instants. Times with no zone are read on the payments' clock, as late as can be."""
    zone = as_times(transactions["time"]).dt.tz
    if times.dt.tz is None:
        later = np.zeros(len(times), dtype=bool)
        return instants(times.dt.tz_localize(zone, ambiguous=later, nonexistent="shift_forward"))
    if zone is None:
        raise ValueError(f"{times.name!r} has a time zone and 'time' has none. Give both one.")
    return instants(times)
