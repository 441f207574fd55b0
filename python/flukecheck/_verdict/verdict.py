"""The gate's verdict, as plain data."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from .._base.arrays import Flags, Floats, Integers
from .._base.errors import EvidenceError
from .._base.names import joined_text
from .._base.tabular import Columns
from .._panel.panel import Panel
from .._statistics.annual import Annual
from .._statistics.clusters import ClusterResult
from .._statistics.dsr import DeflatedSharpeResult
from .._statistics.expected import ExpectedSharpeResult
from .._statistics.familywise import FamilywiseResult
from .._statistics.min_trl import MinTrackRecordResult
from .._statistics.pbo import PboResult
from .._statistics.result import NOT_A_COLUMN, NOT_STORED, Result
from .clearing import ClearingCluster, clusters_of
from .criteria import Criteria
from .digest import EvidenceDigest
from .ledger_mark import LedgerMark
from .policy import Policy
from .search import Search


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Verdict(Result):
    """The verdict on a sweep. `bool(result)` is `passed`.

    Attributes:
        passed: Whether the named candidate clears the gate or, with none named, whether any does.
        clears: For each candidate, whether it meets every criterion.
        criteria: For the named candidate, or else the strongest.
        subject: That candidate's column number.
        ranking: Column numbers, strongest first: those that clear, those that only the guard stops, then the
            active ones, each by DSR.
        active_periods: The periods with a non-zero return or, if fewer, those with a non-zero excess return.
        sharpe_lower_bound: Per period. It is the family-wise test's, or less where a steered search or reruns ask.
        expected_sharpe: What to expect from picking the best, or `None` if that is withheld.
        expected_sharpe_withheld: Why it is: the search was "steered", over a tenth more "unseen_trials" were run, or
            the sweep was "untested" by the bootstrap.
        alpha: Per period, net of the fitted exposure to the benchmark or the factors, or `None` with neither.
        betas: Those exposures, candidates by factors. A benchmark is one factor.
        alpha_p: Against a benchmark, the family-wise p-value of alpha.
        alpha_p_after_interest: With no rate given, the same once `ordinary_interest` is taken off the part of the
            capital that could have earned it. It is NaN where there is no such part.
        ordinary_interest: With no rate given, what a period's interest is taken to be at most.
        first_rows: With `ragged`, the row in which each candidate's life starts.
        proven_losers: The candidates that are beyond the critical t below zero. They count as trials, but are left out
            of the variance that DSR deflates by.
        variance_by_luck: What that variance is among unrelated candidates with no skill.
        missing: For each diagnostic that is `None`, why it could not be computed. No criterion needed it.
        search: How the trials were taken to have been chosen. After a holdout, the candidates are its shortlist.
        ledger: The state of the `Ledger` that the trials came from, if they did.
        evidence: The digests of the data, taken with the verdict.
        panel_options: The scalar arguments that the `Panel` was given.
        excluded: The columns that were left out by name, and so are not among the trials.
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
    excluded: tuple[Hashable, ...] = ()
    sharpe_lower_bound: Floats
    expected_sharpe: ExpectedSharpeResult | None = None
    expected_sharpe_withheld: Literal["steered", "unseen_trials", "untested"] | None = None
    alpha: Floats | None = None
    betas: Floats | None = None
    alpha_p: Floats | None = None
    alpha_p_after_interest: Floats | None = None
    ordinary_interest: float | None = None
    first_rows: Integers | None = None
    proven_losers: tuple[Hashable, ...] = ()
    variance_by_luck: float | None = None
    ledger: LedgerMark | None = None
    search: Search = field(default_factory=Search)
    # Whether the bootstrap did more than centre the returns and take the resamples that were asked for.
    _is_resampled_anew: bool = field(default=False, metadata=NOT_STORED)
    _panel: Panel | None = field(default=None, metadata=NOT_STORED)

    annual_sharpe_lower_bound = Annual[Floats]()

    @property
    def clearing_clusters(self) -> tuple[ClearingCluster, ...]:
        """The clusters that hold a candidate that clears, strongest first. There are none without `cluster_trials`."""
        if self.cluster_trials is None:
            return ()
        return clusters_of(self.ranking[self.clears[self.ranking]], self.cluster_trials.labels, self.candidates)

    @property
    def error(self) -> EvidenceError | None:
        """Always `None`. In `gate_many`, a sweep that could not be evaluated holds its error here."""
        return None

    def __bool__(self) -> bool:
        return self.passed

    def _columns(self) -> Columns:
        columns = super()._columns()
        bounds = {name: columns.pop(name) for name in ("sharpe_lower_bound", "annual_sharpe_lower_bound")}
        columns |= {
            name: it for name, it in self.deflated_sharpe._columns().items() if name not in ("p_value", "significant")
        }
        columns |= {"psr": self.min_track_record.psr, "min_track_record": self.min_track_record.min_track_record}
        if (test := self.familywise_test) is not None:
            columns |= {"t_statistic": test.t_statistic, "familywise_p": test.p_value} | bounds
        optional = {"periods": self.lives, "alpha": self.alpha, "alpha_p": self.alpha_p}
        optional["alpha_p_after_interest"] = self.alpha_p_after_interest
        columns |= {name: it for name, it in optional.items() if it is not None}
        if self.betas is not None:
            titles = [f"beta {joined_text(name)}" for name in self.factors] or ["beta"]
            columns |= dict(zip(titles, self.betas.T, strict=True))
        if self.cluster_trials is not None:
            columns["cluster"] = self.cluster_trials.labels
        if self.search.holdout is not None:
            columns["sharpe_before"] = self.search.holdout.sharpe_before
        if self.search.reruns is not None:
            columns["rerun_p"] = self.search.reruns.p_value
        return columns

    def without_data(self) -> Self:
        """A small copy that holds neither the returns nor PBO's table of splits."""
        return replace(self, _panel=None, pbo=None if self.pbo is None else replace(self.pbo, cases=None))
