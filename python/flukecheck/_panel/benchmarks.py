"""One benchmark for all the candidates, or one for each."""

from collections.abc import Hashable
from functools import cache

import numpy as np

from .._base.names import name_text, spellings
from .series import Aligned, Target, complete, on_rows, read_series


def aligned_benchmark(source: object, column: Hashable | None, target: Target) -> Aligned:
    """A value for each row or, if the candidates' benchmarks differ, for each row and candidate."""
    table = target.table
    owners_among = cache(lambda names: _owners(names, table.names))
    series = read_series("benchmark", source, column, target, owners_among)
    values, notes, last_only = on_rows("benchmark", series, target)
    if len(series.names) == 1:
        found = Aligned(values[:, 0], notes, None if last_only is None else last_only[:, 0])
        return complete("benchmark", found, table)
    if (owners := owners_among(series.names)) != list(range(len(series.names))):
        values = values[:, owners]
    complete("benchmark", Aligned(values), table, is_for_each=True)
    if (is_partial := ~np.isfinite(values).all(axis=0)).any():
        # A gap outside the candidate's life would leave its benchmark unmeasured, and so taken for one with no risk.
        values = np.where(is_partial & np.isnan(table.values), np.nan, values)
    if (values[:, -1] == values[:, 0]).all() and (values == values[:, :1]).all():
        return Aligned(values[:, 0].copy(), notes)
    return Aligned(values, (*notes, "Each candidate has a benchmark of its own."))


def _owners(benchmarks: tuple[Hashable, ...], candidates: tuple[Hashable, ...]) -> list[int]:
    """Each candidate's column among several benchmarks, or nothing if that is not plain.

    It is the column with the candidate's name, or with one level of that name, such as its symbol. An array's columns
    have no names, and are taken in order.
    """
    if len(candidates) < 2:
        return []
    if benchmarks == candidates or (benchmarks == tuple(range(len(candidates))) and set(benchmarks) != set(candidates)):
        return list(range(len(candidates)))
    by_name = spellings(benchmarks)
    words = {name: at for at, name in enumerate(benchmarks) if isinstance(name, str) and any(map(str.isalpha, name))}

    def matches(candidate: Hashable) -> set[int]:
        text = name_text(candidate)
        if text in by_name:
            return {by_name[text]}
        return {words[level] for level in text if level in words} if isinstance(text, tuple) else set()

    found = list(map(matches, candidates))
    return [min(it) for it in found] if all(len(it) == 1 for it in found) else []
