"""Timing, peak memory and tables, for the benchmarks."""

import ctypes
import gc
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from scenarios import families


def sweep(periods: int, candidates: int, count: int = 5, correlation: float = 0.7) -> np.ndarray:
    return np.ascontiguousarray(families(np.random.default_rng(0), periods, candidates, count, correlation))


def best_seconds(job: Callable[[], object], budget_seconds: float = 0.4) -> float:
    """The best of as many runs as fit the budget: at least three, unless one takes over two seconds."""
    # BLAS threads spin for a while after their work, on the cores that the next job needs.
    time.sleep(0.15)
    times: list[float] = []
    while not times or (sum(times) < budget_seconds or (len(times) < 3 and times[0] < 2)):
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return min(times)


def _status_bytes(key: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return 1024 * next(int(line.split()[1]) for line in lines if line.startswith(key))


def peak_bytes(job: Callable[[], object]) -> int:
    """How far the job raises the resident memory. It needs Linux and glibc."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = _status_bytes("VmRSS")
    job()
    return max(0, _status_bytes("VmHWM") - before)


def duration(seconds: float) -> str:
    unit, scale = next((unit, scale) for unit, scale in (("s", 1), ("ms", 1e-3), ("µs", 0)) if seconds >= scale)
    return f"{seconds / (scale or 1e-6):#.3g}".rstrip(".") + f" {unit}"


def megabytes(count: int) -> str:
    return f"{count / 1e6:,.0f} MB" if count >= 1e6 else "<1 MB"


def size(returns: np.ndarray) -> str:
    return " × ".join(f"{length:,}" for length in returns.shape)


def heading(title: str, columns: Sequence[str]) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    print("|" + "---|" * len(columns))


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
