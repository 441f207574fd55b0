"""Candidates that each live from their first value to their last."""

import numpy as np

from .._base.arrays import Floats
from .._base.names import counted
from .._core import MIN_TESTED_PERIODS, Moments
from .._tables.wide_table import WideTable
from .missing import holes, no_values, refuse_infinity, without_empty_rows


def own_lives(table: WideTable) -> WideTable:
    """The rows from the first value to the last. A gap inside a life could hide a loss, and is refused."""
    refuse_infinity(table)
    table = without_empty_rows(with_empty_ends_dropped(table))
    present = ~np.isnan(table.values)
    has_gap = present[0] + (present[1:] > present[:-1]).sum(axis=0) > 1
    if has_gap.any():
        raise holes(table, present, np.flatnonzero(has_gap))
    return table


def has_rows_between_lives(moments: Moments) -> bool:
    """Whether some row, after one life has ended, comes before any other begins."""
    lived = np.flatnonzero(moments.finite)
    by_start = lived[np.argsort(moments.first_row[lived])]
    starts = moments.first_row[by_start]
    return bool((starts[1:] > np.maximum.accumulate(starts + moments.periods[by_start])[:-1]).any())


def with_empty_ends_dropped(table: WideTable) -> WideTable:
    rows, first = len(table.values), _empty_rows_at_start(table.values)
    if first == rows:
        raise no_values()
    stop = rows - _empty_rows_at_start(table.values[::-1])
    note = f"Dropped {counted(rows - stop + first, 'row')} with no values, at the start or the end."
    return table.take(slice(first, stop), note) if stop - first < rows else table


def _empty_rows_at_start(values: Floats) -> int:
    """In stretches that double, so that the rows after them are hardly read."""
    first = 0
    while first < len(values):
        stretch = values[first : 2 * first + 1]
        if (lived := np.flatnonzero(~np.isnan(stretch).all(axis=1))).size:
            return first + int(lived[0])
        first += len(stretch)
    return first


def lives_notes(moments: Moments, rows: int) -> tuple[str, ...]:
    lives = moments.periods[moments.evaluated]
    if not (own := lives[lives < rows]).size:
        return ()
    span = f"{own.min():,}" if own.min() == own.max() else f"{own.min():,} to {own.max():,}"
    note = f"Each candidate is judged over its own dates: {len(own):,} of {len(lives):,} lived for {span} periods."
    if short := int((own < MIN_TESTED_PERIODS).sum()):
        note += f" A life of under {MIN_TESTED_PERIODS} counts as a trial but cannot be tested: {short:,} in all."
    return (note,)
