"""The functions that `import casino` offers."""

from __future__ import annotations

import os
import sys
import traceback
import warnings
from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from casino.analysis.rounds import Day
from casino.answers import audit as audit_question
from casino.answers import check as check_question
from casino.answers import odds as odds_question
from casino.answers import ruin as ruin_question
from casino.answers import staff as staff_question
from casino.answers import tune as tune_question
from casino.answers.answer import Answer
from casino.answers.export import export as write_files
from casino.answers.summary.facts import Facts
from casino.batch import running
from casino.batch.request import Request
from casino.batch.stored_code import Given
from casino.batch.watcher import Watcher
from casino.engines.simpy_floor import engine as simpy_floor
from casino.games.pay_tables.own.python_games import Game
from casino.results import Results
from casino.scenario.examples import bundled
from casino.scenario.loading import Source, given_settings
from casino.store.folder import EXPORT
from casino.store.manifest import Shard
from casino.store.reading import RunInMemory, StoredRun, open_run

File = str | os.PathLike[str]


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
        frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
        ours = takewhile(
            lambda frame: frame.f_globals.get("__name__", "").startswith("casino."), frames
        )
        warnings.warn(text, stacklevel=1 + len(list(ours)))  # so that it names the caller's line


def run(
    scenario: Source,
    out: File | None = None,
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
        scenario, _path(out), seed, replications, given_settings(set or {}),
        log, engine, workers, scheduler, resume, overwrite, allow_python,
    )  # fmt: skip
    return Results(Facts(running.run_scenario(request, _Warner())))


def load(folder: File) -> Results:
    """Open a stored run."""
    return Results(Facts(open_run(Path(folder))))


def odds(
    game: File | Mapping[str, Any] | Game,
    *,
    simulate: int = 0,
    seed: int | None = None,
    allow_python: bool = False,
    bet: str | None = None,
    plays: int | None = None,
    observed: str | float | None = None,
    target_edge: str | float | None = None,
    outcome: str | None = None,
    play: File | Mapping[str, Any] | None = None,
    plot: File | None = None,
    par: File | None = None,
    chart: File | None = None,
    set: Mapping[str, Any] | None = None,
    against: File | Mapping[str, Any] | Game | None = None,
    stake: str | float | None = None,
    plot_average: File | None = None,
    overwrite: bool = False,
) -> odds_question.AnsweredOdds:
    """A game's exact odds. The keywords are the options of `casino odds`."""
    question = odds_question.Question(
        game, simulate, seed, bet, plays, observed, target_edge, outcome, play,
        _path(plot), _path(par), _path(chart), allow_python, given_settings(set or {}), against,
        stake, _path(plot_average), overwrite,
    )  # fmt: skip
    return odds_question.answer(question, _Warner())[1]


def tune(
    game: File | Mapping[str, Any],
    target: str | float,
    *,
    keep: str | Sequence[str] = (),
    out: File | None = None,
    seed: int = 0,
    set: Mapping[str, Any] | None = None,
    overwrite: bool = False,
) -> Answer:
    """Change a slot machine's strips to reach a return. `definition` is the new game."""
    kept = [keep] if isinstance(keep, str) else list(map(str, keep))
    question = tune_question.Question(game, target, kept, seed, given_settings(set or {}))
    return tune_question.answer(question, _path(out), overwrite, _Warner())


def bridge_odds(
    condition: File,
    *,
    given: File | None = None,
    north: str | None = None,
    east: str | None = None,
    south: str | None = None,
    west: str | None = None,
    simulate: int | None = None,
    seed: int | None = None,
    makes: str | None = None,
    boards: int | None = None,
    plot: File | None = None,
    overwrite: bool = False,
) -> Answer:
    """The chance that a deal meets a condition, as `casino bridge odds` gives it."""
    from casino.answers import bridge

    hands = {"north": north, "east": east, "south": south, "west": west}
    question = bridge.Question(
        condition, hands, seed, boards, makes, () if given is None else [given]
    )
    return bridge.odds(question, simulate, _path(plot), overwrite, _Warner())


def bridge_deal(
    condition: File = "",
    *,
    boards: int | None = None,
    pbn: File | None = None,
    north: str | None = None,
    east: str | None = None,
    south: str | None = None,
    west: str | None = None,
    seed: int | None = None,
    makes: str | None = None,
    overwrite: bool = False,
) -> Answer:
    """Boards that meet a condition, as `casino bridge deal` deals them."""
    from casino.answers import bridge

    hands = {"north": north, "east": east, "south": south, "west": west}
    return bridge.deal(
        bridge.Question(condition, hands, seed, boards, makes), _path(pbn), overwrite, _Warner()
    )


def check(
    scenario: Source, *, set: Mapping[str, Any] | None = None, allow_python: bool = False
) -> Answer:
    """What was read from a scenario, and an estimate of the job, as `casino check` gives them."""
    return check_question.answer(scenario, given_settings(set or {}), allow_python, _Warner())


def ruin(
    scenario: Source, *, set: Mapping[str, Any] | None = None, allow_python: bool = False
) -> ruin_question.RuinAnswer:
    """The calculated odds of how each group's visit ends, as `casino ruin` gives them."""
    return ruin_question.answer(scenario, given_settings(set or {}), allow_python, _Warner())


def staff(
    scenario: Source,
    max_turnaway: str | float = "2%",
    *,
    table: str | Sequence[str] = (),
    out: File | None = None,
    seed: int | None = None,
    replications: int | None = None,
    set: Mapping[str, Any] | None = None,
    workers: int | None = None,
    allow_python: bool = False,
    overwrite: bool = False,
) -> Answer:
    """How many tables to open in each hour, as `casino staff` finds it."""
    tables, settings = [table] if isinstance(table, str) else table, given_settings(set or {})
    question = staff_question.Question(
        scenario, max_turnaway, tables, seed, replications, settings, workers, allow_python
    )
    return staff_question.answer(question, _path(out), overwrite, _Warner())


def audit(run: File | Results) -> Answer:
    """Recheck a run. If it fails, `ok` is false and `fault` says where."""
    return audit_question.answer(run.path if isinstance(run, Results) else Path(run))


def replay(
    run: File | Results,
    replication: int,
    case: int = 0,
    out: File | None = None,
    *,
    overwrite: bool = False,
    code: File | Callable[..., object] | Given = (),
    allow_python: bool = False,
) -> Results:
    """Play one replication again, with its full log. `code` has the run's functions or files."""
    given = [code] if isinstance(code, str | os.PathLike) or callable(code) else code
    again = running.replay(
        _stored(run), case, replication, _path(out), overwrite, _Warner(), given, allow_python
    )
    return Results(Facts(again))


def export(
    run: File | Results, to: str, out: File | None = None, *, overwrite: bool = False
) -> list[Path]:
    """Write a run's matrices and summaries as "csv", "xlsx" or "mat", and give the files."""
    stored = _stored(run)
    files, notes = write_files(stored, to, _path(out) or stored.path / EXPORT, overwrite)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return files


def _stored(run: File | Results) -> StoredRun:
    return run._run if isinstance(run, Results) else open_run(Path(run))


def _path(file: File | None) -> Path | None:
    return None if file is None else Path(file)
