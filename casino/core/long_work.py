"""Lets work that is sometimes long, such as reading a large game, say how far it has got."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar

from casino.core.contexts import holding

Advance = Callable[[float], None]
Display = Callable[[str, float, bool], AbstractContextManager[Advance]]
_DISPLAY: ContextVar[Display | None] = ContextVar("display", default=None)


def showing_long_work(display: Display) -> AbstractContextManager[object]:
    return holding(_DISPLAY, display)


def long_work(noun: str, total: float, at_once: bool = False) -> AbstractContextManager[Advance]:
    """Show progress once the work has proved long, or `at_once` if it starts with a wait."""
    display = _DISPLAY.get()
    return display(noun, total, at_once) if display else nullcontext(lambda done: None)
