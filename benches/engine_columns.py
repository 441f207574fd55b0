"""Columns that backtesting engines write beside returns or equity, from a strategy with no skill."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.random import Generator


class Book:
    """Mostly long one asset with no drift, at a size that changes every few days."""

    def __init__(self, rng: Generator, periods: int) -> None:
        self.rng, self.periods = rng, periods
        self.moves = pd.Series(0.006 * rng.standard_t(4, periods))
        self.weight = pd.Series(rng.normal(0.6, 0.5, periods)).where(rng.random(periods) < 0.2).ffill().fillna(0.5)
        self.returns = self.weight * self.moves
        self.traded = self.weight.diff().abs().fillna(0)

    @cached_property
    def equity(self) -> pd.Series:
        return 1e5 * (1 + self.returns).cumprod()

    @cached_property
    def price(self) -> pd.Series:
        return 80 * (1 + self.moves).cumprod()

    def rolling(self, series: pd.Series, window: int) -> pd.api.typing.Rolling:
        return series.rolling(window, min_periods=3)

    def normal(self, mean: float, spread: float) -> np.ndarray:
        return self.rng.normal(mean, spread, self.periods)

    def slow(self, mean: float, spread: float, persistence: float = 0.9) -> pd.Series:
        smoothed = pd.Series(self.normal(0, 1)).ewm(alpha=1 - persistence).mean()
        return mean + spread * smoothed / smoothed.std()


Column = Callable[[Book], object]

BESIDE_RETURNS: dict[str, Column] = {
    "net exposure": lambda book: book.weight,
    "gross leverage": lambda book: book.weight.abs(),
    "net exposure of a neutral book": lambda book: book.slow(0.03, 0.03),
    "contracts held": lambda book: (3 * book.weight).round(),
    "shares held": lambda book: (book.weight * book.equity / book.price).round(),
    "commission": lambda book: 5e-4 * book.traded,
    "slippage, sometimes in our favour": lambda book: book.normal(2e-4, 2e-4) * (book.traded > 0),
    "borrow fee": lambda book: -book.weight.clip(upper=0) * 0.02 / 252,
    "dividends received": lambda book: 0.002 * book.weight.abs() * (np.arange(book.periods) % 21 == 0),
    "funding rate": lambda book: book.slow(3e-4, 3e-4, 0.6),
    "interest on cash": lambda book: (1 - book.weight) * 0.04 / 252,
    "drawdown, as a positive share": lambda book: 1 - book.equity / book.equity.cummax(),
    "days under water": lambda book: book.equity.groupby(book.equity.cummax()).cumcount(),
    "rolling volatility": lambda book: book.rolling(book.returns, 20).std(),
    "rolling Sharpe ratio": lambda book: book.rolling(book.returns + 0.001, 60).apply(
        lambda it: 16 * it.mean() / it.std()
    ),
    "rolling mean return, with drift": lambda book: book.rolling(book.returns + 0.001, 20).mean(),
    "cumulative return": lambda book: book.equity / 1e5 - 1,
    "value at risk": lambda book: -book.rolling(book.returns, 100).quantile(0.05),
    "best excursion of the day": lambda book: book.returns.clip(lower=0) + np.abs(book.normal(0, 0.003)),
    "hit rate": lambda book: book.rng.binomial(20, 0.5, book.periods) / 20,
    "model's probability": lambda book: 1 / (1 + np.exp(-book.normal(0, 0.3))),
    "model's score": lambda book: book.normal(0.2, 1),
    "forecast of the return": lambda book: book.slow(4e-4, 4e-4, 0.5),
    "information coefficient": lambda book: book.normal(0.03, 0.1),
    "orders filled": lambda book: book.rng.poisson(0.4, book.periods),
    "change in volume": lambda book: pd.Series(np.exp(book.normal(13, 0.4))).pct_change(),
}
BESIDE_EQUITY: dict[str, Column] = {
    "cash": lambda book: book.equity * (1 - book.weight.clip(0, 0.95)),
    "value of the positions": lambda book: book.equity * book.weight.abs(),
    "high-water mark": lambda book: (book.equity * np.exp(np.linspace(0, 0.3, book.periods))).cummax(),
    "fees so far": lambda book: 10 + (50 * book.traded).cumsum(),
    "margin used": lambda book: 0.1 * book.equity * (0.2 + book.weight.abs()),
    "leverage": lambda book: book.slow(2, 0.1, 0.5),
    "volatility index": lambda book: np.exp(book.slow(3, 0.35, 0.95)),
    "average true range": lambda book: book.rolling(book.price * book.moves.abs(), 14).mean(),
    "RSI": lambda book: (
        100 * book.rolling(book.moves.clip(lower=0) + 1e-4, 14).sum() / book.rolling(book.moves.abs() + 2e-4, 14).sum()
    ),
    "open interest, growing": lambda book: 1e4 * np.exp(np.linspace(0, 2, book.periods) + book.normal(0, 0.02)),
    "volume, growing": lambda book: np.exp(np.linspace(12, 15, book.periods) + book.slow(0, 0.35, 0.6)),
    "bid-ask spread": lambda book: 0.01 * book.rng.integers(1, 4, book.periods),
    "cash at interest": lambda book: 1e5 * (1 + book.slow(0.03, 0.005, 0.99) / 252).cumprod(),
}


def beside(sweep: pd.DataFrame, column: Column, rng: Generator) -> pd.DataFrame:
    values = pd.Series(column(Book(rng, len(sweep))), dtype=float).bfill().to_numpy()
    return sweep.assign(extra=values)
