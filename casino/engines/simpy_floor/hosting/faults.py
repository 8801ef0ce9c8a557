"""Turns a mistake in a user's code into one message."""

from __future__ import annotations

import inspect
import operator
import traceback
from collections.abc import Callable, Generator
from typing import Any

from casino.core.errors import RunError, Where
from casino.floor.state import Floor
from casino.floor.warm_up import clock_ms
from casino.games.counting.watchdog import Watchdog
from casino.reading.functions import is_users, last_line_of_users
from casino.reading.values import WEEK_MS
from casino.scenario.code import Code
from casino.scenario.model import Case
from casino.wording.amounts import exact_clock, weekday

LOOPS = "it never yields: one step"


class Mistake(ValueError):
    """The code asked for something that cannot be done."""


def watched(watchdog: Watchdog) -> Callable[[Callable[[], Any]], Any]:
    """Return a way to make a call that is stopped if it loops for ever."""
    return watchdog.watch(operator.call, LOOPS)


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


def fault(
    case: Case,
    floor: Floor,
    code: Code,
    whose: str,
    error: BaseException,
    paused: Where | None,
    made_ms: int | None = None,
) -> RunError:
    """Return the error to raise. `made_ms` is the time of a mistake that came to light later."""
    where = last_line_of_users(error) or paused or code.where
    kind = "" if isinstance(error, Mistake) or LOOPS in str(error) else f"{type(error).__name__}: "
    now_ms = clock_ms(floor) if made_ms is None else made_ms
    week_ms = (case.opening.week_ms + now_ms) % WEEK_MS
    when = f"{now_ms:,} ms after opening" if now_ms >= 0 else "during the warm-up"
    time, day = exact_clock(week_ms), f"replication {floor.replication}"
    if case.opening.day is not None:
        time = f"{weekday(week_ms)} {time}"
    if case.settings:
        day = f"case {case.number}, {day}"
    return RunError(f"{where}: {kind}{error} ({whose}, at {time}, {when}, in {day})")
