"""The names that users give to things."""

import re
import sys
import unicodedata


def fold(name: str) -> str:
    """The form in which names are compared: letter case and Unicode composition do not count."""
    return unicodedata.normalize("NFC", name.strip().casefold())


def fold_keyword(text: str) -> str:
    """As `fold`, for a word of the product's own, in which `Full house` is `full_house`."""
    return re.sub("[ -]", "_", fold(text))


def file_name(name: str) -> str:
    """A name as part of a file's name, with nothing that a shell or a file system reads."""
    encoding = sys.getfilesystemencoding()
    name = name.encode(encoding, "replace").decode(encoding)
    return re.sub(r"(?:[^\w-]|_)+", "_", name).strip("_-")[:50] or "unnamed"
