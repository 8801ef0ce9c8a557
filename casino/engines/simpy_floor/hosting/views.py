"""What a behaviour sees of its player, and what it gets back from a round."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from casino.engines.simpy_floor.hosting.faults import duration_ms
from casino.engines.simpy_floor.hosting.host import Host
from casino.floor.state import Player
from casino.floor.warm_up import clock_ms


class Wager(NamedTuple):
    """One settled bet, as the log has it."""

    bet: str
    stake_cents: int
    payout_cents: int  # all that was handed back, stake included


class Result(NamedTuple):
    """The result of one round. It may settle no bet, as when it is sat out, or a bet lasts."""

    net_cents: int  # the player's gain, with any jackpot
    outcome: str  # as in the log; empty if nothing was drawn for the player to see
    wagers: tuple[Wager, ...]


class Move(NamedTuple):
    table: str


class Break(NamedTuple):
    ms: int


class PlayerView:
    """The argument of a behaviour. Nothing on it can be set."""

    __slots__ = ("_host", "_new_random", "_note_move", "_player", "_random")

    def __init__(
        self,
        host: Host,
        player: Player,
        new_random: Callable[[], np.random.Generator],
        note_move: Callable[[Move | Break], None],
    ) -> None:
        self._host, self._player = host, player
        self._new_random, self._note_move = new_random, note_move
        self._random: np.random.Generator | None = None

    @property
    def balance_cents(self) -> int:
        """Return all that the player has, any bets on the layout included."""
        return self._player.balance

    @property
    def start_cents(self) -> int:
        return self._player.plan.bankroll

    @property
    def rounds(self) -> int:
        """Return the rounds of this visit so far, also those that were sat out."""
        return self._player.route.early_rounds + self._player.account.rounds

    @property
    def time_ms(self) -> int:
        """Return the time since the period began. It is negative during a warm-up."""
        return clock_ms(self._host.floor)

    @property
    def table(self) -> str:
        """Return the name of the player's entry under `tables`, as `move` takes it."""
        return self._host.pit_names[self._player.sitting.table.pit.number]

    @property
    def random(self) -> np.random.Generator:
        """Return this visit's own generator. The seed fixes it, and it moves no other draw."""
        self._random = self._random or self._new_random()
        return self._random

    @property
    def shared(self) -> dict[Any, Any]:
        """Return the same dict as `floor.shared`. It is empty as each replication begins."""
        return self._host.shared

    def move(self, table: str) -> Move:
        """Yield this to stand up and look for a seat there."""
        move = Move(table)
        self._note_move(move)
        return move

    def wait(self, duration: str) -> Break:
        """Yield this to give up the seat for a time such as "10min", and then look for another."""
        pause = Break(duration_ms(duration))
        self._note_move(pause)
        return pause

    def record(self, name: str, value: float) -> None:
        """Write a row for `results.records()`, with this player's number."""
        self._host.record(name, value, self._player.number)
