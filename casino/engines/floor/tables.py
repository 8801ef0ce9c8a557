"""Tables in play: a one-seat machine that its player works, and a shared table with a dealer."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import count

import simpy
from simpy.events import NORMAL

from casino.core.streams import Key, Stream
from casino.engines import books
from casino.engines.books import CLOSES, ROUNDS
from casino.engines.floor.clock import BETTING, Alarm
from casino.engines.floor.ledger import Ledger, Process
from casino.engines.floor.player import Player
from casino.scenario.model import Pit

Rounds = Iterator[tuple[int, str]]


class Table:
    """A table with one seat."""

    book: list[int]

    def __init__(
        self,
        env: simpy.Environment,
        ledger: Ledger,
        pit: Pit,
        number: int,
        stream: tuple[Key, int, int],
    ) -> None:
        self.env, self.ledger, self.pit, self.number, self._stream = (
            env,
            ledger,
            pit,
            number,
            stream,
        )
        self.seats: dict[Player, tuple[int, Rounds]] = {}
        self.rounds_played = 0

    @cached_property
    def rounds(self) -> Rounds:
        return self.pit.game.rounds(Stream(*self._stream))

    def seat(self, player: Player) -> None:
        now, game = int(self.env.now), self.pit.game
        taken = {seat for seat, _ in self.seats.values()}
        rounds = self.rounds if game.style.shared else game.rounds(player.stream("draws"))
        self.seats[player] = next(seat for seat in count() if seat not in taken), rounds
        player.sit(self.pit, self.number, self.book, now, self.book[CLOSES])
        books.sit(self.book, now)

    def unseat(self, player: Player) -> None:
        del self.seats[player]
        books.stand(player.book, int(self.env.now))

    def play(self, player: Player) -> Process:
        """Rounds, until the player stops or needs chips."""
        now, pace, book = int(self.env.now), self.pit.pace_ms(1), player.book
        alarm, schedule, settle = Alarm(self.env), self.env.schedule, self.ledger.settle
        rounds, can_go_broke = self.seats[player][1], self.ledger.can_go_broke
        while True:
            if can_go_broke:
                yield alarm.set(0, BETTING)
            if not (player.plays_on(now) and player.bet()):
                return
            alarm.callbacks = []  # `Alarm.set`, written out: this is the floor's busiest loop
            schedule(alarm, NORMAL, pace)
            yield alarm
            now += pace
            self.rounds_played += 1
            book[ROUNDS] += 1
            result, outcome = next(rounds)
            settle(player, now, self.rounds_played, result, outcome)


class SharedTable(Table):
    """Its own process closes betting, draws once, and settles in seat order."""

    def __init__(
        self,
        env: simpy.Environment,
        ledger: Ledger,
        pit: Pit,
        number: int,
        stream: tuple[Key, int, int],
    ) -> None:
        super().__init__(env, ledger, pit, number, stream)
        self._playing: dict[Player, simpy.Event] = {}
        self._in_seat_order: list[Player] = []
        self._wanted = env.event()
        env.process(self._deal())

    def play(self, player: Player) -> Process:
        self._playing[player] = done = self.env.event()
        self._sort()
        if not self._wanted.triggered:
            self._wanted.succeed()
        yield done

    def _sort(self) -> None:
        self._in_seat_order = sorted(self._playing, key=lambda player: self.seats[player][0])

    def _release(self, player: Player) -> None:
        self._playing.pop(player).succeed()
        self._in_seat_order = [other for other in self._in_seat_order if other is not player]

    def _deal(self) -> Process:
        alarm, paces = Alarm(self.env), {0: 0}
        while True:
            if not self._playing:
                self._wanted = self.env.event()
                yield self._wanted
            yield alarm.set(0, BETTING)
            now = int(self.env.now)
            for player in self._in_seat_order:
                if not (player.plays_on(now) and player.bet()):
                    self._release(player)
            if betting := self._in_seat_order:
                if (taken := len(self.seats)) not in paces:
                    paces[taken] = self.pit.pace_ms(taken)
                yield alarm.set(paces[taken])
                self._settle(betting, now + paces[taken])

    def _settle(self, betting: list[Player], now: int) -> None:
        self.rounds_played += 1
        betting[0].book[ROUNDS] += 1
        settle, shared = self.ledger.settle, self.pit.game.style.shared and next(self.rounds)
        for player in betting:
            result, outcome = shared or next(self.seats[player][1])
            settle(player, now, self.rounds_played, result, outcome)
            if not player.plays_on(now):
                self._release(player)
