"""Finds the columns of times and days in a sheet, and the period that each row covers."""

import re
from itertools import groupby, pairwise

from casino.core.errors import quote
from casino.reading.sheets import SheetTable, words
from casino.reading.tree import Node, gather
from casino.reading.values import DAY_MS, HOUR_MS
from casino.scenario import sheet_times
from casino.scenario.schedules import Opening
from casino.scenario.sheet_times import RowPeriod, is_time, parse_period

# A column of times has a title made of these words alone.
STARTS = r"\b(start(s|ing)?|from|begin(s|ning)?|opens?)\b"
ENDS = r"\b(end(s|ed|ing)?|to|until|till|through|finish|stop|closes?)\b"
HOURS = r"\b(hours?|hr)\b"
CLOCKS = r"\b(times?|timestamp|t|clock|period|interval|slot|window|bin|when|date(time)?)\b"
TIMES = f"{STARTS}|{ENDS}|{HOURS}|{CLOCKS}"
FILLERS = (
    r"\b(of|the|day|at|and|local|arrivals?|shift|half|hourly|range|stamp|hh?|mm|ss|[ap]\.?m"
    r"|(12|24) ?h?)\b"
)

DAY_TITLE = re.compile(r"week ?day|day( of( the)? week)?|dow|date")
SAYS_ENDING = re.compile(
    r"\b(times?|timestamps?|hours?|periods?|intervals?)\b.{,80}\bend(s|ed|ing)?\b(?! \d)"
    r"|\bend(ing)? (times?|of)\b|\b(preceding|previous|prior) (hour|period|interval|\d+ ?min)"
)
SAYS_PM = re.compile(r"(?<![\w.])(?<!\d )p\.?m\b")
SETTLE_TIMES = "title the times 'start' or 'end', or say which, as in {file: ..., times: end}"
MINUTE_MS, NOON_MS = 60_000, 12 * HOUR_MS
SAMPLE = 20  # rows, by which a column's type is known


class Times:
    """The period of each row of a sheet, and the `columns` that were used to find them.

    `row_ms` is how long every row is, if they are alike. `is_hourly` holds unless some row
    plainly covers more or less than an hour.
    """

    def __init__(self, table: SheetTable, role: str | None, opening: Opening) -> None:
        """Find the times. `role` is `start` or `end` if the scenario says which they are."""
        self._table, self._opening = table, opening
        self.columns: set[int] = set()
        day_columns = [at for at in range(len(table.titles)) if self._holds_days(at)]
        roles = self._time_columns(day_columns, role)
        first = roles.get("start", roles.get("end", 0))
        periods = self._with_days(self._read(first), day_columns)
        self._refuse_twelve_hour_clock(first, periods)
        periods = self._with_nights(periods)
        gaps = _gaps_ms(periods)
        # The rows have a step if most are evenly spaced, and none is closer.
        step_ms = gaps[0] if gaps and 2 * gaps.count(gaps[0]) > len(gaps) else None
        if len(roles) == 2:
            ends = self._read(roles["end"])
            periods = [p._replace(end_ms=e.start_ms) for p, e in zip(periods, ends, strict=True)]
        elif "end" in roles and periods[0].end_ms is None:
            if not step_ms:
                cause = "the rows are not evenly spaced, so their ends do not say when they begin"
                raise table.titles[first].error(f"{cause}; add a column 'start'")
            periods = [RowPeriod(day, ms - step_ms, ms) for day, ms, _ in periods]
        self.periods = _with_full_ends(periods)
        has_ends = self.periods[0].end_ms is not None
        if has_ends:
            lengths = {(end_ms or 0) - start_ms for _, start_ms, end_ms in self.periods}
        elif step_ms and len(gaps) > 1:
            lengths = {step_ms}
        else:  # times that are few and far between only mark where a value changes
            lengths = {gap for gap in gaps if gap <= HOUR_MS}
        self.is_hourly = lengths <= {HOUR_MS}
        self.row_ms = min(lengths) if len(lengths) == 1 and (step_ms or has_ends) else None

    def _holds_days(self, at: int) -> bool:
        rows = self._table.rows
        first = [words(row[at]) for row in rows[:SAMPLE] if row[at].value]
        if DAY_TITLE.fullmatch(words(self._table.titles[at])) and any(map(str.isalpha, first)):
            return True
        return bool(first) and all(map(sheet_times.WHOLE_DAY.fullmatch, first))

    def _time_columns(self, day_columns: list[int], role: str | None) -> dict[str, int]:
        """Return the column of each row's `start`, of its `end`, or of both."""
        titles, rows, above = self._table
        others = [at for at in range(len(titles)) if at not in day_columns]
        timed = [at for at in others if any(is_time(row[at]) for row in rows[:SAMPLE])]
        timed = timed or [at for at in others if _counts_hours(titles[at])]
        if not timed:
            raise rows[0][0].error(
                f"{quote(str(rows[0][0].value))} is not a time of day: expected a row for each "
                "time, such as 18:00,15/h. Whole hours need the title 'hour' or 'hour ending'"
            )
        if any(titles[at].value for at in timed):
            roles = {found: at for at in reversed(timed) if (found := time_role(titles[at]))}
        else:
            roles = dict(zip(("start", "end"), timed, strict=False))
        if role and len(roles or timed) == 1:
            return {role: next(iter(roles.values()), timed[0])}
        if not roles:
            title = titles[timed[0]]
            raise title.error(f"the title {quote(str(title.value))} is not known; {SETTLE_TIMES}")
        if "end" not in roles and not re.search(STARTS, words(titles[roles["start"]])):
            for remark in above:
                if SAYS_ENDING.search(words(remark)) or re.search(r"\bHE\b", remark.text):
                    raise remark.error(f"{quote(remark.text)} speaks of end times; {SETTLE_TIMES}")
        return roles

    def _read(self, at: int) -> list[RowPeriod]:
        self.columns.add(at)
        cells = [row[at] for row in self._table.rows]
        bare_hours = _counts_hours(self._table.titles[at])
        periods = gather(lambda cell: cell.read(lambda text: parse_period(text, bare_hours)), cells)
        starts, ends = {each.start_ms for each in periods}, {each.end_ms for each in periods}
        # Dated rows that all seem to end at 05:00 have an offset of -05:00.
        has_one_end = len(ends) == 1 and None not in ends
        if re.search(r"\d", periods[0].day) and len(starts) > 1 and has_one_end:
            raise cells[0].error(f"{quote(cells[0].text)} {sheet_times.HAS_ZONE}")
        return periods

    def _with_days(self, periods: list[RowPeriod], day_columns: list[int]) -> list[RowPeriod]:
        """Give each period its day. A date beats a weekday, and a blank repeats the row above."""
        self.columns.update(day_columns)
        dated, day = [], ""
        for row, period in zip(self._table.rows, periods, strict=True):
            cells = [str(row[at].value).casefold().removesuffix(" 00:00:00") for at in day_columns]
            named = [text for text in (period.day, *cells) if text]
            day = max(named, key=lambda text: any(map(str.isdigit, text)), default=day)
            dated.append(RowPeriod(day, period.start_ms, period.end_ms))
        return dated

    def _refuse_twelve_hour_clock(self, at: int, periods: list[RowPeriod]) -> None:
        """Refuse a time with no AM or PM of its own that seems not to be on the 24-hour clock."""
        titles, rows, above = self._table
        bare = [
            (row[at], period)
            for row, period in zip(rows, periods, strict=True)
            if not row[at].text.casefold().rstrip(".").endswith("m")
        ]
        if any(period.start_ms >= NOON_MS + HOUR_MS for _, period in bare):
            return
        mornings = [(cell, each) for cell, each in bare if HOUR_MS <= each.start_ms < NOON_MS]
        says_pm = any(SAYS_PM.search(words(text)) for text in (titles[at], *above, *rows[0]))
        # For a floor that opens at 19:00, a row for 7:00 may mean its opening.
        opens_ms, _, duration_ms = self._opening
        is_evening = duration_ms < DAY_MS and all(each.start_ms >= HOUR_MS for each in periods)
        doubtful = [
            cell
            for cell, period in mornings
            if says_pm or (is_evening and period.start_ms + NOON_MS == opens_ms)
        ]
        doubtful += [
            cell
            for (_, last), (cell, period) in pairwise(bare)
            if last.day == period.day and HOUR_MS <= period.start_ms < 10 * HOUR_MS <= last.start_ms
        ]
        if doubtful:
            raise doubtful[0].error(
                f"{quote(doubtful[0].text)} may be on the 12-hour clock; write each time with AM "
                "or PM, or on the 24-hour clock"
            )

    def _with_nights(self, periods: list[RowPeriod]) -> list[RowPeriod]:
        """Move to the next day those of a day's times that run on past midnight."""
        found: list[RowPeriod] = []
        for day, run in groupby(periods, lambda period: period.day):
            rows = list(run)
            turns = [at for at in range(1, len(rows)) if rows[at].start_ms < rows[at - 1].start_ms]
            passes_midnight = len(turns) == 1 and rows[-1].start_ms < rows[0].start_ms
            if passes_midnight and rows[turns[0]].start_ms < NOON_MS:
                if day and len(rows) == 2 and len(periods) > 2:
                    raise self._table.rows[len(found) + 1][0].error(
                        f"this time may be early on {quote(day)}, or in the night after it; put "
                        "the rows in order, each under the day on which it falls"
                    )
                rows[turns[0] :] = [
                    row._replace(start_ms=row.start_ms + DAY_MS) for row in rows[turns[0] :]
                ]
            found += rows
        return found


def time_role(title: Node) -> str | None:
    """Return `start` or `end` if a column with this title holds that time of each row."""
    text = words(title)
    if not re.search(TIMES, text) or re.sub(rf"{TIMES}|{FILLERS}|\W", "", text):
        return None
    return "end" if re.search(ENDS, text) and not re.search(STARTS, text) else "start"


def _counts_hours(title: Node) -> bool:
    return bool(time_role(title) and re.search(HOURS, words(title)))


def _gaps_ms(periods: list[RowPeriod]) -> list[int]:
    """Return the gaps between the rows' clock times, shortest first, but for the overnight one."""
    clocks = sorted({period.start_ms % DAY_MS for period in periods})
    return sorted(later - ms for ms, later in pairwise([*clocks, clocks[0] + DAY_MS]))[:-1]


def _with_full_ends(periods: list[RowPeriod]) -> list[RowPeriod]:
    """Put each end after its start, and let a range such as 19:00-19:14 keep its last minute."""
    starts = {period.start_ms % DAY_MS for period in periods}
    found = []
    for day, start_ms, end_ms in periods:
        if end_ms is not None:
            full_ms = end_ms + (1000 if end_ms % MINUTE_MS else MINUTE_MS)
            if end_ms % DAY_MS not in starts and not (full_ms - start_ms) % (5 * MINUTE_MS):
                end_ms = full_ms
            end_ms = start_ms + ((end_ms - start_ms) % DAY_MS or DAY_MS)
        found.append(RowPeriod(day, start_ms, end_ms))
    return found
