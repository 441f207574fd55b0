"""The values that the papers print, recomputed to six digits from their inputs."""

import flukecheck as fc
import numpy as np
import pytest
from flukecheck import formulas
from scipy import stats
from sweeps import refused

PAPER = {"sharpe": 2.5, "periods_per_year": 250, "observations": 1250, "skewness": -3, "raw_kurtosis": 10}
NORMAL = {"skewness": 0, "raw_kurtosis": 3}


def six(value):
    return pytest.approx(value, abs=5e-7)


def test_deflated_sharpe_2014():
    assert formulas.expected_max_sharpe(trials=100, sharpe_variance=0.5 / 250, periods_per_year=None) == six(0.113172)
    assert formulas.deflated_sharpe(**PAPER, trials=100, sharpe_variance=0.5) == six(0.900397)
    assert formulas.probabilistic_sharpe(**PAPER, reference_sharpe=0.1132 * 250**0.5) == six(0.900257)
    assert formulas.deflated_sharpe(**PAPER, trials=46, sharpe_variance=0.5) == six(0.950502)
    assert formulas.deflated_sharpe(**PAPER | NORMAL, trials=88, sharpe_variance=0.5) == six(0.950491)


def test_the_two_common_mistakes_give_other_values():
    sharpe, hurdle = 2.5 / 250**0.5, 0.113172

    def mistaken(at, kurtosis):
        return stats.norm.cdf((sharpe - hurdle) * np.sqrt(1249 / (1 + 3 * at + (kurtosis - 1) / 4 * at**2)))

    assert (round(mistaken(hurdle, 10), 4), round(mistaken(sharpe, 7), 4)) == (0.9127, 0.9018)
    assert round(formulas.deflated_sharpe(**PAPER, trials=100, sharpe_variance=0.5), 4) == 0.9004


def test_a_fail_that_the_hurdle_in_the_standard_error_would_pass():
    case = PAPER | {"sharpe": 1.925, "skewness": -2.5}
    assert formulas.deflated_sharpe(**case, trials=40, sharpe_variance=0.25) == six(0.945699)


def test_track_record_2012():
    against_one = {"sharpe": 2, "reference_sharpe": 1}
    lengths = formulas.min_track_record(**against_one, **NORMAL, periods_per_year=[252, 52, 12])
    assert lengths == six([688.208037, 147.099347, 38.877608])
    assert formulas.min_track_record(**against_one, periods_per_year=12, skewness=-0.72, raw_kurtosis=5.78) == six(
        59.895099
    )
    monthly = {"sharpe": 0.458, "periods_per_year": None, "observations": 24}
    assert formulas.probabilistic_sharpe(**monthly, **NORMAL) == six(0.981675)
    assert formulas.probabilistic_sharpe(**monthly, skewness=-2.448, raw_kurtosis=10.164) == six(0.913361)


def test_backtest_length_2014():
    assert formulas.expected_max_sharpe(trials=10, sharpe_variance=1, periods_per_year=None) == six(1.574598)
    assert formulas.min_backtest_length(sharpe=1, periods_per_year=250, trials=[45, 7]) / 250 == six(
        [4.998087, 1.923143]
    )


def test_lo_2002():
    assert formulas.lo_factor(autocorrelation=[0.2, -0.2], periods_per_year=12) == six([2.878849, 4.170848])


def test_harvey_and_liu_2015():
    assert formulas.haircut_sharpe(sharpe=0.75, periods_per_year=12, observations=240, trials=200) == six(0.324062)
    draws = np.random.default_rng(0).standard_normal(240)
    monthly = 0.01 * ((draws - draws.mean()) / draws.std(ddof=1) + 0.75 / 12**0.5)
    assert fc.haircut_sharpe(monthly, method="sidak", unseen_trials=199).haircut_sharpe[0] * 12**0.5 == six(0.324062)


def test_excess_kurtosis_is_named():
    with refused("impossible_kurtosis", "excess kurtosis"):
        formulas.deflated_sharpe(**PAPER | {"raw_kurtosis": 7}, trials=100, sharpe_variance=0.5)
