"""flukecheck: is the best backtest of a sweep more than luck?

Start with `gate(returns)`, where rows are periods and columns are every candidate that was tried.
"""

import lazy_loader

# `_forks` must be listening before any fork, and `_base` be whole before two threads can race to load it.
from . import _base, _forks  # noqa: F401

# The public names are listed in __init__.pyi. Each is loaded on first use, so a program pays only for what it calls.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
# `import *` must work without matplotlib.
__all__ = [name for name in __all__ if name not in ("plot", "__version__")]
