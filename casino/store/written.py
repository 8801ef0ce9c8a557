"""Remembers which files the product wrote, so that it can tell them from a user's.

A record is a text file with a line for each file written: the hash of its place and its content.
A run keeps the record of its own report and exports, which so moves with it. Any other folder's
record is in the user's cache. A record that is lost or damaged can only make a file look foreign.
"""

import os
from contextlib import suppress
from pathlib import Path

from casino.store.files import RECORD, real_path
from casino.store.manifest import file_hash, text_hash


def is_as_written(file: Path, run: Path | None) -> bool:
    """Return whether the product wrote the file in this place, and nobody has changed it since."""
    try:
        record, name = _record_of(file, run)
        return _line(name, real_path(file)) in record.read_bytes()
    except (OSError, RuntimeError):  # the latter if the user has no home folder
        return False


def remember(file: Path, draft: Path, run: Path | None) -> None:
    """Note that `draft` is about to become `file`.

    Lines are only added, so the record stays true if the command is stopped at any moment, or if
    several commands write at once.
    """
    with suppress(OSError, RuntimeError):
        record, name = _record_of(file, run)
        line = _line(name, draft)
        record.parent.mkdir(parents=True, exist_ok=True)
        if not record.exists() or line not in record.read_bytes():
            with record.open("ab") as lines:
                lines.write(line)


def _record_of(file: Path, run: Path | None) -> tuple[Path, str]:
    """Return the record that would list the file, and the file's name there."""
    file = real_path(file)
    if run and file.is_relative_to(real_path(run)):
        return run / RECORD, file.relative_to(real_path(run)).as_posix()
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "casino-sim" / "written" / text_hash(str(file.parent)), file.name


def _line(name: str, content: Path) -> bytes:
    return f"{text_hash(name + file_hash(content))}\n".encode()
