"""The cells of the calibration of searches that learn, and how one is measured."""

import zlib
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import flukecheck as fc
import numpy as np
from fixed_sweeps import FIXED, ORDERS
from markets import NO_DIRECTION, PREDICTABLE, SEARCHES, closes_of
from other_searches import SET_ASIDE
from searches import STEERED, Trials

ALL_STEERED = STEERED | SET_ASIDE
# "passed" is under the default policy, and "without_dsr" with min_dsr=None. "if_fixed" is the latter with no guard.
COUNTS = ("passed", "without_dsr", "if_fixed", "default_if_fixed")
SEARCHED_SHARE = 0.7
COST = 1e-4
# With the rerun's level at one in twenty, this is the fewest that can pass. More would add power, and take longer.
RERUNS = 19

# The default policy, but for the blocks of PBO, which it only reports: no verdict depends on them.
POLICY = fc.Policy(blocks=2)


class Cell(NamedTuple):
    """`variant` is "costs" or an edge for a steered search, an order for a fixed sweep, and a market for a rerun."""

    study: str
    kind: str
    variant: str
    periods: int
    trials: int
    runs: int


def cells() -> Iterator[Cell]:
    sizes = {(1250, 30): 600, (1250, 100): 600, (1250, 300): 200, (250, 100): 400, (5000, 100): 200, (1250, 3000): 20}
    for kind in ALL_STEERED:
        # These are slow, and take minutes a run at thousands of trials.
        slow = 3 if kind.startswith(("Optuna", "Gaussian")) else 1
        for (periods, trials), runs in sizes.items():
            if slow == 1 or trials <= 100:
                yield Cell("guard", kind, "", periods, trials, runs // slow)
        yield Cell("guard", kind, "costs", 1250, 100, 300 // slow)
        yield Cell("holdout", kind, "", 2500, 60, 500 // slow)
    for kind in ("blend the best five", "add what helps", "genetic, blends", "hill climb, long or short"):
        for study in ("guard", "holdout"):
            yield from (Cell(f"{study} power", kind, edge, 2500, 100, 200) for edge in ("1", "2"))
    for kind in FIXED:
        yield from (Cell("fixed", kind, order, 1250, 0, 100 if "500" in kind else 400) for order in ORDERS)
    for kind in SEARCHES:
        yield from (Cell("rerun", kind, market, 1500, 0, 500) for market in NO_DIRECTION)
        yield from (Cell("rerun power", kind, market, 1500, 0, 150) for market in PREDICTABLE)


def _outcomes(result: fc.GateResult) -> dict[str, bool]:
    """From one verdict that was given without DSR."""
    strong, usual = result.deflated_sharpe.significant, result.familywise_test.significant
    return {
        "passed": (result.clears & strong).any(),
        "without_dsr": result.passed,
        "if_fixed": usual.any(),
        "default_if_fixed": (usual & strong).any(),
    }


def _one_run(cell: Cell, rng: np.random.Generator, **declared: str) -> dict[str, bool]:
    lenient = fc.Policy(blocks=2, min_dsr=None)
    if cell.study.startswith("rerun"):
        closes = closes_of((NO_DIRECTION | PREDICTABLE)[cell.variant](rng, cell.periods))
        result = fc.gate_search(SEARCHES[cell.kind], closes, lenient, reruns=RERUNS, risk_free=0, threads=1)
        return _outcomes(result)
    holdout = {}
    if cell.study == "fixed":
        returns = ORDERS[cell.variant](rng, FIXED[cell.kind](rng, cell.periods))
    else:
        seen = int(SEARCHED_SHARE * cell.periods) if cell.study.startswith("holdout") else None
        cost, edge = (COST, 0) if cell.variant == "costs" else (0, float(cell.variant or 0))
        returns = Trials(rng, cell.periods, seen, cost, edge).run(ALL_STEERED[cell.kind], cell.trials)
        holdout = {} if seen is None else {"searched_until": seen - 1}
    panel = fc.Panel(returns, risk_free=0, check_levels=False)
    outcomes = _outcomes(fc.gate(panel, lenient, threads=1, **holdout, **declared))
    if outcomes["default_if_fixed"]:
        outcomes["passed"] = fc.gate(panel, POLICY, threads=1, **holdout, **declared).passed
    return outcomes


def measure(cell: Cell, **declared: str) -> dict[str, int]:
    """How many of the cell's runs passed in each way. The cell is the seed, and a refusal is no pass."""
    rng = np.random.Generator(np.random.SFC64(zlib.crc32(repr(tuple(cell)).encode())))
    counts: Counter[str] = Counter()
    for _ in range(cell.runs):
        try:
            counts.update(name for name, happened in _one_run(cell, rng, **declared).items() if happened)
        except fc.EvidenceError as error:
            if error.code not in ("too_dependent", "too_few_active_periods", "no_variation", "search_failed"):
                raise
    return {name: counts[name] for name in COUNTS}
