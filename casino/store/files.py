"""What Windows and macOS do to files: they add their own, and Windows holds those that are open."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from casino.core.errors import ScenarioError


def is_clutter(file: Path) -> bool:
    """Whether Finder or Explorer left it there."""
    name = file.name.lower()
    return name.startswith("._") or name in (".ds_store", "thumbs.db", "desktop.ini")


def part_files(table: Path) -> set[Path]:
    return {file for file in table.glob("*.parquet") if not is_clutter(file)}


def refuse_open(files: Iterable[Path]) -> None:
    """Windows cannot replace a file that is open, so ask about all before changing any."""
    for file in sorted(files):
        try:
            if file.is_file():
                file.rename(file)  # changes nothing, but needs the same access
        except PermissionError:
            raise PermissionError(
                f"cannot replace {file}: it is open in another program, or is protected. "
                "Close it and try again"
            ) from None


def refuse_foreign(file: Path, header: str, command: str) -> None:
    """A command replaces only a file that starts as its own do."""
    refuse_open([file])
    if file.exists() and file.stat().st_size:
        with file.open(encoding="ascii", errors="replace") as text:
            if text.read(len(header)) != header:
                raise ScenarioError(
                    f"{file} exists and was not written by casino {command}, so it is left alone"
                )
