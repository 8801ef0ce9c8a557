"""When a group's players arrive: a Poisson process whose rate follows the clock."""

import math

from casino.core.money import UNLIMITED
from casino.core.records import portable
from casino.core.streams import unit_interval
from casino.floor.state import Floor, GroupState

NEVER = UNLIMITED


@portable
def next_arrival_ms(floor: Floor, group: GroupState) -> int:
    """Return the time of the group's next arrival, or NEVER."""
    gap = -math.log(unit_interval(group.arrivals_stream.word()))  # of the rate's integral
    while True:
        cycle_ms = group.periods_passed // len(group.rates) * group.rates_repeat_ms
        rate = group.rates[group.periods_passed % len(group.rates)]
        if cycle_ms + rate.from_ms >= floor.duration_ms:
            return NEVER
        end_ms = min(cycle_ms + rate.until_ms, floor.duration_ms)
        expected = (end_ms - group.last_arrival_ms) * rate.per_ms
        if gap < expected:
            group.last_arrival_ms += gap / rate.per_ms
            return min(int(group.last_arrival_ms), end_ms - 1)
        gap -= expected
        group.periods_passed += 1
        group.last_arrival_ms = float(end_ms)
