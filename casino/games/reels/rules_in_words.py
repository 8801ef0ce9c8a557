"""A machine's rules as a test lab would read them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction

from casino.games.odds import RuleInWords
from casino.games.reels.stated import Combining, Direction, GameMode, Reading, Weights
from casino.games.reels.video import VideoMachine
from casino.wording.amounts import counted, number

DIRECTIONS = {
    Direction.LEFT: "A run starts on the first reel.",
    Direction.BOTH: "A run from each end pays. One that crosses every reel pays once.",
    Direction.ANY: "A run may start on any reel.",
}
GROUPS = {
    Reading.ANYWHERE: (
        "Pays anywhere",
        "Each symbol that shows pays once, by its number in the window, wilds included. A pay "
        "holds from its number up.",
    ),
    Reading.CLUSTERS: (
        "Clusters",
        "Each group of one symbol, joined side to side or one above another, pays by its size. A "
        "wild may serve several groups. A pay holds from its size up.",
    ),
}
COMBININGS = {
    Combining.HIGHEST: "A win takes the highest multiplier among its wilds, once.",
    Combining.PRODUCT: "The multipliers of all the wilds in a win are multiplied together.",
    Combining.SUM: "The multipliers above 1 of all the wilds in a win are added up.",
}
STOPS = "Stops", "Each reel stops by itself, and its stops are equally likely."
ONE_LINE_RULES = (
    STOPS,
    ("Line", "There is one line, and only the best pattern that it matches pays."),
)


def video_rules(game: VideoMachine) -> Iterator[RuleInWords]:
    rules = game.stated
    yield STOPS
    rows = f"up to {rules.rows} rows" if rules.heights else counted(rules.rows, "row")
    yield "Window", f"{counted(rules.reels, 'reel')} by {rows}. Strips wrap."
    if rules.heights:
        yield "Window", f"Each reel's height is drawn for each spin: {_drawn(rules.heights)}."
    yield "Cost", f"{counted(rules.cost // rules.parts, 'credit')} a spin."
    if lines := len(rules.lines):
        yield "Lines", f"{lines}. Each pays its best reading, which may be a shorter run."
    elif rules.reading in GROUPS:
        yield GROUPS[rules.reading]
    else:
        yield "Ways", "Each symbol pays its longest paying run, times the ways to make it."
    if rules.reading == Reading.RUNS:
        yield "Direction", DIRECTIONS[rules.direction]
    base = list(_of_mode(game, rules.base))
    yield from base
    if rules.full_screen:
        symbols = " or ".join(map(game.spelt, rules.full_screen))
        times = rules.full_screen_multiplier
        yield "Full screen", f"Line wins count {times} times if {symbols} fills every cell."
    if rules.cascade:
        yield "Cascade", "Paying cells go, the stops above drop in, and the window pays again."
    if rules.cascade_multipliers:
        listed = ", ".join(map(str, rules.cascade_multipliers))
        text = f"A spin's windows pay {listed} times over, in turn, scatters included"
        yield "Cascade", f"{text}. The last multiplier serves all later windows."
    if rules.free:
        yield from _of_feature(game, rules.free)
        if (own := list(_of_mode(game, rules.free))) != base:
            own = own or [("Wild", "There is no wild and no scatter.")]
            yield from ((f"{topic} in free spins", text) for topic, text in own)
    if rules.buy:
        price, spins = number(Fraction(rules.buy, rules.cost)), rules.bought_spins
        yield "Buy", f"A stake of {price} total bets starts {counted(spins, 'free spin')} at once."
    if rules.max_win:
        most = number(Fraction(rules.max_win, rules.cost))
        yield "Largest win", f"{most} total bets a wager, free spins included."


def _of_mode(game: VideoMachine, mode: GameMode) -> Iterator[RuleInWords]:
    for wild in mode.wilds:
        where = "on a run" if game.stated.reading == Reading.RUNS else "other than a scatter"
        text = f"{game.spelt(wild.symbol)} stands in for any symbol that pays {where}."
        if wild.multipliers:
            text += f" Each one that shows draws a multiplier: {_drawn(wild.multipliers)}."
        elif wild.multiplier > 1:
            text += f" It multiplies such a win by {wild.multiplier}."
        if wild.expands:
            text += " It fills its reel, once scatters are counted."
        if wild.sticky:
            text += " It stays in its cell, with its multiplier, until the free spins end."
        yield "Wild", text
    if mode.wilds:
        first = game.spelt(mode.wilds[0].symbol)
        text = f"Wilds alone pay only as {first}, or as their own kind, and are not multiplied."
        if any(wild.multiplier > 1 for wild in mode.wilds):
            text = f"{COMBININGS[game.stated.combining]} {text}"
        yield "Wild", text
    for symbol in map(game.spelt, mode.scatters):
        yield "Scatter", f"{symbol} counts anywhere. A count not listed pays as the next lower one."


def _of_feature(game: VideoMachine, free: GameMode) -> Iterator[RuleInWords]:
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
        but = f", except {plain}. A line's best reading is chosen first" if plain else ""
        by = f"one draw for them all: {_drawn(free.multipliers)}" if free.multipliers else ""
        yield "Free spins", f"Their wins are multiplied by {by or free.multiplier}{but}."


def _drawn(weights: Weights) -> str:
    total = sum(weight for _, weight in weights)
    return ", ".join(f"{value} with chance {Fraction(n, total)}" for value, n in weights)
