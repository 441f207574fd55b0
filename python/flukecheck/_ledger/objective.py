"""An Optuna objective that keeps the books. Optuna is never imported."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .entries import Returns
from .trials import Trial, params_text

# They take no notice of results. Any other sampler, a subclass of these included, is taken to learn.
_BLIND_SAMPLERS = ("RandomSampler", "GridSampler", "QMCSampler", "BruteForceSampler")


@dataclass(frozen=True)
class Objective:
    """`keep` adds a trial, with its returns if it has any."""

    backtest: Callable[[Any], object]
    keep: Callable[[Returns, object], Trial]

    def __call__(self, trial: Any) -> float:
        if trial.study.directions[0].name == "MINIMIZE":
            warnings.warn('This study minimises the Sharpe ratio. Create it with direction="maximize".', stacklevel=1)
        try:
            returns = self.backtest(trial)
            if returns is None:
                raise TypeError("The backtest gave None. It must give the trial's returns.")
            kept = self.keep(_described(trial), returns)
        except Exception as error:
            # The message could hold a sealed row, or a secret.
            names = [kind.__name__ for kind in type(error).__mro__]
            described = _described(trial)
            described.status, described.reason = "pruned" if "TrialPruned" in names else "failed", names[0]
            self.keep(described, None)
            raise
        trial.set_user_attr("ledger_number", kept.number)
        # Optuna would take NaN for a failure, and so learn nothing from a trial that never traded.
        return 0.0 if math.isnan(kept.sharpe) else kept.sharpe


def _described(trial: Any) -> Returns:
    sampler = type(trial.study.sampler)
    is_blind = sampler.__module__.startswith("optuna.") and sampler.__name__ in _BLIND_SAMPLERS
    # A trial that was put in the queue by hand was chosen for reasons unknown.
    is_queued = bool(getattr(trial, "_fixed_params", None))
    return Returns(
        number=0,
        params=params_text(trial.params),
        search="steered" if not is_blind else None if is_queued else "fixed",
        study=trial.study.study_name,
        ranges={name: repr(it) for name, it in trial.distributions.items()} if is_blind else {},
    )
