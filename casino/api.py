"""The functions that `import casino` offers."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from casino.analysis.rounds import Day
from casino.batch.request import Request
from casino.batch.running import Watcher, run_scenario
from casino.core.streams import fresh_seed
from casino.engines.simpy_floor import engine as simpy_floor
from casino.exact.odds import MOST_PLAYS, Odds, find_odds, listed_bets
from casino.games.catalogue import load_game
from casino.games.own.python_games import Game
from casino.reading import values
from casino.reading.tree import option
from casino.report.facts import Facts
from casino.results import Results
from casino.scenario.examples import bundled
from casino.scenario.loading import given_settings
from casino.scenario.warnings import game_warnings
from casino.store.manifest import Shard
from casino.store.reading import RunInMemory, open_run


class ClassicDay(NamedTuple):
    """Dollars by round. Row 0 is the start."""

    slot_players: NDArray[np.float64]
    roulette_players: NDArray[np.float64]
    house_earnings: NDArray[np.float64]


def classic_day(
    slot_rounds: int = 1000, roulette_rounds: int = 1000, seed: int | None = None
) -> ClassicDay:
    """Play the classic day in memory. It writes no files."""
    rounds = {
        "players.slot_players.rounds": slot_rounds,
        "players.roulette_players.rounds": roulette_rounds,
    }
    scenario = Request(bundled()["classic"], seed=seed, settings=given_settings(rounds)).scenario()
    stored = RunInMemory(scenario, Shard(0, 0, 1, "events", True))
    simpy_floor.play(scenario.cases[0], range(1), True, stored)
    day = Day(stored, 0, 0)
    slots, roulette = (day.balances(group, group.rounds)[1] / 100 for group in day.case.groups)
    return ClassicDay(slots, roulette, day.house_earnings(max(len(slots), len(roulette)) - 1) / 100)


class _Warner(Watcher):
    def warn(self, text: str) -> None:
        warnings.warn(text, stacklevel=4)


def run(
    scenario: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str] | None = None,
    *,
    seed: int | None = None,
    replications: int | None = None,
    set: Mapping[str, Any] | None = None,
    log: int | str = 1,
    engine: str = "auto",
    workers: int | None = None,
    scheduler: str | None = None,
    resume: bool = False,
    overwrite: bool = False,
    allow_python: bool = False,
) -> Results:
    """Play a scenario (a path, a bundled name or a dict) into a folder, as `casino run` does.

    `set` maps paths to values. No report is written until `Results.report` is called.
    """
    request = Request(
        scenario, None if out is None else Path(out), seed, replications, given_settings(set or {}),
        log, engine, workers, scheduler, resume, overwrite, allow_python,
    )  # fmt: skip
    return Results(Facts(run_scenario(request, _Warner())))


def load(folder: str | os.PathLike[str]) -> Results:
    """Open a stored run."""
    return Results(Facts(open_run(Path(folder))))


def odds(
    game: str | os.PathLike[str] | Mapping[str, Any] | Game,
    *,
    simulate: int = 0,
    seed: int | None = None,
    allow_python: bool = False,
) -> Odds:
    """A game's exact odds. With `simulate`, its rule is also played that often with real draws."""
    playable = load_game(game, allow_python)
    for warning in game_warnings(playable, playable.bets):
        warnings.warn(warning, stacklevel=2)
    plays = option("simulate", simulate, values.whole(0, MOST_PLAYS))
    return find_odds(
        playable,
        listed_bets(playable),
        plays,
        fresh_seed() if seed is None else option("seed", seed, values.seed),
    )
