"""How near estimates of the winner's Sharpe ratio come to its true one, or to that of its later years."""

import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import flukecheck as fc
import numpy as np
from arch.data import nasdaq, sp500
from numpy.random import Generator
from scenarios import PERIODS_PER_YEAR, VOLATILITY

sys.path.append(str(Path(__file__).parents[1] / "examples"))
import real_sweeps

ESTIMATORS = ("observed", "james_stein", "out_of_bag", "flukecheck")
COUNTS = tuple(f"{estimator}_{measure}" for estimator in ESTIMATORS for measure in ("bias", "rmse"))
SHAPES = {
    "independent": lambda steps: steps == 0,
    "five families at 0.9": lambda steps: np.where(steps == 0, 1, 0.9 * (steps % 5 == 0)),
    "a chain, 0.97 a step": lambda steps: 0.97**steps,
}
TRUTHS = ("none", "spread", "one at 1.5")
INDEXES = {"S&P 500": sp500, "NASDAQ": nasdaq}
YEAR, BAGGED_BLOCKS = 252, 40


class Cell(NamedTuple):
    study: str
    sweep: str
    truth: str
    periods: int
    candidates: int
    runs: int


def cells() -> Iterator[Cell]:
    for shape in SHAPES:
        yield from (Cell("main", shape, truth, 1250, 100, 1000) for truth in TRUTHS)
        for periods, candidates in ((500, 20), (2500, 500)):
            yield from (Cell("other sizes", shape, truth, periods, candidates, 200) for truth in TRUTHS)
        yield Cell("a lone edge", shape, "one at 1.5, alone", 1250, 100, 500)
    for sweep in real_sweeps.SWEEPS:
        yield from (Cell("real", sweep.__name__, index, 5 * YEAR, 0, 0) for index in INDEXES)


def _simulated(rng: Generator, cell: Cell) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Returns, and each candidate's true Sharpe ratio. Candidates share in an edge as far as they are correlated."""
    correlations = SHAPES[cell.sweep](abs(np.subtract.outer(*[np.arange(cell.candidates)] * 2))).astype(float)
    root = np.linalg.cholesky(correlations).T
    for _ in range(cell.runs):
        annual = {
            "none": np.zeros(cell.candidates),
            "spread": 0.4 * rng.standard_normal(cell.candidates) @ root,
            "one at 1.5": 1.5 * rng.choice(correlations),
            "one at 1.5, alone": 1.5 * rng.permutation(np.arange(cell.candidates) == 0),
        }[cell.truth]
        true = annual / np.sqrt(PERIODS_PER_YEAR)
        yield VOLATILITY * (rng.standard_normal((cell.periods, cell.candidates)) @ root + true), true


def _real(cell: Cell) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Five years from each year on, and the Sharpe ratios of the five after them."""
    sweep = getattr(real_sweeps, cell.sweep)(INDEXES[cell.truth].load()["Adj Close"]).dropna().to_numpy()
    for first in range(0, len(sweep) - 2 * cell.periods + 1, YEAR):
        earlier, later = np.split(sweep[first : first + 2 * cell.periods], 2)
        trades = (earlier != 0).sum(axis=0) >= 30
        yield earlier[:, trades], _sharpe(later[:, trades].mean(axis=0), (later[:, trades] ** 2).mean(axis=0))


def _sharpe(mean: np.ndarray, mean_square: np.ndarray) -> np.ndarray:
    return mean / np.sqrt(np.maximum(mean_square - mean**2, 1e-300))


def james_stein(sharpes: np.ndarray, periods: int) -> float:
    deviations = sharpes - sharpes.mean()
    return sharpes.mean() + deviations.max() * max(0, 1 - (len(sharpes) - 3) / periods / (deviations @ deviations))


def out_of_bag(rng: Generator, returns: np.ndarray, resamples: int = 500) -> float:
    """The winner on a resample of blocks, scored on the blocks that were not drawn (Tsamardinos and others, 2018)."""
    blocks = np.array_split(returns, BAGGED_BLOCKS)
    powers = [np.array([(block**power).mean(axis=0) for block in blocks]) for power in (1, 2)]
    drawn = rng.multinomial(BAGGED_BLOCKS, np.full(BAGGED_BLOCKS, 1 / BAGGED_BLOCKS), resamples)
    inside, outside = (
        _sharpe(*(it @ power / it.sum(axis=1)[:, None] for power in powers)) for it in (drawn, drawn == 0)
    )
    return outside[np.arange(resamples), inside.argmax(axis=1)].mean()


def measure(cell: Cell) -> dict[str, float]:
    rng, errors = np.random.default_rng(zlib.crc32(repr(cell).encode())), []
    for returns, true in _real(cell) if cell.study == "real" else _simulated(rng, cell):
        ours, sharpes = fc.expected_sharpe(returns), returns.mean(axis=0) / returns.std(axis=0, ddof=1)
        estimates = ours.sharpe, james_stein(sharpes, len(returns)), out_of_bag(rng, returns), ours.expected_sharpe
        errors.append(np.sqrt(PERIODS_PER_YEAR) * (np.array(estimates) - true[ours.column]))
    figures = np.column_stack([np.mean(errors, axis=0), np.sqrt(np.mean(np.square(errors), axis=0))])
    return dict(zip(COUNTS, figures.ravel().round(3).tolist(), strict=True))
