"""The process that spins all the one-seat tables of one pace."""

from __future__ import annotations

from collections import deque
from itertools import islice

import simpy

from casino.engines.floor.clock import Alarm
from casino.engines.floor.ledger import Ledger, Process
from casino.engines.floor.player import Player


class MachineBank:
    """Spins of one length end in the order in which they began, so a plain queue holds them.

    A spin that ends before SimPy's next event is settled without an event of its own. The order of
    postings is the same, at a fraction of the cost.
    """

    def __init__(self, env: simpy.Environment, ledger: Ledger, pace_ms: int) -> None:
        self._env, self._ledger, self._pace_ms = env, ledger, pace_ms
        self._spins: deque[Player] = deque()  # by the time at which they end
        self._done: dict[Player, Alarm] = {}
        self._wanted = env.event()
        env.process(self._spin())

    def play(self, player: Player) -> simpy.Event:
        """Rounds, until the player stops or needs chips."""
        now, done = int(self._env.now), Alarm(self._env)
        if not player.bet(now):
            return done.ring_at(now)
        player.due_ms, self._done[player] = now + self._pace_ms, done
        self._spins.append(player)
        if not self._wanted.triggered:
            self._wanted.succeed()
        return done

    def call_off_new_bets(self) -> None:
        """The floor has closed in this very instant, so the bets just placed are not taken."""
        now = int(self._env.now)
        while self._spins and self._spins[-1].due_ms == now + self._pace_ms:
            self._done.pop(self._spins.pop()).ring_at(now)

    def _spin(self) -> Process:
        env, spins, pace_ms, settle = self._env, self._spins, self._pace_ms, self._ledger.settle
        alarm, next_event_ms, now = Alarm(env), env.peek, -1
        while True:
            if not spins:
                self._wanted = env.event()
                yield self._wanted
                continue
            player = spins[0]
            if player.due_ms != now:
                now = player.due_ms
                if now >= next_event_ms():
                    yield alarm.set(now - int(env.now))
                    continue
            spins.popleft()
            if not (drawn := player.drawn):
                drawn += islice(player.draws, player.draws_at_once)
                drawn.reverse()
            settle(player, now, player.earlier_rounds + player.rounds + 1, drawn.pop())
            if player.bet(now):
                player.due_ms = now + pace_ms
                spins.append(player)
            else:
                self._done.pop(player).ring_at(now)
