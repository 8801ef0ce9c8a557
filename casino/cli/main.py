"""The commands. Each imports its work only when it runs, so that `--help` is quick."""

import atexit
import gc
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from casino import options
from casino.answers.answer import Answer
from casino.cli import console, output
from casino.cli.commands import command
from casino.cli.progress import when_long
from casino.core.errors import RunError, ScenarioError, quote
from casino.core.long_work import showing_long_work
from casino.core.version import __version__
from casino.options import Argument, Flag
from casino.wording.keywords import naming_flags

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
Json = Annotated[bool, Flag("Print one JSON object, and nothing else.")]
Full = Annotated[bool, Flag("Print every table, and not only what fits one screen.")]
NoReport = Annotated[bool, Flag("Write no report.html and no figures.")]

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
bridge = typer.Typer(
    no_args_is_help=True, help="The odds of bridge hands, and boards to practise on."
)
app.add_typer(bridge, name="bridge")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"casino-sim {__version__}")
        raise typer.Exit


@app.callback()
def _casino(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Simulate a casino, and see how far to trust the result. Start with: casino run classic"""


def _ask(answer: Callable[..., Answer], question: object, as_json: bool, is_full: bool) -> Answer:
    """Work out an answer while showing its progress, print it, and return it."""
    with output.ShownWatcher(is_full or as_json) as watcher:
        found = answer(question, watcher)
    output.give(found, as_json, is_full, watcher.lines)
    return found


@command(app)
def run(
    request: options.RunOptions, no_report: NoReport = False, json: Json = False, full: Full = False
) -> None:
    """Play a scenario, store it, and say what happened.

    Example:
      casino run classic --seed 1 --set "players.*.rounds=100"
    """
    from casino.cli import running

    running.run(request, not no_report, json, full)


@command(app)
def check(question: options.ScenarioOptions, json: Json = False, full: Full = False) -> None:
    """Check a scenario, show what was read, and estimate the job.

    Example:
      casino check friday_night --set replications=1000
    """
    from casino.answers.check import answer

    _ask(answer, question, json, full)


@command(app)
def odds(question: options.OddsOptions, json: Json = False, full: Full = False) -> None:
    """Show a game's exact odds.

    Example:
      casino odds prime --stake 10 --plays 100
    """
    from casino.answers.odds import answer

    _ask(answer, question, json, full)


@command(app)
def tune(question: options.TuneOptions, json: Json = False, full: Full = False) -> None:
    """Change a few of a slot machine's stops, to reach a return.

    Example:
      casino tune orchard --return 90% --out tuned.yaml
    """
    from casino.answers.tune import answer

    _ask(answer, question, json, full)


@command(app)
def ruin(question: options.ScenarioOptions, json: Json = False, full: Full = False) -> None:
    """Calculate the odds of how each group's visit ends.

    Example:
      casino ruin gamblers_ruin --set "players.*.bankroll=30"
    """
    from casino.answers.ruin import answer

    _ask(answer, question, json, full)


@command(app)
def fit(question: options.FitOptions, json: Json = False, full: Full = False) -> None:
    """Write a scenario of one week that reproduces a casino's records.

    Example:
      casino run friday_night --set sweep=null --replications 3 --out real --no-report
      casino export real --to records --out exports
      casino fit exports/records.yaml --out floor.yaml
    """
    from casino.answers.fit import DraftAnswer, answer

    with output.ShownWatcher(full or json) as watcher:
        found = answer(question, watcher)
    if isinstance(found, DraftAnswer) and not json:
        print(found.draft, end="")  # as it is, never wrapped
    else:
        output.give(found, json, full, watcher.lines)
    if not isinstance(found, DraftAnswer) and not found.reproduces:
        raise RunError("the scenario is written, but it does not reproduce the records")


@command(app)
def staff(question: options.StaffOptions, json: Json = False, full: Full = False) -> None:
    """Find how many tables to open in each hour, or in each shift.

    Example:
      casino staff friday_night --set sweep=null --table wheel --max-turnaway 40% --replications 3
    """
    from casino.answers.staff import answer

    if not _ask(answer, question, json, full)["meets_limit"]:
        raise RunError("the roster does not meet the limit on turn-aways")


@command(app)
def solve(question: options.SolveOptions, json: Json = False, full: Full = False) -> None:
    """Find the value of a key at which a measure meets a target.

    Example:
      casino solve gamblers_ruin --vary players.bold.goal=21..60 --target expected_win=17 --work 1s
    """
    from casino.answers.solve import answer

    if all(each["verdict"] == "never" for each in _ask(answer, question, json, full)["answers"]):
        raise RunError("the target is not met at any value tried")


@command(app)
def backtest(question: options.BacktestOptions, json: Json = False, full: Full = False) -> None:
    """Test whether a scenario reproduces a casino's records.

    Example:
      casino run friday_night --set sweep=null --replications 3 --out real --no-report
      casino export real --to records --out exports
      casino backtest friday_night exports/records.yaml --set sweep=null --replications 10
    """
    from casino.report.backtest import answer

    question.out = question.out or Path(
        "outputs", f"{Path(str(question.scenario)).stem}-backtest.html"
    )
    if not _ask(answer, question, json, full)["ok"]:
        raise RunError("the backtest failed: the scenario does not reproduce the records")


@command(app)
def report(
    run: options.RunSource,
    overwrite: options.OverwriteFiles = False,
    json: Json = False,
    full: Full = False,
) -> None:
    """Write a run's report.html again. With --full, also print the run's tables.

    Example:
      casino run classic --out day --no-report
      casino report day
    """
    from casino.answers.summary.forms import RunSummary
    from casino.report.page import write_report
    from casino.store.reading import open_run

    summary = RunSummary(open_run(Path(run)))
    page = write_report(summary, overwrite)
    if json:
        output.show_json({"report": str(page)})
    else:
        output.show([*(summary.text_parts() if full else []), f"Report: {page}"])


@command(app)
def compare(
    run: options.RunSource,
    base: Annotated[str, Flag("The number or name of the case to compare with.", "CASE")] = "0",
    json: Json = False,
    full: Full = False,
) -> None:
    """Compare each case of a run with a base case.

    Example:
      casino run raise_the_minimum --replications 10 --out minimum --no-report
      casino compare minimum --base Today
    """
    from casino.answers.compare import answer
    from casino.answers.summary.facts import Facts
    from casino.store.reading import open_run

    output.give(answer(Facts(open_run(Path(run))), base), json, full)


@command(app)
def audit(run: options.RunSource, json: Json = False, full: Full = False) -> None:
    """Recheck every part, payout and balance of a run.

    Example:
      casino run classic --out day --no-report
      casino audit day
    """
    from casino.answers.audit import answer

    found = answer(Path(run))
    if json or found.ok:
        output.give(found, json, full)
    if not found.ok:
        raise RunError(f"the audit failed: {found.fault}")


@command(app)
def replay(
    request: options.ReplayOptions,
    no_report: NoReport = False,
    json: Json = False,
    full: Full = False,
) -> None:
    """Play one replication of a run again, with its full log.

    Example:
      casino run gamblers_ruin --replications 10 --out many --no-report
      casino replay many --replication 7 --out seventh --no-report
    """
    from casino.cli import running

    running.replay(request, not no_report, json, full)


@command(app)
def export(request: options.ExportOptions, json: Json = False) -> None:
    """Write a run's matrices and summaries for other programs, or a casino's records of it.

    Example:
      casino run classic --out day --no-report
      casino export day --to csv
      casino export day --to xlsx --summary-only
    """
    from casino.answers.export import export
    from casino.store.reading import open_run

    with output.ShownWatcher(is_full=True) as watcher:
        files, notes = export(open_run(Path(request.run)), request, watcher)
    for note in notes:
        output.note(note)
    if json:
        output.show_json({"files": list(map(str, files)), "notes": notes})
    else:
        print(*files, sep="\n")


@command(app)
def examples(
    name: Annotated[str | None, Argument("The one to print.")] = None,
    json: Json = False,
    full: Full = False,
) -> None:
    """List the bundled scenarios and built-in games, or print one.

    Example:
      casino examples classic
    """
    from casino.answers.examples import every_example, example_file

    if not name:
        output.give(every_example(), json, full)
    elif json:
        output.show_json(example_file(name))
    else:
        print(example_file(name)["text"], end="")  # as it is, never wrapped


@command(bridge, "odds")
def bridge_odds(
    question: options.BridgeOddsOptions, json: Json = False, full: Full = False
) -> None:
    """Show the chance that a deal meets a condition.

    Example:
      casino bridge odds "hcp(north) >= 15" --simulate 100000
    """
    from casino.answers.bridge import odds

    _ask(odds, question, json, full)


@command(bridge, "deal")
def bridge_deal(
    question: options.BridgeDealOptions, json: Json = False, full: Full = False
) -> None:
    """Deal boards that meet a condition.

    Example:
      casino bridge deal "hcp(north) + hcp(south) >= 33" --boards 8 --pbn slams.pbn
    """
    from casino.answers.bridge import deal

    _ask(deal, question, json, full)


def main() -> None:
    console.leave_ascii()
    # Nothing here multiplies large matrices, and idle threads would only compete with workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Large libraries make many lasting objects: search them for garbage less, and not at exit.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    with console.lasting_output(), naming_flags(True):
        _answer()


def _answer() -> None:
    try:
        try:
            with showing_long_work(when_long):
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
