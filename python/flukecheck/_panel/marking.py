"""Trades marked to market: each bar's profit, with what is still open valued at the close."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Flags, Floats, Positions
from .._base.names import label, listing
from .._tables.source_table import Cells, holds_numbers
from .._tables.times import Times
from .._tables.trade_lists import Trades, bad_trades
from .._tables.wide_table import WideTable
from .levels import OVERRULE

# Fees, as a share of the value traded, that the profits may imply. Rounding can make them a little less than nothing.
_FEES = (-5e-4, 0.05)
# They may also differ from the typical rate, in all, by this share of the profits before fees and of the value traded.
_MAX_UNEXPLAINED = (0.1, 0.005)
# The typical fill is within this many typical moves of its bar's close, or within this share of it.
_MAX_MOVES_AWAY, _MAX_SHARE_AWAY = 5, 0.002
# A list may lack its last trade if this share of at least this many trades win, and it ends with a long wait in which
# the usual position would have lost this share of the gain.
_MOSTLY_WINS, _MIN_TRADES, _TIMES_THE_LONGEST_WAIT, _SHARE_OF_THE_GAIN = 0.75, 4, 2, 0.1


def profits_by_bar(trades: Trades, closes: WideTable, point_value: float, is_checked: bool) -> Floats:
    """Bars by trades' owners, in the order in which those first appear, or one column."""
    bars, is_open = len(closes.values), np.isnan(trades.exit_prices)
    entered, left = _bars_of(trades.entries, closes), _bars_of(trades.exits, closes)
    is_open |= left < 0
    sizes = 1 / trades.entry_prices if trades.sizes is None else trades.sizes * point_value
    for is_faulty, fault in (
        (
            (entered < 0) | ~np.isfinite(trades.entry_prices * sizes * trades.sides),
            "lacks the time, price or size of its entry",
        ),
        (np.isnan(trades.exit_prices) != (left < 0), "has only one of the time and the price of its exit"),
        (~is_open & (left < entered), "ends before it begins"),
    ):
        if is_faulty.any():
            raise bad_trades(f"Trade {int(is_faulty.argmax()) + 1} of the list {fault}.")
    held, assets = trades.sides * sizes, _assets(trades, closes)
    entry_fees, exit_fees = _fees(trades, held, is_open)
    _refuse_other_prices(trades, closes, entered, assets)

    owners = _first_seen(trades.owners, len(held))
    profits, left = np.zeros((bars, owners.max(initial=0) + 1)), np.where(is_open, bars, left)
    for owner, asset in sorted(set(zip(owners.tolist(), assets.tolist(), strict=True))):
        own, prices = (owners == owner) & (assets == asset), closes.values[:, asset]
        opening, closing = entered[own], left[own]

        if is_checked and not is_open[own].any():
            _refuse_a_missing_last_trade(
                opening, closing, held[own], held[own] * (trades.exit_prices - trades.entry_prices)[own], closes, asset
            )

        def by_bar(rows: Positions, amounts: Floats | None) -> Floats:
            return np.bincount(rows, amounts, bars + 1)[:bars].astype(np.float64)

        # Sizes that were added and taken off need not sum to exactly nothing.
        is_held = np.cumsum(by_bar(opening, None) - by_bar(closing, None)) > 0
        position = np.cumsum(by_bar(opening, held[own]) - by_bar(closing, held[own]))
        carried = np.where(is_held[:-1], position[:-1] * np.diff(prices), 0)
        at_entry = held[own] * (prices[opening] - trades.entry_prices[own]) - entry_fees[own]
        at_exit = held[own] * (trades.exit_prices[own] - prices[closing.clip(max=bars - 1)]) - exit_fees[own]
        profits[:, owner] += np.insert(carried, 0, 0) + by_bar(opening, at_entry) + by_bar(closing, at_exit)
    if (unpriced := np.flatnonzero(np.isnan(profits).any(axis=1))).size:
        raise bad_trades(
            f"A position is held at {closes.place(int(unpriced[0]))}, and a price is missing there or just before."
        )
    return profits


def _refuse_a_missing_last_trade(
    entered: Positions, left: Positions, held: Floats, gains: Floats, closes: WideTable, asset: int
) -> None:
    """A rule that closes only its winners has all its loss in the trade that is still open, which many lists omit."""
    if np.mean(gains > 0) < _MOSTLY_WINS or gains.sum() <= 0:
        return
    order, last, prices = np.argsort(entered), int(left.max()), closes.values[:, asset]
    waits = entered[order][1:] - np.maximum.accumulate(left[order])[:-1]
    is_overdue = len(prices) - 1 - last > _TIMES_THE_LONGEST_WAIT * (waits.max(initial=0) + 1)
    could_lose = -(np.median(np.abs(held)) * np.unique(np.sign(held)) * (prices[-1] - prices[last])).min()
    if len(gains) >= _MIN_TRADES and is_overdue and could_lose > _SHARE_OF_THE_GAIN * gains.sum():
        raise bad_trades(
            f"Nearly every trade wins, and the list stops at {closes.place(last)} although the rule seldom waited so "
            "long. A losing trade that is still open seems to be missing. List it with no exit, or have the engine "
            f"close it, as backtesting.py does with finalize_trades=True. Do not cut the prices short. {OVERRULE}"
        )


def _first_seen(names: NDArray[Any] | None, count: int) -> Positions:
    numbers: dict[object, int] = {}
    return (
        np.zeros(count, np.intp)
        if names is None
        else np.array([numbers.setdefault(it, len(numbers)) for it in names], np.intp)
    )


def _bars_of(moments: Cells, closes: WideTable) -> Positions:
    """The last bar that is dated no later than each moment, or −1 where there is no moment."""
    times, count = closes.times, len(closes.values)
    if isinstance(moments, Times) and times is not None:
        is_zoned = moments.utc is not None and times.utc is not None
        if times.one_a("D"):
            stamps, starts = moments.floor("D"), times.floor("D")
        else:
            stamps, starts = (moments.moments, times.moments) if is_zoned else (moments.clock, times.clock)
        is_missing = np.isnat(stamps)
        is_outside = ~is_missing & ((stamps < starts[0]) | (stamps >= starts[-1] + np.diff(starts).min()))
        bars = np.searchsorted(starts, stamps, side="right") - 1
    elif isinstance(moments, Times):
        raise bad_trades("The trades have dates and the prices have none. Give the prices their dates.")
    elif holds_numbers(moments) and (times is None or np.isnan(moments).all()):
        is_missing, bars = np.isnan(moments), np.nan_to_num(moments).astype(np.intp)
        is_outside = (bars < 0) | (bars >= count)
    else:
        raise bad_trades("The trades' times are not dates, as those of the prices are.")
    if is_outside.any():
        span = f"{closes.place(0)} to {closes.place(count - 1)}"
        raise bad_trades(
            f"Trade {int(is_outside.argmax()) + 1} of the list is outside the prices, {span}. Give them all."
        )
    return np.where(is_missing, -1, bars)


def _assets(trades: Trades, closes: WideTable) -> Positions:
    """Each trade's column of prices."""
    symbols = [] if trades.symbols is None else list(map(str, trades.symbols))
    if len(closes.names) == 1 and len(set(symbols)) <= 1:
        return np.zeros(len(trades.sides), np.intp)
    levels = {
        str(level): at
        for at, name in enumerate(closes.names)
        for level in (name if isinstance(name, tuple) else [name])
    }
    if trades.symbols is None:
        raise bad_trades(
            f"The prices are of {listing(closes.names)}, and the trades have no symbol. Give the one that was traded."
        )
    if unknown := set(symbols) - levels.keys():
        raise bad_trades(f"There are no prices for {label(min(unknown))}. They are of {listing(closes.names)}.")
    return np.array([levels[symbol] for symbol in symbols], np.intp)


def _fees(trades: Trades, held: Floats, is_open: Flags) -> tuple[Floats, Floats]:
    """At each entry and exit: those that are listed, and whatever else the listed profit falls short by."""
    entry_fees, exit_fees = (
        np.zeros(len(held)) if it is None else np.abs(np.nan_to_num(it)) for it in (trades.entry_fees, trades.exit_fees)
    )
    values, gross = np.abs(held * trades.entry_prices), held * (trades.exit_prices - trades.entry_prices)
    if trades.sizes is None and (
        entry_fees.any() or exit_fees.any() or (trades.profits is not None and trades.shares_gained is None)
    ):
        raise bad_trades("The trades have fees or profits in money, but no sizes. Give each trade's size.")
    net = trades.profits if trades.sizes is not None and trades.profits is not None else None
    if net is None and trades.shares_gained is not None:
        net = trades.shares_gained * values
    if net is None or not (known := ~is_open & ~np.isnan(net) & (values > 0)).any():
        return entry_fees, exit_fees
    implied = np.where(known, gross - net, 0)
    rate = float(np.median(implied[known] / values[known]))
    unexplained = np.abs(implied - rate * values)[known].sum()
    allowed = _MAX_UNEXPLAINED[0] * np.abs(gross[known]).sum() + _MAX_UNEXPLAINED[1] * values[known].sum()
    if not _FEES[0] <= rate <= _FEES[1] or unexplained > allowed:
        raise bad_trades(
            "The listed profits do not follow from the prices, sides and sizes. For futures or lots, give what one "
            "unit of size gains on a rise of 1 as point_value= (--point-value)."
        )
    # A profit may be listed before its fees. Rounding must not become a gain.
    extra = (implied - entry_fees - exit_fees).clip(0)
    return entry_fees + extra / 2, exit_fees + extra / 2


def _refuse_other_prices(trades: Trades, closes: WideTable, entered: Positions, assets: Positions) -> None:
    """Closes that are not the ones traded would put made-up jumps at each fill, and miss the real losses."""
    for asset in np.unique(assets):
        prices, own = closes.values[:, asset], assets == asset
        with np.errstate(all="ignore"):
            moves, away = (
                np.abs(np.diff(prices) / prices[:-1]),
                np.abs(trades.entry_prices[own] / prices[entered[own]] - 1),
            )
        moves, away = moves[np.isfinite(moves)], away[np.isfinite(away)]
        if moves.size and away.size and np.median(away) > max(_MAX_MOVES_AWAY * moves.mean(), _MAX_SHARE_AWAY):
            raise bad_trades(
                f"The typical entry is {np.median(away):.1%} from that bar's close of {label(closes.names[asset])}. "
                "Give the prices that the backtest traded, adjusted in the same way and in the same time zone."
            )
