"""Dates are the same on every machine and on every day."""

import io
import time

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from flukecheck import Panel, read_panel
from input_helpers import DOWNLOADS, assert_same, dated, noise, refused
from numpy.testing import assert_array_equal


def read_dates(texts, **options):
    text = pd.DataFrame(noise(len(texts)), pd.Index(texts, name="date")).add_prefix("rule_").to_csv()
    return read_panel(io.BytesIO(text.encode()), **options).dates


@pytest.fixture(params=["UTC", "America/New_York", "Europe/London", "Asia/Shanghai"])
def machine_zone(request, monkeypatch):
    monkeypatch.setenv("TZ", request.param)
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("zone", "spelling"),
    [
        ("America/New_York", "%Y-%m-%d %H:%M:%S %Z"),
        ("America/Chicago", "%Y-%m-%d %H:%M %Z"),
        ("Europe/London", "%d %b %Y %H:%M %Z"),
        ("America/New_York", "%Y/%m/%d %H:%M:%S GMT%z"),
        ("Asia/Kolkata", "%Y/%m/%d %H:%M:%S UTC%z"),
        ("Europe/Berlin", "%a %b %d %Y %H:%M:%S GMT%z (Central European Time)"),
    ],
)
def test_zones(machine_zone, zone, spelling):
    moments = pd.date_range("2023-10-28", "2023-11-07", freq="h", tz="UTC")
    assert_array_equal(read_dates(moments.tz_convert(zone).strftime(spelling)), moments.tz_localize(None))


def test_a_zone_whose_name_means_several_things_stays_local(machine_zone):
    clock = pd.date_range("2023-01-02", periods=40, freq="h")
    assert_array_equal(read_dates(clock.strftime("%Y-%m-%d %H:%M CST")), clock)


@pytest.mark.parametrize("years", [(1963, 2022), (1927, 2026), (1999, 2010), (1950, 1990)])
@pytest.mark.parametrize("spelling", ["%d-%b-%y", "%m/%d/%y"])
@pytest.mark.parametrize("step", [1, -1])
def test_years_of_two_digits_follow_the_rows(years, spelling, step):
    dates = pd.date_range(str(years[0]), f"{years[1]}-12-31", freq="QE-NOV")
    assert_array_equal(read_dates(dates[::step].strftime(spelling)), dates)


def test_years_of_two_digits_out_of_order():
    dates = pd.date_range("1963", periods=60, freq="YE")[np.random.default_rng(0).permutation(60)]
    with refused("ambiguous_dates", "four digits"):
        read_dates(dates.strftime("%d-%b-%y"))


@pytest.mark.parametrize("freq", ["W", "W-WED", "W-SAT", "Q", "Q-NOV", "Y", "Y-MAR", "M", "D", "h", "min"])
@pytest.mark.parametrize("name", [None, "when"])
def test_periods_in_files_are_as_in_memory(tmp_path, freq, name):
    frame = pd.DataFrame(noise(40), pd.period_range("1965-01-06", periods=40, freq=freq, name=name), list("abcd"))
    frame.to_parquet(tmp_path / "a"), frame.to_feather(tmp_path / "b")
    for panel in (read_panel(tmp_path / "a"), read_panel(tmp_path / "b"), Panel(pa.table(frame))):
        assert_same(panel, Panel(frame))


@pytest.mark.parametrize("index", [pd.Index(np.arange(40) ** 2, name="step"), pd.Index(np.arange(40) / 7, name="t")])
def test_a_named_index_is_no_candidate(tmp_path, index):
    frame = pd.DataFrame(noise(40), index, list("abcd"))
    frame.to_parquet(tmp_path / "a"), frame.to_feather(tmp_path / "b")
    assert read_panel(tmp_path / "a").candidates == read_panel(tmp_path / "b").candidates == tuple("abcd")


@pytest.mark.parametrize("offset", ["+05:30", "-03:30", "+02:00"])
@pytest.mark.parametrize("freq", ["D", "h"])
def test_a_fixed_offset(tmp_path, offset, freq):
    frame = dated(noise(), freq, tz=offset)
    frame.to_parquet(tmp_path / "a"), frame.to_feather(tmp_path / "b")
    for panel in (read_panel(tmp_path / "a"), read_panel(tmp_path / "b"), Panel(pa.table(frame))):
        assert_same(panel, Panel(frame))


@pytest.mark.parametrize("start", [2002, "2002", 200201, 20020131])
def test_a_window_from_a_year(start):
    assert read_panel(DOWNLOADS / "monthly_sweep.csv", start=start, end=2003).values.shape == (24, 2)
