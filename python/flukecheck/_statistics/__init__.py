"""A file for each statistic, holding its result, its text and its call.

In every call `returns` is a `Panel`, or anything that `Panel` accepts, and `threads` never changes a result.
"""
