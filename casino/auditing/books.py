"""The rows that `hours` must have: one for each hour of each shift in which a table was open."""

import numpy as np

from casino.auditing.floor_plan import FloorPlan
from casino.auditing.roster import Roster
from casino.auditing.rows import Batch, Ints
from casino.reading.values import HOUR_MS

# Up to this many missing rows, the first can be named. A wild closing time must not use up memory.
MOST_MISSING = 1_000_000


class Books:
    """Each shift of each day has a book, and each of its hours a page. Pages are numbered on."""

    def __init__(self, plan: FloorPlan, batch: Batch, closes: Ints, roster: Roster | None) -> None:
        self._plan, self.closes, self._roster = plan, closes, roster
        self._first_hour = plan.opens // HOUR_MS
        hours = np.where(closes > plan.opens, (closes - 1) // HOUR_MS - self._first_hour + 1, 0)
        self._ends = hours.cumsum().reshape(hours.shape)
        self._starts = self._ends - hours
        self.pages = int(hours.sum())
        rows_due = hours[:, ~plan.has_roster[plan.table_of]].sum()
        if rows_due > batch.files.stored_rows("hours") + MOST_MISSING:
            day = int(hours.sum(axis=1).argmax())
            fault = f"rows are missing: the tables were open in {hours[day].sum():,} hours"
            raise batch.fault("hours", day, fault)
        # By page. A table with a roster may have no row for the hour, or several.
        self.has_roster = np.tile(plan.has_roster[plan.table_of], batch.days).repeat(hours.ravel())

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
        """Return the page for something that ends then. After closing, that is the last hour's."""
        hour = (np.minimum(time, self.closing(day, table, sat)) - 1) // HOUR_MS
        return self.page(day, self._plan.shift_at(table, sat), hour)

    def describe(self, page: int) -> tuple[int, str, int]:
        """Return a page's day, table and hour."""
        book = int(self._ends.ravel().searchsorted(page, "right"))
        day, shift = divmod(book, len(self._first_hour))
        hour = page - self._starts[day, shift] + self._first_hour[shift]
        return day, self._plan.labels[self._plan.table_of[shift]], int(hour)

    def time_spent(self, day: Ints, table: Ints, sat: Ints, stood: Ints) -> Ints:
        """Return these stretches' time on each page. Time after closing does not count."""
        stood = np.minimum(stood, self.closing(day, table, sat))
        day, table, sat, stood = (column[sat < stood] for column in (day, table, sat, stood))
        first, last, shift = sat // HOUR_MS, (stood - 1) // HOUR_MS, self._plan.shift_at(table, sat)
        first_page, last_page = self.page(day, shift, first), self.page(day, shift, last)
        # Whole hours from the first up to the last, and then the parts of those two.
        changes = np.bincount(first_page, minlength=self.pages)
        changes -= np.bincount(last_page, minlength=self.pages)
        spent = changes.cumsum() * HOUR_MS
        np.add.at(spent, first_page, first * HOUR_MS - sat)
        np.add.at(spent, last_page, stood - last * HOUR_MS)
        return spent
