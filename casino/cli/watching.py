"""Shows a job's notes, warnings and progress on standard error."""

from __future__ import annotations

from contextlib import ExitStack

from casino.batch.watcher import Watcher
from casino.cli import output
from casino.cli.progress import Progress


class ShownWatcher(Watcher, ExitStack):
    """A watcher for a `with` block. Each `begin` replaces the progress bar with a new one."""

    def note(self, text: str) -> None:
        output.note(text)

    def warn(self, text: str) -> None:
        output.warn(text)

    def begin(self, done: int, total: int, noun: str = "replications") -> None:
        if done:
            self.note(f"resuming, with {done:,} of {total:,} {noun} done")
        self.close()
        self._progress = self.enter_context(Progress(noun, is_brisk=noun != "replications"))
        self._progress.begin(done, total)

    def tick(self, done: float) -> None:
        self._progress.advance(done)
