"""Runs a behaviour: asks it for a player's next bets, and tells it how each round went."""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping
from contextlib import suppress
from functools import partial
from itertools import starmap
from typing import Any

from casino.core.errors import RunError, UnexpectedMove, Where, quote, suggest
from casino.core.money import UNLIMITED
from casino.core.names import fold
from casino.core.streams import Stream, numpy_generator
from casino.engines.simpy_floor.hosting.betting import BetPlacer, whole_cents
from casino.engines.simpy_floor.hosting.faults import LOOPS, Mistake, paused_at, users_line
from casino.engines.simpy_floor.hosting.host import Host
from casino.engines.simpy_floor.hosting.standing_bets import StandingBets
from casino.engines.simpy_floor.hosting.views import Break, Move, PlayerView, Result, Wager
from casino.floor import rounds
from casino.floor.layouts import GameBet, Stack
from casino.floor.state import Player
from casino.floor.stopping import CHOSE, PLAYING
from casino.floor.warm_up import clock_ms
from casino.games.rounds import Spot
from casino.scenario.group_model import Entries

MOST_MOVES_AT_ONCE = 1000
MOST_IDLE_ROUNDS = 100_000  # in a row, where nothing else would end the visit
MOST_IDLE_BREAKS = 1000  # likewise
NOT_PLAYED = Result(0, "", ())


class Behaviour:
    """One player's behaviour. It is asked only when the player is about to bet."""

    def __init__(self, host: Host, player: Player, arguments: Mapping[str, object]) -> None:
        """Prepare to run it. The `arguments` are those that a process gave for this visit."""
        self._arguments = arguments
        self._host, self._floor, self._player = host, host.floor, player
        self._group, self._pits = host.case.groups[player.group.number], host.placers[player.group]
        self._generator: Generator[Any, Any, Any] | None = None
        self._resume: Callable[[Result | None], object] = self._start
        self._reply: Result | None = None
        # What it has asked for and has yet to play: a stake or bets, and where.
        self._request: int | Entries | None = None
        self._asked_at: BetPlacer | None = None
        self._picked: Entries = ()  # of the group's `bets`, until it is resolved
        self._names: list[str] = []  # of the bet on each of the player's stacks
        self._in_play: list[Stack] = []
        self._standing = StandingBets(host.floor, player)
        self._moves_made: list[tuple[Move | Break, Where | None, int]] = []  # not yet yielded
        self._balance = self._idle_rounds = self._idle_breaks = self._moves = self._moved_ms = 0

    def consult(self) -> None:
        player, placer = self._player, self._pits[self._player.sitting.table.pit.number]
        if placer is not self._asked_at:  # they are at another game now
            if self._request is not None:
                self._reply = NOT_PLAYED
            self._request, self._asked_at, self._picked, self._names = None, placer, (), []
        self._balance = player.balance
        try:
            if rounds.plays_on(self._floor, player) and player.sitting.leaving_for == PLAYING:
                if self._request is None:
                    self._ask(placer)
                if self._request is not None:
                    self._set_up(placer, self._request)
        except UnexpectedMove:
            raise
        except (Exception, SystemExit) as error:
            raise self._fault(error) from error

    def _ask(self, placer: BetPlacer) -> None:
        try:
            request = self._send()
        except StopIteration:
            self._stand_up()
            return
        if isinstance(request, int):  # the usual answer, so it is tried first
            self._request = whole_cents(request)
        elif isinstance(request, Move):
            self._move(str(request.table))
        elif isinstance(request, Break):
            self._take_break(request.ms)
        elif isinstance(request, Mapping):
            self._request = placer.entries(request)
        elif isinstance(request, Generator):
            raise Mistake("to hand over to another generator, write 'yield from'")
        elif request is None or isinstance(request, str | list | tuple | set):
            raise Mistake(
                "yield a stake in cents, a dict of bet: stake, {} to sit the round out, "
                f"player.wait(time) or player.move(table), not {request!r:.60}"
            )
        else:
            self._request = whole_cents(request)

    def _send(self) -> object:
        reply, self._reply = self._reply, None
        request = self._resume(reply)
        if self._moves_made:
            self._moves_made = [made for made in self._moves_made if made[0] is not request]
        return request

    def _start(self, reply: Result | None) -> object:
        host, player, code = self._host, self._player, self._group.behaviour
        assert code
        key = host.case.key(self._group.name, "behaviour")
        random = partial(numpy_generator, key, self._floor.replication, player.streams.index)
        view = PlayerView(host, player, random, self._note_move)
        own = {}
        for name, argument in code.random_arguments.items():
            key = host.case.key(self._group.name, f"argument {name}")
            own[name] = argument.draw(Stream(key, self._floor.replication, player.streams.index))
        own.update(self._arguments)
        self._generator = generator = host.call(partial(code.start, view, **own))
        self._resume = host.watch(generator.send, LOOPS)
        return self._resume(reply)

    def _note_move(self, move: Move | Break) -> None:
        self._moves_made.append((move, users_line(), clock_ms(self._floor)))

    def _stand_up(self) -> None:
        self._player.sitting.deadline_ms, self._player.sitting.cut_short = self._floor.now, CHOSE

    def _move(self, name: str) -> None:
        named = {fold(each.choice.pit.name): each.preference for each in self._pits.values()}
        if fold(name) not in map(fold, self._host.pit_names):
            raise Mistake(f"unknown table {quote(name)}; {suggest(name, self._host.pit_names)}")
        if not self._group.wanders:
            raise UnexpectedMove(self._group.name)
        if fold(name) not in named:
            raise Mistake(f"to move to {name}, the group needs 'at: {{{name}: {{}}}}'")
        self._player.sitting.moving_to = named[fold(name)]
        self._leave_seat()

    def _take_break(self, ms: int) -> None:
        if not self._group.wanders:  # so their table might not stay open for them
            raise UnexpectedMove(self._group.name)
        self._idle_breaks += 1
        never_closes = self._player.sitting.table.pit.last_closes_ms == UNLIMITED
        if never_closes and self._idle_breaks > MOST_IDLE_BREAKS:
            raise Mistake("it takes break after break, and nothing would end its visit")
        self._player.route.break_ms = ms
        self._leave_seat()

    def _leave_seat(self) -> None:
        now = self._floor.now
        self._moves, self._moved_ms = self._moves + 1 if self._moved_ms == now else 1, now
        if self._moves > MOST_MOVES_AT_ONCE:
            raise Mistake("it moves again and again, and never lets time pass")
        self._reply = NOT_PLAYED
        self._stand_up()

    def _set_up(self, placer: BetPlacer, request: int | Entries) -> None:
        player = self._player
        if not isinstance(request, int):
            self._lay_out(placer, request, 1)
        elif placer.preference.layouts:
            self._picked = self._picked or placer.pick(player)
            self._lay_out(placer, self._picked, request)
        else:
            placer.stake(player, request)

    def _lay_out(self, placer: BetPlacer, entries: Entries, stake: int) -> None:
        entries = self._standing.change(self._names, entries, stake)
        self._names = placer.lay_out(self._player, entries, stake, self._names)

    def note_bets(self) -> None:
        """Remember the bets that are down as the round begins."""
        if self._player.sitting.has_layout:
            self._in_play = [stack for stack in self._player.spread.stacks if stack.is_down]

    def note_result(self) -> None:
        player = self._player
        if player.sitting.has_layout:
            settled = [(stack.bet, stack.spot) for stack in self._in_play if not stack.is_down]
        else:
            settled = [(player.sitting.bet, player.spot)]
        if settled:
            self._picked, self._idle_breaks = (), 0
        net = player.balance - self._balance
        wagers = tuple(starmap(self._wager, settled))
        if self._request is not None:
            self._reply, self._request = Result(net, self._outcome(settled), wagers), None
        elif last := self._reply:  # bets that are played out count with the last round
            self._reply = Result(last.net_cents + net, last.outcome, last.wagers + wagers)
        self._idle_rounds = 0 if settled else self._idle_rounds + 1
        if (
            self._idle_rounds > MOST_IDLE_ROUNDS
            and min(player.sitting.deadline_ms, player.sitting.last_round) >= UNLIMITED
        ):
            cause = f"it has sat out {MOST_IDLE_ROUNDS:,} rounds, and nothing would end its visit"
            raise self._fault(Mistake(cause))

    def _wager(self, bet: GameBet, spot: Spot) -> Wager:
        return Wager(self._host.bet_names[bet.number], spot.stake + spot.added, spot.payout)

    def _outcome(self, settled: list[tuple[GameBet, Spot]]) -> str:
        table, draws = self._player.sitting.table, self._floor.journal.draws
        game = self._host.case.pits[table.pit.number].game
        if settled and draws:
            outcome = settled[0][1].outcome
            if game.logs_draws:
                return game.outcome_text(0, draws.since(outcome))
            return game.outcome_text(outcome, [])
        is_seen = game.style.shared and not game.logs_draws
        return game.outcome_text(table.rules.outcome, []) if is_seen else ""

    def end(self) -> None:
        """End the behaviour. It first hears of its last round, if it has yet to."""
        try:
            with suppress(StopIteration):
                if self._reply and self._reply is not NOT_PLAYED:
                    self._send()
            if self._generator:
                self._generator.close()
        except (Exception, SystemExit) as error:
            raise self._fault(error) from error
        if self._moves_made:
            move, where, made_ms = self._moves_made[0]
            cause = "this move was never yielded, so nobody moved; write 'yield player.move(...)'"
            if isinstance(move, Break):
                cause = "this wait was never yielded, so no time passed; write 'yield' before it"
            raise self._fault(Mistake(cause), where, made_ms)

    def _fault(
        self, error: BaseException, where: Where | None = None, made_ms: int | None = None
    ) -> RunError:
        assert self._group.behaviour
        whose = f"player {self._player.number} of {self._group.name}"
        paused = where or paused_at(self._generator)
        return self._host.fault(self._group.behaviour, whose, error, paused, made_ms)
