"""How often `compare` and `confidence_set` tell apart Sharpe ratios that are truly equal."""

import zlib
from collections.abc import Iterator
from typing import NamedTuple

import flukecheck as fc
import numpy as np
from hard_scenarios import HARD
from scenarios import NO_SKILL, PERIODS_PER_YEAR, VOLATILITY

# "parted" is a significant difference, or a set that lacks one of the best. "best_lost" is a set that lacks the first.
COUNTS = ("parted", "best_lost", "refused")
SCENARIOS = NO_SKILL | {
    name: HARD[name] for name in ("heavy tails", "echo at lag 3", "five crashes", "real sweep, random signs")
}
# In these every column has the same volatility, so that one shift gives all the same Sharpe ratio.
_EVEN = {*SCENARIOS} - {"real sweep, random signs", "rarely trading"}


class Cell(NamedTuple):
    study: str
    scenario: str
    periods: int
    candidates: int
    runs: int


def cells() -> Iterator[Cell]:
    for scenario in SCENARIOS:
        for periods in (60, 250, 1250):
            yield Cell("compare", scenario, periods, 10, 2000)
            yield from (Cell("confidence set", scenario, periods, count, 500) for count in (10, 100))
            yield Cell("confidence set, one best", scenario, periods, 100, 500)


def measure(cell: Cell) -> dict[str, int]:
    """Every true annual ratio is 1, where it can be. With one best, the others' are 0.8."""
    rng, counts = np.random.default_rng(zlib.crc32(repr(cell).encode())), dict.fromkeys(COUNTS, 0)
    annual = np.where(np.arange(cell.candidates) == 0, 1, 0.8 if cell.study.endswith("one best") else 1)
    shift = VOLATILITY * (annual - (cell.scenario not in _EVEN)) / np.sqrt(PERIODS_PER_YEAR)
    for _ in range(cell.runs):
        returns = (SCENARIOS[cell.scenario](rng, cell.periods, cell.candidates) + shift) * rng.uniform(
            1, 3, cell.candidates
        )
        try:
            if cell.study == "compare":
                counts["parted"] += fc.compare(returns[:, rng.choice(cell.candidates, 2, replace=False)]).significant
            else:
                found = fc.confidence_set(returns, resamples=999)
                is_lost = found.evaluated & ~found.included
                counts["parted"] += bool(is_lost[annual == 1].any())
                counts["best_lost"] += bool(is_lost[0])
        except fc.EvidenceError:
            counts["refused"] += 1
    return counts
