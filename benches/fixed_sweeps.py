"""Sweeps with a real edge whose candidates were settled before any result was seen. The guard should leave them be."""

from collections.abc import Callable
from itertools import product

import numpy as np
import scenarios
from numpy.random import Generator
from scipy.signal import lfilter
from searches import Trials, long_or_short, real_moves

WARM_UP = 260
_GRID = list(product(range(2, 42, 4), range(50, 250, 20)))
_FINE_GRID = list(product(range(2, 42, 2), range(50, 250, 8)))
_WEIGHTS = np.array(list(product((0, 0.5, 1), repeat=4))[1:])


def _gaps(moves: np.ndarray, windows: list[tuple[int, int]]) -> np.ndarray:
    """The fast average of the price less the slow one, from the day before the first period."""
    sums, today = np.cumsum(np.cumsum(moves)), np.arange(WARM_UP - 2, len(moves) - 1)
    average = {window: (sums[today] - sums[today - window]) / window for window in np.unique(windows)}
    return np.column_stack([average[fast] - average[slow] for fast, slow in windows])


def crossovers(moves: np.ndarray, windows: list[tuple[int, int]], cost: float = 0, least: float = -1) -> np.ndarray:
    held = np.sign(_gaps(moves, windows)).clip(least)
    return held[1:] * moves[WARM_UP:, None] - cost * np.abs(np.diff(held, axis=0))


def _in_proportion(moves: np.ndarray) -> np.ndarray:
    """Positions follow the gap and not its sign, so the trials are exact blends of each other."""
    return 20 * _gaps(moves, _GRID)[1:] * moves[WARM_UP:, None]


def _with_bands(moves: np.ndarray) -> np.ndarray:
    """Three parameters, the last of which is how wide the gap must be before a position is taken."""
    gaps = _gaps(moves, _GRID[::3])[1:, :, None]
    held = np.sign(gaps) * (np.abs(gaps) > np.array([0, 0.005, 0.01, 0.02, 0.04]))
    return held.reshape(len(held), -1) * moves[WARM_UP:, None]


def _trending(rng: Generator, periods: int) -> np.ndarray:
    trend = lfilter([np.sqrt(1 - 0.985**2)], [1, -0.985], rng.standard_normal(periods + WARM_UP + 300))[300:]
    return scenarios.VOLATILITY * (rng.standard_normal(periods + WARM_UP) + 0.22 * trend)


def _rising(rng: Generator, periods: int) -> np.ndarray:
    return scenarios.VOLATILITY * (rng.standard_normal(periods + WARM_UP) + 0.1)


def _real_and_rising(rng: Generator, periods: int) -> np.ndarray:
    return np.roll(real_moves(), rng.integers(len(real_moves())))[np.arange(periods + WARM_UP) % 5000] + 0.0008


def _sharpe(returns: np.ndarray) -> np.ndarray:
    return returns.mean(axis=0) / (returns.std(axis=0) + 1e-300)


def _with_total(returns: np.ndarray) -> np.ndarray:
    return np.column_stack([returns, returns.mean(axis=1)])


def _independent(rng: Generator, periods: int, count: int, skilled: slice, edge: float) -> np.ndarray:
    return scenarios.with_edge(scenarios.independent(rng, periods, count), skilled, edge)


def _random_weights(rng: Generator, periods: int) -> np.ndarray:
    backtest = long_or_short(Trials(rng, periods, edge=1.8), 5)
    return np.column_stack(list(map(backtest, rng.standard_normal((150, 5)))))


def _noisy_copies(rng: Generator, periods: int) -> np.ndarray:
    """The cleanest copies are both the best and the nearest to all the others, as if they had been followed."""
    idea = _independent(rng, periods, 1, slice(None), 1.6)
    return idea + rng.uniform(0.3, 2, 80) * scenarios.independent(rng, periods, 80)


def _part_time(rng: Generator, periods: int) -> np.ndarray:
    """Unrelated filters on a rising market, each at six levels of strictness."""
    invested = rng.random((periods, 20, 1)) < np.linspace(0.4, 0.9, 6)
    return invested.reshape(periods, -1) * _rising(rng, periods)[WARM_UP:, None]


def _several_markets(rng: Generator, periods: int) -> np.ndarray:
    """One grid on each of three markets, of which only the last trends."""
    walks = scenarios.independent(rng, periods + WARM_UP, 2).T
    return np.hstack([crossovers(moves, _GRID[::3]) for moves in (*walks, _trending(rng, periods))])


def _with_loose_limits(rng: Generator, periods: int) -> np.ndarray:
    """A daily loss limit that seldom binds, so that many trials are the same or nearly so."""
    returns = crossovers(_trending(rng, periods), _GRID[::4])[:, :, None]
    return np.where(np.abs(returns) > [0.02, 0.03, 0.05, 0.1], 0, returns).reshape(periods, -1)


def _each_side(rng: Generator, periods: int) -> np.ndarray:
    """Long only, short only, and both, which is their sum."""
    moves = _trending(rng, periods)
    long, both = crossovers(moves, _GRID[::3], least=0), crossovers(moves, _GRID[::3])
    return np.stack([long, both - long, both], axis=2).reshape(periods, -1)


def _random_windows(rng: Generator, count: int) -> list[tuple[int, int]]:
    return [(rng.integers(2, 40), rng.integers(50, 250)) for _ in range(count)]


FIXED: dict[str, Callable[[Generator, int], np.ndarray]] = {
    "one family of five": lambda rng, periods: scenarios.with_edge(
        scenarios.families(rng, periods, 100, 5, 0.9), slice(rng.integers(5), None, 5), 1.5
    ),
    "one of a hundred": lambda rng, periods: _independent(rng, periods, 100, slice(rng.integers(100), None, 100), 2),
    "families in blocks": lambda rng, periods: np.hstack(
        [
            scenarios.with_edge(scenarios.families(rng, periods, 15, 1, 0.8), slice(None), edge)
            for edge in (0, 0, 0, 1.6)
        ]
    ),
    "noisy copies": _noisy_copies,
    "part-time on a rising market": _part_time,
    "trend grid, on three markets": _several_markets,
    "trend grid, with loose limits": _with_loose_limits,
    "trend grid, of 12": lambda rng, periods: crossovers(
        _trending(rng, periods), list(product((5, 10, 20), (50, 100, 150, 200)))
    ),
    "trend grid, on each side": _each_side,
    "trend grid": lambda rng, periods: crossovers(_trending(rng, periods), _GRID),
    "trend grid, with costs": lambda rng, periods: crossovers(_trending(rng, periods), _GRID, cost=0.001),
    "trend grid, of 500": lambda rng, periods: crossovers(_trending(rng, periods), _FINE_GRID),
    "trend grid, with bands": lambda rng, periods: _with_bands(_trending(rng, periods)),
    "trend grid, in proportion": lambda rng, periods: _in_proportion(_trending(rng, periods)),
    "trend, one parameter": lambda rng, periods: crossovers(
        _trending(rng, periods), [(1, slow) for slow in range(250, 5, -5)]
    ),
    "trend, random search": lambda rng, periods: crossovers(_trending(rng, periods), _random_windows(rng, 100)),
    "trend, short random search": lambda rng, periods: crossovers(_trending(rng, periods), _random_windows(rng, 25)),
    "random weights, long or short": _random_weights,
    "long or flat on a rising market": lambda rng, periods: crossovers(_rising(rng, periods), _GRID, least=0),
    "long or flat on real prices": lambda rng, periods: crossovers(_real_and_rising(rng, periods), _GRID, least=0),
    "twelve sleeves and their total": lambda rng, periods: _with_total(
        _independent(rng, periods, 12, slice(None), 0.6)
    ),
    "grid of weights": lambda rng, periods: _independent(rng, periods, 4, slice(3), 1.0) @ _WEIGHTS.T,
}

# The columns as they were made, and in other orders that users' code leaves them in.
ORDERS: dict[str, Callable[[Generator, np.ndarray], np.ndarray]] = {
    "as made": lambda rng, returns: returns,
    "reversed": lambda rng, returns: returns[:, ::-1],
    "shuffled": lambda rng, returns: returns[:, rng.permutation(returns.shape[1])],
    "by name": lambda rng, returns: returns[:, np.argsort(np.arange(returns.shape[1]).astype(str))],
    "worst first": lambda rng, returns: returns[:, np.argsort(_sharpe(returns))],
    "best first": lambda rng, returns: returns[:, np.argsort(-_sharpe(returns))],
    "by total return": lambda rng, returns: returns[:, np.argsort(returns.mean(axis=0))],
    "by growth": lambda rng, returns: returns[:, np.argsort((1 + returns).prod(axis=0))],
}
