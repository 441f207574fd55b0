"""The cells of the calibration, and how one is measured."""

import zlib
from collections import Counter
from typing import NamedTuple

import flukecheck as fc
import numpy as np
from hard_scenarios import BEYOND, HARD, HIDDEN
from scenarios import NO_SKILL, PERIODS_PER_YEAR, VOLATILITY, with_edge

PERIODS = (36, 60, 120, 250, 1250, 5000)
CANDIDATES = (1, 5, 100, 1000)
SCENARIOS = NO_SKILL | HARD | HIDDEN | BEYOND
POWER_SCENARIOS = ("independent", "two families", "five tight families", "moving-average grid")
TESTS = ("gate", "clustered_dsr", "dsr_all_trials", "familywise")
COUNTS = (*TESTS, "refused", "covered")

# The default policy, but for the blocks of PBO, which it only reports: no verdict depends on them.
POLICY = fc.Policy(blocks=2)


class Cell(NamedTuple):
    """In "level" no candidate has skill. In "power" the first has `edge`, an annual Sharpe ratio. In "coverage" the
    candidates' true Sharpe ratios are spread from 0 to `edge`."""

    study: str
    scenario: str
    periods: int
    candidates: int
    edge: float
    runs: int


def cells() -> list[Cell]:
    level = [
        Cell("level", scenario, periods, count, 0.0, {1: 4000, 5: 2000, 100: 2000, 1000: 1000}[count])
        for scenario in SCENARIOS
        for periods in PERIODS
        for count in CANDIDATES
        if not (scenario in HIDDEN and count == 1) and not (scenario in BEYOND and count in (5, 1000))
    ]
    power = [Cell("power", scenario, 1250, 100, 1.5, 10_000) for scenario in POWER_SCENARIOS]
    power += [Cell("power", "two families", 1250, 100, edge, 1000) for edge in (0.5, 1.0, 1.25, 1.75, 2.0, 2.5)]
    power += [
        Cell("power", "two families", periods, 100, edge, 1000)
        for periods, edge in ((250, 1.5), (250, 4.0), (5000, 0.75), (5000, 1.5))
    ]
    coverage = [
        Cell("coverage", scenario, periods, count, 3.0, 2000)
        for scenario in ("independent", "two families", "negative skew", "overlapping", "heavy tails")
        for periods in (60, 250, 1250)
        for count in (1, 100)
    ]
    return power + coverage + sorted(level, key=lambda cell: cell.periods * cell.candidates)


def _one_run(cell: Cell, rng: np.random.Generator, policy: fc.Policy) -> dict[str, bool]:
    returns, unseen = SCENARIOS[cell.scenario](rng, cell.periods, cell.candidates), 0
    true_sharpe = np.zeros(cell.candidates)
    if cell.study == "power":
        returns = with_edge(returns, slice(0, 1), cell.edge)
    elif cell.study == "coverage":
        true_sharpe = np.linspace(cell.edge, 0, cell.candidates) / np.sqrt(PERIODS_PER_YEAR)
        returns = returns + VOLATILITY * true_sharpe
    elif cell.scenario in HIDDEN:
        returns, unseen = returns[:, (returns.mean(axis=0) / returns.std(axis=0)).argmax()], cell.candidates - 1
    # The guard only takes passes away. So false passes are counted without it, and power with it.
    search = "fixed" if cell.study == "level" else None
    try:
        result = fc.gate(returns, policy, unseen_trials=unseen, search=search, threads=1)
    except fc.EvidenceError:
        return {"refused": True}
    deflated, test = result.deflated_sharpe, result.familywise_test
    judged = slice(0, 1) if cell.study == "power" else slice(None)
    return {
        "gate": result.clears[judged].any(),
        "clustered_dsr": deflated.significant[judged].any(),
        "dsr_all_trials": (deflated.dsr_all_trials[judged] >= 0.95).any(),
        "familywise": test is not None and test.significant[judged].any(),
        "covered": cell.study == "coverage" and not (test.sharpe_lower_bound > true_sharpe).any(),
    }


def measure(cell: Cell, policy: fc.Policy = POLICY) -> dict[str, int]:
    """How many of the cell's runs passed each test, were refused, and had every bound hold. The cell is the seed."""
    rng = np.random.Generator(np.random.SFC64(zlib.crc32(repr(tuple(cell)).encode())))
    counts: Counter[str] = Counter()
    for _ in range(cell.runs):
        counts.update(name for name, happened in _one_run(cell, rng, policy).items() if happened)
    return {name: counts[name] for name in COUNTS}
