"""Results go to standard output as plain text or JSON; everything else to standard error."""

from __future__ import annotations

import json
import shutil
import sys
import textwrap
from collections.abc import Mapping

from casino.answers.answer import Answer, plain
from casino.wording.text_table import TextTable


def show(*parts: str | TextTable) -> None:
    """Print paragraphs and tables. Nothing in them is read as markup."""
    print(
        "\n\n".join(
            _wrapped(part) if isinstance(part, str) else str(part) for part in parts if part
        )
    )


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


def warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)


def note(text: str) -> None:
    print(f"note: {text}", file=sys.stderr)


def show_json(content: Mapping[str, object]) -> None:
    print(json.dumps(plain(content), indent=1))
