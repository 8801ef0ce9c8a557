"""When each table was open, at pits whose count changes. Which ones close turns on the play."""

from bisect import bisect_right

import numpy as np

from casino.auditing.events import Events
from casino.auditing.floor_plan import FloorPlan
from casino.auditing.rows import Batch, Ints
from casino.auditing.sums import Beginnings
from casino.core.errors import quote
from casino.reading.values import HOUR_MS
from casino.scenario.pit_model import Pit


class Roster:
    """The stretches of time in which each table was open, as the log's events give them."""

    def __init__(self, plan: FloorPlan, batch: Batch, events: Events) -> None:
        self._plan, pits = plan, list(plan.case.tables.values())
        firsts = plan.pit.searchsorted(plan.pit)
        opened = {
            (day, table): 0
            for table in np.flatnonzero(plan.has_roster).tolist()
            if table - firsts[table] < pits[table].counts.at(0)
            for day in range(batch.days)
        }
        staffed = []
        for changes in events.pit_changes:
            rows = changes.only(changes.says("event", "open", "close"))
            cells = rows.each("day table event time_ms", table=plan.table_in(rows))
            for row, (day, table, event, time) in cells:
                is_open = (day, table) in opened
                row.require(plan.has_roster[table], "the count of this table's pit never changes")
                row.require(is_open == (event == "close"), "the table is so already")
                if is_open:
                    staffed.append((day, table, opened.pop((day, table)), time))
                else:
                    opened[day, table] = time
        staffed += [(*key, time, plan.case.duration_ms) for key, time in opened.items()]
        stretches = [
            (day, table, *span)
            for day, table, start, end in staffed
            for span in _within_shifts(pits[table], start, end)
        ]
        columns = np.array(sorted(stretches), np.int64).reshape(-1, 4).T
        self.day, self.table, self.opens, self.closes = columns
        self._timeline = Beginnings(plan.table_day(self.day, self.table), self.opens)

    def closing(self, day: Ints, table: Ints, sat: Ints) -> Ints:
        """Return the end of the table's last stretch to have begun by then, or else 0."""
        stretch = self._timeline.latest(self._plan.table_day(day, table), sat)
        return np.append(self.closes, 0)[stretch]


def _within_shifts(pit: Pit, start: int, end: int) -> list[tuple[int, int]]:
    first = bisect_right(pit.shifts, start, key=lambda shift: shift.closes_ms)
    last = bisect_right(pit.shifts, end - 1, key=lambda shift: shift.opens_ms)
    return [(max(start, opens), min(end, closes)) for opens, closes in pit.shifts[first:last]]


class OpenTime:
    """Checks that a pit's tables were open, hour by hour, for as long as its count says."""

    def __init__(self, plan: FloorPlan, batch: Batch) -> None:
        self._plan, self._batch = plan, batch
        self._pits = np.unique(plan.pit[plan.has_roster])
        self._hours = -(-plan.case.duration_ms // HOUR_MS) if len(self._pits) else 0
        self._found = batch.scratch.columns(len(self._pits), batch.days * self._hours)

    def add(self, day: Ints, table: Ints, hour: Ints, open_ms: Ints) -> None:
        own = self._plan.has_roster[table]
        pit = self._pits.searchsorted(self._plan.pit[table[own]])
        np.add.at(self._found, (pit, day[own] * self._hours + hour[own]), open_ms[own])

    def check(self, earliest: Ints, latest: Ints) -> None:
        """Check the sums, given bounds on the time at which the house went broke on each day."""
        if any(pit.spare for pit in self._plan.case.pits):  # a process may set any count
            return
        for number, sums in zip(self._pits, self._found, strict=True):
            pit = self._plan.case.pits[number]
            spans = np.array([(0, 0, 0), *pit.open_spans()], np.int64).T
            for window in self._batch.scratch.windows(len(sums)):
                found, (day, hour) = sums[window], np.divmod(window, self._hours)
                least, most = (_open_ms(spans, hour, until[day]) for until in (earliest, latest))
                if (is_wrong := (found < least) | (found > most)).any():
                    at = int(is_wrong.argmax())
                    fault = f"open_ms at {quote(pit.name)} adds up to {found[at]} "
                    fault += f"in hour {hour[at]}, but its count gives {most[at]}"
                    raise self._batch.fault("hours", day[at], fault)


def _open_ms(spans: Ints, hour: Ints, until: Ints) -> Ints:
    """Return the open time of all a pit's tables in each of these hours, up to `until`."""
    starts, ends, counts = spans
    before = np.cumsum((ends - starts) * counts) - (ends - starts) * counts
    times = np.minimum(np.array([hour, hour + 1]) * HOUR_MS, until)
    span = starts.searchsorted(times, "right") - 1
    so_far = before[span] + (np.minimum(times, ends[span]) - starts[span]) * counts[span]
    return so_far[1] - so_far[0]
