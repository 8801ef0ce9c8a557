"""The SimPy floor's `deal` and `spin`, cut at each point where they wait."""

from casino.core.compiled.intrinsics import prefetch
from casino.core.records import inlined, portable
from casino.engines.calendar.agenda import Action, add
from casino.engines.calendar.state import Calendar, schedule
from casino.floor import machines, rounds
from casino.floor.order import Priority
from casino.floor.state import Player, SpinQueue, Table


@portable
def play_rounds(floor: Calendar, player: Player) -> None:
    table = player.sitting.table
    rounds.join(player)
    spins = table.pit.spin_queue
    if spins:
        machines.start_spin(floor, spins, player)
        if spins.spinning and not floor.busy_spin_queues[spins.number]:
            floor.busy_spin_queues[spins.number] = 1
            schedule(floor, 0, Priority.MOVES, Action.SPIN_QUEUE_WAKES, spins.number)
    elif not floor.busy_dealers[table.number]:
        floor.busy_dealers[table.number] = 1
        schedule(floor, 0, Priority.MOVES, Action.DEALER_WAKES, table.number)


@inlined
def await_spins(floor: Calendar, spins: SpinQueue) -> None:
    if spins.spinning:
        ends_ms = machines.next_end_ms(spins)
        add(floor.agenda, ends_ms, Priority.MOVES, Action.SPINS_END, spins.number)
        _fetch_ahead(spins)
    else:
        floor.busy_spin_queues[spins.number] = 0


@inlined
def _fetch_ahead(spins: SpinQueue) -> None:
    """Start to load the next players, as a large floor outgrows the processor's nearest cache."""
    if spins.spinning > 2:
        prefetch(spins.players[machines.place(spins, 2)], 10)
        sitting = spins.players[machines.place(spins, 1)].sitting
        prefetch(sitting.table, 1)
        prefetch(sitting.book, 5)


@inlined
def await_bets(floor: Calendar, table: Table) -> None:
    if table.playing:
        add(floor.agenda, floor.now, Priority.BETTING, Action.BETS_ARE_TAKEN, table.number)
    else:
        floor.busy_dealers[table.number] = 0


@inlined
def begin_round(floor: Calendar, table: Table) -> None:
    if rounds.take_bets(floor, table):
        ends_ms = floor.now + rounds.round_ms(table)
        add(floor.agenda, ends_ms, Priority.MOVES, Action.ROUND_ENDS, table.number)
    else:
        floor.busy_dealers[table.number] = 0
