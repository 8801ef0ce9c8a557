"""A bridge deal, scored by North-South's high-card points, with a side bet on a slam."""

from collections.abc import Mapping

from casino.core.streams import StreamKey
from casino.games.counting.chance import RANKS, Chance
from casino.games.counting.pay_table import PayTable, play_rule, read_pays, tabulate
from casino.games.kind import Kind
from casino.games.playable import WORTH_COMPILING, Style, Tick
from casino.reading import values
from casino.reading.section import Key, Section

HONOURS = {"A": 4, "K": 3, "Q": 2, "J": 1}
ALL_POINTS = 4 * sum(HONOURS.values())
PAIR_CARDS = 26
SIDES = {"either": True, "north_south": False}


def points(rank: object) -> int:
    return HONOURS.get(str(rank), 0)


def rule(chance: Chance) -> int:
    return chance.deck().total(PAIR_CARDS, points)


def play(deals: int, key: StreamKey, tick: Tick) -> Mapping:
    if deals < WORTH_COMPILING:
        return play_rule(rule, deals, key, tick)
    from casino.games.bridge.shuffling import count_totals

    return count_totals([points(rank) for rank in RANKS] * 4, PAIR_CARDS, deals, key, tick)


def build(name: str, section: Section) -> PayTable:
    needed = section.parse("points", values.whole(0, ALL_POINTS))
    either = section.read("side", lambda node: node.one_of(SIDES, "side"))
    pays = section.parse("pays", read_pays)

    def slam(north_south: int) -> str:
        east_west = ALL_POINTS - north_south
        return pays if north_south >= needed or (either and east_west >= needed) else "lose"

    style = Style(seats=4, pace_ms=420_000, outcome_noun="North-South high-card points")
    return tabulate(name, rule, {"slam": slam}, style, play)


KIND = Kind(
    build,
    {
        "points": Key("The high-card points that win the slam bet", default="33"),
        "side": Key("Who must hold them: either or north_south", default="either"),
        "pays": Key("What the slam bet pays", default="135 to 1"),
    },
)
