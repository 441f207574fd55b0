"""Sweeps in which the first candidate has an edge, for measuring power. They are called as in `panel_scenarios`."""

import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy.random import Generator
from panel_scenarios import BENCHMARK, FACTORS, Scenario, Sweep, closed_after_losses, pruned, short_stretches
from scenarios import PERIODS_PER_YEAR, VOLATILITY, families

sys.path.append(str(Path(__file__).parents[1] / "examples"))
import real_sweeps

# The first candidate's true t-statistic, which is an annual Sharpe ratio of 2 over five years.
EDGE_T = 2 * np.sqrt(1250 / PERIODS_PER_YEAR)


def _planted(returns: np.ndarray, volatility: float) -> np.ndarray:
    returns[:, 0] += EDGE_T * volatility / np.sqrt(len(returns))
    return returns


def beside(rng: Generator, periods: int, candidates: int, others: Callable[[Generator, int], np.ndarray]) -> Sweep:
    """Five families, and some odd candidates after them."""
    odd = others(rng, periods)
    ordinary = _planted(families(rng, periods, candidates - odd.shape[1], 5, 0.7), VOLATILITY)
    return np.column_stack([ordinary, odd]), {"ragged": bool(np.isnan(odd).any())}


def _ordinary(rng: Generator, periods: int) -> np.ndarray:
    return VOLATILITY * rng.standard_normal((periods, 5))


def _stretches(rng: Generator, periods: int) -> np.ndarray:
    return short_stretches(rng, periods, 5, 40, "independent")[0]


def _closed(rng: Generator, periods: int) -> np.ndarray:
    returns = _ordinary(rng, periods)
    return np.where(closed_after_losses(rng, returns), returns, np.nan)


def _fee_burners(rng: Generator, periods: int) -> np.ndarray:
    return _ordinary(rng, periods) - 0.5 * VOLATILITY


def among_lives(
    rng: Generator, periods: int, candidates: int, lives: Callable[[Generator, np.ndarray], np.ndarray]
) -> Sweep:
    """The candidate with the edge has every period."""
    returns = _planted(families(rng, periods, candidates, 5, 0.7), VOLATILITY)
    return np.where(lives(rng, returns) | (np.arange(candidates) == 0), returns, np.nan), {"ragged": True}


def with_alpha(rng: Generator, periods: int, candidates: int, model: Scenario, volatility: float) -> Sweep:
    returns, options = model(rng, periods, candidates)
    return _planted(returns, volatility), options


@cache
def _real(name: str) -> np.ndarray:
    return getattr(real_sweeps, name)().dropna().to_numpy()


def real(rng: Generator, periods: int, candidates: int, name: str, is_mirrored: bool = False) -> Sweep:
    """A window of a real sweep with each day's sign tossed. One rule that trades gets an edge while it does."""
    sweep = _real(name)
    first = rng.integers(len(sweep) - periods + 1)
    returns = sweep[first : first + periods] * rng.choice([-1.0, 1.0], (periods, 1))
    activity = (returns != 0).mean(axis=0)
    chosen = rng.choice(np.flatnonzero(activity >= activity.max() / 2))
    signal = EDGE_T * returns[:, chosen].std() / np.sqrt(periods) * (returns[:, chosen] != 0) / activity[chosen]
    # Rules that hold the same position share in the edge.
    returns = returns + signal[:, None] * np.sign(returns * returns[:, [chosen]])
    returns = np.roll(returns, -chosen, axis=1)
    return np.hstack([returns, -returns]) if is_mirrored else returns, {}


POWER: dict[str, Scenario] = {
    "55 and 5 ordinary candidates": partial(beside, others=_ordinary),
    "55 and 5 that trade for 40 periods": partial(beside, others=_stretches),
    "55 and 5 with short lives": partial(beside, others=_closed),
    "55 and 5 that burn fees": partial(beside, others=_fee_burners),
    "among funds that close after losses": partial(among_lives, lives=closed_after_losses),
    "among pruned trials": partial(among_lives, lives=pruned),
    "alpha over a benchmark": partial(
        with_alpha, model=BENCHMARK["beta 1, rising market"], volatility=0.3 * VOLATILITY
    ),
    "alpha over 5 factors": partial(with_alpha, model=FACTORS["5 with Sharpe 0.5"], volatility=0.42 * VOLATILITY),
    **{
        f"real {name.replace('_', ' ')}{', long and short' * is_mirrored}": partial(
            real, name=name, is_mirrored=is_mirrored
        )
        for name in ("crossover", "momentum", "buy_the_dip")
        for is_mirrored in (False, True)
    },
}
