"""A trial on its way into the ledger. Nothing here may show a sealed row."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base.arguments import invalid
from .._base.arrays import as_bytes
from .._base.errors import ErrorCode, EvidenceError
from .._base.exports import public
from .._base.names import counted, listing
from .._core import digest_of_bytes
from .._load import table_from
from .._panel.checks import check
from .._panel.equity import returns_from_equity
from .._panel.missing import with_markers_missing
from .._panel.window import rows_up_to
from .._tables.order import in_time_order
from .._tables.wide_table import WideTable
from .entries import Returns
from .series import side_by_side
from .settings import Settings

_QUOTES_CELLS = (ErrorCode.NOT_NUMERIC, ErrorCode.AMBIGUOUS_NUMBERS)
_HAS_NO_SHARPE = (ErrorCode.NO_VARIATION, ErrorCode.TOO_FEW_ROWS, ErrorCode.NO_VALUES, ErrorCode.TOO_MANY_FACTORS)


@public
@dataclass(frozen=True)
class Trial:
    """A trial in a ledger.

    Attributes:
        number: From 0, in the order added. It is the candidate's name in a verdict.
        sharpe: Per period, on the rows that were open to the search when it was added. NaN if it has none.
        status: "complete", "pruned" or "failed".
        is_repeat: Whether `add` found it already there.
    """

    number: int
    params: dict[str, Any]
    sharpe: float
    status: str
    reason: str | None = None
    is_repeat: bool = False


def trial_of(content: Returns, is_repeat: bool = False) -> Trial:
    sharpe = math.nan if content.sharpe is None else content.sharpe
    return Trial(content.number, json.loads(content.params), sharpe, content.status, content.reason, is_repeat)


def params_text(params: Mapping[Any, Any] | None) -> str:
    """The same text for the same parameters. What JSON cannot hold is kept as its text."""
    if params is not None and not isinstance(params, Mapping):
        raise invalid("params", type(params).__name__, "a dict")

    def plain(value: Any) -> Any:
        if isinstance(value, np.generic | np.ndarray):
            value = value.tolist()
        if isinstance(value, Mapping):
            return {str(key): plain(it) for key, it in value.items()}
        return list(map(plain, value)) if isinstance(value, list | tuple) else value

    return json.dumps(plain(params or {}), sort_keys=True, default=str)


@contextmanager
def without_cells() -> Iterator[None]:
    """A table is read before its rows can be told from the sealed ones, so a refusal quotes no cell."""
    try:
        yield
        return
    except EvidenceError as error:
        if error.code not in _QUOTES_CELLS:
            raise
        hidden = EvidenceError(
            error.code,
            re.sub(r"(?<=holds )'.*'(?= in row)|(?<=: )'.*?'(?= [ihl])", "a cell", str(error)),
            row=error.row,
        )
    raise hidden


def returns_of(source: object, settings: Settings) -> WideTable:
    """One column in time order, with no gap."""
    with without_cells():
        table = in_time_order(table_from(source))
    if len(table.names) != 1:
        message = f"A trial is one series, and this has {counted(len(table.names), 'column')}: {listing(table.names)}."
        raise EvidenceError(ErrorCode.BAD_SHAPE, f"{message} Add each by itself.")
    if settings.searched_until is not None and (table.times is None) != isinstance(settings.searched_until, int):
        kind = "no dates, since it is split at a row" if table.times is not None else "dates, since it is split at one"
        raise EvidenceError(ErrorCode.MISALIGNED, f"This ledger's trials must have {kind}.")
    table = with_markers_missing(table, float(np.fmin.reduce(table.values, None, initial=0))) or table
    if settings.scalars.get("equity"):
        table = _from_equity(table, settings.searched_rows(table))
    present = np.flatnonzero(~np.isnan(table.values))
    if not present.size:
        raise EvidenceError(
            ErrorCode.NO_VALUES, "Every value is missing. If the trial failed, count it with add_failed."
        )
    life = table.values[present[0] : present[-1] + 1, 0]
    if not np.isfinite(life).all():
        row = int(present[0] + np.isfinite(life).argmin())
        code = ErrorCode.GAP if np.isnan(table.values[row, 0]) else ErrorCode.INFINITE
        place = table.place(row) if row < settings.searched_rows(table) else "one of the sealed rows"
        message = f"The trial is {'missing' if code == ErrorCode.GAP else 'infinite'} at {place}. Give its real return"
        raise EvidenceError(code, f"{message}, which is 0 where it was flat, or count it with add_failed.")
    return table


def _from_equity(table: WideTable, searched: int) -> WideTable:
    """The first row stays, with no return, so that row numbers keep their meaning."""
    table = table._replace(moved_rows=None)
    returns_from_equity(table.take(slice(searched)), False, is_ragged=True)
    try:
        returns = returns_from_equity(table, False, is_ragged=True).values
    except EvidenceError as error:
        code = error.code
    else:
        return table._replace(values=np.insert(returns, 0, np.nan, axis=0))
    raise EvidenceError(code, "The trial is not a finite, positive level of equity in all of the sealed rows.")


def searched_sharpe(table: WideTable, settings: Settings) -> float | None:
    """Also refuses what `Panel` would, going by the searched rows alone."""
    searched = table.take(slice(settings.searched_rows(table)))
    try:
        scan = check(searched, settings.options_for(len(searched.values))._replace(ragged=True), 1)[1]
    except EvidenceError as error:
        if error.code not in _HAS_NO_SHARPE:
            raise
        return None
    return float(scan.net.sharpe[0])


def identity(table: WideTable, params: str, until: str | int) -> str:
    """What a repeat shares with the trial, however many later rows it has gained."""
    early = table.values[: rows_up_to(table, until), 0]
    return digest_of_bytes(params.encode() + as_bytes(early[~np.isnan(early)]))


def refuse_other_calendar(first: WideTable, table: WideTable) -> None:
    """Where two trials overlap they must have the same dates, or each would have gaps beside the other."""
    marked = [it._replace(values=np.zeros((len(it.values), 1))) for it in (first, table)]
    for spread, whose in zip(side_by_side(*marked), ("the ledger's first trial", "this trial"), strict=True):
        rows = np.flatnonzero(~np.isnan(spread.values))
        if (gaps := np.flatnonzero(np.diff(rows) > 1)).size:
            message = f"A ledger's trials share one calendar, and {whose} lacks {spread.place(int(rows[gaps[0]]) + 1)}."
            raise EvidenceError(ErrorCode.MISALIGNED, f"{message} Give a return for each of the ledger's periods.")
