"""Checks `hours`: which rows it has, and each figure by the rules in docs/floor.md."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from casino.auditing.books import Books
from casino.auditing.expected_win import ExpectedBounds, ExpectedSums
from casino.auditing.floor_plan import FloorPlan
from casino.auditing.jackpots import check_growth, check_meters
from casino.auditing.roster import OpenTime
from casino.auditing.rows import FLOAT_SUMS, Batch, Check, Floats, Ints, Rows, agree, allows, never
from casino.auditing.sums import share_of
from casino.auditing.visits import Visits
from casino.core.errors import quote
from casino.reading.values import HOUR_MS

Figures = Mapping[str, NDArray[Any]]  # by column
TOTALS = (
    *("wagers", "handle_cents", "drop_cents", "win_cents", "theo_cents"),
    *("cost_cents", "tax_cents", "profit_cents"),
    *("jackpot_cents", "comps_cents", "rebate_cents"),
    *("expected_cents", "expected_rebate_cents", "meter_cents"),
)
LAST_HOUR = 2**40  # past any real one, and still a time in 64 bits


class Logged(NamedTuple):
    """What a log gives for each page of the books."""

    figures: Figures
    expected: ExpectedSums
    roster_ms: Ints  # the open time, at tables whose pit's count changes


class HoursAudit:
    """`source` is the log or, without one, the bounds that stand in for it."""

    def __init__(
        self,
        plan: FloorPlan,
        batch: Batch,
        books: Books,
        source: Logged | ExpectedBounds,
    ) -> None:
        self._plan, self._batch, self._books, self._source = plan, batch, books, source
        figures = source.figures if isinstance(source, Logged) else {}
        self._logged = {n: sums for n, sums in figures.items() if not batch.skips(n, "hours")}
        self._is_seen, self._open_time = np.zeros(books.pages, bool), OpenTime(plan, batch)
        # Such a table may open twice in an hour, so its rows are added up before they are compared.
        self._roster_due: Figures = {}
        if isinstance(source, Logged) and plan.has_roster.any():
            self._roster_due = {**self._logged, "open_ms": source.roster_ms}
        self._roster_found = {name: np.zeros_like(due) for name, due in self._roster_due.items()}
        size = batch.days * len(plan.tables)
        self._sums: dict[str, NDArray[Any]] = {
            name: np.zeros(size, float if name in FLOAT_SUMS else np.int64)
            for name in (*TOTALS, "seat_ms", "rounds")
        }

    def check(self, visits: Visits, *house_broke_at: Ints) -> Figures:
        """Takes the earliest and the latest time of that. Gives the totals by day and table."""
        for rows in self._batch.read("hours"):
            self._check_rows(rows)
        if not (is_known := self._is_seen | self._books.has_roster).all():
            day, label, hour = self._books.describe(int(is_known.argmin()))
            fault = f"{quote(label)} was open in hour {hour}, but that row is missing"
            raise self._batch.fault("hours", day, fault)
        self._check_roster_pages()
        self._open_time.check(*house_broke_at)
        for name, sums in visits.by_table.items():
            if not self._batch.skips(name, "hours", "players"):
                self._require_total(name, sums, np.zeros(len(sums)))
        for name, allowed in visits.ranges.items():
            self._require_total(name, allowed.least, allowed.leeway)
        shape = self._batch.days, len(self._plan.tables)
        totals = {name: self._sums[name].reshape(shape) for name in TOTALS}
        if not self._batch.skips("meter_cents", "hours"):
            check_meters(self._plan, self._batch, totals)
        return totals

    def check_rounds(self, rounds: Ints) -> None:
        """After `check`, against the log's count by day and table."""
        self._require_total(
            "rounds",
            rounds,
            np.where(np.resize(self._plan.may_sit_out, len(rounds)), 2.0**62, 0),
            "rows of the log",
        )

    def _leeway(self, name: str, pages: Ints | slice = slice(None)) -> Floats | int:
        """How far from the log's figure a column may lie."""
        if name == "expected_cents" and isinstance(self._source, Logged):
            return self._source.expected.leeway(pages)
        return 0

    def _check_roster_pages(self) -> None:
        for name, due in self._roster_due.items():
            found = self._roster_found[name]
            least, most = due - self._leeway(name), due + self._leeway(name)
            agrees = agree(name, found, found.clip(least, most), self._logged["handle_cents"])
            is_wrong = self._books.has_roster & ~agrees
            if name != "rounds" and is_wrong.any():  # `check_rounds` has each table's total
                page = int(is_wrong.argmax())
                day, label, hour = self._books.describe(page)
                fault = f"{name} at {quote(label)} is {found[page]} in hour {hour}, "
                fault += f"but the log {allows(least[page], most[page])}"
                raise self._batch.fault("hours", day, fault)

    def _check_rows(self, rows: Rows) -> None:
        plan, day, hour = self._plan, rows["day"], rows["hour"].clip(-1, LAST_HOUR)
        table = rows.numbered("table", plan.tables)
        rows.require(never(table < 0, "the scenario has no such table"))
        shift = self._shifts(rows, table, hour)
        open_ms, page = self._books.open_ms(day, shift, hour), self._books.page(day, shift, hour)
        rows.require(never(open_ms == 0, "the table was not open in this hour"))
        is_repeat = np.ones(len(rows), bool)
        is_repeat[np.unique(page, return_index=True)[1]] = False
        has_roster = plan.has_roster[table]
        open_ms = np.where(has_roster, rows["open_ms"].clip(1, open_ms), open_ms)
        rows.require(
            never(
                (is_repeat | self._is_seen[page]) & ~has_roster,
                "the table has a row too many for this hour",
            ),
            never(rows.numbered("game", plan.games) != plan.game[table], "the game is wrong"),
            rows.equal("open_ms", open_ms, "the table was open for"),
            *self._against_the_log(rows, table, page),
            *self._rules(rows, table),
        )
        if isinstance(self._source, ExpectedBounds):
            rows.require(check_growth(plan, rows, table))
            self._source.check_hours(rows)
        self._is_seen[page] = True
        self._open_time.add(day, table, hour, open_ms)
        for name, sums in self._roster_found.items():
            np.add.at(sums, page, rows[name])
        at = day * len(plan.tables) + table
        for name, sums in self._sums.items():
            np.add.at(sums, at, rows[name])

    def _against_the_log(self, rows: Rows, table: Ints, page: Ints) -> list[Check]:
        plan, checks = self._plan, []
        for name, sums in self._logged.items():
            is_by_total = plan.has_roster[table]
            if name == "rounds":
                is_by_total = is_by_total | (plan.has_loose_rounds | plan.may_sit_out)[table]
            due = np.where(is_by_total, rows[name], sums[page])
            leeway = self._leeway(name, page)
            checks.append(rows.between(name, due - leeway, due + leeway, "the log"))
        return checks

    def _shifts(self, rows: Rows, table: Ints, hour: Ints) -> Ints:
        """The shift of each row. A table that closes and reopens within an hour has two rows."""
        books, day = self._books, rows["day"]
        shift = self._plan.shift_at(table, (hour + 1) * HOUR_MS - 1)
        earlier = np.maximum(shift - 1, self._plan.first_shift[table])
        # The later one may never have opened, if the house went broke.
        shift = np.where(books.open_ms(day, shift, hour) > 0, shift, earlier)
        taken: set[int] = set()
        for row in np.flatnonzero((earlier < shift) & (books.open_ms(day, earlier, hour) > 0)):
            # Nothing names the shift, so the row goes to the free one that it resembles more.
            pair = np.array([earlier[row], shift[row]])
            pages = books.page(day[row], pair, hour[row])
            figures = {name: sums[pages] for name, sums in self._logged.items()}
            figures["open_ms"] = books.open_ms(day[row], pair, hour[row])
            figures = {n: both for n, both in figures.items() if n not in FLOAT_SUMS}
            misses = np.sum([rows[name][row] != both for name, both in figures.items()], axis=0)
            is_taken = [self._is_seen[page] or page in taken for page in pages]
            best = np.lexsort((misses, is_taken))[0]
            shift[row] = pair[best]
            taken.add(pages[best])
        return shift

    def _rules(self, rows: Rows, table: Ints) -> list[Check]:
        plan, rate = self._plan, self._plan.case.house.tax
        win, open_ms, seats = rows["win_cents"], rows["open_ms"], plan.seats[table]
        cost = share_of(open_ms, plan.cost_per_hour[table], HOUR_MS)
        cost = cost + rows["comps_cents"] + rows["rebate_cents"]
        jackpot = rows["jackpot_cents"]
        # A losing hour earns back what a win of that size would owe.
        kept = win - rows["meter_cents"]
        tax = np.sign(kept) * share_of(np.abs(kept), rate.numerator, rate.denominator)
        base = np.where(plan.is_machine[table], rows["handle_cents"], rows["drop_cents"])
        hold = win / np.where(base == 0, np.nan, base)
        occupancy = rows["seat_ms"] / (open_ms.clip(1) * seats)
        rounds, wagers, drop = rows["rounds"], rows["wagers"], rows["drop_cents"]
        is_overfull = rounds * seats * max(1, plan.case.most_places) < wagers
        misfits = ((rounds > wagers) & ~plan.bets_last[table]) | (
            is_overfull & ~plan.has_loose_rounds[table]
        )
        return [
            rows.equal("cost_cents", cost, "the open time and what was given back cost"),
            never(
                (jackpot != 0) & (jackpot < plan.jackpot_seed[table]),
                "no jackpot here can have paid jackpot_cents",
            ),
            rows.equal("tax_cents", tax, "the tax on the win less the meter is"),
            rows.equal("profit_cents", kept - cost - tax, "win less meter, cost and tax is"),
            rows.equal(
                "expected_rebate_cents",
                np.where(
                    plan.has_rebate_luck[table], rows["expected_rebate_cents"], rows["rebate_cents"]
                ),
                "no luck is taken out of it here, and the rebate is",
            ),
            never((drop < 0) | ((drop > 0) & (wagers == 0)), "drop_cents came with no wager"),
            rows.equal("hold", hold, "the win and its base give"),
            rows.equal("occupancy", occupancy, "seat time over open time and seats is"),
            never((occupancy < 0) | (occupancy > 1), "seat_ms does not fit in the seats"),
            never(misfits & ~plan.may_sit_out[table], "rounds do not fit the wagers"),
        ]

    def _require_total(
        self, name: str, least: NDArray[Any], leeway: Floats, source: str = "visits"
    ) -> None:
        found, tables = self._sums[name], len(self._plan.tables)
        if source == "visits":  # they do not say how a visit was shared out among its tables
            cell, found = np.arange(len(found)), np.zeros_like(found)
            np.add.at(
                found, cell - cell % tables + self._plan.pool[cell % tables], self._sums[name]
            )
        bad = (found < least) | (found - least > leeway)
        if name in FLOAT_SUMS:
            handle = self._sums["handle_cents"].reshape(self._batch.days, tables).sum(axis=1)
            bad = ~agree(name, found, least, handle.repeat(tables))
        if bad.any():
            at = int(bad.argmax())
            day, table = divmod(at, tables)
            most = least[at].item() + int(leeway[at])
            due = f"allow {least[at]} to {most}" if leeway[at] else f"give {least[at]}"
            label = quote(self._plan.labels[table])
            if source == "visits" and (self._plan.pool == table).sum() > 1:
                label += " and the tables that share its players"
            fault = f"{name} at {label} adds up to {found[at]}, but the {source} {due}"
            raise self._batch.fault("hours", day, fault)
