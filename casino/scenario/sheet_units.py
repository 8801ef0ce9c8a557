"""The titles that a column of arrivals may have. A title with any other word is not understood."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import NamedTuple

from casino.reading import values
from casino.reading.values import HOUR_MS
from casino.reading.weekdays import WEEKDAY

UNIT = "|".join(sorted(values.UNITS_MS, key=len, reverse=True))
LENGTH = rf"\d+(?:\.\d+)?[- ]?(?:{UNIT})"
PER = rf"(?:\b(?:per|each|every|an?(?! day)) |(?:\b1)?/ ?)({LENGTH}|{UNIT})\b"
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
GAPS = r"\b(?:inter-? ?arrivals?(?!s? rate)|between|gaps?|headways?|1 ?/ ?(?:\u03bb|lambda|rate))\b"
MEANS = r"\b(?:mean|average|avg)\b"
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
        """It is 0 if there is no such time."""
        with suppress(ValueError):
            return values.UNITS_MS.get(self.time) or values.duration(self.time)
        return 0


def read_unit(text: str, row_ms: int | None) -> Unit | None:
    """What these words say of the numbers, or None if they are not all understood."""
    for pattern, meaning in SPELT_OUT.items():
        text = re.sub(rf"\b{pattern}\b", meaning, text)
    if re.search(GAPS, text):
        time, rest = _taken_out(rf"\b({UNIT})\b", re.sub(GAPS, "", text))
        unit = Unit(time, is_gap=True)
        is_clear = not re.search(PER, text)
    elif re.search(PER, text):
        time, rest = _taken_out(PER, text)
        unit = Unit(time)
        # "Rates every 15 min" may only say how far apart the rows are.
        is_clear = not re.search(rf"{RATES} (every|each)|(every|each) day", text)
    else:
        time, rest = _taken_out(rf"(?<![\d.:])\b({LENGTH}|(?:h|hr|hour)(?=\)?$))\b", text)
        unit = Unit(time)
        # A length without "per" may be a period of averaging, unless it is a row's or an hour.
        is_count = unit.time_ms in (row_ms, HOUR_MS) and not re.search(f"{RATES}|{MEANS}", text)
        is_clear = is_count or not time
    return unit if is_clear and not re.sub(f"{ARRIVALS}|{MEANS}|{FILLERS}", "", rest) else None


def _taken_out(pattern: str, text: str) -> tuple[str, str]:
    """The first length of time that the pattern finds, and the text without it."""
    found = re.search(pattern, text)
    return found[1].replace("-", " ") if found else "", re.sub(pattern, " ", text, count=1)
