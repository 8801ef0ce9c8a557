"""What systems do to files: they give one several names, add their own, and hold those in use."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

LOCK, WORK, RECORD = ".lock", ".work", ".written"  # a run folder's hidden files


def real_path(path: Path) -> Path:
    """Resolve the path. Unlike `Path.resolve`, accept a link that leads in a circle."""
    return Path(os.path.realpath(path))


def without_home(text: str) -> str:
    """Write `~` for the home folder in the text's paths, so that they do not name the user."""
    home = re.escape(os.path.expanduser("~"))
    return re.sub(rf"(?<![\w./\\-]){home}(?=[/\\])", "~", text)


def is_same_file(first: Path, second: Path) -> bool:
    """Return whether both exist and are one file, by whatever path, link or letter case."""
    try:
        return real_path(first).samefile(real_path(second))
    except (OSError, ValueError):
        return False


def is_clutter(file: Path) -> bool:
    """Return whether Finder or Explorer left the file there."""
    name = file.name.lower()
    return name.startswith("._") or name in (".ds_store", "thumbs.db", "desktop.ini")


def part_files(table: Path) -> set[Path]:
    return {file for file in table.glob("*.parquet") if not is_clutter(file)}


def refuse_open(files: Iterable[Path]) -> None:
    """Raise PermissionError if a file cannot be replaced, as on Windows while it is open."""
    for file in sorted(files):
        try:
            if file.is_file():
                file.rename(file)  # changes nothing, but needs the same access
        except PermissionError:
            raise PermissionError(
                f"cannot replace {file}: it is open in another program, or is protected. "
                "Close it and try again"
            ) from None
