"""Progress reports from long work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float], object]

_listener: ContextVar[Listener | None] = ContextVar("flukecheck_progress", default=None)


def report(stage: str, share_done: float) -> None:
    """Tells whoever is listening. The core calls this about 25 times a second, on the thread that called it."""
    if (listener := _listener.get()) is not None:
        listener(stage, share_done)


@contextmanager
def progress(listener: Listener | None = None) -> Iterator[None]:
    """Shows the progress of every call made inside the `with` block.

    Args:
        listener: Called with the name of the stage and the share of it that is done, from 0 to 1. An exception that it
            raises stops the work. With none, a bar is drawn on standard error.
    """
    if listener is None:
        from ._progress_bar import progress_bar

        with progress_bar() as draw, progress(draw):
            yield
        return
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
