"""What one replication of a case stands for: a day, a week, 8 hours, a visit."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from casino.core.money import UNLIMITED
from casino.reading.values import DAY_MS, HOUR_MS, WEEK_MS
from casino.scenario.model import Case
from casino.wording.amounts import counted

UNITS_MS = {
    "week": WEEK_MS,
    "day": DAY_MS,
    "hour": HOUR_MS,
    "minute": 60_000,
    "second": 1000,
    "millisecond": 1,
}


class Period(NamedTuple):
    noun: str  # "week", or "8-hour period"
    each: str  # "a week", or "per 8 hours"
    length: str = ""  # "8 hours", where the noun holds a number

    @property
    def plural(self) -> str:
        return f"{self.noun}s"

    def counted(self, count: int) -> str:
        if self.length:
            return f"{counted(count, 'period')} of {self.length}"
        return counted(count, self.noun)


VISIT = Period("visit", "a visit")
REPLICATION = Period("replication", "a replication")


def period_of(case: Case) -> Period:
    if case.duration_ms == UNLIMITED:
        # The win from several players is not "a visit": that would be read as each one's.
        return VISIT if sum(group.count for group in case.groups) == 1 else REPLICATION
    unit = next(unit for unit, ms in UNITS_MS.items() if case.duration_ms % ms == 0)
    size = case.duration_ms // UNITS_MS[unit]
    if size == 1:
        return Period(unit, "an hour" if unit == "hour" else f"a {unit}")
    length = counted(size, unit)
    return Period(f"{size:,}-{unit} period", f"per {length}", length)


def common_period(cases: Iterable[Case]) -> Period:
    periods = set(map(period_of, cases))
    return periods.pop() if len(periods) == 1 else REPLICATION
