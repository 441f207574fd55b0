"""Sweeps of any size in the shapes that people have, for timing and for checking the count of trials."""

from collections.abc import Callable
from functools import partial

import numpy as np
from arch.data import sp500
from scenarios import families, independent, moving_average_grid


def _crossovers(periods: int, candidates: int) -> tuple[np.ndarray, np.ndarray]:
    """Whether each fast average of the S&P 500 is above its slow one, on its last days, and each next day's return."""
    price = sp500.load()["Adj Close"].to_numpy()
    totals, today = np.concatenate([[0], np.cumsum(price)]), np.arange(len(price) - periods, len(price))[:, None]
    fast_count = round((candidates / 4) ** 0.5)
    slow_count = -(-candidates // fast_count)
    fast, slow = (
        first + np.linspace(0, max(span, count - 1), count).round().astype(int)
        for first, span, count in ((2, 48, fast_count), (max(55, fast_count + 5), 200, slow_count))
    )
    quick, steady = ((totals[today] - totals[np.maximum(today - it, 0)]) / np.minimum(it, today) for it in (fast, slow))
    is_long = (quick[:, :, None] >= steady[:, None]).reshape(periods, -1)[:, :candidates]
    return is_long, price[today] / price[today - 1] - 1


def real_grid(periods: int, candidates: int, otherwise: float = 0.0) -> np.ndarray:
    """No two rules have the same windows. They hold 1, or else `otherwise`."""
    is_long, moves = _crossovers(periods, candidates)
    return np.where(is_long, 1.0, otherwise) * moves


def with_costs(periods: int, candidates: int) -> np.ndarray:
    """Each long-short rule at four levels of cost, from 0 to 5 basis points."""
    is_long, moves = _crossovers(periods, -(-candidates // 4))
    held = np.where(is_long, 1.0, -1.0)
    costs = np.abs(np.diff(held, axis=0, prepend=0))[..., None] * [0, 1e-4, 2e-4, 5e-4]
    return np.ascontiguousarray(((held * moves)[..., None] - costs).reshape(periods, -1)[:, :candidates])


def with_sized_positions(periods: int, candidates: int) -> np.ndarray:
    """Each rule leans smoothly against the gap between the S&P 500 and an average, so neighbours are near copies."""
    price, count = sp500.load()["Adj Close"], round(candidates**0.5)
    windows = 5 + np.linspace(0, max(295, count - 1), count).round().astype(int)
    gaps = np.column_stack([(price - price.rolling(it).mean()) / price.rolling(it).std() for it in windows])
    held = -np.tanh(gaps[-periods - 1 : -1, :, None] / np.geomspace(0.2, 5, -(-candidates // count)))
    return held.reshape(periods, -1)[:, :candidates] * price.pct_change().to_numpy()[-periods:, None]


def _drawn(scenario: Callable[..., np.ndarray], periods: int, candidates: int, **options: float) -> np.ndarray:
    return np.ascontiguousarray(scenario(np.random.default_rng(0), periods, candidates, **options))


SHAPES: dict[str, Callable[[int, int], np.ndarray]] = {
    "real grid, long or flat": real_grid,
    "real grid, long and short": partial(real_grid, otherwise=-1.0),
    "real grid, four costs": with_costs,
    "real grid, sized positions": with_sized_positions,
    "grid on a random walk": partial(_drawn, moving_average_grid),
    "one market factor at 0.5": partial(_drawn, families, count=1, correlation=0.5),
    "five families at 0.7": partial(_drawn, families, count=5, correlation=0.7),
    "independent": partial(_drawn, independent),
}
