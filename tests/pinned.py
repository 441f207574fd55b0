"""Digests of results, which no release or machine may change unnoticed.

They are taken from the result objects, field by field, so neither a new field nor a new record format moves them. A
change here means that stored records no longer verify. Run this file to check an installed wheel on another CPU; it
needs only NumPy.
"""

import hashlib
import json
import sys
from operator import attrgetter

import flukecheck as fc
import numpy as np

PINNED = {
    "default": "0d55bab689f2b6b69271733e61751b27",
    "robust": "f47997719f6b775e57500e7b6ccbad4a",
    "single": "41566ea280a142a9ff809cd3d789a898",
    "benchmark": "2b6dbfbb93814d1b1c062369e55da716",
    "factors": "a4aa1230ab62ece9f161153b3c1f6c11",
    "ragged": "e1077dc9e43b221d903ae3a187fc1400",
    "diagnostics": "b26c779be54c5e3b0113741d76114740",
    "winners": "d59a2c3ee95f418a29f358940779e46f",
}

SHARED = "candidates evaluated observations periods_per_year measured_against"
ESTIMATES = (
    "sharpe annual_sharpe annual_sharpe_lo skewness raw_kurtosis autocorrelation standard_error error_source "
    "error_model confidence"
)
FIELDS = {
    "deflated_sharpe": f"{ESTIMATES} dsr p_value significant dsr_all_trials observations_needed sharpe_needed "
    "max_trials effective_trials raw_trials sharpe_variance expected_max_sharpe distance_threshold",
    "min_track_record": f"{ESTIMATES} psr min_track_record extra_observations significant reference_sharpe",
    "cluster_trials": "labels clusters effective_trials raw_trials distance_threshold",
    "pbo": "pbo probability_of_loss degradation_slope blocks metric threshold cases.winner cases.in_sample "
    "cases.out_of_sample cases.oos_rank cases.logit",
    "familywise_test": "t_statistic allowance p_value significant sharpe_lower_bound critical_t luck_quantiles "
    "block_length resamples seed confidence",
    "haircut_sharpe": "sharpe p_value adjusted_p_value haircut_sharpe haircut method raw_trials",
}
WINNERS = {"expected_sharpe": "column expected_sharpe", "compare": "interval p_value", "confidence_set": "p_value"}
VERDICT = "passed clears subject ranking active_periods candidate unseen_trials path_sharpes"


def portable(periods, candidates):
    """Whole-number arithmetic, so that the values do not depend on NumPy's generators. Column 3 has an edge."""
    state, ticks = 1, []
    for _ in range(periods * (candidates + 3)):
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        ticks.append((state >> 40) % 2001 - 1000)
    draws = np.array(ticks).reshape(periods, -1)
    return (draws[:, 3:] + draws[:, np.arange(candidates) % 3] + 250 * (np.arange(candidates) == 3)) / 1e5


def portable_blend():
    """No skill, and a last column that holds the best twelve of the others."""
    draws = portable(1000, 153)
    spreads = draws[:, 6:] - draws[:, 3:-3]
    signals = spreads[:, np.arange(147) % 6 >= 3]
    best = np.argsort(signals.cumsum(axis=0)[-1], kind="stable")[-12:]
    return np.column_stack([signals, signals[:, best].cumsum(axis=1)[:, -1]])


def values_of(result, names):
    return None if result is None else {name: attrgetter(name)(result) for name in f"{SHARED} {names}".split()}


def values_of_verdict(result):
    diagnostics = {name: values_of(getattr(result, name), FIELDS[name]) for name in FIELDS if name != "haircut_sharpe"}
    criteria = [(it.name, it.value, it.limit, it.passed) for it in result.criteria]
    return values_of(result, VERDICT) | diagnostics | {"criteria": criteria, "missing": sorted(result.missing)}


def pinned_digests():
    small, wide = portable(300, 9), portable(601, 70)
    smoothed = fc.Panel(small[1:] + 0.5 * small[:-1], risk_free=1e-4, periods_per_year=252)
    awkward = np.column_stack([small, np.zeros(300), np.full(300, np.nan), small[:, 1]])
    awkward[:7, 2] = np.nan
    robust = fc.Policy(error_model="robust", max_pbo=0.5, seed=7)
    robust_alone, age = fc.Policy(error_model="robust"), np.arange(601)[:, None] - 7 * np.arange(70)
    lived = np.where((age >= 0) & (age < 600 - 8 * np.arange(70)[::-1] % 500), wide * (1 + np.arange(70) % 3), np.nan)
    lived[:, 0] = wide[:, 0] + wide[:, 1] * (np.arange(601) < 50) - 1e-3 * (np.arange(601) < 50)
    verdicts = {
        "default": fc.gate(wide),
        "robust": fc.gate(smoothed, robust, path_sharpes={1: [0.1, -0.2]}),
        "single": fc.gate(small[:, 3], unseen_trials=20),
        "benchmark": fc.gate(fc.Panel(awkward, benchmark=small[:, 0]), candidate=3),
        "factors": fc.gate(fc.Panel(wide[:, 3:], factors=wide[:, :3] + 1e-3, risk_free=1e-4), robust_alone),
        "ragged": fc.gate(fc.Panel(lived, benchmark=wide[:, 0], ragged=True)),
    }
    values = {name: values_of_verdict(result) for name, result in verdicts.items()}
    values["diagnostics"] = {name: values_of(getattr(fc, name)(smoothed), FIELDS[name]) for name in FIELDS}
    values["winners"] = {
        name: values_of(getattr(fc, name)(wide[:, : 2 if name == "compare" else None]), it)
        for name, it in WINNERS.items()
    }
    # JSON writes each double in digits that give back its bits.
    texts = {name: json.dumps(fields, default=np.ndarray.tolist) for name, fields in values.items()}
    return {name: hashlib.sha256(text.encode()).hexdigest()[:32] for name, text in texts.items()}


if __name__ == "__main__":
    print(found := pinned_digests())
    sys.exit(None if found == PINNED else "These are not the pinned digests.")
