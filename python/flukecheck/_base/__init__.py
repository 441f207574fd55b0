"""What every other part may use: errors, names, arguments, arrays, progress, text layout and writing."""

from .._core import VERSION, connect
from .names import refusal
from .progress import report

__version__ = VERSION
connect(refusal, report)
