"""Clustering and the whole gate beside tuned NumPy and fastcluster, on the shapes of sweep that people have."""

from functools import partial

import baselines
import fastcluster
import flukecheck as fc
import numpy as np
from scipy.cluster.hierarchy import fcluster
from scipy.spatial.distance import squareform
from shapes import SHAPES
from timing import best_seconds, duration, heading, row

PERIODS, COUNTS = 2560, (100, 1000, 5000, 10_000)


def _fastcluster_trials(returns: np.ndarray) -> int:
    distances = 1 - squareform(np.corrcoef(returns, rowvar=False), checks=False)
    return int(fcluster(fastcluster.linkage(distances, "complete", preserve_input=False), 0.5, "distance").max())


def _leads(returns: np.ndarray) -> str:
    """The rival gate is given the faster of the two ways to cluster."""
    verdict, rivals = fc.gate(returns), (baselines.effective_trials, _fastcluster_trials)
    assert _fastcluster_trials(returns) == verdict.cluster_trials.effective_trials
    seconds = {rival: best_seconds(partial(rival, returns), 0.2) for rival in rivals}
    fastest = min(seconds, key=seconds.__getitem__)
    theirs = best_seconds(partial(baselines.gate, returns, verdict.familywise_test.block_length, fastest), 0.2)
    clustering, gate = (best_seconds(partial(call, returns), 0.2) for call in (fc.cluster_trials, fc.gate))
    return f"{duration(gate)}: **{theirs / gate:.1f}x**, {seconds[fastest] / clustering:.1f}x"


def main() -> None:
    heading(
        "The gate's time and lead, and the lead of clustering", ["sweep", *(f"{PERIODS:,} × {it:,}" for it in COUNTS)]
    )
    for title, shape in SHAPES.items():
        row(title, *(_leads(shape(PERIODS, count)) for count in COUNTS))
