"""The cells of the calibration of benchmarks, factors and unequal lives, and how one is measured."""

import zlib
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import flukecheck as fc
import numpy as np
from panel_scenarios import BENCHMARK, DRIFT, FACTORS, LIVES, Sweep, markets
from planted_edges import POWER
from searches import STEERED, PrunedTrials, Trials

STUDIES = {"benchmark": BENCHMARK, "factors": FACTORS, "lives": LIVES, "power": POWER}
# "passed" is under the default policy, and "without_dsr" with min_dsr=None.
COUNTS = ("passed", "without_dsr", "refused")
STEERED_KINDS = (
    "blend the best five",
    "blend the best fifth",
    "add what helps",
    "drop what hurts",
    "genetic, blends",
    "genetic, long or short",
    "hill climb, long or short",
    "hill climb, real prices",
    "Nelder-Mead, long or short",
    "particle swarm, long or short",
    "Optuna TPE, long or short",
)
STEERED_WITH = ("a benchmark", "5 factors", "pruned trials")

# The default policy, but for the blocks of PBO, which it only reports: no verdict depends on them.
POLICY, LENIENT = fc.Policy(blocks=2), fc.Policy(blocks=2, min_dsr=None)


class Cell(NamedTuple):
    study: str
    scenario: str
    periods: int
    candidates: int
    runs: int


def cells() -> Iterator[Cell]:
    yield from (Cell("power", scenario, 1250, 60, 1000) for scenario in POWER)
    for study, lengths in {
        "benchmark": (60, 250, 1250),
        "factors": (60, 250, 1250),
        "lives": (400, 1250, 5000),
    }.items():
        # A lone candidate's life is the whole sample.
        few = 3 if study == "lives" else 1
        for scenario in STUDIES[study]:
            for periods in lengths:
                yield Cell(study, scenario, periods, few, 2000)
                yield Cell(study, scenario, periods, 100, 1000 if periods < 5000 else 500)
    yield from (
        Cell("steered", f"{kind}; {other}", 1250, 100, 100 if "Optuna" in kind else 500)
        for kind in STEERED_KINDS
        for other in STEERED_WITH
    )


def _steered(rng: np.random.Generator, cell: Cell) -> Sweep:
    """The search sees the trials with no exposure, so all its luck lands in alpha."""
    kind, other = cell.scenario.split("; ")
    if other == "pruned trials":
        return PrunedTrials(rng, cell.periods).run(STEERED[kind], cell.candidates), {"ragged": True, "risk_free": 0}
    own = Trials(rng, cell.periods).run(STEERED[kind], cell.candidates)
    factors = markets(rng, cell.periods, 1 if other == "a benchmark" else 5, DRIFT)
    options = {"benchmark": factors[:, 0]} if other == "a benchmark" else {"factors": factors}
    return own + 1.5 * factors.sum(axis=1, keepdims=True), options | {"risk_free": 0}


def _one_run(cell: Cell, rng: np.random.Generator) -> dict[str, bool]:
    is_steered = cell.study == "steered"
    draw = None if is_steered else STUDIES[cell.study][cell.scenario]
    returns, options = _steered(rng, cell) if draw is None else draw(rng, cell.periods, cell.candidates)
    # The guard only takes passes away. So a fixed sweep's false passes are counted without it, and power with it.
    search = None if is_steered or cell.study == "power" else "fixed"
    judged = slice(0, 1) if cell.study == "power" else slice(None)
    try:
        panel = fc.Panel(returns, **options, check_levels=cell.study == "power")
        lenient = fc.gate(panel, LENIENT, search=search, threads=1)
        may_pass = lenient.deflated_sharpe.significant[judged].any() and lenient.familywise_test.significant.any()
        passed = may_pass and fc.gate(panel, POLICY, search=search, threads=1).clears[judged].any()
    except fc.EvidenceError:
        return {"refused": True}
    return {"passed": passed, "without_dsr": lenient.clears[judged].any()}


def measure(cell: Cell) -> dict[str, int]:
    """How many of the cell's runs passed under each policy, and were refused. The cell is the seed."""
    rng = np.random.Generator(np.random.SFC64(zlib.crc32(repr(tuple(cell)).encode())))
    counts: Counter[str] = Counter()
    for _ in range(cell.runs):
        counts.update(name for name, happened in _one_run(cell, rng).items() if happened)
    return {name: counts[name] for name in COUNTS}
