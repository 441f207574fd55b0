"""Columns that are not returns are refused, and real returns that resemble them are not."""

import numpy as np
import pandas as pd
import pytest
from flukecheck import Panel
from input_helpers import noise, refused
from level_rates import SMOOTH, TOTALS, share_refused


def business_days(periods):
    return pd.bdate_range("2020-01-01", periods=periods)


LEVELS = {
    "price": lambda r: 100 * np.cumprod(1 + r),
    "equity from 1": lambda r: np.cumprod(1 + r),
    "exchange rate": lambda r: 0.65 * np.cumprod(1 + r / 2),
    "1 + r": lambda r: 1 + r,
    "100 + r in per cent": lambda r: 100 + 100 * r,
    "cumulative return of a winner": lambda r: np.cumprod(1.006 + r) - 1,
    "cumulative profit of a winner": lambda r: 1e5 * np.cumsum(r + 0.006),
    "row counter": lambda r: np.arange(len(r)),
    "row counter, backwards": lambda r: np.arange(len(r), 0, -1),
    "row counter, shuffled": lambda r: np.argsort(r),
    "yyyymmdd": lambda r: business_days(len(r)).strftime("%Y%m%d").astype(int),
    "Unix time": lambda r: business_days(len(r)).as_unit("s").asi8,
    "weekday": lambda r: np.arange(len(r)) % 5,
    "volume": lambda r: 1e6 * np.exp(100 * r),
    "fractional year": lambda r: 2020 + np.arange(len(r)) / 252,
}


@pytest.mark.parametrize("kind", LEVELS)
@pytest.mark.parametrize("periods", [36, 250, 1250])
def test_one_column_of_levels_among_returns(kind, periods):
    for seed in range(3):
        values = noise(periods, 6, seed)
        values[:, 4] = LEVELS[kind](values[:, 4])
        with refused("not_returns", "check_levels=False", candidate=4):
            Panel(values)
    np.testing.assert_array_equal(Panel(values, check_levels=False).values, values)


def test_a_sweep_of_equity_points_to_from_equity():
    with refused("not_returns", "Panel.from_equity", "--equity"):
        Panel(np.cumprod(1 + noise(12), axis=0))


@pytest.mark.parametrize("level", [100.0, 1.0])
def test_a_price_among_profits_in_money(level):
    values = noise() * 1e5
    values[:, 0] = level * np.cumprod(1 + noise()[:, 0])
    with refused("not_returns", candidate=0):
        Panel(values)


@pytest.mark.parametrize("kind", TOTALS)
@pytest.mark.parametrize(("periods", "at_least"), [(36, 0.75), (120, 0.9), (500, 1.0)])
def test_running_totals_with_no_drift(kind, periods, at_least):
    assert share_refused(TOTALS[kind], periods, runs=40) >= at_least


@pytest.mark.parametrize("kind", SMOOTH)
@pytest.mark.parametrize("periods", [36, 120, 500])
def test_smooth_returns_are_accepted(kind, periods):
    assert share_refused(SMOOTH[kind], periods, runs=15) == 0


@pytest.mark.parametrize("periods", [36, 240])
@pytest.mark.parametrize("unit", [1, 100])
@pytest.mark.parametrize("floor", [0.002, -0.001])
def test_a_treasury_bill_among_other_columns(periods, unit, floor):
    values = 3 * noise(periods)
    values[:, 0] = floor + 0.002 * (1 + np.sin(np.arange(periods) / 20)) + values[:, 0] / 300
    assert Panel(values * unit).evaluated.all()


@pytest.mark.parametrize("unit", [1e-100, 1, 100, 1e6, 1e100])
def test_returns_that_never_lose_are_accepted_in_any_unit(unit):
    steady = np.array([0.012, 0.016, 0.010, 0.018, 0.013, 0.017, 0.011, 0.015])
    assert Panel(np.column_stack([steady, noise(8, 1)]) * unit).evaluated.all()


def test_rare_trades_and_whole_ticks_are_accepted():
    rng = np.random.default_rng(0)
    assert Panel(noise(60, 500) * (rng.random((60, 500)) < 0.05)).evaluated.sum() > 450
    assert Panel(rng.integers(-3, 4, (36, 500))).evaluated.all()
    assert Panel(rng.integers(0, 4, (36, 500))).evaluated.all()
