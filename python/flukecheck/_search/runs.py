"""One run of the user's search, on the real prices or on null ones."""

import math
from collections.abc import Callable, Hashable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import label
from .._load import load_panel
from .._panel.panel import Panel, evidence_of
from .._panel.series import Target, aligned
from .._tables.containers import to_wide_table
from .._tables.source_table import SourceTable
from .._tables.wide_table import WideTable
from .._verdict.policy import Policy, core_policy
from .market import Benchmark
from .prices import Prices

_MAX_MESSAGE_LETTERS = 300


class Outcome(NamedTuple):
    """The winner's Sharpe ratio or, if the run raised an error, NaN with the error's type and message."""

    winner: float
    error: str | None = None
    message: str = ""


@dataclass(frozen=True)
class Runs:
    """All that a worker needs."""

    search: Callable[[Any], object]
    prices: Prices
    policy: Policy
    options: dict[str, Any]
    benchmark: Benchmark | None
    threads: int | None

    def on_real_prices(self) -> Panel:
        try:
            returns = self.search(self.prices.real())
        except Exception as error:
            message = f"The search raised {type(error).__name__} on the real prices: {_message_of(error)}"
            raise EvidenceError(ErrorCode.SEARCH_FAILED, message) from error
        # A search may write each run's returns into the same array.
        return self._panel(deepcopy(returns), None if self.benchmark is None else self.benchmark.returns)

    def on_null_prices(self, rerun: int) -> Outcome:
        seed = self.policy.seed
        null = self.prices.market.null(seed, rerun)
        prices = self.prices.null(null)
        benchmark = None if self.benchmark is None else self.benchmark.null(null, seed, rerun)
        try:
            return Outcome(self.winner(self._panel(self.search(prices), benchmark)))
        except Exception as error:
            return Outcome(math.nan, type(error).__name__, _message_of(error))

    def winner(self, panel: Panel) -> float:
        """The best Sharpe ratio among the candidates that are active enough."""
        evidence = evidence_of(panel, self.threads)[1]
        best = _core.shortlist(evidence, core_policy(self.policy), 1)
        return float(evidence.scan.excess.sharpe[best[0]]) if best else -math.inf

    def _panel(self, returns: object, benchmark: Floats | None) -> Panel:
        if isinstance(returns, Panel) and (benchmark is not None or returns.benchmark is not None):
            message = "Have the search give plain returns, and give benchmark= to gate_search, which makes it null too."
            raise EvidenceError(ErrorCode.INVALID_PARAMETER, message)
        if self.options.get("factors") is not None or (isinstance(returns, Panel) and returns.factor_names):
            message = "Factors cannot follow the null prices. Give benchmark=, or use gate with searched_until=."
            raise EvidenceError(ErrorCode.INVALID_PARAMETER, message)
        if self.options.get("ragged") or (isinstance(returns, Panel) and returns.ragged):
            message = "A rerun compares winners over all the rows. Have the search give only the trials that finished."
            raise EvidenceError(ErrorCode.INVALID_PARAMETER, message)
        if benchmark is None:
            return load_panel(returns, self.threads, **self.options)
        series = np.concatenate([[np.nan], benchmark])
        return load_panel(returns, self.threads, benchmark=self._lined_up(series, returns), **self.options)

    def _lined_up(self, series: Floats, returns: Any) -> SourceTable:
        """By date where the returns have dates. Otherwise they are taken to end where the prices do."""
        table, times = to_wide_table(returns), self.prices.times
        is_dated = times is not None and table.times is not None
        own = series if is_dated else series[-len(table.values) :]
        return SourceTable.dated(own[:, None], ("benchmark",), times if is_dated else None)


def benchmark_of(benchmark: object, column: Hashable | None, prices: Prices) -> Benchmark:
    """From its returns or its levels, which must cover each row of the prices after the first."""
    rows = WideTable(np.zeros((len(prices), 1)), ("prices",), prices.times).take(slice(1, None))
    target = Target(rows, len(prices), prices.times and prices.times.take(slice(1)), is_from_equity=True)
    return Benchmark(aligned("benchmark", benchmark, column, target).values, prices.market)


def _message_of(error: Exception) -> str:
    return label(str(error))[:_MAX_MESSAGE_LETTERS]
