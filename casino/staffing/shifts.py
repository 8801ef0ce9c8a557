"""Reads the options `shift` and `starts`, and lays out the shifts that each pit can work."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TypedDict

import numpy as np

from casino.analysis.estimates import Floats
from casino.core.errors import Problem, ScenarioError, Where, quote
from casino.options import StaffOptions, as_list
from casino.reading import values, weekdays
from casino.reading.tree import option
from casino.reading.values import DAY_MS, HOUR_MS, WEEK_MS
from casino.scenario.model import Case
from casino.scenario.pit_model import Pit
from casino.scenario.schedules import expected_arrivals
from casino.staffing.covering import Covering, Tiers
from casino.staffing.trials import Counts, Flags, names_days
from casino.wording.amounts import counted, number
from casino.wording.keywords import mention, option_name

MOST_STRETCHES_NAMED = 7


class RosterShift(TypedDict):
    table: str
    start: str
    end: str
    count: int  # of tables


class InShifts(TypedDict):
    """What it takes to cover a pit's `count` with whole shifts, or None if they cannot cover it."""

    is_whole_shifts: bool
    extra_table_hours: float | None
    extra_cost_cents: int | None


class Rota:
    """The shifts that the staffed pits can work, and the spans into which they cut the roster.

    A shift lies wholly within its pit's hours. A period of a day, or of a week or more, repeats, so
    there a shift may run past the roster's end and into its beginning. Otherwise it may not.
    """

    def __init__(
        self,
        case: Case,
        pits: Sequence[Pit],
        most: Sequence[int],
        length_ms: int,
        starts: Sequence[weekdays.Moment],
    ) -> None:
        self.case, self.pits, self.length_ms = case, pits, length_ms
        self._period_ms = period_ms = min(case.duration_ms, WEEK_MS)
        self._repeats = period_ms in (DAY_MS, WEEK_MS)
        hours = range(0, period_ms, HOUR_MS)
        edges = [{ms % period_ms for stretch in pit.shifts for ms in stretch} for pit in pits]
        stated = {ms for moment in starts for ms in self._times_of(moment)}
        offered = [stated if starts else {*hours, *self._flush_with(pit)} for pit in pits]
        ends = [{(ms + length_ms) % period_ms for ms in each} for each in offered]
        changes = [pit.counts.changes(period_ms) for pit in pits]
        self.times_ms = np.array(sorted(set(hours).union(*edges, *offered, *ends, *changes)))
        self._ends_ms = np.append(self.times_ms[1:], period_ms)
        self._hour = self.times_ms // HOUR_MS
        self._firsts = self.times_ms.searchsorted(hours)  # each hour's first span

        self._starts_ms: list[Counts] = []
        self.coverings: list[Covering] = []
        for pit, own, tables in zip(pits, offered, most, strict=True):
            starts_ms, paid = np.array(sorted(own), np.int64), self._paid_hours(pit)
            since_ms = np.subtract.outer(self.times_ms, starts_ms)
            if self._repeats:
                since_ms %= period_ms
            covers = (since_ms >= 0) & (since_ms < length_ms)
            fits = ((self._ends_ms - self.times_ms) * (paid > 0)) @ covers == length_ms
            self._starts_ms.append(starts_ms[fits])
            self.coverings.append(Covering(covers[:, fits], paid, pit.cost_per_hour, tables))
        self._reaches = np.array([each.covers.any(axis=1) for each in self.coverings])

    @property
    def hours_reached(self) -> Flags:
        """Return, by pit and hour, whether a shift can be worked in some of that hour."""
        return np.logical_or.reduceat(self._reaches, self._firsts, axis=1)

    def paid_by_hour(self, pit: int) -> Floats:
        return np.add.reduceat(self.coverings[pit].hours, self._firsts)

    def choose(self, pit: int, need: Counts, tiers: Tiers | None = None) -> Counts:
        """Return the best number of each of the pit's shifts. The need and tiers are by hour."""
        if tiers:
            tiers = Tiers(tiers.levels[:, self._hour], tiers.takings[:, self._hour])
        return self.coverings[pit].best(need[self._hour] * self._reaches[pit], tiers)

    def tables(self, shifts: Sequence[Counts]) -> Counts:
        """Return the tables that are open, by pit and span."""
        return np.array([c.tables(own) for c, own in zip(self.coverings, shifts, strict=True)])

    def by_hour(self, shifts: Sequence[Counts]) -> Counts:
        """Return the fewest tables in any part of each hour that a shift can reach."""
        tables = self.tables(shifts)
        reached = np.where(self._reaches, tables, tables.max())
        return np.minimum.reduceat(reached, self._firsts, axis=1) * self.hours_reached

    def listed(self, shifts: Sequence[Counts]) -> list[RosterShift]:
        return [
            RosterShift(
                table=pit.name, start=self._time(ms), end=self._time(ms + self.length_ms), count=n
            )
            for pit, starts_ms, own in zip(self.pits, self._starts_ms, shifts, strict=True)
            for ms, n in zip(starts_ms.tolist(), own.tolist(), strict=True)
            if n
        ]

    def as_given(self, pit: int) -> InShifts:
        """Return what today's roster would take in these shifts, however many must overlap."""
        counts, covering = self._given(pit), self.coverings[pit]._replace(wage=1, most=np.inf)
        if counts[~self._reaches[pit]].any():
            return InShifts(is_whole_shifts=False, extra_table_hours=None, extra_cost_cents=None)
        extra = float((covering.tables(covering.best(counts)) - counts) @ covering.hours)
        cost = round(extra * self.pits[pit].cost_per_hour)
        return InShifts(is_whole_shifts=not extra, extra_table_hours=extra, extra_cost_cents=cost)

    def shortfalls(self, shifts: Sequence[Counts], need: Counts) -> Iterator[str]:
        """Yield a caution for each pit whose shifts give some hour fewer tables than it needs."""
        is_short = (self.tables(shifts) < need[:, self._hour]) & self._reaches
        for pit, covering, spans in zip(self.pits, self.coverings, is_short, strict=True):
            if spans.any():
                yield (
                    f"Shifts must overlap to give {pit.name} the tables that it needs "
                    f"{self._named(spans)}, and it may open only {covering.most:,}. Raise "
                    f"{mention('most')}, or try other shifts."
                )

    def uncovered(self) -> Iterator[str]:
        """Yield a refusal for each pit that cannot keep one table open in the hours that it must.

        Those are the hours in which it has a table today, and guests may come.
        """
        shifts, guests_come = f"shifts of {self.length_ms // HOUR_MS}h", self._guests_come()
        for at, (pit, covering) in enumerate(zip(self.pits, self.coverings, strict=True)):
            wanted = (self._given(at) > 0) & guests_come & (covering.most > 0)
            if (missed := wanted & ~self._reaches[at]).any():
                yield (
                    f"{shifts} cannot cover {pit.name} {self._named(missed)}. A shift must lie "
                    f"within the hours of the floor and the pit. Change {mention('shift')} or "
                    f"{mention('starts')}, or give the pit other hours"
                )
            elif (missed := wanted & (covering.tables(covering.best(wanted * 1)) == 0)).any():
                yield (
                    f"{shifts} cannot cover {pit.name} {self._named(missed)}, since they would "
                    f"overlap and it may open only {counted(int(covering.most), 'table')}. Raise "
                    f"{mention('most')}, or change {mention('shift')}"
                )

    def can_start_at(self, moment: weekdays.Moment) -> bool:
        return any(np.isin(own, self._times_of(moment)).any() for own in self._starts_ms)

    def _times_of(self, moment: weekdays.Moment) -> list[int]:
        in_week = (day * DAY_MS + moment.clock_ms for day in moment.days or range(7))
        times = ((ms - self.case.opening.week_ms) % WEEK_MS for ms in in_week)
        return [ms for ms in times if ms < self._period_ms]

    def _flush_with(self, pit: Pit) -> set[int]:
        """Return the starts of shifts that begin as the pit opens, or that end as it closes."""
        times = (ms for opens, closes in pit.shifts for ms in (opens, closes - self.length_ms))
        # A schedule cannot spell a part of a second.
        return {ms % self._period_ms for ms in times if ms % 1000 == 0}

    def _paid_hours(self, pit: Pit) -> Floats:
        """Return for how long the pit is open in each span, over all the weeks that are played."""
        edges_ms = np.ravel(pit.shifts)
        open_ms = np.diff(edges_ms, prepend=0) * (np.arange(len(edges_ms)) % 2)
        weeks_ms = np.arange(0, self.case.duration_ms, self._period_ms)
        times_ms = np.add.outer(weeks_ms, np.append(self.times_ms, self._period_ms))
        so_far_ms = np.interp(times_ms, edges_ms, open_ms.cumsum())
        return np.asarray(np.diff(so_far_ms).sum(axis=0) / HOUR_MS)

    def _given(self, pit: int) -> Counts:
        counts = np.array([self.pits[pit].counts.at(ms) for ms in self.times_ms.tolist()])
        return counts * (self.coverings[pit].hours > 0)

    def _guests_come(self) -> Flags:
        groups = self.case.groups
        if self.case.processes or any(group.count for group in groups):
            return np.ones(len(self.times_ms), bool)
        times_ms = [*self.times_ms.tolist(), self._period_ms]
        so_far = [sum(expected_arrivals(group.arrivals, ms) for group in groups) for ms in times_ms]
        return np.diff(so_far) > 0

    def _time(self, ms: int) -> str:
        return self.case.opening.time(ms, names_days(self.case))

    def _named(self, spans: Flags) -> str:
        """Return the spans in words, such as "from 04:00 to 12:00 each day"."""
        runs = (list(run) for is_in, run in groupby(range(len(spans)), spans.__getitem__) if is_in)
        pairs = [(int(self.times_ms[run[0]]), int(self._ends_ms[run[-1]])) for run in runs]
        if self._repeats and len(pairs) > 1 and spans[0] and spans[-1]:
            pairs = [*pairs[1:-1], (pairs[-1][0], pairs[0][1] + self._period_ms)]
        daily = sorted({(start % DAY_MS, start % DAY_MS + end - start) for start, end in pairs})
        is_daily = len(pairs) == 7 * len(daily)
        time, with_day = self.case.opening.time, names_days(self.case) and not is_daily
        texts = [
            f"from {time(start, with_day)} to {time(end, with_day)}"
            for start, end in (daily if is_daily else pairs)
        ]
        if len(texts) > MOST_STRETCHES_NAMED:
            texts[MOST_STRETCHES_NAMED:] = ["at other times"]
        return " and ".join(texts) + (" each day" if is_daily else "")


def read_rota(
    question: StaffOptions, case: Case, pits: Sequence[Pit], most: Sequence[int]
) -> tuple[Rota | None, list[str]]:
    """Return the rota, if shifts are asked for, and warnings. Refuse shifts that cannot serve."""
    texts = [text.strip() for each in as_list(question.starts) for text in str(each).split(",")]
    if question.shift is None:
        if texts:
            cause = f"give the length of the shifts too, as in {mention('shift', '8h')}"
            raise ScenarioError(cause, Where(option_name("starts")))
        return None, []
    length_ms = option("shift", question.shift, lambda text: _length(text, case))
    starts = {text: option("starts", text, lambda text: _start(text, case)) for text in texts}
    rota = Rota(case, pits, most, length_ms, list(starts.values()))
    if problems := [Problem(Where(option_name("shift")), cause) for cause in rota.uncovered()]:
        raise ScenarioError(problems)
    return rota, [
        f"{option_name('starts')}: no shift can start at {text}, as it would not lie within the "
        "hours of any pit"
        for text, moment in starts.items()
        if not rota.can_start_at(moment)
    ]


def _length(text: str, case: Case) -> int:
    length_ms, period_ms = values.duration(text), min(case.duration_ms, WEEK_MS)
    if not length_ms or length_ms % HOUR_MS:
        raise ValueError(f"a shift is one or more whole hours, such as 8h, and not {quote(text)}")
    if length_ms > period_ms:
        raise ValueError(
            f"a shift of {text} is longer than the roster's period of "
            f"{number(period_ms / HOUR_MS)}h; give a shorter one"
        )
    return length_ms


def _start(text: str, case: Case) -> weekdays.Moment:
    moment = weekdays.moment(text)
    if moment.days and not names_days(case):
        raise ValueError(
            f"{quote(text)} names a weekday, but the floor's 'opens' does not; give only the time"
        )
    return moment
