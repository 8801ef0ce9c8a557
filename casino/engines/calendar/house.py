"""The SimPy floor's `start`, `door` and the house's processes, cut where they wait."""

from casino.core.money import UNLIMITED
from casino.core.records import portable
from casino.engines.calendar import players, stretches
from casino.engines.calendar.agenda import Action
from casino.engines.calendar.state import Calendar, schedule
from casino.floor import day, pits, queues
from casino.floor.arrivals import NEVER, next_arrival_ms
from casino.floor.order import Priority
from casino.floor.programme import Programme
from casino.floor.state import GroupState, PitState
from casino.reading.values import HOUR_MS


@portable
def start(floor: Calendar, programme: Programme) -> None:
    day.open_floor(floor, programme)
    floor.next_change_ms, floor.in_order_to_ms, floor.assumes_worst = NEVER, 0, False
    for pit in floor.pits:
        floor.shift_numbers[pit.number] = 0
        _await_opening(floor, pit)
    if len(floor.timetable):
        _await_change(floor)
    schedule(floor, 0, Priority.ENTRANCE, Action.FIRST_PLAYERS_ENTER, 0)
    schedule(floor, HOUR_MS, Priority.BOOKKEEPING, Action.HOUR_ENDS, 0)


@portable
def admit_first_players(floor: Calendar, group: GroupState) -> None:
    """Admit one player, so that the kernel can pause for records. At last, open the doors."""
    if floor.first_early:
        players.carry_on(floor, floor.first_early)
        schedule(floor, 0, Priority.ENTRANCE, Action.FIRST_PLAYERS_ENTER, group.number)
    elif group.admitted < group.count:
        players.arrive(floor, group)
        schedule(floor, 0, Priority.ENTRANCE, Action.FIRST_PLAYERS_ENTER, group.number)
    elif group.number + 1 < len(floor.groups):
        schedule(floor, 0, Priority.ENTRANCE, Action.FIRST_PLAYERS_ENTER, group.number + 1)
    else:
        for each in floor.groups:
            if len(each.rates):
                _await_arrival(floor, each)


@portable
def _await_arrival(floor: Calendar, group: GroupState) -> None:
    arrival_ms = next_arrival_ms(floor, group)
    if arrival_ms != NEVER:
        schedule(floor, arrival_ms - floor.now, Priority.MOVES, Action.PLAYER_ARRIVES, group.number)


@portable
def admit_arrival(floor: Calendar, group: GroupState) -> None:
    if not floor.ledger.is_broke:
        _await_arrival(floor, group)
        players.arrive(floor, group)


@portable
def _await_opening(floor: Calendar, pit: PitState) -> None:
    delay_ms = pit.shifts[floor.shift_numbers[pit.number]].opens_ms - floor.now
    if delay_ms:
        schedule(floor, delay_ms, Priority.MOVES, Action.PIT_OPENS, pit.number)
    else:
        open_pit(floor, pit)


@portable
def open_pit(floor: Calendar, pit: PitState) -> None:
    shift = pit.shifts[floor.shift_numbers[pit.number]]
    if day.open_pit(floor, pit, shift) and shift.closes_ms != UNLIMITED:
        schedule(floor, shift.closes_ms - floor.now, Priority.MOVES, Action.PIT_CLOSES, pit.number)


@portable
def close_pit(floor: Calendar, pit: PitState) -> None:
    queues.announce(floor, pit)
    floor.shift_numbers[pit.number] += 1
    if floor.shift_numbers[pit.number] < len(pit.shifts):
        _await_opening(floor, pit)


@portable
def _await_change(floor: Calendar) -> None:
    change_ms = floor.next_change_ms = pits.next_change_ms(floor)
    if change_ms != NEVER:
        schedule(floor, change_ms - floor.now, Priority.ENTRANCE, Action.SCHEDULES_CHANGE, 0)


@portable
def follow_schedules(floor: Calendar) -> None:
    pits.follow_timetable(floor)
    _await_change(floor)


@portable
def review(floor: Calendar) -> None:
    stretches.count_truly(floor)
    day.review(floor)


@portable
def end_hour(floor: Calendar) -> None:
    stretches.assume_worst_if_safe(floor)
    if day.close_hour(floor):
        schedule(floor, HOUR_MS, Priority.BOOKKEEPING, Action.HOUR_ENDS, 0)
