"""The commands under `casino bridge`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from casino.cli.options import Json, OverwriteFiles, Seed, give, watching

app = typer.Typer(no_args_is_help=True, help="The odds of bridge hands, and boards to practise on.")

Condition = Annotated[
    str, Argument(help="In the language of the dealer program, or a file: 'hcp(north) >= 15'.")
]
Hand = Annotated[str | None, Option(metavar="HAND", help="Known cards, as in AQ542.KJ8.T32.K7.")]
Makes = Annotated[
    str | None,
    Option(metavar="CONTRACT", help="How often it makes, double dummy: 6NT, or '4S by north'."),
]


@app.command()
def odds(
    condition: Condition,
    given: Annotated[
        list[str] | None, Option(metavar="CONDITION", help="What is already known of the deal.")
    ] = None,
    north: Hand = None,
    east: Hand = None,
    south: Hand = None,
    west: Hand = None,
    simulate: Annotated[
        str | None, Option(metavar="N", help="Deals to shuffle. [default: 1,000,000]")
    ] = None,
    seed: Seed = None,
    makes: Makes = None,
    boards: Annotated[
        str | None, Option(metavar="N", help="Deals to play for --makes. [default: 200]")
    ] = None,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw exact beside dealt.")] = None,
    overwrite: OverwriteFiles = False,
    json: Json = False,
) -> None:
    """Show the chance that a deal meets a condition."""
    from casino.answers import bridge

    hands = {"north": north, "east": east, "south": south, "west": west}
    with watching() as watcher:
        question = bridge.Question(condition, hands, seed, boards, makes, given or ())
        found = bridge.odds(question, simulate, plot, overwrite, watcher)
    give(found, json)


@app.command()
def deal(
    condition: Condition = "",
    boards: Annotated[str | None, Option(metavar="N", help="[default: 16]")] = None,
    pbn: Annotated[Path | None, Option(metavar="FILE", help="Write the boards here.")] = None,
    north: Hand = None,
    east: Hand = None,
    south: Hand = None,
    west: Hand = None,
    seed: Seed = None,
    makes: Makes = None,
    overwrite: OverwriteFiles = False,
    json: Json = False,
) -> None:
    """Deal boards that meet a condition."""
    from casino.answers import bridge

    hands = {"north": north, "east": east, "south": south, "west": west}
    with watching() as watcher:
        found = bridge.deal(
            bridge.Question(condition, hands, seed, boards, makes), pbn, overwrite, watcher
        )
    give(found, json)
