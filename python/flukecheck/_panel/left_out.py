"""Candidates that cannot be evaluated, and candidates that repeat another."""

import numpy as np

from .._base.arrays import Floats, lived
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import counted, label, listing
from .._core import Moments, rows_to_fit
from .._tables.wide_table import MIN_ROWS, WideTable
from .baseline import Baselines

# Rounding to float32, to six decimals or to cents leaves a copy of the baseline well within this share of its range.
_ROUNDING_SHARE = 1e-4
# Cash from a rounded curve varies by less than this share of its mean, which is under the next even in per cent.
_MAX_ROUNDING_SHARE = 1 / 20
_MAX_ROUNDED_CASH = 2.0
# Returns from a float32 curve are multiples of its step, and span only a few of them.
_FLOAT32_STEP = 2.0**-24
_MAX_FLOAT32_STEPS = 8
# In fewer rows, real noise may fail to build up by chance.
_ROWS_TO_SHOW_ROUNDING = 30


def copies_of_baseline(excess: Moments, baseline: Floats) -> list[int]:
    """The columns that differ from the baseline only by a constant and by rounding coarser than a double's."""
    is_copy = excess.maximum - excess.minimum < _ROUNDING_SHARE * (np.fmax.reduce(baseline) - np.fmin.reduce(baseline))
    return list(map(int, np.flatnonzero(excess.evaluated & is_copy)))


def rounded_cash_columns(values: Floats, moments: Moments) -> list[int]:
    """Cash worked out from an equity curve in cents or in float32, whose noise gives a Sharpe ratio in the hundreds."""
    size, extent = np.abs(moments.mean), moments.maximum - moments.minimum
    steady = moments.evaluated & (extent < _MAX_ROUNDING_SHARE * size) & (size < _MAX_ROUNDED_CASH)
    return [column for column in np.flatnonzero(steady).tolist() if _varies_by_rounding(lived(values, column))]


def _varies_by_rounding(series: Floats) -> bool:
    extent = np.ptp(series)
    if extent < np.finfo(float).epsneg:
        # A return worked out from a curve is never finer than this.
        return False
    if extent <= _MAX_FLOAT32_STEPS * _FLOAT32_STEP and not (series % _FLOAT32_STEP).any():
        return True
    # What rounding adds to one return of a curve it takes from the next, so it never builds up as real noise does.
    return len(series) >= _ROWS_TO_SHOW_ROUNDING and bool(np.ptp(np.cumsum(series - series.mean())) < extent)


def flattened(table: WideTable, columns: list[int], moments: Moments, baseline: Floats | None) -> WideTable:
    """A copy in which those columns, less the baseline, are exactly flat."""
    values = table.values.copy(order="K")
    level = 0.0 if baseline is None else baseline[:, None] if baseline.ndim == 1 else baseline[:, columns]
    values[:, columns] = np.where(np.isnan(values[:, columns]), np.nan, moments.mean[columns] + level)
    return table._replace(values=values)


def left_out_notes(table: WideTable, moments: Moments, baselines: Baselines, strict: bool) -> tuple[str, ...]:
    """Notes on the candidates that the statistics will skip."""
    notes = []
    against = "its exposures" if baselines.factor_names else baselines.measured_against
    flat = "constant" if against == "zero" else f"constant, alone or less {against}"
    is_short = moments.finite & (
        moments.periods < (rows_to_fit(factors) if (factors := len(baselines.factor_names)) else MIN_ROWS)
    )
    kinds = (
        (ErrorCode.EMPTY_CANDIDATE, "without values", ~moments.finite),
        (ErrorCode.CONSTANT_CANDIDATE, flat, moments.constant & ~is_short),
        (ErrorCode.TOO_FEW_ROWS, "too short-lived to measure", is_short),
    )
    for code, fault, skipped in kinds:
        names = [table.names[column] for column in np.flatnonzero(skipped)]
        if names and strict:
            message = f"Candidate {label(names[0])} is {fault}, which strict mode refuses. Remove it and count it"
            raise EvidenceError(code, f"{message} in unseen_trials= (--unseen-trials).", names[0])
        if names:
            verb = "is" if len(names) == 1 else "are"
            notes.append(
                f"Left out {counted(len(names), 'candidate')} that {verb} {fault} "
                f"(still counted among the trials): {listing(names)}."
            )
    if not moments.evaluated.any():
        raise EvidenceError(
            ErrorCode.NO_VARIATION,
            f"Every candidate is {flat}{' or too short-lived' * bool(is_short.any())}, so none "
            "has a Sharpe ratio. Check that the strategies trade.",
        )
    return tuple(notes)


def duplicate_notes(table: WideTable, moments: Moments) -> tuple[str, ...]:
    names = table.names
    copies = [f"{label(names[copy])} = {label(names[first])}" for first, *rest in moments.duplicates() for copy in rest]
    return (f"Kept {counted(len(copies), 'exact duplicate')}: {listing(copies)}.",) if copies else ()
