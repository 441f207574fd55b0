"""A night's run, as a typed program: gate each sweep, keep its record, and check that the record verifies."""

from pathlib import Path

import flukecheck as fc
import numpy as np

rng = np.random.default_rng(0)
sweeps = {f"idea_{number}": rng.normal(0.001 * number, 0.01, (500, 20)) for number in range(4)}
policy = fc.Policy(error_model="robust", max_pbo=0.9)

for name, outcome in fc.gate_many(sweeps, policy).items():
    if isinstance(outcome, fc.NotEvaluated):
        print(name, outcome.error.code)
        continue
    outcome.to_json(record := Path(f"{name}.json"))
    verified: bool = fc.verify(record, sweeps[str(name)]).reproduced
    best_dsr: float = outcome.deflated_sharpe.dsr[outcome.subject]
    print(name, outcome.passed, f"{best_dsr:.3f}", outcome.criteria["max_familywise_p"].value, verified)
