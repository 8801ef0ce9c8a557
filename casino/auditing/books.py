"""When each shift closed, and so the rows that `hours` must have: one for each open hour."""

import numpy as np

from casino.auditing.floor_plan import FloorPlan
from casino.auditing.roster import Roster
from casino.auditing.rows import MOST_MISSING, Batch, Flags, Ints
from casino.auditing.sums import running_totals
from casino.auditing.visits import Visits
from casino.core.money import UNLIMITED
from casino.reading.values import HOUR_MS


class Books:
    """Each shift of each day has a book, and each of its hours a page. Pages are numbered on."""

    def __init__(self, plan: FloorPlan, batch: Batch, closes: Ints, roster: Roster | None) -> None:
        self._plan, self.closes, self._roster = plan, closes, roster
        self._scratch, self._first_hour = batch.scratch, plan.opens // HOUR_MS
        hours = np.where(closes > plan.opens, (closes - 1) // HOUR_MS - self._first_hour + 1, 0)
        self._ends = hours.cumsum().reshape(hours.shape)
        self._starts = self._ends - hours
        self.pages = int(hours.sum())
        rows_due = hours[:, ~plan.has_roster[plan.table_of]].sum()
        if rows_due > batch.files.stored_rows("hours") + MOST_MISSING:
            day = int(hours.sum(axis=1).argmax())
            fault = f"rows are missing: the tables were open in {hours[day].sum():,} hours"
            raise batch.fault("hours", day, fault)

    def has_roster(self, pages: Ints) -> Flags:
        """Return which pages are of a table with a roster, and so may have no row or several."""
        shift = self._ends.ravel().searchsorted(pages, "right") % len(self._first_hour)
        return self._plan.has_roster[self._plan.table_of[shift]]

    def open_ms(self, day: Ints, shift: Ints, hour: Ints) -> Ints:
        opens = np.maximum(self._plan.opens[shift], hour * HOUR_MS)
        return (np.minimum(self.closes[day, shift], (hour + 1) * HOUR_MS) - opens).clip(0)

    def page(self, day: Ints, shift: Ints, hour: Ints) -> Ints:
        return self._starts[day, shift] + hour - self._first_hour[shift]

    def closing(self, day: Ints, table: Ints, sat: Ints) -> Ints:
        """Return the end of the stretch in which a player sat down, since they keep to its book."""
        closes = self.closes[day, self._plan.shift_at(table, sat)]
        if not self._roster:
            return closes
        own = np.minimum(closes, self._roster.closing(day, table, sat))
        return np.where(self._plan.has_roster[table], own, closes)

    def page_ending(self, day: Ints, table: Ints, sat: Ints, time: Ints) -> Ints:
        """Return the page for something that ends then."""
        hour = hour_ending(time, self.closing(day, table, sat))
        return self.page(day, self._plan.shift_at(table, sat), hour)

    def describe(self, page: int) -> tuple[int, str, int]:
        """Return a page's day, table and hour."""
        book = int(self._ends.ravel().searchsorted(page, "right"))
        day, shift = divmod(book, len(self._first_hour))
        hour = page - self._starts[day, shift] + self._first_hour[shift]
        return day, self._plan.labels[self._plan.table_of[shift]], int(hour)

    def add_time(self, spent: Ints, *stretches: Ints) -> None:
        """Add to each page the time that these stretches spent on it before closing.

        The stretches are four columns: their days, tables, beginnings and ends.
        """
        changes = self._scratch.zeros(self.pages)  # in how many stretches are under way
        for window in self._scratch.windows(len(stretches[0])):
            day, table, sat, stood = (column[window] for column in stretches)
            stood = np.minimum(stood, self.closing(day, table, sat))
            day, table, sat, stood = (column[sat < stood] for column in (day, table, sat, stood))
            first, last = sat // HOUR_MS, (stood - 1) // HOUR_MS
            shift = self._plan.shift_at(table, sat)
            first_page, last_page = self.page(day, shift, first), self.page(day, shift, last)
            # Whole hours from the first up to the last, and then the parts of those two.
            np.add.at(changes, first_page, 1)
            np.add.at(changes, last_page, -1)
            np.add.at(spent, first_page, first * HOUR_MS - sat)
            np.add.at(spent, last_page, stood - last * HOUR_MS)
        for pages, under_way in running_totals(self._scratch, changes):
            spent[pages] += under_way * HOUR_MS


def hour_ending(time: Ints, closing: Ints) -> Ints:
    """Return the hour for something that ends then. After closing, that is the last hour."""
    return (np.minimum(time, closing) - 1) // HOUR_MS


def closing_times(plan: FloorPlan, last_stood: Ints, ended: Ints, house_broke_at: Ints) -> Ints:
    """Return when each shift closed, by day. A broke house closes every table.

    A table with no closing time closes as its last player stands. One that players may move to
    waits for the last on the floor, who leaves as the day has `ended`. A table is seen to be done
    on the hour, so if the house goes broke before that, it closes then.
    """
    stood = last_stood.reshape(len(house_broke_at), len(plan.tables))
    stood = np.where(plan.takes_movers, ended[:, None], stood)[:, plan.table_of]
    seen_at = -(-np.maximum(stood, plan.opens + 1) // HOUR_MS) * HOUR_MS
    is_done = (plan.closes == UNLIMITED) & (seen_at < house_broke_at[:, None])
    closes = np.where(is_done, stood, plan.closes)
    return np.maximum(np.minimum(closes, house_broke_at[:, None]), plan.opens)


def unlogged_closing_times(plan: FloorPlan, batch: Batch, visits: Visits) -> tuple[Ints, Flags]:
    """Return when each shift closed, and the days on which the visits only bound that.

    On those days the time that `hours` claims is taken, as far as the bounds allow.
    """
    ended = visits.by_day["ended_ms"]
    earliest, latest = (
        closing_times(plan, stood, ended, broke_at)
        for stood, broke_at in zip(visits.last_stood, visits.house_broke_at, strict=True)
    )
    is_bounded = np.any(earliest != latest, axis=1) | np.not_equal(*visits.house_broke_at)
    if not is_bounded.any():
        return earliest, is_bounded
    claimed = _claimed_closings(plan, batch)
    # The floor closes at one time for all, and no table is open after it.
    broke_at = claimed.max(axis=1).clip(*visits.house_broke_at)
    stood = claimed.ravel().clip(*visits.last_stood)
    closes = closing_times(plan, stood, ended, broke_at)
    # Where the count changes, a table's open time does not tell when it closed.
    return np.where(plan.has_roster[plan.table_of], latest, closes), is_bounded


def _claimed_closings(plan: FloorPlan, batch: Batch) -> Ints:
    """Return when each day's tables had used up the open time in `hours`, or 0."""
    left = np.zeros((batch.days, len(plan.tables)), np.int64)
    for rows in batch.read("hours", "closing times"):
        table = plan.table_in(rows)
        np.add.at(left, (rows["day"], table), np.where(table >= 0, rows["open_ms"], 0))
    claimed = np.zeros_like(left)
    for table, opens, closes in zip(plan.table_of, plan.opens, plan.closes, strict=True):
        used = left[:, table].clip(0, closes - opens)
        claimed[used > 0, table] = opens + used[used > 0]
        left[:, table] -= used
    return claimed
