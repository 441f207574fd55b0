"""Growth with size and threads, the largest sweeps, and how soon Ctrl-C is heard."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import flukecheck as fc
import numpy as np
from shapes import SHAPES
from timing import best_seconds, duration, heading, megabytes, peak_bytes, row, size, sweep

KERNELS: dict[str, Callable[..., object]] = {
    "DSR": partial(fc.deflated_sharpe, effective_trials=50),
    "PBO": partial(fc.pbo, metric="sharpe"),
    "family-wise": fc.familywise_test,
    "clustering": fc.cluster_trials,
    "gate": fc.gate,
}
_GATE_A_MAP = """
import concurrent.futures, sys, time, flukecheck as fc
started, peak = time.perf_counter(), 0
gating = concurrent.futures.ThreadPoolExecutor().submit(lambda: fc.gate(fc.read_panel(sys.argv[1])))
while concurrent.futures.wait([gating], 0.01).not_done:
    peak = max(peak, next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("RssAnon")))
assert gating.result()
print(time.perf_counter() - started, peak)
"""


def _large_sweep(periods: int, candidates: int, seed: int = 0) -> np.ndarray:
    """Five families, made in place."""
    rng = np.random.default_rng(seed)
    returns = rng.standard_normal((periods, candidates // 5, 5))
    returns += 1.5 * rng.standard_normal((periods, 1, 5))
    returns *= 0.005
    return returns.reshape(periods, candidates)


def _cost(job: Callable[[], object]) -> str:
    return f"{duration(best_seconds(job))}, {megabytes(peak_bytes(job))}"


def _seconds_to_stop(job: Callable[[], object], after_seconds: float) -> float:
    # A job in the background starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(after_seconds, signal.raise_signal, [signal.SIGINT])
    pressed = time.perf_counter() + after_seconds
    try:
        timer.start()
        while True:
            job()
    except KeyboardInterrupt:
        return time.perf_counter() - pressed


def _past_the_exact_count() -> None:
    heading(
        "Effective trials of 2,520 × 20,000", ["sweep", "exact", "in the gate", "gate", "over PBO and the bootstrap"]
    )
    for title, shape in SHAPES.items():
        returns = shape(2520, 20_000)
        counts = fc.cluster_trials(returns), fc.gate(returns).cluster_trials
        gate, *parts = (best_seconds(partial(KERNELS[name], returns)) for name in ("gate", "PBO", "family-wise"))
        row(title, *(f"{it.effective_trials:,}" for it in counts), duration(gate), f"{gate / sum(parts):.1f}x")


def _mapped() -> None:
    """It needs 10 GB of disk. Pages of the file belong to the system, so only the process's own are counted."""
    with tempfile.TemporaryDirectory() as folder:
        returns = np.lib.format.open_memmap(Path(folder, "sweep.npy"), "w+", shape=(2520, 500_000))
        for first in range(0, len(returns), 40):
            returns[first : first + 40] = _large_sweep(40, returns.shape[1], first) + np.resize(
                [1e-3, 0, 0, 0, 0], returns.shape[1]
            )
        printed = subprocess.check_output([sys.executable, "-c", _GATE_A_MAP, returns.filename], text=True)
    seconds, peak_kib = map(float, printed.split())
    print(f"\nA mapped {size(returns)} sweep that passes takes {duration(seconds)} and {megabytes(1024 * peak_kib)}.")


def main() -> None:
    _past_the_exact_count()
    _mapped()
    heading("Time, and memory beyond the input", ["size", "input", *KERNELS, "slowest of 8 stops by Ctrl-C"])
    for shape in (
        (2520, 1000),
        (25_200, 1000),
        (2520, 10_000),
        (2520, 100_000),
        (252_000, 1000),
        (100_000, 50),
        (1_000_000, 50),
    ):
        returns = _large_sweep(*shape)
        costs = [
            "past its limit" if name == "clustering" and shape[1] > 30_000 else _cost(partial(call, returns))
            for name, call in KERNELS.items()
        ]
        gate = partial(fc.gate, returns)
        stops = [_seconds_to_stop(gate, moment) for moment in np.linspace(0.05, 0.95, 8) * best_seconds(gate)]
        row(size(returns), megabytes(returns.nbytes), *costs, duration(max(stops)))

    returns = sweep(2520, 1000)
    heading("More splits and resamples, at 2,520 × 1,000", ["job", "time and memory"])
    for blocks in (16, 20, 24):
        row(f"PBO, S = {blocks}", _cost(partial(KERNELS["PBO"], returns, blocks=blocks)))
    for resamples in (1999, 19_999, 199_999):
        row(f"family-wise, {resamples:,} resamples", _cost(partial(fc.familywise_test, returns, resamples=resamples)))

    returns, cores = sweep(2560, 5000), len(os.sched_getaffinity(0))
    heading("Speed-up over one thread, at 2,560 × 5,000", ["threads", *KERNELS])
    seconds = {
        threads: [best_seconds(partial(call, returns, threads=threads), 1.5) for call in KERNELS.values()]
        for threads in (1, *(count for count in (2, 4, 8, 16, 32) if count <= cores))
    }
    for threads in list(seconds)[1:]:
        row(str(threads), *(f"{one / many:.2f}x" for one, many in zip(seconds[1], seconds[threads], strict=True)))
