"""Results go to standard output as plain text or JSON; everything else to standard error."""

from __future__ import annotations

import json
import math
import shutil
import sys
import textwrap
from collections.abc import Iterable, Mapping

from casino.wording.text_table import TextTable


def show(*parts: str | TextTable) -> None:
    """Paragraphs and tables. Nothing in them is read as markup."""
    print(
        "\n\n".join(
            _wrapped(part) if isinstance(part, str) else str(part) for part in parts if part
        )
    )


def _wrapped(text: str) -> str:
    if not sys.stdout.isatty():
        return text
    width = min(100, shutil.get_terminal_size().columns)
    lines = (
        textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False)
        for line in text.split("\n")
    )
    return "\n".join(lines)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)


def note(text: str) -> None:
    print(f"note: {text}", file=sys.stderr)


def show_json(content: Mapping[str, object]) -> None:
    print(json_text(content))


def json_text(content: Mapping[str, object]) -> str:
    return json.dumps(_strict(content), indent=1)


def _strict(value: object) -> object:
    """JSON has no NaN, so a figure that is not known is null."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
