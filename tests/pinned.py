"""Digests of whole records, which no release or machine may change unnoticed.

A change here means that stored records no longer verify. Run this file to check an installed wheel on another CPU; it
needs only NumPy.
"""

import hashlib
import json
import sys

import flukecheck as fc
import numpy as np

PINNED = {
    "default": "47524757578355421d99b510132c9ca8",
    "robust": "d369e57db921c45cdc3cf419eaf489da",
    "single": "536ad2e7e061a2c99eedd35efd7c6f5a",
}


def portable(periods, candidates):
    """Whole-number arithmetic, so that the values do not depend on NumPy's generators. Column 3 has an edge."""
    state, ticks = 1, []
    for _ in range(periods * (candidates + 3)):
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        ticks.append((state >> 40) % 2001 - 1000)
    draws = np.array(ticks).reshape(periods, -1)
    return (draws[:, 3:] + draws[:, np.arange(candidates) % 3] + 250 * (np.arange(candidates) == 3)) / 1e5


def pinned_digests():
    small, wide = portable(300, 9), portable(601, 70)
    smoothed = fc.Panel(small[1:] + 0.5 * small[:-1], risk_free=1e-4, periods_per_year=252)
    results = {
        "default": fc.gate(wide),
        "robust": fc.gate(
            smoothed, fc.Policy(error_model="robust", max_pbo=0.5, seed=7), path_sharpes={1: [0.1, -0.2]}
        ),
        "single": fc.gate(small[:, 3], unseen_trials=20),
    }
    digests = {}
    for name, result in results.items():
        record = json.loads(result.to_json()) | {"package_version": "", "notes": [], "missing": sorted(result.missing)}
        digests[name] = hashlib.sha256(json.dumps(record).encode()).hexdigest()[:32]
    return digests


if __name__ == "__main__":
    print(found := pinned_digests())
    sys.exit(None if found == PINNED else "These are not the pinned digests.")
