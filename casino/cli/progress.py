"""Shows how far a long job has got."""

from __future__ import annotations

import random
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from math import floor

from casino.core.long_work import Advance
from casino.wording.amounts import duration

LINE_EVERY_S = 10
FIRST_LINE_S = 3
LONG_S = 1
_TURN = threading.RLock()
_UNDER_WAY: list[threading.Event] = []  # the end of each piece of long work, the innermost last


class Progress:
    """A bar on a terminal, and elsewhere a line now and then. `noun` is a plural."""

    def __init__(self, noun: str, done: float, total: float, is_brisk: bool) -> None:
        # Rich draws from `random` as it loads, for which a user's game would get the blame.
        undrawn = random.getstate()
        from rich import progress  # here, as it is slow to load and most work shows no bar
        from rich.console import Console

        random.setstate(undrawn)
        self._noun, self._done, self._total = noun, done, total
        self._written = ""  # the last line, which is not repeated
        first_s = min(FIRST_LINE_S, LINE_EVERY_S)
        self._next_line = time.monotonic() + first_s
        self._every_s = first_s if is_brisk else LINE_EVERY_S
        self._bar = progress.Progress(
            progress.BarColumn(),
            progress.TextColumn("{task.description}", markup=False),
            progress.TimeElapsedColumn(),
            progress.TextColumn("elapsed,"),
            progress.TimeRemainingColumn(),
            progress.TextColumn("left"),
            console=Console(stderr=True),
            transient=True,
            refresh_per_second=4,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task(self._so_far(), total=total, completed=floor(done))
        if sys.stderr.isatty():
            self._bar.start()

    def close(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def advance(self, amount: float) -> None:
        self._done = min(self._done + amount, self._total)
        self._bar.update(self._task, completed=self._done, description=self._so_far())
        if time.monotonic() >= self._next_line:
            self.write_line()

    def write_line(self) -> None:
        self._next_line = time.monotonic() + self._every_s
        if not sys.stderr.isatty() and self._so_far() != self._written:
            self._written, left_s = self._so_far(), self._bar.tasks[0].time_remaining
            left = f", about {duration(1000 * left_s)} left" if left_s else ""
            print(self._written + left, file=sys.stderr)

    def _so_far(self) -> str:
        """Say how much is done, rounded down so that 100% comes only at the end."""
        share = floor(100 * self._done / self._total) if self._total else 100
        return f"{floor(self._done):,} of {self._total:,.0f} {self._noun} ({share}%)"


@contextmanager
def when_long(noun: str, total: float, at_once: bool) -> Iterator[Advance]:
    """Show progress once the work has outlasted a moment, even within a slow step."""
    began, done = time.monotonic(), 0.0
    shown: Progress | None = None
    has_ended = threading.Event()

    def advance(amount: float) -> None:
        nonlocal done, shown
        with _TURN:
            done += amount
            if shown:
                shown.advance(amount)
            elif at_once or time.monotonic() >= began + LONG_S:
                shown = Progress(noun, min(done, total), total, is_brisk=True)
                stack.callback(shown.close)
                shown.write_line()

    def keep_showing() -> None:
        while not has_ended.wait(FIRST_LINE_S):
            with _TURN:
                # Work within this work speaks for both, and bars must end in reverse order.
                if _UNDER_WAY[-1:] == [has_ended]:
                    advance(0)

    with ExitStack() as stack:
        advance(0)
        with _TURN:
            _UNDER_WAY.append(has_ended)
        threading.Thread(target=keep_showing, daemon=True).start()
        try:
            yield advance
        finally:
            with _TURN:
                _UNDER_WAY.remove(has_ended)
                has_ended.set()
