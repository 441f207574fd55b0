"""Whether a stored verdict agrees with itself. Nothing here depends on a method, so it holds for every release."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._base.errors import ErrorCode, EvidenceError
from .._base.names import label
from .._core import digest_of_bytes
from .._verdict.criteria import RULES, Criterion
from .._verdict.digest import digest_of_names, digest_of_parts
from .._verdict.verdict import Verdict

_OPTIONAL = ("cluster_trials", "pbo", "familywise_test")


def unreadable(reason: str) -> EvidenceError:
    return EvidenceError(ErrorCode.UNREADABLE_RECORD, f"Cannot read the record: {label(reason)[:300].rstrip('.')}.")


def refuse_misshapen(verdict: Verdict) -> None:
    """Refuses a verdict that cannot even be examined."""
    parts = (verdict.deflated_sharpe, verdict.min_track_record, verdict.cluster_trials, verdict.familywise_test)
    arrays = [array for part in (verdict, *parts) if part is not None for array in part._columns().values()]
    if any(len(array) != len(verdict.candidates) for array in arrays):
        raise unreadable("its arrays do not all have a value for each candidate")
    evaluated = np.flatnonzero(verdict.evaluated).tolist()
    if sorted(verdict.ranking) != evaluated or verdict.subject not in evaluated:
        raise unreadable("its ranking and subject are not among its evaluated candidates")


def refuse_contradictions(verdict: Verdict) -> None:
    for contradiction in contradictions(verdict):
        raise unreadable(f"it contradicts itself, since {contradiction}")


def contradictions(verdict: Verdict) -> Iterator[str]:
    """Each field that does not follow from the others."""
    for name, (held, implied) in (_outcome(verdict) | _settings(verdict) | _evidence(verdict)).items():
        if held != implied:
            yield f"{name} does not agree with the rest of the record"


def _outcome(verdict: Verdict) -> dict[str, tuple[Any, Any]]:
    """What each field holds, and what the others imply."""
    count, deflated, test = len(verdict.candidates), verdict.deflated_sharpe, verdict.familywise_test
    untested = np.full(count, np.nan)
    values = {
        "min_dsr": deflated.dsr,
        "max_familywise_p": untested if test is None else test.p_value,
        "min_active_periods": verdict.active_periods,
        "max_pbo": untested if verdict.pbo is None else np.full(count, verdict.pbo.pbo),
    }
    clears, criteria, subject = verdict.evaluated.copy(), [], verdict.subject
    for key, column in values.items():
        if (limit := getattr(verdict.policy, key)) is not None:
            met = [RULES[key].is_met(value, limit) for value in column.tolist()]
            clears &= met
            criteria.append(Criterion(key, None if np.isnan(column[subject]) else column[subject], limit, met[subject]))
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


def _settings(verdict: Verdict) -> dict[str, tuple[Any, Any]]:
    policy, deflated, options = verdict.policy, verdict.deflated_sharpe, verdict.panel_options
    pairs: dict[str, tuple[Any, Any]] = {
        "unseen_trials": (verdict.unseen_trials, deflated.raw_trials - len(verdict.candidates)),
        "path_sharpes": ({name for name, _ in verdict.path_sharpes} - set(verdict.candidates), set()),
        "periods_per_year": (verdict.periods_per_year, options["periods_per_year"] or verdict.periods_per_year),
    }
    for part in ("deflated_sharpe", "min_track_record", *_OPTIONAL):
        for key in ("error_model", "distance_threshold", "blocks", "seed", "block_length"):
            held, asked = getattr(getattr(verdict, part), key, None), getattr(policy, key)
            if held is not None and asked is not None:
                pairs[f"{part}.{key}"] = held, asked
    return pairs


def _evidence(verdict: Verdict) -> dict[str, tuple[Any, Any]]:
    it = verdict.evidence
    baselines = [name for name in ("benchmark", "risk_free") if getattr(it, name) is not None]
    return {
        "evidence.digest": (it.digest, digest_of_parts(it.values, it.candidates, it.dates, it.risk_free, it.benchmark)),
        "evidence.values": (it.values, digest_of_bytes(it._each_candidate) if it._each_candidate else it.values),
        "evidence.each_candidate": (len(it.each_candidate) in (0, len(verdict.candidates)), True),
        "evidence.candidates": (it.candidates, digest_of_names(verdict.candidates)),
        "measured_against": (verdict.measured_against, [*baselines, "zero"][0]),
        "panel_options.risk_free": (verdict.panel_options["risk_free"] is None or "risk_free" in baselines, True),
    }
