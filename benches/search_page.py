"""Turns the counts for searches that learn into the tables of the calibration page."""

from pathlib import Path

import pandas as pd
from calibration_page import fill_in, markdown
from other_searches import SET_ASIDE
from scipy.stats import binom
from search_cells import ALL_STEERED, COUNTS

SHORT = 100


def _rates(cells: pd.DataFrame, by: str | list[str], count: str) -> pd.Series:
    totals = cells.groupby(by, sort=False)[[count, "runs"]].sum()
    return 100 * totals[count] / totals["runs"]


def _summary(cells: pd.DataFrame, what: str) -> str:
    """Without DSR, which passes at least as much as the default policy."""
    rate = cells["without_dsr"] / cells["runs"]
    beyond = cells[binom.sf(cells["without_dsr"] - 1, cells["runs"], 0.05) < 0.01]
    named = "; ".join(f"{it.kind}, {it.without_dsr / it.runs:.1%}" for it in beyond.itertuples())
    return (
        f"- {what}: over {len(cells)} cells and {cells['runs'].sum():,} searches, "
        f"{(cells['passed'] / cells['runs']).mean():.1%} passed in the average cell,\n  and {rate.mean():.1%} with "
        f"`min_dsr=None`. Cells above 5% by more than sampling error: {len(beyond)}{f' ({named})' if named else ''}."
    )


def _guard(cells: pd.DataFrame) -> str:
    guard = cells[cells["study"] == "guard"]
    long, usual = guard[guard["trials"] >= SHORT], guard.query("periods == 1250 and trials == 100 and variant == ''")
    columns = {
        "no guard": _rates(usual, "kind", "default_if_fixed"),
        "default": _rates(long, "kind", "passed"),
        "no DSR": _rates(long, "kind", "without_dsr"),
        "30 trials, default": _rates(guard[guard["trials"] < SHORT], "kind", "passed"),
        "30 trials, no DSR": _rates(guard[guard["trials"] < SHORT], "kind", "without_dsr"),
        "holdout": _rates(cells[cells["study"] == "holdout"], "kind", "without_dsr"),
    }
    table = pd.DataFrame(columns).loc[list(ALL_STEERED)]
    return markdown(table.rename(lambda kind: f"{kind} †" if kind in SET_ASIDE else kind), "search")


def _fixed(cells: pd.DataFrame) -> str:
    fixed = cells[cells["study"] == "fixed"].assign(kept=lambda it: 100 * it["passed"] / it["default_if_fixed"])
    return markdown(fixed.pivot_table("kept", "kind", "variant", sort=False), "sweep")


def _power(cells: pd.DataFrame) -> str:
    columns = {
        f"{study}, Sharpe {edge}": _rates(
            cells.query(f"study == '{study} power' and variant == '{edge}'"), "kind", "passed"
        )
        for edge in "12"
        for study in ("guard", "holdout")
    }
    return markdown(pd.DataFrame(columns), "search")


def _reruns(cells: pd.DataFrame) -> str:
    reruns = cells[cells["study"].str.startswith("rerun")]
    return markdown(_rates(reruns, ["variant", "kind"], "without_dsr").unstack(sort=False), "market")


def publish(counts: Path, page: Path) -> None:
    cells = pd.read_csv(counts, dtype={"variant": str} | dict.fromkeys(COUNTS, int), keep_default_na=False)
    guard = cells[cells["study"] == "guard"]
    headlines = [
        _summary(guard[guard["trials"] >= SHORT], "**The guard**, from 100 trials"),
        _summary(guard[guard["trials"] < SHORT], "**The guard**, at 30 trials"),
        _summary(cells[cells["study"] == "holdout"], "**The holdout**"),
        _summary(cells[cells["study"] == "rerun"], "**The rerun**"),
    ]
    tables = {
        "searches": "\n".join(headlines),
        "guard": _guard(cells),
        "fixed": _fixed(cells),
        "search power": _power(cells),
        "reruns": _reruns(cells),
    }
    fill_in(page, tables)
