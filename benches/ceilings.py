"""How close each kernel comes to what this machine can do."""

import math
import os
from concurrent.futures import ThreadPoolExecutor

import flukecheck as fc
import numpy as np
from flukecheck import _core
from flukecheck._panel.panel import evidence_of
from timing import best_seconds, duration, heading, row, sweep

CORES = len(os.sched_getaffinity(0))
# Arithmetic, comparisons and counts for one candidate in one split, over both of the kernel's passes.
CSCV_OPERATIONS = {"mean": 2 + 5, "sharpe": 9 + 13}


def _product_flops(dtype: type) -> float:
    square = np.ones((3000, 3000), dtype)
    return 2 * 3000**3 / best_seconds(lambda: square @ square, 1)


def _read_bytes_per_second(parts: list[np.ndarray]) -> float:
    with ThreadPoolExecutor(CORES) as pool:
        return sum(part.nbytes for part in parts) / best_seconds(lambda: list(pool.map(np.max, parts)))


def _line(kernel: str, seconds: float, work: float, ceiling: float, unit: str, source: str) -> None:
    rate = work / seconds
    row(
        kernel,
        duration(seconds),
        f"{rate / 1e9:,.0f} {unit}",
        f"{ceiling / 1e9:,.0f}, {source}",
        f"{rate / ceiling:.0%}",
    )


def main() -> None:
    heading("Kernels against the machine, at 2,560 × 10,000", ["kernel", "time", "rate", "ceiling", "share"])
    returns = sweep(2560, 10_000)
    (periods, count), evidence = returns.shape, evidence_of(returns)[1]
    memory = _read_bytes_per_second(np.array_split(returns, CORES))
    _line(
        "checks and moments", best_seconds(lambda: fc.Panel(returns)), returns.nbytes, memory, "GB/s", "reading memory"
    )

    # A fused multiply-add is two flops on one pipe, and there are as many pipes again for additions.
    operations = _product_flops(np.float64)
    for metric, each in CSCV_OPERATIONS.items():
        seconds = best_seconds(lambda metric=metric: _core.pbo(evidence, 16, metric, 0.0))
        _line(
            f"CSCV, {metric}, S = 16",
            seconds,
            each * math.comb(16, 8) * count,
            operations,
            "G operations/s",
            "every vector pipe",
        )

    cached = _read_bytes_per_second(
        [np.broadcast_to(np.ones(periods * 8), (20_000, periods * 8)) for _ in range(CORES)]
    )
    seconds = best_seconds(lambda: _core.familywise_test(evidence, 0.95, 1999, 0, 35))
    _line("bootstrap", seconds, 8 * 1999 * (periods // 35) * count, cached, "GB/s", "reading a tile from cache")

    seconds = best_seconds(lambda: _core.cluster_trials(evidence, 0.5))
    _line("correlation screen", seconds, periods * count**2, _product_flops(np.float32), "GFLOP/s", "BLAS in float32")
