"""What several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:  # they load when a command needs them, so that --help is quick
    from casino.answers.answer import Answer
    from casino.cli.watching import ShownWatcher
    from casino.scenario.overrides import Setting

ScenarioName = Annotated[str, Argument(help="A scenario file, or the name of a bundled one.")]
Folder = Annotated[Path, Argument(metavar="DIR", help="A run folder.")]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="PATH=VALUE", help="Change a value, as in players.*.rounds=500."),
]
GameSettings = Annotated[
    list[str] | None,
    Option("--set", metavar="PATH=VALUE", help="Change a key of the game, as in pays.ship.5=600."),
]
Seed = Annotated[
    str | None, Option(metavar="N", help="Fixes the random draws. [default: a fresh one]")
]
Workers = Annotated[int | None, Option(metavar="N", help="[default: all cores, for a large job]")]
Out = Annotated[Path | None, Option(metavar="DIR", help="[default: a new folder under outputs/]")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the run that is in --out.")]
OverwriteFiles = Annotated[
    bool, Option("--overwrite", help="Replace even a file that is yours, or that you changed.")
]
NoReport = Annotated[bool, Option("--no-report", help="Write no report.html and no figures.")]
AllowPython = Annotated[bool, Option("--allow-python", help="Let the files run their Python code.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object, and nothing else.")]


def watching() -> "ShownWatcher":
    from casino.cli.watching import ShownWatcher

    return ShownWatcher()


def typed(settings: list[str] | None) -> "list[Setting]":
    from casino.scenario.loading import typed_settings

    return typed_settings(settings)


def give(answer: "Answer", as_json: bool) -> None:
    from casino.cli import output

    output.give(answer, as_json)
