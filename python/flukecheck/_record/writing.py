"""A verdict as a record of the newest format."""

from typing import Any

import msgspec

from .._base.names import name_text
from .._verdict.verdict import Verdict
from . import format_2, methods
from .json_values import as_json, json_values


def recorded_values(verdict: Verdict) -> dict[str, Any]:
    values = json_values(verdict)
    values["evidence"]["each_candidate"] = list(verdict.evidence.each_candidate)
    if verdict.search.holdout is not None and isinstance(shortlist := verdict.search.holdout.shortlist, tuple):
        values["search"]["holdout"]["shortlist"] = as_json(list(map(name_text, shortlist)))
    names = {
        "excluded": list(map(name_text, verdict.excluded)),
        "proven_losers": list(map(name_text, verdict.proven_losers)),
        "candidate": None if verdict.candidate is None else name_text(verdict.candidate),
        "path_sharpes": [{"candidate": name_text(name), "sharpes": sharpes} for name, sharpes in verdict.path_sharpes],
    }
    return values | dict(as_json(names)) | {"format_version": 2, "method_revision": len(methods.CHANGES) + 1}


def record_of(verdict: Verdict) -> dict[str, Any]:
    """Passing through the format orders the keys, and fails on a live field that it has no place for."""
    return dict(msgspec.to_builtins(msgspec.convert(recorded_values(verdict), format_2.Record)))
