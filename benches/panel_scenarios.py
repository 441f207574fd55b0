"""Sweeps with no skill that need options of `Panel`: exposure to a market or to factors, and unequal lives.

Each generator takes (rng, periods, candidates) and returns the returns with those options.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from arch.data import sp500
from hard_scenarios import HARD
from numpy.random import Generator
from scenarios import NO_SKILL, PERIODS_PER_YEAR, VOLATILITY, families
from scipy.signal import lfilter

Sweep = tuple[np.ndarray, dict[str, Any]]
Scenario = Callable[[Generator, int, int], Sweep]

NOISE = NO_SKILL | HARD
RATE = 0.05 / PERIODS_PER_YEAR
# An annual Sharpe ratio of 1.5, so that exposure alone would often pass.
DRIFT = 1.5 * VOLATILITY / np.sqrt(PERIODS_PER_YEAR)


@cache
def real_market() -> np.ndarray:
    return sp500.load()["Adj Close"].pct_change().to_numpy()[1:]


def markets(rng: Generator, periods: int, count: int, drift: float) -> np.ndarray:
    """Excess returns with heavy tails, clusters of volatility and a correlation of 0.3."""
    volatility = np.exp(lfilter([0.08], [1, -0.97], rng.standard_normal(periods + 100))[100:] - 0.1)
    tails = np.sqrt(3 / rng.chisquare(5, periods))
    return families(rng, periods, count, 1, 0.3) * (volatility * tails)[:, None] + drift


def _with_rate(excess: np.ndarray, is_given: bool, **options: np.ndarray) -> Sweep:
    """Everything earns interest, whether or not the gate is told."""
    if "benchmark" in options:
        options["benchmark"] = options["benchmark"] + RATE
    return excess + RATE, {**options, "periods_per_year": PERIODS_PER_YEAR, "risk_free": RATE if is_given else None}


def exposed(
    rng: Generator, periods: int, candidates: int, beta: float | None, drift: float, noise: str, has_rate: bool = True
) -> Sweep:
    """With no `beta`, each candidate's is drawn from 0 to 2."""
    market, betas = markets(rng, periods, 1, drift), rng.uniform(0, 2, candidates) if beta is None else beta
    own = 0.3 * NOISE[noise](rng, periods, candidates)
    return _with_rate(market * betas + own, has_rate, benchmark=market[:, 0])


def random_timing(rng: Generator, periods: int, candidates: int, sign: int) -> Sweep:
    """In and out of a window of the S&P 500, or of its mirror, by chance, with leverage up to 2."""
    first = rng.integers(len(real_market()) - periods + 1)
    market = sign * real_market()[first : first + periods]
    is_in = np.cumsum(rng.random((periods, candidates)) < 0.05, axis=0) % 2 == rng.integers(2, size=candidates)
    return _with_rate(is_in * rng.uniform(0.5, 2, candidates) * market[:, None], True, benchmark=market)


def own_benchmarks(rng: Generator, periods: int, candidates: int) -> Sweep:
    """Five symbols, some rising and some falling."""
    held = (markets(rng, periods, 5, 0) + DRIFT * np.linspace(1, -1, 5))[:, np.arange(candidates) % 5]
    own = 0.3 * NOISE["five tight families"](rng, periods, candidates)
    return _with_rate(held * rng.uniform(0, 2, candidates) + own, True, benchmark=held)


def factor_model(
    rng: Generator, periods: int, candidates: int, count: int, drift: float, noise: str, has_rate: bool = True
) -> Sweep:
    """The residuals are wider when the first factor moves more, as those of a rule that times it are."""
    factors = markets(rng, periods, count, drift)
    own = 0.3 * NOISE[noise](rng, periods, candidates) * (0.5 + np.abs(factors[:, :1] - drift) / VOLATILITY)
    return _with_rate(factors @ rng.uniform(0, 2, (count, candidates)) + own, has_rate, factors=factors)


def listed_late(rng: Generator, returns: np.ndarray) -> np.ndarray:
    """Which cells are alive, when lives run to the end from anywhere up to the last tenth."""
    periods, candidates = returns.shape
    return np.arange(periods)[:, None] >= rng.integers(0, 0.9 * periods + 1, candidates)


def closed_after_losses(rng: Generator, returns: np.ndarray) -> np.ndarray:
    """Listed late, and closed, after at least a tenth of the sample, once the total has fallen well below zero."""
    alive = listed_late(rng, returns)
    age, total = np.cumsum(alive, axis=0), np.cumsum(returns * alive, axis=0)
    closes = (age >= len(returns) // 10) & (total < -0.5 * VOLATILITY * np.sqrt(age))
    return alive & (np.cumsum(closes, axis=0) - closes == 0)


def pruned(rng: Generator, returns: np.ndarray) -> np.ndarray:
    """The worse half of the trials is stopped at a tenth of the sample, then at a fifth, and then at two fifths."""
    alive, periods = np.ones(returns.shape, dtype=bool), len(returns)
    for row in (periods // 10, periods // 5, 2 * periods // 5):
        totals = returns[:row].sum(axis=0)
        alive[row:, totals < np.median(totals[alive[row]])] = False
    return alive


def all_short(rng: Generator, returns: np.ndarray) -> np.ndarray:
    """Every life is a tenth of the sample, but for one that shows the others' luck over all of it."""
    periods, candidates = returns.shape
    age = np.arange(periods)[:, None] - rng.integers(0, 0.9 * periods + 1, candidates)
    alive = (age >= 0) & (age < periods // 10)
    alive[:, 0] = True
    return alive


def ragged(
    rng: Generator, periods: int, candidates: int, lives: Callable[[Generator, np.ndarray], np.ndarray], noise: str
) -> Sweep:
    returns = NOISE[noise](rng, periods, candidates)
    return np.where(lives(rng, returns), returns, np.nan), {"ragged": True}


def ragged_and_exposed(rng: Generator, periods: int, candidates: int, model: Scenario) -> Sweep:
    returns, options = model(rng, periods, candidates)
    return np.where(closed_after_losses(rng, returns), returns, np.nan), options | {"ragged": True}


def short_stretches(rng: Generator, periods: int, candidates: int, length: int, noise: str) -> Sweep:
    """Each candidate trades for `length` periods in a row, and is otherwise flat."""
    age = np.arange(periods)[:, None] - rng.integers(0, periods - length + 1, candidates)
    return NOISE[noise](rng, periods, candidates) * ((age >= 0) & (age < length)), {}


_DIRECTIONS = {"rising": DRIFT, "falling": -DRIFT}
BENCHMARK: dict[str, Scenario] = {
    **{
        f"beta {beta:g}, {direction} market": partial(exposed, beta=beta, drift=drift, noise="two families")
        for beta in (0, 0.5, 1, 1.5, 2)
        for direction, drift in _DIRECTIONS.items()
    },
    **{
        f"betas 0 to 2, {direction} market, {name}": partial(
            exposed, beta=None, drift=drift, noise=noise, has_rate=rate
        )
        for direction, drift in _DIRECTIONS.items()
        for name, noise, rate in (
            ("negative skew", "negative skew", True),
            ("autocorrelated", "autocorrelated, five families", True),
            ("rate not given", "independent", False),
        )
    },
    "random timing of the S&P 500": partial(random_timing, sign=1),
    "random timing of its mirror": partial(random_timing, sign=-1),
    "a benchmark for each": own_benchmarks,
}
FACTORS: dict[str, Scenario] = {
    **{
        f"{count} with Sharpe {sharpe:g}": partial(
            factor_model, count=count, drift=DRIFT * sharpe / 1.5, noise="two families"
        )
        for count in (1, 5, 10)
        for sharpe in (0.5, 3, 16)
    },
    "5, negative skew": partial(factor_model, count=5, drift=DRIFT, noise="negative skew"),
    "5, autocorrelated": partial(factor_model, count=5, drift=DRIFT, noise="autocorrelated, five families"),
    "5, rate not given": partial(factor_model, count=5, drift=DRIFT, noise="independent", has_rate=False),
}
LIVES: dict[str, Scenario] = {
    **{
        f"{lives.__name__.replace('_', ' ')}, {name}": partial(ragged, lives=lives, noise=noise)
        for lives in (listed_late, closed_after_losses, pruned, all_short)
        for name, noise in (
            ("independent", "independent"),
            ("tight families", "five tight families"),
            ("negative skew", "negative skew"),
            ("autocorrelated", "autocorrelated, five families"),
        )
    },
    "closed after losses, five crashes": partial(ragged, lives=closed_after_losses, noise="five crashes"),
    "closed after losses, 5 factors": partial(ragged_and_exposed, model=FACTORS["5 with Sharpe 3"]),
    "closed after losses, a benchmark for each": partial(ragged_and_exposed, model=own_benchmarks),
    **{
        f"flat but for {length} periods, {noise}": partial(short_stretches, length=length, noise=noise)
        for length in (40, 120)
        for noise in ("independent", "negative skew")
    },
}
