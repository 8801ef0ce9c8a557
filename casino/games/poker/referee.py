"""The referee of poker, which reads the cards in the log and settles each round again."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from casino.games.family import Bet
from casino.games.referee import LoggedWager, Settlement, TableReferee, reach_with_raises

RANKS = dict(zip("23456789TJQKA", range(2, 15), strict=True))
TEN, JACK, QUEEN, KING, ACE = range(10, 15)
CARD = "[2-9TJQKA][shdc]"
OUTCOME = re.compile(rf"((?:{CARD} )+)(.+?)(?: v((?: {CARD})+))?(?: with((?: {CARD})+))?")
FIVE_CARD_ORDER = (
    *("high_card", "pair", "two_pair", "three_of_a_kind", "straight", "flush", "full_house"),
    *("four_of_a_kind", "straight_flush", "royal_flush"),
)
THREE_CARD_ORDER = (
    *("high_card", "pair", "flush", "straight", "three_of_a_kind", "straight_flush", "royal_flush"),
)
Pays = Mapping[str, Fraction]  # to 1, by hand


class ShownCards(NamedTuple):
    own: list[str]
    decisions: str
    dealer: list[str]
    common: list[str]


class MadeHand(NamedTuple):
    """The better of two hands is the greater."""

    place: int
    ranks: list[int]  # in the order in which they break a tie
    name: str


def _straight_to(ranks: set[int], length: int) -> int:
    """Return the top card of the best straight, or 0."""
    ranks = ranks | {1} if ACE in ranks else ranks
    tops = (top for top in ranks if all(top - below in ranks for below in range(length)))
    return max(tops, default=0)


def _made(cards: Sequence[str]) -> MadeHand:
    """Return the hand that three cards make, or else the best five cards."""
    size, order = (3, THREE_CARD_ORDER) if len(cards) == 3 else (5, FIVE_CARD_ORDER)
    held = Counter(RANKS[card[0]] for card in cards)
    main, *others = sorted(held, key=lambda rank: (held[rank], rank), reverse=True)
    kickers = sorted(others, reverse=True)
    names = {1: "high_card", 2: "pair", 3: "three_of_a_kind", 4: "four_of_a_kind"}
    found = {names[held[main]]: [main, *kickers[: size - held[main]]]}
    if others and held[others[0]] >= 2 and held[main] == 3:
        found["full_house"] = [main, others[0]]
    elif others and held[others[0]] == held[main] == 2:
        found["two_pair"] = [main, others[0], max(others[1:])]
    if top := _straight_to(set(held), size):
        found["straight"] = [top]
    ((suit, count),) = Counter(card[1] for card in cards).most_common(1)
    if count >= size:
        suited = {RANKS[card[0]] for card in cards if card[1] == suit}
        found["flush"] = sorted(suited, reverse=True)[:size]
        if top := _straight_to(suited, size):
            found["royal_flush" if top == ACE else "straight_flush"] = [top]
    name = max(found, key=order.index)
    return MadeHand(order.index(name), found[name], name)


def _three_card(shown: ShownCards, pays: Pays, raised: int) -> Fraction:
    own, dealer = _made(shown.own), _made(shown.dealer)
    if dealer.name == "high_card" and dealer.ranks[0] < QUEEN:
        return pays[own.name] + 1
    if own == dealer:
        return pays[own.name]
    return pays[own.name] + (2 if own > dealer else -2)


def _caribbean(shown: ShownCards, pays: Pays, raised: int) -> Fraction:
    own, dealer = _made(shown.own), _made(shown.dealer)
    if dealer.name == "high_card" and dealer.ranks[:2] != [ACE, KING]:
        return Fraction(1)
    if own > dealer:
        return 1 + 2 * pays[own.name]
    return Fraction(0 if own == dealer else -3)


def _let_it_ride(shown: ShownCards, pays: Pays, raised: int) -> Fraction:
    own = _made(shown.own + shown.common)
    is_low_pair = own.name == "pair" and own.ranks[0] < TEN
    return (1 + raised) * pays["low_pair" if is_low_pair else own.name]


def _mississippi(shown: ShownCards, pays: Pays, raised: int) -> Fraction:
    own = _made(shown.own + shown.common)
    if own.name == "pair" and own.ranks[0] < JACK:
        return (1 + raised) * pays["middle_pair" if own.ranks[0] >= 6 else "low_pair"]
    return (1 + raised) * pays[own.name]


def _holdem(shown: ShownCards, pays: Pays, raised: int) -> Fraction:
    own, dealer = _made(shown.own + shown.common), _made(shown.dealer + shown.common)
    ante = 0 if dealer.name == "high_card" else 1
    if own > dealer:
        return ante + raised + pays[own.name]
    return Fraction(0 if own == dealer else -ante - raised - 1)


class TableRules(NamedTuple):
    cards: tuple[int, int, int]  # the player's, the dealer's, and the common ones
    decisions: str  # a pattern of all that a player may do
    key: str  # of the pays
    net: Callable[[ShownCards, Pays, int], Fraction]  # of a hand that is played out, in antes
    antes_a_raise: int = 1
    blind: int = 0


GAMES = {
    "three_card_poker": TableRules((3, 3, 0), "fold|raise", "ante_bonus", _three_card),
    "caribbean_stud": TableRules((5, 5, 0), "fold|raise", "pays", _caribbean, antes_a_raise=2),
    "let_it_ride": TableRules((3, 0, 2), "(pull|ride) (pull|ride)", "pays", _let_it_ride),
    "mississippi_stud": TableRules(
        (2, 0, 3), "([123]x ){0,2}fold|[123]x [123]x [123]x", "pays", _mississippi
    ),
    "ultimate_holdem": TableRules(
        (2, 2, 5), "[34]x|check 2x|check check (1x|fold)", "blind", _holdem, blind=1
    ),
}


@lru_cache(100)  # a player's bets have one outcome
def _read(kind: str, outcome: str) -> ShownCards | None:
    """Return the cards and decisions of an outcome, or None if the game cannot give it."""
    if not (match := OUTCOME.fullmatch(outcome)):
        return None
    own, dealer, common = ((match[at] or "").split() for at in (1, 3, 4))
    if (len(own), len(dealer), len(common)) != GAMES[kind].cards:
        return None
    is_lawful = re.fullmatch(GAMES[kind].decisions, match[2])
    return ShownCards(own, match[2], dealer, common) if is_lawful else None


class PokerReferee(TableReferee):
    """It takes a round at a time, so as to see that no card of the one deck is dealt twice."""

    hidden_luck = (
        "The expected win at poker depends on the money that a player had left to raise with, "
        "which no wager holds."
    )

    def __init__(
        self, kind: str, pays: Mapping[str, Pays], widest_gap: Callable[[Bet], float]
    ) -> None:
        """`widest_gap` gives the most by which a lack of money can move a bet's edge."""
        self._kind, self._pays, self._widest_gap = kind, pays, widest_gap

    def settle_round(self, wagers: Sequence[LoggedWager]) -> list[Settlement | None]:
        shown = [_read(self._kind, wager.outcome) for wager in wagers]
        seats = {wager.player: each for wager, each in zip(wagers, shown, strict=True) if each}
        owned = Counter(card for seat in seats.values() for card in seat.own)
        settled: list[Settlement | None] = []
        for wager, each in zip(wagers, shown, strict=True):
            if each and _is_from_one_deck(each, owned):
                settled.append(self._settle(wager.bet.logged_name, each))
            else:
                settled.append(None)
        return settled

    def _settle(self, bet: str, shown: ShownCards) -> Settlement:
        rules = GAMES[self._kind]
        if bet != "ante":
            cards = shown.own + (shown.dealer if bet == "six_card_bonus" else shown.common)
            return Settlement(*(1 + self._pays[bet][_made(cards).name]).as_integer_ratio())
        sizes = {"raise": rules.antes_a_raise, "ride": 1, "1x": 1, "2x": 2, "3x": 3, "4x": 4}
        raised = sum(sizes.get(word, 0) for word in shown.decisions.split())
        staked = 1 + rules.blind + raised
        if shown.decisions.endswith("fold"):
            return Settlement(0, 1, staked)
        back = staked + rules.net(shown, self._pays[rules.key], raised)
        return Settlement(back.numerator, back.denominator, staked)

    def shared_part(self, outcome: str) -> str:
        """Return the dealer's cards and the common ones."""
        return re.split(" (?:v|with) ", outcome, maxsplit=1)[-1]

    def luck_reach(self, bet: Bet) -> float:
        return reach_with_raises(bet, self._widest_gap(bet))


def _is_from_one_deck(shown: ShownCards, owned: Counter[str]) -> bool:
    """Return whether a seat's cards differ from each other, and from those of the other seats."""
    cards = shown.own + shown.dealer + shown.common
    return len(set(cards)) == len(cards) and sum(owned[card] for card in cards) == len(shown.own)
