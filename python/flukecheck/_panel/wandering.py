"""Telling a running total from returns that are merely smooth.

A total is a random walk. Smoothed and overlapping returns are persistent too, so no cut on
autocorrelation separates them in a short sample. Their likelihoods do better: smoothed returns are
pulled back to their mean, and an overlapping return takes back each step a fixed number of periods later.
"""

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Floats
from .._core import Moments

# The models of returns: AR(1) coefficients of smoothed marks, and overlaps of up to a month of trading days.
_SMOOTHING = (0.5, 0.65, 0.8)
_OVERLAPS = range(2, 23)
# A total with fewer moves looks like a change of regime.
_MIN_MOVES = 5
# The likelihoods are slow, so only the columns that reach farthest, and past what smooth returns do, are examined.
_MAX_EXAMINED = 50
_MIN_REACH, _PERIODS_PER_REACH = 1.5, 60
# Beside peers with less autocorrelation than this, a column this many times their size is suspect already.
_ROUGH_PEERS, _TIMES_THE_PEERS = 0.2, 1.5

# Log likelihood ratios, set by simulation. docs/inputs.md gives the rates that they lead to.
# The average may be negative because one of the many models of returns fits any column well by chance.
_PROOF = 4.0
_PROOF_ON_AVERAGE = -1.3
_COST_OF_A_LEVEL = 3.0
# A suspect needs no proof, and in a sample too short to give any it is allowed one unit less for each 13 rows it lacks.
_ROWS_FOR_PROOF, _ROWS_PER_UNIT = 80, 13


def wandering_column(
    values: Floats, moments: Moments, smooth: NDArray[np.bool_], typical_size: float | None
) -> int | None:
    """A column among the `smooth` ones that is a running total, if there is one."""
    columns, periods, persistence = np.flatnonzero(smooth), len(values), moments.autocorrelation
    size = np.hypot(moments.mean, moments.standard_deviation)
    # The mean square in squared steps: a fixed number for returns, and half the number of periods for a total.
    reach = (size[columns] / moments.standard_deviation[columns]) ** 2 / (2 * (1 - persistence[columns]))
    order = np.argsort(-reach, kind="stable")[:_MAX_EXAMINED]
    far = columns[order[reach[order] > max(_MIN_REACH, periods / _PERIODS_PER_REACH)]]
    far = far[np.count_nonzero(np.diff(values[:, far], axis=0), axis=0) >= _MIN_MOVES]
    if not far.size:
        return None
    needed = np.full(len(far), _PROOF + np.log(len(columns)))
    evaluated = moments.evaluated
    peers = persistence[evaluated & ~smooth]
    if typical_size is not None and len(peers) >= len(columns) and np.median(peers) < _ROUGH_PEERS:
        of_a_suspect = min(0.0, (periods - _ROWS_FOR_PROOF) / _ROWS_PER_UNIT)
        needed[size[far] > _TIMES_THE_PEERS * typical_size] = of_a_suspect + np.log(len(columns))
    surplus = _odds_of_a_total(values[:, far]) - needed
    if surplus.max() > 0:
        return int(far[surplus.argmax()])
    if 2 * len(columns) > evaluated.sum():
        # A whole sweep of totals shows in the average, where no one column is proof.
        sample = columns[:: len(columns) // _MAX_EXAMINED + 1]
        if _odds_of_a_total(values[:, sample]).mean() > _PROOF_ON_AVERAGE * (1 - 1 / len(sample)):
            return int(far[0])
    return None


def _odds_of_a_total(series: Floats) -> Floats:
    """For each column, the log likelihood of a random walk less that of the model of returns that fits best."""
    series = series / np.abs(series).max(axis=0)
    periods, steps = len(series), np.diff(series, axis=0)
    moved = (steps**2).sum(axis=0)
    from_zero = _fit(periods, series[0] ** 2 + moved, 0.0)
    from_anywhere = _fit(periods, moved, np.log1p(periods * series[0] ** 2 / moved)) - _COST_OF_A_LEVEL
    centred = series - series.mean(axis=0)
    returns = [
        *(_smoothed_fit(series, pull) for pull in _SMOOTHING),
        *(_smoothed_fit(centred, pull) - _COST_OF_A_LEVEL for pull in _SMOOTHING),
        *(_overlapping_fit(series[0], steps, overlap) for overlap in _OVERLAPS),
    ]
    log_odds: Floats = np.maximum(from_zero, from_anywhere) - np.max(returns, axis=0)
    return log_odds


def _fit(periods: int, squared_shocks: Floats, log_determinant: float | Floats) -> Floats:
    """A normal log likelihood at the best scale, less a constant."""
    fit: Floats = -(periods * np.log(np.maximum(squared_shocks, 1e-300)) + log_determinant) / 2
    return fit


def _smoothed_fit(series: Floats, pull: float) -> Floats:
    """A stationary AR(1) about zero."""
    shocks = (1 - pull**2) * series[0] ** 2 + ((series[1:] - pull * series[:-1]) ** 2).sum(axis=0)
    return _fit(len(series), shocks, -np.log(1 - pull**2))


def _overlapping_fit(first: Floats, steps: Floats, overlap: int) -> Floats:
    """A moving sum of `overlap` shocks.

    Each step is a shock less the one `overlap` periods before, so adding up every `overlap`-th step gives
    a chain of shocks but for its first. Those first shocks add up to the first value.
    """
    shocks, unexplained, spread, log_determinant = np.zeros_like(first), first, 0.0, 0.0
    for offset in range(overlap):
        chain = steps[offset::overlap].cumsum(axis=0)
        length, total = len(chain) + 1, chain.sum(axis=0)
        shocks += (chain**2).sum(axis=0) - total**2 / length
        unexplained = unexplained + total / length
        spread += 1 / length
        log_determinant += np.log(length)
    return _fit(len(steps) + 1, shocks + unexplained**2 / spread, log_determinant + np.log(spread))
