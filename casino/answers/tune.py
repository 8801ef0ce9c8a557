"""`casino tune`."""

from __future__ import annotations

import re
from collections import Counter
from fractions import Fraction
from pathlib import Path
from typing import Any

from casino.answers.answer import Answer, Parts
from casino.answers.differences import changed_stops, stops_table
from casino.answers.games import game_with
from casino.batch.watcher import Watcher
from casino.core.errors import RunError, ScenarioError
from casino.core.names import fold
from casino.games.reels.machines import Machine
from casino.games.reels.strips import symbols_on
from casino.games.reels.tuning import TOLERANCE, tune
from casino.games.reels.video import VideoMachine
from casino.options import TuneOptions, as_list
from casino.reading import limits, values
from casino.reading.tree import option
from casino.store.outputs import Outputs, require_ending, writing_outputs
from casino.store.yaml_text import yaml_text
from casino.wording.amounts import counted, one_in, percent
from casino.wording.keywords import command_name, mention
from casino.wording.text_table import TextTable


def answer(question: TuneOptions, watcher: Watcher) -> Answer:
    out = None if question.out is None else Path(question.out)
    require_ending(out, "a game file", (".yaml", ".yml"))
    with writing_outputs([out], question.overwrite, [question.game]) as outputs:
        return _answer(question, out, outputs, watcher)


def _answer(question: TuneOptions, out: Path | None, outputs: Outputs, watcher: Watcher) -> Answer:
    target = option("target", question.target, values.payback)
    seed = option("seed", question.seed, values.seed)
    game = _tunable(game_with(question.game, question.set, allow_python=False))
    for warning in game.warnings:
        watcher.warn(f"{game.name}: {warning}")
    if out and yaml_text(dict(game.definition)).count(",") > limits.WRITTEN_VALUES * 0.9:
        raise ScenarioError(
            f"the new file would be too long to read: the limit is {limits.WRITTEN_VALUES:,} items"
        )
    symbol = symbols_on({face for each in game.base.symbols for face in each.split("+")})
    names = (name for text in as_list(question.keep) for name in _names(str(text), game))
    kept = {option("keep", name, symbol) for name in names}
    tuned, is_reached = tune(game, target, kept, seed)
    tuned.spellings, rtp = game.spellings, tuned.bets[-1].rtp
    if not is_reached:
        raise RunError(
            f"a return of {percent(target)} cannot be reached by this search: the nearest found is "
            f"{percent(rtp, 3)}, and it must be within {float(TOLERANCE) * 100} points. Each reel "
            "keeps its length, its scatters and at least one of each of its symbols; try "
            + "keeping fewer symbols, " * bool(kept)
            + "other pays, or longer reels. Nothing was written"
        )
    stops, definition = changed_stops(game, tuned), _definition(game, tuned)
    all_stops = sum(map(len, game.base.strips))
    summary = f"{counted(len(stops), 'stop')} of {all_stops:,} changed, seed {seed}"
    parts: Parts = [
        f"{game.name} tuned to {percent(target)}: {summary}",
        *stops_table(stops),
        _figures(game, tuned),
    ]
    if out:
        header = f"# Written by casino tune: a return of {percent(rtp, 4)}; {summary}.\n"
        outputs.write(out, (header + yaml_text(definition)).encode())
        parts.append(f"Game file: {out}")
    content = {"game": game.name, "target": str(target), "seed": seed, "bet": game.bets[-1].name}
    content |= {"rtp_before": str(game.bets[-1].rtp), "rtp": str(rtp), "stops": stops}
    return Answer(content | {"definition": definition, "file": out and str(out)}, parts)


def _names(text: str, game: Machine) -> list[str]:
    return [text] if fold(text) in game.base.symbols else re.split(r"[,\s]+", text.strip(", "))


def _tunable(game: object) -> Machine:
    if not isinstance(game, Machine):
        raise ScenarioError(
            "tune changes the strips of a 'kind: reels' game, and this game has none; "
            f"try `{command_name('odds')}` with {mention('target_edge')}"
        )
    if game.return_error:
        raise ScenarioError(f"{game.name} is too large for an exact return, which tune needs")
    if isinstance(game, VideoMachine) and game.stated.cascade and game.stated.free:
        raise ScenarioError(
            "with both 'cascade' and 'free_spins', any changed stop changes how often the feature "
            "comes, so tune cannot keep that rate"
        )
    return game


def _definition(game: Machine, tuned: Machine) -> dict[str, Any]:
    """A reel that was given as weights stays so."""
    definition = dict(game.definition)
    key = next(key for key in definition if fold(key) == "strips")
    spelt = ([game.spelt(symbol) for symbol in strip] for strip in tuned.base.strips)
    definition[key] = [
        {symbol: str(n) for symbol, n in Counter(strip).items()} if isinstance(was, dict) else strip
        for was, strip in zip(definition[key], spelt, strict=True)
    ]
    return definition


def _figures(game: Machine, tuned: Machine) -> TextTable:
    rows = [
        [f"Return of {before.name}", percent(before.rtp, 4), percent(after.rtp, 4)]
        for before, after in zip(game.bets, tuned.bets, strict=True)
    ]
    if isinstance(game, VideoMachine) and isinstance(tuned, VideoMachine) and game.stated.free:
        rates: list[Fraction] = [each.paid_spin.trigger_chance for each in (game, tuned)]
        rows.append(["Free spins", *map(one_in, rates)])
    return TextTable(["", "Before", "After"], rows)
