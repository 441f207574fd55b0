"""Lists of trades as engines write them, told by the names of their columns."""

import re
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import joined_text, label, listing
from .source_table import Cells, SourceTable, holds_numbers, index_label
from .times import Times

# Names are matched in lower case, with only their letters, # and %. Three to five more letters may be a currency.
_CURRENCY = "(?:[a-z]{3,5})?"
_NAMES = {
    "entry time": "(?:entry|open)(?:time(?:stamp)?|date(?:time)?)",
    "exit time": "(?:exit|close)(?:time(?:stamp)?|date(?:time)?)",
    "entry bar": "entrybar",
    "exit bar": "exitbar",
    "entry price": "(?:avg)?(?:entry|open)(?:price|rate)",
    "exit price": "(?:avg)?(?:exit|close)(?:price|rate)",
    "size": "(?:position)?size(?:qty)?|contracts|quantity|qty|shares|units|amount",
    "side": "side|direction|type",
    "is short": "isshort",
    "fees": f"(?:commissions?|fees?){_CURRENCY}",
    "entry fees": "entry(?:commission|fees?)",
    "exit fees": "exit(?:commission|fees?)",
    "profit": f"(?:net)?(?:pn?l|profit(?!ratio|pct))(?!pct){_CURRENCY}",
    "profit in per cent": "(?:net)?(?:pn?l|profit)%",
    "symbol": "symbol|ticker|instrument|pair|asset",
    "owner": "candidate|strategy|trial|run|column",
    "number": "trade(?:#|number|no)",
    "time": "date(?:and)?time|date|time",
    "price": f"price{_CURRENCY}",
}


class Trades(NamedTuple):
    """A value for each trade. One that is still open has no exit. Moments are dates, or the numbers of bars."""

    entries: Cells
    exits: Cells
    entry_prices: Floats
    exit_prices: Floats
    # 1 for long and −1 for short.
    sides: Floats
    sizes: Floats | None
    entry_fees: Floats | None
    exit_fees: Floats | None
    # Net of fees, in money or as a share of the value at entry.
    profits: Floats | None
    shares_gained: Floats | None
    symbols: NDArray[Any] | None
    owners: NDArray[Any] | None
    may_omit_open_trades: bool


def bad_trades(message: str) -> EvidenceError:
    return EvidenceError(ErrorCode.BAD_TRADES, message)


def trades_in(frame: SourceTable, are_prices_dated: bool) -> Trades:
    named: list[tuple[Hashable, Cells]] = [(name, frame.values[:, at]) for at, name in enumerate(frame.names)] + [
        (it.name, it.cells) for it in frame.labels
    ]
    found: dict[str, Any] = {}
    for name, cells in named:
        letters = re.sub("[^a-z#%]", "", joined_text(name).lower())
        if role := next((role for role, pattern in _NAMES.items() if re.fullmatch(pattern, letters)), None):
            found.setdefault(role, index_label("time", cells).cells if role.endswith("time") else cells)
    if {"number", "side", "time", "price"} <= found.keys() and "entry price" not in found:
        found = _one_row_a_trade(found)
    moments = (
        "time"
        if (are_prices_dated and isinstance(found.get("entry time"), Times)) or "entry bar" not in found
        else "bar"
    )
    if lacking := [
        it for it in (f"entry {moments}", f"exit {moments}", "entry price", "exit price") if it not in found
    ]:
        raise bad_trades(
            f"The trades have no {lacking[0]}. The columns are {listing([name for name, _ in named], 12)}."
        )
    for role in (
        "entry price",
        "exit price",
        "size",
        "fees",
        "entry fees",
        "exit fees",
        "profit",
        "profit in per cent",
    ):
        if role in found and not holds_numbers(found[role]):
            raise bad_trades(f"The trades' {role} must be a number in every row.")
    entry_prices, exit_prices, sizes = found["entry price"], found["exit price"], found.get("size")
    entry_fees, exit_fees = found.get("entry fees"), found.get("exit fees")
    if "fees" in found and entry_fees is None and exit_fees is None:
        # Each fill pays in proportion to its value.
        entry_fees = np.abs(found["fees"]) * entry_prices / (entry_prices + np.nan_to_num(exit_prices))
        exit_fees = np.abs(found["fees"]) - entry_fees
    return Trades(
        found[f"entry {moments}"],
        found[f"exit {moments}"],
        entry_prices,
        exit_prices,
        _sides(found),
        None if sizes is None else np.abs(sizes),
        entry_fees,
        exit_fees,
        found.get("profit"),
        None if "profit in per cent" not in found else found["profit in per cent"] / 100,
        found.get("symbol"),
        found.get("owner"),
        "entry bar" in found,
    )


def _words(cells: Any) -> list[str]:
    return [str(cell).lower() for cell in cells]


def _sides(found: dict[str, Any]) -> Floats:
    sides, sizes = found.get("side"), found.get("size")
    if "is short" in found:
        return np.array([-1.0 if word in ("true", "1", "1.0") else 1.0 for word in _words(found["is short"])])
    if sides is None and sizes is None:
        raise bad_trades("The trades have neither a side nor a size, so nothing shows which were long and which short.")
    if sides is None or holds_numbers(sides):
        signs: Floats = np.sign(found["size" if sides is None else "side"])
        if sides is not None and not signs.all():
            raise bad_trades("A side is 0. Write long and short, or 1 and -1.")
        return signs
    is_long, is_short = (
        np.array([bool(re.search(it, word)) for word in _words(sides)], dtype=bool) for it in ("long|buy", "short|sell")
    )
    if (unclear := np.flatnonzero(is_long == is_short)).size:
        raise bad_trades(f"The side '{label(str(sides[unclear[0]]))}' is neither long nor short.")
    return np.asarray(np.where(is_long, 1.0, -1.0), dtype=np.float64)


def _one_row_a_trade(found: dict[str, Any]) -> dict[str, Any]:
    """From a row for each entry and for each exit, which share the trade's number."""
    owners = found.get("owner", [None] * len(found["number"]))
    keys, kinds = list(zip(owners, found["number"].tolist(), strict=True)), _words(found["side"])
    entries, exits = (
        {key: row for row, (key, kind) in enumerate(zip(keys, kinds, strict=True)) if word in kind}
        for word in ("entry", "exit")
    )
    if len(entries) + len(exits) != len(keys) or exits.keys() - entries.keys():
        raise bad_trades("Each trade's number must have one row for its entry, and at most one for its exit.")
    entered = np.array(list(entries.values()), dtype=np.intp)
    left = np.array([exits.get(key, -1) for key in entries], dtype=np.intp)

    def at(rows: NDArray[np.intp], cells: Any) -> Any:
        """Row −1 is an exit that has not happened."""
        if isinstance(cells, Times):
            return Times(at(rows, cells.clock), None if cells.utc is None else at(rows, cells.utc))
        return np.append(cells, np.array(np.nan if cells.dtype.kind == "f" else None, dtype=cells.dtype))[rows]

    paired = {role: at(entered, cells) for role, cells in found.items()}
    paired |= {role: at(left, found[role]) for role in ("profit", "profit in per cent") if role in found}
    # The fee may stand in either row, or in both. The profit is net of it, so it is worked out from that.
    if "fees" in found and "profit" in found:
        del paired["fees"]
    elif "fees" in found:
        paired |= {"entry fees": at(entered, found["fees"]), "exit fees": at(left, found["fees"])}
    for role in ("time", "price"):
        paired |= {f"entry {role}": at(entered, found[role]), f"exit {role}": at(left, found[role])}
    return paired
