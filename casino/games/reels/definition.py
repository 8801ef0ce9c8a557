"""Reads the definition of a reel machine."""

from __future__ import annotations

from collections.abc import Callable

from casino.core.errors import ScenarioError, quote, suggest
from casino.core.names import fold
from casino.games.kind import Kind
from casino.games.reels.lanes import Lines, Pattern, Ways
from casino.games.reels.machines import (
    NO_FREE_SPINS,
    EndlessFeature,
    Machine,
    OneLineMachine,
    VideoMachine,
)
from casino.games.reels.reel_set import ReelSet, Strips
from casino.games.reels.referee import Feature, OneLineRules, VideoRules
from casino.games.reels.spinning import FreeSpins
from casino.games.reels.strips import read_strips, spellings, symbol_of
from casino.reading import limits, values
from casino.reading.section import Key, Section
from casino.reading.tree import Node, gather

STRIPS = "A list of symbols for each reel, or a .csv or .xlsx file with a column for each"
ONE_LINE_KEYS = {
    "patterns": Key("One line: what pays. Only the best match does", "patterns"),
    "groups": Key("One line: name: symbols, for use in a match", "mapping"),
}
VIDEO_KEYS = {
    "rows": Key("Video: the height of the window", default="3"),
    "lines": Key("Video: for each line its row on each reel, from 1 at the top; or ways", "any"),
    "cost": Key("Video: the credits that a spin costs (one a line)"),
    "pays": Key("Video: symbol: {run length: credits}", "mapping"),
    "wild": Key("Video: the symbol that stands in for others", "wild"),
    "scatter": Key("Video: the symbol that counts anywhere in the window", "scatter"),
    "free_spins": Key("Video: the feature that scatters trigger", "free_spins"),
}
PATTERN_KEYS = {
    "match": Key("For each reel a symbol, a group or any", "values", True),
    "pays": Key("Credits handed back, for each number of coins", "values", True),
}
WILD_KEYS = {
    "symbol": Key("The wild symbol", required=True),
    "multiplier": Key(
        "Applied once to a win in which it stands in", default="1", default_is=("none",)
    ),
}
SCATTER_KEYS = {
    "symbol": Key("The scatter symbol", required=True),
    "pays": Key("Count: total bets handed back", "mapping"),
}
FREE_SPINS_KEYS = {
    "scatters": Key("How many scatters trigger them", required=True),
    "spins": Key("How many are won", required=True),
    "multiplier": Key("Applied to every win in them", default="1", default_is=("none",)),
    "retrigger": Key("Whether a free spin can win more", default="false"),
    "strips": Key(f"Their own strips. {STRIPS}", "any"),
}
credits = values.whole(0, 10**12)
positive = values.whole(1, 10_000)
Symbol = Callable[[str], str]


def build(name: str, section: Section) -> Machine:
    strips = read_strips(section["strips"])
    one_line = "patterns" in section
    for key in VIDEO_KEYS if one_line else ONE_LINE_KEYS:
        if key in section and (key, section[key].value) != ("rows", "1"):
            section.complain(key, "a machine has either 'patterns' or 'lines' and 'pays', not both")
    machine = (_one_line if one_line else _video)(name, section, strips)
    machine.spellings = spellings(section["strips"])
    return machine


def _symbols_on(shown: set[str]) -> Symbol:
    def parse(text: str) -> str:
        if symbol_of(text) not in shown:
            raise ValueError(
                f"the symbol {quote(text)} is on no reel; {suggest(text, sorted(shown))}"
            )
        return symbol_of(text)

    return parse


def _idle_symbols(shown: set[str], used: set[str]) -> tuple[str, ...]:
    """A misspelt symbol on a strip would quietly pay nothing, so say which ones do."""
    idle = ", ".join(
        sorted(symbol for symbol in shown - used if symbol.strip("-_ ") not in ("", "blank"))
    )
    return (f"these symbols are on a reel but never pay: {idle}",) if idle else ()


def _one_line(name: str, section: Section, strips: Strips) -> Machine:
    shown = {face for strip in strips for stop in set(strip) for face in stop.split("+")}
    symbol = _symbols_on(shown)

    def read_group(node: Node) -> frozenset[str]:
        if fold(node.key) in shown | {"any"}:
            raise node.error(f"the group {quote(node.key)} needs a name that no symbol has")
        return frozenset(gather(lambda item: item.read(symbol), node.items))

    # A faulty group still has its name, so that patterns are not blamed for using it.
    named = dict.fromkeys(
        section["groups"].entries if "groups" in section else (), frozenset(shown)
    )
    groups = section.get("groups", lambda node: node.read_mapping(fold, read_group), named)

    def read_place(node: Node) -> frozenset[str] | None:
        if fold(node.text) == "any":
            return None
        return groups.get(fold(node.text)) or frozenset([node.read(symbol)])

    def read_pattern(node: Node) -> Pattern:
        with Section(node, PATTERN_KEYS) as pattern:
            places, pays = pattern["match"].items, pattern["pays"].items
            if len(places) != len(strips):
                pattern.complain("match", f"give one symbol for each of the {len(strips)} reels")
            if len(pays) != coins.setdefault("count", len(pays)):
                pattern.complain("pays", f"the first pattern pays for {coins['count']} coins")
            return Pattern(
                " ".join(place.text for place in places),
                tuple(gather(read_place, places)),
                tuple(gather(lambda amount: amount.read(credits), pays)),
            )

    coins: dict[str, int] = {}
    patterns = gather(read_pattern, section["patterns"].items)
    machine = OneLineMachine(name, strips, patterns)
    stated = OneLineRules(strips, [(pattern.match, pattern.pays) for pattern in patterns])
    machine.stated = stated
    used = {face for pattern in patterns for place in pattern.match for face in place or ()}
    machine.warnings = _idle_symbols(shown, used)
    return machine


def _video(name: str, section: Section, strips: Strips) -> Machine:
    for key in ("lines", "pays"):
        if key not in section:
            section.complain(key, f"{quote(key)} is missing; a one-line machine has 'patterns'")
    reels, rows = len(strips), section.parse("rows", values.whole(1, limits.ROWS))
    if rows > 1 and any(reel.is_mapping for reel in section["strips"].items):
        section.complain("strips", "weights give no order of stops; list each reel's symbols")
    feature, free_strips = section.get(
        "free_spins", lambda node: _read_free_spins(node, strips), (NO_FREE_SPINS, strips)
    )
    shown = {stop for strip in (*strips, *free_strips) for stop in strip}
    symbol = _symbols_on(shown)
    if any("+" in stop for stop in shown):
        section.complain("strips", "a stop with two symbols is only for a one-line machine")
    wild, multiplier = section.get("wild", lambda node: _read_wild(node, symbol), (None, 1))
    scatter, scatter_bets = section.get(
        "scatter", lambda node: _read_scatter(node, symbol, rows * reels), (None, {})
    )
    pays = section.get("pays", lambda node: _read_pays(node, symbol, reels), {})
    lines = section.get("lines", lambda node: _read_lines(node, rows, reels), None)
    if scatter and scatter in (wild, *pays):
        section.complain("scatter", "the scatter cannot be the wild too, or pay on lines")
    if "free_spins" in section and "scatter" not in section:
        section.complain("free_spins", "free spins need a 'scatter' to trigger them")
    if lines == [] and "cost" not in section:
        section.complain("lines", "a ways machine has no lines to count, so give its 'cost'")
    cost = section.value("cost", positive, len(lines or ()))
    if section.problems:
        raise ScenarioError([])
    rule = (
        Lines(reels, pays, wild, multiplier, lines)
        if lines
        else Ways(reels, pays, wild, multiplier)
    )
    base = ReelSet(rule, strips, rows, scatter)
    free = base if free_strips is strips else ReelSet(rule, free_strips, rows, scatter)
    if "free_spins" in section and max(base.scatter_hits) < feature.scatters:
        raise section["free_spins"].error(f"the window never shows {feature.scatters} scatters")
    try:
        machine = VideoMachine(name, rule, cost, base, free, scatter_bets, feature)
    except EndlessFeature as error:
        raise section["free_spins"].error(str(error)) from None
    machine.stated = VideoRules(
        strips=strips,
        rows=rows,
        lines=lines or (),
        cost=cost,
        pays=pays,
        wild=wild,
        wild_multiplier=multiplier,
        scatter=scatter,
        scatter_pays=scatter_bets,
        feature=Feature(*feature, free_strips) if "free_spins" in section else None,
    )
    machine.warnings = _idle_symbols(shown, {*pays, wild or "", scatter or ""})
    return machine


def _read_counts(node: Node, most: int) -> dict[int, int]:
    return node.read_mapping(values.whole(1, most), lambda entry: entry.read(credits))


def _read_pays(node: Node, symbol: Symbol, reels: int) -> dict[str, dict[int, int]]:
    return node.read_mapping(symbol, lambda runs: _read_counts(runs, reels))


def _read_lines(node: Node, rows: int, reels: int) -> list[list[int]]:
    """The rows of each line, from 0. A ways machine has none."""
    if node.is_text and node.text.isdecimal():
        raise node.error(
            "a number of lines does not say where they run. List each line's row on each reel, "
            "as in [[2, 2, 2], [1, 2, 3]], or write 'ways'"
        )
    if node.is_text:
        return node.one_of({"ways": []}, "kind of lines")
    if len(node.items) > limits.LINES:
        raise node.error(f"too many lines: the limit is {limits.LINES}")

    def read_line(line: Node) -> list[int]:
        if len(line.items) != reels:
            raise line.error(f"a line is a list of one row for each of the {reels} reels")
        for row in (line_rows := [item.read(credits) for item in line.items]):
            if not 1 <= row <= rows:
                raise line.error(f"row {row} is outside the window, whose rows are 1 to {rows}")
        return [row - 1 for row in line_rows]

    return gather(read_line, node.items)


def _read_wild(node: Node, symbol: Symbol) -> tuple[str, int]:
    with Section(node, WILD_KEYS) as wild:
        return wild.value("symbol", symbol, ""), wild.parse("multiplier", positive)


def _read_scatter(node: Node, symbol: Symbol, cells: int) -> tuple[str, dict[int, int]]:
    with Section(node, SCATTER_KEYS) as scatter:
        pays = scatter.get("pays", lambda counts: _read_counts(counts, cells), {})
        return scatter.value("symbol", symbol, ""), pays


def _read_free_spins(node: Node, base: Strips) -> tuple[FreeSpins, Strips]:
    with Section(node, FREE_SPINS_KEYS) as feature:
        strips = feature.get("strips", read_strips, base)
        if len(strips) != len(base):
            feature.complain("strips", f"give {len(base)} reels, as in the base game")
        elif strips is not base and any(reel.is_mapping for reel in feature["strips"].items):
            feature.complain("strips", "weights give no order of stops; list each reel's symbols")
        return FreeSpins(
            feature.value("scatters", positive, 1),
            feature.value("spins", values.whole(1, 1000), 1),
            feature.parse("multiplier", positive),
            feature.parse("retrigger", values.boolean),
        ), strips


KIND = Kind(build, {"strips": Key(STRIPS, "any", True), **ONE_LINE_KEYS, **VIDEO_KEYS})
