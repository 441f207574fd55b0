"""What the gate's test of alpha needs: the benchmark as a factor, and how much interest could hide in an alpha."""

from math import inf
from typing import NamedTuple

import numpy as np

from .._base.arrays import Floats
from .._core import Moments, Scan
from .levels import SMOOTH_AUTOCORRELATION
from .panel import Panel
from .units import USUAL_PERIODS_PER_YEAR, Scale

# Above every yearly average of the US bill rate since 1991.
ORDINARY_RATE = 0.06
# A stock index's. It stands in where the capital behind returns in money, or their frequency, is unknown.
_MARKET_VOLATILITY = 0.15


class Market(NamedTuple):
    """`benchmark` is less the risk-free return. `ordinary_interest` is for a period, and only if no rate was given."""

    benchmark: Floats | None = None
    risk_free: Floats | None = None
    ordinary_interest: float | None = None


_NONE = Market()


def market_of(panel: Panel, returns: Moments, threads: int | None) -> Market:
    series = panel._contents.baselines.series
    benchmark, rate = series.get("benchmark"), series.get("risk_free")
    market = series.get("factors") if benchmark is None else benchmark
    if market is None or (benchmark is None and rate is not None):
        return _NONE
    frequency, is_from_equity = panel.periods_per_year, panel._holds_equity
    own = Scale.of(returns, frequency)._replace(is_from_equity=is_from_equity)
    if benchmark is None:
        of_factors = panel._contents.factor_scale or Scale.of(Scan(market, None, threads).raw, frequency)
        of_factors = of_factors._replace(is_from_equity=is_from_equity)
        # Factors may be in units of their own.
        return Market(None, None, _interest([own, of_factors] if of_factors.whole == own.whole else [own]))
    moments = Scan(benchmark.reshape(len(benchmark), -1), None, threads, None, True).raw
    interest = _interest([own, Scale.of(moments, frequency)._replace(is_from_equity=is_from_equity)])
    if _are_rates(moments, interest):
        return _NONE
    if rate is None or not rate.any():
        return Market(benchmark, None, interest if rate is None else None)
    return Market((benchmark.T - rate).T, rate)


def _interest(scales: list[Scale]) -> float:
    """A period's interest at the ordinary rate, in the units of the returns."""
    whole, size = max(it.whole for it in scales), max(it.size for it in scales)
    per_year = scales[0].periods_per_year
    if whole == inf:
        return float(ORDINARY_RATE * size / _MARKET_VOLATILITY / np.sqrt(per_year or USUAL_PERIODS_PER_YEAR))
    calm = _MARKET_VOLATILITY * whole / size
    return ORDINARY_RATE * whole / (per_year or min(max(calm * calm, 1), USUAL_PERIODS_PER_YEAR))


def _are_rates(benchmarks: Moments, interest: float) -> bool:
    """A bill or a fixed hurdle has no risk to be exposed to."""
    is_steady = (benchmarks.standard_deviation < interest / 2) & (benchmarks.autocorrelation > SMOOTH_AUTOCORRELATION)
    return bool((is_steady | ~benchmarks.evaluated | (benchmarks.minimum >= 0)).all())
