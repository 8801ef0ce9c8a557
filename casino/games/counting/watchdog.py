"""Stops a user's function that loops for ever. The timer needs Unix and the main thread."""

import signal
import threading
from collections.abc import Callable
from contextlib import ExitStack
from types import FrameType
from typing import Self, TypeVar

from casino.core.errors import ScenarioError
from casino.games.counting import branches, forks

Given = TypeVar("Given")
Result = TypeVar("Result")
PATIENCE_S = 3
COUNTING_FILES = branches.__file__, forks.__file__


class Watchdog(ExitStack):
    """Looks in now and then, and raises if it finds the same call running twice in a row."""

    _running = ""  # what to say of the call that is running, if one is
    _was_seen = False

    def __enter__(self) -> Self:
        if hasattr(signal, "setitimer") and threading.current_thread() == threading.main_thread():
            usual = signal.signal(signal.SIGVTALRM, self._look)
            self.callback(signal.signal, signal.SIGVTALRM, usual)
            signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE_S, PATIENCE_S)
            self.callback(signal.setitimer, signal.ITIMER_VIRTUAL, 0)
        return self

    def watch(self, function: Callable[[Given], Result], blame: str) -> Callable[[Given], Result]:
        def watched(argument: Given) -> Result:
            self._was_seen = False
            self._running = blame
            try:
                return function(argument)
            finally:
                self._running = ""

        return watched

    def _look(self, _signal: int, frame: FrameType | None) -> None:
        # Working out a large draw is not the rule's doing, and has limits of its own.
        if not self._running or (frame and frame.f_code.co_filename in COUNTING_FILES):
            return
        if self._was_seen:
            raise ScenarioError(f"{self._running} ran for over {PATIENCE_S} s")
        self._was_seen = True
