"""The names that users give to things."""

import re
import sys
import unicodedata


def fold(name: str) -> str:
    """Return the form in which names are compared, whatever their case and Unicode composition."""
    return unicodedata.normalize("NFC", name.strip().casefold())


def fold_keyword(text: str) -> str:
    """Fold a word of the product's own, in which `Full house` is `full_house`."""
    return re.sub("[ -]", "_", fold(text))


def file_name(name: str) -> str:
    """Return a name as part of a file's name, with nothing that a shell or file system reads."""
    encoding = sys.getfilesystemencoding()
    name = name.encode(encoding, "replace").decode(encoding)
    return re.sub(r"(?:[^\w-]|_)+", "_", name).strip("_-")[:50] or "unnamed"
