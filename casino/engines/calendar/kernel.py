"""The loop that takes each event from the agenda and acts on it."""

from enum import IntEnum

from casino.core.compiled.kernels import Kernel
from casino.core.records import inlined, portable
from casino.engines.calendar import agenda, house, players, skipping, spins, tables
from casino.engines.calendar.agenda import Action
from casino.engines.calendar.state import Calendar, Supplies, discard_player, schedule_for
from casino.floor import journal, queues, rounds
from casino.floor.order import Priority
from casino.floor.state import Player


class Need(IntEnum):
    NOTHING, PLAYERS, TICKETS, EVENTS = range(4)


@Kernel
def play_calendar(floor: Calendar, supplies: Supplies) -> Need:
    """Play until the replications end, the logs are due, or the next event might lack a record."""
    _take_in(floor, supplies)
    floor.journal.room = journal.ROWS_AT_ONCE
    while floor.replication < floor.end and not journal.is_due(floor.journal):
        if not floor.spare_player:
            return Need.PLAYERS
        if floor.spare_tickets < len(floor.shortlist):
            return Need.TICKETS
        if floor.agenda.size + floor.largest_burst > len(floor.agenda.events):
            return Need.EVENTS
        event = skipping.next_event(floor)
        if event:
            floor.now = event.time_ms
            _act(floor, event.action, event.number, event.player)
        elif floor.is_warming_up:
            house.start(floor, floor.period)
        elif floor.is_under_way:
            journal.note_run(floor)
            floor.replication += 1
            floor.is_under_way = False
        else:
            house.start(floor, floor.warm_up if floor.warm_up else floor.period)
            floor.is_under_way = True
    return Need.NOTHING


@portable
def _take_in(floor: Calendar, supplies: Supplies) -> None:
    for player in supplies.players:
        discard_player(floor, player)
    floor.largest_burst += len(supplies.players)  # one event can wake them all
    for ticket in supplies.tickets:
        floor.discard(ticket)
    if len(supplies.events):
        agenda.move_into(floor.agenda, supplies.events)


@inlined
def _act(floor: Calendar, action: Action, number: int, player: Player) -> None:
    if action == Action.SPINS_END:
        spins.finish(floor, floor.spin_processes[number])
    elif action == Action.ROUND_ENDS:
        rounds.finish(floor, floor.tables[number])
        tables.await_bets(floor, floor.tables[number])
    elif action == Action.BETS_ARE_TAKEN:
        tables.begin_round(floor, floor.tables[number])
    elif action == Action.DEALER_WAKES:
        tables.await_bets(floor, floor.tables[number])
    elif action == Action.SPIN_QUEUE_WAKES:
        spins.await_end(floor, floor.spin_processes[number])
    elif Action.IS_CALLED <= action <= Action.SERVICE_ENDS:
        _act_for_player(floor, action, number, player)
    elif action != Action.MARK:
        _act_for_house(floor, action, number)


@portable
def _act_for_player(floor: Calendar, action: Action, number: int, player: Player) -> None:
    if action == Action.IS_CALLED:
        schedule_for(floor, player, 0, Priority.MOVES, Action.LOOKS_AGAIN)
    elif action == Action.LOOKS_AGAIN:
        players.look_again(floor, player)
    elif action == Action.LOSES_PATIENCE:
        players.lose_patience(floor, player, number)
    elif action == Action.IS_RELEASED:
        players.after_rounds(floor, player)
    elif action == Action.SERVICE_BEGINS:
        players.begin_service(floor, player)
    else:
        players.end_service(floor, player)


@portable
def _act_for_house(floor: Calendar, action: Action, number: int) -> None:
    if action == Action.PIT_OPENS:
        house.open_pit(floor, floor.pits[number])
    elif action == Action.PIT_CLOSES:
        house.close_pit(floor, floor.pits[number])
    elif action == Action.QUEUE_IS_SERVED:
        queues.serve(floor, floor.pits[number])
    elif action == Action.FIRST_PLAYERS_ENTER:
        house.admit_first_players(floor, floor.groups[number])
    elif action == Action.PLAYER_ARRIVES:
        house.admit_arrival(floor, floor.groups[number])
    elif action == Action.CASHIER_IS_FREE:
        players.serve_line(floor)
    elif action == Action.BALANCE_IS_REVIEWED:
        house.review(floor)
    elif action == Action.SCHEDULES_CHANGE:
        house.follow_schedules(floor)
    else:
        house.end_hour(floor)
