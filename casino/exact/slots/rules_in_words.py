"""A machine's rules as a test lab would read them, and a hash that pins them down."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from fractions import Fraction

from casino.games.counting.pay_table import PayTable
from casino.games.family import Playable
from casino.games.reels.machines import Machine, OneLineMachine
from casino.games.reels.stated import Combining, Direction, GameMode
from casino.games.reels.video import VideoMachine
from casino.games.video_poker.definition import VideoPoker
from casino.wording.amounts import counted, number

DIRECTIONS = {
    Direction.LEFT: "A run starts on the first reel.",
    Direction.BOTH: "A run from each end pays. One that crosses every reel pays once.",
    Direction.ANY: "A run may start on any reel.",
}
COMBININGS = {
    Combining.HIGHEST: "A win takes the highest multiplier among its wilds, once.",
    Combining.PRODUCT: "The multipliers of all the wilds in a win are multiplied together.",
    Combining.SUM: "The multipliers above 1 of all the wilds in a win are added up.",
}
Rule = tuple[str, str]  # a topic, and a sentence


def game_hash(game: Playable) -> str:
    """Of the rules alone. Names, comments and the layout of the file do not change it."""
    if isinstance(game, Machine):
        content = asdict(game.stated)
        if isinstance(game, OneLineMachine):
            content["patterns"] = [pattern[1:] for pattern in game.stated.patterns]
    else:
        assert isinstance(game, PayTable)
        pays = [(list(bet.returns), bet.denominator) for bet in game.bets]
        content = {"outcomes": game.outcomes, "weights": game.weights, "pays": pays}
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=sorted).encode()).hexdigest()


def rules_in_words(game: Playable) -> Iterator[Rule]:
    if isinstance(game, Machine):
        yield "Stops", "Each reel stops by itself, and its stops are equally likely."
    if isinstance(game, VideoMachine):
        yield from _of_video(game)
    elif isinstance(game, Machine):
        yield "Line", "There is one line, and only the best pattern that it matches pays."
    elif isinstance(game, VideoPoker):
        yield "Play", "Five cards are dealt, and the player makes the holds that return the most."
    else:
        yield "Play", "Each play draws one prize, with the chances under Combinations."


def _of_video(game: VideoMachine) -> Iterator[Rule]:
    rules = game.stated
    yield "Window", f"{counted(rules.reels, 'reel')} by {counted(rules.rows, 'row')}. Strips wrap."
    yield "Cost", f"{counted(rules.cost // rules.parts, 'credit')} a spin."
    if rules.lines:
        yield (
            "Lines",
            f"{len(rules.lines)}. Each pays its best reading, which may be a shorter run.",
        )
    else:
        yield "Ways", "Each symbol pays its longest paying run, times the ways to make it."
    yield "Direction", DIRECTIONS[rules.direction]
    base = list(_of_mode(game, rules.base))
    yield from base
    if rules.full_screen:
        symbols = " or ".join(map(game.spelt, rules.full_screen))
        times = rules.full_screen_multiplier
        yield "Full screen", f"Line wins count {times} times if {symbols} fills every cell."
    if rules.cascade:
        yield "Cascade", "Paying cells go, the stops above drop in, and the window pays again."
    if rules.free:
        yield from _of_feature(game, rules.free)
        if (own := list(_of_mode(game, rules.free))) != base:
            own = own or [("Wild", "There is no wild and no scatter.")]
            yield from ((f"{topic} in free spins", text) for topic, text in own)
    if rules.max_win:
        most = number(Fraction(rules.max_win, rules.cost))
        yield "Largest win", f"{most} total bets a wager, free spins included."


def _of_mode(game: VideoMachine, mode: GameMode) -> Iterator[Rule]:
    for wild in mode.wilds:
        text = f"{game.spelt(wild.symbol)} stands in for any symbol that pays on a run."
        text += f" It multiplies such a win by {wild.multiplier}." * (wild.multiplier > 1)
        yield "Wild", text + " It fills its reel, once scatters are counted." * wild.expands
    if mode.wilds:
        first = game.spelt(mode.wilds[0].symbol)
        multiplies = any(wild.multiplier > 1 for wild in mode.wilds)
        text = f"Wilds alone pay only as {first}, or as their own kind, and are not multiplied."
        yield "Wild", f"{COMBININGS[game.stated.combining]} " * multiplies + text
    for symbol in map(game.spelt, mode.scatters):
        yield "Scatter", f"{symbol} counts anywhere. A count not listed pays as the next lower one."


def _of_feature(game: VideoMachine, free: GameMode) -> Iterator[Rule]:
    def awards(trigger: str, spins: Mapping[int, int]) -> str:
        listed = ", ".join(f"{won} for {count} or more" for count, won in sorted(spins.items()))
        return f"{game.spelt(trigger)} wins spins: {listed}."

    base = game.stated.base
    yield "Free spins", awards(base.trigger, base.spins)
    if game.stated.cascade:
        yield "Free spins", "A spin wins them once, by the most scatters in any of its windows."
    yield "Retrigger", awards(free.trigger, free.spins) if free.spins else "None."
    if free.multiplier > 1:
        plain = ", ".join(f"{n} {game.spelt(name)}" for name, n in sorted(free.not_multiplied))
        but = f", except {plain}. A line's best reading is chosen first" * bool(plain)
        yield "Free spins", f"Their wins are multiplied by {free.multiplier}{but}."
