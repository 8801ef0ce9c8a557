"""Which of the lines around a sheet's table can be passed over, and which give its unit."""

import re

from casino.core.errors import quote
from casino.reading.sheets import COMMENT, Row, SheetCell, words
from casino.reading.values import DAY_MS
from casino.scenario.sheet_times import DATE, MONTH
from casino.scenario.sheet_units import ARRIVALS, GAPS, PER, UNIT, Unit, read_unit

SETTLE_UNIT = "say what each number is for, as in {file: ..., per: 15min} or {file: ..., per: 1h}"
# No title and no key makes up for these. Before a capital, "Thousand" begins a name.
SCALE = re.compile(
    r"(?<!\d)(?<!\d )%|[\u5343\u4e07]|\b(percent(age)?s?|tens|dozens|\d?00+s|x ?10+"
    r"|(hundred|thousand|million)(s|(?! (?-i:[A-Z])))|(tausend|hundert|duizend)(en?)?|tsd"
    r"|milliers|centaines|en miles|cientos|migliaia|centinaia|milhares|\u0442\u044b\u0441\w*"
    r"|cum|[ck]umul\w*|ac+umul\w*|running (total|count|sum)s?|so far|to date|occupancy)\b",
    re.IGNORECASE,
)
OF_THE_NUMBERS = re.compile(
    rf"{ARRIVALS}|{GAPS}|{PER}|\b(totals?|sum(s|med)?|figures|numbers|per|hourly|min(utes?)?)\b"
)
LONGEST = 200  # characters. A longer line is prose, and would be slow to search
# What a line may hold besides the words of a column's title.
PLACE = r"([A-Z][\w'\u2019&.]* )+(?i:casino|resort|hotel|club|entrance|gate)\b"
REPORT = r"([A-Z]\w* )+(?i:report)\b|Casino( [A-Z]\w*)+"
LABELS = re.compile(
    rf"(\bin )?\b({DATE}|(\d\d? )?{MONTH}|(19|20)\d\d(?! ?[a-z]))\b|\b\d\d?:\d\d(:\d\d)?\b"
    r"|\S+\.(csv|xlsx)\b|[`*|\u2013\u2014]|\b(at|for|and|by hour|typical|night|evening|weekend"
    r"|weekday|forecast|estimated|observed|exponential|poisson|counter|entrance|log|data|details"
    r"|report|export|schedule|draft|source|csv)\b"
)
# A line that begins so tells of the file or of the hours.
ASIDE = re.compile(
    r"\W*(exported|printed|generated|created|updated|\w+ed by|source|author|rows|page|open"
    r"|(all )?times|(in the \w+ )?period)\b"
)


def refuse_scale(text: SheetCell) -> None:
    if SCALE.search(text.value.replace("_", " ")):
        raise text.error(
            f"{quote(text.text)} speaks of a scale or of running totals; give each row its own "
            "number in full, and remove these words"
        )


def with_remarks(own: Unit, is_titled: bool, remarks: Row, row_ms: int | None) -> Unit:
    """Return a column's unit, from its `own` and the remarks. Refuse any that may disagree."""
    unit = own
    for remark in remarks:
        said = _unit_of(remark, is_titled, row_ms) if len(remark.text) <= LONGEST else None
        if said is None:
            if not _is_harmless(remark, own):
                raise remark.error(
                    f"{quote(remark.text)} is not understood, and may give the unit or change what "
                    "the numbers mean. If it does not, title the column 'arrivals per hour' and "
                    f"begin this line with '# ', or {SETTLE_UNIT}"
                )
        elif said.time:
            if said.is_gap != unit.is_gap or (unit.time and said.time_ms != unit.time_ms):
                raise remark.error(
                    f"{quote(remark.text)} does not agree with the column; {SETTLE_UNIT}"
                )
            unit = said
    return unit


def _unit_of(remark: SheetCell, is_titled: bool, row_ms: int | None) -> Unit | None:
    """Return the unit that a remark gives, or None if it is not understood.

    Names are passed over. But over untitled numbers, one such as `Revenue report` may be all that
    says what they are.
    """

    def unless_a_name(found: re.Match[str]) -> str:
        return found[0] if OF_THE_NUMBERS.search(found[0].casefold()) else " "

    unnamed = re.sub(f"{PLACE}|{REPORT}" if is_titled else PLACE, unless_a_name, remark.text)
    text = " ".join(LABELS.sub(" ", words(unnamed)).split())
    unit = read_unit(text, row_ms)
    if not unit or (unit.is_gap and not is_titled):
        return None
    # "Guests in" and "total guests" may be no arrivals of one night, and "per day" an average day.
    is_vague = unit.time_ms >= DAY_MS or re.search(rf"\btotal\b|\bin\b(?! ({UNIT})\b)", text)
    return None if is_vague else unit


def _is_harmless(remark: SheetCell, own: Unit) -> bool:
    """Return whether a remark that is not understood leaves the column's meaning as it is."""
    if OF_THE_NUMBERS.search(remark.words):
        return bool(own.time) and remark.text.startswith(COMMENT)
    return bool(own.time or ASIDE.match(remark.words))
