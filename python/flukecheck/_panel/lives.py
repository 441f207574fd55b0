"""Candidates that each live from their first value to their last."""

import numpy as np

from .._base.errors import ErrorCode, EvidenceError
from .._base.names import counted
from .._core import MIN_TESTED_PERIODS, Moments
from .._tables.wide_table import WideTable
from .missing import holes, refuse_infinity, without_empty_rows


def own_lives(table: WideTable) -> WideTable:
    """The rows from the first value to the last. A gap inside a life could hide a loss, and is refused."""
    refuse_infinity(table)
    lived = np.flatnonzero(~np.isnan(table.values).all(axis=1))
    if not lived.size:
        raise EvidenceError(ErrorCode.NO_VALUES, "Every value is missing. Check how the returns were made or saved.")
    if empty := len(table.values) - int(lived[-1] + 1 - lived[0]):
        note = f"Dropped {counted(empty, 'row')} with no values, at the start or the end."
        table = table.take(slice(lived[0], lived[-1] + 1), note)
    table = without_empty_rows(table)
    present = ~np.isnan(table.values)
    has_gap = present[0] + (present[1:] > present[:-1]).sum(axis=0) > 1
    if has_gap.any():
        raise holes(table, present, np.flatnonzero(has_gap))
    return table


def with_empty_ends_dropped(table: WideTable) -> WideTable:
    """Only if there are any is every cell looked at."""
    return own_lives(table) if np.isnan(table.values[[0, -1]]).all(axis=1).any() else table


def lives_notes(moments: Moments, rows: int) -> tuple[str, ...]:
    lives = moments.periods[moments.evaluated]
    if not (own := lives[lives < rows]).size:
        return ()
    span = f"{own.min():,}" if own.min() == own.max() else f"{own.min():,} to {own.max():,}"
    note = f"Each candidate is judged over its own dates: {len(own):,} of {len(lives):,} lived for {span} periods."
    if short := int((own < MIN_TESTED_PERIODS).sum()):
        note += f" A life of under {MIN_TESTED_PERIODS} counts as a trial but cannot be tested: {short:,} in all."
    return (note,)
