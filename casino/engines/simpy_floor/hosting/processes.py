"""Runs users' processes. They have a SimPy environment of their own, which keeps the floor's time.

So none of their events can come between two of the floor's, and watching changes nothing.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Generator
from functools import partial
from math import ceil
from typing import Any, NamedTuple

import simpy
from simpy.core import Infinity, SimTime
from simpy.events import NORMAL, EventPriority

from casino.core.errors import RunError, Where
from casino.core.streams import numpy_generator
from casino.engines.building import new_book
from casino.engines.simpy_floor.hosting.faults import Mistake, paused_at, users_line
from casino.engines.simpy_floor.hosting.floor_view import FloorView, Pits, PitView
from casino.engines.simpy_floor.hosting.host import Host
from casino.engines.simpy_floor.hosting.invitations import (
    Invitation,
    OnLeaving,
    StreamIndices,
    Visit,
    visit_of,
)
from casino.floor import pits, visits
from casino.floor.rows import VisitRow
from casino.floor.state import PitState
from casino.floor.warm_up import clock_ms
from casino.scenario.code import Code
from casino.wording.amounts import dollars

MOST_EVENTS_AT_ONCE = 100_000
MOST_RETRIES = 1000  # milliseconds in a row in which a process awaits a visit that takes no time
Process = Generator[Any, Any, Any]


class _Made(NamedTuple):
    """Where and when a user's code made a timeout."""

    code: Code
    process: Process | None
    clock_ms: int
    where: Where | None
    callbacks: list[Any]  # SimPy drops its own hold on these as the timeout ends


class _Timeout(simpy.Timeout):
    env: _Environment

    @property
    def processed(self) -> bool:
        """Return whether the time is up. Asking this counts as a use of the timeout."""
        self.env.unused.pop(self, None)
        return super().processed


class _Environment(simpy.Environment):
    """An environment that stops a process that never lets time pass, at the line at fault."""

    events_this_instant = 0
    adopt: Callable[[Process], Process]  # wraps each process that a user's code starts
    running: Callable[[], tuple[Code, Process | None, int]]  # and the time on the floor's clock

    def __init__(self) -> None:
        super().__init__()
        self.unused: dict[simpy.Event, _Made] = {}

    def timeout(self, delay: SimTime = 0, value: Any = None) -> simpy.Timeout:
        event = _Timeout(self, delay, value)
        self.unused[event] = _Made(*self.running(), users_line(), event.callbacks)
        return event

    def note_yielded(self, event: simpy.Event) -> None:
        self.unused.pop(event, None)
        for part in getattr(event, "_events", ()):  # of `a | b` or `a & b`
            self.note_yielded(part)

    def process(self, generator: Process) -> simpy.Process:
        if not isinstance(generator, Generator):
            raise Mistake("env.process takes a generator, as in env.process(child(floor))")
        return simpy.Process(self, self.adopt(generator))

    def schedule(
        self, event: simpy.Event, priority: EventPriority = NORMAL, delay: SimTime = 0
    ) -> None:
        if delay < 1:
            self.events_this_instant += 1
        if self.events_this_instant == MOST_EVENTS_AT_ONCE:
            raise Mistake("this process never lets time pass; it must wait for 1 ms or more")
        super().schedule(event, priority, delay)

    def announce(self, event: simpy.Event, visit: Visit, now: int) -> None:
        """Do as `event.succeed(visit)` does, but at the floor's time, which may be ahead."""
        event._ok, event._value = True, visit
        if event.callbacks:
            super().schedule(event, NORMAL, now - self.now)
        else:  # nobody has to wake, and whoever yields it later goes on at once
            event.callbacks = None  # type: ignore[assignment]

    def drop_waits(self) -> None:
        self._queue.clear()


class Processes:
    """The users' processes of one replication.

    They have turns until the floor closes or, if it never does, its last player leaves. After
    that no wait ends, and nothing that they ask for is done, but they still hear how visits went.
    """

    def __init__(
        self,
        host: Host,
        bring_in: Callable[[Invitation, int, OnLeaving], object],
        alarm: Callable[[int], simpy.Event],
    ) -> None:
        """Start them. `bring_in` takes the index of the guest's streams, and `alarm` a delay."""
        self._bring_in, self._alarm, self._indices = bring_in, alarm, StreamIndices()
        # By the time of each turn that has an alarm: the visits of which it will tell.
        self._turns: dict[int, list[tuple[simpy.Event, Visit]]] = {}
        self._retries = self._retried_ms = 0
        case, floor = host.case, host.floor
        self._host, self._floor, self._env = host, floor, _Environment()
        self._asked = defaultdict[int, dict[str, int]](dict)  # by pit: the changes to make
        self._env.adopt = lambda child: self._run(self._latest[0], child)
        self._env.running = lambda: (*self._latest, clock_ms(floor))
        # The last to have had its turn, and by pit the last to have asked for a change.
        self._latest: tuple[Code, Process | None] = case.processes[0], None
        self._unfinished: dict[Process, Code] = {}
        self._askers: dict[int, tuple[Code, Where | None]] = {}
        named = {
            pit.name: PitView(floor, state, partial(self._changes, state.number), pit.spare)
            for pit, state in zip(case.pits, floor.pits, strict=True)
        }
        views, uses = Pits(named), Counter[str]()
        for code in case.processes:
            uses[code.name] += 1
            key = case.key(code.name, "process")
            random = numpy_generator(key, floor.replication, uses[code.name])
            view = FloorView(host, self._env, views, random, self._admit)
            simpy.Process(self._env, self._start(code, view))
        self._turn_at(0)

    def _changes(self, pit: int, is_asking: bool) -> dict[str, int]:
        if is_asking:
            self._askers[pit] = self._latest[0], paused_at(self._latest[1])
        return self._asked[pit]

    def _start(self, code: Code, view: FloorView) -> Process:
        self._latest = code, None
        yield from self._run(code, code.start(view))

    def _run(self, code: Code, generator: Process) -> Process:
        """Do as `yield from` does, but note whose turn it is, and check what is yielded."""
        resume: Callable[[], object] = generator.__next__
        self._unfinished[generator] = code
        while True:
            self._latest = code, generator
            try:
                event = resume()
            except StopIteration as stop:
                del self._unfinished[generator]
                return stop.value
            if not isinstance(event, simpy.Event):
                cause = f'yield an event, such as floor.wait("5min"), not {event!r:.60}'
                resume = partial(generator.throw, Mistake(cause))
                continue
            self._env.note_yielded(event)
            try:
                resume = partial(generator.send, (yield event))
            except Exception as error:  # such as an interrupt, which is the process's to catch
                resume = partial(generator.throw, error)

    @property
    def _is_closed(self) -> bool:
        floor = self._floor
        has_emptied = floor.now > 0 and visits.are_all_over(floor)
        return floor.ledger.is_broke or floor.now >= floor.duration_ms or has_emptied

    def _admit(self, invitation: Invitation) -> simpy.Event:
        ending = self._env.event()
        if not self._is_closed:
            index = self._indices.next_for(invitation, self._floor.now)
            self._bring_in(invitation, index, partial(self._note_leaving, ending))
        return ending

    def _note_leaving(self, ending: simpy.Event, row: VisitRow) -> None:
        """Tell of a visit in the next instant, since a process must act first in its own."""
        now = self._floor.now
        if not ending.callbacks:
            self._env.announce(ending, visit_of(row), now)
            return
        self._turn_at(now + 1).append((ending, visit_of(row)))
        if row.arrived_ms == now and now != self._retried_ms:
            self._retries = self._retries + 1 if now == self._retried_ms + 1 else 0
            self._retried_ms = now
            if self._retries == MOST_RETRIES:
                cause = "its guests leave at once, again and again; wait before admitting the next"
                raise self._fault(Mistake(cause), self._latest[0], paused_at(self._latest[1]))

    def _turn_at(self, time_ms: int) -> list[tuple[simpy.Event, Visit]]:
        """See that the processes have a turn then, and return its list of visits to tell of."""
        if time_ms not in self._turns:
            self._turns[time_ms] = []
            self._alarm(time_ms - self._floor.now).callbacks.append(lambda _: self._take_turns())
        return self._turns[time_ms]

    def _take_turns(self) -> None:
        """Run the processes that are due now, and then change the pits as a schedule would."""
        env, now = self._env, self._floor.now
        env.events_this_instant = 0
        if self._is_closed:
            env.drop_waits()
        for ending, visit in self._turns.pop(now):
            env.announce(ending, visit, now)
        try:
            while env.peek() <= now:
                self._host.call(env.step)
        except (Exception, SystemExit) as error:
            raise self._fault(error, self._latest[0], paused_at(self._latest[1])) from error
        if self._is_closed:
            return
        for number, asked in sorted(self._asked.items()):
            try:
                self._change(self._floor.pits[number], asked)
            except Mistake as error:
                raise self._fault(error, *self._askers[number]) from None
        self._asked.clear()
        if env.peek() != Infinity and ceil(env.peek()) < self._floor.duration_ms:
            self._turn_at(ceil(env.peek()))

    def finish(self) -> None:
        """Refuse a wait that nobody waited for, unless its process may still have meant to."""
        for event, made in self._env.unused.items():
            has_ended = not getattr(made.process, "gi_frame", None)
            if not made.callbacks and (has_ended or event.callbacks is None):
                cause = "this wait was never yielded, so no time passed; write 'yield' before it"
                raise self._fault(Mistake(cause), made.code, made.where, made.clock_ms)
        # Left to the garbage collector, a `finally` block would run in some later replication.
        for generator, code in list(self._unfinished.items()):
            try:
                self._host.call(generator.close)
            except (Exception, SystemExit) as error:
                raise self._fault(error, code, paused_at(generator)) from error

    def _change(self, pit: PitState, asked: dict[str, int]) -> None:
        least, most = asked.get("min_bet", pit.min_bet), asked.get("max_bet", pit.max_bet)
        name = self._host.pit_names[pit.number]
        if least > most:
            raise Mistake(
                f"the minimum at {name}, {dollars(least)}, is above its maximum, {dollars(most)}"
            )
        if "count" in asked:
            for table in pit.tables:  # each opening takes a book, and a shift may take one more
                while len(table.books) < table.books_in_use + 2:
                    table.books.append(new_book(pit, table.number))
            pits.set_count(self._floor, pit, asked["count"])
        pits.set_limits(self._floor, pit, least, most)

    def _fault(
        self, error: BaseException, code: Code, paused: Where | None, made_ms: int | None = None
    ) -> RunError:
        return self._host.fault(code, f"the process {code.name}", error, paused, made_ms)
