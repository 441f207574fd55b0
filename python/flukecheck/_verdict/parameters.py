"""The parameters in candidates' names, such as `(5, 200)`, `ma_5_200` or `fast=5, slow=200`."""

import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from .._base.arrays import Positions
from .._base.names import name_text

# A hyphen after a letter or a digit only joins.
_NUMBER = re.compile(r"((?:(?<![^\W_])-)?\d+(?:\.\d+)?(?:e-\d+)?)")
_LAST_WORD = re.compile(r"([^\W\d_]+)[ =:]*$")
# A parameter with more values, as in a random search, is cut into this many ranges.
_MAX_VALUES = 40


class Parameter(NamedTuple):
    """`values` are in order, and `places` says which of them each candidate has."""

    title: str
    values: list[str]
    places: Positions


def parameters_in(names: Sequence[Hashable]) -> list[Parameter]:
    """Those that vary, in the order of the name. Names that do not all follow one pattern have none."""
    found = list(map(_fields, names))
    if len({len(fields) for fields in found}) > 1:
        return []
    varying = [fields for fields in zip(*found, strict=True) if len({value for _, value in fields}) > 1]
    return [_parameter(number, fields) for number, fields in enumerate(varying, 1)]


def _fields(name: Hashable) -> list[tuple[str, str]]:
    """Each level of the name or, if it has one, each number in it and its words. With each goes any word before it."""
    if isinstance(text := name_text(name), tuple):
        return [("", level) for level in text]
    pieces = _NUMBER.split(text)
    numbers = [
        (word[1] if (word := _LAST_WORD.search(before)) else "", it)
        for before, it in zip(pieces[:-1:2], pieces[1::2], strict=True)
    ]
    return [*numbers, ("", " ".join(re.findall(r"[^\W_]+", " ".join(pieces[::2]))))]


def _parameter(number: int, fields: Sequence[tuple[str, str]]) -> Parameter:
    titles, distinct = {title for title, _ in fields}, list(dict.fromkeys(value for _, value in fields))
    if all(map(_NUMBER.fullmatch, distinct)):
        distinct.sort(key=float)
    step = -(-len(distinct) // _MAX_VALUES)
    place_of = {value: at // step for at, value in enumerate(distinct)}
    title = titles.pop() if len(titles) == 1 else ""
    return Parameter(
        title or f"Parameter {number}", distinct[::step], np.array([place_of[value] for _, value in fields])
    )
