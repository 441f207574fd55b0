"""The same bits at any thread count and vector width, from any layout or container."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor

import flukecheck as fc
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy._core._multiarray_umath import __cpu_features__
from pinned import PINNED, pinned_digests, portable
from scenarios import families

POLICY = fc.Policy(error_model="robust", blocks=12, resamples=499)


@pytest.fixture(scope="module")
def returns():
    """Large enough to be shared among threads, with clusters that need exact distances, and awkward columns."""
    returns = families(np.random.default_rng(0), 601, 403, 3, 0.52)
    returns[:, 11], returns[:400, 20], returns[:, 30] = 0, 0, returns[:, 31]
    return returns


def use_level(level, monkeypatch):
    """The variable is only a ceiling, so a CPU that lacks the level would test a lower one in silence."""
    if level != "baseline" and not __cpu_features__.get({"avx2": "AVX2", "avx512": "AVX512_ICL"}[level]):
        pytest.skip(f"this CPU lacks {level}")
    monkeypatch.setenv("FLUKECHECK_SIMD", level)


def everything(returns, threads):
    panel = fc.Panel(returns, risk_free=1e-5, periods_per_year=252)
    result = fc.gate(panel, POLICY, threads=threads)
    tables = result.pbo, fc.pbo(panel, threads=threads), fc.haircut_sharpe(panel, threads=threads)
    tables += fc.confidence_set(panel, resamples=99, threads=threads), fc.compare(panel.values[:, :2], threads=threads)
    summary = {"periods_per_year": None, "observations": 99, "skewness": -1, "raw_kurtosis": 7, "sharpe_variance": 0.01}
    many = fc.formulas.deflated_sharpe(sharpe=np.linspace(-1, 1, 50_001), trials=7, **summary)
    return (
        result.to_json(),
        [hashlib.sha256(table.to_polars().serialize()).digest() for table in tables],
        many.tobytes(),
    )


@pytest.fixture(scope="module")
def expected(returns):
    return everything(returns, 1)


@pytest.mark.parametrize(
    ("level", "threads"), [("baseline", 2), ("baseline", 16), ("avx2", 1), ("avx2", 5), ("avx512", 2), ("avx512", 3)]
)
def test_threads_and_vector_levels(returns, expected, monkeypatch, level, threads):
    use_level(level, monkeypatch)
    assert everything(returns, threads) == expected


@pytest.mark.parametrize(
    "container",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        pd.DataFrame,
        lambda it: np.repeat(it, 2, axis=1)[:, ::2],
        lambda it: it[::-1].copy()[::-1],
        lambda it: it.astype(">f8"),
        lambda it: dict(enumerate(it.T)),
        lambda it: pl.DataFrame({str(name): series for name, series in enumerate(it.T)}),
        lambda it: pa.table({str(name): series for name, series in enumerate(it.T)}),
    ],
)
def test_layouts_and_containers(returns, expected, container):
    assert everything(container(returns), 2) == expected


def test_calls_from_several_python_threads(returns, expected):
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(everything, [returns] * 12, [2, 3, None] * 4)) == [expected] * 12


@pytest.mark.parametrize("level", ["baseline", "avx2", "avx512"])
def test_the_pinned_results(monkeypatch, level):
    use_level(level, monkeypatch)
    assert pinned_digests() == PINNED


def test_a_record_names_no_time_host_or_path(tmp_path):
    np.save(tmp_path / "secret.npy", portable(60, 5))
    record = fc.gate(fc.read_panel(tmp_path / "secret.npy")).to_json()
    assert record == fc.gate(portable(60, 5)).to_json()
    assert json.loads(record)["package_version"] == fc.__version__
