"""Commands that people can paste into their shell."""

from __future__ import annotations

import re
import shlex
import sys
from collections.abc import Iterable
from contextlib import suppress


def command_line(words: Iterable[str]) -> str:
    return " ".join(map(quoted, words))


def quoted(word: str) -> str:
    """Quote a word if it needs it. Double quotes are preferred, as cmd.exe knows no others."""
    if re.fullmatch(r"[\w+=:./-]+", word):
        return word
    if sys.platform == "win32":
        # A quote is doubled: cmd.exe would take \" as the end, and then obey an & or a >.
        return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'
    return shlex.quote(word) if re.search(r'["$`!\\]', word) else f'"{word}"'


def requoted(command: str) -> str:
    """Quote a stored command for this shell. It may be in the single quotes of a POSIX one."""
    with suppress(ValueError):
        if shlex.join(words := shlex.split(command)) == command:
            return command_line(words)
    return command
