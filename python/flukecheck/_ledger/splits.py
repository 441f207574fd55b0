"""Where a holdout may start."""

from .._base.arguments import invalid
from .._base.errors import ErrorCode, EvidenceError
from .._panel.options import Bound, as_bound
from .._panel.series import Target
from .._panel.window import rows_up_to
from .book import read_book
from .entries import Split
from .store import Reader


def as_split(given: Bound) -> str | int | None:
    """A date as text, or a row number. It is checked now, since a ledger keeps it for good."""
    if given is None:
        return None
    until = as_bound("searched_until", given)
    if isinstance(until, str):
        rows_up_to(Target.of_any_rows(False).table, until)
    elif until < 0:
        raise invalid("searched_until", given, "a date, or a row number from 0")
    return until


def next_split(reader: Reader, until: str | int | None) -> Split:
    """It cannot be before any row that the search or a verdict has seen."""
    book = read_book(reader, is_sealed=False)
    table, opening = book.returns, book.settings.opening
    seen = book.settings.searched_until if opening is None else opening.last_seen
    if seen is None and table.names:
        seen = table.last_bound
    if until is None:
        if seen is None or seen == book.settings.searched_until:
            message = (
                "No holdout has been opened since the last one began, so give the searched_until to move it on to."
            )
            raise EvidenceError(ErrorCode.INVALID_PARAMETER, message)
        until = seen
    if seen is not None and table.names:
        if isinstance(until, int) != (table.times is None):
            raise invalid("searched_until", until, "a row number" if table.times is None else "a date")
        if rows_up_to(table, until) < rows_up_to(table, seen):
            message = f"The rows up to {seen} have been seen, so a holdout must start after them."
            raise EvidenceError(ErrorCode.HOLDOUT_SPENT, message)
    return Split(searched_until=until, trials_before=book.head.trials)
