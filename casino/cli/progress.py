"""Shows how far a long job has got."""

from __future__ import annotations

import sys
import time
from math import floor
from typing import Self

from rich import progress
from rich.console import Console

from casino.wording.amounts import duration

LINE_EVERY_S = 10


class Progress:
    """A bar on a terminal; elsewhere a line now and then. `noun` is a plural, such as "plays"."""

    def __init__(self, noun: str) -> None:
        self._noun = noun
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

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def begin(self, done: float, total: float) -> None:
        self._done, self._total, self._last_line = done, total, time.monotonic()
        self._task = self._bar.add_task(self._so_far(), total=total, completed=floor(done))
        if sys.stderr.isatty():
            self._bar.start()

    def advance(self, amount: float) -> None:
        self._done = min(self._done + amount, self._total)
        self._bar.update(self._task, completed=self._done, description=self._so_far())
        if not sys.stderr.isatty() and time.monotonic() >= self._last_line + LINE_EVERY_S:
            self._last_line, left_s = time.monotonic(), self._bar.tasks[0].time_remaining
            left = f", about {duration(1000 * left_s)} left" if left_s else ""
            print(self._so_far() + left, file=sys.stderr)

    def _so_far(self) -> str:
        """Rounded down, so that it says 100% only at the end."""
        share = floor(100 * self._done / self._total) if self._total else 100
        return f"{floor(self._done):,} of {self._total:,.0f} {self._noun} ({share}%)"
