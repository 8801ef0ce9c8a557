"""How many rounds a visit is allowed, by its `rounds`, its stay and closing time."""

from dataclasses import dataclass

import numpy as np

from casino.core.money import UNLIMITED
from casino.core.random_values import RandomValue
from casino.exact.walks.random_values import Floats, chances_above, quantiles
from casino.floor.stopping import CLOSING, ROUNDS, STAY, Reason
from casino.scenario.group_model import NO_LIMIT

RAREST_STAY = 1e-11  # stays that are longer than all but this share are cut there


@dataclass(frozen=True)
class VisitLimits:
    """The limits on a visit, none of which depends on how the player fares."""

    rounds: int
    pace_ms: int = 1
    stay: RandomValue = NO_LIMIT
    open_ms: int = UNLIMITED
    count: int = 1  # of players who are there from the opening
    # Times after the opening, and the mean number of guests who have arrived by each.
    arrivals: tuple[tuple[int, float], ...] = ((0, 0.0),)
    may_wait: bool = False  # whether a guest may find a round under way, and lose part of one
    chance_of_a_queue: float = 0.0  # or more; it is left out of the figures

    @property
    def visits(self) -> float:
        return self.count + self.arrivals[-1][1]

    @property
    def most_rounds(self) -> int:
        time_ms = self.open_ms
        if self.stay != NO_LIMIT:
            time_ms = min(time_ms, int(quantiles(self.stay, np.array([1 - RAREST_STAY]))[0]))
        if time_ms == UNLIMITED:
            return self.rounds
        return min(self.rounds, -(-time_ms // self.pace_ms))

    def chances(self, rounds: int, waits: bool = False) -> tuple[Floats, dict[Reason, Floats]]:
        """Return the chance of another round, and of each limit, after 0, 1, 2... rounds."""
        played = np.arange(float(rounds))
        times = played * self.pace_ms
        is_open = (times < self.open_ms).astype(float)
        going_on, stops = self._met(played, chances_above(self.stay, times), is_open)
        arrived_ms, arrived = np.array(self.arrivals).T
        if not arrived[-1]:
            return going_on, stops
        if waits:
            times = times + self.pace_ms
        is_open = np.interp(self.open_ms - times, arrived_ms, arrived) / arrived[-1]
        guests_on, guests_stop = self._met(played, chances_above(self.stay, times), is_open)
        share = self.count / self.visits
        stops = {key: share * stops[key] + (1 - share) * guests_stop[key] for key in stops}
        return share * going_on + (1 - share) * guests_on, stops

    def _met(
        self, played: Floats, staying: Floats, is_open: Floats
    ) -> tuple[Floats, dict[Reason, Floats]]:
        """Return the same from each limit's own chances. If several are met, the first counts."""
        stayed, was_open = np.append(1, staying)[:-1], np.append(1, is_open)[:-1]
        has_rounds = played < self.rounds
        return has_rounds * staying * is_open, {
            ROUNDS: (played == self.rounds) * stayed * was_open,
            STAY: has_rounds * (stayed - staying) * was_open,
            CLOSING: has_rounds * staying * (was_open - is_open),
        }
