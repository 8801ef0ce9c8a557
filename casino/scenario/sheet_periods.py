"""Finds the columns of times and days in a sheet, and the period that each row covers."""

import re
from functools import partial
from itertools import groupby, pairwise

from casino.core.errors import quote
from casino.reading.columns import SheetColumn, SheetTable, read_cells
from casino.reading.sheets import Row, SheetCell
from casino.reading.values import DAY_MS, HOUR_MS, MINUTE_MS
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

DAY_TITLE = r"week ?day|day( of( the)? week)?|dow|date"
SAYS_ENDING = re.compile(
    r"\b(times?|timestamps?|hours?|periods?|intervals?)\b.{,80}\bend(s|ed|ing)?\b(?! \d)"
    r"|\bend(ing)? (times?|of)\b|\b(preceding|previous|prior) (hour|period|interval|\d+ ?min)"
)
SAYS_PM = re.compile(r"(?<![\w.])(?<!\d )p\.?m\b")
SETTLE_TIMES = "title the times 'start' or 'end', or say which, as in {file: ..., times: end}"
NOON_MS = 12 * HOUR_MS
ROUND_MS = 5 * MINUTE_MS  # a time or a length is round if it is a multiple of this
SAMPLE = 20  # rows, by which a column's type is known


class Times:
    """The period of each row of a sheet, and the `columns` that were used to find them.

    `row_ms` is how long every row is, if they are alike. `is_hourly` holds unless some row
    plainly covers more or less than an hour.
    """

    def __init__(self, table: SheetTable, remarks: Row, role: str | None, opening: Opening) -> None:
        """Find the times. `role` is `start` or `end` if the scenario says which they are."""
        self._table, self._remarks, self._opening = table, remarks, opening
        day_columns = list(filter(_holds_days, table.columns))
        roles = self._time_columns(day_columns, role)
        self.columns = [*day_columns, *roles.values()]
        first = roles.get("start") or roles["end"]
        periods = _with_days(_read(first), day_columns)
        self._refuse_twelve_hour_clock(first, periods)
        periods = _with_nights(first, periods)
        gaps = _gaps_ms(periods)
        # The rows have a step if most are evenly spaced, and none is closer.
        step_ms = gaps[0] if gaps and 2 * gaps.count(gaps[0]) > len(gaps) else None
        if len(roles) == 2:
            ends = _read(roles["end"])
            periods = [p._replace(end_ms=e.start_ms) for p, e in zip(periods, ends, strict=True)]
        elif "end" in roles and periods[0].end_ms is None:
            if not step_ms:
                cause = "the rows are not evenly spaced, so their ends do not say when they begin"
                raise first.title.error(f"{cause}; add a column 'start'")
            periods = _from_ends(periods, step_ms)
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

    def _time_columns(
        self, day_columns: list[SheetColumn], role: str | None
    ) -> dict[str, SheetColumn]:
        """Return the column of each row's `start`, of its `end`, or of both."""
        others = [column for column in self._table.columns if column not in day_columns]
        timed = [column for column in others if any(map(is_time, column.cells[:SAMPLE]))]
        timed = timed or list(filter(_counts_hours, others))
        if not timed:
            cell = self._table.rows[0][0]
            raise cell.error(
                f"{quote(cell.value)} is not a time of day: expected a row for each time, such as "
                "18:00,15/h. Whole hours need the title 'hour' or 'hour ending'"
            )
        if any(column.title.value for column in timed):
            roles = {found: each for each in reversed(timed) if (found := time_role(each.title))}
        else:
            roles = dict(zip(("start", "end"), timed, strict=False))
        if role and len(roles or timed) == 1:
            return {role: next(iter(roles.values()), timed[0])}
        if not roles:
            raise timed[0].error(f"is not known; {SETTLE_TIMES}")
        if "end" not in roles and not re.search(STARTS, roles["start"].title.words):
            for remark in self._remarks:
                if SAYS_ENDING.search(remark.words) or re.search(r"\bHE\b", remark.text):
                    raise remark.error(f"{quote(remark.text)} speaks of end times; {SETTLE_TIMES}")
        return roles

    def _refuse_twelve_hour_clock(self, column: SheetColumn, periods: list[RowPeriod]) -> None:
        """Refuse a time with no AM or PM of its own that seems not to be on the 24-hour clock."""
        bare = [
            (cell, period)
            for cell, period in zip(column.cells, periods, strict=True)
            if not cell.words.rstrip(".").endswith("m")
        ]
        if any(period.start_ms >= NOON_MS + HOUR_MS for _, period in bare):
            return
        mornings = [(cell, each) for cell, each in bare if HOUR_MS <= each.start_ms < NOON_MS]
        around = (column.title, *self._remarks, *self._table.rows[0])
        says_pm = any(SAYS_PM.search(cell.words) for cell in around)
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


def time_role(title: SheetCell) -> str | None:
    """Return `start` or `end` if a column with this title holds that time of each row."""
    text = title.words
    if not re.search(TIMES, text) or re.sub(rf"{TIMES}|{FILLERS}|\W", "", text):
        return None
    return "end" if re.search(ENDS, text) and not re.search(STARTS, text) else "start"


def _counts_hours(column: SheetColumn) -> bool:
    return bool(time_role(column.title) and re.search(HOURS, column.title.words))


def _holds_days(column: SheetColumn) -> bool:
    first = [cell.words for cell in column.cells[:SAMPLE] if cell.value]
    if column.is_titled(DAY_TITLE) and any(map(str.isalpha, first)):
        return True
    return bool(first) and all(map(sheet_times.WHOLE_DAY.fullmatch, first))


def _read(column: SheetColumn) -> list[RowPeriod]:
    periods = read_cells(column.cells, partial(parse_period, bare_hours=_counts_hours(column)))
    days, starts, ends = zip(*periods, strict=True)
    # Dated rows that all seem to end at 05:00 have an offset of -05:00.
    if re.search(r"\d", days[0]) and len(set(starts)) > len(set(ends)) == 1 and None not in ends:
        raise column.cells[0].error(f"{quote(column.cells[0].text)} {sheet_times.HAS_ZONE}")
    return periods


def _with_days(periods: list[RowPeriod], day_columns: list[SheetColumn]) -> list[RowPeriod]:
    """Give each period its day. A date beats a weekday, and a blank repeats the row above."""
    dated, day = [], ""
    for period, *texts in zip(periods, *(column.texts for column in day_columns), strict=True):
        named = [text.removesuffix(" 00:00:00") for text in (period.day, *texts) if text]
        day = max(named, key=lambda text: any(map(str.isdigit, text)), default=day)
        dated.append(period._replace(day=day))
    return dated


def _with_nights(column: SheetColumn, periods: list[RowPeriod]) -> list[RowPeriod]:
    """Move to the next day those of a day's times that run on past midnight."""
    found: list[RowPeriod] = []
    for day, run in groupby(periods, lambda period: period.day):
        rows = list(run)
        starts = [row.start_ms for row in rows]
        turns = [at for at in range(1, len(rows)) if starts[at] < starts[at - 1]]
        if len(turns) == 1 and starts[-1] < starts[0] and starts[turns[0]] < NOON_MS:
            if day and len(rows) == 2 and len(periods) > 2:
                raise column.cells[len(found) + 1].error(
                    f"this time may be early on {quote(day)}, or in the night after it; put the "
                    "rows in order, each under the day on which it falls"
                )
            for at in range(turns[0], len(rows)):
                rows[at] = rows[at]._replace(start_ms=starts[at] + DAY_MS)
        found += rows
    return found


def _gaps_ms(periods: list[RowPeriod]) -> list[int]:
    """Return the gaps between the rows' clock times, shortest first, but for the overnight one."""
    clocks = sorted({period.start_ms % DAY_MS for period in periods})
    return sorted(later - ms for ms, later in pairwise([*clocks, clocks[0] + DAY_MS]))[:-1]


def _from_ends(ends: list[RowPeriod], step_ms: int) -> list[RowPeriod]:
    """Return the periods that end at these times. Ends such as 19:14 and 19:29 are last minutes."""
    short_ms = -ends[0].start_ms % ROUND_MS
    if short_ms not in (1000, MINUTE_MS) or step_ms % ROUND_MS:
        short_ms = 0
    return [RowPeriod(day, ms + short_ms - step_ms, ms + short_ms) for day, ms, _ in ends]


def _with_full_ends(periods: list[RowPeriod]) -> list[RowPeriod]:
    """Put each end after its start, and let a range such as 19:00-19:14 keep its last minute.

    It does so if it is then of a round length, or as long as a range that then meets the next.
    """
    starts = {period.start_ms % DAY_MS for period in periods}
    full_ms = {
        (start, end): (end + (1000 if end % MINUTE_MS else MINUTE_MS) - start) % DAY_MS
        for _, start, end in periods
        if end is not None and end % DAY_MS not in starts
    }
    usual = {ms for (start_ms, _), ms in full_ms.items() if (start_ms + ms) % DAY_MS in starts}
    found = []
    for day, start_ms, end_ms in periods:
        if end_ms is not None:
            length_ms = full_ms.get((start_ms, end_ms))
            if length_ms is None or (length_ms % ROUND_MS and length_ms not in usual):
                length_ms = (end_ms - start_ms) % DAY_MS
            end_ms = start_ms + (length_ms or DAY_MS)
        found.append(RowPeriod(day, start_ms, end_ms))
    return found
