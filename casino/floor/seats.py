"""Which table and which seat a player takes within a pit."""

from casino.core.records import portable
from casino.floor.state import NOT_FREE, PitState, Player, Table


@portable
def rank(table: Table) -> None:
    """Keep the pit's tournament of tables, which the emptiest wins, and of those the first.

    Entry `n` of `emptiest` holds the lesser of entries `2n` and `2n + 1`. The tables come last.
    One that is not staffed counts as more than full.
    """
    tree, count = table.pit.emptiest, len(table.pit.tables)
    at = count + table.position
    tree[at] = (table.seated if table.is_staffed else table.pit.seats + 1) * count + table.position
    while at > 1:
        at //= 2
        tree[at] = min(tree[2 * at], tree[2 * at + 1])
    if len(table.pit.free_machines):
        _list_if_free(table.pit, table)


@portable
def _list_if_free(pit: PitState, machine: Table) -> None:
    is_free = machine.is_staffed and not machine.seated
    if is_free and machine.free_at == NOT_FREE:
        pit.free_machines[pit.machines_free], machine.free_at = machine, pit.machines_free
        pit.machines_free += 1
    elif not is_free and machine.free_at != NOT_FREE:
        pit.machines_free -= 1
        last = pit.free_machines[pit.machines_free]
        pit.free_machines[machine.free_at], last.free_at = last, machine.free_at
        machine.free_at = NOT_FREE


@portable
def emptiest_table(pit: PitState) -> Table:
    return pit.tables[pit.emptiest[1] % len(pit.tables)]


@portable
def choose_table(pit: PitState) -> Table:
    """Return the emptiest table or, among machines, any one that is free.

    The machine takes the position of the first that is free. So the same guests are displaced when
    the pit's count falls, and the draw changes nothing but a name.
    """
    first = emptiest_table(pit)
    if not len(pit.free_machines):
        return first
    machine = pit.free_machines[pit.machines_stream.below(pit.machines_free)]
    first.position, machine.position = machine.position, first.position
    pit.tables[first.position], pit.tables[machine.position] = first, machine
    return machine


@portable
def take_lowest_seat(table: Table, player: Player) -> None:
    before = table.packed_to
    after = before.sitting.next if before else table.first_seated
    seat = before.sitting.seat + 1 if before else 0
    while after and after.sitting.seat == seat:
        before, after, seat = after, after.sitting.next, seat + 1
    player.sitting.seat = seat
    _link(table, before, player)
    _link(table, player, after)
    table.packed_to = player
    table.seated += 1
    rank(table)


@portable
def give_up_seat(table: Table, player: Player) -> None:
    _link(table, player.sitting.previous, player.sitting.next)
    if table.packed_to and player.sitting.seat <= table.packed_to.sitting.seat:
        table.packed_to = player.sitting.previous
    table.seated -= 1
    rank(table)


@portable
def _link(table: Table, before: Player | None, after: Player | None) -> None:
    if before:
        before.sitting.next = after
    else:
        table.first_seated = after
    if after:
        after.sitting.previous = before
