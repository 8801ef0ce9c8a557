"""All that the SimPy floor knows of users' code."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from casino.engines.simpy_floor.hosting.behaviours import Behaviour, Behaviours
from casino.engines.simpy_floor.hosting.processes import Processes
from casino.floor.state import Floor, GroupState, Player
from casino.games.counting.watchdog import Watchdog
from casino.scenario.code_copies import CodeCopies
from casino.scenario.model import Case


class Host(Watchdog):
    """The keeper of users' code. Within its `with` block, code that loops for ever is stopped."""

    def __init__(self, case: Case, floor: Floor, record_names: dict[str, int]) -> None:
        super().__init__()
        self._case, self._floor, self._record_names = case, floor, record_names
        self._behaviours = Behaviours(case, floor, self)
        self.visits: dict[Player, Behaviour] = {}  # of those with a behaviour
        self._processes: Processes | None = None
        self._copies = CodeCopies(case.codes)

    def __exit__(self, *failure: Any) -> None:
        super().__exit__(*failure)
        self._copies.end_replication()
        if not any(failure):
            self._copies.refuse_lasting_changes()

    def begin_replication(self) -> None:
        """Take a fresh copy of the code, which knows nothing of earlier replications."""
        self._case = self._behaviours.case = self._case.with_codes(self._copies.begin_replication())

    def welcome(self, player: Player) -> None:
        if player.group.has_behaviour:
            self.visits[player] = Behaviour(self._behaviours, player)

    def see_off(self, player: Player) -> None:
        if player.group.has_behaviour:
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
        self._copies.end_replication()
