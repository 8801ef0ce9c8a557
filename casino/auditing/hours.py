"""Checks `hours`: which rows it has, and each figure by the rules in docs/floor.md."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from casino.auditing.books import Books
from casino.auditing.floor_plan import FloorPlan
from casino.auditing.roster import OpenTime
from casino.auditing.rows import Batch, Check, Ints, Rows, agree, never
from casino.auditing.sums import share_of
from casino.auditing.visits import Visits
from casino.core.errors import quote
from casino.reading.values import HOUR_MS

Figures = Mapping[str, NDArray[Any]]  # by column
TOTALS = (
    *("wagers", "handle_cents", "drop_cents", "win_cents", "theo_cents"),
    *("cost_cents", "tax_cents", "profit_cents"),
    *("jackpot_cents", "comps_cents", "rebate_cents"),
)
LAST_HOUR = 2**40  # past any real one, and still a time in 64 bits


class HoursAudit:
    """`logged` holds what the log gives for each page of the books. Without a log it is empty.

    `roster_ms` is the log's open time by page, at tables whose pit's count changes.
    """

    def __init__(
        self,
        plan: FloorPlan,
        batch: Batch,
        books: Books,
        logged: Figures,
        roster_ms: Ints | None = None,
    ) -> None:
        self._plan, self._batch, self._books, self._logged = plan, batch, books, logged
        self._is_seen, self._open_time = np.zeros(books.pages, bool), OpenTime(plan, batch)
        # Such a table may open twice in an hour, so its rows are added up before they are compared.
        self._roster_due: Figures = {}
        if roster_ms is not None and plan.has_roster.any():
            self._roster_due = {**logged, "open_ms": roster_ms}
        self._roster_found = {name: np.zeros_like(due) for name, due in self._roster_due.items()}
        size = batch.days * len(plan.tables)
        self._sums: dict[str, NDArray[Any]] = {
            name: np.zeros(size, float if name == "theo_cents" else np.int64)
            for name in (*TOTALS, "seat_ms", "rounds")
        }

    def check(self, visits: Visits, *house_broke_at: Ints) -> Figures:
        """Takes the earliest and the latest time of that. Gives each day's totals."""
        for rows in self._batch.read("hours"):
            self._check_rows(rows)
        if not (is_known := self._is_seen | self._books.has_roster).all():
            day, label, hour = self._books.describe(int(is_known.argmin()))
            fault = f"{quote(label)} was open in hour {hour}, but that row is missing"
            raise self._batch.fault("hours", day, fault)
        self._check_roster_pages()
        self._open_time.check(*house_broke_at)
        for name, sums in visits.by_table.items():
            self._require_total(name, sums, np.zeros(len(sums)))
        for name, allowed in visits.ranges.items():
            self._require_total(name, allowed.least, allowed.leeway)
        shape = self._batch.days, len(self._plan.tables)
        return {name: self._sums[name].reshape(shape).sum(axis=1) for name in TOTALS}

    def check_rounds(self, rounds: Ints) -> None:
        """After `check`, against the log's count by day and table."""
        self._require_total(
            "rounds",
            rounds,
            np.where(np.resize(self._plan.may_sit_out, len(rounds)), 2.0**62, 0),
            "rows of the log",
        )

    def _check_roster_pages(self) -> None:
        for name, due in self._roster_due.items():
            found = self._roster_found[name]
            is_wrong = self._books.has_roster & ~agree(
                name, found, due, self._logged["handle_cents"]
            )
            if name != "rounds" and is_wrong.any():  # `check_rounds` has each table's total
                page = int(is_wrong.argmax())
                day, label, hour = self._books.describe(page)
                fault = f"{name} at {quote(label)} is {found[page]} in hour {hour}, "
                fault += f"but the log gives {due[page]}"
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
        for name in ("jackpot_cents", "comps_cents", "rebate_cents"):  # format 1 has none
            rows.block.setdefault(name, np.zeros(len(rows), np.int64))
        logged = {
            name: np.where(has_roster, rows[name], sums[page])
            for name, sums in self._logged.items()
        }
        if logged:
            logged["rounds"] = np.where(
                (plan.has_loose_rounds | plan.may_sit_out)[table], rows["rounds"], logged["rounds"]
            )
        rows.require(
            never(
                (is_repeat | self._is_seen[page]) & ~has_roster,
                "the table has a row too many for this hour",
            ),
            never(rows.numbered("game", plan.games) != plan.game[table], "the game is wrong"),
            rows.equal("open_ms", open_ms, "the table was open for"),
            *(rows.equal(name, sums, "the log gives") for name, sums in logged.items()),
            *self._rules(rows, table),
        )
        self._is_seen[page] = True
        self._open_time.add(day, table, hour, open_ms)
        for name, sums in self._roster_found.items():
            np.add.at(sums, page, rows[name])
        at = day * len(plan.tables) + table
        for name, sums in self._sums.items():
            np.add.at(sums, at, rows[name])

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
            figures = {
                n: both for n, both in figures.items() if n != "theo_cents" and n in rows.block
            }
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
        tax = np.sign(win) * share_of(np.abs(win), rate.numerator, rate.denominator)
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
            rows.equal("tax_cents", tax, "the tax on the win is"),
            rows.equal("profit_cents", win - cost - tax, "win less cost and tax is"),
            never((drop < 0) | ((drop > 0) & (wagers == 0)), "drop_cents came with no wager"),
            rows.equal("hold", hold, "the win and its base give"),
            rows.equal("occupancy", occupancy, "seat time over open time and seats is"),
            never((occupancy < 0) | (occupancy > 1), "seat_ms does not fit in the seats"),
            never(misfits & ~plan.may_sit_out[table], "rounds do not fit the wagers"),
        ]

    def _require_total(
        self, name: str, least: Ints, leeway: NDArray[np.float64], source: str = "visits"
    ) -> None:
        found, tables = self._sums[name], len(self._plan.tables)
        if source == "visits":  # they do not say how a visit was shared out among its tables
            cell, found = np.arange(len(found)), np.zeros_like(found)
            np.add.at(
                found, cell - cell % tables + self._plan.pool[cell % tables], self._sums[name]
            )
        if (bad := (found < least) | (found - least > leeway)).any():
            at = int(bad.argmax())
            day, table = divmod(at, tables)
            most = int(least[at]) + int(leeway[at])
            due = f"allow {least[at]} to {most}" if leeway[at] else f"give {least[at]}"
            label = quote(self._plan.labels[table])
            if source == "visits" and (self._plan.pool == table).sum() > 1:
                label += " and the tables that share its players"
            fault = f"{name} at {label} adds up to {found[at]}, but the {source} {due}"
            raise self._batch.fault("hours", day, fault)
