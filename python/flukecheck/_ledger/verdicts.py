"""Verdicts on a ledger's trials, and the one look at its holdout."""

import json
from collections.abc import Collection, Hashable
from dataclasses import asdict, replace
from itertools import compress

import numpy as np

from .._base.errors import ErrorCode, EvidenceError
from .._core import digest_of_bytes
from .._gate import GateResult, gate
from .._panel.panel import evidence_of
from .._panel.scrutiny import refuse_impostors
from .._verdict.holdout import Shortlist
from .._verdict.ledger_mark import LedgerMark
from .._verdict.policy import Policy
from .._verdict.search import Declared
from .book import Book
from .entries import Opening
from .settings import read_settings
from .store import Store

# These follow from the dates, the arguments or the machine, and so say nothing of the sealed returns.
_SHOW_NOTHING = (
    ErrorCode.INTERRUPTED,
    ErrorCode.INVALID_PARAMETER,
    ErrorCode.LIMIT_EXCEEDED,
    ErrorCode.MISALIGNED,
    ErrorCode.MISSING_BASELINE,
    ErrorCode.OUT_OF_MEMORY,
    ErrorCode.TOO_FEW_RESAMPLES,
    ErrorCode.TOO_FEW_ROWS,
    ErrorCode.UNKNOWN_CANDIDATE,
)
_NEXT = (
    "To test again, wait for new dates and call start_holdout, after which the rows that were seen count as searched."
)


def searched_verdict(
    book: Book,
    policy: Policy,
    candidate: Hashable | None,
    unseen_trials: int,
    search: Declared | None,
    threads: int | None,
) -> GateResult:
    if search == "fixed" and book.search == "steered":
        message = "The ledger holds trials that a sampler chose from earlier results, so its search was not fixed."
        raise EvidenceError(ErrorCode.INVALID_PARAMETER, f"{message} Leave out search=, or use confirm.")
    # A trial with no returns in the panel is one that was run and not seen.
    unseen = unseen_trials + len(book.trials) - len(book.returns.names)
    result = gate(
        book.panel(threads),
        policy,
        candidate=candidate,
        unseen_trials=unseen,
        search=search or book.search,
        threads=threads,
    )
    return _marked(result, book)


def _marked(result: GateResult, book: Book) -> GateResult:
    mark = LedgerMark(
        head=book.head.link,
        entries=book.head.entries,
        trials=len(book.trials),
        without_returns=tuple(sorted({*range(len(book.trials))} - {*book.returns.names})),
        earlier_holdouts=book.settings.openings,
        subject_params=book.trials[int(str(result.candidates[result.subject]))].params,
    )
    return replace(result, ledger=mark)


def holdout_verdict(
    store: Store, book: Book, policy: Policy, shortlist: Shortlist, candidate: Hashable | None, threads: int | None
) -> GateResult:
    """Nothing is shown until the look is on record, so of two at once only one is ever seen."""
    settings = book.settings
    if settings.searched_until is None:
        message = "This ledger has no holdout, since it was made without searched_until. Start one with start_holdout."
        raise EvidenceError(ErrorCode.INVALID_PARAMETER, message)
    if settings.opening is None:
        # Whatever the searched rows can show to be wrong is refused before it could cost the holdout.
        refuse_impostors(*evidence_of(book.searched().panel(threads), threads), policy.min_active_periods)
    book = _with_sealed_rows(book, [candidate, *(shortlist if isinstance(shortlist, Collection) else ())])
    outcome: GateResult | EvidenceError
    try:
        until, panel = settings.searched_until, book.panel(threads)
        outcome = _marked(
            gate(panel, policy, candidate=candidate, searched_until=until, shortlist=shortlist, threads=threads), book
        )
    except EvidenceError as error:
        if error.code in _SHOW_NOTHING and settings.opening is None:
            raise
        outcome = error
    opening = _opening(book, outcome)
    with store.writing() as writer:
        now = read_settings(writer)
        is_first = now.opening is None and now.splits == settings.splits
        if is_first:
            writer.append(opening)
    if is_first and isinstance(outcome, EvidenceError):
        raise outcome.reworded(after=f"That refusal rests on the sealed rows, so the holdout is spent. {_NEXT}")
    if is_first and isinstance(outcome, GateResult):
        return outcome
    if now.opening is not None and now.opening.record is not None and now.opening.request == opening.request:
        return GateResult.from_json(now.opening.record)
    raise EvidenceError(
        ErrorCode.HOLDOUT_SPENT,
        "This holdout has been opened, with other candidates, rows or policy. A second look is steered by the first, "
        f"so luck would pass. The verdict that it gave is in confirmations(). {_NEXT}",
    )


def _with_sealed_rows(book: Book, named: list[Hashable]) -> Book:
    """Without the trials that stop before the holdout, which could not be judged on it."""
    table = book.returns
    goes_on = np.atleast_1d(~np.isnan(table.values[book.settings.searched_rows(table) :]).all(axis=0))
    stopped = {str(name) for name, flag in zip(table.names, goes_on, strict=True) if not flag}
    if (lacking := stopped & set(map(str, named))) or not goes_on.any():
        who = f"Trial {min(lacking)} has no" if lacking else "No trial has a"
        raise EvidenceError(
            ErrorCode.TOO_FEW_ROWS, f"{who} row after searched_until. Add it again with its later dates."
        )
    if not stopped:
        return book
    return book._replace(
        returns=table._replace(values=table.values[:, goes_on], names=tuple(compress(table.names, goes_on)))
    )


def _opening(book: Book, outcome: GateResult | EvidenceError) -> Opening:
    last_seen = book.returns.last_bound
    if isinstance(outcome, EvidenceError):
        return Opening(request="", last_seen=last_seen, refusal=str(outcome))
    # A trial's last link changes when it gains rows.
    links = [book.links[int(str(name))] for name in outcome.candidates]
    subject = outcome.subject if len(links) > 1 and outcome.candidate is not None else None
    request = digest_of_bytes(json.dumps([links, last_seen, subject, asdict(outcome.policy)]).encode())
    return Opening(request=request, last_seen=last_seen, record=outcome.to_json())
