"""The order of things within one instant, and a timer that is cheap to set again."""

from typing import Self

import simpy
from simpy.events import NORMAL, EventPriority

# Bets settle and players move at SimPy's normal priority. Then the house's balance is judged, then
# the next bets are taken, and last the hour's books are closed.
REVIEW, BETTING, BOOKKEEPING = (EventPriority(NORMAL + later) for later in (1, 2, 3))


class Alarm(simpy.Event):
    """A `Timeout` that can be set again once it has rung, and can ring late in its instant."""

    def __init__(self, env: simpy.Environment) -> None:
        super().__init__(env)
        self._ok, self._value = True, None

    def set(self, delay_ms: int, priority: EventPriority = NORMAL) -> Self:
        self.callbacks = []
        self.env.schedule(self, priority, delay_ms)
        return self

    def ring_at(self, time_ms: int) -> Self:
        """For those who wait already."""
        self.env.schedule(self, NORMAL, time_ms - self.env.now)
        return self
