"""A mistake in a user's code, and the line at which it was made."""

from __future__ import annotations

import inspect
import traceback
from collections.abc import Generator
from typing import Any

from casino.core.errors import Where
from casino.reading import values
from casino.reading.functions import is_users

LOOPS = "it never yields: one step"


class Mistake(ValueError):
    """The code asked for something that cannot be done."""


def duration_ms(duration: str) -> int:
    """Read a time that the code asks to wait, such as "5min"."""
    try:
        return values.duration(str(duration))
    except ValueError as error:
        raise Mistake(str(error)) from None


def paused_at(generator: Generator[Any, Any, Any] | None) -> Where | None:
    """Return the `yield` at which a generator waits, within any that it has handed over to."""
    # Python 3.11 can crash if a running generator is asked what it has handed over to.
    while not getattr(generator, "gi_running", True) and isinstance(
        inner := getattr(generator, "gi_yieldfrom", None), Generator
    ):
        generator = inner
    frame = getattr(generator, "gi_frame", None)
    return Where(frame.f_code.co_filename, frame.f_lineno) if frame else None


def users_line() -> Where | None:
    """Return the line of the user's code that is running."""
    for frame, line in traceback.walk_stack(inspect.currentframe()):
        if is_users(frame.f_code.co_filename):
            return Where(frame.f_code.co_filename, line)
    return None
