"""What a file's times mean. The clock stays as written, since `night` and `weekend` read it."""

import re
import zoneinfo
from contextlib import suppress
from datetime import datetime
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from fraudbook.reader.cells import Column

DATE_FORMATS = ("%Y-%m-%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%b %d %Y", "%d %B %Y",
                "%B %d %Y")  # fmt: skip
PARTS = (
    r"(?i)^(?P<date>[^:]*?)(?:[ T]+(?P<clock>\d\d?:\d\d(?::\d\d)?)(?:[.,](?P<fraction>\d+))?"
    r"\pZ*(?P<half>[AP]M)? *(?P<offset>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?$"
)
#: Unix seconds and milliseconds, by the microseconds in a unit.
UNIX = {1e6: r"^(\d{9,10}(\.\d+)?|\d\.\d{9,}e\+0?[89])$", 1e3: r"^\d{13}$"}
#: Dates packed into ten digits, which look like Unix seconds.
PACKED = {
    "%Y%m%d%H": r"^20[0-3]\d(0[1-9]|1[0-2])[0-3]\d[0-2]\d$",
    "%y%m%d%H%M": r"^\d\d(0[1-9]|1[0-2])[0-3]\d[0-2]\d[0-5]\d$",
}
NOT_A_TIME = (
    "is not a time in the form of the rows above. Write each like 2024-01-31 14:05:00, and not as "
    "a spreadsheet's day number. Other forms need a date_format, such as '%d/%m/%y' or "
    "'%Y%m%d%H%M%S'. Map separate columns like 'time': ['Date', 'Time']. Delete any row that is "
    "not a payment."
)


def read_times(columns: list[Column], date_format: str | None, timezone: str | None) -> pd.Series:
    """Return the times in one column, in a date and a clock, or in year, month, day and clock."""
    column = columns[0]
    if len(columns) == 1 and pa.types.is_timestamp(column.cells.type):
        _require(column, column.cells.is_valid(), NOT_A_TIME)
        times = column.cells.to_pandas()
    else:
        times = _from_text(_joined(columns), date_format, timezone)
    if not 1900 < times.min().year <= times.max().year < 2100:
        stand_in = "is a stand-in for a missing date. Fill it in, or delete the row."
        _require(column, times.dt.year.between(1901, 2099), stand_in)
    if timezone and times.dt.tz is None:
        raise ValueError(f"The times in {column.heading!r} have no offset. Leave out timezone.")
    times = times.dt.tz_convert(timezone) if timezone else times
    ticks = times.dt.as_unit("us").array.asi8
    return times.dt.as_unit("us" if (ticks % 10**6).any() else "s")


def _require(column: Column, good: ArrayLike, problem: str) -> None:
    if not np.all(good := np.asarray(good)):
        column.refuse(good.argmin(), problem)


def _joined(columns: list[Column]) -> Column:
    parts = []
    for column in columns:
        if pa.types.is_large_string(column.cells.type):
            parts.append(pc.utf8_trim_whitespace(column.cells.fill_null("")))
        else:
            texts, codes = column.distinct
            parts.append(pa.chunked_array([texts], pa.large_string()).take(codes))
        _require(
            column, pc.not_equal(parts[-1], ""), "gives no time. Fill it in, or delete the row."
        )
    if len(parts) == 2:  # a database may write a date as its midnight
        parts[0] = pc.replace_substring_regex(parts[0], r"[ T]0?0:00(:00(\.0+)?)?$", "")
    dash, space = pa.array(["-", " "], pa.large_string())
    if len(parts) >= 3:
        parts[:3] = [pc.binary_join_element_wise(*parts[:3], dash)]
    heading = " + ".join(column.heading for column in columns)
    cells = pc.binary_join_element_wise(*parts, space) if parts[1:] else parts[0]
    return Column(heading, cells, columns[0].rows)


def _from_text(column: Column, date_format: str | None, timezone: str | None) -> pd.Series:
    if date_format and re.search("%[HI]", date_format) and not re.search(r"[ T]%.:", date_format):
        # A clock of an unusual form is left to pandas, which is slower.
        times = pd.to_datetime(column.cells.to_pandas(), format=date_format, errors="coerce")
        _require(column, times.notna(), NOT_A_TIME)
        return times
    for scale, pattern in UNIX.items():
        if not date_format and re.match(pattern, column.cells[0].as_py()):
            _require(column, pc.match_substring_regex(column.cells, pattern), NOT_A_TIME)
            for form, packed in PACKED.items() if not timezone else []:
                if np.all(np.asarray(pc.match_substring_regex(column.cells, packed))):
                    remedy = f"Pass date_format={form!r}, or a timezone if they are Unix times."
                    column.refuse(0, f"reads two ways, and no other row settles which. {remedy}")
            ticks = np.rint(column.cells.cast(pa.float64()).to_numpy() * scale).astype(np.int64)
            return _in_zone(column, pd.Series(ticks.view("datetime64[us]")), 0 * ticks, timezone)
    if not date_format:
        with suppress(pa.ArrowInvalid):  # plain ISO needs none of the work below
            column.cells[:1].cast(pa.timestamp("us"))
            return column.cells.cast(pa.timestamp("us")).to_pandas()

    found = pc.extract_regex(column.cells, PARTS)
    _require(column, found.is_valid(), NOT_A_TIME)
    dates, clocks, offsets = (
        Column(column.heading, pc.struct_field(found, name), column.rows)
        for name in ("date", "clock", "offset")
    )
    formats = [re.split(r"[ T]*%[HI]", date_format)[0]] if date_format else DATE_FORMATS
    days = dates.read({f"date_format={f!r}": partial(_day, form=f) for f in formats}, NOT_A_TIME)
    seconds = clocks.read({"": _seconds}, NOT_A_TIME).to_numpy()
    half = pc.utf8_upper(pc.struct_field(found, "half")).to_pandas()
    _require(column, (half == "") | (seconds < 13 * 3600) | (half == "PM"), NOT_A_TIME)
    seconds = np.where(half == "", seconds, seconds % 43_200 + 43_200 * (half == "PM"))
    fraction = pc.utf8_slice_codeunits(
        pc.utf8_rpad(pc.struct_field(found, "fraction"), 6, "0"), 0, 6
    )
    ticks = seconds * 10**6 + fraction.cast(pa.int64()).to_numpy()
    times = pd.Series(days + ticks.astype("timedelta64[us]"))

    marked = np.asarray(pc.not_equal(offsets.cells, ""))
    _require(column, marked == marked[0], "mixes times with and without an offset. Use one form.")
    if not marked[0]:
        return times
    return _in_zone(column, times, offsets.read({"": _offset}, NOT_A_TIME).to_numpy(), timezone)


def _day(text: str, form: str) -> datetime | None:
    text, form = (re.sub(r"[-/.,\s]+", "-", part).strip("-") for part in (text, form))
    # Without this, strptime would find a year, a month and a day in 240131.
    if form != "%Y%m%d" or len(text) == 8:
        with suppress(ValueError):
            return datetime.strptime(text, form)
    return None


def _seconds(clock: str) -> int | None:
    hour, minute, second = map(int, f"{clock or 0}:0:0".split(":")[:3])
    return hour * 3600 + minute * 60 + second if hour < 24 and max(minute, second) < 60 else None


def _offset(text: str) -> int | None:
    digits = re.sub(r"\D", "", text).ljust(4, "0")
    seconds = _seconds(f"{digits[:2]}:{digits[2:]}")
    return -seconds if seconds and text[0] == "-" else seconds


def _in_zone(column: Column, clock: pd.Series, offsets: np.ndarray, zone: str | None) -> pd.Series:
    """Drop an offset that never changes. Keep one that does, or the clock would run backwards."""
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
    column.refuse(
        changed.argmax(),
        "changes the offset as no one time zone does. Pass the zone whose clock should decide "
        "night and weekend, such as timezone='Europe/Paris'.",
    )
