"""The gate: one verdict on a sweep."""

import os
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any, get_args

import numpy as np

from . import _core
from ._base.arguments import PathSharpes, as_count, as_word, invalid, paths_by_column
from ._base.errors import ErrorCode, EvidenceError
from ._base.exports import public
from ._base.names import columns_of
from ._base.page import Page
from ._panel.market import market_of
from ._panel.options import Bound
from ._panel.panel import Panel, evidence_of
from ._panel.scrutiny import refuse_impostors, with_hint
from ._statistics.clusters import cluster_result
from ._statistics.dsr import dsr_result
from ._statistics.estimates import estimate_fields
from ._statistics.expected import Source, expected_result
from ._statistics.familywise import familywise_result
from ._statistics.min_trl import min_trl_result
from ._statistics.pbo import pbo_notes, pbo_result
from ._statistics.result import NOT_STORED, shared_fields
from ._verdict.criteria import Criteria, Criterion
from ._verdict.digest import digest_of
from ._verdict.holdout import Shortlist, held_out
from ._verdict.page import verdict_page
from ._verdict.policy import DEFAULT_POLICY, Policy, core_policy
from ._verdict.search import Declared, Search, examined, search_for_core
from ._verdict.verdict import Verdict

_MAY_HIDE_AN_IMPOSTOR = (ErrorCode.TOO_DEPENDENT, ErrorCode.TOO_FEW_ROWS, ErrorCode.ZERO_STANDARD_ERROR)


@public
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class GateResult(Verdict):
    __doc__ = Verdict.__doc__

    _loaded_from: dict[str, Any] | None = field(default=None, metadata=NOT_STORED)

    def _page(self) -> Page:
        return verdict_page(self)

    def to_json(self, path: str | os.PathLike[str] | None = None) -> str:
        """The audit record. With `path`, it is also written there, whole or not at all.

        A result that was loaded from a record gives that record back, in the format that it had.

        Examples:
            >>> import flukecheck as fc, numpy as np
            >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
            >>> returns[:, 7] += 0.002
            >>> record = fc.gate(returns).to_json("verdict.json")
            >>> fc.GateResult.from_json(record).passed
            True
        """
        from ._record.json_values import json_text
        from ._record.writing import record_of

        return _saved(json_text(self._loaded_from or record_of(self)), path)

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str:
        """A self-contained report, which needs the `plot` extra. With `path`, it is also written there.

        Examples:
            >>> import flukecheck as fc, numpy as np
            >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
            >>> returns[:, 7] += 0.002
            >>> fc.gate(returns).to_html("verdict.html").startswith("<!DOCTYPE html>")
            True
        """
        from ._report.page import report_page

        return _saved(report_page(self), path)

    @staticmethod
    def from_json(record: str | bytes | os.PathLike[str]) -> GateResult:
        """Loads a result from its audit record, given as JSON text or as a path. Names come back as text.

        A record that contradicts itself is refused. Only `verify` checks one against the data.
        """
        from ._record.consistency import refuse_contradictions
        from ._record.reading import read_record, verdict_of

        stored, upgraded = read_record(record)
        result = verdict_of(upgraded, GateResult, _loaded_from=stored)
        refuse_contradictions(result)
        return result


def _saved(text: str, path: str | os.PathLike[str] | None) -> str:
    if path is not None:
        from ._base.writing import write_whole

        write_whole(path, text.encode())
    return text


def gate(
    returns: object,
    policy: Policy = DEFAULT_POLICY,
    *,
    candidate: Hashable | None = None,
    unseen_trials: int = 0,
    path_sharpes: PathSharpes | None = None,
    search: Declared | None = None,
    searched_until: Bound = None,
    shortlist: Shortlist = 1,
    threads: int | None = None,
) -> GateResult:
    """Is the best backtest of this sweep more than luck?

    A candidate clears the gate when it meets every criterion of the policy. By default those are a deflated Sharpe
    ratio of at least 0.95, a family-wise p-value of at most 0.05, and 30 active periods. Against a benchmark, its alpha
    must pass the family-wise test too. If the trials show signs of having been chosen from earlier results, it must
    also reach a t-statistic that no such search reaches by luck.

    Args:
        returns: A `Panel`, or anything that it accepts: a row for each period, a column for every candidate tried,
            in the order in which they were tried.
        policy: The criteria and settings.
        candidate: The name, never the position, of the one candidate to judge. By default any may clear the gate.
        unseen_trials: How many more trials were run that are not in the panel.
        path_sharpes: See `deflated_sharpe`.
        search: "fixed" declares that every trial was settled before any result was seen, and "steered" that they were
            not. By default the gate looks for signs.
        searched_until: The last date, or row number from 0, that the search saw. Only the shortlist is then judged,
            and only on the later rows, which is valid for any search.
        shortlist: With `searched_until`, a list of names, or how many of the best on the searched rows to take, each
            from another cluster. `candidate` alone is a shortlist of one.
        threads: Defaults to the cores at hand, and never changes the result.

    Raises:
        EvidenceError: The evidence cannot support a verdict. That is neither a pass nor a fail.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> fc.gate(returns).passed
        False
        >>> returns[:, 7] += 0.002
        >>> result = fc.gate(fc.Panel(returns, periods_per_year=252))
        >>> result.passed, result.candidates[result.subject]
        (True, 7)
    """
    limits, unseen_trials = core_policy(policy), as_count("unseen_trials", unseen_trials)
    if search is not None and as_word("search", search) not in get_args(Declared):
        raise invalid("search", search, '"fixed" or "steered"')
    if searched_until is None and not (type(shortlist) is int and shortlist == 1):
        raise invalid("searched_until", None, "given with a shortlist")
    panel, evidence = evidence_of(returns, threads)
    if searched_until is None:
        return judge(panel, evidence, policy, Search(declared=search), candidate, unseen_trials, path_sharpes)

    later, later_evidence, holdout = held_out(panel, searched_until, shortlist, candidate, limits, threads)
    paths = paths_by_column(path_sharpes, panel.candidates)
    shortlisted = {panel.candidates[column]: sharpes for column, sharpes in paths if column in holdout.columns}
    split = Search(declared=search, holdout=holdout)
    verdict = judge(later, later_evidence, policy, split, candidate, unseen_trials, shortlisted)
    # The shortlist alone has no neighbours to be compared with, and its later rows may repeat the earlier.
    clearing = np.isin(np.arange(len(panel.candidates)), np.compress(verdict.clears, holdout.columns))
    refuse_impostors(panel, evidence, policy.min_active_periods, clearing, holdout.columns[verdict.subject])
    # The choice of the shortlist rests on the whole sweep, so that is the evidence.
    return replace(verdict, evidence=digest_of(panel, evidence.candidate_digests()), _panel=panel)


def judge(
    panel: Panel,
    evidence: _core.Evidence,
    policy: Policy,
    search: Search,
    candidate: Hashable | None = None,
    unseen_trials: int = 0,
    path_sharpes: PathSharpes | None = None,
) -> GateResult:
    """The verdict on exactly this panel, given what is known of its search."""
    names = panel.candidates
    column = None if candidate is None else columns_of([candidate], names)[0]
    paths = paths_by_column(path_sharpes, names)
    limits, market = core_policy(policy), market_of(panel, evidence.scan.raw, evidence.threads)
    try:
        found = _core.gate(evidence, limits, column, unseen_trials, paths, search_for_core(search), market)
    except EvidenceError as error:
        # A column that is not returns is the likelier cause, and the one to mend first.
        if error.code in _MAY_HIDE_AN_IMPOSTOR:
            refuse_impostors(panel, evidence, policy.min_active_periods)
        raise with_hint(error, panel) from None
    clusters, splits, family = found.cluster_trials, found.pbo, found.familywise_test
    critical_t = family.critical_t if family else None
    refuse_impostors(panel, evidence, policy.min_active_periods, found.contenders, found.subject, critical_t)
    alpha, pick = found.alpha, found.expected_sharpe
    source: Source = "reruns" if search.reruns else "holdout" if search.holdout else "resamples"

    shared = shared_fields(panel, *(pbo_notes(splits, panel) if splits else ()))
    estimated = shared | estimate_fields(found.estimates, policy.error_model)
    return GateResult(
        **shared,
        passed=found.passed,
        clears=found.clears,
        criteria=Criteria(Criterion(*criterion) for criterion in found.criteria),
        subject=found.subject,
        ranking=found.ranking,
        active_periods=found.active_periods,
        policy=policy,
        candidate=None if column is None else names[column],
        unseen_trials=unseen_trials,
        path_sharpes=tuple((names[at], tuple(sharpes)) for at, sharpes in paths),
        panel_options=panel.options,
        excluded=panel.excluded,
        sharpe_lower_bound=found.sharpe_lower_bound,
        expected_sharpe=expected_result(pick, source, shared) if pick else None,
        expected_sharpe_withheld=found.expected_sharpe_withheld,
        alpha=alpha.alpha if alpha else None,
        betas=alpha.betas.reshape(len(names), -1) if alpha else None,
        alpha_p=found.alpha_p,
        alpha_p_after_interest=found.alpha_p_after_interest,
        ordinary_interest=market.ordinary_interest,
        first_rows=evidence.scan.net.first_row if panel.ragged else None,
        proven_losers=tuple(names[at] for at in found.proven_losers),
        variance_by_luck=found.variance_by_luck,
        evidence=digest_of(panel, evidence.candidate_digests()),
        package_version=_core.VERSION,
        missing=dict(found.missing),
        deflated_sharpe=dsr_result(found.deflated_sharpe, policy.distance_threshold if clusters else None, estimated),
        min_track_record=min_trl_result(found.min_track_record, estimated),
        cluster_trials=cluster_result(clusters, policy.distance_threshold, shared) if clusters else None,
        pbo=pbo_result(splits, "sharpe", shared) if splits else None,
        familywise_test=familywise_result(family, shared) if family else None,
        search=examined(replace(search, is_order_known=panel._is_order_known), found.steering),
        _is_resampled_anew=found.is_resampled_anew,
        _panel=panel,
    )
