"""A bridge deal, scored by North-South's high-card points, with a side bet on a slam."""

from collections.abc import Hashable, Mapping
from dataclasses import replace

import numpy as np

from casino.core.errors import Where
from casino.core.streams import Stream, StreamKey
from casino.core.tallies import block_sizes
from casino.games.bridge.evaluation import HONOUR_POINTS
from casino.games.cards.deck import RANK_INDICES
from casino.games.counting.chance import Chance
from casino.games.counting.pay_table import PayTable, play_rule, read_pays, tabulate
from casino.games.family import WORTH_COMPILING, Kind, Style, Tick
from casino.reading import values
from casino.reading.section import Key, Section
from casino.reading.text import read_text
from casino.reading.tree import Node

ALL_POINTS = 4 * sum(HONOUR_POINTS.values())
PAIR_CARDS = 26
DEALS_A_CALL = 2_000_000  # Ctrl-C waits for a running kernel
STYLE = Style(seats=4, pace_ms=420_000, outcome_noun="North-South high-card points")
SIDES = {"either": True, "north_south": False}


def points(rank: object) -> int:
    return HONOUR_POINTS.get(str(rank), 0)


def rule(chance: Chance) -> int:
    return chance.deck().total(PAIR_CARDS, points)


def play(deals: int, key: StreamKey, tick: Tick) -> Mapping[Hashable, int]:
    if deals < WORTH_COMPILING:
        return play_rule(rule, deals, key, tick)
    from casino.core.compiled.memory import Memory
    from casino.games.bridge.kernels import count_totals

    pack = np.array([points(rank) for rank in RANK_INDICES] * 4, np.int64)
    counts, stream = np.zeros(ALL_POINTS + 1, np.int64), Memory().copy(Stream())
    for call, block in enumerate(block_sizes(deals, DEALS_A_CALL)):
        count_totals(pack, PAIR_CARDS, block, key, call, stream, counts)
        tick(block)
    return {total: count for total, count in enumerate(counts.tolist()) if count}


def with_condition_inline(game: Node) -> Node:
    """Return the definition, with the text of a condition's file in place of its name."""
    if not (when := game.entries.get("when")) or when.is_absent:
        return game
    from casino.games.bridge.reading import file_named, parse

    if not (path := file_named(when.text, when.folder)):
        return game
    text = read_text(path, when.where)
    parse(text, Where(str(path)), has_lines=True)  # for errors that name the file's own lines
    return game.with_entry("when", replace(when, value=text))


def with_condition_spelled_out(game: Node) -> Node:
    from casino.games.bridge.reading import spelled_out  # Lark is slow to import

    if not (when := game.entries.get("when")) or when.is_absent:
        return game
    return game.with_entry("when", replace(when, value=spelled_out(when.text, when.where)))


def build(name: str, section: Section) -> PayTable:
    needed = section.parse("points", values.whole(0, ALL_POINTS))
    either = section.read("side", lambda node: node.one_of(SIDES, "side"))
    pays = section.parse("pays", read_pays)
    if "when" in section:
        from casino.games.bridge.side_bet import table_for

        for key in filter(section.__contains__, ("points", "side")):
            section.complain(key, f"'when' says when the bet wins, so leave out {key!r}")
        return table_for(name, section["when"], pays, replace(STYLE, outcome_noun="condition"))

    def slam(north_south: int) -> str:
        east_west = ALL_POINTS - north_south
        return pays if north_south >= needed or (either and east_west >= needed) else "lose"

    return tabulate(name, rule, {"slam": slam}, STYLE, play)


KIND = Kind(
    build,
    {
        "points": Key("The high-card points that win the slam bet", default="33"),
        "side": Key("Who must hold them: either or north_south", default="either"),
        "when": Key("A condition in dealer's language, or its file, in place of those two"),
        "pays": Key("What the slam bet pays", default="135 to 1"),
    },
    inline=with_condition_inline,
    spell_out=with_condition_spelled_out,
)
