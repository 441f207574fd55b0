"""The printed verdict: the answer, against what, why, what to do next, and then the table."""

from .._base.page import Block, Item, Page, Paragraph, Table, titled
from .._statistics.pbo import block_notes
from .._statistics.result import SHOWN
from . import wording
from .advice import next_steps
from .criteria import Criterion
from .outlook_wording import cluster_rows, clusters_heading, expectation
from .verdict import Verdict


def verdict_page(result: Verdict) -> Page:
    rows, shown = wording.strongest_rows(result, SHOWN), min(SHOWN, len(result.ranking))
    which = "Candidates" if shown == len(result.candidates) else f"The strongest {shown}"
    key = " ".join([*wording.column_meanings(result, rows[0]), wording.order_sentence(result, SHOWN)])
    routine = block_notes(result.observations, result.policy.blocks)
    sections: list[list[Block]] = [
        [
            f"{'PASS' if result.passed else 'FAIL'}: {wording.finding(result)}",
            Paragraph(wording.meaning(result)),
            Paragraph(wording.basis(result)),
        ],
        titled(f"Why: {wording.criteria_heading(result)}.", map(_criterion, result.criteria)),
        titled("What was taken into account:", map(Item, wording.findings(result))),
        titled("What to expect:", [Item(expectation(result))]),
        titled("What to do next:", map(Item, next_steps(result))),
        titled(clusters_heading(result, SHOWN), [Table(cluster_rows(result, SHOWN))]),
        [which + (", those that clear first and then by DSR:" if shown > 1 else ":"), Table(rows), Paragraph(key)],
    ]
    return Page(sections, [note for note in result.notes if note not in routine])


def _criterion(criterion: Criterion) -> Item:
    outcome = "Met" if criterion.passed else "NOT MET"
    return Item(f"{outcome}: {wording.criterion_figures(criterion)}. {wording.criterion_sentence(criterion)}")
