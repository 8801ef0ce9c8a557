"""Baccarat (punto banco) from a fresh shoe of eight decks."""

from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache, partial
from math import lcm
from typing import NamedTuple

from casino.games.counting.branches import outcome_chances
from casino.games.counting.chance import Bag, Chance
from casino.games.counting.pay_table import Pays, play_rule, table_of
from casino.games.kind import Kind
from casino.games.playable import Style

# The shoe goes by value. A ten's rank matters only for a pair, and is drawn only then.
SHOE = {0: 128} | dict.fromkeys(range(1, 10), 32)
TENS = dict.fromkeys(("10", "J", "Q", "K"), 32)
# The player's third cards against which the banker draws, by the banker's total.
BANKER_DRAWS = {
    **dict.fromkeys((0, 1, 2), range(10)),
    3: (0, 1, 2, 3, 4, 5, 6, 7, 9),
    4: range(2, 8),
    5: range(4, 8),
    6: range(6, 8),
    7: (),
}


class Coup(NamedTuple):
    player: int
    banker: int
    player_pair: bool
    banker_pair: bool

    def __str__(self) -> str:
        player, banker = (" (pair)" * pair for pair in (self.player_pair, self.banker_pair))
        return f"player {self.player}{player}, banker {self.banker}{banker}"


class Hand(NamedTuple):
    cards: tuple[int, ...]
    total: int
    is_pair: bool


def _two_cards(shoe: Bag[int], tens: Bag[str]) -> Hand:
    cards = shoe.take(2)
    ranks = tens.take(2) if cards == (0, 0) else cards
    return Hand(cards, sum(cards) % 10, ranks[0] == ranks[1])


def _third_cards(shoe: Bag[int], player: int, banker: int) -> tuple[tuple[int, ...], int, int]:
    """The cards drawn, and the totals that they make."""
    drawn: list[int] = []
    if player < 8 and banker < 8:
        if player <= 5:
            drawn.append(shoe.draw())
            player = (player + drawn[-1]) % 10
        if drawn[0] in BANKER_DRAWS[banker] if drawn else banker <= 5:
            drawn.append(shoe.draw())
            banker = (banker + drawn[-1]) % 10
    return tuple(drawn), player, banker


def _opening(shoe: Bag[int], chance: Chance) -> tuple[Hand, Hand]:
    tens = chance.bag(TENS)
    return _two_cards(shoe, tens), _two_cards(shoe, tens)


def rule(chance: Chance) -> Coup:
    shoe = chance.bag(SHOE)
    player, banker = _opening(shoe, chance)
    _, *totals = _third_cards(shoe, player.total, banker.total)
    return Coup(totals[0], totals[1], player.is_pair, banker.is_pair)


def coup_chances() -> dict[Coup, Fraction]:
    """`outcome_chances(rule)`, four times sooner: openings with like totals share their endings."""

    @cache
    def endings(player: int, banker: int) -> list[tuple[tuple[int, ...], int, int]]:
        return list(outcome_chances(lambda chance: _third_cards(chance.bag(SHOE), player, banker)))

    openings = outcome_chances(lambda chance: _opening(chance.bag(SHOE), chance))
    common = lcm(*(chance.denominator for chance in openings.values()))
    cards_left = sum(SHOE.values()) - 4
    # Every coup is counted as six cards, with those that are not drawn in any order.
    undrawn = cards_left * (cards_left - 1), cards_left - 1, 1
    weights: dict[tuple[int, int, bool, bool], int] = defaultdict(int)
    for (player, banker), chance in openings.items():
        left, weight = Counter(SHOE) - Counter(player.cards + banker.cards), int(chance * common)
        for drawn, player_total, banker_total in endings(player.total, banker.total):
            ways = weight * undrawn[len(drawn)]
            if drawn:
                ways *= left[drawn[0]]
            if len(drawn) == 2:
                ways *= left[drawn[1]] - (drawn[0] == drawn[1])
            weights[player_total, banker_total, player.is_pair, banker.is_pair] += ways
    return {Coup(*coup): Fraction(ways, common * undrawn[0]) for coup, ways in weights.items()}


def _hand(own: int, other: int, pays: str) -> str:
    return pays if own > other else "push" if own == other else "lose"


BETS: dict[str, Pays] = {
    "banker": lambda coup: _hand(coup.banker, coup.player, "19 to 20"),
    "player": lambda coup: _hand(coup.player, coup.banker, "1 to 1"),
    "tie": lambda coup: "8 to 1" if coup.player == coup.banker else "lose",
    "player_pair": lambda coup: "11 to 1" if coup.player_pair else "lose",
    "banker_pair": lambda coup: "11 to 1" if coup.banker_pair else "lose",
}
STYLE = Style(seats=7, pace_ms=50_000)
KIND = Kind(lambda name, _: table_of(name, coup_chances(), BETS, STYLE, partial(play_rule, rule)))
