"""Turns the errors of the expected Sharpe ratio into the tables of the calibration page."""

from pathlib import Path

import pandas as pd
from calibration_page import fill_in
from expected_cells import ESTIMATORS

_HEADER = ["| sweep | observed | James–Stein | out of bag | flukecheck |", "| --- |" + " --: |" * len(ESTIMATORS)]


def _row(title: str, figures: pd.Series, sign: str = "+") -> str:
    cells = (f"{figures[f'{it}_bias']:{sign}.2f} / {figures[f'{it}_rmse']:.2f}" for it in ESTIMATORS)
    return f"| {title} | {' | '.join(cells)} |"


def _summary(title: str, cells: pd.DataFrame) -> str:
    figures = pd.concat([cells.filter(like="_bias").abs().max(), cells.filter(like="_rmse").mean()])
    return _row(f"**{title}: worst bias / average RMSE**", figures, "")


def publish(counts: Path, page: Path) -> None:
    studies = dict(list(pd.read_csv(counts).groupby("study")))
    main, real = (
        [_row(f"{it.sweep.replace('_', ' ')}; {it.truth}", it) for _, it in studies[name].iterrows()]
        for name in ("main", "real")
    )
    titles = {
        "main": "those nine",
        "other sizes": "500 × 20 and 2,500 × 500",
        "a lone edge": "an edge that none shares",
    }
    main += [_summary(title, studies[name]) for name, title in titles.items()]
    real.append(_summary("all", studies["real"]))
    fill_in(page, {"expected": "\n".join(_HEADER + main), "expected-real": "\n".join(_HEADER + real)})
