"""What each way of playing costs, so that `--engine auto` can pick the one that finishes first.

The figures are rough, in seconds on one core. They never change a run's rows.
"""

import os
from collections.abc import Iterable
from typing import NamedTuple

from casino.core.compile_cache import is_cached
from casino.engines.windows.fitness import fits_windows
from casino.floor.strategies import FLAT
from casino.scenario.model import Case
from casino.scenario.workload import pit_workloads, workload

LOGGING_S = 3e-7  # a wager
BUILDING_S = 1e-4  # a table, or a player
LOADING_S = 1.0  # Numba, and a kernel from the cache
COMPILING_GAMES_S = 1.0  # a family


class Costs(NamedTuple):
    kernel: str  # the function to compile
    compiling_s: float
    wager_s: float
    spin_s: float  # a flat bettor's wager at a machine, where there is no log
    visit_s: float  # and about as much for a table


SIMPY_FLOOR = Costs("", 0, 5e-6, 5e-6, 2e-4)
CALENDAR = Costs("play_calendar", 12, 8e-8, 1.5e-8, 2e-6)
WINDOWS = Costs("play_windows", 6, 8e-9, 8e-9, 1e-6)


def compiled_for(case: Case, logged: bool) -> Costs:
    """Return the kernel that `--engine fast` uses."""
    return WINDOWS if not logged and fits_windows(case) else CALENDAR


def replication_seconds(case: Case, costs: Costs, logged: bool) -> float:
    visits, wagers = workload(case)
    playing_s, choices = 0.0, (choice for group in case.groups for choice in group.choices)
    varied = {c.pit.name for c in choices if c.policy.strategy != FLAT or len(c.bets) > 1}
    for each in pit_workloads(case):
        plays_ahead = each.pit.game.style.machine and each.pit.name not in varied and not logged
        playing_s += each.bet_rounds * (costs.spin_s if plays_ahead else costs.wager_s)
    period_s = (1 + visits + len(case.tables)) * costs.visit_s + playing_s
    logging_s = wagers * LOGGING_S if logged else 0
    return period_s * case.played_ms / case.duration_ms + logging_s


def building_seconds(case: Case) -> float:
    """Return the time that each shard spends on making the floor's records."""
    seats = sum(pit.most_tables * pit.seats for pit in case.pits)
    return BUILDING_S * (len(case.tables) + min(seats, workload(case).visits))


def compiling_seconds(kernels: Iterable[Costs], cases: Iterable[Case]) -> float:
    """Return the time to compile what the cache lacks of these kernels and these cases' games."""
    games = {id(game): game for case in cases for game in case.games.values()}
    families = {game.rules().play.__name__ for game in games.values()}
    kernels_s = sum(costs.compiling_s for costs in kernels if not is_cached(costs.kernel))
    return kernels_s + sum(COMPILING_GAMES_S for family in families if not is_cached(family))


def is_worth_compiling(kernel: Costs, cases: Iterable[Case], saved_s: float) -> bool:
    """Return whether the kernel saves more time than it takes to get, unless Numba is off."""
    if os.environ.get("NUMBA_DISABLE_JIT", "") not in ("", "0") or saved_s <= LOADING_S:
        return False
    return saved_s > LOADING_S + compiling_seconds([kernel], cases)
