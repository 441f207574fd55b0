"""The gate's result."""

import os
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any, Self, SupportsIndex, overload

from .._errors import EvidenceError
from .._panel import Panel
from .._policy import Policy
from .._text import verdict as describe
from .diagnostics import (
    NOT_A_COLUMN,
    NOT_STORED,
    ClusterResult,
    DeflatedSharpeResult,
    FamilywiseResult,
    MinTrackRecordResult,
    PboResult,
    Result,
)
from .table import Columns, Flags, Integers


@dataclass(frozen=True)
class Criterion:
    """One of the policy's limits, by its key, and how the candidate did. `value` is `None` if it was not tested."""

    name: str
    value: float | None
    limit: float
    passed: bool


class Criteria(tuple[Criterion, ...]):
    """The criteria that were switched on. One can also be taken by name: `criteria["min_dsr"]`."""

    @overload
    def __getitem__(self, key: SupportsIndex | str) -> Criterion: ...
    @overload
    def __getitem__(self, key: slice) -> tuple[Criterion, ...]: ...
    def __getitem__(self, key: SupportsIndex | str | slice) -> Criterion | tuple[Criterion, ...]:
        return {it.name: it for it in self}[key] if isinstance(key, str) else super().__getitem__(key)


@dataclass(frozen=True)
class EvidenceDigest:
    """BLAKE3 digests, in hexadecimal, of the evidence as a whole and of each part that it has."""

    digest: str
    values: str
    candidates: str
    dates: str | None
    risk_free: str | None
    benchmark: str | None
    algorithm: str = "blake3"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class GateResult(Result):
    """The verdict on a sweep. `bool(result)` is `passed`.

    Attributes:
        passed: Whether the named candidate clears the gate or, with none named, whether any does.
        clears: For each candidate, whether it meets every criterion.
        criteria: For the named candidate, or else the strongest.
        subject: That candidate's column number.
        ranking: Column numbers, strongest first: those that clear, then the active ones, each by DSR.
        active_periods: The periods with a non-zero return or, if fewer, those with a non-zero excess return.
        missing: For each diagnostic that is `None`, why it could not be computed. No criterion needed it.
        evidence: The digests of the data, taken with the verdict.
        panel_options: The scalar arguments that the `Panel` was given.
        package_version: The version of flukecheck that gave the verdict.
    """

    passed: bool
    clears: Flags
    criteria: Criteria
    subject: int
    ranking: Integers = field(metadata=NOT_A_COLUMN)
    active_periods: Integers
    policy: Policy
    candidate: Hashable | None
    unseen_trials: int
    path_sharpes: tuple[tuple[Hashable, tuple[float, ...]], ...]
    panel_options: dict[str, Any]
    evidence: EvidenceDigest
    package_version: str
    missing: dict[str, str]
    deflated_sharpe: DeflatedSharpeResult
    min_track_record: MinTrackRecordResult
    cluster_trials: ClusterResult | None
    pbo: PboResult | None
    familywise_test: FamilywiseResult | None
    _panel: Panel | None = field(default=None, metadata=NOT_STORED)

    @property
    def error(self) -> EvidenceError | None:
        """Always `None`. In `gate_many`, a sweep that could not be evaluated holds its error here."""
        return None

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return describe.gate(self)

    def _columns(self) -> Columns:
        columns = super()._columns()
        columns |= {
            name: it for name, it in self.deflated_sharpe._columns().items() if name not in ("p_value", "significant")
        }
        columns |= {"psr": self.min_track_record.psr, "min_track_record": self.min_track_record.min_track_record}
        if (test := self.familywise_test) is not None:
            columns |= {"t_statistic": test.t_statistic, "familywise_p": test.p_value}
            columns |= {"sharpe_lower_bound": test.sharpe_lower_bound}
        if self.cluster_trials is not None:
            columns["cluster"] = self.cluster_trials.labels
        return columns

    def without_data(self) -> Self:
        """A small copy that holds neither the returns nor PBO's table of splits."""
        return replace(self, _panel=None, pbo=None if self.pbo is None else replace(self.pbo, cases=None))

    def to_json(self, path: str | os.PathLike[str] | None = None) -> str:
        """The audit record. With `path`, it is also written there, whole or not at all."""
        from .._audit.record import record_text

        return _saved(record_text(self), path)

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str:
        """A self-contained report, which needs the `plot` extra. With `path`, it is also written there."""
        from .._report import report_page

        return _saved(report_page(self), path)

    @staticmethod
    def from_json(record: str | bytes | os.PathLike[str]) -> "GateResult":
        """Loads a result from its audit record, given as JSON text or as a path. Names come back as text.

        This trusts the record; `verify` checks it against the data.
        """
        from .._audit.record import read_record, result_of

        return result_of(read_record(record))


def _saved(text: str, path: str | os.PathLike[str] | None) -> str:
    if path is not None:
        from .._writing import write_whole

        write_whole(path, text.encode())
    return text
