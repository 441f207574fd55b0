"""Numbers with their names and times, from whatever holds them in memory. Nothing here judges the numbers.

A container becomes a `SourceTable`, which is wide or long as it came, and then a `WideTable` of candidates by period.
"""
