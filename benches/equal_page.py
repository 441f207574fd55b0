"""Turns the counts for `compare` and `confidence_set` into the table of the calibration page."""

from pathlib import Path

import pandas as pd
from calibration_page import fill_in, markdown

_TITLES = {
    "compare": "`compare` finds a difference",
    "confidence set": "the set lacks one of many equal bests",
    "confidence set, one best": "the set lacks the one best",
}


def publish(counts: Path, page: Path) -> None:
    cells = pd.read_csv(counts)
    cells["rate"] = 100 * cells["parted"] / cells["runs"]
    table = (
        cells.pivot_table("rate", "study", "periods", ["mean", "max"])
        .swaplevel(axis=1)
        .sort_index(axis=1, level=0, sort_remaining=False)
    )
    table.columns = [f"T = {periods:,}, {'worst' if kind == 'max' else 'average'}" for periods, kind in table.columns]
    fill_in(page, {"equal": markdown(table.rename(_TITLES), "wrong answer, in per cent")})
