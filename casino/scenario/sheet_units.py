"""What the numbers in a sheet stand for. Only the words and units listed here are understood."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import NamedTuple

from casino.core.errors import quote
from casino.reading import values
from casino.reading.sheets import words
from casino.reading.tree import Node
from casino.reading.values import DAY_MS, HOUR_MS
from casino.reading.weekdays import WEEKDAY

UNIT = "|".join(sorted(values.UNITS_MS, key=len, reverse=True))
AMOUNT = r"\d+(?:\.\d+)?[- ]?"
PER = rf"(?:\b(?:per|each|every|an?(?! day)) |(?:\b1)?/ ?)((?:{AMOUNT})?(?:{UNIT}))\b"
LENGTH = rf"(?<![\d.:])({AMOUNT}(?:{UNIT}))\b"
SPELT_OUT = {
    r"(per |every )?half[- ](an )?hour(ly)?": "per 30min",
    r"(per |every )?quarter[- ](of an )?hour(ly)?": "per 15min",
    r"hourly": "per h",
    r"per week": "per 7d",
}
RATES = r"\b(?:rates?|lambda|\u03bb)\b"
HINT = rf"\b(per|daily|weekly|{UNIT})\b|/"  # that a title holds a unit
COUNTED = (
    rf"{RATES}|arrivals?|arriving|guests?|visitors?|players?|customers?|people|patrons?|counts?"
    "|entries|admissions|footfall|visits|values?"
)
GAPS = r"inter-? ?arrivals?(?!s? rate)|between|gaps?|headways?|1 ?/ ?(?:\u03bb|lambda|rate)"
FILLERS = (
    "mean|average|avg|expected|total|number|num|no|n|of|the|door|new|in|times?|intervals?|all|are"
    rf"|is|units?|figures|numbers|{WEEKDAY}"
)
SCALE = re.compile(
    r"(?<!\d)(?<!\d )%|\b(percent(age)?s?|tens|dozens|hundreds?|thousands?|millions?|\d?00+s"
    r"|x ?10+|cum|cumul\w*|accumul\w*|running (total|count|sum)s?|so far|to date)\b"
)
SETTLE_UNIT = "say what each number is for, as in {file: ..., per: 15min} or {file: ..., per: 1h}"


class Unit(NamedTuple):
    """What a title or a remark says: arrivals in so much `time`, or gaps in that unit."""

    time: str  # empty if none is stated
    is_gap: bool
    is_known: bool = True  # whether it has only known words, and they speak of arrivals


def length_ms(time: str) -> int:
    with suppress(ValueError):
        return values.UNITS_MS.get(time) or values.duration(time)
    return 0


def read_unit(cell: Node, row_ms: int | None) -> Unit:
    text = words(cell)
    for pattern, meaning in SPELT_OUT.items():
        text = re.sub(rf"\b{pattern}\b", meaning, text)
    if re.search(rf"\b({GAPS})\b", text) and not re.search(PER, text):
        times = re.findall(rf"\b({UNIT})\b", text)
        is_known = len(times) < 2 and _has_only(text, f"{GAPS}|{UNIT}")
        return Unit(times[0] if times else "", True, is_known)
    per = re.search(PER, text)
    if not (found := per or re.search(LENGTH, text) or re.search(r"\b(h|hr|hour)\)?$", text)):
        return Unit("", False, _has_only(text) and bool(re.search(rf"\b({COUNTED})\b", text)))
    time = found[1].replace("-", " ")
    # A length without "per" may be a period of averaging, unless it is a row's or an hour.
    is_count = length_ms(time) in (row_ms, HOUR_MS) and not re.search(
        rf"{RATES}|mean|av(era)?g", text
    )
    is_spacing = re.search(rf"{RATES} (every|each)|(every|each) day", text)
    is_known = _has_only(text.replace(found[0], " ", 1)) and not is_spacing
    return Unit(time, False, is_known and bool(per or is_count))


def _has_only(text: str, own: str = COUNTED) -> bool:
    return not re.sub(rf"\b({own}|{COUNTED}|{FILLERS})\b|[-\s().,:#\[\]]", "", text)


def refuse_scale(text: Node) -> None:
    if SCALE.search(words(text)):
        raise text.error(
            f"{quote(text.text)} speaks of a scale or of running totals; give each row its own "
            "number in full, and remove these words"
        )


def refuse_other_subject(remarks: list[Node]) -> None:
    """In a sheet with no header, the lines above the rows are all that says what they count."""
    if remarks and not any(re.search(rf"\b({COUNTED}|{GAPS})\b", words(r)) for r in remarks):
        raise remarks[0].error(
            f"{quote(remarks[0].text)} does not say that the rows count arrivals. If they do, add "
            f"the header 'time,arrivals per hour', or {SETTLE_UNIT}"
        )


def unit_in_remarks(own: Unit, remarks: list[Node], row_ms: int | None, usual: str) -> Unit:
    """The remarks may give the unit that a title lacks. If none does, it is the `usual` one."""
    said = [read_unit(remark, row_ms) for remark in remarks]
    # "Per day" above a day's rows may as well mean that they are those of an average day.
    plain = [u for u in said if u.is_known and u.time and length_ms(u.time) < DAY_MS]
    if not usual:  # "per 15 min", over rows of that length, is plain among any other words
        pers = (unit for unit, r in zip(said, remarks, strict=True) if " per " in words(r))
        plain += [unit for unit in pers if length_ms(unit.time) == row_ms]
    stated = next((u for u in (own, *plain) if u.time and u.is_gap == own.is_gap), None)
    unit = stated or own._replace(time="" if own.is_gap else usual)
    for remark, other in zip(remarks, said, strict=True):
        # Words such as "open 8 hours" give a length, but no unit.
        has_unit = re.search(PER, words(remark)) or 0 < length_ms(other.time) < HOUR_MS
        differs = other.is_gap != unit.is_gap or length_ms(other.time) != length_ms(unit.time)
        if other in plain and differs:
            raise remark.error(
                f"{quote(remark.text)} does not agree with the column; {SETTLE_UNIT}"
            )
        if not stated and differs and (has_unit or (other.is_gap and not own.is_known)):
            raise remark.error(f"{quote(remark.text)} may give the unit; {SETTLE_UNIT}")
    return unit
