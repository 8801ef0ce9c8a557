"""Baccarat (punto banco) from a fresh shoe of eight decks."""

from typing import NamedTuple

from casino.games.counting.chance import Bag, Chance
from casino.games.counting.pay_table import Pays, tabulate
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


def _two_cards(shoe: Bag, tens: Bag) -> tuple[int, bool]:
    first, second = shoe.take(2)
    total = (first + second) % 10
    if first == second == 0:
        first, second = tens.take(2)
    return total, first == second


def rule(chance: Chance) -> Coup:
    shoe, tens = chance.bag(SHOE), chance.bag(TENS)
    player, player_pair = _two_cards(shoe, tens)
    banker, banker_pair = _two_cards(shoe, tens)
    if player < 8 and banker < 8:
        banker_draws = banker <= 5
        if player <= 5:
            third = shoe.draw()
            player = (player + third) % 10
            banker_draws = third in BANKER_DRAWS[banker]
        if banker_draws:
            banker = (banker + shoe.draw()) % 10
    return Coup(player, banker, player_pair, banker_pair)


def _hand(own: int, other: int, pays: str) -> str:
    return pays if own > other else "push" if own == other else "lose"


BETS: dict[str, Pays] = {
    "banker": lambda coup: _hand(coup.banker, coup.player, "19 to 20"),
    "player": lambda coup: _hand(coup.player, coup.banker, "1 to 1"),
    "tie": lambda coup: "8 to 1" if coup.player == coup.banker else "lose",
    "player_pair": lambda coup: "11 to 1" if coup.player_pair else "lose",
    "banker_pair": lambda coup: "11 to 1" if coup.banker_pair else "lose",
}
KIND = Kind(lambda name, _: tabulate(name, rule, BETS, Style(seats=7, pace_ms=50_000)))
