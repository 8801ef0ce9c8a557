"""The options of each command, declared once.

A class here is both the signature of a function in `api.py` and the arguments of a command in
`cli/main.py`. It holds the values as they were given, and the code that answers the command reads
and checks them. Nothing heavy is imported, so that `casino --help` is quick.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from casino.scenario.typed_keys import GameSource, ScenarioKeys


class Argument(NamedTuple):
    """How the command line takes a value by its position."""

    help: str
    metavar: str | None = None
    type: object = str


class Flag(NamedTuple):
    """How the command line takes a value by its name. A flag without a `metavar` is a switch."""

    help: str
    metavar: str | None = None
    type: object = str
    is_required: bool = False  # on the command line, although Python has a default
    name: str | None = None  # of the flag, if it is not that of the keyword


File = str | PathLike[str]
Whole = int | str  # text may be spelt as in a scenario file, such as "10,000"
Number = float | str
Changes = Mapping[str, Any] | Sequence[str] | None  # values by path, or texts such as "PATH=VALUE"
CodeSource = File | Callable[..., object]

ScenarioSource = Annotated[
    File | ScenarioKeys, Argument("A scenario file, or the name of a bundled one.")
]
RunSource = Annotated[File, Argument("A run folder.", "DIR", Path)]
Settings = Annotated[
    Changes, Flag("Change a value, as in players.*.rounds=500.", "PATH=VALUE", list[str])
]
GameSettings = Annotated[
    Changes, Flag("Change a key of the game, as in pays.ship.5=600.", "PATH=VALUE", list[str])
]
Seed = Annotated[Whole | None, Flag("Fixes the random draws. [default: a fresh one]", "N")]
Workers = Annotated[int | None, Flag("[default: all cores, for a large job]", "N", int)]
Out = Annotated[File | None, Flag("[default: a new folder under outputs/]", "DIR", Path)]
OverwriteRun = Annotated[bool, Flag("Replace the run that is in --out.")]
OverwriteFiles = Annotated[bool, Flag("Replace even a file that is yours, or that you changed.")]
AllowPython = Annotated[bool, Flag("Let the files run their Python code.")]
RunCode = Annotated[
    CodeSource | Sequence[CodeSource] | None,
    Flag("The run's Python file. [default: where it was]", "FILE", list[Path]),
]
Condition = Annotated[
    File, Argument("In the language of the dealer program, or a file: 'hcp(north) >= 15'.")
]
KnownCards = Annotated[str | None, Flag("Known cards, as in AQ542.KJ8.T32.K7.", "HAND")]


def as_list(given: object) -> list[Any]:
    """Return the values of an option that takes none, one or several."""
    if given is None:
        return []
    if isinstance(given, str) or not hasattr(given, "__iter__"):
        return [given]
    return list(given)


@dataclass
class RunOptions:
    scenario: ScenarioSource
    out: Out = None
    _: KW_ONLY
    seed: Seed = None
    replications: Annotated[Whole | None, Flag("Days to play of each case.", "N")] = None
    precision: Annotated[
        str | None,
        Flag("Play enough to know the expected profit this closely: 2% or '$50'.", "MARGIN"),
    ] = None
    reserve: Annotated[
        Number | None, Flag("Add this reserve, such as 99.99%, and play enough for it.", "LEVEL")
    ] = None
    set: Settings = None
    log: Annotated[Whole, Flag("Replications a case that keep a full log.", "N|all")] = 1
    engine: Annotated[str, Flag("SimPy, compiled, or the sooner done.", "auto|events|fast")] = (
        "auto"
    )
    workers: Workers = None
    scheduler: Annotated[str | None, Flag("Play on a Dask cluster.", "ADDRESS")] = None
    resume: Annotated[bool, Flag("Finish the stopped run that is in --out.")] = False
    overwrite: OverwriteRun = False
    allow_python: AllowPython = False

    def __post_init__(self) -> None:
        self.engine = str(self.engine).lower()


@dataclass
class ScenarioOptions:
    """The options of `check` and `ruin`."""

    scenario: ScenarioSource
    _: KW_ONLY
    set: Settings = None
    allow_python: AllowPython = False


@dataclass
class OddsOptions:
    game: Annotated[GameSource, Argument("A game file, or the name of a built-in game.")]
    _: KW_ONLY
    simulate: Annotated[Whole, Flag("Also play the rule N times for real.", "N")] = 0
    seed: Seed = None
    bet: Annotated[str | None, Flag("Show only this bet.", "NAME")] = None
    stake: Annotated[
        Number | None, Flag("Give the results in dollars, with the working.", "DOLLARS")
    ] = None
    plays: Annotated[
        Whole | None, Flag("The chance that the house is ahead after N flat bets.", "N")
    ] = None
    observed: Annotated[
        Number | None,
        Flag("With --plays: the chance of a return this far out, such as 81% or 110%.", "RETURN"),
    ] = None
    target_edge: Annotated[
        Number | None, Flag("Find the pay that gives this edge, such as 5%.", "EDGE")
    ] = None
    outcome: Annotated[
        str | None, Flag("Whose pay to find. [default: the best-paying]", "TEXT")
    ] = None
    plot: Annotated[File | None, Flag("Draw the distributions.", "FILE", Path)] = None
    plot_average: Annotated[
        File | None, Flag("Draw the running mean and total of --simulate.", "FILE", Path)
    ] = None
    par: Annotated[File | None, Flag("Write a slot's PAR sheet (.xlsx or .csv).", "FILE", Path)] = (
        None
    )
    play: Annotated[
        File | Mapping[str, Any] | None,
        Flag("How to decide: one of the game's named ways, or a chart's file.", "WAY"),
    ] = None
    mistakes: Annotated[
        Number | None, Flag("The share of decisions that are second best, such as 5%.", "SHARE")
    ] = None
    chart: Annotated[
        File | None, Flag("Write the strategy chart, as a sheet or a picture.", "FILE", Path)
    ] = None
    set: GameSettings = None
    against: Annotated[
        GameSource | None, Flag("Show how the figures differ from this game's.", "GAME")
    ] = None
    overwrite: OverwriteFiles = False
    allow_python: AllowPython = False


@dataclass
class TuneOptions:
    game: Annotated[GameSource, Argument("A slot machine's game file, or a built-in name.")]
    target: Annotated[Number, Flag("Such as 92%.", "RETURN", name="return")]
    _: KW_ONLY
    out: Annotated[
        File | None, Flag("The new game file (.yaml).", "FILE", Path, is_required=True)
    ] = None
    keep: Annotated[
        Sequence[str] | None,
        Flag("Symbols to leave as they are, as in lamp,ship.", "SYMBOLS", list[str]),
    ] = None
    seed: Annotated[Whole, Flag("Another seed changes other stops.", "N")] = 0
    set: GameSettings = None
    allow_python: AllowPython = False
    overwrite: OverwriteFiles = False


@dataclass
class FitOptions:
    records: Annotated[
        File | Mapping[str, Any], Argument("A records file, or an export to draft one from.")
    ]
    _: KW_ONLY
    out: Annotated[
        File | None, Flag("The scenario to write (.yaml). Its sheets go beside it.", "FILE", Path)
    ] = None
    from_: Annotated[str | date | None, Flag("The first day to fit.", "DATE")] = None
    until: Annotated[str | date | None, Flag("The last day to fit.", "DATE")] = None
    seed: Annotated[Whole, Flag("Another seed tries the model on other draws.", "N")] = 0
    workers: Workers = None
    overwrite: OverwriteFiles = False
    allow_python: AllowPython = False


@dataclass
class StaffOptions:
    scenario: ScenarioSource
    max_turnaway: Annotated[
        Number, Flag("The most that a pit may turn away in any hour.", "SHARE")
    ] = "2%"
    _: KW_ONLY
    table: Annotated[
        Sequence[str] | None, Flag("A pit to staff. [default: all but machines]", "NAME", list[str])
    ] = None
    shift: Annotated[
        str | None, Flag("Open tables only for whole shifts, such as 8h.", "LENGTH")
    ] = None
    starts: Annotated[
        Sequence[str] | None,
        Flag("When shifts may start, as in 04:00,12:00. [default: any hour]", "TIMES", list[str]),
    ] = None
    most: Annotated[
        Whole | Mapping[str, Whole] | Sequence[Whole] | None,
        Flag("The most tables that a pit may open. [default: its count]", "N|PIT=N", list[str]),
    ] = None
    out: Annotated[
        File | None, Flag("Write the roster: .csv, .xlsx, .json, .yaml or a picture.", "FILE", Path)
    ] = None
    seed: Seed = None
    replications: Annotated[
        Whole | None, Flag("For each trial roster. [default: by the size of the floor]", "N")
    ] = None
    set: Settings = None
    workers: Workers = None
    overwrite: OverwriteFiles = False
    allow_python: AllowPython = False


@dataclass
class SolveOptions:
    scenario: ScenarioSource
    vary: Annotated[
        str | Mapping[str, Sequence[Number]],
        Flag("The key and its range. Arrivals also take shares: 50%..100%.", "PATH=LOW..HIGH"),
    ]
    target: Annotated[
        str | Mapping[str, Number],
        Flag("Such as gain=0, turned_away=5% or reserve_99=250000.", "MEASURE=VALUE"),
    ]
    _: KW_ONLY
    case: Annotated[
        Whole | None, Flag("The case in which to vary the key, by name or number.", "CASE|both")
    ] = None
    work: Annotated[str, Flag("About the most to play, in time of one core.", "DURATION")] = "40s"
    plot: Annotated[File | None, Flag("Draw the measure across the range.", "FILE", Path)] = None
    seed: Seed = None
    set: Settings = None
    workers: Workers = None
    overwrite: OverwriteFiles = False
    allow_python: AllowPython = False


@dataclass
class BacktestOptions:
    scenario: ScenarioSource
    records: Annotated[File | Mapping[str, Any], Argument("A records file.")]
    _: KW_ONLY
    from_: Annotated[str | date | None, Flag("The first day to test.", "DATE")] = None
    until: Annotated[str | date | None, Flag("The last day to test.", "DATE")] = None
    out: Annotated[
        File | None, Flag("The page. [default: outputs/SCENARIO-backtest.html]", "FILE", Path)
    ] = None
    seed: Seed = None
    replications: Annotated[
        Whole | None, Flag("To play of the model. [default: by the size of the floor]", "N")
    ] = None
    set: Settings = None
    workers: Workers = None
    overwrite: OverwriteFiles = False
    allow_python: AllowPython = False


@dataclass
class ReplayOptions:
    run: RunSource
    replication: Annotated[int, Flag("Counted from 0.", "K", int)]
    case: Annotated[int, Flag("Counted from 0.", "C", int)] = 0
    out: Out = None
    _: KW_ONLY
    overwrite: OverwriteRun = False
    code: RunCode = None
    allow_python: AllowPython = False


@dataclass
class ExportOptions:
    run: RunSource
    to: Annotated[str, Flag("The format.", "csv|xlsx|mat|records")]
    out: Annotated[File | None, Flag("[default: the run's export/]", "DIR", Path)] = None
    _: KW_ONLY
    summary_only: Annotated[bool, Flag("Leave out the large tables and the matrices.")] = False
    overwrite: OverwriteFiles = False
    # Only records need these, since only they play the run again.
    workers: Workers = None
    code: RunCode = None
    allow_python: AllowPython = False


@dataclass(kw_only=True)
class BridgeOptions:
    """The options that both bridge commands take."""

    north: KnownCards = None
    east: KnownCards = None
    south: KnownCards = None
    west: KnownCards = None
    seed: Seed = None
    makes: Annotated[
        str | None, Flag("How often it makes, double dummy: 6NT, or '4S by north'.", "CONTRACT")
    ] = None
    overwrite: OverwriteFiles = False


@dataclass
class BridgeOddsOptions(BridgeOptions):
    condition: Condition
    _: KW_ONLY
    given: Annotated[
        File | Sequence[File] | None,
        Flag("What is already known of the deal.", "CONDITION", list[str]),
    ] = None
    simulate: Annotated[Whole | None, Flag("Deals to shuffle. [default: 1,000,000]", "N")] = None
    boards: Annotated[Whole | None, Flag("Deals to play for --makes. [default: 200]", "N")] = None
    plot: Annotated[File | None, Flag("Draw exact beside dealt.", "FILE", Path)] = None


@dataclass
class BridgeDealOptions(BridgeOptions):
    condition: Condition = ""
    _: KW_ONLY
    boards: Annotated[Whole | None, Flag("[default: 16]", "N")] = None
    pbn: Annotated[File | None, Flag("Write the boards here.", "FILE", Path)] = None
