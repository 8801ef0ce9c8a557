"""The course of many replications side by side: the house's win so far, at each of some steps."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from casino.analysis.estimates import Floats, Ints
from casino.analysis.pits import hours_played
from casino.reading.values import HOUR_MS
from casino.scenario.model import Case
from casino.store.reading import Run
from casino.store.tables import Block

STEPS = 120
MOST_LOGGED = 200  # more would hardly move a band, and each is a whole log to read
MOST_GROUPS = 24
Amounts = tuple[Block, Ints, Ints]  # some rows, their times, their cents


class Courses(NamedTuple):
    steps: Ints  # rounds, or ms from the opening
    wins: Floats  # in cents, by replication, group and step

    @property
    def house(self) -> Floats:
        return self.wins.sum(axis=1)


def _courses(case: Case, days: range, steps: Ints, amounts: Iterable[Amounts]) -> Courses:
    wins = np.zeros((len(days), min(len(case.groups), MOST_GROUPS + 1), len(steps)))
    # The groups past MOST_GROUPS share one number, so that the house's win is whole.
    numbers = {group.name: min(at, MOST_GROUPS) for at, group in enumerate(case.groups)}
    for block, when, cents in amounts:
        group = (
            block["group"].map(lambda name: numbers.get(name, MOST_GROUPS))
            if "group" in block
            else 0
        )
        rows = (block["replication"] - days.start) * wins.shape[1] + group
        cells = rows * len(steps) + np.minimum(steps.searchsorted(when), len(steps) - 1)
        np.add.at(wins.ravel(), cells, cents.astype(float))
    return Courses(steps, wins.cumsum(axis=2, out=wins))


def _steps_to_last(run: Run, case: Case, days: range, column: str) -> Ints:
    blocks = run.column("players", column, case.number, replication=days)
    last = max((int(block.max()) for block in blocks), default=0)
    return np.unique(np.linspace(0, last, STEPS + 1).astype(np.int64))


def of_wagers(run: Run, case: Case, days: range, by_round: bool) -> Courses:
    """Return the courses of logged replications, wager by wager."""
    when = "round" if by_round else "time_ms"
    columns = f"replication group {when} stake_cents payout_cents"
    blocks = run.scan("wagers", columns, case.number, replication=days)
    steps = _steps_to_last(run, case, days, "rounds" if by_round else "left_ms")
    wins = ((b, b[when], b["stake_cents"] - b["payout_cents"]) for b in blocks)
    return _courses(case, days, steps, wins)


def of_visits(run: Run, case: Case, days: range) -> Courses:
    """Return courses that need no log, in which a visit's result counts when the player leaves."""
    columns = "replication group left_ms start_cents end_cents"
    blocks = run.scan("players", columns, case.number, replication=days)
    wins = ((b, b["left_ms"], b["start_cents"] - b["end_cents"]) for b in blocks)
    return _courses(case, days, _steps_to_last(run, case, days, "left_ms"), wins)


def of_hours(run: Run, case: Case, days: range) -> Courses:
    """Return courses that need no log, and are right only for the house and only on the hour."""
    hours = np.unique(np.linspace(0, hours_played(run, case), 2 * STEPS + 1).astype(np.int64))
    blocks = run.scan("hours", "replication hour win_cents", case.number, replication=days)
    wins = ((b, (b["hour"] + 1) * HOUR_MS, b["win_cents"]) for b in blocks)
    return _courses(case, days, hours * HOUR_MS, wins)


def bankrolls(run: Run, case: Case, days: range) -> Floats:
    """Return what each group brought, in cents, by replication and group."""
    blocks = run.scan("players", "replication group start_cents", case.number, replication=days)
    brought = ((b, np.zeros_like(b["start_cents"]), b["start_cents"]) for b in blocks)
    return _courses(case, days, np.zeros(1, np.int64), brought).wins[..., 0]
