"""The course of many replications side by side: the house's win so far, at each of some steps."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from casino.analysis.pits import hours_played
from casino.reading.values import HOUR_MS
from casino.scenario.model import Case
from casino.store.reading import Run
from casino.store.tables import Block

STEPS = 120
MOST_LOGGED = 200  # more would hardly move a band, and each is a whole log to read
MOST_GROUPS = 24


class Courses(NamedTuple):
    steps: NDArray[np.int64]  # rounds, or ms from the opening
    wins: NDArray[np.float64]  # in cents, by replication, group and step

    @property
    def house(self) -> NDArray[np.float64]:
        return self.wins.sum(axis=1)


def _group_numbers(case: Case, block: Block) -> NDArray[np.int64]:
    """Those past MOST_GROUPS count together as one more, so that the house's win is whole."""
    numbers = {group.name: at for at, group in enumerate(case.groups[:MOST_GROUPS])}
    return block["group"].map(lambda name: numbers.get(name, MOST_GROUPS))


def _courses(
    case: Case,
    days: range,
    steps: NDArray[np.int64],
    blocks: Iterable[Block],
    when_and_win: Callable[[Block], tuple[NDArray[np.int64], NDArray[np.int64]]],
) -> Courses:
    wins = np.zeros((len(days), min(len(case.groups), MOST_GROUPS + 1), len(steps)))
    for block in blocks:
        when, cents = when_and_win(block)
        group = _group_numbers(case, block) if "group" in block else 0
        rows = (block["replication"] - days.start) * wins.shape[1] + group
        cells = rows * len(steps) + np.minimum(steps.searchsorted(when), len(steps) - 1)
        np.add.at(wins.ravel(), cells, cents.astype(float))
    return Courses(steps, wins.cumsum(axis=2, out=wins))


def _steps_to_last(run: Run, case: Case, days: range, column: str) -> NDArray[np.int64]:
    blocks = run.column("players", column, case.number, replication=days)
    last = max((int(block.max()) for block in blocks), default=0)
    return np.unique(np.linspace(0, last, STEPS + 1).astype(np.int64))


def of_wagers(run: Run, case: Case, days: range, by_round: bool) -> Courses:
    """For logged replications."""
    when = "round" if by_round else "time_ms"
    columns = f"replication group {when} stake_cents payout_cents"
    return _courses(
        case,
        days,
        _steps_to_last(run, case, days, "rounds" if by_round else "left_ms"),
        run.scan("wagers", columns, case.number, replication=days),
        lambda block: (block[when], block["stake_cents"] - block["payout_cents"]),
    )


def of_visits(run: Run, case: Case, days: range) -> Courses:
    """It needs no log. A visit's whole result counts when the player leaves."""
    columns = "replication group left_ms start_cents end_cents"
    return _courses(
        case,
        days,
        _steps_to_last(run, case, days, "left_ms"),
        run.scan("players", columns, case.number, replication=days),
        lambda block: (block["left_ms"], block["start_cents"] - block["end_cents"]),
    )


def of_hours(run: Run, case: Case, days: range) -> Courses:
    """It needs no log, but it is right only for the house, and only on the hour."""
    hours = np.unique(np.linspace(0, hours_played(run, case), 2 * STEPS + 1).astype(np.int64))
    return _courses(
        case,
        days,
        hours * HOUR_MS,
        run.scan("hours", "replication hour win_cents", case.number, replication=days),
        lambda block: ((block["hour"] + 1) * HOUR_MS, block["win_cents"]),
    )


def bankrolls(run: Run, case: Case, days: range) -> NDArray[np.float64]:
    """What each group brought, in cents, by replication and group."""
    columns = "replication group start_cents"
    return _courses(
        case,
        days,
        np.zeros(1, np.int64),
        run.scan("players", columns, case.number, replication=days),
        lambda block: (0 * block["start_cents"], block["start_cents"]),
    ).wins[..., 0]
