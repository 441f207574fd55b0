"""Baselines on other calendars than the returns, and yearly rates."""

import flukecheck as fc
import numpy as np
import pandas as pd
import pytest
from flukecheck import Panel, read_panel
from input_helpers import DOWNLOADS, dated, noise, refused
from numpy.testing import assert_allclose, assert_array_equal

EVERY_DAY = dated(noise(4000, 1, seed=1), "D", "2019-01-01").a
PRICES = (1 + EVERY_DAY).cumprod()


def total(first, last):
    return (1 + EVERY_DAY[first:last]).prod() - 1


@pytest.mark.parametrize("freq", ["B", "W-FRI", "W-SUN", "2W", "ME", "QE"])
@pytest.mark.parametrize("unit", [1, 100])
def test_a_fuller_calendar_is_compounded(freq, unit):
    frame = dated(noise(30), freq)
    panel = Panel(unit * frame, benchmark=unit * EVERY_DAY)
    assert_allclose(panel.benchmark[1:], unit * PRICES[frame.index].pct_change()[1:], atol=1e-12)
    assert "compounded" in panel.notes[0]
    from_levels = Panel.from_equity((1 + frame).cumprod(), benchmark=PRICES)
    assert_allclose(from_levels.benchmark, PRICES[frame.index].pct_change()[1:], atol=1e-12)


@pytest.mark.parametrize("freq", ["W", "M", "Q"])
def test_a_period_covers_its_own_days(freq):
    frame = pd.DataFrame(noise(30), pd.period_range("2020-01-06", periods=30, freq=freq))
    expected = [total(period.start_time, period.end_time) for period in frame.index]
    assert_allclose(Panel(frame, benchmark=EVERY_DAY).benchmark, expected, atol=1e-12)


@pytest.mark.parametrize("freq", ["MS", "ME"])
def test_the_first_month_is_whole(freq):
    frame = dated(noise(30), freq, "2020-02-01")
    assert Panel(frame, benchmark=EVERY_DAY).benchmark[0] == pytest.approx(total("2020-02", "2020-02"))
    for cut_short in (EVERY_DAY["2020-02-15":], EVERY_DAY[:"2022-07-15"]):
        with refused("missing_baseline"):
            Panel(frame, benchmark=cut_short)


def test_a_window_that_opens_on_a_monday_keeps_the_weekend():
    panel = Panel(dated(noise()), benchmark=EVERY_DAY, start="2020-01-06")
    assert panel.benchmark[0] == pytest.approx(total("2020-01-04", "2020-01-06"))


def test_hours_make_days_and_minutes_make_hours():
    fine = dated(noise(3000, 1) / 10, "h").a
    assert_allclose(Panel(dated(noise(), "D"), benchmark=fine).benchmark, ((1 + fine).resample("D").prod() - 1)[:120])
    frame = dated(noise(), "4h", "2020-01-01 04:00")
    assert_allclose(Panel(frame, benchmark=fine).benchmark[1:], (1 + fine).cumprod()[frame.index].pct_change()[1:])


def test_money_is_added_up():
    frame = dated(1e5 * noise(30), "W-SUN")
    assert_allclose(Panel(frame, benchmark=1e5 * EVERY_DAY).benchmark, 1e5 * EVERY_DAY.resample("W").sum()[frame.index])


def test_a_rate_dated_at_the_start_of_its_month():
    rate = pd.read_csv(DOWNLOADS / "rf_month_start.csv").rf
    assert_array_equal(
        read_panel(DOWNLOADS / "monthly_sweep.csv", risk_free=DOWNLOADS / "rf_month_start.csv").risk_free, rate
    )


def test_a_rate_runs_on_over_holidays_and_a_benchmark_does_not():
    panel = read_panel(DOWNLOADS / "daily_sweep.csv", risk_free=DOWNLOADS / "rf_holidays.csv")
    assert set(panel.risk_free) == {0.00012}
    assert panel.notes == ("risk_free ran on from the day before over 2 dates that it lacks.",)
    with refused("missing_baseline"):
        read_panel(DOWNLOADS / "daily_sweep.csv", benchmark=DOWNLOADS / "rf_holidays.csv")


def test_a_yearly_rate_accrues_over_the_time_between_rows():
    frame = dated(noise())
    assert_allclose(Panel(frame, annual_risk_free=0.05).risk_free[:5], np.array([1, 1, 1, 3, 1]) * 0.05 / 365)
    assert_allclose(Panel(dated(noise(), "BME"), annual_risk_free=0.06).risk_free, 0.005)
    assert_allclose(Panel(dated(noise(), "h") / 5, annual_risk_free=0.06).risk_free, 0.06 / 365 / 24)
    assert_allclose(Panel(noise(), annual_risk_free=0.05, periods_per_year=250).risk_free, 0.0002)
    with refused("invalid_parameter", "periods_per_year"):
        Panel(noise(), annual_risk_free=0.05)
    with refused("invalid_parameter"):
        Panel(frame, annual_risk_free=0.05, risk_free=0)


@pytest.mark.parametrize("freq", ["MS", "ME"])
def test_a_monthly_yield_beside_daily_returns(freq):
    frame, rates = dated(noise(), "D"), pd.Series([0.01, 0.02, 0.03, 0.04], pd.date_range("2020", periods=4, freq=freq))
    with refused("missing_baseline", "annual_risk_free="):
        Panel(frame, risk_free=rates / 252)
    panel = Panel(frame, annual_risk_free=rates)
    assert_allclose(panel.risk_free, frame.index.month / 100 / 365)
    assert "ran on" in panel.notes[0]
    with refused("missing_baseline"):
        Panel(dated(noise(200), "D"), annual_risk_free=rates)


def test_a_daily_yield_beside_monthly_returns_is_averaged():
    rates = 0.03 + EVERY_DAY / 10
    panel = Panel(dated(noise(30), "ME"), annual_risk_free=rates)
    assert_allclose(panel.risk_free, rates["2020":].resample("ME").mean()[:30] / 12)


def test_a_yield_in_per_cent():
    returns, yields = DOWNLOADS / "returns_percent.csv", DOWNLOADS / "yield_annual_percent.csv"
    with refused("annual_rate", "annual_risk_free="):
        read_panel(returns, risk_free=yields)
    by_month = read_panel(returns, risk_free=DOWNLOADS / "yield_per_month.csv").risk_free
    assert_allclose(read_panel(returns, annual_risk_free=yields).risk_free, by_month, atol=5e-5)

    frame, rates = dated(noise()), 4 + 0 * EVERY_DAY
    assert_allclose(Panel(frame, annual_risk_free=rates).risk_free, Panel(frame, annual_risk_free=0.04).risk_free)
    for unit, rate in ((1, 4), (100, 0.04), (8, rates)):
        with refused("units_mismatch"):
            Panel(unit * frame, annual_risk_free=rate)


def test_the_verdict_states_the_yearly_rate():
    frame = dated(noise())
    assert "(5% a year" in str(fc.gate(Panel(frame, annual_risk_free=0.05)))
    assert "(2.52% a year" in str(fc.GateResult.from_json(fc.gate(Panel(frame, risk_free=1e-4)).to_json()))
    assert "2.52%" in str(fc.gate(Panel(noise(), risk_free=1e-4)))


def test_months_make_quarters():
    months = (1 + EVERY_DAY).resample("ME").prod() - 1
    frame = pd.DataFrame(noise(30), pd.period_range("2020", periods=30, freq="Q"))
    assert_allclose(Panel(frame, benchmark=months).benchmark, Panel(frame, benchmark=EVERY_DAY).benchmark)


def test_a_hole_within_a_period_is_not_compounded_over():
    with refused("missing_baseline", "2020-03-31"):
        Panel(dated(noise(30), "ME"), benchmark=EVERY_DAY.drop(pd.date_range("2020-03-05", "2020-03-25")))
