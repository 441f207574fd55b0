"""Effective trials, by clustering."""

from dataclasses import dataclass

import numpy as np

from .. import _core
from .._base.arguments import as_number
from .._base.arrays import Integers
from .._base.exports import public
from .._base.names import counted, listing
from .._base.page import Block, Page, Paragraph, Table
from .._panel.panel import evidence_of
from .result import SHOWN, Fields, Result, basis_sentence, shared_fields


@public
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ClusterResult(Result):
    """The clusters of correlated candidates.

    Attributes:
        labels: From 0, by first appearance; −1 for a candidate that was left out.
        effective_trials: The clusters, and one for each candidate that was left out.
        is_estimated: True in the gate of a very large sweep. The labels are then groups around a sample's clusters,
            and `effective_trials` is raised so as to err high.
    """

    labels: Integers
    clusters: int
    effective_trials: int
    raw_trials: int
    distance_threshold: float
    is_estimated: bool = False

    def _page(self) -> Page:
        opening: list[Block] = [
            f"Effective trials: {self.effective_trials:,} of {self.raw_trials:,} raw, in "
            f"{counted(self.clusters, 'cluster')}.",
            Paragraph(basis_sentence(self)),
            "They are estimated from a sample, and the count is raised so as to err high."
            if self.is_estimated
            else f"Within a cluster, every pair has a correlation of at least {1 - self.distance_threshold:g}.",
        ]
        sizes = np.bincount(self.labels[self.evaluated])
        largest = np.argsort(-sizes, kind="stable")[:SHOWN]
        members = [[self.candidates[at] for at in np.flatnonzero(self.labels == cluster)] for cluster in largest]
        rows = [
            [str(cluster), f"{len(names):,}", listing(names, 3)]
            for cluster, names in zip(largest, members, strict=True)
        ]
        heading = "Clusters:" if len(largest) == len(sizes) else f"The largest {len(largest)}:"
        return Page([opening, [heading, Table([["cluster", "size", "candidates"], *rows], (0, 2))]], self.notes)


def cluster_result(found: _core.Clusters, distance_threshold: float, shared: Fields) -> ClusterResult:
    return ClusterResult(
        **shared,
        labels=found.labels,
        clusters=found.clusters,
        effective_trials=found.effective_trials,
        raw_trials=found.raw_trials,
        distance_threshold=distance_threshold,
        is_estimated=found.is_estimated,
    )


def cluster_trials(returns: object, *, distance_threshold: float = 0.5, threads: int | None = None) -> ClusterResult:
    """How many different ideas does the sweep hold?

    A hundred variations of one rule give luck fewer chances than a hundred unrelated rules do.

    Complete-linkage clustering on 1 − Pearson correlation, with no randomness. Each cluster is one effective trial.

    Args:
        distance_threshold: Clusters merge while every pair in them is at most this far apart, from 0 to 2.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> variations = np.repeat(returns[:, :5], 10, axis=1) + returns[::-1] / 2
        >>> fc.cluster_trials(variations).effective_trials
        5
    """
    threshold = as_number("distance_threshold", distance_threshold)
    panel, evidence = evidence_of(returns, threads)
    return cluster_result(_core.cluster_trials(evidence, threshold), threshold, shared_fields(panel))
