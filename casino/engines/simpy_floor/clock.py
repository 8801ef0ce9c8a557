"""Two small additions to SimPy's events."""

import simpy

from casino.core.money import UNLIMITED
from casino.floor.order import Priority


def timeout_with(env: simpy.Environment, priority: Priority, delay_ms: int = 0) -> simpy.Event:
    """Return a timeout with this priority within its instant. SimPy's own have MOVES."""
    event = env.event()
    if delay_ms == UNLIMITED:
        return event  # which never comes
    event._ok, event._value = True, None  # as `Timeout` does, which takes no priority
    env.schedule(event, priority, delay_ms)  # type: ignore[arg-type]
    return event


class Bell:
    """A way to wake a process that is idle. A busy one does not hear it."""

    def __init__(self, env: simpy.Environment) -> None:
        self._env = env
        self._ring = env.event()

    def next_ring(self) -> simpy.Event:
        self._ring = self._env.event()
        return self._ring

    def ring(self) -> None:
        if not self._ring.triggered:
            self._ring.succeed()
