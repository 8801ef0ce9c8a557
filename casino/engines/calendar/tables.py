"""The SimPy floor's `deal`, cut at each point where it waits."""

from casino.core.records import inlined, portable
from casino.engines.calendar import spins
from casino.engines.calendar.agenda import Action, add
from casino.engines.calendar.state import Calendar, schedule
from casino.floor import rounds
from casino.floor.order import Priority
from casino.floor.state import Player, Table


@portable
def play_rounds(floor: Calendar, player: Player) -> None:
    table = player.sitting.table
    rounds.join(player)
    queue = table.pit.spin_queue
    if queue:
        spins.begin(floor, floor.spin_processes[queue.number], player)
    elif not floor.busy_dealers[table.number]:
        floor.busy_dealers[table.number] = 1
        schedule(floor, 0, Priority.MOVES, Action.DEALER_WAKES, table.number)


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
