"""The events to come, in a heap: by time, then phase, then the order of scheduling."""

from __future__ import annotations

from dataclasses import field
from enum import IntEnum, auto

from casino.core.records import inlined, portable, record
from casino.floor.order import Phase
from casino.floor.state import Player

PHASE_SHIFT = 56


class Action(IntEnum):
    """What an event does. Each is the point at which a SimPy process would wake."""

    # For a bank
    BANK_WAKES = auto()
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


@record
class Entry:
    time_ms: int = 0
    rank: int = 0  # within the instant
    action: Action = Action.HOUR_ENDS
    number: int = 0  # of the bank, table, pit or group, or of a player's search for a seat
    player: Player = field(init=False)


@record
class Agenda:
    """Most events schedule one more that comes soon. So the top is left vacant for it to take."""

    entries: list[Entry]  # those past `size` are spare
    size: int = 0
    top_is_vacant: bool = False
    scheduled: int = 0


@inlined
def _precedes(entry: Entry, other: Entry) -> bool:
    if entry.time_ms != other.time_ms:
        return entry.time_ms < other.time_ms
    return entry.rank < other.rank


@inlined
def add(agenda: Agenda, time_ms: int, phase: Phase, action: Action, number: int) -> Entry:
    at = 0 if agenda.top_is_vacant else agenda.size
    entry = agenda.entries[at]
    agenda.scheduled += 1
    entry.time_ms, entry.rank = time_ms, phase.value << PHASE_SHIFT | agenda.scheduled
    entry.action, entry.number = action, number
    if agenda.top_is_vacant:
        agenda.top_is_vacant = False
        _sink(agenda, entry)
    else:
        agenda.size += 1
        _rise(agenda.entries, entry, at)
    return entry


@inlined
def take(agenda: Agenda) -> Entry | None:
    """The next event. Read it before anything is added, as its record is used again."""
    entries = agenda.entries
    if agenda.top_is_vacant:
        agenda.size -= 1
        last = entries[agenda.size]
        entries[agenda.size] = entries[0]
        _sink(agenda, last)
    agenda.top_is_vacant = agenda.size > 0
    return entries[0] if agenda.size else None


@portable
def _rise(entries: list[Entry], entry: Entry, at: int) -> None:
    while at and _precedes(entry, entries[at - 1 >> 1]):
        entries[at] = entries[at - 1 >> 1]
        at = at - 1 >> 1
    entries[at] = entry


@portable
def _sink(agenda: Agenda, entry: Entry) -> None:
    entries, at, child = agenda.entries, 0, 1
    while child < agenda.size:
        if child + 1 < agenda.size and _precedes(entries[child + 1], entries[child]):
            child += 1
        if _precedes(entry, entries[child]):
            break
        entries[at] = entries[child]
        at, child = child, 2 * child + 1
    entries[at] = entry


@portable
def move_into(agenda: Agenda, entries: list[Entry]) -> None:
    """A longer list of spare entries."""
    for at in range(agenda.size):
        entries[at] = agenda.entries[at]
    agenda.entries = entries
