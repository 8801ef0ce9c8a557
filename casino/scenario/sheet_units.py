"""What the numbers in a sheet of arrivals stand for, by what its titles and comments say."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import NamedTuple

from casino.core.errors import quote
from casino.reading import values
from casino.reading.notes import warn
from casino.reading.sheets import words
from casino.reading.tree import Node
from casino.reading.values import DAY_MS, HOUR_MS

UNIT = "|".join(sorted(values.UNITS_MS, key=len, reverse=True))
COUNTED = (
    "arrivals?|arriving|rates?|lambda|\u03bb|guests?|visitors?|players?|customers?|people|patrons?"
    "|counts?|entries|admissions|footfall|visits|units?|values|figures|numbers"
)
FILLERS = (
    "mean|average|avg|expected|number|num|no|n|of|the|door|new|in|times?|intervals?|all|are|is"
)
GAP = r"inter-? ?arrivals?(?!s? rate)|between|gaps?|headways?|1 ?/ ?(?:\u03bb|lambda|rate)"
SPELT_OUT = {
    r"half[- ](?:an )?hour(?:ly)?": "30min",
    r"quarter[- ](?:of an )?hour(?:ly)?": "15min",
    r"(?:(?<=per )|(?<=\ba )|(?<=/))week": "7d",
}
PER = rf"(?:\b(?:per|an?|each|every) |/ ?)((?:\d+(?:\.\d+)?[- ]?)?(?:{UNIT}))\b"
LENGTH = rf"(?<![\d.:])(\d+(?:\.\d+)?[- ]?(?:{UNIT}))\b"
AVERAGED = rf"{LENGTH}[- ](?:mean|average|avg)\b"
OTHER_UNIT = r"(?<![a-z])(sec(ond)?s?|min(ute)?s?|half|quarter|daily)(?![a-z])"
SCALE = r"(?<!\d)(?<!\d )%|\b(percent(age)?s?|thousands?|hundreds?|000s)\b"
RUNNING_TOTAL = r"\b(cum|cumul\w*|accumul\w*|running|so far|to date)\b"
ADVICE = "or say outright what to read, as in {file: ..., column: ..., per: 15min}"


class Unit(NamedTuple):
    """A number is arrivals in so much time or, if `is_gap`, so many of it between arrivals."""

    time: str  # empty if none is stated
    is_gap: bool = False

    def __str__(self) -> str:
        if self.is_gap:
            return "the mean gap between arrivals" + f", in {self.time}" * bool(self.time)
        return f"arrivals per {'hour' if self.time in ('', 'h') else self.time}"


class Reading(NamedTuple):
    """What a title or a comment says."""

    unit: Unit
    rest: str  # the text without the unit
    is_outright: bool = False  # as with "per 15 min", and not with "15 min" alone

    @property
    def is_plain(self) -> bool:
        """Whether every word is known."""
        own = f"{GAP}|{UNIT}" if self.unit.is_gap else "h|hrs?|hours?"
        return not re.sub(rf"\b({own}|{COUNTED}|{FILLERS})\b|[-\s().,:#\[\]]", "", self.rest)


def _length_ms(time: str) -> int:
    with suppress(ValueError):
        return values.UNITS_MS.get(time or "h") or values.duration(time)
    return 0


def _read(text: str, row_ms: int) -> Reading:
    for pattern, time in SPELT_OUT.items():
        text = re.sub(rf"\b{pattern}\b", time, text)
    per = re.search(rf"(?=per|/){PER}", text) or re.search(rf"(?=a){PER}", text)
    if re.search(rf"\b({GAP})\b", text[: per.start() if per else None]):
        units = re.findall(rf"(?<![\w'\u2019])(?<!\d[- ])({UNIT})\b", re.sub(PER, " ", text))
        return Reading(Unit(units[0] if len(units) == 1 else "", is_gap=True), text, True)
    if per:
        return Reading(Unit(_time(per)), text.replace(per[0], " ", 1), True)
    if re.search(r"\bhourly\b", text):
        return Reading(Unit("h"), text.replace("hourly", " "))
    if (every := re.search(PER, text)) and _length_ms(_time(every)) <= max(row_ms, HOUR_MS):
        return Reading(Unit(_time(every)), text.replace(every[0], " ", 1))
    # A length alone may be a period of averaging, so it is a unit only if the rows are as long.
    for found in re.finditer(LENGTH, text):
        is_averaged = re.match(AVERAGED, text[found.start() :])
        if _length_ms(_time(found)) in (row_ms, HOUR_MS) and not is_averaged:
            return Reading(Unit(_time(found)), text.replace(found[0], " ", 1))
    return Reading(Unit(""), text)


def _time(found: re.Match[str]) -> str:
    return found[1].replace("-", " ")


def is_understood(title: Node, row_ms: int) -> bool:
    """Whether every word of a column's title is known, and it speaks of arrivals."""
    said = _read(words(title), row_ms)
    return said.is_plain and bool(said.unit.time or re.search(rf"\b({COUNTED}|{GAP})\b", said.rest))


def says_gap(title: Node) -> bool:
    return _read(words(title), HOUR_MS).unit.is_gap


def states_something(note: Node, row_ms: int) -> bool:
    """Whether `unit_of` heeds it, or warns of it."""
    said = _read(words(note), row_ms)
    return said.unit != Unit("") or bool(re.search(f"{RUNNING_TOTAL}|{SCALE}", said.rest))


def unit_of(title: Node, headings: list[Node], comments: list[Node], row_ms: int) -> Unit:
    """From the column's title, or else from what stands above the table and in its comments."""
    unit = _of_title(title, row_ms)
    may_be_gap = unit.is_gap or not is_understood(title, row_ms)
    notes = [(note, _read(words(note), row_ms)) for note in (*headings, *comments)]
    source = None
    for at, (note, said) in enumerate(notes):
        if said.unit.is_gap:
            is_unit = may_be_gap and not re.search(r"\d", said.rest)
        else:
            is_unit = not unit.is_gap and _is_unit(said, words(note), at < len(headings), row_ms)
        if is_unit and said.unit.time and not unit.time:
            unit, source = said.unit, note
        elif _is_certain(said) and _differ(unit, said.unit):
            raise note.error(
                f"{quote(note.text)} does not agree with the unit of the column "
                f"{quote(str(title.value))}; remove one, {ADVICE}"
            )
    for note, said in notes:
        if doubt := _doubt(said, unit, is_source=note is source):
            cause = f"{quote(note.text)} {doubt} the column was read as {unit}"
            warn(note.where, f"{cause}; reword it, {ADVICE}")
    return unit


def _of_title(title: Node, row_ms: int) -> Unit:
    said = _read(words(title), row_ms)
    if said.unit.is_gap:
        return said.unit
    if not (said.is_outright or said.is_plain or said.unit.time == "h"):
        said = Reading(Unit(""), words(title))  # as in "last 2 hours"
    is_unclear = not said.unit.time and re.search(
        rf"{OTHER_UNIT}|\bper\b|\dm\b(?![- ][a-z])", said.rest
    )
    if is_unclear or re.search(SCALE, said.rest):
        raise title.error(
            f"the unit in {quote(title.text)} is unclear; write one such as 'per 30 min', {ADVICE}"
        )
    says_hour = said.is_plain and re.search(r"\b(h|hrs?|hours?)\b", said.rest)
    return Unit(said.unit.time or ("h" if says_hour else ""))


def _is_certain(said: Reading) -> bool:
    """A figure per day, beside rates by the clock, is often a total."""
    is_short = said.unit.is_gap or _length_ms(said.unit.time) < DAY_MS
    return said.is_outright and said.is_plain and is_short


def _is_unit(said: Reading, text: str, is_heading: bool, row_ms: int) -> bool:
    """Whether a text that is not the column's own title gives the unit, or only remarks on it."""
    has_other_figure = re.search(r"\d|\b(hours?|time)\b", said.rest)
    length_ms = _length_ms(said.unit.time)
    if is_heading and said.is_outright and re.search(r"\bper\b|/", text):
        return length_ms < DAY_MS or not has_other_figure
    is_of_arrivals = re.search(rf"\b({COUNTED})\b", said.rest) and not has_other_figure
    # "Rates every 15 min" and "15 min steps" tell how far apart the rows are.
    is_spacing = re.search(rf"\brates?\b|{LENGTH} (interval|bin|slot|step|sample|period)", text)
    return _is_certain(said) or bool(
        is_of_arrivals and length_ms == row_ms and (said.is_outright or not is_spacing)
    )


def _doubt(said: Reading, unit: Unit, is_source: bool) -> str:
    """What a warning has to say of a heading or a comment, if anything."""
    if re.search(RUNNING_TOTAL, said.rest):
        return "speaks of running totals, but"
    if re.search(SCALE, said.rest):
        return "speaks of a scale that was not applied:"
    if is_source:
        is_harmless = _is_certain(said) or not _differ(Unit("h"), unit)
        return "" if is_harmless else "was taken as the unit, so"
    if said.unit.time or said.unit.is_gap:
        may_be_unit = _differ(unit._replace(time=unit.time or "h" * (not unit.is_gap)), said.unit)
    else:
        counts = rf"{LENGTH} (?:{COUNTED})\b"
        may_be_unit = not unit.time and bool(re.search(rf"{OTHER_UNIT}|{counts}", said.rest))
    return "was not taken as the unit:" if may_be_unit else ""


def _differ(own: Unit, said: Unit) -> bool:
    if own.is_gap != said.is_gap:
        return True
    return bool(own.time and said.time) and _length_ms(own.time) != _length_ms(said.time)
