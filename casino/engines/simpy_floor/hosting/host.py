"""All that the SimPy floor knows of users' code."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from casino.engines.simpy_floor.hosting.behaviours import Behaviours, Visit
from casino.engines.simpy_floor.hosting.processes import Processes
from casino.floor.state import Floor, GroupState, Player
from casino.games.counting.watchdog import Watchdog
from casino.scenario.code import memory_of
from casino.scenario.model import Case


class Host(Watchdog):
    """Used in a `with` block, during which code that loops for ever is stopped."""

    def __init__(self, case: Case, floor: Floor, record_names: dict[str, int]) -> None:
        super().__init__()
        self._case, self._floor, self._record_names = case, floor, record_names
        self._behaviours = Behaviours(case, floor, self)
        self.visits: dict[Player, Visit] = {}  # of those with a behaviour
        self._processes: Processes | None = None
        self._memory, self._begun = memory_of(case.codes), 0

    def __exit__(self, *failure: Any) -> None:
        super().__exit__(*failure)
        if not any(failure):
            self._memory.refuse_own_randomness()

    def begin_replication(self) -> None:
        """Make the code forget the replications before this one."""
        self._memory.restore()
        # This check reads all of a large table, so it is made after 1, 2, 4, 8... replications.
        if self._begun.bit_count() == 1:
            self._memory.refuse_lasting_changes()
        self._begun += 1

    def welcome(self, player: Player) -> None:
        if self._case.groups[player.group.number].behaviour:
            player.has_behaviour, self.visits[player] = True, Visit(self._behaviours, player)

    def see_off(self, player: Player) -> None:
        if player.has_behaviour:
            self.visits.pop(player).end()

    def start_processes(self, admit: Callable[[GroupState], None]) -> Processes | None:
        if self._case.processes:
            self._processes = Processes(
                self._case, self._floor, self, admit, self._record_names, self._behaviours.shared
            )
        return self._processes

    def end_replication(self) -> None:
        if self._processes:
            self._processes.finish()
        self._behaviours.shared = {}
