"""Makes a command work wherever it is started: with its output closed, or in an ASCII locale."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import TextIOWrapper
from typing import TextIO, cast

# Windows reports a pipe without a reader as an invalid argument.
NO_READER = (errno.EPIPE, errno.EINVAL)


def leave_ascii() -> None:
    """Start again in UTF-8, as no accented file name or argument can be used otherwise."""
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        arguments = [sys.executable, *sys.orig_argv[1:]]
        os.execve(sys.executable, arguments, os.environ | {"PYTHONUTF8": "1"})


@contextmanager
def lasting_output() -> Iterator[None]:
    """Let a command go on when nobody reads what it prints, as with `| head -1`."""
    sys.stdin, out, errors = (each or _nowhere() for each in (sys.stdin, sys.stdout, sys.stderr))
    out, errors = cast(TextIO, _Lasting(out)), cast(TextIO, _Lasting(errors))
    with redirect_stdout(out), redirect_stderr(errors):
        yield


def _nowhere() -> TextIO:
    """Open the null device in place of a closed stream, before a run's file takes its number."""
    number = os.open(os.devnull, os.O_RDWR)
    os.set_inheritable(number, True)  # workers need it too
    return open(number, "w+", closefd=False)


class _Lasting:
    def __init__(self, stream: TextIO) -> None:
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
        self._stream = stream

    def __getattr__(self, name: str) -> object:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._discarding():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._discarding():
            self._stream.flush()

    @contextmanager
    def _discarding(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Python flushes once more as it exits, and would fail again.
            with open(os.devnull, "w") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())
            if error.errno not in NO_READER:
                raise
