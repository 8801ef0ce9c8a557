"""Baccarat (punto banco) from a fresh shoe."""

from collections import defaultdict
from fractions import Fraction
from functools import cache, partial
from math import lcm
from typing import NamedTuple

from casino.core.errors import quote
from casino.core.names import fold_keyword
from casino.games.cards.deck import MOST_DECKS, RANKS, TEN
from casino.games.counting.branches import outcome_chances
from casino.games.counting.chance import Bag, Chance
from casino.games.counting.pay_table import LOSE, PUSH, PayTable, play_rule
from casino.games.family import Bet, Kind, Style
from casino.reading import values
from casino.reading.section import Key, Section
from casino.reading.tree import Node

DECKS = 8
STYLE = Style(seats=7, pace_ms=50_000)
PAYS = {
    "banker": "1 to 1",  # before any commission
    "player": "1 to 1",
    "tie": "8 to 1",
    "player_pair": "11 to 1",
    "banker_pair": "11 to 1",
}
EZ_PAYS = {"dragon_7": "40 to 1", "panda_8": "25 to 1"}
NEEDS_EZ = "it needs a baccarat game with 'commission: ez'"
DRAGON, PANDA = "dragon 7", "panda 8"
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
    ez_win: str  # DRAGON, PANDA or nothing. Other games leave it out, and have fewer outcomes.

    def __str__(self) -> str:
        player, banker = (" (pair)" if has else "" for has in (self.player_pair, self.banker_pair))
        totals = f"player {self.player}{player}, banker {self.banker}{banker}"
        return f"{totals}, {self.ez_win}" if self.ez_win else totals


class FirstCards(NamedTuple):
    cards: tuple[int, ...]
    total: int
    is_pair: bool


@cache
def _shoe(decks: int) -> dict[int, int]:
    """Return the cards by value. A ten's rank matters only for a pair, and is drawn only then."""
    return {0: 16 * decks} | dict.fromkeys(range(1, 10), 4 * decks)


def _two_cards(shoe: Bag[int], tens: Bag[int]) -> FirstCards:
    cards = shoe.take(2)
    ranks = tens.take(2) if cards == (0, 0) else cards
    return FirstCards(cards, sum(cards) % 10, ranks[0] == ranks[1])


def _third_cards(shoe: Bag[int], player: int, banker: int) -> tuple[tuple[int, ...], int, int]:
    """Return the third cards that are drawn, and the totals that they make."""
    drawn: list[int] = []
    if player < 8 and banker < 8:
        if player <= 5:
            drawn.append(shoe.draw())
            player = (player + drawn[-1]) % 10
        banker_draws = drawn[0] in BANKER_DRAWS[banker] if drawn else banker <= 5
        if banker_draws:
            drawn.append(shoe.draw())
            banker = (banker + drawn[-1]) % 10
    return tuple(drawn), player, banker


def _opening(shoe: Bag[int], chance: Chance, decks: int) -> tuple[FirstCards, FirstCards]:
    tens = chance.bag(dict.fromkeys(RANKS[TEN:], 4 * decks))
    return _two_cards(shoe, tens), _two_cards(shoe, tens)


def _ez_win(player: FirstCards, banker: FirstCards, player_total: int, banker_total: int) -> str:
    """Return DRAGON, PANDA or "". Two cards of 7 or 8 never draw, so a new total has three."""
    if player_total < banker_total == 7 != banker.total:
        return DRAGON
    return PANDA if banker_total < player_total == 8 != player.total else ""


def rule(chance: Chance, decks: int = DECKS, ez: bool = False) -> Coup:
    shoe = chance.bag(_shoe(decks))
    player, banker = _opening(shoe, chance, decks)
    _, *totals = _third_cards(shoe, player.total, banker.total)
    ez_win = _ez_win(player, banker, *totals) if ez else ""
    return Coup(totals[0], totals[1], player.is_pair, banker.is_pair, ez_win)


@cache
def coup_chances(decks: int = DECKS, ez: bool = False) -> dict[Coup, Fraction]:
    """Return `outcome_chances(rule)` four times sooner, as like totals share their endings."""
    shoe = _shoe(decks)

    @cache
    def endings(player: int, banker: int) -> list[tuple[tuple[int, ...], int, int]]:
        return list(outcome_chances(lambda chance: _third_cards(chance.bag(shoe), player, banker)))

    openings = outcome_chances(lambda chance: _opening(chance.bag(shoe), chance, decks))
    common = lcm(*(chance.denominator for chance in openings.values()))
    cards_left = sum(shoe.values()) - 4
    # Every coup is counted as six cards, with those that are not drawn in any order.
    undrawn = cards_left * (cards_left - 1), cards_left - 1, 1
    weights: dict[tuple[int, int, bool, bool, str], int] = defaultdict(int)
    for (player, banker), chance in openings.items():
        left, weight = shoe.copy(), chance.numerator * common // chance.denominator
        for card in player.cards + banker.cards:
            left[card] -= 1
        for drawn, player_total, banker_total in endings(player.total, banker.total):
            ways = weight * undrawn[len(drawn)]
            if drawn:
                ways *= left[drawn[0]]
            if len(drawn) == 2:
                ways *= left[drawn[1]] - (drawn[0] == drawn[1])
            if ways:  # one deck can run out of a value
                ez_win = _ez_win(player, banker, player_total, banker_total) if ez else ""
                weights[player_total, banker_total, player.is_pair, banker.is_pair, ez_win] += ways
    return {Coup(*coup): Fraction(ways, common * undrawn[0]) for coup, ways in weights.items()}


class Baccarat(PayTable):
    def find_bets(self, text: str) -> list[Bet]:
        bet = fold_keyword(text)
        if bet in EZ_PAYS and bet not in self.families:
            raise ValueError(f"{self.name} has no bet {quote(text)}; {NEEDS_EZ}")
        return super().find_bets(text)


def _returned(bet: str, pays: Fraction, coup: Coup, half_on_6: bool) -> Fraction:
    """Return what a bet hands back on a coup, given what it `pays` on a plain win."""
    is_tie = coup.player == coup.banker
    wins = {
        "banker": coup.banker > coup.player,
        "player": coup.player > coup.banker,
        "tie": is_tie,
        "player_pair": coup.player_pair,
        "banker_pair": coup.banker_pair,
        "dragon_7": coup.ez_win == DRAGON,
        "panda_8": coup.ez_win == PANDA,
    }
    if not wins[bet]:
        return PUSH if is_tie and bet in ("banker", "player") else LOSE
    if bet == "banker" and coup.ez_win == DRAGON:
        return PUSH
    if bet == "banker" and coup.banker == 6 and half_on_6:
        return PUSH + (pays - PUSH) / 2
    return pays


def _read_commission(text: str) -> Fraction | str:
    if (word := fold_keyword(text)) in ("ez", "half_on_6"):
        return word
    share = values.ratio(text, "a percentage such as 5%, ez or half_on_6")
    if share >= 1:
        raise ValueError(f"{quote(text)} takes the whole win; write a percentage such as 5%")
    return share


def _read_pays(node: Node, ez: bool) -> dict[str, Fraction]:
    with Section(node, dict.fromkeys(PAYS | EZ_PAYS, Key("Pays"))) as section:
        for bet in EZ_PAYS:
            if bet in section and not ez:
                section.complain(bet, f"there is no bet {bet}; {NEEDS_EZ}")
        stated = [bet for bet in PAYS | EZ_PAYS if bet in section]
        return {bet: section.value(bet, values.pays, LOSE) for bet in stated}


def build(name: str, section: Section) -> Baccarat:
    decks = section.parse("decks", values.whole(1, MOST_DECKS))
    commission = section.parse("commission", _read_commission)
    ez = commission == "ez"
    pays = {bet: values.pays(text) for bet, text in (PAYS | EZ_PAYS if ez else PAYS).items()}
    stated: dict[str, Fraction] = section.get("pays", partial(_read_pays, ez=ez), {})
    if isinstance(commission, Fraction):
        pays["banker"] -= commission
        if "banker" in stated and "commission" in section:
            section.complain("commission", "'pays' already says what banker pays: drop one of them")
    chances, half_on_6 = coup_chances(decks, ez), commission == "half_on_6"
    returns = {
        bet: [_returned(bet, back, coup, half_on_6) for coup in chances]
        for bet, back in (pays | stated).items()
    }
    play = partial(play_rule, partial(rule, decks=decks, ez=ez))
    return Baccarat(name, STYLE, list(map(str, chances)), list(chances.values()), returns, play)


KIND = Kind(
    build,
    {
        "decks": Key(f"How many decks the shoe holds, up to {MOST_DECKS}", default=str(DECKS)),
        "pays": Key("Bet: pays, in place of the usual ones", "mapping"),
        "commission": Key("On a banker's win: a percentage, ez or half_on_6", default="5%"),
    },
)
