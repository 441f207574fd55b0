"""Several sweeps side by side."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from .._base.arrays import Positions
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import label, name_text
from .order import in_time_order
from .source_table import plain_name, refuse_repeated
from .times import Times, matching_keys
from .wide_table import WideTable, check_size


def joined_table(sweeps: Mapping[Any, WideTable], prefixed: bool) -> WideTable:
    """One table over every date of any sweep, so that a date one of them lacks is judged like any missing value."""
    if not sweeps:
        raise EvidenceError(ErrorCode.NO_CANDIDATES, "There are no sweeps to join. Give at least one.")
    tables = {plain_name(key): in_time_order(table) for key, table in sweeps.items()}
    names = tuple(name for table in tables.values() for name in table.names)
    if prefixed or len(set(map(name_text, names))) < len(names):
        names = tuple((*_levels(key), *_levels(name)) for key, table in tables.items() for name in table.names)
    refuse_repeated(names)
    notes = tuple(f"In sweep {label(key)}: {note}" for key, table in tables.items() for note in table.notes)
    axes = [table.times for table in tables.values() if table.times is not None]
    if len(axes) < len(tables):
        rows = [table.rows for table in tables.values()]
        if axes or not all(np.array_equal(own, rows[0]) for own in rows):
            raise EvidenceError(
                ErrorCode.MISALIGNED,
                "The sweeps cannot be lined up. Give all of them dates, or none and the same rows.",
            )
        check_size(len(rows[0]), len(names))
        return WideTable(np.hstack([table.values for table in tables.values()]), names, None, notes)
    times, positions = shared_rows(axes)
    check_size(len(times.clock), len(names))
    values, column = np.full((len(times.clock), len(names)), np.nan, order="F"), 0
    for table, own in zip(tables.values(), positions, strict=True):
        values[own if len(own) < len(values) else slice(None), column : column + len(table.names)] = table.values
        column += len(table.names)
    return WideTable(values, names, times, notes)


def shared_rows(axes: Sequence[Times]) -> tuple[Times, list[Positions]]:
    """Every date of any of the ordered axes, and where the rows of each stand among them."""
    distinct = list({id(axis.clock): axis for axis in axes}.values())
    keys = matching_keys(distinct)
    union, first_seen = np.unique(np.concatenate(keys), return_index=True)
    positions = {id(axis.clock): np.searchsorted(union, own) for axis, own in zip(distinct, keys, strict=True)}
    utc = np.concatenate([it.moments for it in distinct]) if all(it.utc is not None for it in distinct) else None
    times = Times(np.concatenate([it.clock for it in distinct]), utc, all(it.whole_periods for it in distinct))
    return times.take(first_seen), [positions[id(axis.clock)] for axis in axes]


def _levels(name: Hashable) -> tuple[Hashable, ...]:
    return name if isinstance(name, tuple) else (name,)
