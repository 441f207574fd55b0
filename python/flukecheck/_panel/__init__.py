"""The one place where evidence is checked.

Data flows one way: container → `Frame` (numbers and labels) → `Table` (candidates by period) → `Panel`.
"""

from .options import PanelOptions
from .panel import Panel, as_panel

__all__ = ["Panel", "PanelOptions", "as_panel"]
