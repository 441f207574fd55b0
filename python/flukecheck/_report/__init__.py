"""The report on a verdict: one HTML page that loads nothing from outside."""

from .page import report_page

__all__ = ["report_page"]
