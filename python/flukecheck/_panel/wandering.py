"""Telling a running total from returns that are merely smooth.

A total is a random walk from zero. Smoothed and overlapping returns are persistent too, so no cut on
autocorrelation separates them in a short sample. Their likelihoods do better: smoothed returns are
pulled back to zero, and an overlapping return takes back each step a fixed number of periods later.
"""

import numpy as np
from numpy.typing import NDArray

from .._core import Survey
from .table import Floats

_SMOOTHING = (0.5, 0.65, 0.8)
_OVERLAPS = range(2, 23)
_MIN_MOVES = 8
# Enough columns to judge a sweep by, and few enough to copy.
_MAX_EXAMINED = 200


def wandering_column(
    values: Floats, survey: Survey, smooth: NDArray[np.bool_], typical_size: float | None
) -> int | None:
    """A column among the `smooth` ones that is a running total, if there is one."""
    columns = np.flatnonzero(smooth)
    if not columns.size:
        return None
    reach = (1 + (survey.mean[columns] / survey.standard_deviation[columns]) ** 2) / (
        2 * (1 - survey.autocorrelation[columns])
    )
    if reach.max() < max(2, len(values) / 60):
        return None
    columns = columns[np.argsort(-reach, kind="stable")[:_MAX_EXAMINED]]
    columns = columns[np.count_nonzero(np.diff(values[:, columns], axis=0), axis=0) >= _MIN_MOVES]
    if not columns.size:
        return None
    evidence = _evidence(values[:, columns]).min(axis=0)
    return int(columns[evidence.argmax()]) if evidence.max() > 8 else None


def _evidence(series: Floats) -> Floats:
    """Log likelihood of a walk from zero, less that of each model of returns: a row a model, a column a series."""
    series = series / np.abs(series).max(axis=0)
    periods, first, steps = len(series), series[0] ** 2, np.diff(series, axis=0)
    moved = (steps**2).sum(axis=0)
    walk = periods * np.log(first + moved)
    deviances = []
    for pull in _SMOOTHING:
        shocks = ((series[1:] - pull * series[:-1]) ** 2).sum(axis=0)
        deviances.append(periods * np.log((1 - pull**2) * first + shocks) - np.log(1 - pull**2))
    for overlap in _OVERLAPS:
        shocks = (steps[:overlap] ** 2).sum(axis=0) + ((steps[overlap:] + steps[:-overlap] / 2) ** 2).sum(axis=0) / 0.75
        determinant = len(steps[overlap:]) * np.log(0.75) + np.log(overlap / 2)
        deviances.append(periods * np.log(first * 2 / overlap + shocks) + determinant)
    evidence: Floats = (np.array(deviances) - walk) / 2
    return evidence
