"""The SimPy floor's `deal` and `spin`, cut at each point where they wait."""

from casino.core.records import inlined, portable
from casino.engines.calendar.agenda import Action
from casino.engines.calendar.state import Calendar, schedule
from casino.floor import machines, rounds
from casino.floor.order import Phase
from casino.floor.state import Bank, Player, Table


@portable
def play_rounds(floor: Calendar, player: Player) -> None:
    table = player.table
    rounds.join(player)
    bank = table.pit.bank
    if bank:
        machines.start_spin(floor, bank, table)
        if bank.spinning and not floor.busy_banks[bank.number]:
            floor.busy_banks[bank.number] = 1
            schedule(floor, 0, Phase.MOVES, Action.BANK_WAKES, bank.number)
    elif not floor.busy_dealers[table.number]:
        floor.busy_dealers[table.number] = 1
        schedule(floor, 0, Phase.MOVES, Action.DEALER_WAKES, table.number)


@inlined
def await_spins(floor: Calendar, bank: Bank) -> None:
    if bank.spinning:
        delay_ms = machines.next_end_ms(bank) - floor.now
        schedule(floor, delay_ms, Phase.MOVES, Action.SPINS_END, bank.number)
    else:
        floor.busy_banks[bank.number] = 0


@inlined
def await_bets(floor: Calendar, table: Table) -> None:
    if table.playing:
        schedule(floor, 0, Phase.BETTING, Action.BETS_ARE_TAKEN, table.number)
    else:
        floor.busy_dealers[table.number] = 0


@inlined
def begin_round(floor: Calendar, table: Table) -> None:
    if rounds.take_bets(floor, table):
        schedule(floor, rounds.round_ms(table), Phase.MOVES, Action.ROUND_ENDS, table.number)
    else:
        floor.busy_dealers[table.number] = 0
