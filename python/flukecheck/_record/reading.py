"""A stored record of any format, checked, upgraded and made into a verdict."""

import json
import os
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, get_args

import msgspec
import numpy as np

from .._base.arrays import Flags, Floats, Integers, Words, read_only
from .._base.errors import ErrorCode, EvidenceError
from .._verdict.criteria import Criteria, Criterion
from .._verdict.digest import EvidenceDigest
from .._verdict.verdict import Verdict
from . import format_1, format_2
from .consistency import refuse_misshapen, unreadable
from .json_values import SHARED_FIELDS

Values = dict[str, Any]
Source = str | bytes | os.PathLike[str] | Values

_FORMATS = {1: format_1.Record, 2: format_2.Record}
_UPGRADES = [format_1.upgrade]
_ARRAYS: dict[Any, type] = {Floats: np.float64, Flags: np.bool_, Integers: np.int64, Words: object}


def read_record(record: Source) -> tuple[Values, Values]:
    """The record as it was stored, and in the newest format, from JSON text, a path or a dict."""
    try:
        is_text = isinstance(record, str) and record.lstrip("\ufeff \t\r\n").startswith("{")
        if isinstance(record, str | os.PathLike) and not is_text:
            record = Path(record).read_bytes()
        if isinstance(record, dict):
            record = json.dumps(record)
        # From bytes, the library reads any Unicode encoding, with or without a byte-order mark.
        content = record if isinstance(record, bytes | bytearray) else str(record).encode()
        stored = json.loads(content, object_pairs_hook=_without_repeats, parse_constant=_not_json)
        version = stored.get("format_version") if isinstance(stored, dict) else None
        if type(version) is not int or version < 1:
            raise ValueError("it has no format_version, so it is not a gate's record")
        if version in _FORMATS:
            msgspec.convert(stored, _FORMATS[version])
    except (OSError, ValueError, TypeError, RecursionError, msgspec.ValidationError) as error:
        raise unreadable(str(error)) from error
    if version not in _FORMATS:
        message = f"The record has format {version}, and this release reads up to {max(_FORMATS)}. Upgrade flukecheck."
        raise EvidenceError(ErrorCode.NEWER_FORMAT, message)
    upgraded = stored
    for upgrade in _UPGRADES[version - 1 :]:
        upgraded = upgrade(upgraded)
    return stored, upgraded


def _without_repeats(pairs: list[tuple[str, Any]]) -> Values:
    """With a key given twice, a person could read one value and a program the other."""
    if len(record := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return record


def _not_json(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


def verdict_of[V: Verdict](record: Values, kind: type[V], **more: Any) -> V:
    """A live field that the record does not hold takes its default."""
    shared = {name: _tuples(record[name]) for name in SHARED_FIELDS if name in record}
    shared["evaluated"] = _live(Flags, record["evaluated"], {})
    shared["lives"] = _live(Integers, record.get("lives"), {})
    digests = dict(record["evidence"])
    each_candidate = bytes.fromhex("".join(digests.pop("each_candidate", ())))
    ready = {
        "criteria": Criteria(_built(Criterion, criterion, {}, {}) for criterion in record["criteria"]),
        "evidence": EvidenceDigest(**digests, _each_candidate=each_candidate),
        "path_sharpes": _tuples([[it["candidate"], it["sharpes"]] for it in record["path_sharpes"]]),
    }
    if "sharpe_lower_bound" not in record:
        bounds = (record["familywise_test"] or {}).get("sharpe_lower_bound", [None] * len(record["candidates"]))
        ready["sharpe_lower_bound"] = _live(Floats, bounds, {})
    try:
        verdict: V = _built(kind, record, shared, ready | more)
    except ValueError as error:
        raise unreadable(str(error)) from error
    refuse_misshapen(verdict)
    return verdict


def _built(kind: Any, stored: Values, shared: Values, ready: Values) -> Any:
    ready = ready | {it.name: shared[it.name] for it in fields(kind) if it.name in shared}
    held = (it for it in fields(kind) if it.name in stored and it.name not in ready)
    return kind(**ready, **{it.name: _live(it.type, stored[it.name], shared) for it in held})


def _live(kind: Any, stored: Any, shared: Values) -> Any:
    """A value that its format has accepted, as the live type."""
    if stored is None:
        return None
    if array := next((it for it in _ARRAYS if kind in (it, it | None)), None):
        return read_only(np.array(stored, dtype=_ARRAYS[array]))
    if kind in (float, float | None):
        return float(stored)
    if kind is int:
        return int(stored)
    nested = next(filter(is_dataclass, (kind, *get_args(kind))), None)
    return _tuples(stored) if nested is None else _built(nested, stored, shared, {})


def _tuples(stored: Any) -> Any:
    return tuple(map(_tuples, stored)) if isinstance(stored, list) else stored
