"""Candidates that cannot be evaluated, and candidates that repeat another."""

import numpy as np

from .._core import Survey
from .._errors import EvidenceError
from .._names import counted, label, listing
from .table import Floats, Table

# Rounding to float32, to six decimals or to cents leaves a copy of the baseline well within this share of its range.
_ROUNDING_SHARE = 1e-4
# For one period, even in per cent.
_MAX_CASH_RETURN = 2.0
_FLOAT32_STEP = 2.0**-24


def without_rounding_noise(values: Floats, survey: Survey, baseline: Floats | None) -> Floats | None:
    """A copy in which columns that vary only by coarse rounding are exactly flat, or None if there are none.

    The core allows for the rounding of doubles. Cash worked out from an equity curve in cents or in float32
    is far noisier than that, and the noise would give it a Sharpe ratio in the hundreds.
    """
    mean, extent = survey.mean, survey.maximum - survey.minimum
    if baseline is None:
        steady = np.flatnonzero(survey.evaluated & (extent < np.abs(mean) / 20) & (np.abs(mean) < _MAX_CASH_RETURN))
        noisy = [column for column in steady if _is_rounded_cash(values[:, column])]
    else:
        noisy = list(np.flatnonzero(survey.evaluated & (extent < _ROUNDING_SHARE * np.ptp(baseline))))
    if not noisy:
        return None
    flattened = values.copy(order="K")
    flattened[:, noisy] = mean[noisy] + (0.0 if baseline is None else baseline[:, None])
    return flattened


def _is_rounded_cash(series: Floats) -> bool:
    extent = np.ptp(series)
    if extent < np.finfo(float).epsneg:
        # A return worked out from a curve is never finer than this.
        return False
    if extent <= 8 * _FLOAT32_STEP and not (series % _FLOAT32_STEP).any():
        return True
    # What rounding adds to one return of a curve it takes from the next, so it never builds up as real noise does.
    return len(series) >= 30 and bool(np.ptp(np.cumsum(series - series.mean())) < extent)


def left_out_notes(table: Table, survey: Survey, against: str, strict: bool) -> tuple[str, ...]:
    """Notes on the candidates that the statistics will skip."""
    notes = []
    flat = "constant" if against == "zero" else f"constant, alone or less {against}"
    for code, fault, skipped in (("empty", "without values", ~survey.finite), ("constant", flat, survey.constant)):
        names = [table.names[column] for column in np.flatnonzero(skipped)]
        if names and strict:
            message = f"Candidate {label(names[0])} is {fault}, which strict mode refuses. Remove it and count it"
            raise EvidenceError(f"{code}_candidate", f"{message} in unseen_trials= (--unseen-trials).", names[0])
        if names:
            verb = "is" if len(names) == 1 else "are"
            notes.append(
                f"Left out {counted(len(names), 'candidate')} that {verb} {fault} "
                f"(still counted among the trials): {listing(names)}."
            )
    if not survey.evaluated.any():
        raise EvidenceError(
            "no_variation",
            f"Every candidate is {flat}, so none has a Sharpe ratio. Check that the strategies trade.",
        )
    return tuple(notes)


def duplicate_notes(table: Table, survey: Survey, groups: list[list[int]]) -> tuple[str, ...]:
    evaluated = survey.evaluated
    copies = [
        f"{label(table.names[copy])} = {label(table.names[first])}"
        for first, *rest in groups
        for copy in rest
        if evaluated[first]
    ]
    return (f"Kept {counted(len(copies), 'exact duplicate')}: {listing(copies)}.",) if copies else ()
