"""Plays replications on the SimPy floor, and hands their rows on."""

from contextlib import nullcontext

from simpy.core import Infinity

from casino.core.logs import Log, RowLog
from casino.engines.building import build_floor
from casino.engines.meter import Meter
from casino.engines.rows import RowWriter, Sink, Tick, naming_overflow, new_journal, no_tick
from casino.engines.simpy_floor.hosting.host import Host
from casino.engines.simpy_floor.model import SimpyFloor, start
from casino.floor.journal import ROWS_AT_ONCE, is_due, note_run
from casino.floor.programme import Programme
from casino.floor.warm_up import clock_ms
from casino.scenario.model import Case


def play(case: Case, replications: range, logged: bool, sink: Sink, tick: Tick = no_tick) -> None:
    journal = new_journal(case, logged, RowLog, Log())
    floor = build_floor(SimpyFloor, case, journal, case=case)
    writer = RowWriter(case, "events", journal, sink)
    meter, journal.room = Meter(case, replications, logged, tick), ROWS_AT_ONCE
    floor.host = Host(case, floor, writer.record_names) if case.codes else None
    with naming_overflow(case, lambda: floor.replication), floor.host or nullcontext():
        for floor.replication in replications:
            if floor.host:
                floor.host.begin_replication()
            if floor.warm_up:
                _run(floor, floor.warm_up, writer, meter)
            _run(floor, floor.period, writer, meter)
            if floor.processes:
                floor.processes.finish()
            if floor.host:
                floor.host.copies.end_replication()
            note_run(floor)
            meter.at(floor.replication + 1, 0, 0)
    writer.write(everything=True)


def _run(floor: SimpyFloor, programme: Programme, writer: RowWriter, meter: Meter) -> None:
    """Do as `env.run()` does, but tell the steps the time and keep the logs short."""
    start(floor, programme)
    env, journal = floor.env, floor.journal
    while (now := env.peek()) != Infinity:
        floor.now = int(now)
        env.step()
        if is_due(journal):
            writer.write()
            meter.at(floor.replication, clock_ms(floor), ROWS_AT_ONCE - journal.room)
            journal.room = ROWS_AT_ONCE
