"""Recognises the files that a run was made from, without a path of the user's in the run.

A file has up to three *marks*, each a hash. That of its content finds it after a move, that of its
place after an edit, and that of the way to it from the run after both, if the two moved together.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from casino.store.files import real_path
from casino.store.manifest import file_hash, text_hash


def marks_of(files: Iterable[Path], run: Path) -> set[str]:
    """Return the marks of these files. What is not an ordinary file, such as a pipe, has none."""
    marks: set[str] = set()
    for file in filter(os.path.isfile, set(map(real_path, files))):
        marks |= {text_hash(str(file)), text_hash(way_to(file, run))}
        with suppress(OSError):
            marks.add(file_hash(file))
    return marks


def way_to(file: Path, run: Path) -> str:
    """Return a path from the run to the file, or from `~` if that would name the home folder."""
    home, start = real_path(Path(os.path.expanduser("~"))), real_path(run)
    if file.is_relative_to(home) and not start.is_relative_to(home):
        return f"~/{file.relative_to(home).as_posix()}"
    try:
        return Path(os.path.relpath(file, start)).as_posix()
    except ValueError:  # on Windows, no way leads to another drive
        return str(file)
