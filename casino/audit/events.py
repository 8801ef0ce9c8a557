"""Checks `events` against `players`, and keeps what the wagers need to know of each visit."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from casino.audit.floor_plan import FloorPlan
from casino.audit.rows import Batch, Check, Flags, Ints, Rows, never
from casino.audit.sums import RowAbove
from casino.core.money import UNLIMITED

# A visit has each of these once at most.
STEPS = {"arrive": 0, "queue": 1, "sit": 2, "stand": 3, "cash_out": 4, "leave": 5}
ARRIVE, QUEUE, SIT, STAND, CASH_OUT, LEAVE = STEPS.values()
NEVER = -1
PLAYER_BITS = 40


def _keys(rows: Rows) -> Ints:
    return rows["day"] << PLAYER_BITS | rows["player"]


def runs_backward(rows: Rows, above: RowAbove) -> Check:
    same_day, time = above("day", rows["day"]) == rows["day"], rows["time_ms"]
    return never((time < 0) | (same_day & (above("time", time) > time)), "time runs backward")


class Events:
    """Arrays are by visit, unless they say otherwise."""

    def __init__(self, plan: FloorPlan, batch: Batch) -> None:
        self._plan, self._batch = plan, batch
        self._keys, self.start, self.group, self.table = self._read_players()
        self.has_layout = plan.has_layout(self.group, self.table)
        self.times = np.full((len(STEPS), len(self._keys)), NEVER)  # by step and visit
        self.bought, self.cashed = np.zeros((2, len(self._keys)), np.int64)
        self.house_broke_at = np.full(batch.days, UNLIMITED)  # by day
        above = RowAbove()
        for rows in batch.read("events"):
            rows.require(runs_backward(rows, above))
            self._add(rows)
        for rows in batch.read("players", "times"):
            self._check_times(rows)

    def _read_players(self) -> Ints:
        plan = self._plan
        blocks = [np.array([[UNLIMITED], [0], [-1], [-1]])]  # no search goes past it
        for rows in self._batch.read("players", "names"):
            group, table = (
                rows.numbered("group", plan.groups),
                rows.numbered("table", plan.tables),
            )
            blocks.append(np.array([_keys(rows), rows["start_cents"], group, table]))
        columns = np.hstack(blocks)
        blocks.clear()
        return columns[:, columns[0].argsort()]

    def find(self, rows: Rows) -> tuple[Ints, Flags]:
        """Each row's visit, and the rows that have none."""
        keys = _keys(rows)
        visit = self._keys.searchsorted(keys).clip(0, len(self._keys) - 1)
        return visit, self._keys[visit] != keys

    def _add(self, rows: Rows) -> None:
        (visit, is_stranger), step = self.find(rows), rows.numbered("event", STEPS)
        day, time, amount = rows["day"], rows["time_ms"], rows["amount_cents"]
        is_house, is_purchase = rows.says("event", "house_broke"), rows.says("event", "buy_in")
        is_step, is_cash_out = step >= 0, step == CASH_OUT
        is_repeat = np.ones(len(rows), bool)
        is_repeat[np.unique(visit * (len(STEPS) + 1) + step, return_index=True)[1]] = False
        is_repeat |= self.times[step, visit] != NEVER
        table = np.where((step == ARRIVE) | (step == QUEUE) | is_house, -1, self.table[visit])
        rows.require(
            never(~(is_step | is_house | is_purchase), "there is no such event"),
            never(is_stranger & ~is_house, "no visit has this player"),
            never(is_step & is_repeat, "the visit has this event twice"),
            never(rows.numbered("table", self._plan.tables) != table, "it names the wrong table"),
            never(np.sign(amount) != (is_purchase | is_cash_out), "amount_cents does not fit it"),
        )
        self.times[step[is_step], visit[is_step]] = time[is_step]
        np.add.at(self.bought, visit[is_purchase], amount[is_purchase])
        self.cashed[visit[is_cash_out]] = amount[is_cash_out]
        np.minimum.at(self.house_broke_at, day[is_house], time[is_house])

    def _check_times(self, rows: Rows) -> None:
        visit, _ = self.find(rows)
        arrived, queued, sat, stood, cashed_out, left = self.times[:, visit]
        has_seat = self.table[visit] >= 0
        waited = np.where(has_seat, sat, left) - arrived
        gave_up = (queued != NEVER) & ~has_seat
        rows.require(
            never(self._keys[visit + 1] == self._keys[visit], "two visits have this player"),
            rows.equal("arrived_ms", arrived, "the events give"),
            rows.equal("left_ms", left, "the events give"),
            never(
                ((sat != NEVER) != has_seat) | ((stood != NEVER) != has_seat) | (sat > stood),
                "the events do not show them sit down and stand up at their table",
            ),
            rows.equal("waited_ms", waited, "the events give"),
            never(
                has_seat & (left != np.where(cashed_out == NEVER, stood, cashed_out)),
                "they did not leave on standing up or cashing out",
            ),
            never(
                gave_up & ~rows.says("reason", "no_seat"),
                "they queued in vain, so the reason is no_seat",
            ),
            never(arrived + waited > self.house_broke_at[rows["day"]], "the floor had closed"),
        )

    def day_of(self, visit: int) -> int:
        return int(self._keys[visit]) >> PLAYER_BITS

    def seats(self) -> tuple[Ints, Ints, Ints, Ints]:
        """The day, the table and the times of sitting and standing, of those who had a seat."""
        seated = self.table >= 0
        day = self._keys[seated] >> PLAYER_BITS
        return day, self.table[seated], self.times[SIT, seated], self.times[STAND, seated]

    def last_stood(self) -> Ints:
        """By day and table: when its last player stood up, or 0."""
        day, table, _, stood = self.seats()
        last = np.zeros((self._batch.days, len(self._plan.tables)), np.int64)
        np.maximum.at(last, (day, table), stood)
        return last

    def purchases(self, purpose: str) -> Iterator[Ints]:
        """Blocks of the buy-ins' days, times, visits and amounts. They may be as many as wagers."""
        for rows in self._batch.read("events", purpose):
            columns = rows["day"], rows["time_ms"], self.find(rows)[0], rows["amount_cents"]
            yield np.array(columns)[:, rows.says("event", "buy_in")]
