"""Results as JSON. Infinity is "inf" or "-inf", and a value not evaluated is null."""

import json
import math
from dataclasses import fields, is_dataclass
from types import NoneType
from typing import Any

import msgspec
import numpy as np

from .._base.names import name_text
from .._statistics.result import Result

# Inside a gate's record, the diagnostics do not repeat these.
SHARED_FIELDS = tuple(field.name for field in fields(Result))
# Other readers of JSON round a larger one (RFC 8259, section 6), so it is written as text. Only a seed can be.
_MAX_EXACT_INTEGER = 2**53 - 1


def json_values(result: Result) -> dict[str, Any]:
    shared = {name: getattr(result, name) for name in SHARED_FIELDS}
    names = {field: list(map(name_text, shared[field])) for field in ("candidates", "factors")}
    return dict(as_json(shared | names) | as_json(result))


def as_json(value: Any) -> Any:
    if isinstance(value, float):
        if math.isnan(value):
            return None
        return value if math.isfinite(value) else str(value)
    if type(value) is int and value > _MAX_EXACT_INTEGER:
        return str(value)
    if isinstance(value, np.ndarray):
        return as_json(value.tolist()) if value.dtype.kind == "f" and not np.isfinite(value).all() else value.tolist()
    if isinstance(value, list | tuple):
        return list(map(as_json, value))
    if isinstance(value, dict):
        return {name: as_json(it) for name, it in value.items()}
    if is_dataclass(value):
        shared = SHARED_FIELDS if isinstance(value, Result) else ()
        stored = (it.name for it in fields(value) if it.metadata.get("stored", True) and it.name not in shared)
        return {name: as_json(getattr(value, name)) for name in stored}
    return value


def json_text(values: dict[str, Any], indent: str = "") -> str:
    """A key a line and an array on one line, so that records read and diff well."""
    inner = indent + "  "
    lines = [
        f"{inner}{json.dumps(key)}: "
        + (json_text(value, inner) if isinstance(value, dict) and value else _one_line(value))
        for key, value in values.items()
    ]
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}" + ("" if indent else "\n")


def _one_line(value: Any) -> str:
    """msgspec writes floats much faster, but only `json` escapes every letter that is not ASCII."""
    if isinstance(value, list) and value and set(map(type, value)) <= {float, NoneType}:
        return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
    return json.dumps(value, allow_nan=False)
