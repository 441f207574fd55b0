"""flukecheck: is the best backtest of a sweep more than luck?

Start with `gate(returns)`, where rows are periods and columns are every candidate that was tried.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from . import _fork, formulas  # noqa: F401 (_fork must be listening before any fork)
from ._core import VERSION
from ._cpcv import CombinatorialPurgedCV
from ._diagnostics import cluster_trials, deflated_sharpe, familywise_test, haircut_sharpe, min_track_record, pbo
from ._errors import EvidenceError
from ._gate import gate
from ._panel import Panel
from ._policy import Policy
from ._progress import progress
from ._results.cases import Cases
from ._results.diagnostics import (
    ClusterResult,
    DeflatedSharpeResult,
    FamilywiseResult,
    HaircutResult,
    MinTrackRecordResult,
    PboResult,
)
from ._results.verdict import Criterion, GateResult

__version__: str = VERSION

__all__ = [
    "BatchResult",
    "Cases",
    "ClusterResult",
    "CombinatorialPurgedCV",
    "Criterion",
    "DeflatedSharpeResult",
    "EvidenceError",
    "FamilywiseResult",
    "GateResult",
    "HaircutResult",
    "MinTrackRecordResult",
    "NotEvaluated",
    "Panel",
    "PboResult",
    "Policy",
    "Sweep",
    "Verification",
    "cluster_trials",
    "deflated_sharpe",
    "familywise_test",
    "formulas",
    "gate",
    "gate_many",
    "haircut_sharpe",
    "min_track_record",
    "pbo",
    "plot",
    "progress",
    "read_panel",
    "verify",
]

if TYPE_CHECKING:
    from . import plot
    from ._audit.verification import Verification, verify
    from ._files import read_panel
    from ._many import Sweep, gate_many
    from ._results.batch import BatchResult, NotEvaluated
else:
    # Loaded on first use, to keep the import quick.
    _MODULE_OF = {
        "BatchResult": "._results.batch",
        "NotEvaluated": "._results.batch",
        "Sweep": "._many",
        "Verification": "._audit.verification",
        "gate_many": "._many",
        "read_panel": "._files",
        "verify": "._audit.verification",
    }

    def __getattr__(name: str) -> object:
        if name == "plot":
            return import_module(".plot", __name__)
        if name in _MODULE_OF:
            return getattr(import_module(_MODULE_OF[name], __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
