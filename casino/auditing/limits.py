"""Each pit's limits as time goes by, from the events that change them."""

from __future__ import annotations

import numpy as np

from casino.auditing.events import Events
from casino.auditing.floor_plan import FloorPlan
from casino.auditing.rows import Batch, Ints
from casino.auditing.sums import Timeline
from casino.core.errors import quote
from casino.scenario.schedules import Schedule


class Limits:
    def __init__(self, plan: FloorPlan, batch: Batch, events: Events) -> None:
        self._plan, pits = plan, plan.case.pits
        self._least = _Limit(plan, batch, events, "min_bet", [pit.min_bets for pit in pits])
        self._most = _Limit(plan, batch, events, "max_bet", [pit.max_bets for pit in pits])

    def between(self, day: Ints, table: Ints, earliest: Ints, latest: Ints) -> tuple[Ints, Ints]:
        """The lowest minimum and the highest maximum for a bet taken between two times."""
        if not self._plan.limits_change:
            return self._plan.min_bet[table], self._plan.max_bet[table]
        pit = day * len(self._plan.case.pits) + self._plan.pit[table]
        return (
            self._least.loosest(pit, earliest, latest, np.minimum),
            self._most.loosest(pit, earliest, latest, np.maximum),
        )


class _Limit:
    def __init__(
        self, plan: FloorPlan, batch: Batch, events: Events, key: str, stated: list[Schedule[int]]
    ) -> None:
        firsts = np.tile([each.at(0) for each in stated], batch.days if plan.limits_change else 1)
        blocks = [np.array([np.arange(len(firsts)), np.full(len(firsts), -1), firsts])]
        for rows in events.pit_changes:
            pit = rows["day"] * len(stated) + plan.pit[rows.numbered("table", plan.tables)]
            columns = np.array([pit, rows["time_ms"], rows["amount_cents"]])
            blocks.append(columns[:, rows.says("event", key)])
        columns = np.hstack(blocks)
        pits, times, self._values = columns[:, columns[0].argsort(kind="stable")]
        self._timeline = Timeline(pits, times)
        if not plan.case.processes:  # which may set anything
            self._check(plan, batch, key, stated, pits, times, events.last_left)

    def _check(
        self,
        plan: FloorPlan,
        batch: Batch,
        key: str,
        stated: list[Schedule[int]],
        pits: Ints,
        times: Ints,
        last_left: Ints,
    ) -> None:
        """While anyone is on the floor, the limit is what its schedule says."""
        for number, schedule in enumerate(stated):
            logged = (pits % len(stated) == number) & (times >= 0)
            if (schedule.is_steady and not logged.any()) or not plan.case.pits[number].all_tables:
                continue
            for day, until in enumerate(last_left.tolist()):
                pit, until = day * len(stated) + number, min(until, plan.case.duration_ms)
                own = logged & (pits == pit) & (times < until)
                found = dict(zip(times[own].tolist(), self._values[own].tolist(), strict=True))
                if found != schedule.changes(until):
                    name = quote(plan.case.pits[number].name)
                    raise batch.fault(
                        "events", day, f"{key} at {name} does not follow its schedule"
                    )

    def loosest(self, pit: Ints, earliest: Ints, latest: Ints, looser: np.ufunc) -> Ints:
        first, last = self._timeline.latest(pit, earliest), self._timeline.latest(pit, latest)
        found = self._values[last]
        while (first < last).any():
            found, first = looser(found, self._values[first]), np.minimum(first + 1, last)
        return found
