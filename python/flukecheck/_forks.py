"""Whether this process is a forked child in which polars would hang. It is imported first, so it stays light."""

import os
import sys

_FORKED_WITHOUT_EXEC = 0x40


def _was_forked() -> bool:
    """For a child that imports the package only after the fork. Only Linux can tell."""
    try:
        with open("/proc/self/stat", "rb") as status:
            return bool(int(status.read().rpartition(b")")[2].split()[6]) & _FORKED_WITHOUT_EXEC)
    except OSError:
        return False


# The interpreters that are waiting to work for this process, or `None` where polars is safe to use.
idle_helpers: list[object] | None = [] if "polars" in sys.modules and _was_forked() else None


def _after_fork() -> None:
    global idle_helpers
    idle_helpers = [] if "polars" in sys.modules else None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
