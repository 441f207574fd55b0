"""Whether a stored verdict agrees with itself. Nothing here depends on a method, so it holds for every release."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any

import numpy as np

from .._base.errors import ErrorCode, EvidenceError
from .._base.names import label
from .._core import digest_of_bytes, rerun_p_values
from .._verdict.criteria import RULES, Criterion
from .._verdict.digest import digest_of_names, digest_of_parts
from .._verdict.ledger_mark import params_words
from .._verdict.policy import core_policy
from .._verdict.search import treatment_of
from .._verdict.verdict import Verdict

_OPTIONAL = ("cluster_trials", "pbo", "familywise_test")


def unreadable(reason: str) -> EvidenceError:
    return EvidenceError(ErrorCode.UNREADABLE_RECORD, f"Cannot read the record: {label(reason)[:300].rstrip('.')}.")


def refuse_misshapen(verdict: Verdict) -> None:
    """Refuses a verdict that cannot even be examined."""
    shape = len(verdict.candidates), len(verdict.factors) or 1
    if (verdict.alpha is None) != (verdict.betas is None) or (
        verdict.betas is not None and verdict.betas.shape != shape
    ):
        raise unreadable("its betas are not one for each candidate and factor")
    if np.shape(verdict.first_rows) != np.shape(verdict.lives):  # type: ignore[arg-type]
        raise unreadable("its lives do not each have a first row")
    parts = (verdict.deflated_sharpe, verdict.min_track_record, verdict.cluster_trials, verdict.familywise_test)
    arrays = [array for part in (verdict, *parts) if part is not None for array in part._columns().values()]
    if any(len(array) != len(verdict.candidates) for array in (*arrays, verdict.sharpe_lower_bound)):
        raise unreadable("its arrays do not all have a value for each candidate")
    evaluated = np.flatnonzero(verdict.evaluated).tolist()
    if sorted(verdict.ranking) != evaluated or verdict.subject not in evaluated:
        raise unreadable("its ranking and subject are not among its evaluated candidates")
    if verdict.expected_sharpe is not None and verdict.expected_sharpe.column not in evaluated:
        raise unreadable("its expected Sharpe ratio is not of an evaluated candidate")
    try:
        params_words("{}" if verdict.ledger is None else verdict.ledger.subject_params)
    except ValueError, AttributeError, RecursionError:
        raise unreadable("its trial's parameters are not a JSON object") from None
    guard, holdout = verdict.search.guard, verdict.search.holdout
    if guard is not None:
        columns = {*guard.held, *guard.blends, guard.following_from, guard.probing_from} - {None}
        if not columns <= set(evaluated) or not len(guard.held) == len(guard.t_statistic) == len(guard.bar):
            raise unreadable("what its guard found is not of its evaluated candidates")
    if holdout is not None and (
        len(holdout.columns) != len(verdict.candidates) or max(holdout.columns) >= holdout.trials
    ):
        raise unreadable("its shortlist is not among its trials")


def refuse_contradictions(verdict: Verdict) -> None:
    for contradiction in contradictions(verdict):
        raise unreadable(f"it contradicts itself, since {contradiction}")


def contradictions(verdict: Verdict) -> Iterator[str]:
    """Each field that does not follow from the others."""
    for name, (held, implied) in (
        _outcome(verdict) | _outlook(verdict) | _settings(verdict) | _search(verdict) | _evidence(verdict)
    ).items():
        if held != implied:
            yield f"{name} does not agree with the rest of the record"


def _measures(verdict: Verdict) -> Iterator[tuple[str, dict[int, tuple[float, float]]]]:
    """For each criterion, the value and the limit of each column that it applies to."""
    count, policy, test, search = len(verdict.candidates), verdict.policy, verdict.familywise_test, verdict.search
    untested = np.full(count, np.nan)
    values = {
        "min_dsr": verdict.deflated_sharpe.dsr,
        "max_familywise_p": untested if test is None else test.p_value,
        "min_active_periods": verdict.active_periods,
        "max_pbo": untested if verdict.pbo is None else np.full(count, verdict.pbo.pbo),
        "min_annual_sharpe": verdict.annual_sharpe_lower_bound,
    }
    for key, column in values.items():
        if (limit := getattr(policy, key)) is not None:
            yield key, dict(enumerate(zip(column.tolist(), repeat(limit))))
    level = core_policy(policy).level
    if verdict.alpha_p is not None:
        yield "max_alpha_p", dict(enumerate(zip(verdict.alpha_p.tolist(), repeat(level))))
    if verdict.alpha_p_after_interest is not None:
        p_values = enumerate(verdict.alpha_p_after_interest.tolist())
        yield "max_alpha_p_after_interest", {column: (it, level) for column, it in p_values if not np.isnan(it)}
    if (guard := search.guard) is not None:
        yield "min_steered_t", dict(zip(guard.held, zip(guard.t_statistic, guard.bar, strict=True), strict=True))
    if search.reruns is not None:
        yield "max_rerun_p", dict(enumerate(zip(search.reruns.p_value.tolist(), repeat(level))))


def _outcome(verdict: Verdict) -> dict[str, tuple[Any, Any]]:
    """What each field holds, and what the others imply."""
    deflated, subject, clears, criteria = verdict.deflated_sharpe, verdict.subject, verdict.evaluated.copy(), []
    for key, measures in sorted(_measures(verdict), key=lambda it: list(RULES).index(it[0])):
        clears[[column for column, measure in measures.items() if not RULES[key].is_met(*measure)]] = False
        if subject in measures:
            value, limit = measures[subject]
            criteria.append(Criterion(key, None if np.isnan(value) else value, limit, RULES[key].is_met(value, limit)))
    in_rank_order = verdict.clears[verdict.ranking].tolist()
    named = verdict.candidates[verdict.ranking[0]] if verdict.candidate is None else verdict.candidate
    return {
        "passed": (verdict.passed, verdict.clears[subject]),
        "clears": (verdict.clears.tolist(), clears.tolist()),
        "criteria": (list(verdict.criteria), criteria),
        "subject": (verdict.candidates[subject], named),
        "ranking": (in_rank_order, sorted(in_rank_order, reverse=True)),
        "deflated_sharpe.significant": (deflated.significant.tolist(), (deflated.dsr >= deflated.confidence).tolist()),
        "min_track_record.sharpe": (verdict.min_track_record.sharpe.tobytes(), deflated.sharpe.tobytes()),
        "missing": (set(verdict.missing), {name for name in _OPTIONAL if getattr(verdict, name) is None}),
    }


def _outlook(verdict: Verdict) -> dict[str, tuple[Any, Any]]:
    test, expected, bounds = verdict.familywise_test, verdict.expected_sharpe, verdict.sharpe_lower_bound
    highest = np.full(len(bounds), np.nan) if test is None else test.sharpe_lower_bound
    if verdict.search.guard is not None or verdict.search.reruns is not None:
        highest = np.minimum(highest, bounds)
    pairs: dict[str, tuple[Any, Any]] = {"sharpe_lower_bound": (np.array_equal(bounds, highest, equal_nan=True), True)}
    if expected is not None:
        pairs["expected_sharpe.sharpe"] = expected.sharpe, verdict.deflated_sharpe.sharpe[expected.column]
        pairs["expected_sharpe.expected_sharpe"] = expected.expected_sharpe <= expected.sharpe, True
        pairs["expected_sharpe_withheld"] = verdict.expected_sharpe_withheld, None
    return pairs


def _settings(verdict: Verdict) -> dict[str, tuple[Any, Any]]:
    policy, deflated, options = verdict.policy, verdict.deflated_sharpe, verdict.panel_options
    pairs: dict[str, tuple[Any, Any]] = {
        "unseen_trials": (verdict.unseen_trials, deflated.raw_trials - len(verdict.candidates)),
        "path_sharpes": ({name for name, _ in verdict.path_sharpes} - set(verdict.candidates), set()),
        "proven_losers": (set(verdict.proven_losers) - set(verdict.candidates), set()),
        "lives": (verdict.lives is not None, options.get("ragged", False)),
        "periods_per_year": (verdict.periods_per_year, options["periods_per_year"] or verdict.periods_per_year),
    }
    for part in ("deflated_sharpe", "min_track_record", *_OPTIONAL):
        for key in ("error_model", "distance_threshold", "blocks", "seed", "block_length"):
            held, asked = getattr(getattr(verdict, part), key, None), getattr(policy, key)
            if held is not None and asked is not None:
                pairs[f"{part}.{key}"] = held, asked
    return pairs


def _search(verdict: Verdict) -> dict[str, tuple[Any, Any]]:
    search, sharpe = verdict.search, verdict.deflated_sharpe.sharpe
    pairs: dict[str, tuple[Any, Any]] = {"search.treated_as": (search.treated_as, treatment_of(search))}
    if search.holdout is not None:
        pairs["search.holdout.sharpe_after"] = search.holdout.sharpe_after.tobytes(), sharpe.tobytes()
    if (reruns := search.reruns) is not None:
        winners, failed = reruns.null_winners, np.flatnonzero(np.isnan(reruns.null_winners)) + 1
        pairs["search.reruns.p_value"] = reruns.p_value.tobytes(), rerun_p_values(sharpe, list(winners)).tobytes()
        pairs["search.reruns.errors"] = [rerun for rerun, _ in reruns.errors], failed.tolist()
        # Reruns stop early only when no candidate can pass.
        is_whole = len(winners) == reruns.requested or (len(winners) < reruns.requested and not verdict.clears.any())
        pairs["search.reruns.requested"] = is_whole, True
    return pairs


def _evidence(verdict: Verdict) -> dict[str, tuple[Any, Any]]:
    it, holdout = verdict.evidence, verdict.search.holdout
    # After a holdout, the evidence is the whole sweep and the candidates are only its shortlist.
    trials, names = (
        (holdout.trials, it.candidates) if holdout else (len(verdict.candidates), digest_of_names(verdict.candidates))
    )
    baselines = [name for name in ("benchmark", "risk_free") if getattr(it, name) is not None]
    return {
        "evidence.digest": (
            it.digest,
            digest_of_parts(it.values, it.candidates, it.dates, it.risk_free, it.benchmark, factors=it.factors),
        ),
        "evidence.values": (it.values, digest_of_bytes(it._each_candidate) if it._each_candidate else it.values),
        "evidence.each_candidate": (len(it.each_candidate) in (0, trials), True),
        "evidence.candidates": (it.candidates, names),
        "factors": (bool(verdict.factors), it.factors is not None),
        "measured_against": (verdict.measured_against, [*baselines, "zero"][0]),
        "panel_options.risk_free": (verdict.panel_options["risk_free"] is None or "risk_free" in baselines, True),
    }
