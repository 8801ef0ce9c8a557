"""What the schedules say of one period: opening hours, changes to the pits, and arrivals."""

from collections.abc import Sequence
from typing import NamedTuple

from casino.core.records import record

UNCHANGED = -1


class Shift(NamedTuple):
    opens_ms: int
    closes_ms: int


class Change(NamedTuple):
    """What the schedules set at one pit, at a time that comes round each week."""

    at_ms: int
    pit: int
    tables: int  # each of these may be UNCHANGED
    min_bet: int
    max_bet: int


@record
class ArrivalRate:
    """A rate that holds between two times after the opening, in each day or each week."""

    from_ms: int
    until_ms: int
    per_ms: float


@record
class GroupHours:
    rates: list[ArrivalRate]
    count: int  # present from the start


@record
class PitHours:
    at_opening: Change
    shifts: Sequence[Shift]


@record
class Programme:
    """What the schedules say of the period, or of its warm-up. Each counts its own time from 0."""

    duration_ms: int
    last_opening_ms: int
    timetable: list[Change]  # a week's, in order
    pits: list[PitHours]
    groups: list[GroupHours]
