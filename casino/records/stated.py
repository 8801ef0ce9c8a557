"""An export as a records file states it. Times are seconds on the floor's clock, from 1970."""

from dataclasses import dataclass
from typing import NamedTuple
from zoneinfo import ZoneInfo

from casino.reading.tree import Node

HOUR_S, DAY_S = 3600, 86_400
MONTHLY = 0  # stands for the period of a calendar month, which has no one length


class TimeRange(NamedTuple):
    """From one time up to another. An end that is not known is infinite."""

    start_s: float
    end_s: float


@dataclass(frozen=True)
class StatedExport:
    """The keys of one export. One that is left out is None, since stating it can settle a doubt."""

    kind: str
    node: Node
    file: Node
    columns: dict[str, list[Node]]
    dates: str | None
    decimal: str | None
    amounts: str | None
    time_is: str | None
    zone: ZoneInfo | None
    day_starts_s: int | None
    covers: TimeRange
    period_s: int
    running_totals: bool | None

    def to_write(self, *settings: str) -> str:
        """Return the end of a message that asks for one of these settings."""
        choices = " or ".join(f"'{setting}'" for setting in settings)
        return f"write {choices} under '{self.kind}'"
