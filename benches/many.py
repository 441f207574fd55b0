"""Gates by the thousand, and what the digest costs."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import baselines
import flukecheck as fc
import numpy as np
import polars as pl
from flukecheck._panel.panel import evidence_of
from flukecheck._verdict.digest import digest_of
from scenarios import families
from timing import best_seconds, duration, heading, megabytes, row, size, sweep

# In a fresh process, so that its peak is the whole cost.
_FROM_FILES = """
import pathlib, sys, flukecheck as fc
batch = fc.gate_many({path.name: path for path in pathlib.Path(sys.argv[1]).iterdir()})
assert not any(result.error for result in batch.values())
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


def _from_files(sweeps: list[np.ndarray], count: int, kind: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        paths = [Path(name, f"{number}.{kind}") for number in range(count)]
        for path, returns in zip(paths, sweeps, strict=False):
            np.save(path, returns) if kind == "npy" else getattr(pl.DataFrame(returns), f"write_{kind}")(path)
        # Links to the first files, which spares 20 GB of disk.
        for number, path in enumerate(paths[len(sweeps) :]):
            path.hardlink_to(paths[number % len(sweeps)])
        started = time.perf_counter()
        peak_kib = int(subprocess.check_output([sys.executable, "-c", _FROM_FILES, name]))
        row(
            f"{count:,} from {kind} files",
            f"{count / (time.perf_counter() - started):,.0f}",
            "",
            megabytes(1024 * peak_kib),
        )


def main() -> None:
    heading("Default gates of 1,280 × 100", ["job", "gates a second", "lead", "peak memory of the process"])
    rng = np.random.default_rng(0)
    sweeps = [np.ascontiguousarray(families(rng, 1280, 100, 5, 0.7)) for _ in range(200)]
    numpy_rate = 50 / best_seconds(lambda: [baselines.gate(returns, 25) for returns in sweeps[:50]])
    rate = 2000 / best_seconds(lambda: fc.gate_many(dict(enumerate(sweeps * 10))))
    row("tuned NumPy", f"{numpy_rate:,.0f}", "", "")
    row("2,000 by `gate_many`", f"{rate:,.0f}", f"**{rate / numpy_rate:.1f}x**", "")
    for count, kind in ((20_000, "parquet"), (2000, "npy"), (2000, "csv")):
        _from_files(sweeps, count, kind)

    heading("The digest", ["size", "gate", "of which the digest"])
    for returns in (sweeps[0], sweep(2560, 1000), sweep(100_000, 20)):
        panel, evidence = evidence_of(returns)
        gate, digest = (
            best_seconds(lambda it=returns: fc.gate(it)),
            best_seconds(lambda panel=panel, evidence=evidence: digest_of(panel, evidence.candidate_digests())),
        )
        row(size(returns), duration(gate), f"{digest / gate:.0%}")
