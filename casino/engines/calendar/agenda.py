"""The events to come, in a heap: by time, then priority, then the order of scheduling."""

from __future__ import annotations

from dataclasses import field
from enum import IntEnum, auto

from casino.core.records import inlined, portable, record
from casino.floor.order import Priority
from casino.floor.state import Player

PRIORITY_SHIFT = 56


class Action(IntEnum):
    """What an event does. Each is the point at which a SimPy process would wake."""

    # For a queue of spins
    SPIN_QUEUE_WAKES = auto()
    SPINS_END = auto()
    # For a table
    DEALER_WAKES = auto()
    BETS_ARE_TAKEN = auto()
    ROUND_ENDS = auto()
    # For a player
    IS_CALLED = auto()
    LOOKS_AGAIN = auto()
    LOSES_PATIENCE = auto()
    IS_RELEASED = auto()
    SERVICE_BEGINS = auto()
    SERVICE_ENDS = auto()
    # For a pit
    PIT_OPENS = auto()
    PIT_CLOSES = auto()
    QUEUE_IS_SERVED = auto()
    # For a group
    FIRST_PLAYERS_ENTER = auto()
    PLAYER_ARRIVES = auto()
    # For the house
    CASHIER_IS_FREE = auto()
    BALANCE_IS_REVIEWED = auto()
    SCHEDULES_CHANGE = auto()
    HOUR_ENDS = auto()
    MARK = auto()  # does nothing, but no spin is skipped past it


@record
class Event:
    time_ms: int = 0
    rank: int = 0  # within the instant
    action: Action = Action.HOUR_ENDS
    number: int = 0  # of the spin queue, table, pit or group, or of a player's search for a seat
    player: Player = field(init=False)


@record
class Agenda:
    """The heap. Most events schedule one that comes soon, so the top is left vacant for it."""

    events: list[Event]  # those past `size` are spare
    size: int = 0
    top_is_vacant: bool = False
    scheduled: int = 0


@inlined
def precedes(event: Event, other: Event) -> bool:
    if event.time_ms != other.time_ms:
        return event.time_ms < other.time_ms
    return event.rank < other.rank


@inlined
def new_rank(agenda: Agenda, priority: Priority) -> int:
    agenda.scheduled += 1
    return priority.value << PRIORITY_SHIFT | agenda.scheduled


@inlined
def add(agenda: Agenda, time_ms: int, priority: Priority, action: Action, number: int) -> Event:
    return insert(agenda, time_ms, new_rank(agenda, priority), action, number)


@inlined
def insert(agenda: Agenda, time_ms: int, rank: int, action: Action, number: int) -> Event:
    at = 0 if agenda.top_is_vacant else agenda.size
    event = agenda.events[at]
    event.time_ms, event.rank, event.action, event.number = time_ms, rank, action, number
    if agenda.top_is_vacant:
        agenda.top_is_vacant = False
        _sink(agenda, event)
    else:
        agenda.size += 1
        _rise(agenda.events, event, at)
    return event


@inlined
def first(agenda: Agenda) -> Event | None:
    """Return the next event, and leave it in the agenda."""
    events = agenda.events
    if agenda.top_is_vacant:
        agenda.top_is_vacant = False
        agenda.size -= 1
        last = events[agenda.size]
        events[agenda.size] = events[0]
        _sink(agenda, last)
    return events[0] if agenda.size else None


@inlined
def take(agenda: Agenda) -> Event | None:
    """Take the next event. Read it before anything is added, as its record is used again."""
    event = first(agenda)
    agenda.top_is_vacant = agenda.size > 0
    return event


@portable
def _rise(events: list[Event], event: Event, at: int) -> None:
    while at and precedes(event, events[at - 1 >> 1]):
        events[at] = events[at - 1 >> 1]
        at = at - 1 >> 1
    events[at] = event


@portable
def _sink(agenda: Agenda, event: Event) -> None:
    events, at, child = agenda.events, 0, 1
    while child < agenda.size:
        if child + 1 < agenda.size and precedes(events[child + 1], events[child]):
            child += 1
        if precedes(event, events[child]):
            break
        events[at] = events[child]
        at, child = child, 2 * child + 1
    events[at] = event


@portable
def move_into(agenda: Agenda, events: list[Event]) -> None:
    """Move the heap into a longer list of spare events."""
    for at in range(agenda.size):
        events[at] = agenda.events[at]
    agenda.events = events
