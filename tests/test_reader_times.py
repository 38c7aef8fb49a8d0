"""What the reader makes of dates, clocks and offsets."""

import pandas as pd
import pytest

from fraudbook import baseline_features
from tests.test_reader import CLEAN, FORMS, reader_in, same, text


@pytest.fixture
def read(tmp_path):
    return reader_in(tmp_path)


def test_date_and_clock_in_separate_columns(read):
    days, clocks = ["05/01/2024", "05/01/2024", "31/01/2024"], ["0:30", "12:00", "23:15:09"]
    for midnight in ("", " 00:00:00.000"):
        content = text(time=clocks, Date=[day + midnight for day in days])
        same(read(content, {"time": ["date", "time"]}))


@pytest.mark.parametrize(
    "form",
    [
        "%Y%m%d%H%M%S",
        "%d%b%Y:%H:%M:%S",
        "%d-%b-%y %I.%M.%S.%f %p",
        "%Y-%m-%d-%H.%M.%S",
        "%a %b %d %H:%M:%S %Y",
        "%H:%M:%S %d/%m/%Y",
        "%Y%m%d %H%M%S",
        "%d%m%Y %H:%M:%S",
    ],
)
def test_date_format_reads_a_databases_clock(read, form):
    cells = CLEAN["time"].dt.strftime(form).tolist()
    same(read(text(time=cells), date_format=form))
    with pytest.raises(ValueError, match="'time', row 4"):
        read(text(time=[*cells[:2], "soon"]), date_format=form)


@pytest.mark.parametrize("form", ["%Y%m%d%H", "%y%m%d%H%M"])
def test_a_date_in_ten_digits_is_not_taken_for_unix_seconds(read, form):
    content = text(time=CLEAN["time"].dt.strftime(form).tolist())
    with pytest.raises(ValueError, match=f"two ways.*{form}"):
        read(content)
    assert read(content, date_format=form)["time"][1] == CLEAN["time"][1]


@pytest.mark.parametrize(
    ("cell", "form"),
    [
        ("20240131 13005", "%Y%m%d %H%M%S"),
        ("2024-01-31 130", "%Y-%m-%d %H%M"),
        ("1122024", "%d%m%Y"),
        ("1122024 10:00", "%d%m%Y %H:%M"),
        ("24112", "%y%m%d"),
        ("now", "%d%b%Y:%H:%M:%S"),
    ],
)
def test_a_time_that_is_short_of_digits_is_refused(read, cell, form):
    with pytest.raises(ValueError, match=r"row 2.*date_format.*leading zeros"):
        read(text(time=[cell] * 3), date_format=form)


@pytest.mark.parametrize(
    "form", ["%d/%b/%Y:%H:%M:%S %z", "%a %b %d %H:%M:%S %z %Y", "%d.%m.%Y %H:%M:%S%z"]
)
def test_date_format_across_daylight_saving(read, form):
    stamps = ["2024-10-27T02:50+02:00", "2024-10-27T02:10+01:00", "2024-10-28T00:30+01:00"]
    cells = [pd.Timestamp(stamp).strftime(form) for stamp in stamps]
    same(read(text(time=cells), date_format=form), read(text(time=stamps)))


def test_daylight_saving_keeps_both_the_clock_and_the_order(read):
    stamps = ["2024-10-27T02:50+02:00", "2024-10-27T02:10+01:00", "2024-10-28T00:30+01:00"]
    table = read(text(time=stamps))
    assert table["time"].tolist() == list(map(pd.Timestamp, stamps))
    assert table["time"].dt.strftime("%H:%M").tolist() == ["02:50", "02:10", "00:30"]
    assert baseline_features(table)["weekend"].tolist() == [1, 1, 0]


def test_timezone_moves_instants_to_the_local_clock(read):
    mixed = ["2024-01-05T00:30Z", "2024-01-05T21:00+09:00", "2024-01-31T18:15:09-0500"]
    for content in (FORMS["Unix seconds"], FORMS["UTC"], text(time=mixed)):
        table = read(content, timezone="America/New_York")
        assert table["time"].dt.hour.tolist() == [19, 7, 18]
    with pytest.raises(ValueError, match=r"row 3.*timezone="):
        read(text(time=mixed))


def test_fractions_of_a_second_are_kept(read):
    table = read(text(time=[f"31/01/2024 10:00:00.{part}" for part in ("5", "000001", "25")]))
    assert table["time"].dt.microsecond.tolist() == [1, 250_000, 500_000]


@pytest.mark.parametrize(
    ("cell", "date_format", "day"),
    [
        ("01/02/2024", "%d/%m/%Y", "2024-02-01"),
        ("01/02/2024", "%m/%d/%Y %H:%M", "2024-01-02"),
        ("13/02/24", "%d/%m/%y", "2024-02-13"),
        ("13/02/24", "%y/%m/%d", "2013-02-24"),
    ],
)
def test_date_format_settles_a_date(read, cell, date_format, day):
    content = text(time=[f"{cell} 10:00"] * 3)
    with pytest.raises(ValueError, match=r"'time', row 2.*date_format"):
        read(content)
    assert read(content, date_format=date_format)["time"][0] == pd.Timestamp(f"{day} 10:00")
