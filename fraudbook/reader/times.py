"""What a file's times mean. The clock stays as written, since `night` and `weekend` read it."""

import re
import zoneinfo
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fraudbook.reader.cells import Column

DATE_FORMATS = ("%Y-%m-%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%b %d %Y", "%d %B %Y",
                "%B %d %Y")  # fmt: skip
OFFSET = r"Z|UTC|GMT|[+-]\d\d(?::?\d\d)?"
PARTS = (
    r"(?i)^(?P<date>[^:]*?)(?:[ T]+(?P<clock>\d\d?:\d\d(?::\d\d)?)(?:[.,](?P<fraction>\d+))?"
    rf"\pZ*(?P<half>[AP]M)? *(?P<offset>{OFFSET})?)?$"
)
#: The end of a date_format whose clock PARTS can read.
USUAL_CLOCK = re.compile(r"[ T]+%[HI]:%M(:%S)?([.,]%f)? *(%p)? *(%[zZ]|Z)?$")
#: Unix seconds and milliseconds, by the microseconds in a unit.
UNIX = {1e6: r"^([1-9]\d{8,9}(\.\d+)?|\d\.\d{9,}e\+0?[89])$", 1e3: r"^[1-9]\d{12}$"}
#: Dates packed into ten digits, which look like Unix seconds. A leading zero may have been lost.
PACKED = r"^(20[0-3]\d{m}{d}{H}|(\d\d{m}{d}|{d}{m}\d\d|{m}{d}\d\d){H}{M}|{m}{d}{H}{M}{M})$".format(
    m="(0[1-9]|1[0-2])", d=r"([0-2]\d|3[01])", H=r"([01]\d|2[0-3])", M=r"[0-5]\d"
)
NOT_A_TIME = (
    "is not a time. Write each like 2024-01-31 14:05:00, and not as a spreadsheet's day number. "
    "Other forms need a date_format, such as '%d/%m/%y' or '%Y%m%d%H%M%S'. Map separate columns "
    "like 'time': ['Date', 'Time']. Delete any row that is not a payment."
)


def read_times(
    columns: list[Column], date_format: str | None, timezone: str | None, local: bool = False
) -> pd.Series:
    """Return the times in one column, in a date and a clock, or in year, month, day and clock.

    With `local`, times that have no offset stay as they are, whatever the `timezone`.
    """
    column = columns[0]
    if len(columns) == 1 and pa.types.is_timestamp(column.cells.type):
        column.require(column.cells.is_valid(), NOT_A_TIME)
        times = column.cells.to_pandas()
    else:
        times = _from_text(_joined(columns), date_format, timezone)
    if not 1900 < times.min().year <= times.max().year < 2100:
        stand_in = "is a stand-in for a missing date. Fill it in, or delete the row."
        column.require(times.dt.year.between(1901, 2099), stand_in)
    if timezone and times.dt.tz is None and not local:
        raise ValueError(f"The times in {column.heading!r} have no offset. Leave out timezone.")
    times = times.dt.tz_convert(timezone) if timezone and times.dt.tz else times
    ticks = times.dt.as_unit("us").array.asi8
    return times.dt.as_unit("us" if (ticks % 10**6).any() else "s")


def _joined(columns: list[Column]) -> Column:
    parts = []
    for column in columns:
        if pa.types.is_large_string(column.cells.type):
            parts.append(pc.utf8_trim_whitespace(column.cells.fill_null("")))
        else:
            texts, codes = column.distinct
            parts.append(pa.chunked_array([texts], pa.large_string()).take(codes))
        column.require(pc.not_equal(parts[-1], ""), "gives no time. Fill it in, or delete the row.")
    if len(parts) == 2:  # a database may write a date as its midnight
        parts[0] = pc.replace_substring_regex(parts[0], r"[ T]0?0:00(:00(\.0+)?)?$", "")
    dash, space = pa.array(["-", " "], pa.large_string())
    if len(parts) >= 3:
        parts[:3] = [pc.binary_join_element_wise(*parts[:3], dash)]
    heading = " + ".join(column.heading for column in columns)
    cells = pc.binary_join_element_wise(*parts, space) if parts[1:] else parts[0]
    return Column(heading, cells, columns[0].rows)


def _from_text(column: Column, date_format: str | None, timezone: str | None) -> pd.Series:
    if date_format:
        misfit = (
            f"does not fit date_format={date_format!r}. Correct one or the other, write any "
            "leading zeros that were lost, and delete any row that is not a payment."
        )
        day_format = USUAL_CLOCK.sub("", date_format)
        column.require(pc.match_substring_regex(column.cells, _digits(day_format)), misfit)
        if re.search("%[HIzZ]", day_format):
            return _from_format(column, date_format, timezone, misfit)
        return _from_parts(column, [day_format], timezone, misfit)
    first = column.cells[0].as_py()
    for scale, pattern in UNIX.items():
        if re.match(pattern, first):
            return _from_unix(column, scale, timezone)
    with suppress(pa.ArrowInvalid):  # plain ISO needs none of the work below
        column.cells[:1].cast(pa.timestamp("us"))
        return column.cells.cast(pa.timestamp("us")).to_pandas()
    if re.match(r"\d\d?[-/. ](\d\d?|[A-Za-z]+)[-/. ]\d\d($|[ T])", first):
        remedy = "Pass a date_format, such as '%d/%m/%y' or '%m/%d/%y'."
        raise column.error(0, f"has a two-digit year, so its order is unclear. {remedy}")
    return _from_parts(column, DATE_FORMATS, timezone, NOT_A_TIME)


def _digits(form: str) -> str:
    """Require the full width of fields with no separator, or 13005 would be read as 13:00:05."""
    runs = re.findall("(?:%[dmyYHIMSf])+", form)
    widths = (1 if len(run) == 2 and run != "%Y" else len(run) + 2 * ("Y" in run) for run in runs)
    return r"\D+".join(rf"\d{{{width},}}" for width in widths)


def _from_unix(column: Column, scale: float, timezone: str | None) -> pd.Series:
    column.require(pc.match_substring_regex(column.cells, UNIX[scale]), NOT_A_TIME)
    if not timezone:
        packed = pc.match_substring_regex(pc.utf8_lpad(column.cells, 10, "0"), PACKED)
        column.require(
            not pc.all(packed).as_py(),
            "reads two ways, and no other row settles which. Pass a timezone if these are Unix "
            "times, or else a date_format with a year, such as '%Y%m%d%H' or '%y%m%d%H%M'.",
        )
    ticks = np.rint(column.cells.cast(pa.float64()).to_numpy() * scale).astype(np.int64)
    times = pd.Series(ticks.view("datetime64[us]"))
    return times.dt.tz_localize("UTC") if timezone else times


def _from_format(column: Column, form: str, timezone: str | None, problem: str) -> pd.Series:
    """Leave a clock of an unusual form to pandas, which is slower and takes only one offset."""
    clocks, bare = column.cells, re.sub("%[zZ]", "", form)
    if bare != form:
        found = pc.extract_regex(clocks, f"^(?P<before>.*)(?P<offset>{OFFSET})(?P<after>.*)$")
        column.require(found.is_valid(), problem)
        before, offsets, after = found.flatten()
        clocks = pc.binary_join_element_wise(before, after, pa.scalar("", before.type))
    times = pd.to_datetime(clocks.to_pandas(), format=bare, errors="coerce")
    column.require(times.notna(), problem)
    return times if bare == form else _in_zone(column, times, offsets, timezone)


def _from_parts(
    column: Column, formats: Sequence[str], timezone: str | None, problem: str
) -> pd.Series:
    found = pc.extract_regex(column.cells, PARTS)
    column.require(found.is_valid(), problem)
    dates, clocks, fraction, half, offsets = found.flatten()
    ways = {f"date_format={form!r}": partial(_day, form=form) for form in formats}
    days = replace(column, cells=dates).read(ways, problem)
    seconds = replace(column, cells=clocks).read({"": _seconds}, problem).to_numpy()
    half = pc.utf8_upper(half).to_pandas()
    column.require((half == "") | (seconds < 13 * 3600) | (half == "PM"), problem)
    seconds = np.where(half == "", seconds, seconds % 43_200 + 43_200 * (half == "PM"))
    fraction = pc.utf8_slice_codeunits(pc.utf8_rpad(fraction, 6, "0"), 0, 6)
    ticks = seconds * 10**6 + fraction.cast(pa.int64()).to_numpy()
    times = pd.Series(days + ticks.astype("timedelta64[us]"))

    marked = np.asarray(pc.not_equal(offsets, ""))
    column.require(marked == marked[0], "mixes times with and without an offset. Use one form.")
    return _in_zone(column, times, offsets, timezone) if marked[0] else times


def _day(text: str, form: str) -> datetime | None:
    text, form = (re.sub(r"[-/.,\s]+", "-", part).strip("-") for part in (text, form))
    # Without this, strptime would find a year, a month and a day in 240131.
    with suppress(ValueError):
        return datetime.strptime(text, form) if re.search(_digits(form), text) else None
    return None


def _seconds(clock: str) -> int | None:
    hour, minute, second = map(int, f"{clock or 0}:0:0".split(":")[:3])
    return hour * 3600 + minute * 60 + second if hour < 24 and max(minute, second) < 60 else None


def _offset(text: str) -> int | None:
    digits = re.sub(r"\D", "", text).ljust(4, "0")
    seconds = _seconds(f"{digits[:2]}:{digits[2:]}")
    return -seconds if seconds and text[0] == "-" else seconds


def _in_zone(column: Column, clock: pd.Series, marks: pa.Array, zone: str | None) -> pd.Series:
    """Drop an offset that never changes. Keep one that does, or the clock would run backwards."""
    offsets = replace(column, cells=marks).read({"": _offset}, NOT_A_TIME).to_numpy()
    instants = (clock - offsets.astype("timedelta64[s]")).dt.tz_localize("UTC")
    changed = offsets != offsets[0]
    if zone or not changed.any():
        return instants if zone else clock

    def fits(name: str, step: int) -> bool:
        return (instants[::step].dt.tz_convert(name).dt.tz_localize(None) == clock[::step]).all()

    # Any zone with these offsets on these dates gives the same clock and the same elapsed times.
    names = zoneinfo.available_timezones() - {"localtime"} if np.ptp(offsets) <= 3600 else set()
    for name in sorted(names, key=lambda name: (len(name), name)):
        if fits(name, 1 + len(clock) // 100) and fits(name, 1):
            return instants.dt.tz_convert(name)
    raise column.error(
        changed.argmax(),
        "changes the offset as no one time zone does. Pass the zone whose clock should decide "
        "night and weekend, such as timezone='Europe/Paris'.",
    )
