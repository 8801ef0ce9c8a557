"""Seats, opening hours and queues."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Callable, Generator
from fractions import Fraction
from typing import Any

import simpy
from simpy.resources.container import ContainerGet

from casino.core.money import UNLIMITED
from casino.core.streams import word_limits
from casino.engines.books import CLOSES
from casino.engines.floor.clock import REVIEW, Alarm
from casino.engines.floor.ledger import Process
from casino.engines.floor.player import Player
from casino.engines.floor.tables import Table
from casino.scenario.model import Pit, Shift


class Seating:
    """The seats of one pit, as one stock with one queue."""

    def __init__(
        self,
        env: simpy.Environment,
        pit: Pit,
        tables: list[Table],
        open_book: Callable[[Table, Shift], None],
    ) -> None:
        self._env, self._pit, self.tables, self._open_book = env, pit, tables, open_book
        # A `Resource` would search all of its users each time that one leaves.
        self.free_seats = simpy.Container(env, init=pit.count * pit.seats)
        self.changed = env.event()  # it opens or closes
        self._closes_ms = 0
        self.last_closes_ms = pit.shifts[-1].closes_ms if tables else 0
        self._emptiest_first = [(0, table.number) for table in tables]  # seats taken, table
        env.process(self._keep_hours())

    @property
    def is_open(self) -> bool:
        return self._env.now < self._closes_ms

    @property
    def has_free_seat(self) -> bool:
        return self.is_open and self.free_seats.level > len(self.free_seats.get_queue)

    def _keep_hours(self) -> Process:
        for shift in self._pit.shifts:
            if shift.opens_ms > self._env.now:
                yield self._env.timeout(shift.opens_ms - self._env.now)
            if shift.opens_ms >= self.last_closes_ms:
                return
            for table in self.tables:
                self._open_book(table, shift)
            self._closes_ms = shift.closes_ms
            self._announce()
            if shift.closes_ms != UNLIMITED:
                yield self._env.timeout(shift.closes_ms - self._env.now)
                self._announce()

    def _announce(self) -> None:
        changed, self.changed = self.changed, self._env.event()
        changed.succeed()

    def close_for_good(self) -> None:
        now = int(self._env.now)
        for table in self.tables if self.is_open else ():
            table.book[CLOSES] = min(table.book[CLOSES], now)
            for player in table.seats:
                player.deadline_ms = now
        self._closes_ms = self.last_closes_ms = 0
        self._announce()

    def seat(self, player: Player) -> Table:
        """At the emptiest table, and of those the first."""
        taken, number = self._emptiest_first.pop(0)
        insort(self._emptiest_first, (taken + 1, number))
        table = self.tables[number - self.tables[0].number]
        table.seat(player)
        return table

    def unseat(self, player: Player, table: Table) -> None:
        taken = len(table.seats)
        del self._emptiest_first[bisect_left(self._emptiest_first, (taken, table.number))]
        insort(self._emptiest_first, (taken - 1, table.number))
        table.unseat(player)
        self.free_seats.put(1)


def find_seat(
    env: simpy.Environment,
    player: Player,
    wanted: dict[Seating, Fraction],
    when_queueing: Callable[[], None],
) -> Generator[simpy.Event, Any, Seating | None]:
    """Pick by weight among pits with a free seat, or else queue at all and take the first seat."""
    word = player.next_word()

    def by_weight(pits: list[Seating]) -> Seating:
        if len(pits) == 1:
            return pits[0]
        return pits[bisect_left(word_limits([wanted[pit] for pit in pits]).tolist(), word)]

    if free := [pit for pit in wanted if pit.has_free_seat]:
        pit = by_weight(free)
        if (request := pit.free_seats.get(1)).triggered:
            return pit
        requests = {pit: request}
    else:
        requests = {}
    patience: list[Alarm] | None = None
    while True:
        for pit in wanted:
            if pit.is_open and pit not in requests:
                requests[pit] = pit.free_seats.get(1)
            elif not pit.is_open and pit in requests:
                _withdraw(requests.pop(pit))
        # A seat and a timeout can come in one instant, so ask the request, not the condition.
        granted = [pit for pit, request in requests.items() if request.triggered]
        last_closes_ms = max(pit.last_closes_ms for pit in wanted)
        gives_up = patience[0].processed if patience else player.patience_ms == 0
        if granted or gives_up or env.now >= last_closes_ms:
            found = by_weight(granted) if granted else None
            for pit, request in requests.items():
                if pit is not found:
                    _withdraw(request)
            return found
        if patience is None:
            when_queueing()
            # It rings late in its instant, so that a seat given up in that instant comes first.
            runs_out = env.now + player.patience_ms < last_closes_ms
            patience = [Alarm(env).set(player.patience_ms, REVIEW)] if runs_out else []
        yield env.any_of([*requests.values(), *(pit.changed for pit in wanted), *patience])


def _withdraw(request: ContainerGet) -> None:
    if request.triggered:
        request.resource.put(1)
    else:
        request.cancel()
