"""The results of many sweeps."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from .._base.errors import EvidenceError
from .._base.exports import public
from .._base.names import counted, label
from .._base.page import Block, Item, Page, Paragraph, Table, titled
from .._base.tabular import Columns, Tabular
from .._base.text import number, number_against_limit
from .._gate import GateResult

_SHOWN = 20


@public
@dataclass(frozen=True)
class NotEvaluated:
    """In place of a verdict, why a sweep has none."""

    error: EvidenceError
    passed: Literal[False] = False

    def __bool__(self) -> bool:
        return False

    def __str__(self) -> str:
        return f"NOT EVALUATED: {self.error}"


Outcome = GateResult | NotEvaluated

_SUMMARY_TYPES: dict[str, type] = {
    "verdict": object,
    "passed": bool,
    "candidate": object,
    "sharpe": float,
    "annual_sharpe": float,
    "dsr": float,
    "familywise_p": float,
    "pbo": float,
    "clearing": float,
    "effective_trials": float,
    "raw_trials": float,
    "observations": float,
    "search": object,
    "error_code": object,
    "error": object,
}


def _summary(outcome: Outcome) -> dict[str, Any]:
    if isinstance(outcome, NotEvaluated):
        return {"verdict": "error", "passed": False, "error_code": str(outcome.error.code), "error": str(outcome.error)}
    deflated, test, at = outcome.deflated_sharpe, outcome.familywise_test, outcome.subject
    return {
        "verdict": "pass" if outcome.passed else "fail",
        "passed": outcome.passed,
        "candidate": label(outcome.candidates[at]),
        "sharpe": deflated.sharpe[at],
        "annual_sharpe": deflated.annual_sharpe[at],
        "dsr": deflated.dsr[at],
        "familywise_p": None if test is None else test.p_value[at],
        "pbo": None if outcome.pbo is None else outcome.pbo.pbo,
        "clearing": np.count_nonzero(outcome.clears),
        "effective_trials": deflated.effective_trials,
        "raw_trials": deflated.raw_trials,
        "observations": outcome.observations,
        "search": outcome.search.treated_as,
    }


@public
class BatchResult(Tabular, Mapping[Hashable, Outcome]):
    """A result for each sweep, by name and in the order given. Its table has a row for each sweep.

    `bool(batch)` says whether there are sweeps and all of them passed.
    """

    def __init__(self, outcomes: Mapping[Hashable, Outcome]) -> None:
        self._outcomes = dict(outcomes)

    def __getitem__(self, name: Hashable) -> Outcome:
        return self._outcomes[name]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._outcomes)

    def __len__(self) -> int:
        return len(self._outcomes)

    def __bool__(self) -> bool:
        return len(self) > 0 and all(self.values())

    def _index(self) -> tuple[str, Sequence[Hashable]]:
        return "sweep", list(self)

    def _columns(self) -> Columns:
        rows = list(map(_summary, self.values()))
        return {name: np.array([row.get(name) for row in rows], dtype=kind) for name, kind in _SUMMARY_TYPES.items()}

    def summary(self, most: int | None = None) -> str:
        """The verdicts, passes first, and then the errors: all of them, or the first `most` of each."""
        return str(self._page(most))

    def _page(self, most: int | None = _SHOWN) -> Page:
        verdicts = [(name, it) for name, it in self.items() if isinstance(it, GateResult)]
        verdicts.sort(key=lambda named: not named[1].passed)
        errors = [f"{label(name)}: {it.error}" for name, it in self.items() if it.error is not None]
        passes = sum(it.passed for it in self.values())
        tally = f"{passes:,} passed, {len(verdicts) - passes:,} failed, {len(errors):,} not evaluated"
        opening: list[Block] = [f"{counted(len(self), 'sweep')}: {tally}."]
        if passes and len(verdicts) > 1:
            opening += [
                Paragraph(
                    "Each sweep is judged alone, so up to one in twenty with no skill can pass. To choose among "
                    "sweeps on the same dates, join them (Panel.join) and gate them as one."
                )
            ]
        header = [
            "sweep",
            "verdict",
            "strongest",
            "DSR",
            "family-wise p",
            "PBO",
            "clearing",
            "effective trials",
            "search",
        ]
        rows = [_row(name, result) for name, result in verdicts[:most]]
        hidden = len(self) - len(rows) - len(errors[:most])
        return Page(
            [
                opening,
                [Table([header, *rows], (0, 1, 2, len(header) - 1))] if rows else [],
                titled("Not evaluated:", map(Item, errors[:most])),
                [f"{hidden:,} more are in to_pandas() and to_polars()."] if hidden else [],
            ]
        )


def _row(name: Hashable, result: GateResult) -> list[str]:
    row, policy = _summary(result), result.policy
    p_value = None if row["familywise_p"] is None else float(row["familywise_p"])
    return [
        label(name),
        row["verdict"].upper(),
        row["candidate"],
        number_against_limit(float(row["dsr"]), policy.min_dsr),
        number_against_limit(p_value, policy.max_familywise_p),
        number_against_limit(row["pbo"], policy.max_pbo),
        f"{row['clearing']:,} of {len(result.candidates):,}",
        number(row["effective_trials"]),
        row["search"],
    ]
