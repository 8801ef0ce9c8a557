"""The commands and their options."""

import atexit
import gc
import os
import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from casino.cli import bridge, console
from casino.cli.options import (
    AllowPython,
    Folder,
    GameSettings,
    Json,
    NoReport,
    Out,
    Overwrite,
    OverwriteFiles,
    ScenarioName,
    Seed,
    Settings,
    Workers,
    give,
    typed,
    watching,
)
from casino.core.errors import RunError, ScenarioError, quote
from casino.core.long_work import Advance, showing_long_work
from casino.core.version import __version__

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.add_typer(bridge.app, name="bridge")


def _show_long_work(noun: str, total: float, at_once: bool) -> AbstractContextManager[Advance]:
    from casino.cli.progress import when_long

    return when_long(noun, total, at_once)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"casino-sim {__version__}")
        raise typer.Exit


@app.callback()
def _casino(
    version: Annotated[
        bool, Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Simulate a casino, and see how far to trust the result. Start with: casino run classic"""


@app.command()
def run(
    scenario: ScenarioName,
    out: Out = None,
    seed: Seed = None,
    replications: Annotated[
        str | None, Option(metavar="N", help="Days to play of each case.")
    ] = None,
    settings: Settings = None,
    log: Annotated[
        str, Option(metavar="N|all", help="Replications a case that keep a full log.")
    ] = "1",
    engine: Annotated[
        str, Option(metavar="auto|events|fast", help="SimPy, compiled, or the sooner done.")
    ] = "auto",
    workers: Workers = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Play on a Dask cluster.")
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Finish the stopped run that is in --out.")
    ] = False,
    overwrite: Overwrite = False,
    no_report: NoReport = False,
    allow_python: AllowPython = False,
    json: Json = False,
) -> None:
    """Play a scenario, store it, and say what happened."""
    from casino.cli import running

    request = running.Request(
        scenario, out, seed, replications, typed(settings), log, engine.lower(),
        workers, scheduler, resume, overwrite, allow_python,
    )  # fmt: skip
    running.run(request, not no_report, json)


@app.command()
def check(
    scenario: ScenarioName,
    settings: Settings = None,
    allow_python: AllowPython = False,
    json: Json = False,
) -> None:
    """Check a scenario, show what was read, and estimate the job."""
    from casino.answers.check import answer

    with watching() as watcher:
        found = answer(scenario, typed(settings), allow_python, watcher)
    give(found, json)


@app.command()
def odds(
    game: Annotated[str, Argument(help="A game file, or the name of a built-in game.")],
    simulate: Annotated[
        str, Option(metavar="N", help="Also play the rule N times for real.")
    ] = "0",
    seed: Seed = None,
    bet: Annotated[str | None, Option(metavar="NAME", help="Show only this bet.")] = None,
    stake: Annotated[
        str | None, Option(metavar="DOLLARS", help="Give the results in dollars, with the working.")
    ] = None,
    plays: Annotated[
        str | None,
        Option(metavar="N", help="The chance that the house is ahead after N flat bets."),
    ] = None,
    observed: Annotated[
        str | None,
        Option(
            metavar="RETURN", help="With --plays: the chance of a return this low, such as 81%."
        ),
    ] = None,
    target_edge: Annotated[
        str | None, Option(metavar="EDGE", help="Find the pay that gives this edge, such as 5%.")
    ] = None,
    outcome: Annotated[
        str | None, Option(metavar="TEXT", help="Whose pay to find. [default: the best-paying]")
    ] = None,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw the distributions.")] = None,
    plot_average: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the running mean and total of --simulate.")
    ] = None,
    par: Annotated[
        Path | None, Option(metavar="FILE", help="Write a slot's PAR sheet (.xlsx or .csv).")
    ] = None,
    play: Annotated[
        str | None,
        Option(
            metavar="WAY", help="At blackjack: basic, hi_lo, mimic_dealer, never_bust, or a chart."
        ),
    ] = None,
    chart: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write blackjack's chart, as a sheet or a picture."),
    ] = None,
    settings: GameSettings = None,
    against: Annotated[
        str | None, Option(metavar="GAME", help="Show how the figures differ from this game's.")
    ] = None,
    overwrite: OverwriteFiles = False,
    allow_python: AllowPython = False,
    json: Json = False,
) -> None:
    """Show a game's exact odds."""
    from casino.answers.odds import Question, answer

    asked = bet, plays, observed, target_edge, outcome, play, plot, par, chart
    with watching() as watcher:
        more = typed(settings), against, stake, plot_average, overwrite
        question = Question(game, simulate, seed, *asked, allow_python, *more)
        found, _ = answer(question, watcher)
    give(found, json)


@app.command()
def tune(
    game: Annotated[str, Argument(help="A slot machine's game file, or a built-in name.")],
    target: Annotated[str, Option("--return", metavar="RETURN", help="Such as 92%.")],
    out: Annotated[Path, Option(metavar="FILE", help="The new game file (.yaml).")],
    keep: Annotated[
        list[str] | None,
        Option(metavar="SYMBOLS", help="Symbols to leave as they are, as in lamp,ship."),
    ] = None,
    seed: Annotated[str, Option(metavar="N", help="Another seed changes other stops.")] = "0",
    settings: GameSettings = None,
    overwrite: OverwriteFiles = False,
    json: Json = False,
) -> None:
    """Change a few of a slot machine's stops, to reach a return."""
    from casino.answers.tune import Question, answer

    with watching() as watcher:
        question = Question(game, target, keep or [], seed, typed(settings))
        found = answer(question, out, overwrite, watcher)
    give(found, json)


@app.command()
def ruin(
    scenario: ScenarioName,
    settings: Settings = None,
    allow_python: AllowPython = False,
    json: Json = False,
) -> None:
    """Calculate the odds of how each group's visit ends."""
    from casino.answers.ruin import answer

    with watching() as watcher:
        found = answer(scenario, typed(settings), allow_python, watcher)
    give(found, json)


@app.command()
def staff(
    scenario: ScenarioName,
    max_turnaway: Annotated[
        str, Option(metavar="SHARE", help="The most that a pit may turn away in any hour.")
    ] = "2%",
    tables: Annotated[
        list[str] | None,
        Option("--table", metavar="NAME", help="A pit to staff. [default: all but machines]"),
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the roster: .csv, .xlsx, .json, .yaml or a picture."),
    ] = None,
    seed: Seed = None,
    replications: Annotated[
        str | None,
        Option(metavar="N", help="For each trial roster. [default: by the size of the floor]"),
    ] = None,
    settings: Settings = None,
    workers: Workers = None,
    overwrite: OverwriteFiles = False,
    allow_python: AllowPython = False,
    json: Json = False,
) -> None:
    """Find how many tables to open in each hour."""
    from casino.answers.staff import Question, answer

    question = Question(
        scenario, max_turnaway, tables or [], seed, replications, typed(settings), workers,
        allow_python,
    )  # fmt: skip
    with watching() as watcher:
        found = answer(question, out, overwrite, watcher)
    give(found, json)
    if not found["meets_limit"]:
        raise RunError("the roster does not meet the limit on turn-aways")


@app.command()
def report(folder: Folder, overwrite: OverwriteFiles = False, json: Json = False) -> None:
    """Write a run's report.html again."""
    from casino.cli import stored

    stored.report(folder, overwrite, json)


@app.command()
def compare(
    folder: Folder,
    base: Annotated[int, Option(metavar="CASE", help="The case to compare with.")] = 0,
    json: Json = False,
) -> None:
    """Compare each case of a run with a base case."""
    from casino.cli import stored

    stored.compare(folder, base, json)


@app.command()
def audit(folder: Folder, json: Json = False) -> None:
    """Recheck every part, payout and balance of a run."""
    from casino.answers.audit import answer

    found = answer(folder)
    if json or found["ok"]:
        give(found, json)
    if not found["ok"]:
        raise RunError(f"the audit failed: {found['fault']}")


@app.command()
def replay(
    folder: Folder,
    replication: Annotated[int, Option(metavar="K", help="Counted from 0.")],
    case: Annotated[int, Option(metavar="C", help="Counted from 0.")] = 0,
    out: Out = None,
    overwrite: Overwrite = False,
    code: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="The run's Python file. [default: where it was]"),
    ] = None,
    no_report: NoReport = False,
    allow_python: AllowPython = False,
    json: Json = False,
) -> None:
    """Play one replication of a run again, with its full log."""
    from casino.cli import running

    running.replay(
        folder, case, replication, out, overwrite, code or [], allow_python, not no_report, json
    )


@app.command()
def export(
    folder: Folder,
    to: Annotated[str, Option(metavar="csv|xlsx|mat", help="The format.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="[default: the run's export/]")] = None,
    overwrite: OverwriteFiles = False,
    json: Json = False,
) -> None:
    """Write a run's matrices and summaries for other programs."""
    from casino.cli import stored

    stored.export(folder, to, out, overwrite, json)


@app.command()
def examples(
    name: Annotated[str | None, Argument(help="The one to print.")] = None, json: Json = False
) -> None:
    """List the bundled scenarios and built-in games, or print one."""
    from casino.cli.examples import answer

    answer(name, json)


def main() -> None:
    console.leave_ascii()
    # Nothing here multiplies large matrices, and idle threads would only compete with workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Large libraries make many lasting objects: search them for garbage less, and not at exit.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    with console.lasting_output():
        _answer()


def _answer() -> None:
    try:
        try:
            with showing_long_work(_show_long_work):
                app(prog_name="casino")
        finally:
            sys.stdout.flush()  # here, where a full disk can still be reported
    except ScenarioError as error:
        _fail(str(error), BAD_INPUT)
    except RunError as error:
        _fail(str(error), FAILED)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        file = error.filename2 or error.filename  # a draft's place, rather than the draft
        _fail(f"{file}: {cause}" if file else cause, FAILED)
    except UnicodeEncodeError as error:
        _fail(f"{quote(error.object)} cannot be written in {error.encoding}; rename it", BAD_INPUT)
    except KeyboardInterrupt:
        _fail("interrupted", INTERRUPTED)


def _fail(message: str, status: int) -> None:
    for line in message.splitlines():
        print(f"error: {line}", file=sys.stderr)
    sys.exit(status)
