"""What the input tests share: one clean sweep, and a way to catch a refusal."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from flukecheck import EvidenceError, Panel

SAMPLES = Path(__file__).parent.parent / "data" / "samples"
DOWNLOADS = SAMPLES.parent / "downloads"
CLEAN = pd.read_csv(SAMPLES / "clean.csv", index_col="date", parse_dates=True, dtype=str).map(float)


def noise(periods: int = 120, candidates: int = 4, seed: int = 0) -> np.ndarray:
    return np.random.default_rng(seed).normal(0, 0.01, (periods, candidates))


def dated(values: np.ndarray, freq: str = "B", start: str = "2020-01-01", tz: str | None = None) -> pd.DataFrame:
    index = pd.date_range(start, periods=len(values), freq=freq, tz=tz)
    return pd.DataFrame(values, index, list("abcdefgh")[: values.shape[1]])


@contextmanager
def refused(code: str, *words: str, **place: object) -> Iterator[None]:
    """Expect an `EvidenceError` with this code, these words in its message, and this `candidate` or `row`."""
    with pytest.raises(EvidenceError) as caught:
        yield
    assert caught.value.code == code, str(caught.value)
    for word in words:
        assert word in str(caught.value)
    for field, expected in place.items():
        assert getattr(caught.value, field) == expected


def assert_clean(panel: Panel, with_dates: bool = True) -> None:
    """The panel holds the very bits of the clean sample."""
    np.testing.assert_array_equal(panel.values, CLEAN.to_numpy(), strict=True)
    if with_dates:
        np.testing.assert_array_equal(panel.dates, CLEAN.index.as_unit("ns").to_numpy(), strict=True)
    else:
        assert panel.dates is None


def assert_same(panel: Panel, other: Panel) -> None:
    np.testing.assert_array_equal(panel.values, other.values, strict=True)
    np.testing.assert_array_equal(panel.dates, other.dates, strict=True)
    assert panel.candidates == other.candidates
