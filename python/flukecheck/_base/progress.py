"""Progress reports from long work."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

Listener = Callable[[str, float], object]

# While waiting for other threads or processes, how often to hear Ctrl-C and tell of progress.
WAKE_SECONDS = 0.05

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

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> with fc.progress():
        ...     result = fc.gate(returns)
    """
    with ExitStack() as stack:
        stack.callback(_listener.reset, _listener.set(_bar(stack) if listener is None else listener))
        yield


def _bar(stack: ExitStack) -> Listener:
    """Nothing is loaded or drawn until the listener is first called, so short work shows no bar."""

    @cache
    def opened() -> Any:
        from tqdm import tqdm

        # The size is stated, since some terminals report none and tqdm would then draw nothing.
        bar = tqdm(total=1.0, bar_format="{l_bar}{bar}| {elapsed}", leave=False, miniters=0, ncols=72, nrows=2)
        return stack.enter_context(bar)

    def draw(stage: str, share_done: float) -> None:
        opened().set_description(stage, refresh=False)
        opened().update(share_done - opened().n)

    return draw
