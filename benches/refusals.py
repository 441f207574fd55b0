"""How often the input checks refuse honest sweeps, and how often a stray column clears. Prints Markdown tables.

python benches/refusals.py [MONTHLY_FUND_RETURNS.csv ...]
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import flukecheck as fc
import numpy as np
import pandas as pd
from engine_columns import BESIDE_EQUITY, BESIDE_RETURNS, beside
from skfolio.datasets import load_factors_dataset
from timing import heading, row
from traps import noise

sys.path.insert(0, str(Path(__file__).parents[1] / "examples"))
import real_sweeps

# Without DSR more candidates would clear, so more are examined.
POLICY = fc.Policy(blocks=2, min_dsr=None)
OF_THE_INPUT_CHECKS = {
    "carried_forward",
    "cash_like",
    "follows_benchmark",
    "not_equity",
    "not_returns",
    "repeated_rows",
}
WINDOWS = 20


def outcome(make: Callable[[], fc.Panel]) -> str:
    try:
        return "pass" if fc.gate(make(), POLICY, search="fixed").passed else "fail"
    except fc.EvidenceError as error:
        return "refused" if error.code in OF_THE_INPUT_CHECKS | {"annual_rate", "units_mismatch"} else "fail"


def forms(returns: pd.DataFrame, market: pd.Series | None) -> Iterator[Callable[[], fc.Panel]]:
    yield partial(fc.Panel, returns)
    yield partial(fc.Panel, returns, annual_risk_free=0.02)
    yield partial(fc.Panel, (100 * returns).round(2), annual_risk_free=2)
    yield partial(fc.Panel.from_equity, (1e5 * (1 + returns).cumprod()).round(2))
    if market is not None:
        yield partial(fc.Panel, returns, benchmark=market)


def honest(name: str, returns: pd.DataFrame, lengths: tuple[int, ...], market: pd.Series | None = None) -> None:
    """On evenly spaced windows. With `market`, each is also given an edge, so that it has winners to examine."""
    counts: Counter[str] = Counter()
    for length in (it for it in lengths if it <= len(returns)):
        for first in np.unique(np.linspace(0, len(returns) - length, WINDOWS).astype(int)):
            window = returns.iloc[first : first + length]
            edges = [window] if market is None else [window, window + window.abs() * 6 / length**0.5]
            counts.update(outcome(make) for sweep in edges for make in forms(sweep, market))
    total = counts.total()
    row(name, f"{total:,}", f"{counts['pass']:,}", f"{counts['refused']:,} ({counts['refused'] / total:.1%})")


def stray_passes(column: Callable[..., object], is_equity: bool, seed: int) -> bool:
    rng = np.random.default_rng(seed)
    returns = noise(rng, (250, 1000, 2500)[seed % 3])
    table = beside((1 + returns).cumprod() if is_equity else returns, column, rng)
    options = [{}, {"risk_free": 0}, {"annual_risk_free": 0.01}, {"benchmark": returns.mean(axis=1)}][seed % 4]
    try:
        result = fc.gate((fc.Panel.from_equity if is_equity else fc.Panel)(table, **options), POLICY)
    except fc.EvidenceError:
        return False
    return bool(result.clears[-1])


def main(fund_files: list[str]) -> None:
    heading("Honest sweeps", ["sweep", "gates", "passed", "refused"])
    market = real_sweeps.prices().pct_change()
    for sweep in real_sweeps.SWEEPS:
        honest(sweep.__name__.replace("_", " "), sweep().dropna(), (250, 1250, 4000), market)
    funds = {"five factor ETFs": load_factors_dataset().resample("ME").last().pct_change().dropna()}
    for path in fund_files:
        returns = pd.DataFrame(fc.read_panel(path).values)
        funds[Path(path).stem] = returns.set_axis(pd.date_range("2000", periods=len(returns), freq="ME"))
    for name, returns in funds.items():
        honest(f"{name}, monthly", returns, (36, 60, 100))

    heading("Stray columns that cleared", ["column", "of 60 sweeps"])
    for columns, is_equity in ((BESIDE_RETURNS, False), (BESIDE_EQUITY, True)):
        for name, column in columns.items():
            if passes := sum(stray_passes(column, is_equity, seed) for seed in range(100, 160)):
                row(name, str(passes))


if __name__ == "__main__":
    main(sys.argv[1:])
