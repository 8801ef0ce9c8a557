"""An estimate of the play in one replication. It guides plans, and never enters a run's rows.

It follows a few typical guests of each group. It leaves out time at the cage, and guests who go
to another pit because their first choice is full, closed or too dear.
"""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from casino.core.money import UNLIMITED
from casino.scenario.model import Case
from casino.scenario.pit_model import Pit
from casino.scenario.prizes import prizes_of
from casino.scenario.schedules import expected_arrivals
from casino.scenario.typical_guests import Route, mean_open_ms, routes_of, typical_walks
from casino.scenario.visit_length import mean_wagers

Floats = NDArray[np.float64]
MOST_SLICES = 1000  # of a period, in each of which the guests compete for the seats


class Workload(NamedTuple):
    visits: float
    wagers: float


class PitWorkload(NamedTuple):
    pit: Pit
    wagers: float
    open_ms: float  # a table, on average
    bet_rounds: float  # a round for each bet that is on the layout in it, which is the work


def workload(case: Case) -> Workload:
    visits = sum(g.count + expected_arrivals(g.arrivals, case.duration_ms) for g in case.groups)
    return Workload(visits, sum(each.wagers for each in pit_workloads(case)))


def pit_workloads(case: Case) -> list[PitWorkload]:
    """Return the play at each pit. It is kept on the case, and so travels to workers too."""
    kept: dict[str, list[PitWorkload]] = vars(case)
    if "workloads" not in kept:
        kept["workloads"] = list(map(_Estimator(case).at, case.pits))
    return kept["workloads"]


class _Estimator:
    def __init__(self, case: Case) -> None:
        self._case = case
        self._end_ms = 0 if case.duration_ms == UNLIMITED else case.duration_ms
        self._open_ms = {pit.name: mean_open_ms(pit) for pit in case.pits}
        self._known: dict[object, float] = {}  # a floor may have thousands of like pits
        self._routes = defaultdict[str, list[Route]](list)
        self._doors = {}  # by group: the arrivals so far, through one period of its schedule
        for group in case.groups:
            spans = group.arrivals.spans(group.arrivals.period_ms) if group.arrivals else ()
            self._doors[group.name] = _running_total(spans)
            for route in routes_of(group, self._open_ms):
                self._routes[route.choice.pit.name].append(route)

    def at(self, pit: Pit) -> PitWorkload:
        routes, open_ms = self._routes[pit.name], self._open_ms[pit.name]
        early = np.array([route.share * route.group.count for route in routes])
        late = np.array([self._arrived_by(route, np.array(self._end_ms)) for route in routes])
        if not (early + late).any():
            return PitWorkload(pit, 0, open_ms if self._end_ms else 0, 0)
        # The pace depends on the seats taken, and they on the pace: begin with that of full tables.
        pace_ms = _pace_ms(pit, pit.seats)
        visits_ms = np.array([self._rounds(route, pace_ms) * pace_ms for route in routes])
        pace_ms = _pace_ms(pit, round((early.sum() + late @ visits_ms / open_ms) / pit.most_tables))
        visits_ms = np.array([self._rounds(route, pace_ms) * pace_ms for route in routes])
        seated_ms = self._seated_ms(pit, visits_ms, early, late)
        wagers, bet_rounds = (seated_ms / pace_ms @ list(map(_a_round, routes))).tolist()
        if not self._end_ms:
            open_ms = max(visits_ms.max(), seated_ms.sum() / pit.most_tables / pit.seats)
        return PitWorkload(pit, wagers, float(open_ms), bet_rounds)

    def _seated_ms(self, pit: Pit, visits_ms: Floats, early: Floats, late: Floats) -> Floats:
        """Return each route's time in the seats, from its guests at the opening and later ones.

        Guests compete for a seat if they come within one visit and one wait of each other.
        """
        routes, shift_ms = self._routes[pit.name], self._open_ms[pit.name] / len(pit.shifts)
        waits_ms = np.array([route.group.traits.patience.typical for route in routes], float)
        slice_ms = 1 / np.average(1 / (1 + visits_ms + waits_ms), weights=early + late)
        slice_ms = max(slice_ms, self._end_ms / MOST_SLICES)
        times = slice_ms * np.arange(self._end_ms // slice_ms + 2)
        # Closing time cuts short the visits of those who come late.
        late_ms = visits_ms * (1 - np.minimum(1, visits_ms / shift_ms) / 2)
        wanted_ms = np.diff([self._arrived_by(route, times) for route in routes]) * late_ms[:, None]
        wanted_ms[:, 0] += early * visits_ms
        room_ms = pit.seats * np.diff(np.interp(times, *_running_total(pit.open_spans())))
        return np.asarray(wanted_ms @ np.minimum(1, room_ms / wanted_ms.sum(axis=0).clip(1)))

    def _arrived_by(self, route: Route, times: Floats) -> Floats:
        changes_ms, totals = self._doors[route.group.name]
        last_ms = min(self._end_ms, route.choice.pit.shifts[-1].closes_ms)
        periods, rest_ms = np.divmod(times.clip(0, last_ms), max(1, changes_ms[-1]))
        arrived: Floats = periods * totals[-1] + np.interp(rest_ms, changes_ms, totals)
        return route.share * arrived

    def _rounds(self, route: Route, pace_ms: int) -> float:
        """Return the mean rounds of a guest who finds a seat. Those who are priced out have 0."""
        most = self._open_ms[route.choice.pit.name] / pace_ms
        if (like := (route.group.name, route.likeness, pace_ms, most)) not in self._known:
            self._known[like] = sum(
                share * mean_wagers(walk) / walk.prizes.wagers_a_round
                for walk, share in typical_walks(self._case, route, pace_ms, most)
            )
        return self._known[like]


def _running_total(spans: Iterable[tuple[int, int, Fraction | int]]) -> tuple[Floats, Floats]:
    """Return the times at which a rate changes, and how much has accrued by each."""
    starts, ends, rates = np.array([(0, 0, 0), *spans], float).T
    totals = np.cumsum((ends - starts) * rates)
    return np.ravel([starts, ends], "F"), np.append(0, totals.repeat(2)[:-1])


def _a_round(route: Route) -> tuple[float, float]:
    """Return one player's wagers in a round, and the bets that they have on the layout."""
    if not (layouts := route.choice.layouts):
        return 1, 1
    return prizes_of(route.choice, 1).wagers_a_round, 1 + sum(entry.most for entry in layouts[0])


def _pace_ms(pit: Pit, seats_taken: int) -> int:
    return pit.paces[max((n for n in pit.paces if n <= seats_taken), default=min(pit.paces))]
