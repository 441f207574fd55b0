"""The audit record of a verdict: writing it, and reading it back."""

import json
import os
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from .._errors import EvidenceError
from .._names import label
from .._policy import Policy
from .._results.diagnostics import (
    ClusterResult,
    DeflatedSharpeResult,
    FamilywiseResult,
    MinTrackRecordResult,
    PboResult,
)
from .._results.verdict import Criteria, Criterion, EvidenceDigest, GateResult
from .._text.verdict import gate as describe
from .plain import SHARED_FIELDS, json_text, name_of, plain_result, stored_fields, typed

FORMAT_VERSION = 1

Record = dict[str, Any]
T = TypeVar("T")

_DIAGNOSTICS = {
    "deflated_sharpe": DeflatedSharpeResult,
    "min_track_record": MinTrackRecordResult,
    "cluster_trials": ClusterResult,
    "pbo": PboResult,
    "familywise_test": FamilywiseResult,
}


def record_of(result: GateResult) -> Record:
    plain = plain_result(result)
    first = {name: plain[name] for name in ("package_version", "passed", "criteria", "policy", "evidence", "notes")}
    return {"format_version": FORMAT_VERSION} | first | plain


def record_text(result: GateResult) -> str:
    return json_text(record_of(result))


def read_record(record: str | bytes | os.PathLike[str] | Record) -> Record:
    """A record of a known format, from JSON text, a path or a dict."""
    try:
        if isinstance(record, os.PathLike) or (
            isinstance(record, str) and not record.lstrip("\ufeff \t\r\n").startswith("{")
        ):
            record = Path(record).read_bytes()
        if isinstance(record, dict):
            record = json.dumps(record)
        # From bytes, the library reads any Unicode encoding, with or without a byte-order mark.
        plain = json.loads(record.encode() if isinstance(record, str) else record, object_pairs_hook=_without_repeats)
    except (OSError, ValueError, TypeError, RecursionError) as error:
        raise _unreadable(str(error)) from error
    version = plain.get("format_version") if isinstance(plain, dict) else None
    if type(version) is not int or version < 1:
        raise _unreadable("it has no format_version, so it is not a gate's record")
    if version > FORMAT_VERSION:
        message = (
            f"The record has format {version}, and this flukecheck reads up to {FORMAT_VERSION}. Upgrade flukecheck."
        )
        raise EvidenceError("newer_format", message)
    return dict(plain)


def _without_repeats(pairs: list[tuple[str, Any]]) -> Record:
    """With a key given twice, a person could read one value and a program the other."""
    if len(record := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return record


def _unreadable(reason: str) -> EvidenceError:
    return EvidenceError("unreadable_record", f"Cannot read the record: {label(reason)[:300].rstrip('.')}.")


def result_of(record: Record) -> GateResult:
    try:
        result = _gate_result(record)
        # Whatever loads must also give its table and print.
        diagnostics = [it for name in _DIAGNOSTICS if name != "pbo" and (it := getattr(result, name)) is not None]
        if any(
            len(column) != len(result.candidates) for it in (result, *diagnostics) for column in it._columns().values()
        ):
            raise ValueError("its arrays do not all have a value for each candidate")
        describe(result)
    except KeyError as error:
        raise _unreadable(f"{error} is missing or unknown") from error
    except (TypeError, ValueError, LookupError, AttributeError, OverflowError) as error:
        raise _unreadable(str(error)) from error
    return result


def _built(kind: Callable[..., T], plain: Record, **ready: Any) -> T:
    """A dataclass from `ready` values, and from `plain` ones for its other fields."""
    for field in stored_fields(kind):
        if field.name not in ready:
            try:
                ready[field.name] = typed(plain[field.name], field.type)
            except TypeError as error:
                raise ValueError(f"{field.name} holds {error}") from error
    return kind(**ready)


def _gate_result(record: Record) -> GateResult:
    shared = {
        "candidates": tuple(map(name_of, typed(record["candidates"], list))),
        "notes": tuple(typed(note, str) for note in typed(record["notes"], list)),
    }
    types = {field.name: field.type for field in fields(GateResult)}
    shared |= {name: typed(record[name], types[name]) for name in SHARED_FIELDS if name not in shared}
    return _built(
        GateResult,
        record,
        **shared,
        **{
            name: None if record[name] is None else _built(kind, record[name], **shared)
            for name, kind in _DIAGNOSTICS.items()
        },
        criteria=Criteria(_built(Criterion, criterion) for criterion in record["criteria"]),
        policy=_built(Policy, record["policy"]),
        evidence=_built(EvidenceDigest, record["evidence"]),
        candidate=None if record["candidate"] is None else name_of(record["candidate"]),
        path_sharpes=tuple(
            (name_of(paths["candidate"]), tuple(typed(sharpe, float) for sharpe in paths["sharpes"]))
            for paths in record["path_sharpes"]
        ),
        panel_options=typed(record["panel_options"], dict),
        missing={name: typed(reason, str) for name, reason in record["missing"].items()},
    )
