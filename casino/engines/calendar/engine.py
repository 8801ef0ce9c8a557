"""Plays replications on the calendar, and keeps it supplied with records."""

from collections import Counter
from typing import cast

import numpy as np

from casino.core.compiled.memory import Memory
from casino.engines.building import blank_player, build_floor
from casino.engines.calendar.agenda import Event
from casino.engines.calendar.kernel import Need, play_calendar
from casino.engines.calendar.state import STRETCH_ROOM, Calendar, SpinProcess, Stretch, Supplies
from casino.engines.compiled import compiled_journal, drive
from casino.engines.meter import Meter
from casino.engines.rows import RowWriter, Sink, Tick, no_tick
from casino.floor.journal import ROWS_AT_ONCE
from casino.floor.state import PitState, Ticket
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
        largest_burst=2 * len(case.pits) + len(case.groups) + 8,
    )
    _add_machines(calendar, _pits_that_play_ahead(case, calendar) if not logged else set())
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


def _pits_that_play_ahead(case: Case, floor: Calendar) -> set[PitState]:
    """Return the pits of machines, but for those that share a jackpot with another pace.

    Spins are skipped a queue at a time, and a meter must be fed in the order of time.
    """
    jackpots = {state: pit.jackpot for pit, state in zip(case.pits, floor.pits, strict=True)}
    machines = [pit for pit in floor.pits if pit.spin_queue]
    queues = Counter(jackpot for jackpot, _ in {(jackpots[p], p.spin_queue) for p in machines})
    return {pit for pit in machines if not jackpots[pit] or queues[jackpots[pit]] == 1}


def _add_machines(floor: Calendar, ahead: set[PitState]) -> None:
    """Add what the calendar keeps for machines. Those of the pits in `ahead` play ahead."""
    queues = {pit.spin_queue for pit in ahead}
    floor.spin_processes = [
        SpinProcess(spins=spins, plays_ahead=spins in queues, cursors=[0] * len(spins.players))
        for spins in floor.spin_queues
    ]
    floor.due = list(floor.spin_processes)
    floor.spin_agenda.events = [Event() for _ in floor.spin_queues]
    floor.stretches = [
        Stretch(is_allowed=table.pit in ahead, own_first=table.number * STRETCH_ROOM)
        for table in floor.tables
    ]
    # A kernel shares these arrays, and memory that it never writes costs nothing.
    wins, returns = np.empty((2, (len(floor.tables) + 1) * STRETCH_ROOM), np.int64)
    floor.wins, floor.returns = cast(list[int], wins), cast(list[int], returns)


def _supplies(need: Need, count: int, case: Case) -> Supplies:
    if need == Need.PLAYERS:
        return Supplies(players=[blank_player(case) for _ in range(count)])
    if need == Need.TICKETS:
        return Supplies(tickets=[Ticket() for _ in range(count)])
    return Supplies(events=[Event() for _ in range(count)])
