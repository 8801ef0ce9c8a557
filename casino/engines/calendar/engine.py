"""Plays replications on the calendar, and keeps it supplied with records."""

from collections import Counter

from casino.core.compiled.memory import Memory
from casino.engines.building import blank_player, build_floor
from casino.engines.calendar.agenda import Event
from casino.engines.calendar.kernel import Need, play_calendar
from casino.engines.calendar.state import Calendar, Supplies
from casino.engines.compiled import compiled_journal, drive
from casino.engines.meter import Meter
from casino.engines.rows import RowWriter, Sink, Tick, no_tick
from casino.floor.journal import ROWS_AT_ONCE
from casino.floor.state import Ticket
from casino.scenario.model import Case

FIRST_SUPPLY = 16


def play(case: Case, replications: range, logged: bool, sink: Sink, tick: Tick = no_tick) -> None:
    journal = compiled_journal(case, logged)
    calendar = build_floor(
        Calendar,
        case,
        journal,
        replication=replications.start,
        end=replications.stop,
        shift_numbers=[0] * len(case.pits),
        busy_dealers=[0] * len(case.tables),
        busy_spin_queues=[0] * len(case.pits),
        largest_burst=2 * len(case.pits) + len(case.groups) + 8,
    )
    memory, supplied = Memory(), Counter[Need]()
    floor, nothing = memory.copy(calendar), memory.copy(Supplies())
    kernel_journal, need = memory.copy(journal), Need.NOTHING

    def advance() -> int:
        nonlocal need
        supplies = nothing
        if need != Need.NOTHING:
            count = FIRST_SUPPLY + supplied[need] // (1 if need == Need.EVENTS else 2)
            supplied[need] += count
            supplies = memory.copy(_supplies(need, count, case))
        need = play_calendar(floor, supplies)
        return ROWS_AT_ONCE - kernel_journal.read("room")

    writer = RowWriter(case, "fast", journal, sink)
    drive(case, floor, advance, writer, Meter(case, replications, logged, tick))


def _supplies(need: Need, count: int, case: Case) -> Supplies:
    if need == Need.PLAYERS:
        return Supplies(players=[blank_player(case) for _ in range(count)])
    if need == Need.TICKETS:
        return Supplies(tickets=[Ticket() for _ in range(count)])
    return Supplies(events=[Event() for _ in range(count)])
