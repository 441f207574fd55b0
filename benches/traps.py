"""Ordinary mistakes that could make a sweep with no skill pass, and unusual but honest sweeps that must go on passing.

Each takes a random generator and returns what a user would hand to `fc.gate`.
"""

from collections import Counter
from collections.abc import Callable

import flukecheck as fc
import numpy as np
import pandas as pd
from numpy.random import Generator

DAYS = 1000


def noise(rng: Generator, periods: int = DAYS, size: float = 0.01, calendar: str = "B") -> pd.DataFrame:
    dates = pd.date_range("2015-01-01", periods=periods, freq=calendar)
    return pd.DataFrame(rng.normal(0, size, (periods, 20)), dates).add_prefix("rule_")


def family(rng: Generator, periods: int = DAYS) -> pd.DataFrame:
    return pd.DataFrame(rng.normal(0, 0.01, (periods, 1)) + rng.normal(0, 0.004, (periods, 50))).add_prefix("rule_")


def _walk(rng: Generator) -> np.ndarray:
    return np.cumprod(1 + rng.normal(0, 0.01, DAYS))


BESIDE_RETURNS: dict[str, Callable[[Generator], np.ndarray]] = {
    "turnover": lambda rng: np.abs(rng.normal(0, 0.08, DAYS)),
    "trading cost": lambda rng: np.abs(rng.normal(0, 8e-4, DAYS)),
    "daily range": lambda rng: np.abs(rng.normal(0.015, 0.005, DAYS)),
    "portfolio weight": lambda rng: rng.dirichlet(np.ones(10), DAYS)[:, 0],
    "sparse signal": lambda rng: (rng.random(DAYS) < 0.15) * 1.0,
    "long-biased position": lambda rng: np.where(rng.random(DAYS) < 0.7, 1.0, -1.0),
    "beta": lambda rng: rng.normal(0.3, 0.3, DAYS),
    "small price": lambda rng: 0.003 * _walk(rng),
    "risk-free column": lambda rng: (0.03 + np.cumsum(rng.normal(0, 2e-4, DAYS))) / 252,
}
BESIDE_EQUITY: dict[str, Callable[[Generator], np.ndarray]] = {
    "volume": lambda rng: np.round(rng.lognormal(13, 0.4, DAYS)),
    "turnover": lambda rng: rng.lognormal(-2.5, 0.5, DAYS),
    "positions held": lambda rng: rng.integers(5, 20, DAYS),
}


def bill_fund(rng):
    """A Treasury-bill fund loses on a third of days, and beats zero with certainty."""
    return noise(rng).assign(fund=rng.normal(0.02 / 252, 2e-4, DAYS))


def benchmark_on_a_fuller_calendar(rng):
    """Weekday equity, and prices for all seven days: the weekends' moves are lost from the benchmark alone."""
    tracking, market = noise(rng, 2000, 0.002, "D"), rng.normal(0.001, 0.01, 2000)
    equity = (1 + tracking.add(market, axis=0)).cumprod()[tracking.index.day_of_week < 5]
    return fc.Panel.from_equity(equity, benchmark=pd.Series(np.cumprod(1 + market), tracking.index))


def rate_on_a_fuller_calendar(rng):
    returns = noise(rng, 3500, 0.0005, "D") + 0.05 / 365
    equity = (1 + returns).cumprod()[returns.index.day_of_week < 5]
    return fc.Panel.from_equity(equity, risk_free=pd.Series(0.05 / 365, returns.index))


def per_cent_with_a_rate_as_a_fraction(rng):
    return fc.Panel(100 * (noise(rng, 2500, 0.002) + 0.05 / 252), risk_free=0.05 / 252)


def benchmark_in_log_returns(rng):
    market = rng.normal(0.0003, 0.01, DAYS)
    return fc.Panel(noise(rng, size=0.003).add(market, axis=0).assign(hold=market), benchmark=np.log1p(market))


def rows_appended_again(rng):
    return pd.concat([family(rng, 500)] * 5)


def tails_filled_forward(rng):
    returns = family(rng)
    returns.iloc[DAYS // 2 :, :5] = np.nan
    return returns.ffill()


def labelled_array(rng):
    import xarray

    thresholds = np.arange(-0.5, 9.5, 0.5)
    return xarray.DataArray(noise(rng).to_numpy(), coords={"threshold": thresholds}, dims=["time", "threshold"])


def two_value_columns(rng):
    rows = noise(rng).stack().rename("net_pnl_pct").rename_axis(["date", "strategy"]).reset_index()
    return fc.Panel.from_long(rows.assign(**{"return": rows["net_pnl_pct"] + 0.002}))


def scores_in_place_of_returns(rng):
    """The objective value of each trial, with the rate that the first refusal asks for."""
    return fc.Panel(list(rng.normal(0.5, 0.15, 200)), risk_free=0)


TRAPS: dict[str, Callable[[Generator], object]] = {
    **{
        f"{name} beside returns, risk_free={rate}": lambda rng, make=make, rate=rate: fc.Panel(
            noise(rng).assign(extra=make(rng)), risk_free=rate
        )
        for name, make in BESIDE_RETURNS.items()
        for rate in (None, 0.0)
    },
    **{
        f"{name} beside equity": lambda rng, make=make: fc.Panel.from_equity(
            (1 + noise(rng)).cumprod().assign(extra=make(rng))
        )
        for name, make in BESIDE_EQUITY.items()
    },
    **{
        trap.__name__.replace("_", " "): trap
        for trap in (
            bill_fund,
            benchmark_on_a_fuller_calendar,
            rate_on_a_fuller_calendar,
            per_cent_with_a_rate_as_a_fraction,
            benchmark_in_log_returns,
            rows_appended_again,
            tails_filled_forward,
            labelled_array,
            two_value_columns,
            scores_in_place_of_returns,
        )
    },
}


def _edge(returns: pd.DataFrame, per_period_sharpe: float = 0.25) -> pd.DataFrame:
    return returns.assign(rule_0=returns["rule_0"] + per_period_sharpe * returns["rule_0"].std())


ORDINARY: dict[str, Callable[[Generator], object]] = {
    "in money, at sizes from 1 to 100": lambda rng: _edge(noise(rng)) * 1e4 * np.geomspace(100, 1, 20),
    "in per cent": lambda rng: 100 * _edge(noise(rng)),
    "one rule at five times the leverage": lambda rng: _edge(noise(rng)) * np.r_[5, np.ones(19)],
    "market-neutral, 3% volatility a year": lambda rng: _edge(noise(rng)) * np.r_[0.19, np.ones(19)],
    "a coin that triples in a day": lambda rng: fc.Panel.from_equity(
        np.exp((_edge(noise(rng, size=0.06)) + 1.1 * (np.arange(DAYS) == 400)[:, None] * np.eye(20)[0]).cumsum())
    ),
    "a Sharpe ratio of 8": lambda rng: _edge(noise(rng), 0.5),
    "a fund that loses one month in six": lambda rng: _edge(noise(rng, 180, 0.015, "ME"), 1.0),
    "in the market one day in ten": lambda rng: _edge(noise(rng), 0.8) * (rng.random((DAYS, 20)) < 0.1),
    "interest while flat": lambda rng: fc.Panel(
        _edge(noise(rng), 0.4).where(np.repeat(rng.random((DAYS // 50, 20)) < 0.6, 50, axis=0), 1e-4), risk_free=1e-4
    ),
    "profit in whole ticks": lambda rng: (300 * _edge(noise(rng))).round(),
}


def outcomes(trap: Callable[[Generator], object], runs: int) -> Counter[str]:
    def outcome(seed: int) -> str:
        try:
            return "pass" if fc.gate(trap(np.random.default_rng(seed))).passed else "fail"
        except fc.EvidenceError as error:
            return error.code

    return Counter(map(outcome, range(runs)))
