"""Price bars, which are told by the names of their columns."""

import re
from collections.abc import Hashable, Sequence

from .._base.names import joined_text, listing
from .selection import all_names, only
from .source_table import SourceTable

_FIELD = re.compile(
    r"(?<![a-z])(?:(?P<close>close)|(?P<within>open(?![ _]?int)|high|low|vwap)|(?P<carried>(?:tick)?vol(?:ume)?\.?"
    r"|turnover|trades|open[ _]?interest|dividends?|(?:stock )?splits?|capital gains|change(?: %)?))(?![a-z])"
)
LETTER_FIELDS = {"o": "open", "h": "high", "l": "low", "c": "close", "v": "volume"}
_ADJUSTED = re.compile(r"(?<![a-z])adj(?:usted)?[ _.]?(?=open|high|low|close|volume)")
_LAST_PRICE = re.compile(r"(?<![a-z])(?:close/last|last|price)(?![a-z])")


def bar_fields(names: Sequence[Hashable]) -> list[list[tuple[str | None, str, str]]]:
    """For each name, every way to read it as a field of an asset: the kind of field, the field, and the asset.

    A ticker may be spelt like a field, as LOW is, so each word of a name is tried.
    """
    texts = [_ADJUSTED.sub("adj ", joined_text(name).lower()) for name in names]
    if set("ohlc") <= set(texts):
        texts = [LETTER_FIELDS.get(text, text) for text in texts]
    if not any(re.search("close(?!/last)", text) for text in texts):
        texts = [_LAST_PRICE.sub("close", text) for text in texts]
    texts = [re.sub(r"(?<=\.)adjusted$", "adj close", text) for text in texts]
    return [
        [(it.lastgroup, it[0], text[: it.start()] + text[it.end() :]) for it in _FIELD.finditer(text)] for text in texts
    ]


def closes_of_bars(frame: SourceTable) -> SourceTable:
    """With one column for each asset's bars: its adjusted close or else its close. Any other frame is itself."""
    names = all_names(frame)
    if not re.search("high|volume|^h$", "\n".join(map(str, names)), re.IGNORECASE | re.MULTILINE):
        return frame
    readings = bar_fields(names)
    held = {(field, asset) for found in readings for _, field, asset in found}
    with_bars = {
        asset
        for field, asset in held
        if field == "close" and (("volume", asset) in held or {("high", asset), ("low", asset)} <= held)
    }
    adjusted = {asset.replace("adj ", "") for field, asset in held if field == "close" and "adj " in asset}

    def is_spare(kind: str | None, asset: str) -> bool:
        return asset in with_bars and (kind != "close" or asset in adjusted)

    spare = {at for at, found in enumerate(readings) if any(is_spare(kind, asset) for kind, _, asset in found)}
    if not spare:
        return frame
    closes = [
        names[at] for at, found in enumerate(readings) if at not in spare and any(it[0] == "close" for it in found)
    ]
    note = (
        f"The table holds price bars, so of those only {listing(closes)} {'was' if len(closes) == 1 else 'were'} read."
    )
    return only(frame, set(range(len(names))) - spare)._replace(notes=(*frame.notes, note))
