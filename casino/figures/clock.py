"""Times since the opening, as the clock on the wall shows them."""

from casino.reading.values import DAY_MS, WEEK_MS
from casino.scenario.schedules import Opening
from casino.wording.amounts import clock, exact_clock, weekday

# Past this, days are numbered. The last guests of a week leave a little after its end.
OVER_A_WEEK_MS = WEEK_MS + DAY_MS // 4


def day_number(opening: Opening, ms: int) -> int:
    return (opening.clock_ms + ms) // DAY_MS + 1


def day_name(opening: Opening, ms: int, span_ms: int) -> str:
    """Return what tells the days apart in so long a span: "", "Day 2,", "Fri" or "Day 12, Fri"."""
    number = f"Day {day_number(opening, ms):,}"
    # A floor that names no weekday is Monday's only by default, and may well be a Saturday's.
    if opening.day is None and span_ms <= 2 * DAY_MS:
        return f"{number}," if span_ms > DAY_MS else ""
    day = weekday(opening.week_ms + ms)
    return f"{number}, {day}" if span_ms > OVER_A_WEEK_MS else day


def moment(opening: Opening, ms: int, span_ms: int, with_seconds: bool = False) -> str:
    time = (exact_clock if with_seconds else clock)(opening.clock_ms + ms)
    return f"{day_name(opening, ms, span_ms)} {time}".strip()
