"""The report on a verdict: one HTML page that loads nothing from outside."""
