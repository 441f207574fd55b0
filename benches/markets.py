"""Markets with drift, skew and clusters of volatility, and searches over rules that trade them. For `gate_search`."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter
from searches import real_moves

DRIFT = 0.0005
_BURN_IN, _WARM_UP = 200, 100
_MEMORIES = (1, 0.4, 0.15, 0.06, 0.03, 0.015, 0.008, 0.004)


def _skewed(rng: Generator, count: int) -> np.ndarray:
    """Unit variance, and a skewness of about −1.1."""
    width = 0.35
    spread = np.sqrt((np.exp(width**2) - 1) * np.exp(width**2))
    return (np.exp(width**2 / 2) - np.exp(width * rng.standard_normal(count))) / spread


def garch(rng: Generator, bars: int, reaction: float = 0.1, leverage: float = 0.0) -> np.ndarray:
    variance, moves = 1.0, []
    for shock in _skewed(rng, bars + _BURN_IN).tolist():
        moves.append(move := shock * variance**0.5)
        weight = reaction + leverage * (move < 0)
        variance = min(25, 0.12 - reaction - 0.6 * leverage + weight * move * move + 0.88 * variance)
    return DRIFT + 0.01 * np.array(moves[_BURN_IN:])


def hidden_volatility(rng: Generator, bars: int) -> np.ndarray:
    """Volatility has shocks of its own, half of whose variance comes from the market's last fall."""
    shocks = _skewed(rng, bars + _BURN_IN + 1)
    level = lfilter([0.08], [1, -0.98], rng.standard_normal(bars + _BURN_IN) - shocks[:-1])[_BURN_IN:]
    return DRIFT + (0.008 * shocks[-bars:] * np.exp(level)).clip(-0.5, 0.5)


def regimes(rng: Generator, bars: int) -> np.ndarray:
    is_stormy = np.cumsum(rng.random(bars) < 0.015) % 2
    return DRIFT + _skewed(rng, bars) * np.where(is_stormy, 0.018, 0.006)


def real_sizes(rng: Generator, bars: int) -> np.ndarray:
    """The S&P 500's own moves, with tossed signs and a drift."""
    first = rng.integers(len(real_moves()) - bars + 1)
    return DRIFT + real_moves()[first:][:bars] * rng.choice([-1, 1], bars)


def three_assets(rng: Generator, bars: int) -> np.ndarray:
    """Each is half a common market and half its own, with its own volatility."""
    common = garch(rng, bars, 0.01, 0.16)
    return np.column_stack([(common + 1.5 * garch(rng, bars)) / 2 for _ in range(3)])


def trending(rng: Generator, bars: int) -> np.ndarray:
    trend = lfilter([np.sqrt(1 - 0.985**2)], [1, -0.985], rng.standard_normal(bars + 300))[300:]
    return garch(rng, bars) - DRIFT + 0.0018 * trend


def reverting(rng: Generator, bars: int) -> np.ndarray:
    return lfilter([1], [1, 0.13], garch(rng, bars))


NO_DIRECTION: dict[str, Callable[[Generator, int], np.ndarray]] = {
    "GARCH": garch,
    "GARCH with leverage": partial(garch, reaction=0.01, leverage=0.16),
    "hidden volatility": hidden_volatility,
    "two regimes": regimes,
    "real sizes": real_sizes,
    "three assets": three_assets,
}
PREDICTABLE: dict[str, Callable[[Generator, int], np.ndarray]] = {"trending": trending, "reverting": reverting}


def closes_of(moves: np.ndarray) -> np.ndarray:
    return 100 * np.cumprod(1 + moves, axis=0)


def _moves_and_averages(closes: np.ndarray, power: int) -> tuple[np.ndarray, np.ndarray]:
    """Assets by periods; and memories by the same, of exponential averages up to the period before."""
    moves = (closes[1:] / closes[:-1] - 1).T.reshape(-1, len(closes) - 1)
    averages = np.array([lfilter([memory], [1, memory - 1], moves**power) for memory in _MEMORIES])
    return moves[:, _WARM_UP + 1 :], averages[:, :, _WARM_UP:-1]


def _sharpe(returns: np.ndarray) -> float:
    return float(returns.mean() / (returns.std() + 1e-300))


def hill_climb(closes: np.ndarray, least: int) -> np.ndarray:
    """Forty steps on the weights of eight trends, returning the winner alone. `least` is the smallest position."""
    (moves, trends), rng = _moves_and_averages(closes, 1), np.random.default_rng(0)
    trends = trends / np.sqrt(_MEMORIES)[:, None, None]
    weights, best = rng.standard_normal(len(_MEMORIES)), (-np.inf, moves[0])
    for step in 0.6 * rng.standard_normal((40, len(_MEMORIES))):
        returns = (np.sign(np.tensordot(weights + step, trends, 1)).clip(least) * moves).mean(axis=0)
        if (sharpe := _sharpe(returns)) > best[0]:
            weights, best = weights + step, (sharpe, returns)
    return best[1]


def time_volatility(closes: np.ndarray) -> np.ndarray:
    """Long only when volatility is low, or in inverse proportion to it."""
    moves, variances = _moves_and_averages(closes, 2)
    relative = variances[2:5] / 1.2e-4
    positions = [relative < limit for limit in (0.6, 1, 2)] + [(relative**-power).clip(0, 4) for power in (0.5, 1)]
    return (np.concatenate(positions) * moves).mean(axis=1).T


def fade_moves(closes: np.ndarray) -> np.ndarray:
    moves, trends = _moves_and_averages(closes, 1)
    return (-np.sign(trends[:6]) * moves).mean(axis=1).T


SEARCHES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "climb, long or flat": partial(hill_climb, least=0),
    "climb, long or short": partial(hill_climb, least=-1),
    "time volatility": time_volatility,
    "fade moves": fade_moves,
}
