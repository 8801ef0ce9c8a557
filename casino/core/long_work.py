"""Lets work that is sometimes long, such as reading a large game, say how far it has got."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[float], None]
Display = Callable[[str, float, bool], AbstractContextManager[Advance]]
_DISPLAY: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def showing_long_work(display: Display) -> Iterator[None]:
    token = _DISPLAY.set(display)
    try:
        yield
    finally:
        _DISPLAY.reset(token)


def long_work(noun: str, total: float, at_once: bool = False) -> AbstractContextManager[Advance]:
    """Show progress once the work has proved long, or `at_once` if it starts with a wait."""
    display = _DISPLAY.get()
    return display(noun, total, at_once) if display else nullcontext(lambda done: None)
