"""How often the check for levels refuses simulated sweeps. Run this file to print the table in docs/inputs.md."""

from collections.abc import Callable

import numpy as np
from flukecheck import EvidenceError, Panel
from input_helpers import noise
from scipy.signal import lfilter

Sweep = Callable[[int, int], np.ndarray]
CANDIDATES = 20


def filtered(weights, feedback) -> Sweep:
    return lambda periods, seed: lfilter(weights, feedback, noise(periods + 50, CANDIDATES, seed), axis=0)[50:]


def totals(periods: int, seed: int) -> np.ndarray:
    return noise(periods, CANDIDATES, seed).cumsum(axis=0)


def one_among_returns(sweep: Sweep) -> Sweep:
    return lambda periods, seed: np.column_stack([sweep(periods, seed)[:, 0], noise(periods, CANDIDATES, seed)[:, 1:]])


SMOOTH = {
    "AR(1) returns, coefficient 0.8": filtered([1], [1, -0.8]),
    "5-period overlapping returns": filtered(np.ones(5), [1]),
    "20-period overlapping returns": filtered(np.ones(20), [1]),
}
TOTALS = {
    "cumulative returns, every column": totals,
    "cumulative returns, one column among plain returns": one_among_returns(totals),
}
OUTSIDERS = {f"{name}, one column among plain returns": one_among_returns(sweep) for name, sweep in SMOOTH.items()}


def share_refused(sweep: Sweep, periods: int, runs: int) -> float:
    refusals = 0
    for seed in range(runs):
        try:
            Panel(sweep(periods, seed))
        except EvidenceError as error:
            if error.code != "not_returns":
                raise
            refusals += 1
    return refusals / runs


if __name__ == "__main__":
    for name, sweep in (TOTALS | SMOOTH | OUTSIDERS).items():
        shares = (f"{share_refused(sweep, periods, 400):.0%}" for periods in (36, 60, 120, 250))
        print("|", " | ".join([name, *shares]), "|")
