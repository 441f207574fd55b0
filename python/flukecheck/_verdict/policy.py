"""The gate's limits and settings."""

import os
from dataclasses import dataclass, fields
from typing import Any, Self

from .. import _core
from .._base.arguments import as_count, as_number, as_optional_count, as_optional_number, as_word, invalid
from .._base.errors import ErrorCode, EvidenceError
from .._base.exports import public
from .._base.names import label
from .._statistics.estimates import ErrorModel

_MAY_BE_OFF = ("min_dsr", "max_familywise_p", "min_active_periods", "max_pbo", "min_annual_sharpe", "block_length")


@public
@dataclass(frozen=True, kw_only=True)
class Policy:
    """What a candidate must meet to clear the gate. A criterion is off when it is `None`.

    Attributes:
        min_dsr: The least deflated Sharpe ratio, at the clustered trial count.
        max_familywise_p: The largest family-wise p-value. This is the criterion that holds the error rate.
        min_active_periods: The fewest periods with a non-zero return, and the fewest with a non-zero excess return.
        max_pbo: The largest probability of backtest overfitting, on the Sharpe ratio, for the whole sweep.
        min_annual_sharpe: What the lower bound on the annual Sharpe ratio must reach, to be worth trading.
        error_model: "iid", or "robust" for the larger of that standard error and the HAC one.
        distance_threshold: Candidates cluster while every pair is within this 1 − correlation.
        blocks: The even number of blocks that PBO cuts the periods into.
        resamples: The bootstrap's resamples. The gate raises this to 200 for each unseen trial, and takes up to 64
            times as many when the verdict is within resampling error of its limit.
        seed: The bootstrap's seed.
        block_length: The bootstrap's block length in periods, or `None` to choose it from the returns and allow
            for dependence beyond it. The measured error rate is for `None`.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> returns[:, 7] += 0.002
        >>> panel = fc.Panel(returns, periods_per_year=252)
        >>> [fc.gate(panel, fc.Policy(min_annual_sharpe=least)).passed for least in (0.5, 3)]
        [True, False]
    """

    min_dsr: float | None = 0.95
    max_familywise_p: float | None = 0.05
    min_active_periods: int | None = 30
    max_pbo: float | None = None
    min_annual_sharpe: float | None = None
    error_model: ErrorModel = "iid"
    distance_threshold: float = 0.5
    blocks: int = 16
    resamples: int = 1999
    seed: int = 0
    block_length: int | None = None

    def __post_init__(self) -> None:
        # One type for each value, so that equal policies give equal records.
        vars(self).update(
            min_dsr=as_optional_number("min_dsr", self.min_dsr),
            max_familywise_p=as_optional_number("max_familywise_p", self.max_familywise_p),
            min_active_periods=as_optional_count("min_active_periods", self.min_active_periods),
            max_pbo=as_optional_number("max_pbo", self.max_pbo),
            min_annual_sharpe=as_optional_number("min_annual_sharpe", self.min_annual_sharpe),
            error_model=as_word("error_model", self.error_model),
            distance_threshold=as_number("distance_threshold", self.distance_threshold),
            blocks=as_count("blocks", self.blocks),
            resamples=as_count("resamples", self.resamples),
            seed=as_count("seed", self.seed, bits=64),
            block_length=as_optional_count("block_length", self.block_length),
        )
        core_policy(self)

    @classmethod
    def from_toml(cls, path: str | os.PathLike[str]) -> Self:
        """Reads a policy whose keys are this class's. `false` switches a criterion off; an unknown key is an error.

        Examples:
            >>> import flukecheck as fc
            >>> with open("policy.toml", "w") as file:
            ...     print("min_dsr = false", file=file)
            >>> fc.Policy.from_toml("policy.toml") == fc.Policy(min_dsr=None)
            True
        """
        import difflib
        import tomllib

        try:
            with open(path, encoding="utf-8-sig") as file:
                settings: dict[str, Any] = tomllib.loads(file.read())
        except (OSError, ValueError) as error:
            raise EvidenceError(
                ErrorCode.UNREADABLE_POLICY, f"Cannot read the policy {label(str(path))}: {error}"
            ) from error
        keys = [field.name for field in fields(cls)]
        for key in settings:
            if key not in keys:
                near = difflib.get_close_matches(key.lower(), keys, n=1)
                hint = f"Did you mean {near[0]}?" if near else f"The keys, in no [table], are {', '.join(keys)}."
                raise EvidenceError(
                    ErrorCode.UNKNOWN_POLICY_KEY, f"The policy has an unknown key, {label(key)}. {hint}"
                )
        switched_off: dict[str, Any] = {key: None for key in _MAY_BE_OFF if settings.get(key) is False}
        return cls(**(settings | switched_off))


def core_policy(policy: Policy) -> _core.Policy:
    """The core checks the ranges, and refuses a key that it would not enforce."""
    if not isinstance(policy, Policy):
        raise invalid("policy", policy, "a Policy; Policy.from_toml reads one from a file")
    return _core.Policy(**vars(policy))


DEFAULT_POLICY = Policy()
