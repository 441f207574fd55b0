"""The holdout: a shortlist is chosen on the rows that a search saw, and judged on the rest."""

from collections.abc import Collection, Hashable, Mapping

import numpy as np

from .. import _core
from .._base.arguments import as_count, invalid
from .._base.arrays import read_only
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import columns_of, counted
from .._panel.options import Bound, as_bound
from .._panel.panel import Panel
from .._panel.parts import earlier_evidence, part_of, rows_until
from .._tables.wide_table import MIN_ROWS
from .search import Holdout

Shortlist = int | Collection[Hashable]


def held_out(
    panel: Panel,
    searched_until: Bound,
    shortlist: Shortlist,
    candidate: Hashable | None,
    policy: _core.Policy,
    threads: int | None,
) -> tuple[Panel, _core.Evidence, Holdout]:
    """The shortlist's later rows, to be judged, and the account of the split. No later row has a say in the choice."""
    until = as_bound("searched_until", searched_until)
    searched_rows = rows_until(panel, until)
    _check_lengths(searched_rows, len(panel.values) - searched_rows)
    searched = earlier_evidence(panel, searched_rows, threads)

    asked: int | tuple[Hashable, ...]
    if isinstance(shortlist, Collection) and not isinstance(shortlist, str | bytes | Mapping):
        columns = sorted(set(columns_of(list(shortlist), panel.candidates)))
        asked = tuple(panel.candidates[column] for column in columns)
    else:
        asked = as_count("shortlist", shortlist)
        columns = [] if candidate is None else columns_of([candidate], panel.candidates)
    if not asked or (candidate is not None and asked != 1 and isinstance(asked, int)):
        raise invalid("shortlist", shortlist, "a list of names or, without candidate=, a count from 1")
    if isinstance(asked, int) and candidate is None:
        columns = sorted(_best(searched, policy, asked))

    later, evidence = part_of(panel, searched_rows, columns, threads)
    holdout = Holdout(
        searched_until=until,
        shortlist=asked if candidate is None or isinstance(asked, tuple) else later.candidates,
        searched_rows=searched_rows,
        trials=len(panel.candidates),
        columns=tuple(columns),
        sharpe_before=read_only(searched.scan.net.sharpe[columns]),
        sharpe_after=evidence.scan.net.sharpe,
        periods_per_year=panel.periods_per_year,
    )
    return later, evidence, holdout


def _check_lengths(searched_rows: int, later_rows: int) -> None:
    if searched_rows < MIN_ROWS:
        message = f"searched_until leaves {counted(searched_rows, 'period')} up to it, and a search needs {MIN_ROWS}."
        raise EvidenceError(ErrorCode.TOO_FEW_ROWS, f"{message} Give the last period that the search really saw.")
    if later_rows < _core.MIN_TESTED_PERIODS:
        raise EvidenceError(
            ErrorCode.TOO_FEW_ROWS,
            f"searched_until leaves {counted(later_rows, 'later period')}, and a holdout needs "
            f"{_core.MIN_TESTED_PERIODS}. Wait for more, or use gate_search. Do not move the split earlier: the search "
            "has seen those periods, so luck would pass.",
        )


def _best(searched: _core.Evidence, policy: _core.Policy, count: int) -> list[int]:
    if np.any(searched.scan.net.evaluated) and (columns := _core.shortlist(searched, policy, count)):
        return columns
    message = "No candidate is active enough up to searched_until to be shortlisted. Name the search's own choice."
    raise EvidenceError(ErrorCode.TOO_FEW_ACTIVE_PERIODS, message)
