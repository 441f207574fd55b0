"""Turns the calibration's counts into the tables and the plot of its page."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from calibration_cells import COUNTS, PERIODS, POWER_SCENARIOS, SCENARIOS, TESTS
from hard_scenarios import BEYOND
from scipy.stats import binom

TITLES = dict(zip(TESTS, ("the gate", "clustered DSR", "DSR at K = N", "family-wise"), strict=True))
COLOURS = dict(zip(TESTS, ("#0b5cad", "#c4471b", "#8a8f98", "#2a9d6f"), strict=True))


def markdown(table: pd.DataFrame, corner: str) -> str:
    lines = [[corner, *map(str, table.columns)], ["---", *["--:"] * table.shape[1]]]
    lines += [
        [str(name), *("refused" if np.isnan(value) else f"{value:.1f}" for value in values)]
        for name, values in table.iterrows()
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _worst(cells: pd.DataFrame) -> str:
    """For each scenario: the gate's worst rate over N at each T, then each other test's worst over both."""
    by_periods = cells.pivot_table("gate", "scenario", "periods", "max").rename(columns="T = {:,}".format)
    others = cells.groupby("scenario")[[*TESTS[1:], "refused"]].max().rename(columns=TITLES)
    return markdown(by_periods.join(others).loc[[name for name in SCENARIOS if name in others.index]], "scenario")


def _headline(level: pd.DataFrame) -> str:
    # The chance that a cell whose true rate is 5% shows at least what this one did.
    chance = binom.sf((level["gate"] * level["runs"] / 100).round() - 1, level["runs"], 0.05)
    worst = level.loc[level["gate"].idxmax()]
    return (
        f"Over {len(level)} cells and {level['runs'].sum():,} sweeps, the gate passed {level['gate'].mean():.1f}% in "
        f"the average cell and {worst['gate']:.1f}% in the worst\n({worst['scenario']}, T = {worst['periods']:,}, "
        f"N = {worst['candidates']:,}, {worst['runs']:,} runs). Cells above 5%: {(level['gate'] > 5).sum()}.\n"
        f"Cells above it by more than sampling error (one-sided, at 1%): {(chance < 0.01).sum()}."
    )


def _tables(cells: pd.DataFrame, level: pd.DataFrame) -> dict[str, str]:
    power = cells[cells["study"] == "power"].copy()
    power["name"] = [f"{it.scenario}, Sharpe {it.edge:g}, T = {it.periods:,}" for it in power.itertuples()]
    listed = power[(power["periods"] != 1250) | (power["edge"] == 1.5) & power["scenario"].isin(POWER_SCENARIOS)]
    coverage = cells[cells["study"] == "coverage"].copy()
    coverage["held"] = 100 * coverage["covered"] / (100 - coverage["refused"])
    held = coverage.pivot_table("held", "scenario", ["candidates", "periods"], sort=False).sort_index(axis=1)
    held.columns = [f"N = {count}, T = {periods:,}" for count, periods in held.columns]
    return {
        "headline": _headline(level),
        "level": _worst(level),
        "beyond": _worst(cells[cells["scenario"].isin(BEYOND)]),
        "power": markdown(listed.set_index("name")[list(TESTS)].rename(columns=TITLES), "sweep"),
        "coverage": markdown(held, "scenario"),
    }


def _plot(cells: pd.DataFrame, level: pd.DataFrame, path: Path) -> None:
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.9), layout="constrained", width_ratios=(3, 2))
    curve = cells.query("study == 'power' and scenario == 'two families' and periods == 1250").sort_values("edge")
    jitter = np.random.default_rng(0).uniform(-0.07, 0.07, len(level))
    for place, test in enumerate(TESTS):
        across = level["periods"].map(PERIODS.index) + (place - 1.5) * 0.2 + jitter
        left.scatter(across, level[test], 7, COLOURS[test], alpha=0.7, linewidths=0)
        dashes = {"familywise": ":"}.get(test, "-")
        right.plot(
            curve["edge"], curve[test], dashes, marker="o", markersize=3, color=COLOURS[test], label=TITLES[test]
        )
    left.axhline(5, color="black", linewidth=0.8, linestyle="--")
    left.set_yscale("function", functions=(lambda rate: np.sqrt(np.abs(rate)), np.square))
    left.set(xticks=range(len(PERIODS)), xticklabels=[f"{periods:,}" for periods in PERIODS], xlabel="Periods, T")
    left.set(yticks=[0, 1, 5, 10, 25, 50, 100], ylim=(0, 100), ylabel="No-skill sweeps passed, %")
    left.set_title("False passes: a dot for each scenario and N", loc="left")
    right.set(xlabel="The edge's true annual Sharpe ratio", ylabel="Found, %", ylim=(0, 102))
    right.set_title("Power: two families, T = 1,250, N = 100", loc="left")
    for axes in (left, right):
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(path, dpi=120)


def fill_in(page: Path, tables: dict[str, str]) -> None:
    """Writes each table between the comment that names it and the next `end`."""
    text = page.read_text(encoding="utf-8")
    for name, table in tables.items():
        text = re.sub(f"(<!-- {name} -->).*?(<!-- end -->)", f"\\1\n\n{table}\n\n\\2", text, flags=re.DOTALL)
    page.write_text(text, encoding="utf-8")


def publish(counts: Path, page: Path) -> None:
    cells = pd.read_csv(counts)
    cells[list(COUNTS)] = 100 * cells[list(COUNTS)].div(cells["runs"], axis=0)
    level = cells[(cells["study"] == "level") & ~cells["scenario"].isin(BEYOND)]
    fill_in(page, _tables(cells, level))
    _plot(cells, level, page.with_suffix(".png"))
