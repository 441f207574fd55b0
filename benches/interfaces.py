"""Every feature through every interface, at odd sizes and on awkward sweeps."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import flukecheck as fc
import numpy as np
import pandas as pd
import polars as pl
from timing import best_seconds, duration, heading, megabytes, peak_bytes, row, size, sweep

FEATURES: dict[str, Callable[[object], object]] = {
    "DSR": partial(fc.deflated_sharpe, effective_trials=50),
    "robust DSR": partial(fc.deflated_sharpe, effective_trials=50, error_model="robust"),
    "MinTRL": fc.min_track_record,
    "haircut": partial(fc.haircut_sharpe, method="by"),
    "clusters": fc.cluster_trials,
    "PBO": partial(fc.pbo, metric="sharpe"),
    "family-wise": fc.familywise_test,
    "expected": fc.expected_sharpe,
    "set": fc.confidence_set,
    "gate": fc.gate,
}


def _timed(job: Callable[[], object]) -> str:
    return duration(best_seconds(job, 0.1))


def _frame(returns: np.ndarray) -> pd.DataFrame:
    dates = pd.bdate_range("2000-01-03", periods=len(returns), name="date")
    return pd.DataFrame(returns, dates, [f"c{column}" for column in range(returns.shape[1])])


def _inputs(returns: np.ndarray) -> dict[str, Callable[[], object]]:
    """Each makes what a call is given. Only the work that a user's call would do is left to be timed."""
    rng, frame = np.random.default_rng(1), _frame(returns)
    ready = {
        "array": returns,
        "Fortran array": np.asfortranarray(returns),
        "float32": returns.astype(np.float32),
        "pandas, dated": frame,
        "polars, dated": pl.from_pandas(frame.reset_index()),
        "sparse": returns * (rng.random(returns.shape) < np.geomspace(1e-4, 0.3, returns.shape[1])),
        "duplicates": np.ascontiguousarray(returns[:, np.arange(returns.shape[1]) // 10]),
        "whole ticks": np.round(returns, 2),
        "each better than the last": returns[:, [0]] + 0.01 * returns + np.linspace(0, 0.01, returns.shape[1]) / 5,
    }
    rate = pd.Series(1e-4 + 1e-5 * rng.random(len(returns)), frame.index)
    return {name: lambda it=it: it for name, it in ready.items()} | {
        "risk-free series": lambda: fc.Panel(frame, risk_free=rate)
    }


def _in_memory() -> None:
    heading("In memory", ["input", "size", *FEATURES])
    for returns in (sweep(2520, 1000), sweep(777, 53)):
        for name, make in _inputs(returns).items():
            row(name, size(returns), *(_timed(lambda call=call, make=make: call(make())) for call in FEATURES.values()))


def _files(folder: Path) -> None:
    heading("Files", ["file", "size", "polars alone", "read_panel", "ratio", "flukecheck gate"])
    for returns in (sweep(2520, 5000), sweep(131, 6)):
        frame = pl.from_pandas(_frame(returns).reset_index()).with_columns(pl.col("date").cast(pl.Date))
        for kind in ("csv", "parquet"):
            path = folder / f"sweep.{kind}"
            getattr(frame, f"write_{kind}")(path)
            alone, ours = (
                best_seconds(partial(read, path), 2 if returns.size > 1e6 else 0.1)
                for read in (getattr(pl, f"read_{kind}"), fc.read_panel)
            )
            command = partial(subprocess.run, [sys.executable, "-m", "flukecheck", "gate", path], capture_output=True)
            row(kind, size(returns), duration(alone), duration(ours), f"{ours / alone:.2f}", _timed(command))


def _other_jobs() -> None:
    heading("Other jobs", ["job", "time", "memory"])
    returns, wide = sweep(2520, 1000), sweep(2520, 10_000)
    verdict, wide_verdict, splitter = fc.gate(returns), fc.gate(wide), fc.CombinatorialPurgedCV(10, 3, gap=5)
    record, frame, odd = verdict.to_json(), _frame(returns), sweep(1003, 77)
    known = {"sharpe": np.linspace(0.1, 3, 100_000), "periods_per_year": 252, "trials": 100}
    jobs = {
        "`Panel` of a 2,520 × 1,000 array (20 MB)": lambda: fc.Panel(returns),
        "the same from pandas": lambda: fc.Panel(frame),
        "PBO with a Python metric, 1,003 × 77, S = 12": lambda: fc.pbo(
            odd, blocks=12, metric=lambda rows: rows.mean(axis=0)
        ),
        "PBO at S = 24, 1,003 × 77": lambda: fc.pbo(odd, blocks=24),
        "the same, and its 2.7 million cases to polars": lambda: fc.pbo(odd, blocks=24).to_polars(),
        "the same, to pandas": lambda: fc.pbo(odd, blocks=24).to_pandas(),
        "`compare`, 2,520 periods": lambda: fc.compare(returns[:, 0], returns[:, 1]),
        "the same from pandas series": lambda: fc.compare(frame["c0"], frame["c1"]),
        "`confidence_set`, 2,520 × 10,000": lambda: fc.confidence_set(wide),
        "`to_json`, 1,000 candidates": verdict.to_json,
        "`verify`, 2,520 × 1,000": lambda: fc.verify(record, returns),
        "`to_html`, 2,520 × 10,000": wide_verdict.to_html,
        "120 purged splits of 2,520 rows, and their 36 paths": lambda: splitter.path_sharpes(
            returns[test, 0] for _, test in splitter.split(returns)
        ),
        "`min_backtest_length`, 100,000": lambda: fc.formulas.min_backtest_length(**known),
        "`haircut_sharpe` from numbers, 100,000": lambda: fc.formulas.haircut_sharpe(**known, observations=1000),
        "`detection_power`, 100,000": lambda: fc.formulas.detection_power(
            **known, observations=1000, skewness=0, raw_kurtosis=3, sharpe_variance=0.25
        ),
    }
    for title, job in jobs.items():
        row(title, _timed(job), megabytes(peak_bytes(job)))


def main() -> None:
    _in_memory()
    with tempfile.TemporaryDirectory() as folder:
        _files(Path(folder))
    _other_jobs()
