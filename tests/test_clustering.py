"""Clusters on the shapes that people have, and their estimate in sweeps too large to count exactly."""

import json

import flukecheck as fc
import numpy as np
import oracle
import pytest
from numpy.testing import assert_array_equal
from scenarios import families
from shapes import SHAPES, real_grid


def normal(*shape):
    return np.random.default_rng(sum(shape)).normal(0, 0.01, shape)


@pytest.mark.parametrize(
    "size",
    [(1100, 120), (1000, 120), (2100, 250), (1013, 1100)],
    ids=["32 bits by sums", "32 bits", "16 bits by sums", "16 bits"],
)
@pytest.mark.parametrize("threshold", [0.05, 0.5])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_labels_are_those_of_exact_distances(shape, threshold, size):
    returns = SHAPES[shape](*size)
    assert_array_equal(
        fc.cluster_trials(returns, distance_threshold=threshold).labels, oracle.cluster_labels(returns, threshold)
    )


@pytest.mark.parametrize(("originals", "blur"), [(3, 1e-2), (3, 1e-3), (3, 1e-4), (16, 1e-2), (16, 1e-3), (16, 3e-4)])
def test_near_ties_that_rough_distances_cannot_order(blur, originals):
    """Near copies, cut at a distance among their own. The finest are so many that the whole exact product is taken."""
    returns = np.repeat(normal(700, originals), 60, axis=1) + blur * normal(700, 60 * originals)
    found = fc.cluster_trials(returns, distance_threshold=blur**2)
    assert_array_equal(found.labels, oracle.cluster_labels(returns, blur**2))
    assert originals < found.clusters < 60 * originals


def test_a_gate_that_links_beside_its_other_work_gives_the_same_record():
    returns = SHAPES["one market factor at 0.5"](300, 1600)
    alone, *shared = (fc.gate(returns, threads=threads) for threads in (1, 2, 5))
    assert [it.to_json() for it in shared] == [alone.to_json()] * 2
    assert_array_equal(alone.cluster_trials.labels, oracle.cluster_labels(returns, 0.5))
    with pytest.raises(fc.EvidenceError, match="36"):
        fc.gate(returns[:30], threads=2)


def test_levered_copies_join_their_original():
    rules = real_grid(900, 100, -1.0)
    levered = np.hstack([rules, 2.5 * rules + 1e-4, rules[:, ::-1] / 3])
    labels = fc.cluster_trials(rules, distance_threshold=0.1).labels
    assert_array_equal(fc.cluster_trials(levered, distance_threshold=0.1).labels, [*labels, *labels, *labels[::-1]])


def test_the_same_moments_do_not_make_a_copy():
    lone_trades = np.eye(100)[:, 10:90:2] / 100
    assert fc.cluster_trials(fc.Panel(lone_trades, check_levels=False)).clusters == 40


def distinct_rules(periods, count):
    """Copies are taken once, and a short grid has so many that the rest would be counted exactly."""
    return real_grid(periods, count, -1.0) + normal(periods, count) / 20


LARGE = {name: SHAPES[name] for name in ("real grid, sized positions", "five families at 0.7", "independent")} | {
    "a grid": distinct_rules,
    "a loose family": SHAPES["one market factor at 0.5"],
    "800 families": lambda *shape: families(np.random.default_rng(0), *shape, 800, 0.8),
    "a grid and 30 others": lambda periods, count: np.hstack(
        [distinct_rules(periods, count - 30), normal(periods, 30)]
    ),
    "weights on three assets": lambda periods, count: 100 * normal(periods, 3) @ normal(3, count),
}


@pytest.mark.parametrize("shape", LARGE)
def test_the_estimate_errs_high_and_is_within_twice_the_count(shape):
    returns = LARGE[shape](600, 10_001)
    estimated, exact = fc.gate(returns).cluster_trials, fc.cluster_trials(returns)
    assert estimated.is_estimated
    assert not exact.is_estimated
    assert exact.effective_trials <= estimated.effective_trials <= 2 * exact.effective_trials


def test_an_estimate_is_said_recorded_and_the_same_everywhere(monkeypatch):
    returns = np.hstack([distinct_rules(600, 30_001), np.zeros((600, 2))])
    result = fc.gate(returns, threads=3)
    assert result.deflated_sharpe.effective_trials == result.cluster_trials.effective_trials < 20
    assert "estimated from a sample" in str(result)
    assert json.loads(result.to_json())["cluster_trials"]["is_estimated"]
    monkeypatch.setenv("FLUKECHECK_SIMD", "avx2")
    assert fc.verify(result.to_json(), np.asfortranarray(returns), threads=1)


def test_strict_keeps_the_exact_count():
    assert not fc.gate(fc.Panel(normal(64, 10_001), strict=True)).cluster_trials.is_estimated
