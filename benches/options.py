"""What factors, unequal lives and benchmarks add to a gate."""

import flukecheck as fc
import numpy as np
from panel_scenarios import closed_after_losses
from shapes import real_grid
from timing import best_seconds, duration, heading, row, size, sweep


def _seconds(returns: np.ndarray, **options: object) -> float:
    return best_seconds(lambda: fc.gate(fc.Panel(returns, **options)))


def main() -> None:
    titles = ["five factors", "ragged", "a benchmark", "a benchmark for each"]
    heading("Options of Panel, as multiples of the plain gate", ["size", "plain", *titles])
    shapes = (250, 100), (1280, 100), (2560, 1000), (1250, 5000), (25_000, 200), (100_000, 20)
    for title, own in [("real rules, ", real_grid(5000, 75, -1.0)), *(("", sweep(*shape)) for shape in shapes)]:
        rng, shape = np.random.default_rng(1), own.shape
        factors = rng.normal(4e-4, 0.01, (shape[0], 5))
        each = np.ascontiguousarray(factors[:, np.arange(shape[1]) % 5])
        times = (
            _seconds(own + factors @ rng.uniform(0, 1, (5, shape[1])), factors=factors),
            _seconds(np.where(closed_after_losses(rng, own), own, np.nan), ragged=True),
            _seconds(own + factors[:, :1], benchmark=factors[:, 0]),
            _seconds(own + each, benchmark=each),
        )
        plain = _seconds(own)
        row(title + size(own), duration(plain), *(f"{it / plain:.2f}" for it in times))
