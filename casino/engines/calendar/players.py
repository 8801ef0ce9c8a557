"""The SimPy floor's `visit`, cut at each point where it waits."""

from casino.core.money import UNLIMITED
from casino.core.records import portable
from casino.engines.calendar import stretches, tables
from casino.engines.calendar.agenda import Action
from casino.engines.calendar.state import (
    Calendar,
    discard_player,
    new_player,
    schedule,
    schedule_for,
)
from casino.floor import cage, ledger, seating, visits, warm_up
from casino.floor.order import Priority
from casino.floor.state import GroupState, Player


@portable
def arrive(floor: Calendar, group: GroupState) -> None:
    player = new_player(floor)
    visits.arrive(floor, group, player)
    _find_seat(floor, player)


@portable
def carry_on(floor: Calendar, player: Player) -> None:
    visits.carry_on(floor, player)
    _find_seat(floor, player)


@portable
def _find_seat(floor: Calendar, player: Player) -> None:
    seating.sit_or_queue(floor, player)
    if not player.search.is_waiting:
        _play_or_leave(floor, player)
        return
    patience_ms = seating.patience_ms(floor, player)
    if patience_ms != UNLIMITED:
        schedule_for(floor, player, patience_ms, Priority.PATIENCE, Action.LOSES_PATIENCE)


@portable
def look_again(floor: Calendar, player: Player) -> None:
    seating.look_again(floor, player)
    if not player.search.is_waiting:
        _play_or_leave(floor, player)


@portable
def lose_patience(floor: Calendar, player: Player, search: int) -> None:
    """End the search, unless the player has found a seat or left their record to another."""
    if player.search.number == search and player.search.is_waiting:
        player.search.is_out_of_patience = True
        look_again(floor, player)


@portable
def _play_or_leave(floor: Calendar, player: Player) -> None:
    if player.sitting.is_seated:
        tables.play_rounds(floor, player)
    elif warm_up.is_held_over(floor, player):
        return
    elif ledger.chips_of(player):
        _see_cashier(floor, player)
    else:
        _leave(floor, player)


@portable
def after_rounds(floor: Calendar, player: Player) -> None:
    stretches.close(floor, player)  # there is one only if the house has gone broke
    if visits.wants_chips(floor, player):
        _see_cashier(floor, player)
        return
    visits.stand(floor, player)
    if visits.moves_on(floor, player):
        _find_seat(floor, player)
    else:
        _play_or_leave(floor, player)


@portable
def _see_cashier(floor: Calendar, player: Player) -> None:
    if floor.cashier_time:
        _join_line(floor, player)
    else:
        _after_cashier(floor, player)


@portable
def _after_cashier(floor: Calendar, player: Player) -> None:
    if player.sitting.is_seated:
        ledger.buy_chips(floor, player)
        tables.play_rounds(floor, player)
    else:
        ledger.cash_out(floor, player)
        _leave(floor, player)


@portable
def _leave(floor: Calendar, player: Player) -> None:
    visits.leave(floor, player)
    discard_player(floor, player)


@portable
def _join_line(floor: Calendar, player: Player) -> None:
    cage.join_line(floor, player)
    player.next_in_line = None
    if floor.first_in_line and floor.last_in_line:
        floor.last_in_line.next_in_line = player
    else:
        floor.first_in_line = player
    floor.last_in_line = player
    serve_line(floor)


@portable
def serve_line(floor: Calendar) -> None:
    """Send the first in line to a cashier, if one is free."""
    player = floor.first_in_line
    if player and floor.busy_cashiers < floor.cashiers:
        floor.first_in_line = player.next_in_line
        floor.busy_cashiers += 1
        schedule_for(floor, player, 0, Priority.MOVES, Action.SERVICE_BEGINS)


@portable
def begin_service(floor: Calendar, player: Player) -> None:
    assert floor.cashier_time
    delay_ms = cage.service_ms(floor.cashier_time, player)
    schedule_for(floor, player, delay_ms, Priority.MOVES, Action.SERVICE_ENDS)


@portable
def end_service(floor: Calendar, player: Player) -> None:
    floor.busy_cashiers -= 1
    schedule(floor, 0, Priority.MOVES, Action.CASHIER_IS_FREE, 0)
    cage.leave_line(floor, player)
    _after_cashier(floor, player)
