"""flukecheck: is the best backtest of a sweep more than luck?

Start with `gate(returns)`, where rows are periods and columns are every candidate that was tried.
"""

import lazy_loader

from . import _core
from ._base.names import refusal as _refusal
from ._base.progress import report as _report_progress
from ._files import fork as _fork  # noqa: F401 (it must be listening before any fork)

__version__ = _core.VERSION
_core.connect(_refusal, _report_progress)

# The public names are listed in __init__.pyi. Each is loaded on first use, so a program pays only for what it calls.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
# `import *` must work without matplotlib.
__all__.remove("plot")
