"""Results as plain JSON values, and back. Infinity is "inf" or "-inf", and a value not evaluated is null."""

import json
import math
from collections.abc import Hashable
from dataclasses import Field, fields, is_dataclass
from typing import Any, Literal, get_args, get_origin

import numpy as np

from .._names import name_text
from .._results.diagnostics import Result
from .._results.table import Flags, Floats, Integers, Words, read_only

# Inside a gate's record, the diagnostics do not repeat these.
SHARED_FIELDS = tuple(field.name for field in fields(Result))

# For each kind of array: the type of nearly every cell in JSON, the type of any cell, and NumPy's.
_ARRAYS: dict[Any, tuple[type, Any, type]] = {
    Floats: (float, float | None, np.float64),
    Flags: (bool, bool, np.bool_),
    Integers: (int, int, np.int64),
    Words: (str, str | None, object),
}


def stored_fields(kind: Any) -> list[Field[Any]]:
    return [field for field in fields(kind) if field.metadata.get("stored", True)]


def plain_result(result: Result) -> dict[str, Any]:
    plain = {field.name: getattr(result, field.name) for field in stored_fields(result)}
    plain["candidates"] = list(map(name_text, result.candidates))
    if plain.get("candidate") is not None:
        plain["candidate"] = name_text(plain["candidate"])
    if "path_sharpes" in plain:
        plain["path_sharpes"] = [{"candidate": name_text(name), "sharpes": it} for name, it in plain["path_sharpes"]]
    return dict(_plain(plain))


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if isinstance(value, np.ndarray):
        return _plain(value.tolist()) if value.dtype.kind == "f" and not np.isfinite(value).all() else value.tolist()
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {name: _plain(it) for name, it in value.items()}
    if is_dataclass(value):
        shared = SHARED_FIELDS if isinstance(value, Result) else ()
        return {it.name: _plain(getattr(value, it.name)) for it in stored_fields(value) if it.name not in shared}
    return value


def json_text(plain: dict[str, Any], indent: str = "") -> str:
    """A key a line and an array on one line, so that records read and diff well."""
    inner = indent + "  "
    lines = [
        f"{inner}{json.dumps(key)}: "
        + (json_text(value, inner) if isinstance(value, dict) and value else json.dumps(value, allow_nan=False))
        for key, value in plain.items()
    ]
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}" + ("" if indent else "\n")


def name_of(plain: Any) -> Hashable:
    return tuple(typed(level, str) for level in plain) if isinstance(plain, list) else str(typed(plain, str))


def typed(plain: Any, kind: Any) -> Any:
    """`plain` as a value of a number, text or array type. Raises `TypeError` if it is not one."""
    if kind in _ARRAYS:
        usual, cell, dtype = _ARRAYS[kind]
        cells = [value if type(value) is usual else typed(value, cell) for value in typed(plain, list)]
        return read_only(np.array(cells, dtype=dtype))
    if get_origin(kind) is Literal:
        return typed(plain, str)
    if type(None) in get_args(kind):
        return None if plain is None else typed(plain, get_args(kind)[0])
    if kind is float and (type(plain) is int or plain in ("inf", "-inf")):
        return float(plain)
    if type(plain) is not kind:
        raise TypeError(f"{type(plain).__name__} where {kind.__name__} belongs")
    return plain
