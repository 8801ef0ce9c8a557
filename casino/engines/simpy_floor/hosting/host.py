"""What all the users' code of one case shares."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from casino.core.errors import RunError, Where
from casino.engines.building import BetRecords
from casino.engines.simpy_floor.hosting.betting import BetPlacer
from casino.engines.simpy_floor.hosting.faults import LOOPS, Mistake
from casino.floor.journal import write_event
from casino.floor.state import Floor
from casino.floor.warm_up import clock_ms
from casino.games.counting.watchdog import Watchdog
from casino.reading import values
from casino.reading.functions import last_line_of_users
from casino.reading.values import WEEK_MS
from casino.scenario.code import Code
from casino.scenario.code_copies import CodeCopies
from casino.scenario.model import Case
from casino.wording.amounts import exact_clock, weekday


class Host(Watchdog):
    """The keeper of users' code. Within its `with` block, code that loops for ever is stopped."""

    def __init__(self, case: Case, floor: Floor, record_names: dict[str, int]) -> None:
        super().__init__()
        self.case, self.floor, self.record_names = case, floor, record_names
        self.copies = CodeCopies(case.codes)
        self.call: Callable[[Callable[[], Any]], Any] = self.watch(operator.call, LOOPS)
        self.shared: dict[Any, Any] = {}  # among all of a replication's behaviours and processes
        self.pit_names = [pit.name for pit in case.pits]
        self.bet_names = [bet.logged_name for bet in case.bets.values()]
        records = BetRecords(case, floor.jackpots)
        # By group, and then by the pit's number.
        self.placers = {
            state: {
                each.pit.number: BetPlacer(choice, each, partial(records.at, choice.pit, each.pit))
                for choice, each in zip(group.choices, state.everywhere, strict=True)
            }
            for group, state in zip(case.groups, floor.groups, strict=True)
            if group.behaviour
        }

    def __exit__(self, *failure: Any) -> None:
        super().__exit__(*failure)
        self.copies.end_replication()
        if not any(failure):
            self.copies.refuse_lasting_changes()

    def begin_replication(self) -> None:
        """Take a fresh copy of the code, which knows nothing of earlier replications."""
        self.case, self.shared = self.case.with_codes(self.copies.begin_replication()), {}

    def record(self, name: str, value: float, player: int) -> None:
        """Write a row of `records`, unless the floor is warming up."""
        if not isinstance(value, Real | np.bool_):
            raise Mistake(f"a recorded value must be a number, not {value!r:.60}")
        journal, numbers = self.floor.journal, self.record_names
        journal.row.player, journal.row.value = player, float(value)
        journal.row.name = numbers.setdefault(values.name(str(name)), len(numbers))
        assert journal.records
        write_event(self.floor, journal.records)

    def fault(
        self, code: Code, whose: str, error: BaseException, paused: Where | None, at_ms: int | None
    ) -> RunError:
        """Return the error to raise. `at_ms` is the time of a mistake that came to light later."""
        case, where = self.case, last_line_of_users(error) or paused or code.where
        is_explained = isinstance(error, Mistake) or LOOPS in str(error)
        cause = str(error) if is_explained else f"{type(error).__name__}: {error}"
        now_ms = clock_ms(self.floor) if at_ms is None else at_ms
        week_ms = (case.opening.week_ms + now_ms) % WEEK_MS
        when = f"{now_ms:,} ms after opening" if now_ms >= 0 else "during the warm-up"
        time, day = exact_clock(week_ms), f"replication {self.floor.replication}"
        if case.opening.day is not None:
            time = f"{weekday(week_ms)} {time}"
        if case.label:
            day = f"case {case.number}, {day}"
        return RunError(f"{where}: {cause} ({whose}, at {time}, {when}, in {day})")
