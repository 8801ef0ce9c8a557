"""Plays trial rosters, and keeps only what the search needs: a few sums for each pit and hour."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from casino.analysis.estimates import Floats
from casino.analysis.means import expected_profit
from casino.batch.in_memory import Trials
from casino.reading.values import DAY_MS, HOUR_MS, HOURS_A_WEEK, WEEK_MS
from casino.scenario.model import Case
from casino.scenario.schedules import Schedule
from casino.store.tables import Block, select

Counts = NDArray[np.int64]  # a roster: by staffed pit and hour
Flags = NDArray[np.bool_]
TOTALS = ("expected_profit", "profit", "table_hours", "visits", "turned_away", "sat", "waited_ms")


class RosterTrial(NamedTuple):
    """Arrays by replication, and then by staffed pit and by hour of the roster."""

    seekers: Floats  # who sat down there, or were turned away
    turned_away: Floats
    seated: Floats  # on average over the hour
    expected_profit: Floats  # of the whole floor, so only by hour
    totals: Floats  # by TOTALS

    def total(self, name: str) -> Floats:
        return self.totals[:, TOTALS.index(name)]


def roster_hours(case: Case) -> int:
    """Return the hours of the roster, which comes round each week."""
    return min(-(-case.duration_ms // HOUR_MS), HOURS_A_WEEK)


def names_days(case: Case) -> bool:
    """Return whether the roster is written with weekdays. If not, it comes round each day."""
    return case.duration_ms > DAY_MS or case.opening.day is not None


def as_schedule(counts: Counts, case: Case, times_ms: Counts | None = None) -> Schedule[int]:
    """Return what `count` makes of the written roster, in the hours of a warm-up too.

    The counts hold from these times after the opening, or else from each hour.
    """
    times_ms = np.arange(len(counts)) * HOUR_MS if times_ms is None else times_ms
    steps = tuple(zip(times_ms.tolist(), counts.tolist(), strict=True))
    return Schedule(steps, WEEK_MS if names_days(case) else DAY_MS)


def with_roster(
    case: Case, staffed: Sequence[str], counts: Counts, times_ms: Counts | None = None
) -> Case:
    rows = zip(staffed, counts, strict=True)
    return case.with_counts({name: as_schedule(row, case, times_ms) for name, row in rows})


class _Tally:
    """A few sums, which take an engine's rows in place of a run folder."""

    def __init__(self, staffed: Sequence[str], case: Case, replications: range) -> None:
        self._case, self._first = case, replications.start
        # The pits that are not staffed share the last place.
        places = {name: at for at, name in enumerate(staffed)}
        self._pits = np.array([places.get(pit.name, -1) for pit in case.pits])
        self._tables = {label: places.get(pit.name, -1) for label, pit in case.tables.items()}
        shape = len(replications), len(staffed) + 1, roster_hours(case)
        self._seekers, self._turned_away, self._seat_ms, self._profit = np.zeros((4, *shape))
        self._totals = np.zeros((len(TOTALS), len(replications)))

    def add(self, table: str, block: Block) -> None:
        if table == "searches":  # one that began in the warm-up belongs to no hour of the roster
            block = select(block, block["began_ms"] >= 0)
        day, sums = block["replication"] - self._first, {}
        if table == "searches":
            # A player may be moved from a closed table in the very instant that the floor closes.
            hour = np.minimum(block["began_ms"], self._case.duration_ms - 1) // HOUR_MS
            cell = day, self._pits[block["pit"]], hour % HOURS_A_WEEK
            np.add.at(self._seekers, cell, 1)
            np.add.at(self._turned_away, cell, block["is_in_vain"])
        elif table == "hours":
            pit = block["table"].map(lambda label: self._tables.get(label, -1))
            profit = expected_profit(self._case, block)
            np.add.at(self._seat_ms, (day, pit, block["hour"] % HOURS_A_WEEK), block["seat_ms"])
            np.add.at(self._profit, (day, pit, block["hour"] % HOURS_A_WEEK), profit)
            sums = {
                "expected_profit": profit,
                "table_hours": np.where(pit >= 0, block["open_ms"] / HOUR_MS, 0),
            }
        elif table == "players":
            sat = (block["sittings"] > 0) & (block["arrived_ms"] >= 0)
            sums = {"sat": sat, "waited_ms": block["waited_ms"] * sat}
        else:
            sums = {name: block[name] for name in ("visits", "turned_away")}
            sums["profit"] = block["profit_cents"]
        for name, amounts in sums.items():
            np.add.at(self._totals[TOTALS.index(name)], day, amounts)

    def result(self) -> RosterTrial:
        weeks = max(1, self._case.duration_ms / WEEK_MS)
        by_pit = self._seekers, self._turned_away, self._seat_ms / HOUR_MS / weeks
        seekers, turned_away, seated = (each[:, :-1] for each in by_pit)
        return RosterTrial(seekers, turned_away, seated, self._profit.sum(axis=1), self._totals.T)


class PlayRoster(Protocol):
    def __call__(
        self, counts: Counts | None, replications: range, times_ms: Counts | None = None
    ) -> RosterTrial:
        """Play a roster, or with None the scenario as given."""


def play_roster(
    trials: Trials,
    case: Case,
    staffed: Sequence[str],
    counts: Counts | None,
    replications: range,
    times_ms: Counts | None = None,
) -> RosterTrial:
    """Play a roster, or with None the case as given."""
    tried = case if counts is None else with_roster(case, staffed, counts, times_ms)
    pieces = trials.play(
        replace(tried, notes_searches=True), replications, partial(_Tally, staffed)
    )
    return RosterTrial(*map(np.concatenate, zip(*pieces, strict=True)))
