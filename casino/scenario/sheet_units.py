"""The titles that a column of arrivals may have. A title with any other word is not understood."""

import re
from contextlib import suppress
from typing import NamedTuple

from casino.reading import values
from casino.reading.values import HOUR_MS
from casino.reading.weekdays import WEEKDAY

UNIT = "|".join(sorted(values.UNITS_MS, key=len, reverse=True))
LENGTH = rf"\d+(?:\.\d+)?[- ]?(?:{UNIT})"  # "15 min", "1.5h"
# "per hour", "every 15 min", "an hour", "/h" or "1/h". Its group is the length of time.
PER = rf"(?:\b(?:per|each|every|an?(?! day)) |(?:\b1)?/ ?)({LENGTH}|{UNIT})\b"
BARE_LENGTH = rf"(?<![\d.:])\b({LENGTH}|(?:h|hr|hour)(?=\)?$))\b"  # "15 min count", "guests (h)"
SPELT_OUT = {
    r"(per |every )?half[- ](an )?hour(ly)?": "per 30min",
    r"(per |every )?quarter[- ](of an )?hour(ly)?": "per 15min",
    r"hourly": "per h",
    r"per week": "per 7d",
}
RATES = r"\b(?:rates?|lambda|\u03bb)\b"
ARRIVALS = (
    rf"{RATES}|\b(?:arriving|people|entries|footfall"
    r"|(?:arrival|guest|visitor|player|customer|patron|count|admission|visit|value)s?)\b"
)
# "interarrival time", "minutes between guests" or "1/lambda", but not "interarrival rate".
GAPS = r"\b(?:inter-? ?arrivals?(?!s? rate)|between|gaps?|headways?|1 ?/ ?(?:\u03bb|lambda|rate))\b"
MEANS = r"\b(?:mean|average|avg)\b"
# Words and marks that say nothing of the unit.
FILLERS = (
    r"\b(?:expected|total|number|num|no|n|of|the|door|new|in|times?|intervals?|all|are|is|units?"
    rf"|figures|numbers)\b|\b{WEEKDAY}|[-\s().,:#\[\]]"
)


class Unit(NamedTuple):
    """Each number is the arrivals in so much `time`, or else the gap between them in that unit."""

    time: str = ""  # empty if none is stated
    is_gap: bool = False

    @property
    def time_ms(self) -> int:
        """Return `time` in milliseconds, or 0 if it is no length of time."""
        with suppress(ValueError):
            return values.UNITS_MS.get(self.time) or values.duration(self.time)
        return 0


def read_unit(title: str, row_ms: int | None) -> Unit | None:
    """Return the unit that a title gives its numbers, or None if any of its words is in doubt."""
    for pattern, meaning in SPELT_OUT.items():
        title = re.sub(rf"\b{pattern}\b", meaning, title)
    if re.search(GAPS, title):
        if re.search(PER, title):
            return None
        return _unit_in(re.sub(GAPS, "", title), rf"\b({UNIT})\b", is_gap=True)
    if re.search(PER, title):
        # "Rates every 15 min" may only say how far apart the rows are.
        if re.search(rf"{RATES} (every|each)|(every|each) day", title):
            return None
        return _unit_in(title, PER)
    unit = _unit_in(title, BARE_LENGTH)
    if not unit or not unit.time:
        return unit
    # A length without "per" may be a period of averaging, unless it is a row's or an hour.
    is_count = unit.time_ms in (row_ms, HOUR_MS) and not re.search(f"{RATES}|{MEANS}", title)
    return unit if is_count else None


def _unit_in(title: str, time_pattern: str, is_gap: bool = False) -> Unit | None:
    """Return the unit whose time the pattern finds, or None if an unknown word is left over."""
    time = re.search(time_pattern, title)
    rest = re.sub(time_pattern, " ", title, count=1)
    if re.sub(f"{ARRIVALS}|{MEANS}|{FILLERS}", "", rest):
        return None
    return Unit(time[1].replace("-", " ") if time else "", is_gap)
