"""What every result says about its evidence, and the text that results share.

Arrays hold a value for each candidate, in input order. Sharpe ratios are per period unless their name says annual. A
candidate that was left out has `evaluated` false, NaN for each number and false for each flag.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from .._base.arrays import Flags, Floats, Integers, Words
from .._base.names import counted, label, listing
from .._base.page import Block, Table
from .._base.tabular import Columns, Tabular
from .._base.text import number
from .._panel.panel import Panel
from .annual import annual_fields

Fields = dict[str, Any]
# By a column's title, its text for a candidate.
Cells = dict[str, Callable[[int], str]]

# Field metadata: an array that is no column of the candidates' table, and a field that JSON leaves out.
NOT_A_COLUMN = {"column": False}
NOT_STORED = {"stored": False}
SHOWN = 5
_LEAST_YEARS = 0.1
_MAX_RATE_AS_A_FRACTION = 0.6

_BASELINES = {
    "zero": "zero (no risk-free return or benchmark was given)",
    "risk_free": "the risk-free return",
    "benchmark": "the benchmark",
}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result(Tabular):
    """What every result says about its evidence.

    Attributes:
        candidates: The candidates' names.
        evaluated: False for a candidate that was left out, being constant or empty.
        observations: The number of periods, T.
        periods_per_year: As given or inferred, or `None`.
        measured_against: "zero", "risk_free" or "benchmark".
        annual_risk_free: The average yearly rate that was taken off, in the units of the returns, if that is known.
        factors: The names of the factors whose fitted exposures were then taken off.
        lives: With `ragged`, each candidate's own number of periods.
        notes: Every adjustment that was made to the data or the method.
    """

    candidates: tuple[Hashable, ...]
    evaluated: Flags
    observations: int
    periods_per_year: float | None
    measured_against: str
    notes: tuple[str, ...]
    annual_risk_free: float | None = None
    factors: tuple[Hashable, ...] = ()
    lives: Integers | None = None

    def __bool__(self) -> bool:
        raise TypeError("A diagnostic is not a verdict. Look at its fields, or use gate().")

    def _index(self) -> tuple[str, Sequence[Hashable] | None]:
        return "candidate", self.candidates

    def _columns(self) -> Columns:
        arrays = (it for it in fields(self) if it.type in (Floats, Flags, Integers, Words))
        columns = {it.name: getattr(self, it.name) for it in arrays if it.metadata.get("column", True)}
        return columns | {name: it for name, it in annual_fields(self).items() if isinstance(it, np.ndarray)}

    def _derived(self) -> Fields:
        """The fields that follow from the others, for JSON."""
        return annual_fields(self)


def shared_fields(panel: Panel, *more_notes: str) -> Fields:
    """The fields of `Result`."""
    return {
        "candidates": panel.candidates,
        "evaluated": panel.evaluated,
        "observations": len(panel.values),
        "periods_per_year": panel.periods_per_year,
        "measured_against": panel.measured_against,
        "annual_risk_free": panel.annual_risk_free,
        "factors": panel.factor_names,
        "lives": panel.lives,
        "notes": panel.notes + more_notes,
    }


def basis_sentence(result: Result) -> str:
    against = _BASELINES[result.measured_against]
    if result.annual_risk_free is not None:
        whose = "the risk-free return is " * (result.measured_against == "benchmark")
        against += f" ({whose}{yearly_rate(result.annual_risk_free)})"
    if result.factors:
        are_named = not str(result.factors[0]).isdecimal()
        against += (
            f", net of exposure to {listing(result.factors) if are_named else counted(len(result.factors), 'factor')}"
        )
    length = f"{result.observations:,} periods"
    if result.periods_per_year is not None:
        length += f", {number(result.periods_per_year)} a year"
    if _periods_per_unit(result) is not None:
        length = f"{length_text(result, result.observations)} ({length})"
    return f"Measured against {against}, over {length}."


def _periods_per_unit(result: Result) -> float | None:
    """Lengths are in years, unless the frequency is unknown or the whole sample is a tiny part of one."""
    per_year = result.periods_per_year
    return None if per_year is None or result.observations < _LEAST_YEARS * per_year else per_year


def length_unit(result: Result) -> str:
    return "periods" if _periods_per_unit(result) is None else "years"


def length_figure(result: Result, periods: float) -> str:
    """In that unit. No length is enough where it is infinite."""
    if periods == math.inf:
        return "never"
    per_year = _periods_per_unit(result)
    return number(float(np.ceil(periods))) if per_year is None else number(periods / per_year, 2)


def length_text(result: Result, periods: float) -> str:
    figure = length_figure(result, periods)
    return f"{figure} {length_unit(result).removesuffix('s' * (figure == '1'))}"


def yearly_rate(rate: float) -> str:
    """The units of the returns are not known, so the reader is told what each would mean."""
    as_fraction = f"{round(100 * rate, 3):.4g}% a year if returns are fractions" if rate else "0% a year"
    if abs(rate) < _MAX_RATE_AS_A_FRACTION:
        return as_fraction
    is_money = abs(rate) >= 100 * _MAX_RATE_AS_A_FRACTION
    return f"{number(rate)} a year" if is_money else f"{as_fraction}, or {number(rate)}% if they are in per cent"


def ratio_name(result: Result, word: str = "Sharpe") -> str:
    """Against a benchmark or factors, the arithmetic gives an information ratio. `word` names the Sharpe ratio."""
    return "information ratio" if result.measured_against == "benchmark" or result.factors else word


def sharpe_units(result: Result) -> tuple[str, float]:
    """What Sharpe ratios are shown as, and the factor that takes a per-period one there."""
    return ("per-period", 1.0) if result.periods_per_year is None else ("annual", math.sqrt(result.periods_per_year))


def luck_scale(result: Result) -> Floats:
    """For each candidate, how many times higher DSR's hurdle is for its life being short."""
    lives = np.full(len(result.candidates), result.observations) if result.lives is None else result.lives
    scale: Floats = np.sqrt(result.observations / lives.clip(1))
    return scale


def candidate_rows(result: Result, columns: list[int], cells: Cells) -> list[list[str]]:
    if (lives := result.lives) is not None:
        cells = {length_unit(result): lambda at: length_figure(result, int(lives[at]))} | cells
    rows = [[label(result.candidates[at]), *(cell(at) for cell in cells.values())] for at in columns]
    return [["candidate", *cells], *rows]


def strongest_table(result: Result, strength: Floats, cells: Cells) -> list[Block]:
    columns = np.argsort(-strength, kind="stable")[: min(SHOWN, int(result.evaluated.sum()))].tolist()
    heading = "Candidates:" if len(columns) == len(result.candidates) else f"The strongest {len(columns)}:"
    return [heading, Table(candidate_rows(result, columns, cells))]


def count_of(significant: Flags) -> str:
    return f"{int(significant.sum()):,} of {counted(len(significant), 'candidate')}"


def one_row(**cells: object) -> Columns:
    return {name: np.array([it], dtype=object if isinstance(it, str) else None) for name, it in cells.items()}
