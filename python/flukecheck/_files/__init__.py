"""A `SourceTable` from the bytes of a file. Nothing here judges the numbers: `Panel` does that."""
