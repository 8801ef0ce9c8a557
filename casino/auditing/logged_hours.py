"""The books as the log gives them, with which the rows of `hours` must agree."""

import numpy as np

from casino.auditing.books import Books
from casino.auditing.floor_plan import FloorPlan
from casino.auditing.roster import Roster
from casino.auditing.rows import (
    FLOAT_SUMS,
    Batch,
    Check,
    Figures,
    Floats,
    Ints,
    Rows,
    agree,
    allows,
    zeros,
)
from casino.auditing.wagers import WagersAudit
from casino.core.errors import quote


class LoggedHours:
    """The figures are by page of the books."""

    def __init__(
        self, plan: FloorPlan, batch: Batch, books: Books, log: WagersAudit, roster: Roster
    ) -> None:
        self._plan, self._batch, self._books = plan, batch, books
        self._due = {n: sums for n, sums in log.hours.items() if not batch.skips(n, "hours")}
        self._expected = log.expected_by_page
        # A table with a roster may open twice in an hour, so its rows are added up first.
        self._roster_due: Figures = {}
        if plan.has_roster.any():
            open_ms = batch.scratch.zeros(books.pages)
            books.add_time(open_ms, roster.day, roster.table, roster.opens, roster.closes)
            self._roster_due = self._due | {"open_ms": open_ms}
            del self._roster_due["rounds"]  # which are checked only for the whole day
        self._roster_sums = zeros(self._roster_due, books.pages, batch.scratch)

    def _leeway(self, name: str, pages: Ints) -> Floats | int:
        return self._expected.leeway(pages) if name == "expected_cents" else 0

    def compare(self, rows: Rows, table: Ints, page: Ints) -> list[Check]:
        """Return the checks of these rows, and keep what can be checked only as a total."""
        plan, checks = self._plan, []
        own = plan.has_roster[table]
        for name, sums in self._roster_sums.items():
            np.add.at(sums, page[own], rows[name][own])
        for name, sums in self._due.items():
            is_by_total = plan.has_roster[table]
            if name == "rounds":
                is_by_total |= plan.has_loose_rounds[table] | plan.may_sit_out[table]
            due = np.where(is_by_total, rows[name], sums[page])
            leeway = self._leeway(name, page)
            checks.append(rows.between(name, due - leeway, due + leeway, "the log"))
        return checks

    def differences(self, rows: Rows, row: int, pages: Ints) -> Ints:
        """Return in how many exact figures a row differs from each of these pages."""
        exact = (name for name in self._due if name not in FLOAT_SUMS)
        return np.sum([rows[name][row] != self._due[name][pages] for name in exact], axis=0)

    def check_roster_pages(self) -> None:
        for name in self._roster_sums:
            for pages in self._batch.scratch.windows(self._books.pages):
                self._check_roster_sums(name, pages[self._books.has_roster(pages)])

    def _check_roster_sums(self, name: str, pages: Ints) -> None:
        found, due = self._roster_sums[name][pages], self._roster_due[name][pages]
        leeway = self._leeway(name, pages)
        least, most = due - leeway, due + leeway
        agrees = agree(name, found, found.clip(least, most), self._due["handle_cents"][pages])
        if not agrees.all():
            at = int(agrees.argmin())
            day, label, hour = self._books.describe(pages[at])
            fault = f"{name} at {quote(label)} is {found[at]} in hour {hour}, "
            fault += f"but the log {allows(least[at], most[at])}"
            raise self._batch.fault("hours", day, fault)
