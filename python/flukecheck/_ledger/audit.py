"""Whether a ledger is whole, and whether it gives a record."""

from dataclasses import dataclass, replace

from .._base.errors import ErrorCode, EvidenceError
from .._base.names import counted
from .._base.page import Page, Paragraph
from .._gate import GateResult
from .._record.reading import Source, read_record, verdict_of
from .._verify import LEDGER_REMARK, Verification, verify
from .book import checked_entries, read_book
from .entries import Opening
from .store import Reader, Store


@dataclass(frozen=True, repr=False)
class _Chain(Verification):
    def __repr__(self) -> str:
        lines = self.remarks if self.reproduced else self.differences
        return str(Page([[Paragraph(f"{'WHOLE' if self.reproduced else 'BROKEN'}: {' '.join(lines)}")]]))


def verified(store: Store, record: Source | None, threads: int | None) -> Verification:
    try:
        with store.reading() as reader:
            links, openings = [], []
            for entry, content in checked_entries(reader):
                links.append(entry.link)
                openings += [content] if isinstance(content, Opening) else []
            if record is not None:
                return _reproduced(reader, record, links, openings, threads)
            size = counted(reader.head.trials, "trial")
            return _Chain(True, True, (), (f"The chain holds {size}, and its head is {reader.head.link}.",))
    except EvidenceError as error:
        if error.code != ErrorCode.DAMAGED_LEDGER:
            raise
        return _Chain(False, False, (str(error),))


def _reproduced(
    reader: Reader, record: Source, links: list[str], openings: list[Opening], threads: int | None
) -> Verification:
    stored, upgraded = read_record(record)
    claimed = verdict_of(upgraded, GateResult)
    if (mark := claimed.ledger) is None:
        return Verification(False, False, ("The record is not from a ledger.",))
    if links[mark.entries - 1 : mark.entries] != [mark.head]:
        cause = "has been cut off before it" if len(links) < mark.entries else "is another one, or has been rewritten"
        return _Chain(False, False, (f"The record's head is not in this ledger, which {cause}.",))
    # Otherwise a made-up record could have the sealed rows computed, and read them from the differences.
    is_holdout = claimed.search.holdout is not None
    if is_holdout and not any(it.record and read_record(it.record)[0] == stored for it in openings):
        return Verification(False, False, ("The ledger has no such verdict on a holdout.",))
    book = read_book(reader, mark.without_returns, not is_holdout, mark.entries)
    found = verify(stored, book.panel(threads), threads=threads)
    agreements = {
        "trials": mark.trials == len(book.trials)
        and (is_holdout or claimed.unseen_trials >= len(mark.without_returns)),
        "earlier holdouts": mark.earlier_holdouts == book.settings.openings,
        "search": is_holdout or book.search != "steered" or claimed.search.declared == "steered",
        "parameters": mark.subject_params
        in (it.params for it in book.trials if str(it.number) == claimed.candidates[claimed.subject]),
    }
    faults = tuple(
        f"The record differs from the ledger in its {name}." for name, agrees in agreements.items() if not agrees
    )
    return replace(
        found,
        reproduced=found.reproduced and not faults,
        differences=found.differences + faults,
        method_changed=found.method_changed and not faults,
        remarks=tuple(it for it in found.remarks if it != LEDGER_REMARK),
    )
