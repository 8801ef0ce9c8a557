"""Results go to standard output as plain text or JSON; everything else to standard error."""

import json
import shutil
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from typing import TYPE_CHECKING

from casino.answers.answer import Answer, as_text, plain
from casino.answers.screen import COLUMNS, LINES, Parts, height, one_screen, wrapped
from casino.batch.watcher import Watcher
from casino.cli.progress import Progress

if TYPE_CHECKING:
    from casino.answers.summary.forms import RunSummary

MOST_TAKEN = 14  # lines. No warning is held back, so a great many scroll off the top instead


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
        print(one_screen(answer.topics(), LINES - min(taken, MOST_TAKEN)))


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

    def note(self, text: str) -> None:
        self._say(f"note: {text}")

    def warn(self, text: str) -> None:
        self._say(f"warning: {text}")

    def _say(self, line: str) -> None:
        self.lines += height(line)
        print(line, file=sys.stderr)

    def begin(self, done: int, total: int, noun: str = "replications") -> None:
        if done:
            self.note(f"resuming, with {done:,} of {total:,} {noun} done")
        self.close()
        self._progress = Progress(noun, done, total, is_brisk=noun != "replications")
        self.callback(self._progress.close)

    def tick(self, done: float) -> None:
        self._progress.advance(done)
