"""A process for each player, each dealer and each pace of machine, all sharing one ledger.

The processes only wait. What happens between two waits is a step from `casino.floor`, and
`floor/order.py` says what comes first within one instant.

A wager's life: a player's `visit` finds a seat and joins the rounds. The table's process (`deal` or
`spin`) takes the bet, waits out the round, and has the game played and the ledger settle it. The
visit sleeps through all its rounds, and wakes when the player stops or needs more chips.

A house that loses more than its bankroll is broke (`day.review`). Nobody then comes in, waits or
bets again, but rounds under way are settled and all chips are cashed.
"""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import field
from functools import partial

import simpy

from casino.core.money import UNLIMITED
from casino.core.records import record
from casino.engines.building import blank_player
from casino.engines.simpy_floor.clock import Bell, timeout_with
from casino.engines.simpy_floor.hosting.behaviours import Behaviour
from casino.engines.simpy_floor.hosting.host import Host
from casino.engines.simpy_floor.hosting.invitations import Invitation, OnLeaving
from casino.engines.simpy_floor.hosting.processes import Processes
from casino.floor import (
    breaks,
    cage,
    day,
    ledger,
    machines,
    pits,
    queues,
    rounds,
    seating,
    visits,
    warm_up,
)
from casino.floor.arrivals import NEVER, next_arrival_ms
from casino.floor.order import Priority
from casino.floor.planning import AS_DRAWN
from casino.floor.programme import Programme
from casino.floor.state import NO_BREAK, Floor, GroupState, PitState, Player, SpinQueue, Table
from casino.reading.values import HOUR_MS
from casino.scenario.model import Case

Process = Generator[simpy.Event, object, None]


@record
class SimpyFloor(Floor):
    """What SimPy adds to the floor's state, and how it answers what the steps ask of an engine."""

    case: Case
    env: simpy.Environment = field(init=False)
    cashier_desks: simpy.Resource = field(init=False)
    ruin: simpy.Event = field(init=False)  # of the house, which ends every break
    bells: dict[Table | SpinQueue, Bell] = field(default_factory=dict)  # each wakes an idle process
    awaited: dict[Player, simpy.Event] = field(default_factory=dict)  # by a sleeping visit
    host: Host | None = None  # of users' behaviours and processes, if the case has any
    behaviours: dict[Player, Behaviour] = field(default_factory=dict)
    processes: Processes | None = None

    def release(self, player: Player) -> None:
        """Wake the visit of a player who has dropped out of the rounds."""
        self.awaited.pop(player).succeed()

    def call(self, player: Player) -> None:
        """Wake the visit of a player who waits for a seat."""
        self.awaited.pop(player).succeed()

    def serve_queue_later(self, pit: PitState) -> None:
        self.env.timeout(0).callbacks.append(lambda _: queues.serve(self, pit))

    def review_later(self) -> None:
        timeout_with(self.env, Priority.REVIEW).callbacks.append(lambda _: self._review())

    def _review(self) -> None:
        day.review(self)
        if self.ledger.is_broke and not self.ruin.triggered:
            self.ruin.succeed()

    def consult(self, player: Player) -> None:
        self.behaviours[player].consult()

    def note_bets(self, player: Player) -> None:
        self.behaviours[player].note_bets()

    def note_result(self, player: Player) -> None:
        self.behaviours[player].note_result()


def start(floor: SimpyFloor, programme: Programme) -> None:
    """Open the floor for its period or its warm-up, and start its processes.

    `engine.py` runs them, and keeps `floor.now`.
    """
    env = floor.env = simpy.Environment()
    floor.cashier_desks, floor.ruin = simpy.Resource(env, floor.cashiers), env.event()
    day.open_floor(floor, programme)
    for spins in floor.spin_queues:
        floor.bells[spins] = Bell(env)
        env.process(spin(floor, spins))
    for table in floor.tables:
        if not table.pit.spin_queue:
            floor.bells[table] = Bell(env)
            env.process(deal(floor, table))
    if floor.host and floor.case.processes and not floor.is_warming_up:
        alarm = partial(timeout_with, env, Priority.ENTRANCE)
        floor.processes = Processes(
            floor.host, lambda *guest: env.process(invited_visit(floor, *guest)), alarm
        )
    for pit in floor.pits:
        env.process(keep_hours(floor, pit))
    if floor.timetable:
        env.process(follow_schedules(floor))
    player = floor.first_early
    while player:
        env.process(carry_on(floor, player))
        player = player.route.next_early
    for group in floor.groups:
        for _ in range(group.count):
            env.process(visit(floor, group))
    for group in floor.groups:
        if group.rates:
            env.process(door(floor, group))
    env.process(keep_books(floor))


# The players


def door(floor: SimpyFloor, group: GroupState) -> Process:
    while (arrival_ms := next_arrival_ms(floor, group)) != NEVER:
        yield floor.env.timeout(arrival_ms - floor.now)
        if floor.ledger.is_broke:
            return
        floor.env.process(visit(floor, group))


def visit(floor: SimpyFloor, group: GroupState) -> Process:
    player = blank_player(floor.case)
    visits.arrive(floor, group, player)
    if floor.host and group.has_behaviour:
        floor.behaviours[player] = Behaviour(floor.host, player, {})
    yield from play_and_leave(floor, player)


def invited_visit(floor: SimpyFloor, guest: Invitation, index: int, tell: OnLeaving) -> Process:
    """Play the visit of a guest whom a user's process admits."""
    player = blank_player(floor.case)
    bankroll = AS_DRAWN if guest.bankroll_cents is None else guest.bankroll_cents
    visits.begin(floor, guest.group, player, index, bankroll)
    if guest.person_id is not None:
        player.visit.person_id = guest.person_id
    if floor.host and guest.group.has_behaviour:
        floor.behaviours[player] = Behaviour(floor.host, player, guest.arguments)
    yield from play_and_leave(floor, player)
    tell(player.visit)


def carry_on(floor: SimpyFloor, player: Player) -> Process:
    """Play the rest of a visit that began in the warm-up."""
    visits.carry_on(floor, player)
    yield from play_and_leave(floor, player)


def play_and_leave(floor: SimpyFloor, player: Player) -> Process:
    yield from find_seat(floor, player)
    while player.sitting.is_seated:
        yield from play_rounds(floor, player)  # the first bet brings the first buy-in
        while visits.wants_chips(floor, player):
            yield from see_cashier(floor, player)
            ledger.buy_chips(floor, player)
            yield from play_rounds(floor, player)
        visits.stand(floor, player)
        if breaks.is_taken(floor, player) or visits.moves_on(floor, player):
            yield from find_seat(floor, player)
    if warm_up.is_held_over(floor, player):
        return
    if ledger.chips_of(player):
        yield from see_cashier(floor, player)
        ledger.cash_out(floor, player)
    visits.leave(floor, player)
    if player.group.has_behaviour:
        floor.behaviours.pop(player).end()


def find_seat(floor: SimpyFloor, player: Player) -> Process:
    """Wait until the player is seated, or has a reason for leaving. Any break comes first."""
    if player.route.break_ms != NO_BREAK:
        yield floor.env.timeout(breaks.begin(floor, player)) | floor.ruin
        if not breaks.end(floor, player):
            return
    seating.sit_or_queue(floor, player)
    if not player.search.is_waiting:
        return
    # PATIENCE comes after MOVES, so a seat given up as a round ends comes just in time.
    gives_up = timeout_with(floor.env, Priority.PATIENCE, seating.patience_ms(floor, player))
    while player.search.is_waiting:
        called = floor.awaited[player] = floor.env.event()
        yield called | gives_up
        floor.awaited.pop(player, None)
        player.search.is_out_of_patience = gives_up.processed
        seating.look_again(floor, player)


def play_rounds(floor: SimpyFloor, player: Player) -> Process:
    """Hand the player to their table's process, and sleep until they drop out again."""
    released = floor.awaited[player] = floor.env.event()
    rounds.join(player)
    if spins := player.sitting.table.pit.spin_queue:
        machines.start_spin(floor, spins, player)
        if spins.spinning:  # the player may have placed no bet
            floor.bells[spins].ring()
    else:
        floor.bells[player.sitting.table].ring()
    yield released


def see_cashier(floor: SimpyFloor, player: Player) -> Process:
    if floor.cashier_time:
        cage.join_line(floor, player)
        with floor.cashier_desks.request() as turn:
            yield turn
            yield floor.env.timeout(cage.service_ms(floor.cashier_time, player))
        cage.leave_line(floor, player)


# The tables


def deal(floor: SimpyFloor, table: Table) -> Process:
    """Deal round after round at a table with several seats, or with layouts."""
    while True:
        yield floor.bells[table].next_ring()
        while table.playing:
            yield timeout_with(floor.env, Priority.BETTING)
            if rounds.take_bets(floor, table):
                yield floor.env.timeout(rounds.round_ms(table))
                rounds.finish(floor, table)


def spin(floor: SimpyFloor, spins: SpinQueue) -> Process:
    """Spin all the machines of one pace."""
    while True:
        yield floor.bells[spins].next_ring()
        while spins.spinning:
            yield floor.env.timeout(machines.next_end_ms(spins) - floor.now)
            machines.finish_spins(floor, spins)


# The house


def keep_hours(floor: SimpyFloor, pit: PitState) -> Process:
    for shift in pit.shifts:
        if shift.opens_ms > floor.now:
            yield floor.env.timeout(shift.opens_ms - floor.now)
        if not day.open_pit(floor, pit, shift) or shift.closes_ms == UNLIMITED:
            return
        yield floor.env.timeout(shift.closes_ms - floor.now)
        queues.announce(floor, pit)


def follow_schedules(floor: SimpyFloor) -> Process:
    while (change_ms := pits.next_change_ms(floor)) != NEVER:
        yield timeout_with(floor.env, Priority.ENTRANCE, change_ms - floor.now)
        pits.follow_timetable(floor)


def keep_books(floor: SimpyFloor) -> Process:
    while True:
        yield timeout_with(floor.env, Priority.BOOKKEEPING, HOUR_MS)
        if not day.close_hour(floor):
            return
