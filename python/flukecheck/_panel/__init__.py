"""The one place where evidence is adjusted or refused, which makes a `WideTable` into a `Panel`."""
