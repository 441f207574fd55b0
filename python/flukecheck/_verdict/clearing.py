"""The candidates that clear, by cluster."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from .._base.arrays import Integers
from .._base.exports import public


@public
@dataclass(frozen=True, kw_only=True)
class ClearingCluster:
    """One idea that cleared the gate, in one or more correlated variations.

    Attributes:
        label: The cluster's number in `cluster_trials.labels`.
        size: How many of its candidates clear.
        trials: How many candidates it has in all.
        strongest: The name of the first of them in the verdict's ranking.
        column: That candidate's column number.
    """

    label: int
    size: int
    trials: int
    strongest: Hashable
    column: int


def clusters_of(clearing: Integers, labels: Integers, names: tuple[Hashable, ...]) -> tuple[ClearingCluster, ...]:
    """`clearing` are column numbers, strongest first, and the clusters come in the same order."""
    _, firsts, sizes = np.unique(labels[clearing], return_index=True, return_counts=True)
    trials, order = np.bincount(labels[labels >= 0]), np.argsort(firsts)
    return tuple(
        ClearingCluster(
            label=int(labels[at]), size=size, trials=int(trials[labels[at]]), strongest=names[at], column=at
        )
        for at, size in zip(clearing[firsts[order]].tolist(), sizes[order].tolist(), strict=True)
    )
