"""What the guard and the checks add to a gate that passes, and what a rerun costs beside the user's own search."""

from collections.abc import Callable
from functools import partial

import flukecheck as fc
import numpy as np
import pandas as pd
import polars as pl
from arch.data import sp500
from flukecheck._panel.panel import evidence_of
from flukecheck._panel.scrutiny import refuse_impostors
from hard_scenarios import real_sweep
from searches import STEERED, Trials
from timing import best_seconds, duration, heading, row, size, sweep


def _passing_sweeps() -> list[tuple[str, np.ndarray]]:
    rng = np.random.default_rng(0)
    sizes = (250, 100), (1280, 100), (2560, 1000), (250, 50_000), (100_000, 20)
    families = [("five families", sweep(*shape) + 0.07 / shape[0] ** 0.5) for shape in sizes]
    kinds = ("genetic, blends", "hill climb, long or short")
    steered = [(kind, Trials(rng, 1250, edge=12).run(STEERED[kind], 300)) for kind in kinds]
    return [("crossovers on the S&P 500", real_sweep() + 2e-4), *families, *steered]


def _share_of_checks(make: Callable[[], object]) -> float:
    """Of the whole call, from the user's array."""
    panel = evidence_of(make())[0]
    result, evidence = fc.gate(panel), evidence_of(panel)[1]
    checks = partial(
        refuse_impostors, panel, evidence, 30, result.clears, result.subject, result.familywise_test.critical_t
    )
    return best_seconds(checks) / best_seconds(lambda: fc.gate(make()))


def main() -> None:
    heading("The guard, on sweeps that pass", ["sweep", "size", "declared fixed", "by default", "ratio"])
    for title, returns in _passing_sweeps():
        assert fc.gate(returns)
        fixed, guarded = (best_seconds(partial(fc.gate, returns, search=search)) for search in ("fixed", None))
        row(title, size(returns), duration(fixed), duration(guarded), f"{guarded / fixed:.2f}")

    heading(
        "The checks on the winners, as a share of the gate",
        ["sweep", "size", "clearing", "returns", "equity and a benchmark"],
    )
    for title, returns in _passing_sweeps():
        market = np.random.default_rng(0).normal(0, returns.std() / 10, len(returns))
        panels = (
            partial(np.asarray, returns),
            partial(
                fc.Panel.from_equity, np.cumprod(1 + returns, axis=0), benchmark=market - market.mean(), risk_free=0
            ),
        )
        row(
            title,
            size(returns),
            f"{fc.gate(returns).clears.sum():,}",
            *(f"{_share_of_checks(it):.1%}" for it in panels),
        )

    heading("A rerun of 2,520 bars, with a search that takes no time", ["prices", "time for each rerun"])
    bars, reruns = sp500.load()[-2520:], 199
    winner = np.random.default_rng(0).normal(0, 0.01, 2519)
    inputs = {
        "an array of closes": (bars["Close"].to_numpy(), {}),
        "a pandas frame of bars": (bars, {}),
        "a polars frame of bars": (pl.from_pandas(bars.reset_index()), {}),
        "the same from pandas, with a benchmark": (bars, {"benchmark": bars["Close"]}),
        "bars of five assets": (pd.concat(dict.fromkeys("abcde", bars), axis=1), {}),
    }
    for title, (prices, options) in inputs.items():

        def job(prices: object = prices, options: dict = options) -> None:
            # The real run does best, so that no rerun is spared.
            returns = iter([winner + 0.003, *[winner] * reruns])
            fc.gate_search(lambda _: next(returns), prices, reruns=reruns, **options)

        row(title, duration(best_seconds(job) / reruns))
