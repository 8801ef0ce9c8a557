"""Checks `hours`: which rows it has, and each figure by the rules in docs/floor.md."""

import numpy as np

from casino.auditing.books import Books
from casino.auditing.expected_win import ExpectedBounds
from casino.auditing.floor_plan import FloorPlan
from casino.auditing.jackpots import check_growth, check_meters
from casino.auditing.logged_hours import LoggedHours
from casino.auditing.roster import OpenTime
from casino.auditing.rows import FLOAT_SUMS, Batch, Check, Figures, Ints, Rows, agree, never, zeros
from casino.auditing.sums import share_of
from casino.auditing.visits import Visits
from casino.core.errors import quote
from casino.reading.values import HOUR_MS

# The columns whose sum over a replication is stored in `runs`.
TOTALS = (
    *("wagers", "handle_cents", "drop_cents", "win_cents", "theo_cents"),
    *("cost_cents", "tax_cents", "profit_cents"),
    *("jackpot_cents", "comps_cents", "rebate_cents"),
    *("expected_cents", "expected_rebate_cents", "meter_cents"),
)
LAST_HOUR = 2**40  # past any real one, and still a time in 64 bits


def money_rules(plan: FloorPlan, rows: Rows, table: Ints) -> list[Check]:
    """Return the checks of the amounts that follow from the rest of their row."""
    running_cost = share_of(rows["open_ms"], plan.cost_per_hour[table], HOUR_MS)
    cost = running_cost + rows["comps_cents"] + rows["rebate_cents"]
    kept = rows["win_cents"] - rows["meter_cents"]
    # A losing hour earns back what a win of that size would owe.
    tax = np.sign(kept) * share_of(np.abs(kept), *plan.case.house.tax.as_integer_ratio())
    is_small_jackpot = (rows["jackpot_cents"] != 0) & (rows["jackpot_cents"] < plan.seed[table])
    rebate = np.where(plan.rebate_luck[table], rows["expected_rebate_cents"], rows["rebate_cents"])
    return [
        rows.equal("cost_cents", cost, "the open time and what was given back cost"),
        never(is_small_jackpot, "no jackpot here can have paid jackpot_cents"),
        rows.equal("tax_cents", tax, "the tax on the win less the meter is"),
        rows.equal("profit_cents", kept - cost - tax, "win less meter, cost and tax is"),
        rows.equal(
            "expected_rebate_cents", rebate, "no luck is taken out of it here, and the rebate is"
        ),
    ]


def play_rules(plan: FloorPlan, rows: Rows, table: Ints) -> list[Check]:
    """Return the checks of each row's drop, hold, occupancy and rounds."""
    rounds, wagers, drop = rows["rounds"], rows["wagers"], rows["drop_cents"]
    base = np.where(plan.is_machine[table], rows["handle_cents"], drop)
    hold = rows["win_cents"] / np.where(base == 0, np.nan, base)
    occupancy = rows["seat_ms"] / (rows["open_ms"].clip(1) * plan.seats[table])
    most_wagers = rounds * plan.seats[table] * max(1, plan.case.most_places)
    too_few = (wagers < rounds) & ~plan.bets_last[table]
    too_many = (wagers > most_wagers) & ~plan.has_loose_rounds[table]
    return [
        never((drop < 0) | ((drop > 0) & (wagers == 0)), "drop_cents came with no wager"),
        rows.equal("hold", hold, "the win and its base give"),
        rows.equal("occupancy", occupancy, "seat time over open time and seats is"),
        never((occupancy < 0) | (occupancy > 1), "seat_ms does not fit in the seats"),
        never((too_few | too_many) & ~plan.may_sit_out[table], "rounds do not fit the wagers"),
    ]


class HoursAudit:
    """Checks one batch against its log or, where it has none, against the bounds."""

    def __init__(
        self, plan: FloorPlan, batch: Batch, books: Books, source: LoggedHours | ExpectedBounds
    ) -> None:
        self._plan, self._batch, self._books, self._source = plan, batch, books, source
        self._is_seen = batch.scratch.zeros(books.pages, bool)
        self._open_time = OpenTime(plan, batch)
        self._pools = plan.table_day(np.arange(batch.days)[:, None], plan.pool).ravel()
        self._sums = zeros([*TOTALS, "seat_ms", "rounds"], batch.days * len(plan.tables))

    def check(self, visits: Visits, earliest_ruin: Ints, latest_ruin: Ints) -> Figures:
        """Check every row and total, and return the totals by day and table.

        The two times bound the moment at which the house went broke on each day.
        """
        for rows in self._batch.read("hours"):
            self._check_rows(rows)
        self._require_every_page()
        if isinstance(self._source, LoggedHours):
            self._source.check_roster_pages()
        self._open_time.check(earliest_ruin, latest_ruin)
        shape = self._batch.days, len(self._plan.tables)
        totals = {name: sums.reshape(shape) for name, sums in self._sums.items()}
        for name in visits.least:
            if not self._batch.skips(name, "hours", "players"):
                self._check_against_visits(name, totals, visits)
        if not self._batch.skips("meter_cents", "hours"):
            check_meters(self._plan, self._batch, totals)
        return totals

    def _check_rows(self, rows: Rows) -> None:
        plan, books, source = self._plan, self._books, self._source
        day, hour, table = rows["day"], rows["hour"].clip(-1, LAST_HOUR), plan.table_in(rows)
        rows.require(never(table < 0, "the scenario has no such table"))
        shift = self._shift_of(rows, table, hour)
        open_ms, page = books.open_ms(day, shift, hour), books.page(day, shift, hour)
        rows.require(never(open_ms == 0, "the table was not open in this hour"))
        is_repeat = np.ones(len(rows), bool)
        is_repeat[np.unique(page, return_index=True)[1]] = False
        is_repeat |= self._is_seen[page]
        # A table with a roster may be open for any part of the hour, and more than once.
        has_roster = plan.has_roster[table]
        open_ms = np.where(has_roster, rows["open_ms"].clip(1, open_ms), open_ms)
        rows.require(
            never(is_repeat & ~has_roster, "the table has a row too many for this hour"),
            never(rows.numbered("game", plan.games) != plan.game[table], "the game is wrong"),
            rows.equal("open_ms", open_ms, "the table was open for"),
            *(source.compare(rows, table, page) if isinstance(source, LoggedHours) else ()),
            *money_rules(plan, rows, table),
            *play_rules(plan, rows, table),
        )
        if isinstance(source, ExpectedBounds):
            rows.require(check_growth(plan, rows, table))
            source.check_hours(rows)
        self._is_seen[page] = True
        self._open_time.add(day, table, hour, open_ms)
        table_day = plan.table_day(day, table)
        for name, sums in self._sums.items():
            np.add.at(sums, table_day, rows[name])

    def _shift_of(self, rows: Rows, table: Ints, hour: Ints) -> Ints:
        """Return each row's shift. A table that closes and reopens within an hour has two rows."""
        books, day = self._books, rows["day"]
        later = self._plan.shift_at(table, (hour + 1) * HOUR_MS - 1)
        earlier = np.maximum(later - 1, self._plan.first_shift[table])
        # The later one may never have opened, if the house went broke.
        shift = np.where(books.open_ms(day, later, hour) > 0, later, earlier)
        is_in_doubt = (earlier < shift) & (books.open_ms(day, earlier, hour) > 0)
        taken: set[int] = set()
        for row in np.flatnonzero(is_in_doubt).tolist():
            # Nothing names the shift, so the row goes to the free one that it resembles more.
            shifts = np.array([earlier[row], later[row]])
            pages = books.page(day[row], shifts, hour[row])
            differences = rows["open_ms"][row] != books.open_ms(day[row], shifts, hour[row])
            if isinstance(self._source, LoggedHours):
                differences = differences + self._source.differences(rows, row, pages)
            is_taken = [self._is_seen[page] or page in taken for page in pages]
            best = np.lexsort((differences, is_taken))[0]
            shift[row] = shifts[best]
            taken.add(pages[best])
        return shift

    def _require_every_page(self) -> None:
        for pages in self._batch.scratch.windows(self._books.pages):
            unseen = pages[~self._is_seen[pages]]
            if len(missing := unseen[~self._books.has_roster(unseen)]):
                day, label, hour = self._books.describe(missing[0])
                fault = f"{quote(label)} was open in hour {hour}, but that row is missing"
                raise self._batch.fault("hours", day, fault)

    def _check_against_visits(self, name: str, totals: Figures, visits: Visits) -> None:
        """Compare whole pools, since a visit does not say how it was shared among its tables."""
        plan, found = self._plan, np.zeros(totals[name].shape, totals[name].dtype)
        np.add.at(found.reshape(-1), self._pools, self._sums[name])
        least, leeway = (sums[name].reshape(found.shape) for sums in (visits.least, visits.leeway))
        if name in FLOAT_SUMS:
            is_wrong = ~agree(name, found, least, totals["handle_cents"].sum(axis=1, keepdims=True))
        else:
            is_wrong = (found < least) | (found - least > leeway)
        if is_wrong.any():
            day, table = at = tuple(np.argwhere(is_wrong)[0])
            label = quote(plan.labels[table])
            if np.count_nonzero(plan.pool == table) > 1:
                label += " and the tables that share its players"
            most = least[at].item() + int(leeway[at])
            due = f"allow {least[at]} to {most}" if leeway[at] else f"give {least[at]}"
            fault = f"{name} at {label} adds up to {found[at]}, but the visits {due}"
            raise self._batch.fault("hours", day, fault)
