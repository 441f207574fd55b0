"""Bad arguments get an `EvidenceError` that names them: never a panic, a NaN or a guess."""

import inspect
from dataclasses import fields

import flukecheck as fc
import numpy as np
import pytest
from sweeps import noise, refused, unchecked

DIAGNOSTICS = [
    fc.deflated_sharpe,
    fc.min_track_record,
    fc.cluster_trials,
    fc.pbo,
    fc.familywise_test,
    fc.haircut_sharpe,
]
NEVER_VALID = [float("nan"), float("inf"), "junk", "\ud800", True, [1, 2], 10**400, 1j, object()]
SUMMARY = {
    "sharpe": 1,
    "periods_per_year": 252,
    "observations": 500,
    "skewness": 0,
    "raw_kurtosis": 3,
    "trials": 5,
    "sharpe_variance": 0.2,
    "reference_sharpe": 0,
    "confidence": 0.95,
    "autocorrelation": 0.1,
}


@pytest.mark.parametrize("call", [*DIAGNOSTICS, fc.gate])
def test_every_option_refuses_junk(call):
    for name in list(inspect.signature(call).parameters)[1:]:
        for junk in NEVER_VALID:
            with pytest.raises(fc.EvidenceError):
                call(noise(60, 4), **{name: junk})


@pytest.mark.parametrize("name", [field.name for field in fields(fc.Policy)])
def test_every_policy_key_refuses_junk(name):
    for junk in [*NEVER_VALID, -1]:
        with pytest.raises(fc.EvidenceError, match=name):
            fc.Policy(**{name: junk})


@pytest.mark.parametrize("name", fc.formulas.__all__)
def test_every_formula_refuses_junk(name):
    formula = getattr(fc.formulas, name)
    good = {key: SUMMARY[key] for key in inspect.signature(formula).parameters}
    assert np.isfinite(formula(**good))
    for key, value in good.items():
        for junk in (
            np.nan,
            np.inf,
            "1",
            True,
            10**400,
            [value] * 200 + [np.nan],
            np.ma.array([value] * 2, mask=[0, 1]),
        ):
            with pytest.raises(fc.EvidenceError):
                formula(**good | {key: junk})
    with pytest.raises(TypeError, match="periods_per_year"):
        formula(**{key: value for key, value in good.items() if key != "periods_per_year"})


@pytest.mark.parametrize(
    ("call", "options", "code"),
    [
        (fc.pbo, {"blocks": 7}, "invalid_parameter"),
        (fc.pbo, {"blocks": 0}, "invalid_parameter"),
        (fc.pbo, {"blocks": 26}, "limit_exceeded"),
        (fc.pbo, {"blocks": 22, "metric": np.mean}, "limit_exceeded"),
        (fc.pbo, {"metric": lambda rows: rows.mean()}, "bad_metric"),
        (fc.pbo, {"metric": lambda rows: rows.mean(axis=1)}, "bad_metric"),
        (fc.pbo, {"metric": lambda rows: [1, 2, np.nan, 4]}, "bad_metric"),
        (fc.pbo, {"metric": lambda rows: ["1"] * 4}, "bad_metric"),
        (fc.pbo, {"metric": lambda rows: None}, "bad_metric"),
        (fc.deflated_sharpe, {"effective_trials": 0.5}, "invalid_parameter"),
        (fc.deflated_sharpe, {"confidence": 0.5}, "invalid_parameter"),
        (fc.deflated_sharpe, {"confidence": 1}, "invalid_parameter"),
        (fc.deflated_sharpe, {"path_sharpes": {0: [0.1]}}, "invalid_parameter"),
        (fc.deflated_sharpe, {"path_sharpes": {0: [0.1, np.nan]}}, "invalid_parameter"),
        (fc.deflated_sharpe, {"path_sharpes": {9: [0.1, 0.2]}}, "unknown_candidate"),
        (fc.cluster_trials, {"distance_threshold": 2.1}, "invalid_parameter"),
        (fc.familywise_test, {"resamples": 1_000_001}, "limit_exceeded"),
        (fc.familywise_test, {"resamples": 0}, "invalid_parameter"),
        (fc.familywise_test, {"block_length": 0}, "invalid_parameter"),
        (fc.familywise_test, {"block_length": 16}, "invalid_parameter"),
        (fc.gate, {"threads": 0}, "invalid_parameter"),
        (fc.gate, {"policy": fc.Policy(resamples=10)}, "too_few_resamples"),
    ],
)
def test_out_of_range(call, options, code):
    with refused(code):
        call(noise(60, 4), **options)


def test_a_policy_must_test_for_luck():
    with refused("invalid_parameter", "both"):
        fc.Policy(min_dsr=None, max_familywise_p=None)


@pytest.mark.parametrize("call", [fc.deflated_sharpe, fc.cluster_trials, fc.pbo])
def test_too_few_candidates(call):
    with refused("too_few_candidates"):
        call(np.column_stack([noise(60, 1), np.zeros(60)]))


def test_pbo_needs_a_row_for_each_block():
    with refused("too_few_rows"):
        fc.pbo(noise(15))


def test_strict_refuses_what_pbo_would_adjust():
    uneven, flat = noise(61, 4), noise(64, 4) * (np.arange(64) >= 32)[:, None]
    assert "3 or 4 rows" in fc.pbo(uneven).notes[-1]
    assert "Flat" in fc.pbo(flat, metric="sharpe").notes[-1]
    with refused("uneven_blocks"):
        fc.pbo(fc.Panel(uneven, strict=True))
    with refused("flat_half"):
        fc.pbo(fc.Panel(flat, strict=True), metric="sharpe")


def test_the_metrics_own_exception_comes_through():
    with pytest.raises(ZeroDivisionError):
        fc.pbo(noise(), metric=lambda rows: 1 / 0)


@pytest.mark.parametrize("scale", [1e-300, 1e305])
def test_magnitudes_at_the_edge_of_a_double(scale):
    with refused("out_of_range"):
        fc.gate(unchecked(noise() * scale))


def test_blocks_that_never_vary_prove_nothing():
    returns = np.tile([0.02, -0.01, 0.005, 0.0], 20)
    result = fc.familywise_test(returns, block_length=4)
    assert (result.p_value[0], result.sharpe_lower_bound[0]) == (1, -np.inf)


def test_an_unknown_vector_level(monkeypatch):
    monkeypatch.setenv("FLUKECHECK_SIMD", "avx")
    with refused("invalid_parameter", "FLUKECHECK_SIMD"):
        fc.gate(noise())
