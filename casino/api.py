"""The functions that `import casino` offers."""

from __future__ import annotations

import inspect
import sys
import traceback
import warnings
from collections.abc import Callable
from functools import wraps
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from casino import options
from casino.analysis.rounds import Day
from casino.answers import audit as audit_question
from casino.answers import check as check_question
from casino.answers import odds as odds_question
from casino.answers import ruin as ruin_question
from casino.answers import staff as staff_question
from casino.answers import tune as tune_question
from casino.answers.export import export as write_files
from casino.answers.summary.forms import RunSummary
from casino.batch import running
from casino.batch.request import requested_scenario
from casino.batch.watcher import Watcher
from casino.engines.simpy_floor import engine as simpy_floor
from casino.options import File
from casino.results import Results
from casino.scenario.examples import bundled
from casino.store.manifest import Shard
from casino.store.reading import RunInMemory, StoredRun, open_run
from casino.wording.keywords import naming_flags

if TYPE_CHECKING:  # these are slow to import
    from casino.answers.backtest import BacktestAnswer
    from casino.answers.bridge import BridgeDealAnswer, BridgeOddsAnswer
    from casino.answers.fit import DraftAnswer, FitAnswer
    from casino.answers.solve import SolveAnswer

Keywords = ParamSpec("Keywords")
Options = TypeVar("Options")
Returned = TypeVar("Returned")


def _taking(
    declared: Callable[Keywords, Options],
) -> Callable[[Callable[[Options], Returned]], Callable[Keywords, Returned]]:
    """Return a decorator that gives a function the signature of a class of options."""

    def decorate(function: Callable[[Options], Returned]) -> Callable[Keywords, Returned]:
        @wraps(function)
        def call(*arguments: Keywords.args, **keywords: Keywords.kwargs) -> Returned:
            with naming_flags(False):  # even in a user's file that a command is running
                return function(declared(*arguments, **keywords))

        # `help` and notebooks show this, so it leaves out what is only for the command line.
        parameters = inspect.signature(declared).parameters.values()
        plain = [each.replace(annotation=each.annotation.__origin__) for each in parameters]
        vars(call)["__signature__"] = inspect.signature(function).replace(parameters=plain)
        return call

    return decorate


class ClassicDay(NamedTuple):
    """The balances and the house's win, in dollars by round. Row 0 is the start."""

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
    scenario = requested_scenario(options.RunOptions(bundled()["classic"], seed=seed, set=rounds))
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


@_taking(options.RunOptions)
def run(request: options.RunOptions) -> Results:
    """Play a scenario (a path, a bundled name or a dict) into a folder, as `casino run` does.

    `set` maps paths to values. No report is written until `Results.report` is called.
    """
    return Results(RunSummary(running.run_scenario(request, _Warner())))


def load(folder: File) -> Results:
    """Open a stored run."""
    return Results(RunSummary(open_run(Path(folder))))


@_taking(options.OddsOptions)
def odds(question: options.OddsOptions) -> odds_question.OddsAnswer:
    """Return a game's exact odds. The keywords are the options of `casino odds`."""
    return odds_question.answer(question, _Warner())


@_taking(options.TuneOptions)
def tune(question: options.TuneOptions) -> tune_question.TuneAnswer:
    """Change a slot machine's strips to reach a return. `definition` is the new game."""
    return tune_question.answer(question, _Warner())


@_taking(options.BridgeOddsOptions)
def bridge_odds(question: options.BridgeOddsOptions) -> BridgeOddsAnswer:
    """Return the chance that a deal meets a condition, as `casino bridge odds` does."""
    from casino.answers import bridge

    return bridge.odds(question, _Warner())


@_taking(options.BridgeDealOptions)
def bridge_deal(question: options.BridgeDealOptions) -> BridgeDealAnswer:
    """Deal boards that meet a condition, as `casino bridge deal` does."""
    from casino.answers import bridge

    return bridge.deal(question, _Warner())


@_taking(options.ScenarioOptions)
def check(question: options.ScenarioOptions) -> check_question.CheckAnswer:
    """Return what was read from a scenario and an estimate of the job, as `casino check` does."""
    return check_question.answer(question, _Warner())


@_taking(options.ScenarioOptions)
def ruin(question: options.ScenarioOptions) -> ruin_question.RuinAnswer:
    """Calculate the odds of how each group's visit ends, as `casino ruin` does."""
    return ruin_question.answer(question, _Warner())


@_taking(options.FitOptions)
def fit(question: options.FitOptions) -> FitAnswer | DraftAnswer:
    """Write a scenario that reproduces a casino's records, or draft their file from an export."""
    from casino.answers.fit import answer

    return answer(question, _Warner())


@_taking(options.StaffOptions)
def staff(question: options.StaffOptions) -> staff_question.StaffAnswer:
    """Find how many tables to open in each hour, as `casino staff` does."""
    return staff_question.answer(question, _Warner())


@_taking(options.SolveOptions)
def solve(question: options.SolveOptions) -> SolveAnswer:
    """Find the value of a key at which a measure meets a target, as `casino solve` does.

    `vary` is "PATH=LOW..HIGH" or {PATH: (LOW, HIGH)}, and `target` is "MEASURE=VALUE" or a dict.
    """
    from casino.answers.solve import answer

    return answer(question, _Warner())


@_taking(options.BacktestOptions)
def backtest(question: options.BacktestOptions) -> BacktestAnswer:
    """Test a scenario against a casino's records. A page is written only if `out` names one."""
    from casino.report.backtest import answer

    return answer(question, _Warner())


def audit(run: File) -> audit_question.AuditAnswer:
    """Recheck a run. If it fails, `ok` is false and `fault` says where."""
    return audit_question.answer(Path(run))


@_taking(options.ReplayOptions)
def replay(request: options.ReplayOptions) -> Results:
    """Play one replication again, with its full log. `code` has the run's functions or files."""
    return Results(RunSummary(running.replay(_stored(request.run), request, _Warner())))


@_taking(options.ExportOptions)
def export(request: options.ExportOptions) -> list[Path]:
    """Write a run's matrices and summaries as "csv", "xlsx" or "mat", and return the files.

    "records" writes what a casino's own systems would have exported from the run.
    """
    files, notes = write_files(_stored(request.run), request, _Warner())
    for note in notes:
        _Warner().warn(note)
    return files


def _stored(run: File) -> StoredRun:
    return run._run if isinstance(run, Results) else open_run(Path(run))
