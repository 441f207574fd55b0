"""A quick, seeded cut of the calibration."""

import flukecheck as fc
import panel_cells
import pytest
import search_cells
from calibration_cells import Cell, measure
from scipy.stats import binom

CELLS = [
    Cell("level", scenario, periods, candidates, 0.0, 400)
    for scenario, periods, candidates in (
        ("two families", 250, 50),
        ("autocorrelated, two families", 1250, 30),
        ("overlapping", 36, 50),
        ("overlapping", 120, 5),
        ("overlapping by 20", 60, 1),
        ("negative skew", 120, 50),
        ("faint drift", 250, 1),
        ("five crashes, little else", 250, 20),
        ("hidden trials: overlapping", 250, 20),
    )
]


def holds_its_level(cell, **policy):
    return measure(cell, fc.Policy(blocks=2, **policy))["gate"] <= binom.ppf(0.99, cell.runs, 0.05)


@pytest.mark.parametrize("cell", CELLS, ids=str)
def test_the_gate_holds_its_level(cell):
    assert holds_its_level(cell)


def test_without_the_familywise_guard_it_does_not():
    assert not any(holds_its_level(cell, max_familywise_p=None) for cell in CELLS[:3])


def test_without_the_allowance_it_does_not():
    assert not holds_its_level(CELLS[2], block_length=3)


def test_the_gate_still_finds_an_edge():
    assert measure(Cell("power", "two families", 1250, 100, 1.5, 400))["gate"] >= binom.ppf(0.01, 400, 0.58)


def test_the_lower_bounds_hold_together():
    assert measure(Cell("coverage", "negative skew", 1250, 20, 3.0, 400))["covered"] >= binom.ppf(0.01, 400, 0.95)


STEERED_CELLS = [
    search_cells.Cell("guard", kind, variant, 1250, 100, 150)
    for kind, variant in (
        ("blend the best five", ""),
        ("add what helps", "costs"),
        ("hill climb, long or short", ""),
        ("genetic, long or short", ""),
        ("select features", ""),
    )
]


def is_within_five_per_cent(count, cell):
    return count <= binom.ppf(0.99, cell.runs, 0.05)


@pytest.mark.parametrize("cell", STEERED_CELLS, ids=str)
def test_the_guard_holds_the_level_of_a_steered_search_and_nothing_else_does(cell):
    counts = search_cells.measure(cell)
    assert is_within_five_per_cent(counts["without_dsr"], cell)
    assert not is_within_five_per_cent(counts["if_fixed"], cell)


@pytest.mark.parametrize("order", ["as made", "shuffled", "worst first"])
@pytest.mark.parametrize("kind", ["trend grid", "trend grid, in proportion", "twelve sleeves and their total"])
def test_a_fixed_sweep_keeps_its_passes(kind, order):
    counts = search_cells.measure(search_cells.Cell("fixed", kind, order, 1250, 0, 60))
    assert counts["passed"] >= 0.95 * counts["default_if_fixed"] > 30


@pytest.mark.parametrize(
    "cell",
    [
        search_cells.Cell("holdout", "add what helps", "", 2500, 60, 200),
        search_cells.Cell("rerun", "time volatility", "GARCH with leverage", 1500, 0, 100),
        search_cells.Cell("rerun", "fade moves", "GARCH with leverage", 1500, 0, 100),
    ],
    ids=str,
)
def test_the_holdout_and_the_rerun_hold_their_level(cell):
    assert is_within_five_per_cent(search_cells.measure(cell)["without_dsr"], cell)


@pytest.mark.parametrize(
    "cell",
    [
        panel_cells.Cell("benchmark", "beta 2, rising market", 1250, 5, 150),
        panel_cells.Cell("benchmark", "betas 0 to 2, falling market, rate not given", 1250, 5, 150),
        panel_cells.Cell("factors", "10 with Sharpe 16", 250, 1, 300),
        panel_cells.Cell("lives", "closed after losses, negative skew", 1250, 20, 200),
        panel_cells.Cell("steered", "add what helps; a benchmark", 1250, 100, 60),
        panel_cells.Cell("steered", "particle swarm, long or short; pruned trials", 1250, 100, 100),
    ],
    ids=str,
)
def test_exposure_and_unequal_lives_hold_the_level(cell):
    counts = panel_cells.measure(cell)
    assert is_within_five_per_cent(counts["without_dsr"], cell)
    assert not counts["refused"]


@pytest.mark.parametrize(
    "scenario", ["55 and 5 that trade for 40 periods", "55 and 5 that burn fees", "among pruned trials"]
)
def test_odd_candidates_leave_the_power(scenario):
    assert panel_cells.measure(panel_cells.Cell("power", scenario, 1250, 60, 100))["without_dsr"] >= 80
