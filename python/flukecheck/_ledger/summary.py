"""A ledger in words, from its searched rows alone."""

from collections import Counter

from .._base.names import counted
from .._base.page import Block, Page, Paragraph, Table
from .._base.text import number
from .._statistics.result import SHOWN
from .._verdict.ledger_mark import params_words
from .book import Book

_SEARCHES = {
    "steered": "A sampler chose trials from earlier results, so the search counts as steered.",
    "fixed": "One study drew every trial without regard to results, so the search counts as fixed.",
    None: "Nothing is known of how the trials were chosen, so the gate looks for signs of steering.",
}


def summary(name: str, book: Book) -> str:
    statuses, settings = Counter(it.status for it in book.trials), book.settings
    kinds = f" ({', '.join(f'{count:,} {status}' for status, count in statuses.items())})" if statuses else ""
    until = f"{'row ' * isinstance(settings.searched_until, int)}{settings.searched_until}"
    if settings.searched_until is None:
        holdout = "It has no holdout."
    else:
        holdout = f"The rows after {until} {'are sealed' if settings.opening is None else 'have been opened'}."
    if earlier := settings.openings - (settings.opening is not None):
        holdout += f" Holdouts opened before this one: {earlier:,}."
    options = ", ".join([*(f"{name}={value}" for name, value in settings.scalars.items()), *settings.series]) or "none"
    opening: list[Block] = [f"Ledger at {name}: {counted(len(book.trials), 'trial')}{kinds}."]
    opening += [Paragraph(f"{holdout} {_SEARCHES[book.search]} Options: {options}.")]
    ratio = "information ratio" if {"benchmark", "factors"} & settings.series.keys() else "Sharpe"
    best = sorted((it for it in book.trials if it.sharpe is not None), key=lambda it: -(it.sharpe or 0))[:SHOWN]
    rows = [[str(it.number), number(it.sharpe or 0.0), params_words(it.params)] for it in best]
    table: list[Block] = [
        "The best, on the rows that were searched when each was added:",
        Table([["trial", f"per-period {ratio}", "parameters"], *rows], (0, 2)),
    ]
    return str(Page([opening, table if rows else [], [f"Head: {book.head.link}"]]))
