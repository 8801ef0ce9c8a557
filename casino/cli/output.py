"""Results go to standard output as plain text or JSON; everything else to standard error."""

import json
import shutil
import sys
import textwrap
from collections.abc import Mapping
from contextlib import ExitStack

from casino.answers.answer import Answer, as_text, plain
from casino.batch.watcher import Watcher
from casino.cli.progress import Progress
from casino.wording.text_table import TextTable


def show(*parts: str | TextTable) -> None:
    """Print paragraphs and tables. Nothing in them is read as markup."""
    print(as_text([_wrapped(part) if isinstance(part, str) else part for part in parts]))


def give(answer: Answer, as_json: bool) -> None:
    if as_json:
        show_json(answer)
    else:
        show(*answer.text_parts())


def _wrapped(text: str) -> str:
    if not sys.stdout.isatty():
        return text
    width = min(100, shutil.get_terminal_size().columns)
    lines = (
        textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False)
        for line in text.split("\n")
    )
    return "\n".join(lines)


def note(text: str) -> None:
    print(f"note: {text}", file=sys.stderr)


def show_json(content: Mapping[str, object]) -> None:
    print(json.dumps(plain(content), indent=1))


class ShownWatcher(Watcher, ExitStack):
    """A watcher for a `with` block. Each `begin` replaces the progress bar with a new one."""

    def note(self, text: str) -> None:
        note(text)

    def warn(self, text: str) -> None:
        print(f"warning: {text}", file=sys.stderr)

    def begin(self, done: int, total: int, noun: str = "replications") -> None:
        if done:
            self.note(f"resuming, with {done:,} of {total:,} {noun} done")
        self.close()
        self._progress = Progress(noun, done, total, is_brisk=noun != "replications")
        self.callback(self._progress.close)

    def tick(self, done: float) -> None:
        self._progress.advance(done)
