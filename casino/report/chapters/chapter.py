"""What a chapter holds. The page decides how it looks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from casino.figures.plots import Picture
from casino.wording.text_table import TextTable

SHADES = 5


class Cell(NamedTuple):
    text: str
    in_full: str  # with its interval
    shade: int  # from -SHADES to SHADES


class Grid(NamedTuple):
    """A row for each pit and a column for each hour, in a block for each day."""

    title: str
    note: str
    clocks: Sequence[str]  # of a day's columns
    moments: Sequence[str]  # of all the hours, with their days
    days: Sequence[tuple[str, dict[str, Sequence[Cell | None]]]]


@dataclass(frozen=True)
class Chapter:
    title: str
    text: str
    pictures: Sequence[Picture] = ()
    tables: Sequence[TextTable | None] = ()
    grids: Sequence[Grid] = ()
