"""Writes the README's figures from the measured ones in docs/."""

import re
import textwrap
from pathlib import Path

import pandas as pd
from calibration_page import fill_in
from hard_scenarios import BEYOND

ROOT = Path(__file__).parents[1]


def _rates(name: str, query: str, count: str) -> pd.Series:
    cells = pd.read_csv(ROOT / "docs" / name).query(query, local_dict={"beyond": list(BEYOND)})
    return cells[count] / cells["runs"]


def _false_passes() -> str:
    level = "study == 'level' and scenario not in @beyond"
    gate, dsr = (_rates("calibration.csv", level, count) for count in ("gate", "clustered_dsr"))
    panels = _rates("calibration-panels.csv", "study != 'power'", "passed")
    return (
        f"**False passes.** Over {len(gate)} kinds and sizes of sweep with no skill, the gate passed {gate.mean():.1%} "
        f"on average and {gate.max():.1%} at worst. It promises 5%, which the worst of so many samples can exceed by "
        f"chance. DSR alone passed up to {dsr.max():.0%}. With a benchmark, factors or funds that close, the gate's "
        f"worst was {panels.max():.1%}."
    )


def _searches() -> str:
    long, short = (
        _rates("calibration-searches.csv", f"study == 'guard' and trials {it} 100", "passed") for it in (">=", "<")
    )
    unguarded = _rates("calibration-searches.csv", "study == 'guard'", "default_if_fixed")
    return (
        f"**Searches that learn.** From 100 trials, it passed {long.mean():.1%} of searches with no skill on average, "
        f"where a gate that took the trials as fixed passed up to {unguarded.max():.0%}. At 30 trials the worst was "
        f"{short.max():.1%}."
    )


def _power() -> str:
    planted = "study == 'power' and periods == 1250 and edge == 1.5 and scenario {} 'independent'"
    correlated, independent = (_rates("calibration.csv", planted.format(it), "gate") for it in ("!=", "=="))
    mirrored = _rates(
        "calibration-panels.csv", "study == 'power' and scenario.str.endswith('long and short')", "passed"
    )
    return (
        "**Power.** In five years of daily returns, it finds one true Sharpe ratio of 1.5 among 100 correlated "
        f"candidates {correlated.min():.0%} to {correlated.max():.0%} of the time, but among independent ones only "
        f"{independent.mean():.0%}. When every rule is tried both long and short, it can find as little as "
        f"{mirrored.min():.1%} of edges, unless DSR is switched off."
    )


def _speed() -> str:
    page = (ROOT / "docs" / "performance.md").read_text(encoding="utf-8")
    row = next(line for line in page.splitlines() if line.startswith("| real grid, long and short"))
    (_, (time, lead), _, (_, largest)) = re.findall(r"([\d.]+ m?s): \*\*([\d.]+)x", row)
    return (
        f"**Speed.** On two cores, a gate on 1,000 long-short rules over ten years of the S&P 500 takes {time}, "
        f"which is {lead} times as fast as tuned NumPy. At 10,000 rules it is {largest} times as fast."
    )


def headlines() -> str:
    items = (_false_passes(), _searches(), _power(), _speed())
    return "\n".join(textwrap.fill(it, 120, initial_indent="- ", subsequent_indent="  ") for it in items)


if __name__ == "__main__":
    fill_in(ROOT / "README.md", {"figures": headlines()})
