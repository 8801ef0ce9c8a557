"""Reads a schedule of arrival rates, and says how many players it brings."""

from __future__ import annotations

from fractions import Fraction

from casino.core.errors import quote
from casino.reading import values, weekdays
from casino.reading.tree import Node
from casino.reading.values import DAY_MS, WEEK_MS
from casino.scenario.schedules import Opening, Schedule, read_schedule


def read_arrivals(node: Node, opening: Opening) -> Schedule[Fraction]:
    rates = read_schedule(node, values.rate, opening)
    if node.is_mapping and rates.at(0) and opening.duration_ms < DAY_MS:
        _refuse_left_over_rate(list(node.entries.values()), opening)
    return rates


def _refuse_left_over_rate(entries: list[Node], opening: Opening) -> None:
    """A floor that has been shut should not open at the rate at which its last night ended."""
    moments = [entry.read_key(weekdays.moment) for entry in entries]
    is_weekly = any(moment.days for moment in moments)
    times = [
        [day * DAY_MS + moment.clock_ms for day in moment.days or range(7)] for moment in moments
    ]
    ages = [min((opening.week_ms - ms) % WEEK_MS for ms in own) for own in times]
    if (age := min(ages)) <= DAY_MS // 2:  # a rate that began a few hours before is meant to hold
        return
    first_comes = min((ms - opening.week_ms) % WEEK_MS for ms in times[0])
    wraps = ages[-1] == age and first_comes < opening.duration_ms
    is_of_yesterday = not is_weekly and age > opening.clock_ms
    if wraps or is_of_yesterday:
        entry, time = entries[ages.index(age)], opening.time(0, is_weekly)
        raise entry.error(
            f"no arrival rate is given for the opening at {time}, so the one of "
            f"{quote(entry.key)} would be left over from before the floor opened; give a rate for "
            f"{time}, such as 0/h"
        )


def expected_arrivals(rates: Schedule[Fraction] | None, duration_ms: int) -> float:
    if not rates:
        return 0

    def within(span_ms: int) -> float:
        return sum((end - start) * float(rate) for start, end, rate in rates.spans(span_ms))

    periods, rest_ms = divmod(duration_ms, rates.period_ms)
    return periods * within(rates.period_ms) + within(rest_ms)
