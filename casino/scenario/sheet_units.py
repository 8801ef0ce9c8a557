"""What the numbers in a sheet of arrivals stand for, by what its titles and comments say."""

from __future__ import annotations

import re
from typing import NamedTuple

from casino.core.errors import ScenarioError, quote
from casino.reading import values
from casino.reading.notes import warn
from casino.reading.sheets import Sheet, words
from casino.reading.tree import Node

UNIT = "|".join(sorted(values.UNITS_MS, key=len, reverse=True))
COUNTED = (
    "arrivals?|arriving|rates?|lambda|\u03bb|guests?|visitors?|players?|customers?|people|patrons?"
    "|counts?|entries|admissions|footfall|visits"
)
FILLERS = "mean|average|avg|expected|number|num|no|n|of|the|door|new|in|time|intervals?"
GAP = r"inter-? ?arrivals?|between|gaps?|headways?"
SPELT_OUT = {
    r"(?:per |a |/ ?)?half[- ](?:an )?hour(?:ly)?": "30min",
    r"(?:per |a |/ ?)?quarter[- ](?:of an )?hour(?:ly)?": "15min",
    r"(?:per |a |/ ?)week": "7d",
    "hourly": "h",
}
PER = rf"(?:\b(?:per|an?|each|every) |/ ?)((?:\d+(?:\.\d+)?[- ]?)?(?:{UNIT}))\b"
LENGTH = rf"(?<![\d.:])(\d+[- ]?(?:{UNIT}))\b"
OTHER_UNIT = r"(?<![a-z])(sec(ond)?s?|min(ute)?s?|half|quarter|daily|weekly|monthly|days?)(?![a-z])"
ADVICE = "or say outright what to read, as in {file: ..., column: ..., per: 15min}"


class Unit(NamedTuple):
    """A number is arrivals in so much time or, if `is_gap`, so many of it between arrivals."""

    time: str  # empty if none is stated
    is_gap: bool = False


def _stated(text: str, in_column_title: bool) -> tuple[str, str]:
    """The time that a text says its numbers are per, and the rest of the text."""
    for pattern, time in SPELT_OUT.items():
        if found := re.search(rf"(?<![a-z])(?:{pattern})\b|/ ?(?:{pattern})\b", text):
            return time, text.replace(found[0], " ")
    # Elsewhere than over a column, "8 hours" need not be a unit.
    length = (
        LENGTH if in_column_title else rf"{LENGTH}(?= (?:{COUNTED}|intervals|bins|slots|periods))"
    )
    if found := re.search(PER, text) or re.search(length, text):
        return found[1].replace("-", " "), text.replace(found[0], " ")
    return "", text


def _gap_unit(text: str) -> Unit:
    found = re.search(rf"(?<![a-z\d])(?<!\d )({UNIT})\b", text)
    return Unit(found[1] if found else "", is_gap=True)


def is_understood(title: Node) -> bool:
    """Whether every word of a column's title is known, and it speaks of arrivals."""
    time, rest = _stated(words(title), in_column_title=True)
    known = re.sub(rf"\b({COUNTED}|{GAP}|{FILLERS}|{UNIT})\b|[-\s().,:#\[\]]", "", rest)
    return not known and bool(time or re.search(rf"\b({COUNTED}|{GAP})\b", rest))


def says_gap(title: Node) -> bool:
    return bool(re.search(rf"\b({GAP})\b", words(title)))


def unit_of(title: Node, headings: list[Node], sheet: Sheet) -> Unit:
    """From the column's title, or else from what stands above the table and in its comments."""
    own = _of_title(title)
    for note in (*headings, *sheet.comments):
        said = _of_note(note, is_comment=any(note is each for each in sheet.comments))
        if not said.time and not said.is_gap:
            continue
        is_open = not own.time and (own.is_gap == said.is_gap or not is_understood(title))
        if is_open and said.time:
            own = said
        elif _differ(own, said):
            raise _conflict(note, title)
    return own


def _of_title(title: Node) -> Unit:
    text = words(title)
    if says_gap(title):
        return _gap_unit(text)
    time, rest = _stated(text, in_column_title=True)
    if re.search(OTHER_UNIT, rest) or re.search(r"\bper\b|%|percent|thousand|hundred|000s", rest):
        raise title.error(
            f"the unit in {quote(title.text)} is unclear; write one such as 'per 30 min', {ADVICE}"
        )
    return Unit(time or ("h" if re.search(r"\b(h|hrs?|hours?)\b", rest) else ""))


def _of_note(note: Node, is_comment: bool) -> Unit:
    text = words(note)
    if re.search(r"inter-? ?arrival|between (arrivals|guests|visitors|players|customers)", text):
        return _gap_unit(text)
    time, rest = _stated(text, in_column_title=False)
    is_about_arrivals = re.search(
        rf"\b({COUNTED}|units?|values|figures)\b", rest
    ) or not rest.strip("#(): ")
    if time and (is_about_arrivals or not is_comment):
        return Unit(time)
    if (time and values.rate(f"1/{time}") != values.rate("1/h")) or re.search(
        r"\b(sec(ond)?s|min(ute)?s?|daily)\b", rest
    ):
        warn(
            note.where,
            f"{quote(note.text)} was not taken as the unit of the rates; if it is, {ADVICE[3:]}",
        )
    return Unit("")


def _differ(own: Unit, said: Unit) -> bool:
    if own.is_gap != said.is_gap:
        return True
    return bool(own.time and said.time) and values.rate(f"1/{own.time}") != values.rate(
        f"1/{said.time}"
    )


def _conflict(note: Node, title: Node) -> ScenarioError:
    return note.error(
        f"{quote(note.text)} does not agree with the unit of the column {quote(str(title.value))}; "
        f"remove one, {ADVICE}"
    )
