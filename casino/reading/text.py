"""Reads a text file in whatever encoding it was saved."""

import os
import re
import unicodedata
from difflib import get_close_matches
from pathlib import Path

from casino.core.errors import ScenarioError, Where, offer
from casino.core.names import fold
from casino.reading import limits
from casino.reading.notes import note_input

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def read_bytes(path: Path, named_at: Where | None, most: int) -> bytes:
    """Return the file's bytes. `named_at` is the place in another file that names it."""
    note_input(path)
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        if not os.path.isfile(path) and (near := files_named_like(path)):
            cause = f"{cause}; {offer(near)}"
        raise ScenarioError(f"cannot read {path}: {cause}", named_at) from None
    if len(data) > most:
        cause = f"the file is too large: the limit on size is {most:,} bytes"
        raise ScenarioError(cause, Where(str(path)))
    return data


def files_named_like(path: Path) -> list[str]:
    """Return the names of the files beside a path that differ only in ending, or else slightly."""
    try:
        names = sorted(entry.name for entry in os.scandir(path.parent) if entry.is_file())
    except (OSError, ValueError):
        return []
    alike = [name for name in names if f"{fold(name)}.".startswith(f"{fold(path.stem)}.")]
    if alike:
        return get_close_matches(path.name, alike, cutoff=0)
    # Without their endings, which would make any two short names seem close.
    stems = get_close_matches(path.stem, {Path(name).stem for name in names}, n=1, cutoff=0.75)
    return [name for name in names if Path(name).stem in stems]


def read_text(path: Path, named_at: Where | None = None) -> str:
    """Return the file's text, tidied. Raise ScenarioError if it is not text."""
    data = read_bytes(path, named_at, limits.FILE_BYTES)
    try:
        return tidy(data.decode(encoding_of(data)), str(path))
    except UnicodeDecodeError as error:
        where = Where(str(path), data.count(b"\n", 0, error.start) + 1)
        raise ScenarioError("this is not text in UTF-8, UTF-16 or Windows-1252", where) from None


def encoding_of(data: bytes) -> str:
    if data.isascii() and b"\0" not in data:  # as UTF-16 has beside each plain letter
        return "ascii"
    import chardet  # here, as it takes a tenth of a second and most files have no need of it

    body = data.rstrip(b"\x1a")  # the mark with which DOS ends a file would make it look binary
    found = chardet.detect(body, include_encodings=ENCODINGS, max_bytes=limits.FILE_BYTES)
    return found["encoding"] or "utf-8"


def tidy(text: str, file: str) -> str:
    """Restore plain line ends and spaces, whatever an editor or a web page put in their place."""
    text = re.sub("\r\n?|[\u2028\u2029]", "\n", text.rstrip("\x1a"))
    text = re.sub("[\xa0\u2007\u2009\u202f]", " ", re.sub("[\ufeff\u200b]", "", text))
    if control := CONTROL.search(text):
        cause = f"this is not plain text: it holds the control character {control.group()!r}"
        raise ScenarioError(cause, Where(file, text.count("\n", 0, control.start()) + 1))
    return unicodedata.normalize("NFC", text)
