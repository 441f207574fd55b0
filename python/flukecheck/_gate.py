"""The gate: one verdict on a sweep."""

import math
from collections.abc import Hashable

from . import _core
from ._arguments import PathSharpes, invalid, optional_whole, paths_by_column, whole
from ._audit.digest import digest_of
from ._errors import EvidenceError
from ._names import columns_of
from ._panel import as_panel
from ._policy import DEFAULT_POLICY, Policy
from ._results.assembly import about, estimated, pbo_notes, pbo_result
from ._results.diagnostics import ClusterResult, DeflatedSharpeResult, FamilywiseResult, MinTrackRecordResult
from ._results.verdict import Criteria, Criterion, GateResult


def gate(
    returns: object,
    policy: Policy = DEFAULT_POLICY,
    *,
    candidate: Hashable | None = None,
    unseen_trials: int = 0,
    path_sharpes: PathSharpes | None = None,
    threads: int | None = None,
) -> GateResult:
    """Is the best backtest of this sweep more than luck?

    A candidate clears the gate when it meets every criterion of the policy. By default those are a deflated Sharpe
    ratio of at least 0.95, a family-wise p-value of at most 0.05, and 30 active periods.

    Args:
        returns: A `Panel`, or anything that it accepts: a row for each period, a column for every candidate tried.
        policy: The criteria and settings.
        candidate: The name, never the position, of the one candidate to judge. By default any may clear the gate.
        unseen_trials: How many more trials were run that are not in the panel.
        path_sharpes: See `deflated_sharpe`.
        threads: Defaults to the cores at hand, and never changes the result.

    Raises:
        EvidenceError: The evidence cannot support a verdict. That is neither a pass nor a fail.
    """
    check_is_policy(policy)
    unseen_trials = whole("unseen_trials", unseen_trials)
    panel, survey = as_panel(returns, optional_whole("threads", threads))
    names = panel.candidates
    column = None if candidate is None else columns_of([candidate], names)[0]
    paths = paths_by_column(path_sharpes, names)
    found = survey.gate(panel, policy, column, unseen_trials, paths)

    missing = {name: str(found.pop(name)) for name in list(found) if isinstance(found[name], EvidenceError)}
    clusters, splits, family = found.get("cluster_trials"), found.get("pbo"), found.get("familywise_test")
    shared = about(panel, *(pbo_notes(splits, panel) if splits else ()))
    estimates = estimated(found["estimates"], policy.error_model)
    threshold = policy.distance_threshold
    return GateResult(
        **shared,
        **{name: found[name] for name in ("passed", "clears", "subject", "ranking", "active_periods")},
        criteria=Criteria(
            Criterion(name, None if math.isnan(value) else value, limit, passed)
            for name, value, limit, passed in found["criteria"]
        ),
        policy=policy,
        candidate=None if column is None else names[column],
        unseen_trials=unseen_trials,
        path_sharpes=tuple((names[at], tuple(sharpes)) for at, sharpes in paths),
        panel_options=dict(panel.options),
        evidence=digest_of(panel, survey),
        package_version=_core.VERSION,
        missing=missing,
        deflated_sharpe=DeflatedSharpeResult(
            **shared, **estimates, **found["deflated_sharpe"], distance_threshold=threshold if clusters else None
        ),
        min_track_record=MinTrackRecordResult(**shared, **estimates, **found["min_track_record"]),
        cluster_trials=ClusterResult(**shared, **clusters, distance_threshold=threshold) if clusters else None,
        pbo=pbo_result(splits, "sharpe", shared) if splits else None,
        familywise_test=FamilywiseResult(**shared, **family) if family else None,
        _panel=panel,
    )


def check_is_policy(policy: object) -> None:
    if not isinstance(policy, Policy):
        raise invalid("policy", policy, "a Policy; Policy.from_toml reads one from a file")
