"""Factors, and the risk-free rate that a file of them often holds."""

import re
from collections.abc import Hashable

import numpy as np

from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import label, name_text
from .._core import Moments
from .._tables.containers import to_source_table
from .._tables.times import periods_per_year
from .._tables.wide_table import WideTable
from .levels import are_all_ordinary, find_levels
from .series import Aligned, Target, complete, on_rows, read_series
from .units import Scale

_RATE = re.compile(r"rf|risk.?free", re.IGNORECASE)
# The market's name in Fama and French's files, which are in per cent.
_MARKET = re.compile(r"mkt.?rf", re.IGNORECASE)


def holds_column(factors: object, name: Hashable) -> bool:
    return factors is not None and name_text(name) in map(name_text, to_source_table(factors).names)


def aligned_factors(
    source: object, rate_column: Hashable | None, needs_rate: bool, target: Target
) -> tuple[tuple[Hashable, ...], dict[str, Aligned]]:
    """The factors' names, and the "factors" themselves with the "risk_free" column beside them, if that is needed."""
    series = read_series("factors", source, None, target, takes_several=bool)
    named = [
        at
        for at, name in enumerate(series.names)
        if rate_column is not None and name_text(name) == name_text(rate_column)
    ]
    rates = named + [at for at, name in enumerate(series.names) if _RATE.fullmatch(str(name).strip())]
    kept = [at for at in range(len(series.names)) if at not in rates]
    if not kept:
        raise EvidenceError(ErrorCode.BAD_SHAPE, "In factors: It holds only a risk-free rate. Give that as risk_free=.")
    if rates or any(_MARKET.fullmatch(str(name).strip()) for name in series.names):
        series = _in_the_units_of(target, series, kept)
    values, notes, _ = on_rows("factors", series, target)
    names, factors = tuple(series.names[at] for at in kept), np.ascontiguousarray(values[:, kept] if rates else values)

    found = {}
    if rates and needs_rate:
        note = f"Took {label(series.names[rates[0]])}, among the factors, for the risk-free return."
        found["risk_free"] = complete("risk_free", Aligned(values[:, rates[0]].copy(), (note,)), target.table)
    elif rates:
        notes += (f"Left {label(series.names[rates[0]])} out of the factors, since it is a risk-free rate.",)
    found["factors"] = complete("factors", Aligned(factors, notes), target.table)
    return names, found


def _in_the_units_of(target: Target, series: WideTable, factors: list[int]) -> WideTable:
    frequency = target.periods_per_year if series.times is None else periods_per_year(series.times)
    if Scale.of_sample(series.values[:, factors], frequency).whole != 100 or not target.scale().is_plainly_fractions:
        return series
    note = "The factors are in per cent, and were divided by 100 to match the returns."
    return series._replace(values=series.values / 100, notes=(*series.notes, note))


def refuse_factor_levels(
    factors: Floats, moments: Moments, names: tuple[Hashable, ...], frequency: float | None
) -> None:
    """A price explains none of a return, and so would take no exposure off."""
    if not are_all_ordinary(moments) and (found := find_levels(factors, moments, frequency)):
        message = f"Factor {label(names[found[0]])} looks like {found[1]}. Give its excess return for each period."
        raise EvidenceError(ErrorCode.NOT_RETURNS, message)
