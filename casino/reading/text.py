"""Reads a text file in whatever encoding it was saved."""

import codecs
import re
import unicodedata
from pathlib import Path

from casino.core.errors import ScenarioError, Where
from casino.reading import limits

MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def read_text(path: Path, named_at: Where | None = None) -> str:
    """The file's text, tidied. `named_at` is the place in another file that names this one."""
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ScenarioError(f"cannot read {path}: {cause}", named_at) from None
    if len(data) > limits.FILE_BYTES:
        cause = f"the file is too large: the limit on size is {limits.FILE_BYTES:,} bytes"
        raise ScenarioError(cause, Where(str(path)))
    return tidy(_decode(data, str(path)), str(path))


def tidy(text: str, file: str) -> str:
    """Plain line ends and spaces, whatever an editor or a web page put in their place."""
    text = re.sub("\r\n?|[\u2028\u2029]", "\n", text.rstrip("\x1a"))
    text = re.sub("[\xa0\u2007\u2009\u202f]", " ", re.sub("[\ufeff\u200b]", "", text))
    if control := CONTROL.search(text):
        cause = f"this is not plain text: it holds the control character {control.group()!r}"
        raise ScenarioError(cause, Where(file, text.count("\n", 0, control.start()) + 1))
    return unicodedata.normalize("NFC", text)


def _decode(data: bytes, file: str) -> str:
    encodings = [encoding for mark, encoding in MARKS if data.startswith(mark)][:1]
    if not encodings and data.count(0) > len(data) // 4:
        encodings = ["utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"]
    line = 1
    for encoding in encodings or ["utf-8", "cp1252"]:
        try:
            return data.decode(encoding)
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
    raise ScenarioError("this is not text in UTF-8, UTF-16 or Windows-1252", Where(file, line))
