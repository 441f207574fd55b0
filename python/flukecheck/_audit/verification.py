"""Checks a record against the data, by computing the verdict again."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .. import _core
from .._arguments import optional_whole
from .._errors import EvidenceError
from .._files import load_panel
from .._gate import gate
from .._names import label
from .._panel import Panel, as_panel
from .._results.verdict import EvidenceDigest
from .._text.layout import page, wrapped
from .digest import digest_of
from .record import Record, read_record, record_of, result_of

# These describe the software and the form in which the data came, not the evidence or the results.
_NOT_COMPARED = ("package_version", "notes", "panel_options")
_PARTS = {
    "values": "the returns",
    "candidates": "the candidates' names",
    "dates": "the dates",
    "risk_free": "the risk-free return",
    "benchmark": "the benchmark",
}


@dataclass(frozen=True, repr=False)
class Verification:
    """Whether a record was reproduced. `bool(verification)` says the same.

    Attributes:
        reproduced: The data is the record's, and every result came out again with the same bits.
        data_matches: The digest of the data is the record's.
        differences: What differs: parts of the data or, if that matches, results by their field names.
        remarks: What differs but does not count: the package version, and notes on the form of the input.
    """

    reproduced: bool
    data_matches: bool
    differences: tuple[str, ...]
    remarks: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.reproduced

    def __repr__(self) -> str:
        if self.reproduced:
            opening = "REPRODUCED: this data, under the record's policy, gives the record's results bit for bit."
        elif self.data_matches:
            opening = "DIFFERENT: the data is the record's, but the results are not."
        else:
            opening = "DIFFERENT: this is not the data that the record describes."
        return page([[opening, *(line for it in self.differences for line in wrapped(it, "  - "))]], self.remarks)


def verify(
    record: str | bytes | os.PathLike[str] | Record,
    returns: object,
    *,
    threads: int | None = None,
    **panel_options: Any,
) -> Verification:
    """Does this data, under the record's policy and arguments, give the record's verdict?

    A digest is not a signature: this shows that a record and some data agree, not who made either, or when.

    Args:
        record: JSON text, a path, or a parsed record.
        returns: A `Panel`, which is taken as it is; or a path or anything that `Panel` accepts, to which the record's
            scalar panel options are applied.
        panel_options: Further options of `read_panel`. A risk-free series or a benchmark must be given again.

    Raises:
        EvidenceError: The record or the data cannot be read, or the record has a newer format.
    """
    recorded = read_record(record)
    claimed = result_of(recorded)
    stored = {} if isinstance(returns, Panel) else claimed.panel_options
    panel, survey = as_panel(load_panel(returns, **(stored | panel_options)), optional_whole("threads", threads))
    if differences := tuple(_data_differences(claimed.evidence, digest_of(panel, survey))):
        return Verification(False, False, differences)
    try:
        fresh = gate(
            panel,
            claimed.policy,
            candidate=claimed.candidate,
            unseen_trials=claimed.unseen_trials,
            path_sharpes=dict(claimed.path_sharpes),
            threads=threads,
        )
    except EvidenceError as error:
        return Verification(False, True, (f"The gate now refuses to give a verdict. {error}",))

    before, now = ({name: it[name] for name in it if name not in _NOT_COMPARED} for it in (recorded, record_of(fresh)))
    # Why a diagnostic is missing is wording, which a release may change.
    before["missing"], now["missing"] = sorted(before["missing"]), sorted(now["missing"])
    differences = tuple(_result_differences("", before, now))
    remarks = [f"Only in the record's notes: {note}" for note in claimed.notes if note not in fresh.notes]
    remarks += [f"Not in the record's notes: {note}" for note in fresh.notes if note not in claimed.notes]
    if claimed.package_version != _core.VERSION:
        remarks.append(f"The record is from flukecheck {claimed.package_version}, and this is {_core.VERSION}.")
    return Verification(not differences, True, differences, tuple(remarks))


def _data_differences(recorded: EvidenceDigest, given: EvidenceDigest) -> Iterator[str]:
    for part, title in _PARTS.items():
        before, now = getattr(recorded, part), getattr(given, part)
        if now is None and before is not None:
            yield f"The record was made with {title}, and none is given here."
        elif before is None and now is not None:
            yield f"The record was made without {title}."
        elif before != now:
            yield f"The digest of {title} differs."


def _result_differences(path: str, recorded: Any, fresh: Any) -> Iterator[str]:
    """One line for each field that differs, showing the first value in it that does."""
    if isinstance(recorded, dict) and isinstance(fresh, dict):
        for name in fresh | recorded:
            field = f"{path}.{label(name)}" if path else label(name)
            yield from _result_differences(field, recorded.get(name, "absent"), fresh.get(name, "absent"))
    elif recorded == fresh:
        return
    elif isinstance(recorded, list) and isinstance(fresh, list) and len(recorded) == len(fresh):
        at = next(at for at, (before, now) in enumerate(zip(recorded, fresh, strict=True)) if before != now)
        yield from _result_differences(f"{path}[{at}]", recorded[at], fresh[at])
    else:
        yield f"{path}: recorded {recorded!r:.60}, recomputed {fresh!r:.60}."
