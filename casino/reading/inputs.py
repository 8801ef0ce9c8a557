"""Tells whoever writes a command's files which files that command reads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

Listener = Callable[[Path], None]
_LISTENERS: ContextVar[tuple[Listener, ...]] = ContextVar("listeners", default=())


@contextmanager
def hearing_inputs(listener: Listener) -> Iterator[None]:
    token = _LISTENERS.set((*_LISTENERS.get(), listener))
    try:
        yield
    finally:
        _LISTENERS.reset(token)


def note_input(path: Path) -> None:
    """Note a user's file, so that it is never replaced. Every reader calls this first."""
    for listener in _LISTENERS.get():
        listener(path)
