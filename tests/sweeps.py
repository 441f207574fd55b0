"""Sweeps for the tests: ordinary ones, and awkward ones for Hypothesis."""

from contextlib import contextmanager
from pathlib import Path

import flukecheck as fc
import numpy as np
import pytest
from hypothesis import strategies as st
from scenarios import families

DATA = Path(__file__).parent / "data"
CLEAN_CSV = DATA / "samples" / "clean.csv"


def noise(periods=250, candidates=12, seed=0):
    return families(np.random.default_rng(seed), periods, candidates, 3, 0.7)


def skilled(periods=250, candidates=12, seed=0):
    """Only column 0 has an edge, and it is a large one."""
    returns = noise(periods, candidates, seed)
    returns[:, 0] += 0.08 / np.sqrt(periods)
    return returns


@contextmanager
def refused(code, match=None):
    with pytest.raises(fc.EvidenceError, match=match) as raised:
        yield raised
    assert raised.value.code == code, raised.value


def unchecked(returns, **options):
    """For panels so odd that they look like prices."""
    return fc.Panel(returns, check_levels=False, **options)


@st.composite
def awkward(
    draw, min_periods=8, max_periods=70, max_candidates=70, kinds=("plain", "ticks", "sparse", "outlier", "offset")
):
    """Ties, duplicates, flat stretches, extreme scales, either layout, and sizes that fill no vector or tile."""
    periods, count = draw(st.integers(min_periods, max_periods)), draw(st.integers(2, max_candidates))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    returns = families(rng, periods, count, draw(st.integers(1, 4)), draw(st.sampled_from([0.0, 0.5, 0.8])))
    match draw(st.sampled_from(kinds)):
        case "ticks":
            returns = np.round(returns * 100) / 100
        case "sparse":
            returns[: periods * 2 // 3, ::2] = draw(st.sampled_from([0.0, -0.0001]))
        case "outlier":
            returns[rng.integers(periods), 0] = 1e5
        case "offset":
            returns[:, -1] += 1e5
    if draw(st.booleans()):
        returns[:, rng.integers(count, size=1 + count // 3)] = returns[:, [0]]
    # Four distinct values rule out constant columns and a standard error of zero.
    returns[-4:] += 0.1 * np.array([[1], [-2], [3], [-1]]) * [len(set(series)) < 4 for series in returns.T]
    return np.asarray(returns * draw(st.sampled_from([1, 1, 100, 1e100, 1e-100])), order=draw(st.sampled_from("CF")))
