"""Checks a record against the data, by computing the verdict again."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

from . import _core
from ._base.errors import EvidenceError
from ._base.exports import public
from ._base.names import label, listing
from ._base.page import Item, Page
from ._files.reading import READING_OPTIONS
from ._gate import GateResult, gate, judge
from ._load import load_panel
from ._panel.panel import Panel, evidence_of
from ._record import methods
from ._record.consistency import contradictions
from ._record.reading import Source, read_record, verdict_of
from ._record.writing import recorded_values
from ._verdict.digest import digest_of
from ._verdict.search import Search

# These describe the software or are wording, which a release may change. The evidence is compared first, by itself.
_NOT_COMPARED = ("package_version", "method_revision", "notes", "missing", "evidence", "ledger")
LEDGER_REMARK = "The record is from a ledger. Only that ledger's own verify can check its head and its count of trials."
_READ_DIFFERENTLY = (
    "The record's release misread some files: price bars, -99.99 for a missing value, named time zones, years of two "
    "digits and periods in Parquet. If this is such a file, it may be the same one, now read rightly."
)
_PARTS = {
    "values": "the returns",
    "candidates": "the candidates' names",
    "dates": "the dates",
    "risk_free": "the risk-free return",
    "benchmark": "the benchmark",
    "factors": "the factors",
}


@public
@dataclass(frozen=True, repr=False)
class Verification:
    """Whether a record was reproduced. `bool(verification)` says the same.

    Attributes:
        reproduced: The data is the record's, and every result came out again with the same bits.
        data_matches: The digest of the data is the record's.
        differences: What differs: parts of the data or, if that matches, results by their field names.
        remarks: What differs but does not count, such as the package version, and what a method changed.
        method_changed: The data matches, and every difference is one that a later change of method explains.
        not_recomputed: The fields that were taken from the record on trust, which are those of a search's reruns.
    """

    reproduced: bool
    data_matches: bool
    differences: tuple[str, ...]
    remarks: tuple[str, ...] = ()
    method_changed: bool = False
    not_recomputed: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.reproduced

    def __repr__(self) -> str:
        if self.reproduced and self.not_recomputed:
            opening = "REPRODUCED: this data gives the record's results, if its reruns are taken on trust."
        elif self.reproduced:
            opening = "REPRODUCED: this data, under the record's policy, gives the record's results bit for bit."
        elif self.method_changed:
            opening = "METHOD CHANGED: the data matches the record. These results differ because the method is newer."
        elif self.data_matches:
            opening = "DIFFERENT: the data is the record's, but the results or options are not."
        else:
            opening = "DIFFERENT: this is not the data that the record describes."
        return str(Page([[opening, *map(Item, self.differences)]], self.remarks))


def verify(record: Source, returns: object, *, threads: int | None = None, **panel_options: Any) -> Verification:
    """Does this data, under the record's policy and arguments, give the record's verdict?

    A record is what `GateResult.to_json` writes. The verdict is computed again from the data, and compared bit for bit.

    A digest is not a signature: this shows that a record and some data agree, not who made either, or when.

    Args:
        record: JSON text, a path, or a parsed record.
        returns: A `Panel`, which must have been made with the record's options; or a path or anything that `Panel`
            accepts, to which they are applied.
        panel_options: Further options of `read_panel`. A risk-free series, a benchmark or factors must be given again.

    Raises:
        EvidenceError: The record or the data cannot be read, or the record has a newer format.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> returns[:, 7] += 0.002
        >>> record = fc.gate(returns).to_json()
        >>> fc.verify(record, returns).reproduced, fc.verify(record, returns[1:]).reproduced
        (True, False)
    """
    _, recorded = read_record(record)
    claimed = verdict_of(recorded, GateResult)
    stored_options = {} if isinstance(returns, Panel) else claimed.panel_options
    panel = load_panel(returns, threads, **(stored_options | panel_options))
    revision = recorded["method_revision"]
    later_changes = methods.CHANGES[revision - 1 :]
    if differences := tuple(_data_differences(claimed, panel, revision, threads)):
        is_reread = revision <= methods.UNCOMPOUNDED_REVISION and isinstance(returns, str | PathLike)
        return Verification(False, False, differences, (_READ_DIFFERENTLY,) if is_reread else ())
    try:
        fresh = _judged_again(claimed, panel, threads)
    except EvidenceError as error:
        causes = tuple(f"What changed: {it.description}" for it in later_changes if error.code in it.refusals)
        by_method = bool(causes) and not any(contradictions(claimed))
        return Verification(False, True, (f"The gate now refuses to give a verdict. {error}",), causes, by_method)

    held = {name: value for name, value in recorded.items() if name not in _NOT_COMPARED}
    recomputed = recorded_values(fresh)
    # The caller may say how another copy of the file is laid out.
    recomputed["panel_options"] |= {name: it for name, it in stored_options.items() if name in READING_OPTIONS}
    recomputed["search"]["is_order_known"] = claimed.search.is_order_known
    differences = tuple(_differences("", held, recomputed))
    faults = tuple(f"The record contradicts itself: {fault}." for fault in contradictions(claimed))
    remarks = [f"Only in the record's notes: {note}" for note in claimed.notes if note not in fresh.notes]
    remarks += [f"Not in the record's notes: {note}" for note in fresh.notes if note not in claimed.notes]
    if claimed.package_version != _core.VERSION:
        remarks.append(f"The record is from flukecheck {claimed.package_version}, and this is {_core.VERSION}.")

    remarks += [LEDGER_REMARK] * (claimed.ledger is not None)
    trusted = () if claimed.search.reruns is None else ("search.reruns.null_winners", "search.reruns.prices_digest")
    if trusted:
        remarks.append(
            "The reruns cannot be recomputed from returns, since they need the search and its prices. To check them, "
            "call gate_search again and compare the two records."
        )

    changes = [it for it in later_changes if it.touches(fresh)]
    altered = {name for change in changes for name in change.fields}
    by_method = bool(differences) and not faults and all(re.split(r"\W", it)[0] in altered for it in differences)
    if by_method:
        remarks += [f"What changed: {change.description}" for change in changes]
        remarks.append("Every other result was reproduced. Only the record's own release can confirm those listed.")
    return Verification(not differences + faults, True, differences + faults, tuple(remarks), by_method, trusted)


def _judged_again(claimed: GateResult, panel: Panel, threads: int | None) -> GateResult:
    search, holdout, paths = claimed.search, claimed.search.holdout, dict(claimed.path_sharpes)
    if search.reruns is not None:
        return judge(
            panel, evidence_of(panel, threads)[1], claimed.policy, Search(reruns=search.reruns), claimed.candidate
        )
    return gate(
        panel,
        claimed.policy,
        candidate=claimed.candidate,
        unseen_trials=claimed.unseen_trials,
        path_sharpes=paths,
        search=search.declared,
        searched_until=None if holdout is None else holdout.searched_until,
        shortlist=1 if holdout is None else holdout.shortlist,
        threads=threads,
    )


def _data_differences(claimed: GateResult, panel: Panel, revision: int, threads: int | None) -> Iterator[str]:
    recorded, evidence = claimed.evidence, evidence_of(panel, threads)[1]
    as_digested = panel._contents.baselines.uncompounded if revision <= methods.UNCOMPOUNDED_REVISION else {}
    given = digest_of(panel, evidence.candidate_digests() if recorded.each_candidate else b"", as_digested)
    if not recorded.each_candidate:
        given = replace(given, values=evidence.format_1_digest())
    for part, title in _PARTS.items():
        before, now = getattr(recorded, part), getattr(given, part)
        if now is None and before is not None:
            yield f"The record was made with {title}, and none is given here."
        elif before is None and now is not None:
            yield f"The record was made without {title}."
        elif before != now and part == "values" and len(recorded.each_candidate) == len(panel.candidates):
            pairs = zip(panel.candidates, recorded.each_candidate, given.each_candidate, strict=True)
            yield f"The digest of the returns differs, for {listing([name for name, old, new in pairs if old != new])}."
        elif before != now:
            yield f"The digest of {title} differs."


def _differences(path: str, recorded: Any, fresh: Any) -> Iterator[str]:
    """A line for each field that the record holds and that differs, showing the first value in it that does."""
    # Format 1 wrote a large seed as a number.
    if recorded == fresh or (type(recorded) is int and str(recorded) == fresh):
        return
    if isinstance(recorded, dict) and isinstance(fresh, dict):
        for name, value in recorded.items():
            yield from _differences(f"{path}.{label(name)}".lstrip("."), value, fresh.get(name, "nothing"))
    elif isinstance(recorded, list) and isinstance(fresh, list) and len(recorded) == len(fresh):
        for at, (before, now) in enumerate(zip(recorded, fresh, strict=True)):
            if before != now and (lines := list(_differences(f"{path}[{at}]", before, now))):
                yield from lines
                return
    else:
        yield f"{path}: recorded {recorded!r:.60}, recomputed {fresh!r:.60}."
