"""The gate's close look at the candidates that would clear. The rules are the core's."""

import numpy as np

from .._base.arrays import Flags
from .._base.errors import ErrorCode, EvidenceError
from .._core import Evidence
from .levels import OVERRULE
from .panel import Panel

_NONE = np.zeros(0, dtype=np.bool_)


def refuse_impostors(
    panel: Panel,
    evidence: Evidence,
    min_active_periods: int | None,
    contenders: Flags = _NONE,
    subject: int | None = None,
    critical_t: float | None = None,
) -> None:
    """Refuses a contender, or a candidate far from zero, that is not a strategy's own returns."""
    if not panel._options.check_levels:
        return
    try:
        evidence.scrutinise(
            contenders=contenders,
            subject=subject,
            critical_t=critical_t,
            min_active_periods=min_active_periods or 0,
            is_from_equity=panel._holds_equity,
            has_benchmark=panel.measured_against == "benchmark",
            risk_free=panel._contents.baselines.series.get("risk_free"),
        )
    except EvidenceError as error:
        if error.candidate is None:
            raise
        raise with_hint(error.reworded(after=OVERRULE), panel) from None


def with_hint(error: EvidenceError, panel: Panel) -> EvidenceError:
    """An array on its side has too few periods, or a column that never loses: a good day, across the candidates."""
    is_suspect = error.code in (ErrorCode.CASH_LIKE, ErrorCode.NOT_RETURNS, ErrorCode.TOO_FEW_ROWS)
    return panel._contents.table.perhaps_on_its_side(error) if is_suspect else error
