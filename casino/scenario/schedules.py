"""A value that follows the clock, and comes round again each day or each week."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import count, groupby
from operator import itemgetter
from typing import Generic, NamedTuple, Self, TypeVar

from casino.core.errors import quote
from casino.core.money import UNLIMITED
from casino.floor.programme import Shift
from casino.reading import weekdays
from casino.reading.notes import warn
from casino.reading.tree import Node, gather
from casino.reading.values import DAY_MS, WEEK_MS
from casino.wording.amounts import clock, exact_clock, weekday

Value = TypeVar("Value")


class Opening(NamedTuple):
    """When the floor opens, and for how long."""

    clock_ms: int
    day: int | None  # of the week, if one is named; it is Monday otherwise
    duration_ms: int

    @property
    def week_ms(self) -> int:
        return (self.day or 0) * DAY_MS + self.clock_ms

    def time(self, ms: int, with_day: bool = True) -> str:
        """Return the time so long after the opening, as a schedule would spell it."""
        time = exact_clock(self.week_ms + ms)
        return f"{weekday(self.week_ms + ms)} {time}" if with_day else time


class DailyHours(NamedTuple):
    """When a pit opens, counted from the floor's opening, and for how long it stays open."""

    opens_ms: int
    length_ms: int  # UNLIMITED if it has no closing time

    def shifts(self, from_ms: int, until_ms: int) -> list[Shift]:
        """Return the stretches between these two times in which the pit is open."""
        opens_ms, length_ms = self
        if length_ms == UNLIMITED:
            spans = [(opens_ms or from_ms, until_ms)]
        elif until_ms == UNLIMITED:  # nothing would end a daily round, so there is one shift
            start = opens_ms - DAY_MS if opens_ms + length_ms > DAY_MS else opens_ms
            spans = [(start, start + length_ms)]
        elif length_ms == DAY_MS:
            spans = [(from_ms, until_ms)]
        else:
            first = opens_ms + (from_ms // DAY_MS - 1) * DAY_MS
            spans = [(start, start + length_ms) for start in range(first, until_ms, DAY_MS)]
        shifts = (Shift(max(start, from_ms), min(end, until_ms)) for start, end in spans)
        return [shift for shift in shifts if shift.opens_ms < shift.closes_ms]


@dataclass(frozen=True)
class Schedule(Generic[Value]):
    steps: tuple[tuple[int, Value], ...]  # each holds from so long after the opening; first from 0
    period_ms: int = DAY_MS

    @classmethod
    def steady(cls, value: Value) -> Self:
        return cls(((0, value),))

    @property
    def values(self) -> list[Value]:
        return [value for _, value in self.steps]

    @property
    def is_steady(self) -> bool:
        return len(self.steps) == 1

    def at(self, ms: int) -> Value:
        return self.steps[bisect_right(self.steps, ms % self.period_ms, key=itemgetter(0)) - 1][1]

    def spans(self, until_ms: int) -> Iterator[tuple[int, int, Value]]:
        """Yield the start, end and value of each stretch of time."""
        ends = [*(start for start, _ in self.steps[1:]), self.period_ms]
        for cycle_ms in count(0, self.period_ms):
            for (start, value), end in zip(self.steps, ends, strict=True):
                if cycle_ms + start >= until_ms:
                    return
                yield cycle_ms + start, min(cycle_ms + end, until_ms), value

    def changes(self, until_ms: int) -> dict[int, Value]:
        """Return the times after the opening at which the value changes, and what it becomes."""
        runs = [next(run) for _, run in groupby(self.spans(until_ms), itemgetter(2))]
        return {start: value for start, _, value in runs[1:]}

    def earlier(self, ms: int) -> Schedule[Value]:
        """Return the same schedule for a floor that opens so much earlier."""
        return _from_opening(dict(self.steps), -ms, self.period_ms)

    def simplified(self, duration_ms: int = WEEK_MS) -> Schedule[Value]:
        """Return the schedule without the steps that change nothing, or that never come."""
        changes = self.changes(min(duration_ms, self.period_ms))
        return Schedule((self.steps[0], *changes.items()), self.period_ms if changes else DAY_MS)


def expected_arrivals(rates: Schedule[Fraction] | None, duration_ms: int) -> float:
    if not rates:
        return 0

    def within(span_ms: int) -> float:
        return sum((end - start) * float(rate) for start, end, rate in rates.spans(span_ms))

    periods, rest_ms = divmod(duration_ms, rates.period_ms)
    return periods * within(rates.period_ms) + within(rest_ms)


def read_schedule(
    node: Node, parse: Callable[[str], Value], opening: Opening, needed_ms: int = 0
) -> Schedule[Value]:
    """Read one value, or a mapping from times to values. None is used before `needed_ms`."""
    if not node.is_mapping:
        return Schedule.steady(node.read(parse))
    stated = node.read_mapping(weekdays.moment, lambda entry: (entry, entry.read(parse)))
    daily = {moment.clock_ms: value for moment, (_, value) in stated.items() if not moment.days}
    named: dict[int, tuple[Node, Value]] = {}

    def add(moment: weekdays.Moment) -> None:
        entry = stated[moment][0]
        for week_ms in (day * DAY_MS + moment.clock_ms for day in moment.days):
            if week_ms in named:
                raise entry.error(
                    f"the schedule overlaps itself: {quote(named[week_ms][0].key)} and "
                    f"{quote(entry.key)} both set {weekday(week_ms)} {clock(week_ms)}"
                )
            named[week_ms] = stated[moment]

    gather(add, stated)
    if named:
        week = {day * DAY_MS + ms: value for day in range(7) for ms, value in daily.items()}
        week |= {week_ms: value for week_ms, (_, value) in named.items()}
        if opening.day is None:
            _check_monday(node, list(named), week, opening)
        schedule = _from_opening(week, opening.week_ms, WEEK_MS).simplified()
    else:
        schedule = _from_opening(daily, opening.clock_ms, DAY_MS)
    if schedule.at(0) and opening.duration_ms < DAY_MS:
        entries = {moment: entry for moment, (entry, _) in stated.items()}
        _refuse_left_over(entries, opening, needed_ms)
    return schedule


def _check_monday(node: Node, named: list[int], week: dict[int, Value], opening: Opening) -> None:
    """Refuse to open on a Monday by default if the schedule may mean another day."""
    if opening.duration_ms != UNLIMITED and opening.duration_ms % WEEK_MS == 0:
        return  # whole weeks hold every day equally often
    cause = "this schedule names weekdays, but the floor's 'opens' does not"
    if min(named) < DAY_MS:
        if all((ms - opening.week_ms) % WEEK_MS <= opening.duration_ms for ms in named):
            return  # the whole schedule is played
        runs = [
            _from_opening(week, opens_ms, WEEK_MS).simplified(opening.duration_ms)
            for opens_ms in range(opening.clock_ms, WEEK_MS, DAY_MS)
        ]
        if all(runs[ms // DAY_MS] == runs[0] for ms in named):
            return  # every day that it names gives the same run
        if runs.count(runs[0]) > len(runs) / 2:
            warn(node.where, f"{cause}, so it opens on a Monday, which is like most of its days")
            return
    raise node.error(
        f"{cause}; give it the day on which play begins, as in 'opens: {weekday(named[0])} "
        f"{clock(opening.clock_ms)}'"
    )


def _refuse_left_over(
    entries: dict[weekdays.Moment, Node], opening: Opening, needed_ms: int
) -> None:
    """Refuse a schedule that would open the floor with the value on which its last night ended."""
    times = {
        moment: [day * DAY_MS + moment.clock_ms for day in moment.days or range(7)]
        for moment in entries
    }
    waits = [min((ms - opening.week_ms) % WEEK_MS for ms in own) for own in times.values()]
    if min(waits) <= needed_ms:
        return
    ages = {each: min((opening.week_ms - ms) % WEEK_MS for ms in times[each]) for each in entries}
    held = min(reversed(ages), key=ages.__getitem__)
    age = ages[held]
    is_stale = age > DAY_MS // 2  # a value that began a few hours before is meant to hold
    began_while_open = DAY_MS - age < opening.duration_ms
    began_yesterday = opening.clock_ms < age < DAY_MS
    is_last_nights = began_yesterday and (began_while_open or (is_stale and not held.days))
    # The schedule starts during the run, and its end has come round to the opening.
    is_the_end = held == list(entries)[-1] and waits[0] < opening.duration_ms
    is_last_weeks = age > opening.week_ms and min(waits) < opening.duration_ms
    if is_last_nights or (is_stale and (is_the_end or is_last_weeks)):
        time = opening.time(0, with_day=any(moment.days for moment in entries))
        raise entries[held].error(
            f"no value is given for the opening at {time}, so the one of "
            f"{quote(entries[held].key)} would be left over from before the floor opened; give "
            f"one for {time}"
        )


def _from_opening(by_clock: dict[int, Value], opens_ms: int, period_ms: int) -> Schedule[Value]:
    steps = sorted(((ms - opens_ms) % period_ms, value) for ms, value in by_clock.items())
    # A value holds until the next, round the end of the period, so the last holds at the opening.
    return Schedule(tuple(steps if steps[0][0] == 0 else [(0, steps[-1][1]), *steps]), period_ms)
