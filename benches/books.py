"""The ledger against a bare insert and against Parquet, and a folder of runs against polars."""

import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import flukecheck as fc
import numpy as np
import pandas as pd
import polars as pl
from timing import best_seconds, duration, heading, row

DAYS = pd.bdate_range("2010-01-01", periods=2520, name="date")
TIMED_ADDS = 200


def _trials(seed: int, count: int, periods: int = len(DAYS)) -> Iterable[pd.Series]:
    rng = np.random.default_rng(seed)
    return (pd.Series(rng.normal(0, 0.01, periods), DAYS[:periods], name="return") for _ in range(count))


def _median_seconds(jobs: list[Callable[[pd.Series], object]], seed: int) -> np.ndarray:
    """The jobs take turns, since the disk's speed wanders."""
    times = []
    for trial in _trials(seed, TIMED_ADDS):
        for job in jobs:
            started = time.perf_counter()
            job(trial)
            times.append(time.perf_counter() - started)
    return np.median(np.reshape(times, (-1, len(jobs))), axis=0)


def _fill(ledger: fc.Ledger, count: int, periods: int) -> None:
    """Without waiting for the disk, which is not what is being timed."""
    with ledger._store.reading() as reader:
        reader._connection.exec_driver_sql("PRAGMA synchronous = OFF")
    for number, trial in enumerate(_trials(count, count, periods)):
        ledger.add(trial, {"number": number})
    ledger.close()


def _adding(folder: Path) -> None:
    heading(
        "Adding a trial of 2,520 dated rows to an SQLite ledger", ["trials before", "add", "a bare insert", "more by"]
    )
    bare = sqlite3.connect(folder / "bare.db")
    bare.execute("CREATE TABLE trials (returns BLOB)")

    def insert(trial: pd.Series) -> None:
        bare.execute("INSERT INTO trials VALUES (?)", (trial.to_numpy().tobytes(),))
        bare.commit()

    for count in (10, 100_000):
        ledger = fc.Ledger(folder / f"{count}.db", searched_until="2017-12-31", risk_free=0)
        # Short trials fill the indexes as well as long ones do.
        _fill(ledger, count, 64)
        ours, theirs = _median_seconds([lambda trial, ledger=ledger: ledger.add(trial, {"fast": 10}), insert], 1)
        row(f"{count:,}", duration(ours), duration(theirs), duration(ours - theirs))


def _loading(folder: Path) -> None:
    heading("Loading a sweep", ["job", "flukecheck", "against", "its time", "ratio"])
    ledger = fc.Ledger(folder / "wide.db")
    _fill(ledger, 10_000, len(DAYS))
    pl.DataFrame(ledger.panel().values).with_columns(date=DAYS.to_numpy()).write_parquet(folder / "wide.parquet")
    jobs = [
        (
            "a ledger of 2,520 × 10,000",
            ledger.panel,
            "`read_panel` of Parquet",
            lambda: fc.read_panel(folder / "wide.parquet"),
        )
    ]
    for kind, periods in (("csv", 250), ("csv", 2520), ("parquet", 250)):
        (runs := folder / f"{kind}{periods}").mkdir()
        for number, trial in enumerate(_trials(0, 5000, periods)):
            table = pl.DataFrame({"date": DAYS.to_numpy("M8[D]")[:periods], "return": trial.to_numpy()})
            getattr(table, f"write_{kind}")(runs / f"run{number}.{kind}")

        def one_by_one(runs: Path = runs, kind: str = kind) -> object:
            return [getattr(pl, f"read_{kind}")(path) for path in runs.iterdir()]

        jobs.append(
            (
                f"5,000 {kind} files of {periods:,} rows",
                lambda runs=runs: fc.read_panel(runs),
                "polars, one by one",
                one_by_one,
            )
        )
    for title, job, rival, rivals_job in jobs:
        ours, theirs = best_seconds(job), best_seconds(rivals_job)
        row(title, duration(ours), rival, duration(theirs), f"{ours / theirs:.2f}")


def main() -> None:
    for part in (_adding, _loading):
        with tempfile.TemporaryDirectory() as folder:
            part(Path(folder))
