"""Which columns of prices are closes, which belong to a close's bar, and which only travel with it."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import label
from .._tables.bars import LETTER_FIELDS, bar_fields

# A day's high is seldom a quarter above its low, where four assets that keep their order stand far apart.
_MAX_USUAL_RANGE = 1.25


class Layout(NamedTuple):
    """Column numbers. Each of `priced` is a price in the bar of the close at the same place in `anchors`."""

    closes: list[int]
    priced: list[int]
    anchors: list[int]
    carried: list[int]


def named_layout(names: Sequence[Hashable]) -> Layout:
    """From names such as Close, ("Close", "SPY") and spy_close. Any other column is another asset's close."""
    readings = [[(kind, asset) for kind, _, asset in found] for found in bar_fields(names)]
    close_of = {asset: column for column, found in enumerate(readings) for kind, asset in found if kind == "close"}
    layout = Layout([], [], [], [])
    for column, found in enumerate(readings):
        kinds = {kind: close_of[asset] for kind, asset in found if asset in close_of}
        if "carried" in kinds or ("close" not in kinds and any(kind == "carried" for kind, _ in found)):
            layout.carried.append(column)
            continue
        anchor = column if "close" in kinds else kinds.get("within", column)
        layout.closes.extend([column] if anchor == column else [])
        layout.priced.append(column)
        layout.anchors.append(anchor)
    return layout


def array_layout(values: Floats, fields_each: int | None) -> Layout:
    """Open, high, low, close and perhaps volume, if every row is such a bar, and otherwise a close in each column."""
    width = values.shape[1]
    if fields_each is None and not (width in (4, 5) and _are_bars(values)):
        return Layout(list(range(width)), list(range(width)), list(range(width)), [])
    if fields_each not in (None, 4, 5):
        message = "A 3-D array of prices must be bars by assets by open, high, low, close and perhaps volume."
        raise EvidenceError(ErrorCode.BAD_SHAPE, message)
    fields = list(LETTER_FIELDS.values())[: fields_each or width]
    return named_layout([(asset, field) for asset in range(width // len(fields)) for field in fields])


def _are_bars(values: Floats) -> bool:
    opens, highs, lows, closes = values[:, :4].T
    in_order = (highs >= np.maximum(opens, closes)) & (lows <= np.minimum(opens, closes))
    # Real downloads have the odd faulty bar.
    return bool(np.mean(in_order) > 0.99 and np.median(highs) < _MAX_USUAL_RANGE * np.median(lows))


def refuse_bad_prices(values: Floats, layout: Layout, names: Sequence[Hashable]) -> None:
    if not layout.closes:
        raise EvidenceError(ErrorCode.NOT_PRICES, "The prices have no column of closes.")
    prices = values[:, layout.priced]
    for row, at in np.argwhere(~(np.isfinite(prices) & (prices > 0)))[:1].tolist():
        name = names[layout.priced[at]]
        raise EvidenceError(
            ErrorCode.NOT_PRICES,
            f"Column {label(name)} is {prices[row, at]:g} in row {row}, and a price must be positive. Give prices with "
            "no gaps, and have the search itself work out returns and indicators, so that they follow the null prices.",
            name,
            row,
        )
