"""Exit statuses beside 0, a pass, and 1, a fail. Nothing that goes wrong exits as either of those."""

CANNOT_EVALUATE = 2
INTERRUPTED = 130
PIPE_CLOSED = 141
