"""Results go to standard output as plain text or JSON; everything else to standard error."""

import json
import shutil
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from casino.answers.answer import Answer, as_text, plain
from casino.answers.screen import COLUMNS, LINES, Parts, height, one_screen, wrapped
from casino.batch.watcher import Watcher
from casino.cli.progress import Progress
from casino.wording.keywords import flag_for

if TYPE_CHECKING:
    from casino.answers.summary.forms import RunSummary

WARNING_LINES = 6  # after which further warnings are counted, so that the answer has room


def show(parts: Parts) -> None:
    """Print paragraphs and tables. Nothing in them is read as markup."""
    if sys.stdout.isatty():
        width = min(COLUMNS, shutil.get_terminal_size().columns)
        parts = [wrapped(part, width) if isinstance(part, str) else part for part in parts]
    print(as_text(parts))


def show_text(answer: "Answer | RunSummary", is_full: bool, taken: int = 0) -> None:
    """Print the full text, or else one screen, of which other output takes so many lines."""
    if is_full:
        show(answer.text_parts())
    else:
        print(one_screen(answer.topics(), LINES - taken))


def give(answer: Answer, as_json: bool, is_full: bool, taken: int = 0) -> None:
    if as_json:
        show_json(answer)
    else:
        show_text(answer, is_full, taken)


def note(text: str) -> None:
    print(f"note: {text}", file=sys.stderr)


def show_json(content: Mapping[str, object]) -> None:
    print(json.dumps(plain(content), indent=1))


class ShownWatcher(Watcher, ExitStack):
    """A watcher for a `with` block. Each `begin` replaces the progress bar with a new one."""

    lines = 0  # that its notes and warnings have taken

    def __init__(self, is_full: bool) -> None:
        super().__init__()
        self._is_full = is_full
        self._held: list[str] = []

    def note(self, text: str) -> None:
        self._release()
        self._say(f"note: {text}")

    def warn(self, text: str) -> None:
        line = f"warning: {text}"
        if self._is_full or not (self._held or self.lines + height(line) > WARNING_LINES):
            self._say(line)
        else:
            self._held.append(line)

    def _release(self) -> None:
        """Count the warnings that had no room. The last is given, as it may tell of a huge job."""
        if len(self._held) > 2:
            left_out = f"{len(self._held) - 1:,} more are left out"
            self._held[:-1] = [f"warning: {left_out}. Add {flag_for('full')} to see them all"]
        while self._held:
            self._say(self._held.pop(0))

    def _say(self, line: str) -> None:
        self.lines += height(line)
        print(line, file=sys.stderr)

    def __exit__(self, *details: Any) -> bool | None:
        self._release()
        return super().__exit__(*details)

    def begin(self, done: int, total: int, noun: str = "replications") -> None:
        if done:
            self.note(f"resuming, with {done:,} of {total:,} {noun} done")
        self.close()
        self._progress = Progress(noun, done, total, is_brisk=noun != "replications")
        self.callback(self._progress.close)

    def tick(self, done: float) -> None:
        self._release()
        self._progress.advance(done)
