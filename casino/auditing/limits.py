"""Each pit's limits as time goes by, from the events that change them."""

import numpy as np

from casino.auditing.events import Events
from casino.auditing.floor_plan import FloorPlan
from casino.auditing.rows import Batch, Ints
from casino.auditing.sums import Beginnings
from casino.core.errors import quote
from casino.core.tallies import distinct
from casino.scenario.schedules import Schedule


class TableLimits:
    def __init__(self, plan: FloorPlan, batch: Batch, events: Events) -> None:
        self._plan, self._batch, self._events = plan, batch, events
        self._minimums = self._history("min_bet", [pit.min_bets for pit in plan.case.pits])
        self._maximums = self._history("max_bet", [pit.max_bets for pit in plan.case.pits])

    def between(self, day: Ints, table: Ints, earliest: Ints, latest: Ints) -> tuple[Ints, Ints]:
        """Return the lowest minimum and the highest maximum for a bet taken between two times."""
        if not self._plan.limits_change:
            return self._plan.min_bet[table], self._plan.max_bet[table]
        pit = day * len(self._plan.case.pits) + self._plan.pit[table]
        (pits, positions), span = distinct(pit), (earliest.min(), latest.max())

        def loosest(timeline: Beginnings, values: Ints, looser: np.ufunc) -> Ints:
            # Most limits hold from the earliest of these bets to the latest, and need one search.
            at_start, at_end = (timeline.latest(pits, np.full_like(pits, t)) for t in span)
            found = values[at_start][positions]
            rows = np.flatnonzero((at_start != at_end)[positions])
            first, last = (timeline.latest(pit[rows], time[rows]) for time in (earliest, latest))
            found[rows] = values[last]
            while (first < last).any():
                found[rows] = looser(found[rows], values[first])
                first = np.minimum(first + 1, last)
            return found

        return loosest(*self._minimums, np.minimum), loosest(*self._maximums, np.maximum)

    def _history(self, key: str, stated: list[Schedule[int]]) -> tuple[Beginnings, Ints]:
        """Return when one limit changed at each day's pits, and to what."""
        plan, days = self._plan, self._batch.days if self._plan.limits_change else 1
        firsts = np.tile([each.at(0) for each in stated], days)
        blocks = [np.array([np.arange(len(firsts)), np.full(len(firsts), -1), firsts])]
        for rows in self._events.pit_changes:
            pit = rows["day"] * len(stated) + plan.pit_in(rows)
            columns = np.array([pit, rows["time_ms"], rows["amount_cents"]])
            blocks.append(columns[:, rows.says("event", key)])
        columns = np.hstack(blocks)
        pits, times, values = columns = columns[:, columns[0].argsort(kind="stable")]
        if not plan.case.processes:  # which may set anything
            for number, schedule in enumerate(stated):
                is_logged = (pits % len(stated) == number) & (times >= 0)
                self._check_schedule(key, number, schedule, columns[:, is_logged])
        return Beginnings(pits, times), values

    def _check_schedule(self, key: str, number: int, stated: Schedule[int], changes: Ints) -> None:
        """Require a pit's limit to be what its schedule says, while anyone is on the floor."""
        case, (pits, times, values) = self._plan.case, changes
        if (stated.is_steady and not len(times)) or not case.pits[number].all_tables:
            return
        for day, until in enumerate(self._events.last_left.clip(max=case.duration_ms).tolist()):
            own = (pits // len(case.pits) == day) & (times < until)
            found = dict(zip(times[own].tolist(), values[own].tolist(), strict=True))
            if found != stated.changes(until):
                fault = f"{key} at {quote(case.pits[number].name)} does not follow its schedule"
                raise self._batch.fault("events", day, fault)
