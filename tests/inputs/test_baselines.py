"""The risk-free return and the benchmark."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from flukecheck import Panel
from flukecheck._panel.panel import evidence_of
from input_helpers import dated, noise, refused

FRAME = dated(noise())
LONGER = dated(noise(200, 1, seed=1), start="2019-11-01").a
INDEX = LONGER[FRAME.index]


def test_what_the_returns_are_measured_against():
    assert (Panel(FRAME).measured_against, Panel(FRAME).baseline) == ("zero", None)
    assert (Panel(FRAME, risk_free=0).measured_against, Panel(FRAME, risk_free=0).risk_free) == ("risk_free", 0.0)
    np.testing.assert_array_equal(Panel(FRAME, risk_free=1e-4).baseline, np.full(120, 1e-4))
    panel, survey = evidence_of(Panel(FRAME, risk_free=1e-4, benchmark=INDEX))
    assert panel.measured_against == "benchmark"
    np.testing.assert_array_equal(panel.values, FRAME)
    np.testing.assert_allclose(survey.scan.excess.mean, FRAME.sub(INDEX, axis=0).mean())


@pytest.mark.parametrize(
    "series",
    [
        LONGER,
        LONGER.iloc[::-1],
        LONGER.tz_localize("Asia/Tokyo"),
        LONGER.shift(16, "h").tz_localize("UTC"),
        LONGER.to_period("D"),
        LONGER.set_axis(LONGER.index.date),
        LONGER.set_axis(LONGER.index.strftime("%Y-%m-%d")),
        pl.from_pandas(LONGER.reset_index()),
        INDEX.tolist(),
    ],
)
@pytest.mark.parametrize("zone", [None, "America/New_York"])
def test_alignment_across_zones_and_date_types(series, zone):
    np.testing.assert_array_equal(Panel(FRAME.tz_localize(zone), benchmark=series).benchmark, INDEX)


@pytest.mark.parametrize("freq", ["D", "h"])
def test_the_same_moments_in_another_zone(freq):
    frame, series = dated(noise(), freq, tz="UTC"), dated(noise(130, 1, seed=1), freq, tz="UTC").a
    np.testing.assert_array_equal(Panel(frame, benchmark=series.tz_convert("US/Pacific")).benchmark, series[:120])


def test_intraday_times_need_a_zone_on_both_sides():
    frame = dated(noise(), "h")
    with refused("mixed_time_zones"):
        Panel(frame, benchmark=frame.a.tz_localize("Asia/Tokyo"))


def test_months_match_whichever_last_day_they_carry():
    series = dated(noise(seed=1), "ME").a
    for own in (series, series.to_period("M")):
        np.testing.assert_array_equal(Panel(dated(noise(), "BME"), benchmark=own).benchmark, series)


def test_an_undated_series_follows_the_rows_of_the_input():
    frame = FRAME.copy()
    frame.iloc[:10, 0] = np.nan
    np.testing.assert_array_equal(Panel(frame[::-1], benchmark=INDEX.to_numpy()[::-1]).benchmark, INDEX[10:])
    np.testing.assert_array_equal(Panel(frame, benchmark=INDEX.to_numpy()[10:]).benchmark, INDEX[10:])
    with refused("misaligned", "119 rows"):
        Panel(frame, benchmark=INDEX.to_numpy()[1:])


def test_series_that_do_not_fit():
    with refused("missing_baseline", "2020-01-08", row=5):
        Panel(FRAME, benchmark=LONGER.drop(FRAME.index[5]))
    with refused("missing_baseline", row=0):
        Panel(FRAME, risk_free=pd.Series(1e-4, FRAME.index).shift())
    with refused("missing_baseline"):
        Panel(FRAME, benchmark=LONGER.iloc[::5])
    with refused("bad_shape", "benchmark"):
        Panel(FRAME, benchmark=FRAME.add_prefix("other "))
    with refused("not_returns", "benchmark"):
        Panel(FRAME, benchmark=(1 + INDEX).cumprod())
    with refused("not_returns", "benchmark"):
        Panel(FRAME, benchmark=(INDEX + 0.002).cumsum())


@pytest.mark.parametrize("rounded", [np.float64, np.float32, lambda returns: returns.round(6)])
def test_buy_and_hold_is_constant_against_its_own_index(rounded):
    held = (1 + LONGER).cumprod().pct_change()[FRAME.index]
    panel = Panel(FRAME.assign(a=rounded(held), b=0.0), benchmark=INDEX)
    assert panel.evaluated.tolist() == [False, False, True, True]


@pytest.mark.parametrize(
    ("returns", "rate"),
    [
        (FRAME, 0.05),
        (FRAME, 0.002),
        (FRAME.to_numpy(), 0.02),
        (100 * FRAME, 5),
        (dated(4 * noise(), "ME"), 0.04),
        (FRAME, pd.Series(np.linspace(4, 5, 120), FRAME.index)),
    ],
)
def test_an_annual_rate_is_refused(returns, rate):
    with refused("annual_rate", "per period", "annual_risk_free="):
        Panel(returns, risk_free=rate)


@pytest.mark.parametrize(
    ("returns", "rate"),
    [
        (FRAME, 2e-4),
        (FRAME, -2e-5),
        (100 * FRAME, 0.02),
        (100 * FRAME, 0),
        (1e6 * FRAME, 200),
        (dated(4 * noise(), "ME"), 0.01),
        (dated(35 * noise(), "YE"), 0.05),
    ],
)
def test_a_rate_per_period_is_accepted(returns, rate):
    assert Panel(returns, risk_free=rate).risk_free == rate


@pytest.mark.parametrize(
    ("unit", "options"),
    [
        (100, {"benchmark": INDEX}),
        (1e6, {"benchmark": INDEX}),
        (1, {"benchmark": 100 * INDEX}),
        (100, {"risk_free": 2e-4}),
        (1e6, {"risk_free": 2e-4}),
        (100, {"benchmark": pd.Series(np.linspace(0, 2e-4, 120), FRAME.index)}),
    ],
)
def test_other_units_are_refused(unit, options):
    with refused("units_mismatch"):
        Panel(unit * FRAME, **options)


def test_a_treasury_bill_can_be_the_benchmark():
    bill = pd.Series(np.linspace(0, 2e-4, 120), FRAME.index)
    np.testing.assert_array_equal(Panel(FRAME, benchmark=bill).baseline, bill)


@pytest.mark.parametrize("periods", range(245, 260))
def test_an_annual_rate_is_refused_at_every_length(periods):
    with refused("annual_rate"):
        Panel(noise(periods) / 2, risk_free=0.01)
