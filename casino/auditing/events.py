"""Checks `events` against `players`, and keeps what the wagers need to know of each visit."""

from collections.abc import Iterator

import numpy as np

from casino.auditing.floor_plan import FloorPlan
from casino.auditing.rows import MOST_MISSING, Batch, Check, Flags, Ints, Rows, never
from casino.auditing.sittings import LoggedSittings
from casino.auditing.sums import Accounts, RowAbove
from casino.core.money import UNLIMITED

STEPS = {"arrive": 0, "queue": 1, "sit": 2, "stand": 3, "cash_out": 4, "leave": 5}
STEPS |= {"break": 6, "return": 7}
ARRIVE, QUEUE, SIT, STAND, CASH_OUT, LEAVE, BREAK, RETURN = STEPS.values()
NONE = -1
# The steps that each can come after.
FOLLOWS = {
    ARRIVE: [NONE],
    QUEUE: [ARRIVE, STAND, RETURN],
    SIT: [ARRIVE, QUEUE, STAND, RETURN],
    STAND: [SIT],
    CASH_OUT: [ARRIVE, STAND, QUEUE, RETURN],
    LEAVE: [ARRIVE, QUEUE, STAND, CASH_OUT, RETURN],
    BREAK: [ARRIVE, STAND],  # a guest from the warm-up may be in the middle of one
    RETURN: [BREAK],
}
MAY_FOLLOW = np.array([np.isin([*STEPS.values(), NONE], before) for before in FOLLOWS.values()])


def runs_backward(rows: Rows, above: RowAbove) -> Check:
    same_day, time = above("day", rows["day"]) == rows["day"], rows["time_ms"]
    return never((time < 0) | (same_day & (above("time", time) > time)), "time runs backward")


class Events:
    """Arrays are by visit, unless they say otherwise.

    Visits are in order of day and player. The last entry stands for a player who has none.
    """

    def __init__(self, plan: FloorPlan, batch: Batch, last_player: Ints) -> None:
        """Check the events, given each day's highest number in `players`."""
        self._plan, self._batch, scratch = plan, batch, batch.scratch
        if last_player.sum(dtype=object) > batch.files.stored_rows("players") + MOST_MISSING:
            day = int(last_player.argmax())
            fault = f"rows are missing: there is a player {last_player[day]}"
            raise batch.fault("players", day, fault)
        self._first_visit = np.append(0, np.cumsum(last_player + 1))  # by day
        self.visits = visits = int(self._first_visit[-1]) + 1
        # What `players` says, and in how many rows.
        self.start, self.group, self._came, claimed, self._listed = scratch.columns(5, visits)
        for rows in batch.read("players", "names"):
            self._add_players(rows, claimed)
        self._check_numbering()
        self.sittings = LoggedSittings(plan, batch, claimed)
        # Of each visit's latest step, and then of the visit as a whole.
        self._step, self._time, self._table = scratch.columns(3, visits, fill=NONE)
        self._arrived, self._gave_up, self._ended = scratch.columns(3, visits, fill=NONE)
        self._waited, self._on_breaks, self._sittings = scratch.columns(3, visits)
        self.chips_held, self.bought, self.cashed = scratch.columns(3, visits)
        self.house_broke_at = np.full(batch.days, UNLIMITED)  # by day
        self.last_left = np.zeros(batch.days, np.int64)
        # By day and table: when the last player stood up, or 0 if nobody sat there.
        self.last_stood = np.zeros((batch.days, len(plan.tables)), np.int64)
        self.pit_changes: list[Rows] = []
        above = RowAbove()
        for rows in batch.read("events"):
            rows.require(runs_backward(rows, above))
            self._add(rows)
        for rows in batch.read("players", "times"):
            self._check_times(rows)

    def _add_players(self, rows: Rows, claimed: Ints) -> None:
        rows.require(never(rows["player"] < 0, "the player's number is negative"))
        visit = self._first_visit[rows["day"]] + rows["player"]
        self.start[visit], self._came[visit] = rows["start_cents"], rows["arrived_ms"]
        self.group[visit] = rows.numbered("group", self._plan.groups)
        claimed[visit] = rows["sittings"].clip(0, self._batch.files.stored_rows("events"))
        np.add.at(self._listed, visit, 1)

    def _check_numbering(self) -> None:
        """Require players to be numbered in order of arrival, with those from the warm-up first."""
        visit = np.zeros(0, np.int64)
        for window in self._batch.scratch.windows(self.visits):
            visit = np.append(visit[-1:], window[self._listed[window] > 0])
            day = self._first_visit.searchsorted(visit, "right") - 1
            if len(late := np.flatnonzero((np.diff(day) == 0) & (np.diff(self._came[visit]) < 0))):
                player = (visit - self._first_visit[day])[late[0]]
                fault = f"player {player} arrived later than the player with the next number"
                raise self._batch.fault("players", day[late[0]], fault)

    def find(self, rows: Rows) -> tuple[Ints, Flags]:
        """Return each row's visit, and which rows have none."""
        first, end = self._first_visit[rows["day"]], self._first_visit[rows["day"] + 1]
        visit = first + rows["player"]
        visit[(visit < first) | (visit >= end)] = self.visits - 1
        return visit, self._listed[visit] == 0

    def _add(self, rows: Rows) -> None:
        (visit, is_stranger), step = self.find(rows), rows.numbered("event", STEPS)
        day, time, amount = rows["day"], rows["time_ms"], rows["amount_cents"]
        is_broke, is_purchase = rows.says("event", "house_broke"), rows.says("event", "buy_in")
        is_limit, is_cash_out = rows.says("event", "min_bet", "max_bet"), step == CASH_OUT
        is_change = is_limit | rows.says("event", "open", "close")
        is_house, table = is_broke | is_change, self._plan.table_in(rows)
        # A guest from the warm-up arrives as the period begins, with the chips that they hold.
        is_placing = (step == ARRIVE) & (self._came[visit] < 0)
        has_amount = is_purchase | is_cash_out | (is_placing & (amount > 0))
        rows.require(
            never(~((step >= 0) | is_house | is_purchase), "there is no such event"),
            never(is_stranger & ~is_house, "no visit has this player"),
            never(~is_limit & (np.sign(amount) != has_amount), "amount_cents does not fit it"),
        )
        # An event names the table of the visit's latest sitting, if it names one.
        names_one = ~is_house & (step != ARRIVE) & (step != QUEUE)
        due = np.where(is_change, table.clip(0), NONE)
        due[names_one] = Accounts(visit[names_one]).before(self._table, table[names_one])
        due = np.where(step == SIT, table.clip(0), due)
        self._add_steps(rows.only(step >= 0), visit[step >= 0], step[step >= 0], table[step >= 0])
        rows.require(never(table != due, "it names the wrong table"))
        np.add.at(self.bought, visit[is_purchase], amount[is_purchase])
        self.chips_held[visit[is_placing]] = amount[is_placing]
        self.cashed[visit[is_cash_out]] = amount[is_cash_out]
        np.minimum.at(self.house_broke_at, day[is_broke], time[is_broke])
        np.maximum.at(self.last_left, day[step == LEAVE], time[step == LEAVE])
        if is_change.any():
            self.pit_changes.append(rows.only(is_change))

    def _add_steps(self, rows: Rows, visit: Ints, step: Ints, table: Ints) -> None:
        accounts, time, sits = Accounts(visit), rows["time_ms"], step == SIT
        last_step, last_time = accounts.before(self._step, step), accounts.before(self._time, time)
        is_pause = (step != STAND) & (step != CASH_OUT) & ~np.isin(last_step, [QUEUE, BREAK, NONE])
        rows.require(
            never(step == last_step, "the visit has this event twice"),
            never(~MAY_FOLLOW[step, last_step], "the events do not show the step before this one"),
            never(is_pause & (time != last_time), "it does not come at once after their last step"),
            never(sits & (time > self.house_broke_at[rows["day"]]), "the floor had closed"),
        )
        self._arrived[visit[step == ARRIVE]] = time[step == ARRIVE]
        self._ended[visit[step == LEAVE]] = time[step == LEAVE]
        gives_up = (last_step == QUEUE) & ~sits
        self._gave_up[visit[gives_up]] = (time - last_time)[gives_up]
        np.add.at(self._waited, visit[sits], (time - last_time)[sits])
        np.add.at(self._on_breaks, visit[step == RETURN], (time - last_time)[step == RETURN])
        number, stands = accounts.post(self._sittings, sits.astype(np.int64)), step == STAND
        columns = visit, rows["day"], self.group[visit], table, last_time, time
        self.sittings.add(number[stands], np.array(columns)[:, stands])
        np.maximum.at(self.last_stood, (rows["day"][stands], table[stands]), time[stands])

    def _check_times(self, rows: Rows) -> None:
        visit, _ = self.find(rows)
        gave_up, sittings = self._gave_up[visit] != NONE, self._sittings[visit]
        # Who gives up with chips in hand then sees a cashier, and no event parts the two waits.
        most = self._waited[visit] + self._gave_up[visit].clip(0)
        least = np.where(gave_up & (self.cashed[visit] > 0), most - rows["cashier_ms"], most)
        arrived = self._arrived[visit]
        is_placed = (rows["arrived_ms"] < 0) & (arrived == 0)
        arrived_ms = np.where(is_placed, rows["arrived_ms"], arrived)
        is_elsewhere = self._plan.table_in(rows) != self._table[visit]
        is_late = arrived + rows["waited_ms"] > self.house_broke_at[rows["day"]]
        rows.require(
            never(self._listed[visit] > 1, "two visits have this player"),
            rows.equal("arrived_ms", arrived_ms, "the events give"),
            rows.equal("left_ms", self._ended[visit], "the events give"),
            never(
                is_elsewhere | (rows["sittings"] != sittings),
                "the events do not show them sit down and stand up at their table",
            ),
            rows.equal("waited_ms", rows["waited_ms"].clip(least, most), "the events give"),
            rows.equal("break_ms", self._on_breaks[visit], "the events give"),
            never(
                gave_up & ~rows.says("reason", "no_seat") & (not self._plan.limits_change),
                "they queued in vain, so the reason is no_seat",
            ),
            never(is_late, "the floor had closed"),
        )

    def seat_of(self, rows: Rows, visit: Ints, time: Ints) -> tuple[Ints, Check]:
        """Return each row's sitting at that time, and the check that it is at the row's table."""
        table, seats = self._plan.table_in(rows), self.sittings
        sitting = seats.at(visit, time)
        is_elsewhere = (table < 0) | (table != seats.table[sitting])
        is_elsewhere |= rows["time_ms"] > seats.stood[sitting]
        return sitting, never(is_elsewhere, "the player had no seat at this table then")

    def purchases(self, purpose: str) -> Iterator[Ints]:
        """Yield the buy-ins' days, times, sittings and amounts, in blocks, as there may be many."""
        counts = self._batch.scratch.zeros(self.visits)
        for rows in self._batch.read("events", purpose):
            rows = rows.only(rows.says("event", "sit", "buy_in"))
            visit, is_purchase = self.find(rows)[0], rows.says("event", "buy_in")
            number = Accounts(visit).post(counts, (~is_purchase).astype(np.int64))
            sitting = self.sittings.numbered(visit, number)
            columns = rows["day"], rows["time_ms"], sitting, rows["amount_cents"]
            yield np.array(columns)[:, is_purchase]
