"""The one place where evidence is adjusted or refused, which makes a `WideTable` into a `Panel`."""

from .options import PanelOptions
from .panel import Panel, evidence_of

__all__ = ["Panel", "PanelOptions", "evidence_of"]
