"""flukecheck: is the best backtest of a sweep more than luck?

Start with `gate(returns)`, where rows are periods and columns are every candidate that was tried.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from . import _fork, formulas  # noqa: F401 (_fork must be listening before any fork)
from ._core import VERSION
from ._errors import EvidenceError
from ._progress import progress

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
    "progress",
    "read_panel",
    "verify",
]

if TYPE_CHECKING:
    # Not in `__all__`, since `import *` must work without matplotlib.
    from . import plot as plot
    from ._audit.verification import Verification, verify
    from ._cpcv import CombinatorialPurgedCV
    from ._diagnostics import cluster_trials, deflated_sharpe, familywise_test, haircut_sharpe, min_track_record, pbo
    from ._files import read_panel
    from ._gate import gate
    from ._many import Sweep, gate_many
    from ._panel import Panel
    from ._policy import Policy
    from ._results.batch import BatchResult, NotEvaluated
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
else:
    # Each is loaded on first use, so that a program pays only for what it calls.
    _NAMES_IN = {
        "._audit.verification": "Verification verify",
        "._cpcv": "CombinatorialPurgedCV",
        "._diagnostics": "cluster_trials deflated_sharpe familywise_test haircut_sharpe min_track_record pbo",
        "._files": "read_panel",
        "._gate": "gate",
        "._many": "Sweep gate_many",
        "._panel": "Panel",
        "._policy": "Policy",
        "._results.batch": "BatchResult NotEvaluated",
        "._results.cases": "Cases",
        "._results.diagnostics": "ClusterResult DeflatedSharpeResult FamilywiseResult "
        "HaircutResult MinTrackRecordResult PboResult",
        "._results.verdict": "Criterion GateResult",
    }

    def __getattr__(name: str) -> object:
        if name == "plot":
            return import_module(".plot", __name__)
        for module, names in _NAMES_IN.items():
            if name in names.split():
                return globals().setdefault(name, getattr(import_module(module, __name__), name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
