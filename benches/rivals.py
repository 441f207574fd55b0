"""flukecheck beside tuned NumPy and the fastest packages, with their answers compared."""

import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import baselines
import flukecheck as fc
import holdout
import numpy as np
import pandas as pd
import phacker.cscv
import vectorbt  # noqa: F401 (it adds the `vbt` accessor to frames)
from arch.bootstrap import MCS
from bankai_fast_mcs import ModelConfidenceSet
from scipy.special import ndtr
from timing import best_seconds, duration, heading, megabytes, peak_bytes, row, size, sweep

Job = Callable[[], Any]
SIZES = [(1120, 77), (2560, 1000), (2560, 10_000)]
SUMMARY = {"observations": 1250, "skewness": -3.0, "raw_kurtosis": 10.0, "trials": 100, "sharpe_variance": 0.002}


@dataclass
class Race:
    """Each job gives the answer, which must agree with ours within `tolerance`. `None` is not compared."""

    title: str
    size: str
    target: float
    ours: Job
    numpy: Job | None
    packages: dict[str, Job] = field(default_factory=dict)
    tolerance: float = 1e-9


def _million_in_numpy(sharpe: np.ndarray, skewness: np.ndarray, kurtosis: np.ndarray) -> np.ndarray:
    hurdle = 0.002**0.5 * baselines.expected_max_z(100)
    return ndtr((sharpe - hurdle) * np.sqrt(1249 / (1 + sharpe * ((kurtosis - 1) / 4 * sharpe - skewness))))


def _pbo_race(returns: np.ndarray, metric: str, blocks: int) -> Race:
    packages: dict[str, Job] = {}
    if metric == "sharpe":
        packages["phacker"] = lambda: phacker.cscv.cscv(returns, blocks)[0]
    # holdout keeps splits × candidates in memory, which is past 9 GB at the larger sizes.
    if returns.shape[1] <= (1000 if blocks == 16 else 100):
        packages["holdout"] = lambda: (
            holdout.probability_of_backtest_overfitting(returns, n_blocks=blocks, metric=metric).pbo
        )
    ours = lambda: fc.pbo(returns, blocks=blocks, metric=metric).pbo  # noqa: E731
    return Race(
        f"PBO, {metric}, S = {blocks}",
        size(returns),
        5,
        ours,
        partial(baselines.pbo, returns, blocks, metric),
        packages,
    )


def _diagnostic_races(returns: np.ndarray) -> Iterator[Race]:
    length = fc.familywise_test(returns, resamples=1).block_length
    small = returns.shape[1] <= 1000
    yield Race(
        "family-wise test",
        size(returns),
        8,
        lambda: fc.familywise_test(returns, block_length=length).p_value.min(),
        lambda: baselines.familywise_p(returns, length, 1999).min(),
        # Its statistic is not studentised by block, so its p-values are another test's.
        {"holdout": lambda: holdout.romano_wolf(returns, n_bootstrap=1999, block_length=length) and None}
        if small
        else {},
        tolerance=0.05,
    )
    frame = pd.DataFrame(returns)
    yield Race(
        "DSR of every candidate",
        size(returns),
        2,
        lambda: fc.deflated_sharpe(returns, effective_trials=100).dsr,
        lambda: baselines.deflated_sharpe(returns, 100),
        {"vectorbt": lambda: frame.vbt.returns(freq="D").deflated_sharpe_ratio(nb_trials=100)},
        tolerance=1e-4,
    )
    yield Race(
        "MinTRL of every candidate",
        size(returns),
        2,
        lambda: fc.min_track_record(returns).min_track_record,
        lambda: baselines.min_track_record(returns),
    )


def _by_arch(losses: np.ndarray) -> float:
    found = MCS(losses, 0.05, reps=1000, block_size=35, bootstrap="circular", seed=0)
    found.compute()
    return len(found.included) / losses.shape[1]


def _by_bankai(losses: np.ndarray) -> float:
    found = ModelConfidenceSet(losses, seed=0, verbose=False)
    found.run(B=1000, b=35, bootstrap="block", algorithm="2-pass")
    return len(found.get_mcs(alpha=0.05)[0]) / losses.shape[1]


def _winner_races() -> Iterator[Race]:
    for shape in ((1250, 100), (2520, 2000)):
        returns = sweep(*shape)
        ours = lambda returns=returns: fc.expected_sharpe(returns, block_length=35).expected_sharpe  # noqa: E731
        yield Race(
            "expected Sharpe ratio",
            size(returns),
            2,
            ours,
            partial(baselines.expected_sharpe, returns, 35),
            tolerance=0.003,
        )
    pair = sweep(2520, 2)
    ours = lambda: fc.compare(pair, block_length=35).p_value  # noqa: E731
    yield Race("comparison", size(pair), 2, ours, partial(baselines.comparison_p, pair, 35, 1999), tolerance=0.05)
    for candidates, target, name, rival in ((200, 10, "arch", _by_arch), (2000, 2, "bankai-fast-mcs", _by_bankai)):
        returns = sweep(2520, candidates) + np.linspace(0, 1e-3, candidates)
        returns /= 100 * returns.std(axis=0)
        ours = lambda it=returns: fc.confidence_set(it, resamples=1000, block_length=35).included.mean()  # noqa: E731
        yield Race(
            f"confidence set, against {name}", size(returns), target, ours, None, {name: partial(rival, -returns)}, 0.05
        )


def races() -> Iterator[Race]:
    for shape in SIZES:
        returns = sweep(*shape)
        yield from (_pbo_race(returns, metric, blocks) for metric in ("sharpe", "mean") for blocks in (16, 20))
        yield from _diagnostic_races(returns)
    yield from _winner_races()
    rng = np.random.default_rng(0)
    sharpe, skewness, kurtosis = rng.normal(0.1, 0.05, 10**6), rng.uniform(-1, 1, 10**6), rng.uniform(3, 9, 10**6)
    arrays = {"sharpe": sharpe, "skewness": skewness, "raw_kurtosis": kurtosis}
    yield Race(
        "DSR from numbers",
        "1,000,000",
        3,
        lambda: fc.formulas.deflated_sharpe(**SUMMARY | arrays, periods_per_year=None),
        lambda: _million_in_numpy(sharpe, skewness, kurtosis),
    )


def _run(race: Race) -> None:
    answer, rivals = race.ours(), ({"NumPy": race.numpy} if race.numpy else {}) | race.packages
    peaks = {}
    for name, job in rivals.items():
        theirs: list[Any] = []
        peaks[name] = peak_bytes(lambda job=job, theirs=theirs: theirs.append(job()))
        if theirs[0] is not None and not np.allclose(theirs[0], answer, rtol=1e-6, atol=race.tolerance):
            raise AssertionError(f"{race.title} at {race.size}: {name} gives {theirs[0]}, and flukecheck {answer}")
    seconds = {name: best_seconds(job) for name, job in rivals.items()}
    ours, fastest = best_seconds(race.ours), min(seconds, key=seconds.__getitem__)
    ratio = seconds[fastest] / ours
    row(
        race.title,
        race.size,
        duration(ours),
        duration(seconds["NumPy"]) if race.numpy else "",
        ", ".join(f"{name} {duration(seconds[name])} ({seconds[name] / ours:,.1f}x)" for name in race.packages),
        f"**{ratio:.1f}x**" + (" (short)" if ratio < race.target else ""),
        f"{race.target:g}x",
        f"{megabytes(peak_bytes(race.ours))} / {megabytes(peaks[fastest])}",
    )


def _import_seconds(statement: str) -> float:
    script = f"import time, numpy; started = time.perf_counter(); {statement}; print(time.perf_counter() - started)"
    # With compiled modules kept, as they are in an installed package.
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-E", "-X", f"pycache_prefix={cache}", "-c", script]
        return min(float(subprocess.check_output(command)) for _ in range(10))


def main(only: str = "") -> None:
    heading(
        "Against the rivals",
        ["job", "size", "flukecheck", "tuned NumPy", "packages", "lead", "target", "memory, ours / fastest rival's"],
    )
    for race in races():
        if only in race.title:
            _run(race)
    singles = {
        "flukecheck": lambda: fc.formulas.deflated_sharpe(
            sharpe=0.158,
            periods_per_year=None,
            observations=1250,
            skewness=-3.0,
            raw_kurtosis=10.0,
            trials=100,
            sharpe_variance=0.002,
        ),
        "holdout": lambda: holdout.deflated_sharpe_ratio(
            0.158, 1250, n_trials=100, trials_variance=0.002, skewness=-3.0, kurtosis=10.0
        ),
    }
    assert abs(singles["flukecheck"]() - singles["holdout"]()) < 1e-6
    times = [
        f"{name} {duration(min(timeit.repeat(job, number=10_000, repeat=7)) / 10_000)}" for name, job in singles.items()
    ]
    imports = [duration(_import_seconds(it)) for it in ("import flukecheck", "from flukecheck import gate")]
    print(f"\nOne DSR from numbers: {', '.join(times)}.")
    print(f"After NumPy, `import flukecheck` takes {imports[0]}, or {imports[1]} with all that `gate` loads.")
