"""Plays replications on the SimPy floor, and hands their rows on."""

from contextlib import nullcontext

from simpy.core import Infinity

from casino.core.logs import Log
from casino.engines.building import build_floor
from casino.engines.meter import Meter
from casino.engines.rows import RowWriter, Sink, Tick, naming_overflow, new_journal, no_tick
from casino.engines.simpy_floor.hosting.host import Host
from casino.engines.simpy_floor.model import SimpyFloor, start
from casino.floor.journal import ROWS_AT_ONCE, is_due, note_run
from casino.scenario.model import Case


def play(case: Case, replications: range, logged: bool, sink: Sink, tick: Tick = no_tick) -> None:
    journal = new_journal(case, logged, lambda name, kinds: Log(kinds))
    floor, writer = build_floor(SimpyFloor, case, journal), RowWriter(case, "events", journal, sink)
    meter, journal.room = Meter(case, replications, logged, tick), ROWS_AT_ONCE
    floor.host = Host(case, floor, writer.record_names) if case.codes else None
    with naming_overflow(case, lambda: floor.replication), floor.host or nullcontext():
        for floor.replication in replications:
            start(floor)
            env = floor.env
            # As `env.run()`, but it tells the steps the time and keeps the logs short.
            while (now := env.peek()) != Infinity:
                floor.now = int(now)
                env.step()
                if is_due(journal):
                    writer.write()
                    meter.at(floor.replication, floor.now, ROWS_AT_ONCE - journal.room)
                    journal.room = ROWS_AT_ONCE
            note_run(floor)
            meter.at(floor.replication + 1, 0, 0)
    writer.write(everything=True)
