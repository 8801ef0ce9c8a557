"""The rows that `hours` must have: one for each hour of each shift in which a table was open."""

from __future__ import annotations

import numpy as np

from casino.audit.floor_plan import FloorPlan
from casino.audit.rows import Batch, Ints
from casino.reading.values import HOUR_MS

# Up to this many missing rows, the first can be named. A wild closing time must not use up memory.
MOST_MISSING = 1_000_000


class Books:
    """Each shift of each day has a book, and each of its hours a page. Pages are numbered on."""

    def __init__(self, plan: FloorPlan, batch: Batch, closes: Ints) -> None:
        self._plan, self.closes = plan, closes
        self._first_hour = plan.opens // HOUR_MS
        hours = np.where(closes > plan.opens, (closes - 1) // HOUR_MS - self._first_hour + 1, 0)
        self._ends = hours.cumsum().reshape(hours.shape)
        self._starts = self._ends - hours
        self.pages = int(hours.sum())
        if self.pages > batch.files.stored_rows("hours") + MOST_MISSING:
            day = int(hours.sum(axis=1).argmax())
            fault = f"rows are missing: the tables were open in {hours[day].sum():,} hours"
            raise batch.fault("hours", day, fault)

    def open_ms(self, day: Ints, shift: Ints, hour: Ints) -> Ints:
        opens = np.maximum(self._plan.opens[shift], hour * HOUR_MS)
        return (np.minimum(self.closes[day, shift], (hour + 1) * HOUR_MS) - opens).clip(0)

    def page(self, day: Ints, shift: Ints, hour: Ints) -> Ints:
        return self._starts[day, shift] + hour - self._first_hour[shift]

    def hour_ending(self, day: Ints, shift: Ints, time: Ints) -> Ints:
        """The hour in which something that ends then counts. After closing it is the last one."""
        return (np.minimum(time, self.closes[day, shift]) - 1) // HOUR_MS

    def describe(self, page: int) -> tuple[int, str, int]:
        """The day, table and hour."""
        day, shift = divmod(
            int(self._ends.ravel().searchsorted(page, "right")), len(self._first_hour)
        )
        hour = page - self._starts[day, shift] + self._first_hour[shift]
        return day, self._plan.labels[self._plan.table_of[shift]], int(hour)

    def seat_ms(self, day: Ints, shift: Ints, sat: Ints, stood: Ints) -> Ints:
        """By page. Time in a seat after closing does not count."""
        stood = np.minimum(stood, self.closes[day, shift])
        day, shift, sat, stood = (column[sat < stood] for column in (day, shift, sat, stood))
        first, last = sat // HOUR_MS, self.hour_ending(day, shift, stood)
        first_page, last_page = self.page(day, shift, first), self.page(day, shift, last)
        # Whole hours from the first up to the last, and then the parts of those two.
        changes = np.bincount(first_page, minlength=self.pages)
        changes -= np.bincount(last_page, minlength=self.pages)
        seat_ms = changes.cumsum() * HOUR_MS
        np.add.at(seat_ms, first_page, first * HOUR_MS - sat)
        np.add.at(seat_ms, last_page, stood - last * HOUR_MS)
        return seat_ms
