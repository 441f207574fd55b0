"""Gates many sweeps side by side, here or on an executor."""

import os
import threading
from collections.abc import Callable, Generator, Hashable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, ThreadPoolExecutor, wait
from contextlib import closing
from functools import partial
from typing import Any

from .. import _core
from .._base.arguments import PathSharpes, as_executor, as_optional_count, invalid
from .._base.errors import ErrorCode, EvidenceError
from .._base.exports import public
from .._base.interrupts import ctrl_c_held
from .._base.names import printable
from .._base.progress import WAKE_SECONDS, progress, report
from .._files.folders import names_many
from .._gate import gate
from .._load import load_panel
from .._panel.options import Bound
from .._verdict.holdout import Shortlist
from .._verdict.policy import DEFAULT_POLICY, Policy, core_policy
from .._verdict.search import Declared
from .result import BatchResult, NotEvaluated, Outcome

# An executor's size is unknown. It is kept this many paths ahead, or fewer sweeps that are held in memory.
_PATHS_AHEAD = 1024
_ARRAYS_AHEAD = 64


@public
class Sweep:
    """One sweep for `gate_many`, with its own options.

    Args:
        source: A path, or anything that `Panel` accepts.
        policy: In place of the batch's.
        candidate: As for `gate`, like `unseen_trials`, `path_sharpes`, `search`, `searched_until` and `shortlist`.
        panel_options: Options of `read_panel`, such as `risk_free`, `benchmark` and `equity`.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> returns[:, 7] += 0.002
        >>> fc.gate_many({"named": fc.Sweep(returns, candidate=3), "any": returns}).to_polars()["passed"].to_list()
        [False, True]
    """

    def __init__(
        self,
        source: object,
        *,
        policy: Policy | None = None,
        candidate: Hashable | None = None,
        unseen_trials: int = 0,
        path_sharpes: PathSharpes | None = None,
        search: Declared | None = None,
        searched_until: Bound = None,
        shortlist: Shortlist = 1,
        **panel_options: Any,
    ) -> None:
        self.source = source
        self.policy = policy
        self.candidate = candidate
        self.unseen_trials = unseen_trials
        self.path_sharpes = path_sharpes
        self.search = search
        self.searched_until = searched_until
        self.shortlist = shortlist
        self.panel_options = panel_options

    @property
    def _is_file(self) -> bool:
        return isinstance(self.source, str | os.PathLike) or names_many(self.source)


def gate_many(
    sweeps: Mapping[Any, object],
    policy: Policy = DEFAULT_POLICY,
    *,
    executor: Executor | None = None,
    threads: int | None = None,
) -> BatchResult:
    """Gates each sweep alone. An error stays with its own sweep, which has `passed` false and holds the `error`.

    Inputs are read as they are needed. The results hold neither the data nor PBO's table of splits.

    Args:
        sweeps: A mapping from names to returns, paths or `Sweep`s.
        policy: For every sweep that has none of its own.
        executor: Any `concurrent.futures.Executor`. Its workers read their own files.
        threads: The threads in all or, with an executor, for each sweep.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> batch = fc.gate_many({"noise": returns, "edge": returns + 0.002, "short": returns[:10]})
        >>> [(name, it.passed, it.error is not None) for name, it in batch.items()]
        [('noise', False, False), ('edge', True, False), ('short', False, True)]
    """
    with closing(as_gated(sweeps, policy, executor, threads)) as finished:
        outcomes = dict(finished)
    return BatchResult({name: outcomes[name] for name in sweeps})


def as_gated(
    sweeps: Mapping[Any, object], policy: Policy, executor: Executor | None, threads: int | None
) -> Generator[tuple[Hashable, Outcome]]:
    """Each sweep's name and outcome, as it finishes."""
    if not isinstance(sweeps, Mapping):
        raise invalid("sweeps", type(sweeps), "a mapping from names to returns, paths or Sweeps")
    core_policy(policy)
    if as_optional_count("threads", threads) == 0:
        raise invalid("threads", threads, "at least 1, or None for all cores")
    if (executor := as_executor(executor)) is not None:
        remote = partial(_evaluate, policy=policy, threads=threads)
        yield from _in_flight(sweeps, executor, remote, _PATHS_AHEAD, _ARRAYS_AHEAD)
        return

    # Reading a file is partly waiting, so by default each core has a second worker to use that time.
    workers_each, threads = (1 if threads else 2), threads or _core.default_threads()
    workers = max(1, min(threads, len(sweeps)))
    abandoned = threading.Event()

    def stop_if_abandoned(stage: str, share_done: float) -> None:
        if abandoned.is_set():
            raise CancelledError

    def evaluate(sweep: Sweep, token: bytes) -> Outcome:
        with progress(stop_if_abandoned):
            return _evaluate(sweep, token, policy, threads // workers)

    pool = ThreadPoolExecutor(workers_each * workers, thread_name_prefix="flukecheck")
    try:
        yield from _in_flight(sweeps, pool, evaluate, 4 * workers, 2 * workers)
    finally:
        abandoned.set()
        pool.shutdown(wait=False)


def _in_flight(
    sweeps: Mapping[Any, object],
    executor: Executor,
    evaluate: Callable[[Sweep, bytes], Outcome],
    most_paths: int,
    most_arrays: int,
) -> Iterator[tuple[Hashable, Outcome]]:
    pending: dict[Future[Outcome], Hashable] = {}
    submitted = 0

    def collect_until(most: int) -> Iterator[tuple[Hashable, Outcome]]:
        while len(pending) > most:
            with ctrl_c_held():
                # `wait` never reports a future that was cancelled before a worker took it.
                done = wait(pending, WAKE_SECONDS, FIRST_COMPLETED).done or [it for it in pending if it.cancelled()]
            for future in done:
                error = CancelledError("The executor cancelled it.") if future.cancelled() else future.exception()
                yield pending.pop(future), future.result() if error is None else _failed(error, ErrorCode.WORKER_FAILED)
            report("Gating sweeps", (submitted - len(pending)) / len(sweeps))

    try:
        for name in sweeps:
            submitted += 1
            try:
                sweep = source if isinstance(source := sweeps[name], Sweep) else Sweep(source)
                with ctrl_c_held():
                    # Dask answers a call that it has seen before from its cache, though the file may have changed.
                    pending[executor.submit(evaluate, sweep, os.urandom(16))] = name
            except Exception as error:
                yield name, _failed(error, ErrorCode.WORKER_FAILED)
                continue
            yield from collect_until((most_paths if sweep._is_file else most_arrays) - 1)
        yield from collect_until(0)
    finally:
        for future in pending:
            future.cancel()


def _evaluate(sweep: Sweep, _token: bytes, policy: Policy, threads: int | None) -> Outcome:
    try:
        needs_loading = sweep._is_file or sweep.panel_options
        return gate(
            load_panel(sweep.source, threads, **sweep.panel_options) if needs_loading else sweep.source,
            policy if sweep.policy is None else sweep.policy,
            candidate=sweep.candidate,
            unseen_trials=sweep.unseen_trials,
            path_sharpes=sweep.path_sharpes,
            search=sweep.search,
            searched_until=sweep.searched_until,
            shortlist=sweep.shortlist,
            threads=threads,
        ).without_data()
    except Exception as error:
        return _failed(error, ErrorCode.UNEXPECTED_ERROR)


def _failed(error: BaseException, code: ErrorCode) -> NotEvaluated:
    """Holds a new exception, since a raised one keeps its frames, and with them the data."""
    if isinstance(error, EvidenceError):
        return NotEvaluated(EvidenceError(*error.args))
    return NotEvaluated(EvidenceError(code, printable(f"{type(error).__name__}: {error}")))
