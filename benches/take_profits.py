"""How often rules that sell only at a gain pass on a random walk, with profit booked at the close and marked to market.

python benches/take_profits.py
"""

from collections import Counter
from collections.abc import Sequence

import flukecheck as fc
import numpy as np
import pandas as pd
from timing import heading, row

BARS = 1250
POLICY = fc.Policy(blocks=2)


def _trades(rng: np.random.Generator, closes: np.ndarray, target: float, mean_wait: float) -> pd.DataFrame:
    """The last has no exit, unless the rule ends flat."""
    rows, entered = [], 0
    while entered < len(closes):
        later = entered + np.flatnonzero(closes[entered:] > closes[entered] + target)
        left, exit_price = (later[0], closes[later[0]]) if later.size else (np.nan, np.nan)
        rows.append([entered, left, closes[entered], exit_price])
        entered = later[0] + rng.geometric(1 / (1 + mean_wait)) - 1 if later.size else len(closes)
    return pd.DataFrame(rows, columns=["EntryBar", "ExitBar", "EntryPrice", "ExitPrice"]).assign(Size=1)


def measure(
    rng: np.random.Generator, runs: int, targets: Sequence[float], mean_wait: float, lists_the_open_trade: bool
) -> Counter[str]:
    counts: Counter[str] = Counter()
    for _ in range(runs):
        closes = 1000 + rng.normal(0, 5, BARS).cumsum()
        lists = {target: _trades(rng, closes, target, mean_wait) for target in targets}
        closed = {target: it.dropna() for target, it in lists.items()}
        booked = [
            np.bincount(it["ExitBar"].astype(int), it["ExitPrice"] - it["EntryPrice"], BARS) for it in closed.values()
        ]
        try:
            counts["booked"] += fc.gate(fc.Panel(np.transpose(booked), check_levels=False), POLICY).passed
        except fc.EvidenceError as error:
            counts[error.code] += 1
        try:
            counts["marked"] += fc.gate(
                fc.Panel.from_trades(lists if lists_the_open_trade else closed, closes), POLICY
            ).passed
        except fc.EvidenceError as error:
            counts["refused"] += error.code == "bad_trades"
    return counts


if __name__ == "__main__":
    heading(
        "Passes in 1,000 random walks", ["rules", "mean wait", "open trade", "booked at the close", "marked", "refused"]
    )
    for targets in ((6,), (3, 6, 12, 24)):
        for wait in (0, 10):
            for is_listed in (True, False):
                counts = measure(np.random.default_rng(1), 1000, targets, wait, is_listed)
                row(
                    str(len(targets)),
                    str(wait),
                    "listed" if is_listed else "left out",
                    *(f"{counts[it] / 10:.1f}%" for it in ("booked", "marked", "refused")),
                )
