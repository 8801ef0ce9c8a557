"""How long a floor is played before its period, and what its schedules say of those hours."""

from dataclasses import replace
from math import ceil, exp, inf

from casino.core.money import UNLIMITED
from casino.core.names import fold
from casino.core.random_values import EXPONENTIAL, LOGNORMAL, RandomValue
from casino.floor.programme import Shift
from casino.reading import limits, values
from casino.reading.section import Section
from casino.reading.values import DAY_MS, HOUR_MS, WEEK_MS
from casino.scenario.group_model import NO_LIMIT, Choice, Group
from casino.scenario.model import Case
from casino.scenario.pit_model import Pit
from casino.scenario.schedules import Opening, Schedule, expected_arrivals

# A floor that starts empty lacks about exp(-t / T) of its guests after a time t, where T is the
# mean time that a guest who is present has left. This many times T leaves a quarter of 1%.
TIMES_TO_FILL = 6


def read_warm_up(section: Section, groups: tuple[Group, ...], duration_ms: int) -> int:
    """Return the stated warm-up, or else the default. Problems are left in `section`."""
    if "warm_up" not in section:
        written = section.node.entries.get("warm_up")
        if written and fold(written.text) == "none":
            return 0
        return _time_to_fill(groups, duration_ms) if _never_closes(groups, duration_ms) else 0
    warm_up_ms = section.value("warm_up", values.duration, 0)
    if warm_up_ms and not section.problems and not any(group.arrivals for group in groups):
        section.complain("warm_up", "only a group with 'arrivals' comes in a warm-up; remove it")
    if any(expected_arrivals(group.arrivals, warm_up_ms) > limits.ARRIVALS for group in groups):
        section.complain("warm_up", f"too many players: the limit is {limits.ARRIVALS:,} arrivals")
    return warm_up_ms


def _never_closes(groups: tuple[Group, ...], duration_ms: int) -> bool:
    """Return whether the floor runs for a day or longer, with arrivals round the clock."""
    doors = [group.arrivals for group in groups if group.arrivals]
    if not doors or not DAY_MS <= duration_ms < UNLIMITED:
        return False
    times = {start for door in doors for start, _, _ in door.spans(min(duration_ms, WEEK_MS))}
    return all(any(door.at(ms) for door in doors) for ms in times)


def _time_to_fill(groups: tuple[Group, ...], duration_ms: int) -> int:
    """Return whole hours, up to a week or the duration; a week if only money ends a visit."""
    longest_ms = max(_time_left(group) for group in groups if group.arrivals)
    if longest_ms == inf:
        return WEEK_MS
    wanted_ms = min(TIMES_TO_FILL * longest_ms, max(WEEK_MS, duration_ms))
    return max(1, ceil(wanted_ms / HOUR_MS)) * HOUR_MS


def _time_left(group: Group) -> float:
    """Return roughly the mean time that a guest who is present will stay on, erring long."""
    sitting_ms = max((_sitting_left(c) for c in group.choices if c.weight or c.onward), default=0)
    patience = group.traits.patience
    if patience != NO_LIMIT:
        sitting_ms += _mean_left(patience)
    onward = sum(choice.onward for choice in group.choices)
    if not onward:
        return sitting_ms
    if not group.leaves:
        return inf
    # A whole sitting is at most twice as long as what is left of one.
    return sitting_ms * (1 + 2 * float(onward / group.leaves))


def _sitting_left(choice: Choice) -> float:
    policy, pit = choice.policy, choice.pit
    ends_ms = [inf]
    if policy.stay != NO_LIMIT:
        ends_ms.append(_mean_left(policy.stay))
    if policy.rounds != UNLIMITED:
        ends_ms.append(policy.rounds * max(pit.paces.values()) / 2)
    if pit.week.hours.length_ms < DAY_MS:
        ends_ms.append(pit.week.hours.length_ms / 2)
    return min(ends_ms)


def _mean_left(time: RandomValue) -> float:
    """Return what is left of such a time, on average, when it is found under way."""
    if time.distribution == EXPONENTIAL:
        return time.amount
    if time.distribution == LOGNORMAL:
        return time.amount * exp(min(1.5 * time.sigma**2, 100)) / 2
    return time.span[1] / 2


def hours_before(case: Case) -> Case:
    """Return the case as scheduled for its warm-up. Only its times and schedules may be used."""
    length_ms = case.warm_up_ms
    day, clock_ms = divmod((case.opening.week_ms - length_ms) % WEEK_MS, DAY_MS)
    groups = (
        replace(group, count=0, arrivals=group.arrivals and group.arrivals.earlier(length_ms))
        for group in case.groups
    )
    return replace(
        case,
        opening=Opening(clock_ms, day, length_ms),
        pits=tuple(_pit_before(pit, length_ms) for pit in case.pits),
        groups=tuple(groups),
        processes=(),
        warm_up_ms=0,
    )


def _pit_before(pit: Pit, length_ms: int) -> Pit:
    """Return the pit in the warm-up, where it opens no more tables than the period ever does."""
    week = pit.week
    steps = tuple((ms, min(count, pit.most_tables)) for ms, count in week.counts.steps)
    counts, min_bets, max_bets = (
        schedule.earlier(length_ms).simplified(length_ms)
        for schedule in (Schedule(steps, week.counts.period_ms), week.min_bets, week.max_bets)
    )
    shifts = [
        Shift(opens_ms + length_ms, closes_ms + length_ms)
        for opens_ms, closes_ms in week.hours.shifts(-length_ms, 0)
    ]
    if not shifts or shifts[-1].closes_ms < length_ms:
        # It will open again, so those who wait for it must not think that it has closed for good.
        shifts.append(Shift(length_ms, length_ms))
    return replace(pit, counts=counts, min_bets=min_bets, max_bets=max_bets, shifts=tuple(shifts))
