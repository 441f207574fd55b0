"""Turns the counts for benchmarks, factors and unequal lives into the tables of the calibration page."""

from pathlib import Path

import pandas as pd
from calibration_page import fill_in, markdown
from panel_cells import COUNTS
from scipy.stats import binom

TITLES = {
    "benchmark": "A benchmark",
    "factors": "Factors",
    "lives": "Unequal lives and short stretches",
    "steered": "Steered searches with each of those",
}


def _summary(cells: pd.DataFrame) -> str:
    lines = [
        "| kind | cells | sweeps | average | worst | average, no DSR | worst, no DSR | cells beyond sampling error |"
    ]
    lines.append("| --- |" + " --: |" * 7)
    for study, title in TITLES.items():
        own = cells[cells["study"] == study]
        counts = (own["without_dsr"] * own["runs"] / 100).round()
        beyond = (binom.sf(counts - 1, own["runs"], 0.05) < 0.01).sum()
        rates = " | ".join(f"{own[count].agg(how):.1f}" for count in COUNTS[:2] for how in ("mean", "max"))
        lines.append(f"| {title} | {len(own)} | {own['runs'].sum():,} | {rates} | {beyond} |")
    return "\n".join(lines)


def publish(counts: Path, page: Path) -> None:
    cells = pd.read_csv(counts)
    cells[list(COUNTS)] = 100 * cells[list(COUNTS)].div(cells["runs"], axis=0)
    power = cells[cells["study"] == "power"].set_index("scenario")[list(COUNTS[:2])]
    power.columns = ["default", "no DSR"]
    fill_in(page, {"panels": _summary(cells), "policies": markdown(power, "sweep")})
