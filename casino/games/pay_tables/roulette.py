"""Real roulette, and the more generous wheel of the classic day."""

from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

from casino.games.counting.pay_table import Pays, PayTable, read_pays, tabulate
from casino.games.family import Kind, Playable, Style
from casino.games.lasting.prison import EnPrison
from casino.reading import values
from casino.reading.section import Key, Section
from casino.reading.tree import Node

NUMBERS = range(1, 37)
RED = (1, 3, 5, 7, 9, 12, 14, 16, 18, 19, 21, 23, 25, 27, 30, 32, 34, 36)
EVEN_MONEY = {
    "red": RED,
    "black": [number for number in NUMBERS if number not in RED],
    "odd": NUMBERS[::2],
    "even": NUMBERS[1::2],
    "low": NUMBERS[:18],
    "high": NUMBERS[18:],
}
NET_PAYS = {
    **{"straight": 35, "split": 17, "street": 11, "corner": 8, "six_line": 5, "top_line": 0},
    **{"dozen": 2, "column": 2},
    **dict.fromkeys(EVEN_MONEY, 1),
}
Covers = Iterable[int | str]


class Wheel(NamedTuple):
    """A wheel's zeros, and the inside bets that touch them on its layout."""

    zeros: tuple[str, ...]
    splits: str
    streets: str
    corners: str
    top_line_pays: int


WHEELS = {
    "single_zero": Wheel(("0",), "0-1 0-2 0-3", "0-1-2 0-2-3", "0-1-2-3", 8),
    "double_zero": Wheel(("0", "00"), "0-00 0-1 0-2 00-2 00-3", "0-1-2 0-00-2 00-2-3", "", 6),
    "triple_zero": Wheel(
        ("0", "00", "000"),
        "0-00 0-000 00-000 0-1 0-2 00-2 00-3",
        "0-00-000 0-1-2 0-00-2 00-2-3",
        "",
        5,
    ),
}


def layout(wheel: Wheel) -> dict[str, Covers]:
    """Return the pockets of every bet. The numbers lie in twelve rows of three."""
    inside: dict[str, list[Covers]] = {
        "straight": [[pocket] for pocket in (*wheel.zeros, *NUMBERS)],
        "split": [
            *_listed(wheel.splits),
            *([n, n + 1] for n in NUMBERS if n % 3),
            *([n, n + 3] for n in NUMBERS[:33]),
        ],
        "street": [*_listed(wheel.streets), *(range(n, n + 3) for n in NUMBERS[::3])],
        "corner": [
            *_listed(wheel.corners),
            *([n, n + 1, n + 3, n + 4] for n in NUMBERS[:33] if n % 3),
        ],
        "six_line": [range(n, n + 6) for n in NUMBERS[:33:3]],
    }
    return {
        **{_name(family, covers): covers for family, bets in inside.items() for covers in bets},
        "top_line": [*wheel.zeros, 1, 2, 3],
        **{f"dozen:{at + 1}": NUMBERS[12 * at : 12 * at + 12] for at in range(3)},
        **{f"column:{at + 1}": NUMBERS[at::3] for at in range(3)},
        **EVEN_MONEY,
    }


def _listed(bets: str) -> list[Covers]:
    return [bet.split("-") for bet in bets.split()]


def _name(family: str, covers: Covers) -> str:
    return f"{family}:{'-'.join(map(str, covers))}"


def _paying(covers: Covers, pays: str) -> dict[str, str]:
    return dict.fromkeys(map(str, covers), pays)


def _spin(name: str, wheel: Wheel, bets: dict[str, Pays], seats: int) -> PayTable:
    pockets = (*wheel.zeros, *map(str, NUMBERS))
    style = Style(seats=seats, outcome_noun="pocket")
    return tabulate(name, lambda chance: chance.pick(pockets), bets, style)


def _read_overrides(node: Node) -> dict[str, str]:
    with Section(node, dict.fromkeys(NET_PAYS, Key("Pays"))) as section:
        return {
            family: section.value(family, read_pays, "lose")
            for family in NET_PAYS
            if family in section
        }


def build(name: str, section: Section) -> Playable:
    wheel = section.read("wheel", lambda node: node.one_of(WHEELS, "wheel"))
    partage = section.parse("partage", values.boolean)
    prison = section.parse("prison", values.boolean)
    if partage and prison:
        section.complain("prison", "a zero either imprisons a bet or halves it: drop 'partage'")
    net_pays = NET_PAYS | {"top_line": wheel.top_line_pays}
    pays = {family: f"{net} to 1" for family, net in net_pays.items()}
    pays |= section.get("pays", _read_overrides, {})
    bets: dict[str, Pays] = {}
    for bet, covers in layout(wheel).items():
        half_back = _paying(wheel.zeros, "1 for 2") if partage and bet in EVEN_MONEY else {}
        bets[bet] = half_back | _paying(covers, pays[bet.partition(":")[0]])
    table = _spin(name, wheel, bets, seats=6)
    return EnPrison(table, EVEN_MONEY) if prison else table


def build_classic(name: str, _section: Section) -> PayTable:
    bets: dict[str, Pays] = {half: _paying(EVEN_MONEY[half], "1 to 1") for half in ("low", "high")}
    for family, size, pays in (("single", 1, "36 to 1"), ("double", 2, "18 to 1")):
        for covers in combinations(range(37), size):
            bets[_name(family, covers)] = _paying(covers, pays)
    return _spin(name, WHEELS["single_zero"], bets, seats=10)


KIND = Kind(
    build,
    {
        "wheel": Key(
            "single_zero, double_zero or triple_zero", default="single_zero", examples=tuple(WHEELS)
        ),
        "partage": Key("Whether even-money bets lose only half on a zero", default="false"),
        "prison": Key("Whether a zero holds even-money bets for one more spin", default="false"),
        "pays": Key("Bet family: pays, in place of the usual ones", "mapping"),
    },
)
CLASSIC = Kind(build_classic)
