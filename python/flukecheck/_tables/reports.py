"""Tables that engines and fund managers write, whose rows are not periods."""

import re

import numpy as np

from .._base.errors import ErrorCode, EvidenceError
from .._base.names import listing
from .source_table import SourceTable, holds_numbers
from .times import Times, in_nanoseconds
from .wide_table import are_whole

# Such a table has a few dozen columns at most, so a real sweep's names need not be read.
_MAX_COLUMNS = 100
# Returns as fractions are seldom this large, and scores mostly are.
_MIN_SCORE = 0.2
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NAME = re.compile(r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|t|[teo]*m?ber)?\.?")
_OF_A_TRADE = re.compile(r"(?:avg )?(?:entry|exit)[ _]?(?:time(?:stamp)?|date|price|bar)|(?:open|close)_(?:date|rate)")
_TRADE_NUMBER = re.compile(r"(?:exit )?trade[ _]?(?:#|id|no\.?|number)|ticket")
_OF_A_TRIAL = re.compile(
    r"(?:sharpe|sortino|calmar)(?:[ _]?ratio)?|profit[ _]?factor|win[ _]?rate.*|max\.?[ _]?(?:drawdown|dd).*|cagr"
)
_OF_ANY_REPORT = re.compile("|".join(it.pattern for it in (_OF_A_TRADE, _TRADE_NUMBER, _OF_A_TRIAL)))
_GIVE_RETURNS = "Give a row for each period and a column for each candidate, with its return or equity in that period."


def refuse_reports(frame: SourceTable) -> None:
    if len(frame.names) > _MAX_COLUMNS:
        return
    names = [name for name in (*frame.names, *(it.name for it in frame.labels)) if isinstance(name, str)]
    if not _OF_ANY_REPORT.search(" ".join(names).lower()):
        return
    of_trades = [name for name in names if _OF_A_TRADE.fullmatch(name.lower())]
    numbered = [name for name in names if _TRADE_NUMBER.fullmatch(name.lower())]
    if numbered or len(of_trades) > 1:
        raise EvidenceError(
            ErrorCode.NOT_PERIODS,
            f"This is a list of trades, going by {listing(numbered + of_trades)}. It does not show the time between "
            "trades or the losses within them. Profit that is booked only at the close lets luck pass. Give the "
            "equity curve instead, or mark the trades to market with Panel.from_trades (--trades --prices FILE).",
        )
    of_trials = [name for name in names if _OF_A_TRIAL.fullmatch(name.lower())]
    # Candidates can be named for what they optimise, so a name alone is no proof.
    sizes = [np.abs(frame.values[:, frame.names.index(name)]) for name in of_trials if name in frame.names]
    is_dated = any(isinstance(it.cells, Times) for it in frame.labels)
    if not is_dated and any(np.mean(size > _MIN_SCORE) > 1 / 4 for size in sizes if size.size):
        raise EvidenceError(
            ErrorCode.NOT_PERIODS,
            f"This is a summary with a row for each trial, going by {listing(of_trials)}. Luck cannot be judged from "
            f"scores alone. {_GIVE_RETURNS} If the rows really are periods, give them dates.",
        )


def months_in_a_row(frame: SourceTable) -> SourceTable:
    """A table of years by months as one monthly series. Any other frame is itself."""
    if not len(_MONTHS) <= len(frame.names) <= 2 * len(_MONTHS):
        return frame
    months = {found[1]: at for at, it in enumerate(frame.names) if (found := _MONTH_NAME.fullmatch(str(it).lower()))}
    if len(months) < len(_MONTHS):
        return frame
    others = [at for at in range(len(frame.names)) if at not in months.values()]
    columns = [*(it.cells for it in frame.labels if holds_numbers(it.cells)), *(frame.values[:, at] for at in others)]
    years = next((it for it in columns if are_whole(it) and ((it > 1700) & (it < 2200)).all()), None)
    if years is None:
        return frame
    order = np.argsort(years)
    values = frame.values[order][:, [months[name] for name in _MONTHS]].ravel()
    stamps = (12 * (years[order, None].astype(np.int64) - 1970) + np.arange(12)).ravel().astype("datetime64[M]")
    known = np.flatnonzero(~np.isnan(values))
    life = slice(known[0], known[-1] + 1) if known.size else slice(0)
    series = SourceTable.dated(
        values[life, None], ("monthly",), Times(in_nanoseconds(stamps[life]), whole_periods=True)
    )
    return series._replace(notes=(*frame.notes, "Read a table of years by months as one series, without its totals."))
