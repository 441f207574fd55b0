"""More sweeps with no skill, each aimed at a weak point of a block bootstrap. They are called as in `scenarios`."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import pandas as pd
from arch.data import sp500
from numpy.random import Generator
from scenarios import NO_SKILL, VOLATILITY, families
from scipy.signal import lfilter

Scenario = Callable[[Generator, int, int], np.ndarray]

FAMILIES = 5


def _by_family(of_families: np.ndarray, candidates: int) -> np.ndarray:
    return of_families[:, np.arange(candidates) % FAMILIES]


def echo(rng: Generator, periods: int, candidates: int, lag: int, weight: float) -> np.ndarray:
    """Part of each return comes again `lag` periods later, and there is no correlation at any other lag."""
    shocks = families(rng, periods + lag, candidates, FAMILIES, 0.7)
    return (shocks[lag:] + weight * shocks[:-lag]) / np.hypot(1, weight)


def long_overlap(rng: Generator, periods: int, candidates: int, span: int = 20) -> np.ndarray:
    """Twenty-period returns sampled every period."""
    totals = np.cumsum(families(rng, periods + span, candidates, FAMILIES, 0.7), axis=0)
    return (totals[span:] - totals[:-span]) / np.sqrt(span)


def faint_drift(rng: Generator, periods: int, candidates: int, share: float, persistence: float) -> np.ndarray:
    """Each family's mean wanders about zero as an AR(1) process, which holds `share` of the variance."""
    shocks = rng.standard_normal((periods + 1000, FAMILIES))
    drift = lfilter([np.sqrt(1 - persistence**2)], [1, -persistence], shocks, axis=0)[1000:]
    noise = families(rng, periods, candidates, FAMILIES, 0.7)
    return np.sqrt(1 - share) * noise + _by_family(np.sqrt(share) * VOLATILITY * drift, candidates)


def heavy_tails(rng: Generator, periods: int, candidates: int) -> np.ndarray:
    """Student's t with three degrees of freedom."""
    scales = 1 / np.sqrt(rng.chisquare(3, (periods, FAMILIES)))
    return families(rng, periods, candidates, FAMILIES, 0.7) * _by_family(scales, candidates)


def crashes(rng: Generator, periods: int, candidates: int, share: float, expected: float = 5) -> np.ndarray:
    """A steady premium, paid back in about `expected` crashes a sample, which hold `share` of the variance."""
    chance = expected / periods
    insured = (chance - (rng.random((periods, FAMILIES)) < chance)) / np.sqrt(chance * (1 - chance))
    noise = families(rng, periods, candidates, FAMILIES, 0.7)
    return np.sqrt(1 - share) * noise + _by_family(np.sqrt(share) * VOLATILITY * insured, candidates)


@cache
def real_sweep() -> np.ndarray:
    """1,000 long-or-flat crossover rules on the S&P 500."""
    price = sp500.load()["Adj Close"]
    windows = [(fast, slow) for fast in range(2, 52, 2) for slow in range(55, 255, 5)]
    averages = {window: price.rolling(window, min_periods=1).mean() for window in np.unique(windows)}
    held = pd.concat([averages[fast] >= averages[slow] for fast, slow in windows], axis=1).astype(float)
    return np.ascontiguousarray(held.shift().mul(price.pct_change(), axis=0).to_numpy()[1:])


def real_with_random_signs(rng: Generator, periods: int, candidates: int) -> np.ndarray:
    """A window of a real sweep with each period's sign tossed, which leaves its volatility, tails and correlations."""
    sweep = real_sweep()
    first = rng.integers(len(sweep) - periods + 1)
    columns = np.sort(rng.choice(sweep.shape[1], candidates, replace=False))
    return sweep[first : first + periods, columns] * rng.choice([-1.0, 1.0], (periods, 1))


HARD: dict[str, Scenario] = {
    "echo at lag 3": partial(echo, lag=3, weight=0.7),
    "echo at lag 10": partial(echo, lag=10, weight=0.4),
    "overlapping by 20": long_overlap,
    "faint drift": partial(faint_drift, share=0.05, persistence=0.9),
    "heavy tails": heavy_tails,
    "five crashes": partial(crashes, share=0.5),
    "five crashes, little else": partial(crashes, share=0.9),
    "real sweep, random signs": real_with_random_signs,
}

# Only the best of these trials is shown to the gate; the rest are declared as unseen.
HIDDEN: dict[str, Scenario] = {
    f"hidden trials: {name}": NO_SKILL[name] for name in ("independent", "negative skew", "overlapping")
}

# What no test of the sample can hold to its level. They are measured to show where the promise ends.
BEYOND: dict[str, Scenario] = {
    "one crash": partial(crashes, share=0.9, expected=1),
    "slower drift": partial(faint_drift, share=0.05, persistence=0.95),
    "much slower drift": partial(faint_drift, share=0.03, persistence=0.97),
}
