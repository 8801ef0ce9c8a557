"""The SimPy floor's `deal` and `spin`, cut at each point where they wait."""

from casino.core.compiled.hints import prefetch
from casino.core.records import inlined, portable
from casino.engines.calendar.agenda import Action, add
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
        machines.start_spin(floor, bank, player)
        if bank.spinning and not floor.busy_banks[bank.number]:
            floor.busy_banks[bank.number] = 1
            schedule(floor, 0, Phase.MOVES, Action.BANK_WAKES, bank.number)
    elif not floor.busy_dealers[table.number]:
        floor.busy_dealers[table.number] = 1
        schedule(floor, 0, Phase.MOVES, Action.DEALER_WAKES, table.number)


@inlined
def await_spins(floor: Calendar, bank: Bank) -> None:
    if bank.spinning:
        add(floor.agenda, machines.next_end_ms(bank), Phase.MOVES, Action.SPINS_END, bank.number)
        _fetch_ahead(bank)
    else:
        floor.busy_banks[bank.number] = 0


@inlined
def _fetch_ahead(bank: Bank) -> None:
    """A large floor outgrows the processor's nearest cache, but a bank knows who comes next."""
    if bank.spinning > 2:
        prefetch(bank.players[machines.place(bank, 2)], 4)
        player = bank.players[machines.place(bank, 1)]
        prefetch(player.plan, 5)
        prefetch(player.table, 1)
        prefetch(player.book, 3)


@inlined
def await_bets(floor: Calendar, table: Table) -> None:
    if table.playing:
        add(floor.agenda, floor.now, Phase.BETTING, Action.BETS_ARE_TAKEN, table.number)
    else:
        floor.busy_dealers[table.number] = 0


@inlined
def begin_round(floor: Calendar, table: Table) -> None:
    if rounds.take_bets(floor, table):
        ends_ms = floor.now + rounds.round_ms(table)
        add(floor.agenda, ends_ms, Phase.MOVES, Action.ROUND_ENDS, table.number)
    else:
        floor.busy_dealers[table.number] = 0
