"""Reading a sweep from a file. Nothing here judges the numbers: `Panel` does that."""

from .read import load_panel, read_panel

__all__ = ["load_panel", "read_panel"]
