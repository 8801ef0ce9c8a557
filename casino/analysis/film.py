"""A film of one logged replication: the floor at the end of evenly spaced instants."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

import numpy as np

from casino.analysis.estimates import Ints
from casino.analysis.pits import tables_used
from casino.analysis.rounds import Curve, Day
from casino.reading.values import DAY_MS, HOUR_MS
from casino.scenario.pit_model import Pit
from casino.store.tables import Block, select

# Each divides the next, so that frames can be dropped and the rest still fall on round times.
STEPS_S = (1, 5, 10, 30, 60, 300, 600, 1800, 3600, 7200, 21_600, 43_200)
MOST_FRAMES, MOST_CELLS = 2100, 4_000_000  # a week has 2,016 steps of five minutes
MOST_ALONE = 60  # on a floor with more tables and machines than this, machines go in banks
MOST_IN_A_PIT = 24  # tables or banks
BANK_SIZES = (5, 10, 20, 25, 50)
MOST_GROUPS = 8  # any further ones are counted with the last of these
MOST_WINS, WAGERS_A_WIN = 150, 40


class Station(NamedTuple):
    """What is drawn as one thing: a table, a machine, or a bank of them."""

    pit: Pit
    labels: Sequence[str]


class LargeWin(NamedTuple):
    time_ms: int
    station: int
    group: int
    cents: int  # the player's gain


class TableChange(NamedTuple):
    label: str
    time_ms: int
    tables: int  # 1 as it opens, and -1 as it closes


@dataclass(frozen=True)
class Film:
    """The last axis of each array is the frame. Frame `n` is `n` steps after the opening."""

    step_ms: int
    ended_ms: int
    stations: list[Station]
    seated: Ints  # by station and group
    open_tables: Ints  # by station
    min_bets: Ints  # by pit
    waiting: Ints  # by group
    turned_away: Ints  # so far
    house: Ints  # its win so far
    house_curve: Curve  # the same, with the highs and lows that fall between frames
    wins: list[LargeWin]

    def __len__(self) -> int:
        return len(self.house)

    def coarser(self) -> Film:
        """Return the film at the next longer step. Its last frame still shows the end."""
        step_ms = next(step for step in _steps_ms() if step > self.step_ms)
        stride = step_ms // self.step_ms
        kept = np.minimum(np.arange(0, len(self) + stride - 1, stride), len(self) - 1)
        arrays = {k: v[..., kept] for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, step_ms=step_ms, **arrays)  # type: ignore[arg-type]


def _steps_ms() -> Iterator[int]:
    yield from (seconds * 1000 for seconds in STEPS_S)
    yield from (DAY_MS << doublings for doublings in count())


def stations_of(day: Day) -> list[Station]:
    used = tables_used(day.run, day.case, replication=day.replication)
    is_large = sum(pit.most_tables for pit in day.case.pits) > MOST_ALONE
    stations = []
    for pit in day.case.pits:
        labels, size = used[pit.name], 1
        if is_large and (pit.game.style.machine or len(labels) > MOST_IN_A_PIT):
            sizes = (size * 10**zeros for zeros in count() for size in BANK_SIZES)
            size = next(size for size in sizes if 2 * len(labels) <= size * MOST_IN_A_PIT)
        stations += [Station(pit, labels[at : at + size]) for at in range(0, len(labels), size)]
    return stations


def film_of(day: Day) -> Film:
    return _Camera(day).film()


class _Camera:
    """Each count is the running sum of its changes. A change goes in the first frame to see it."""

    def __init__(self, day: Day) -> None:
        self._day, self._case, self._stations = day, day.case, stations_of(day)
        self._station_of = {
            label: at for at, station in enumerate(self._stations) for label in station.labels
        }
        self._groups = min(len(day.case.groups), MOST_GROUPS)
        most = min(MOST_FRAMES, MOST_CELLS // (len(self._stations) * self._groups + 1) + 2)
        self._step_ms = next(step for step in _steps_ms() if day.ended_ms <= step * (most - 1))
        self._count = int(self._frame(day.ended_ms)) + 1
        self._group_of = np.minimum(day.group_of, MOST_GROUPS - 1)
        self._waited_ms = np.zeros_like(self._group_of)

    def _frame(self, time_ms: Ints | int) -> Ints:
        return -np.floor_divide(-time_ms, self._step_ms)

    def _changes(self, *shape: int) -> Ints:
        return np.zeros((*shape, self._count), np.int64)

    def _stations_in(self, block: Block) -> Ints:
        return block["table"].map(lambda label: self._station_of.get(label, -1))

    def film(self) -> Film:
        turned_away = self._read_visits()
        seated, queue = self._changes(len(self._stations), self._groups), _Queue(self._waited_ms)
        waiting, house_events = self._changes(self._groups), []

        def count_waits(players: Ints, began_ms: Ints, ended_ms: Ints) -> None:
            groups = self._group_of[players]
            np.add.at(waiting, (groups, self._frame(began_ms)), 1)
            np.add.at(waiting, (groups, self._frame(ended_ms)), -1)

        for block in self._day.scan("events", "time_ms player table event amount_cents"):
            for event, change in (("sit", 1), ("stand", -1)):
                rows = select(block, block["event"].among([event]))
                groups, frames = self._group_of[rows["player"]], self._frame(rows["time_ms"])
                np.add.at(seated, (self._stations_in(rows), groups, frames), change)
            count_waits(*queue.served(block))
            house_events.append(select(block, block["player"] < 0))
        count_waits(*queue.given_up())
        open_tables, min_bets = self._tables_and_minimums(house_events)
        house, wins = self._read_wagers()
        return Film(
            step_ms=self._step_ms,
            ended_ms=self._day.ended_ms,
            stations=self._stations,
            seated=seated.cumsum(axis=-1, out=seated),
            open_tables=open_tables,
            min_bets=min_bets,
            waiting=waiting.cumsum(axis=-1),
            turned_away=turned_away,
            house=house,
            house_curve=self._day.house_by_time,
            wins=wins,
        )

    def _read_visits(self) -> Ints:
        """Note each player's wait, and return the turn-aways so far at each frame."""
        turned_away = self._changes()
        for block in self._day.scan("players", "player arrived_ms waited_ms left_ms reason"):
            self._waited_ms[block["player"]] = block["waited_ms"]
            # As in every figure about whole visits, those begun in the warm-up do not count.
            is_turned_away = block["reason"].among(["no_seat"]) & (block["arrived_ms"] >= 0)
            left_ms = block["left_ms"][is_turned_away]
            np.add.at(turned_away, self._frame(left_ms), 1)
        return turned_away.cumsum()

    def _tables_and_minimums(self, house_events: list[Block]) -> tuple[Ints, Ints]:
        pits = {pit.name: at for at, pit in enumerate(self._case.pits)}
        changes, min_bets = [], self._changes(len(pits))
        for pit, row in zip(self._case.pits, min_bets, strict=True):
            row[:] = pit.min_bets.at(0)
            changes += [TableChange(label, 0, 1) for label in pit.labels[: pit.counts.at(0)]]
        times_ms = np.arange(self._count) * self._step_ms
        # A pit is in a shift when an odd number of its openings and closings have passed.
        passed = [np.ravel(pit.shifts).searchsorted(times_ms, "right") for pit, _ in self._stations]
        is_open = np.reshape(passed, (len(self._stations), self._count)) % 2 == 1
        for block in house_events:
            for row, frame in enumerate(self._frame(block["time_ms"]).tolist()):
                event, table = block["event"].at(row), block["table"].at(row)
                if event == "house_broke":
                    is_open[:, frame:] = False
                elif event == "min_bet":
                    pit_number = pits[self._case.tables[table].name]
                    min_bets[pit_number, frame:] = block["amount_cents"][row]
                elif event in ("open", "close") and table in self._station_of:
                    time_ms = int(block["time_ms"][row])
                    changes.append(TableChange(table, time_ms, 1 if event == "open" else -1))
        return self._staffed(changes) * is_open, min_bets

    def _staffed(self, changes: list[TableChange]) -> Ints:
        """Return the number of staffed tables, by station and frame."""
        closings, left_open = self._closings(changes), Counter[str]()
        for change in changes:
            left_open[change.label] += change.tables
        last = [TableChange(label, ms, -left_open[label]) for label, ms in closings.items()]
        staffed = self._changes(len(self._stations))
        for label, time_ms, tables in (*changes, *last):
            frame = self._frame(min(time_ms, closings.get(label, time_ms)))
            if frame < self._count:
                staffed[self._station_of[label], frame] += tables
        return staffed.cumsum(axis=-1)

    def _closings(self, changes: list[TableChange]) -> dict[str, int]:
        """Return when each table that has no closing time closed for good.

        No event tells of that. It is the end of the table's last row in `hours`, from which all
        the other views of its open time come.
        """
        openings = {
            label: [pit.shifts[-1].opens_ms]
            for pit, labels in self._stations
            if pit.is_open_ended
            for label in labels
        }
        if not openings:
            return {}
        for change in changes:
            if change.tables > 0 and change.label in openings:
                openings[change.label].append(change.time_ms)
        closings = dict.fromkeys(openings, 0)
        for block in self._day.scan("hours", "table hour open_ms"):
            tables = block["table"]
            for row in dict(zip(tables.codes.tolist(), count())).values():  # each table's last
                if (label := tables.at(row)) in openings:
                    hour_ms = int(block["hour"][row]) * HOUR_MS
                    opened = [ms for ms in openings[label] if ms < hour_ms + HOUR_MS]
                    closings[label] = max([hour_ms, *opened]) + int(block["open_ms"][row])
        return closings

    def _read_wagers(self) -> tuple[Ints, list[LargeWin]]:
        house, most = self._changes(), min(MOST_WINS, self._day.wagers // WAGERS_A_WIN + 1)
        largest = np.zeros((len(LargeWin._fields), 0), np.int64)
        for block in self._day.scan("wagers", "time_ms table player stake_cents payout_cents"):
            gains = block["payout_cents"] - block["stake_cents"]
            np.add.at(house, self._frame(block["time_ms"]), -gains)
            is_large = gains > (largest[-1, -1] if largest.shape[1] == most else 0)
            rows = select(block, is_large)
            found = rows["time_ms"], self._stations_in(rows), self._group_of[rows["player"]]
            largest = np.hstack([largest, [*found, gains[is_large]]])
            largest = largest[:, np.argsort(-largest[-1], kind="stable")[:most]]
        return house.cumsum(), sorted(LargeWin(*win) for win in largest.T.tolist())


class _Queue:
    """The players who are waiting, for pairing each `queue` event with the end of that wait."""

    def __init__(self, waited_ms: Ints) -> None:
        self._unseen_ms = waited_ms.copy()  # by player: the waiting that is not yet paired
        self._since_ms = np.full(len(waited_ms), -1)  # -1 for those who are not waiting

    def served(self, block: Block) -> tuple[Ints, Ints, Ints]:
        """Return the player, start and end of each wait that ended with a seat in this block."""
        queues = block["event"].among(["queue"])
        rows = np.flatnonzero(block["event"].among(["queue", "sit"]))
        rows = rows[block["player"][rows].argsort(kind="stable")]
        players, times_ms = block["player"][rows], block["time_ms"][rows]
        after = np.where(queues[rows], times_ms, -1)
        is_first, is_last = np.diff(players, prepend=-1) != 0, np.diff(players, append=-1) != 0
        before = np.where(is_first, self._since_ms[players], np.roll(after, 1))
        self._since_ms[players[is_last]] = after[is_last]
        had_waited = before >= 0
        players, began_ms, ended_ms = players[had_waited], before[had_waited], times_ms[had_waited]
        np.subtract.at(self._unseen_ms, players, ended_ms - began_ms)
        return players, began_ms, ended_ms

    def given_up(self) -> tuple[Ints, Ints, Ints]:
        """Return the waits given up. No event ends one, so it is the rest of a visit's waiting."""
        players = np.flatnonzero(self._since_ms >= 0)
        began_ms = self._since_ms[players]
        return players, began_ms, began_ms + self._unseen_ms[players]
