"""Null returns of a market's assets, and of a benchmark that moves with them."""

from math import fsum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._base.arrays import Floats


class NullReturns(NamedTuple):
    """Bars by assets: each null return, and how much its real bar was stretched. `bars` says which bar that was."""

    returns: Floats
    stretches: Floats
    bars: NDArray[np.uintp]


class Market:
    """Real returns, bars by assets, each with its fitted volatility."""

    def __init__(self, returns: Floats) -> None:
        self.returns = np.asfortranarray(returns)
        self._fitted = [(asset, _core.fit_volatility(asset)) for asset in self.returns.T]

    def null(self, seed: int, rerun: int) -> NullReturns:
        bars = _core.shuffled_bars(len(self.returns), seed, rerun)
        returns, stretches = np.array(_core.null_returns(self._fitted, bars)).transpose(1, 2, 0)
        return NullReturns(returns, stretches, bars)


class Benchmark:
    """A benchmark, as the asset or average of assets that it follows best, and the rest.

    Left as it is, it would no longer move with the null prices, and every null winner would look worse against it.
    """

    def __init__(self, returns: Floats, market: Market) -> None:
        self.returns = returns
        fits = [_regression(returns, proxy) for proxy in _proxies(market.returns).T]
        self._proxy = max(range(len(fits)), key=lambda proxy: fits[proxy][1])
        self._beta = fits[self._proxy][0]
        self._rest = Market((returns - self._beta * _proxies(market.returns)[:, self._proxy])[:, None])

    def null(self, assets: NullReturns, seed: int, rerun: int) -> Floats:
        return self._beta * _proxies(assets.returns)[:, self._proxy] + self._rest.null(seed, rerun).returns[:, 0]


def _proxies(returns: Floats) -> Floats:
    # Added one asset at a time, so that the rounding is the same on every machine.
    return np.column_stack([returns, returns.cumsum(axis=1)[:, -1] / returns.shape[1]])


def _regression(series: Floats, proxy: Floats) -> tuple[float, float]:
    """The slope, and the sum of squares that it explains."""
    centred = proxy - fsum(proxy) / len(proxy)
    product, squares = fsum(series * centred), fsum(centred * centred)
    return (product / squares, product * product / squares) if squares else (0.0, 0.0)
