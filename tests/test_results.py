"""Results print, pickle, stay frozen and give their tables."""

import dataclasses
import inspect
import pickle
import subprocess
import sys
from functools import partial

import flukecheck as fc
import numpy as np
import pandas as pd
import pytest
from flukecheck._base.text import number_against_limit
from sweeps import noise, skilled

HOSTILE = "<script>\x1b[31m\n=cmd"
CALLS = [
    fc.gate,
    fc.deflated_sharpe,
    fc.min_track_record,
    fc.cluster_trials,
    fc.pbo,
    fc.familywise_test,
    fc.haircut_sharpe,
]


@pytest.fixture(scope="module")
def frame():
    frame = pd.DataFrame(skilled(250, 4), pd.bdate_range("2020-01-01", periods=250), [HOSTILE, "b", "c", "d"])
    return frame.assign(idle=0.0)


@pytest.mark.parametrize("call", CALLS)
def test_a_result_is_frozen_and_pickles(call, frame):
    result = call(frame)
    copy = pickle.loads(pickle.dumps(result))
    assert str(copy) == str(result) == repr(result)
    assert copy.candidates == tuple(frame.columns)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.notes = ()
    for either in (result, copy):
        assert not any(value.flags.writeable for value in vars(either).values() if isinstance(value, np.ndarray))


@pytest.mark.parametrize("call", CALLS)
def test_names_stay_text(call, frame):
    result = call(frame)
    assert "\x1b" not in str(result)
    assert "\n=cmd" not in str(result)
    assert "<script>" not in result._repr_html_()


@pytest.mark.parametrize("call", [call for call in CALLS if call is not fc.pbo])
def test_a_table_keeps_a_row_for_a_candidate_left_out(call, frame):
    in_pandas, in_polars = call(frame).to_pandas(), call(frame).to_polars()
    assert list(in_pandas.index) == in_polars["candidate"].to_list() == list(frame.columns)
    assert list(in_pandas.columns) == in_polars.columns[1:]
    assert in_pandas["evaluated"].tolist() == [True] * 4 + [False]
    floats = in_pandas.select_dtypes("float")
    assert floats.iloc[-1].isna().all()
    assert floats.iloc[:-1].notna().all(axis=None)


def test_the_table_of_cases(frame):
    result = fc.pbo(frame[["idle", "b", "c", HOSTILE]], blocks=4)
    assert result.to_pandas()["in_sample_blocks"].tolist() == [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)]
    assert result.cases.to_polars()["winner"].to_list() == result.cases["winner"].tolist() == [3] * 6
    assert result.cases.oos_rank.tolist() == [3] * 6
    assert "6 splits" in str(result.cases)


def test_a_diagnostic_cannot_be_mistaken_for_a_verdict():
    with pytest.raises(TypeError, match="not a verdict"):
        bool(fc.familywise_test(noise()))


def test_the_printed_verdict(frame):
    text = str(fc.gate(fc.Panel(frame, risk_free=0)))
    for part in (
        "PASS",
        "the risk-free return",
        "at least 0.95",
        "at most 0.05",
        "5 raw",
        "PBO",
        "annual Sharpe",
        "MinTRL",
        "idle",
    ):
        assert part in text
    failure = " ".join(str(fc.gate(noise() + 0.0005)).split())
    for part in ("FAIL", "NOT MET", "per-period Sharpe", "To reach a DSR of 0.95"):
        assert part in failure


def test_rounding_never_hides_which_side_of_a_limit_a_value_is_on():
    assert [number_against_limit(value, 0.95) for value in (0.94996, 0.95, 0.950004, 0.9)] == [
        "0.94996",
        "0.950",
        "0.950004",
        "0.900",
    ]


def test_the_import_loads_nothing_heavy():
    script = "import sys; from flukecheck import *; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"pandas", "polars", "scipy", "matplotlib", "click", "tqdm", "pyarrow"}


def test_every_public_call_shows_its_signature():
    """Editors and `help` evaluate annotations, which fails on a name that is imported only for type checkers."""
    public = [getattr(module, name) for module in (fc, fc.formulas, fc.plot) for name in module.__all__]
    methods = [it for owner in public if isinstance(owner, type) for _, it in inspect.getmembers_static(owner)]
    calls = [it for it in map(inspect.unwrap, public + methods) if inspect.isfunction(it)]
    assert fc.BatchResult.to_pandas in calls
    assert all(isinstance(inspect.signature(it), inspect.Signature) for it in calls)


def test_public_classes_belong_to_the_package():
    classes = [it for it in map(partial(getattr, fc), fc.__all__) if isinstance(it, type)]
    assert len(classes) > 15
    assert {it.__module__ for it in classes} == {"flukecheck"}
