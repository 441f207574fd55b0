"""A sweep from lists of trades and the prices that were traded."""

import io
import re
from collections.abc import Hashable, Mapping
from math import inf
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from .._base.arguments import as_optional_number, invalid
from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import joined_text, label
from .._files.folders import Files
from .._files.formats import is_file, read_source_table
from .._files.reading import Reading
from .._tables.bars import closes_of_bars
from .._tables.containers import to_source_table
from .._tables.order import in_time_order
from .._tables.selection import Selection, all_names, only
from .._tables.source_table import SourceTable, plain_name, wide_table
from .._tables.trade_lists import bad_trades, trades_in
from .._tables.wide_table import WideTable, check_rows
from .intake import taken_in
from .marking import profits_by_bar
from .options import Options
from .runs import ORDER_NOTE

# Free text, which may look like numbers in some rows and not in others.
_REMARKS = Selection(exclude=("Signal", "Tag", "Comment", "Duration", "SL", "TP"))
_OPEN_TRADES_NOTE = (
    "backtesting.py leaves out a trade that is still open at the end, and so its loss, unless it is run with "
    "finalize_trades=True."
)


def marked_to_market(
    source: Any,
    options: Options,
    reading: Reading,
    prices: Any = None,
    capital: float | None = None,
    point_value: float | None = None,
) -> tuple[WideTable, Options]:
    if prices is None:
        raise EvidenceError(
            ErrorCode.NOT_PERIODS,
            "A list of trades needs the prices that were traded, as prices= (--prices). Profit that is booked only "
            "when a trade closes hides the losses that were open meanwhile, so luck would pass.",
        )
    capital, point_value = (_positive(*it) for it in (("capital", capital), ("point_value", point_value)))
    has_baseline = any(
        not (it is None or (isinstance(it, float) and it == 0))
        for it in (options.risk_free, options.annual_risk_free, options.benchmark, options.factors)
    )
    if options.equity or (has_baseline and capital is None):
        raise invalid(
            "capital", capital, "given, in place of equity=, to measure trades against a rate, a benchmark or factors"
        )
    closes = _closes(_table(prices, Reading(day_first=reading.day_first)))
    notes = ["Trades were marked to market at each close" + (", as profit in money." if capital is None else ".")]
    lists: dict[Any, Any]
    if isinstance(source, Files):
        lists, notes = source.by_name(), [*notes, ORDER_NOTE, *source.notes]
    elif isinstance(source, Mapping | list | tuple):
        lists = dict(source) if isinstance(source, Mapping) else dict(enumerate(source))
    else:
        lists = {"trades": source}
    # A dict of columns is one list.
    if isinstance(source, Mapping) and any(len(np.shape(it)) == 1 for it in source.values()):
        lists = {"trades": source}

    names: list[Hashable] = []
    columns = []
    for name, one in lists.items():
        try:
            frame = _table(_without_open_marks(one), reading._replace(wanted=_REMARKS))
            trades = trades_in(frame, closes.times is not None) if len(frame.values) else None
            columns.append(
                np.zeros((len(closes.values), 1))
                if trades is None
                else profits_by_bar(trades, closes, point_value or 1, options.check_levels)
            )
        except EvidenceError as error:
            raise error.reworded(f"In {label(name)}:" * (len(lists) > 1)) from None
        owners = [] if trades is None or trades.owners is None else list(dict.fromkeys(trades.owners.tolist()))
        names += [name] if len(owners) < 2 else [it if len(lists) == 1 else (name, it) for it in owners]
        notes += [_OPEN_TRADES_NOTE] * (trades is not None and trades.may_omit_open_trades)
        notes += ["The trades have no sizes, so each was taken to stake 1."] * (
            trades is not None and trades.sizes is None
        )
    if not columns:
        raise bad_trades("There is no list of trades. Give at least one.")
    values = np.hstack(columns) if capital is None else _on_capital(np.hstack(columns), capital)
    first = 0 if values[0].any() else 1
    times = None if closes.times is None else closes.times.take(slice(first, None))
    frame = SourceTable.dated(values[first:], tuple(map(plain_name, names)), times)._replace(
        notes=tuple(dict.fromkeys(notes))
    )
    table, options = taken_in(frame, options._replace(reading={}))
    given = {"trades": True, "capital": capital, "point_value": point_value}
    return table, options._replace(reading=reading.given() | {name: it for name, it in given.items() if it is not None})


def _positive(name: str, given: object) -> float | None:
    if (value := as_optional_number(name, given)) is not None and not 0 < value < inf:
        raise invalid(name, given, "a positive number")
    return value


def _table(source: Any, reading: Reading) -> SourceTable:
    if not is_file(source):
        return to_source_table(source)
    try:
        return read_source_table(source, reading)
    except EvidenceError as error:
        if not (
            isinstance(source, io.BytesIO)
            and source.getvalue().strip().count(b"\n") == 0
            and b"rice" in source.getvalue()
        ):
            raise error from None
    # A header alone is a run that never traded.
    return SourceTable(np.empty((0, 0)), ())


def _without_open_marks(source: Any) -> Any:
    """TradingView writes Open in place of the date of an exit that has not happened."""
    if isinstance(source, str | PathLike) and Path(source).suffix.lower() == ".csv" and Path(source).is_file():
        return io.BytesIO(re.sub(rb"(?<=[,;])Open(?=[,;])", b"", Path(source).read_bytes()))
    return source


def _closes(frame: SourceTable) -> WideTable:
    """Fills are at the prices of the day, so an adjusted close is used only where there is no other."""
    names = [joined_text(name).lower() for name in all_names(frame)]
    is_spare = ["adj" in name and re.sub(r"adj(usted)?[ _.]?", "", name) in names for name in names]
    closes = in_time_order(
        wide_table(closes_of_bars(only(frame, [at for at, flag in enumerate(is_spare) if not flag])))
    )
    check_rows(len(closes.values))
    return closes


def _on_capital(profits: Floats, capital: float) -> Floats:
    """An account that reaches nothing has no later returns."""
    before = capital + np.insert(np.cumsum(profits, axis=0)[:-1], 0, 0, axis=0)
    return profits / np.where(np.logical_and.accumulate(before > 0), before, np.nan)
