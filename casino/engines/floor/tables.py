"""Tables in play: their seats, and the process that deals a shared table."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import count

import simpy

from casino.core.streams import FIRST_BLOCK, Stream, StreamKey
from casino.engines import books
from casino.engines.books import CLOSES, ROUNDS
from casino.engines.floor.clock import BETTING, Alarm
from casino.engines.floor.ledger import Ledger, Process
from casino.engines.floor.player import Player
from casino.games.counting.pay_table import PayTable
from casino.scenario.model import Pit

Rounds = Iterator[tuple[int, str]]


class Table:
    book: list[int]

    def __init__(
        self, env: simpy.Environment, pit: Pit, number: int, stream: tuple[StreamKey, int, int]
    ) -> None:
        self.env, self.pit, self.number, self._stream = env, pit, number, stream
        self.seats: dict[Player, int] = {}
        self.rounds_played = 0
        self._drawn: list[tuple[int, str]] = []

    @cached_property
    def rounds(self) -> Rounds:
        return self.pit.game.rounds(Stream(*self._stream))

    def seat(self, player: Player) -> None:
        now, game, taken = int(self.env.now), self.pit.game, set(self.seats.values())
        self.seats[player] = next(seat for seat in count() if seat not in taken)
        player.sit(self.pit, self.number, self.book, now, self.book[CLOSES])
        if game.style.shared:  # what one player leaves unplayed goes to the next
            player.draws, player.drawn = self.rounds, self._drawn
        else:
            player.draws, player.drawn = game.rounds(player.stream("draws")), []
        # A stream is spread over much memory, so visit it seldom. Reels cost too much to waste.
        player.draws_at_once = FIRST_BLOCK if isinstance(game, PayTable) else 1
        player.earlier_rounds = self.rounds_played
        books.sit(self.book, now)

    def write_up(self, player: Player) -> None:
        """Due when a player stands, and before an hour's figures are read."""
        wagers = player.write_up()
        if self.pit.seats == 1:  # it has no dealer to count the rounds
            player.book[ROUNDS] += wagers
            self.rounds_played += wagers

    def unseat(self, player: Player) -> None:
        self.write_up(player)
        del self.seats[player]
        books.stand(player.book, int(self.env.now))


class Dealer:
    """The process of a shared table. It closes betting, draws once, and settles in seat order."""

    def __init__(self, env: simpy.Environment, ledger: Ledger, table: Table) -> None:
        self._env, self._ledger, self._table = env, ledger, table
        self._playing: dict[Player, simpy.Event] = {}
        self._in_seat_order: list[Player] = []  # replaced, never changed, so loops over it are safe
        self._wanted = env.event()
        env.process(self._deal())

    def play(self, player: Player) -> simpy.Event:
        """Rounds, until the player stops or needs chips."""
        self._playing[player] = done = self._env.event()
        self._in_seat_order = sorted(self._playing, key=self._table.seats.__getitem__)
        if not self._wanted.triggered:
            self._wanted.succeed()
        return done

    def _release(self, player: Player) -> None:
        self._playing.pop(player).succeed()
        self._in_seat_order = [other for other in self._in_seat_order if other is not player]

    def _deal(self) -> Process:
        env, table, settle = self._env, self._table, self._ledger.settle
        alarm, paces, is_shared = Alarm(env), {0: 0}, table.pit.game.style.shared
        while True:
            if not self._playing:
                self._wanted = env.event()
                yield self._wanted
            now = int(env.now)
            if env.peek() == now:  # let all else in this instant happen first
                yield alarm.set(0, BETTING)
            for player in self._in_seat_order:
                if not player.bet(now):
                    self._release(player)
            if not (betting := self._in_seat_order):
                continue
            if (taken := len(table.seats)) not in paces:
                paces[taken] = table.pit.pace_ms(taken)
            yield alarm.set(paces[taken])
            now += paces[taken]
            number = table.rounds_played = table.rounds_played + 1
            betting[0].book[ROUNDS] += 1
            for_all = is_shared and next(table.rounds)
            for player in betting:
                settle(player, now, number, for_all or next(player.draws))
                if not player.plays_on(now):
                    self._release(player)
