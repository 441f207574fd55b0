"""`gate_search`: a verdict on a whole search, by running it again on null prices."""

from collections import deque
from collections.abc import Callable, Generator, Hashable
from concurrent.futures import Executor, Future, wait
from contextlib import closing
from typing import Any

import numpy as np

from .. import _core
from .._base.arguments import as_count, as_executor, as_optional_count, invalid
from .._base.arrays import read_only
from .._base.errors import ErrorCode, EvidenceError
from .._base.interrupts import ctrl_c_held
from .._base.progress import WAKE_SECONDS, report
from .._gate import GateResult, judge
from .._load import with_series_read
from .._panel.panel import evidence_of
from .._verdict.policy import DEFAULT_POLICY, Policy, core_policy
from .._verdict.search import Reruns, Search
from .prices import Prices
from .runs import Outcome, Runs, benchmark_of

# An executor's size is unknown, so it is kept this many reruns ahead.
_RERUNS_AHEAD = 256
_STAGE = "Rerunning the search"


def gate_search(
    search: Callable[[Any], object],
    prices: object,
    policy: Policy = DEFAULT_POLICY,
    *,
    reruns: int = 99,
    executor: Executor | None = None,
    candidate: Hashable | None = None,
    threads: int | None = None,
    **panel_options: Any,
) -> GateResult:
    """Did this search find more on the real prices than it finds on prices with nothing to predict?

    The search is run on the real prices, and again on null prices: the same shocks in another order, which keeps the
    drift, the clusters of volatility and the correlation between assets. The p-value is (1 + null winners at least as
    good) / (1 + reruns), and must be at most the policy's `max_familywise_p`. That holds however the search chooses its
    trials, so it takes the place of the guard. The policy's other criteria stay.

    Args:
        search: The whole search, from prices to the returns of its trials or of its winner alone. It must work out
            everything from the prices that it is given, and use no result that it remembers.
        prices: Closes, or open, high, low, close and volume, for one or several assets, oldest first. An array, or a
            pandas or polars frame or series. The search gets the same type.
        reruns: How many to make at most. They are seeded by number, and stop once the p-value cannot meet its limit.
        executor: Any `concurrent.futures.Executor`. It never changes the result.
        candidate: As for `gate`, like `policy` and `threads`.
        panel_options: Options of `read_panel`, which apply to every run. A benchmark moves with the null prices.

    Raises:
        EvidenceError: The prices or the real run's returns are unusable, or the search raised an error on the real
            prices or on too many reruns.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> def search(prices):
        ...     moves = prices[1:] / prices[:-1] - 1
        ...     return {lag: np.sign(moves[20 - lag : -lag]) * moves[20:] for lag in range(1, 21)}
        >>> prices = np.random.default_rng(0).normal(1, 0.01, 1000).cumprod()
        >>> fc.gate_search(search, prices).passed
        False
    """
    if not callable(search):
        raise invalid("search", search, "a function from prices to returns")
    requested, executor = as_count("reruns", reruns), as_executor(executor)
    most_as_good = _core.most_as_good(requested, core_policy(policy))
    real, options = Prices(prices), with_series_read(panel_options, panel_options.get("day_first"))
    benchmark = options.pop("benchmark", None)
    tied = None if benchmark is None else benchmark_of(benchmark, options.pop("benchmark_column", None), real)
    runs = Runs(search, real, policy, options, tied, as_optional_count("threads", threads))

    panel = runs.on_real_prices()
    evidence = evidence_of(panel, threads)[1]
    # Whatever the gate would refuse is refused before the long work.
    judge(panel, evidence, policy, Search(declared="fixed"), candidate)
    outcomes = _until_decided(runs, requested, executor, runs.winner(panel), most_as_good)
    errors = [(rerun, it) for rerun, it in enumerate(outcomes, 1) if it.error is not None]
    if len(errors) > most_as_good:
        rerun, first = errors[0]
        raise EvidenceError(
            ErrorCode.SEARCH_FAILED,
            f"The search failed in {len(errors)} of {len(outcomes)} reruns, which is too many for any verdict. The "
            f"first was rerun {rerun}, with {first.error}: {first.message}",
        )
    winners = [it.winner for it in outcomes]
    made = Reruns(
        requested=requested,
        null_winners=read_only(np.array(winners)),
        errors=tuple((rerun, str(it.error)) for rerun, it in errors),
        p_value=_core.rerun_p_values(evidence.scan.excess.sharpe, winners),
        prices_digest=real.digest(),
        periods_per_year=panel.periods_per_year,
        first_error=errors[0][1].message if errors else None,
    )
    return judge(panel, evidence, policy, Search(reruns=made), candidate)


def _until_decided(
    runs: Runs, requested: int, executor: Executor | None, real_winner: float, most_as_good: int
) -> list[Outcome]:
    """The outcomes in order, up to the one that makes a pass impossible. Which finishes first does not matter."""
    outcomes, as_good = [], 0
    with closing(_in_order(runs, requested, executor)) as finished:
        for outcome in finished:
            outcomes.append(outcome)
            as_good += outcome.error is not None or outcome.winner >= real_winner
            if as_good > most_as_good:
                break
    return outcomes


def _in_order(runs: Runs, requested: int, executor: Executor | None) -> Generator[Outcome]:
    pending: deque[Future[Outcome]] = deque()
    try:
        for done in range(requested):
            report(_STAGE, done / requested)
            if executor is None:
                yield runs.on_null_prices(done + 1)
                continue
            with ctrl_c_held():
                for rerun in range(done + len(pending) + 1, min(done + _RERUNS_AHEAD, requested) + 1):
                    pending.append(executor.submit(runs.on_null_prices, rerun))
            while not _is_done_soon(pending[0]):
                report(_STAGE, done / requested)
            yield _result_of(pending.popleft(), done + 1)
    finally:
        for future in pending:
            future.cancel()


def _is_done_soon(future: Future[Outcome]) -> bool:
    with ctrl_c_held():
        return future.done() or bool(wait([future], WAKE_SECONDS).done)


def _result_of(future: Future[Outcome], rerun: int) -> Outcome:
    try:
        return future.result()
    except Exception as error:
        message = f"The executor lost rerun {rerun}, so there is no verdict. {type(error).__name__}: {error}"
        raise EvidenceError(ErrorCode.WORKER_FAILED, message) from error
