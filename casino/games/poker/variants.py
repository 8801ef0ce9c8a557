"""The rules of the five games, and the pays that a table posts for them.

Each game deals cards to the player and to the table, and asks for a decision on each *street*. An
option is a number of antes to add, or `FOLD`. A *purse* is the antes that a player is able to add.
A hand that is not folded ends on a *line* of the pay table and, against a dealer, in a *showdown*.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache
from math import lcm
from typing import NamedTuple

import numpy as np

from casino.core.records import inlined
from casino.games.cards.poker import HANDS, THREE_CARD_HANDS
from casino.games.cards.sets import Sets, rank_bit
from casino.games.cards.strength import HIGH_CARD, PAIR, strength_from

ANTE, ROYAL = "ante", "royal_flush"
FOLD = -1
LOSES, TIES, WINS = -1, 0, 1
# The player's result, and whether the dealer qualifies.
SHOWDOWNS = [(result, qualifies) for result in (LOSES, TIES, WINS) for qualifies in (False, True)]


@inlined
def showdown_of(own: int, dealer: int, qualifier: int) -> int:
    """Return the position in `SHOWDOWNS` that two hands of these strengths reach."""
    result = WINS if own > dealer else TIES if own == dealer else LOSES
    return 2 * (result - LOSES) + (1 if dealer >= qualifier else 0)


class Grouping(IntEnum):
    """How the deals of a street are told apart; see `situations.py`."""

    POOLED, BY_HAND, BY_BOARD, BY_FLUSH_SUIT = range(4)


POOLED, BY_HAND, BY_BOARD, BY_FLUSH_SUIT = Grouping


class Street(NamedTuple):
    name: str
    shown: int  # how many of the table's cards are face up
    options: Mapping[str, int]  # of those that are worth the same, the first is taken
    grouping: Grouping = POOLED
    reserve: int = 0  # the antes that the later streets need, for the hand to be played out

    @property
    def amounts(self) -> list[int]:
        return list(self.options.values())


@dataclass(frozen=True)
class PayList:
    """A key of a game's definition, which says what each hand pays."""

    key: str
    meaning: str
    defaults: Mapping[str, int | Fraction]  # to 1
    is_bonus: bool = False  # if so, an unlisted hand pushes, and none may lose
    is_three_card: bool = False
    pairs: tuple[tuple[str, str], ...] = (("pair", "2"),)  # each line for pairs, and its lowest

    @property
    def hands(self) -> tuple[str, ...]:
        return THREE_CARD_HANDS if self.is_three_card else HANDS

    @property
    def lines(self) -> dict[str, int]:
        """Return the least strength on each line of the pay table, from the lowest up."""
        least = {hand: strength_from(place, 0, 0) for place, hand in enumerate(self.hands)}
        least |= {name: strength_from(PAIR, rank_bit(rank), 0) for name, rank in self.pairs}
        least[ROYAL] = strength_from(len(self.hands) - 1, rank_bit("A"), 0)
        return dict(sorted(least.items(), key=lambda line: line[1]))

    def lines_of(self, strengths: Sets) -> Sets:
        return np.searchsorted(list(self.lines.values()), strengths, "right") - 1

    def filled_in(self, stated: Mapping[str, Fraction]) -> tuple[Fraction, ...]:
        """Return the pays on each line. A royal flush with none of its own is a straight flush."""
        pays = {**self.defaults, **stated}
        pays.setdefault(ROYAL, pays["straight_flush"])
        return tuple(Fraction(pays.get(hand, 0 if self.is_bonus else -1)) for hand in self.lines)


def pays_in_words(pay: int | Fraction) -> str:
    if pay < 0:
        return "lose" if pay == -1 else f"{1 + pay} for 1"
    return f"{pay.numerator} to {pay.denominator}" if pay else "push"


class SideBetRule(NamedTuple):
    """A bet on the player's cards and the common ones, which stands even if they fold."""

    pays: PayList  # whose key is the bet's name
    cards: int
    takes_dealers_cards: bool = False


@dataclass(frozen=True)
class Variant:
    kind: str
    hole: int  # cards for each player
    board: int  # common cards, which come first among the table's
    dealer: int
    streets: tuple[Street, ...]
    pays: PayList
    # The net result in antes, from the line's pays, the antes raised, and the showdown.
    net: Callable[[Fraction, int, int, bool], Fraction | int]
    in_words: str
    seats: int
    pace_ms: int
    outlay: int  # `Terms.outlay`: the fewest antes with which a hand need not be folded
    qualifier: int = 0  # the least strength with which the dealer qualifies
    blind: int = 0  # antes that must go up beside the first
    raises_once: bool = False
    high_from: str = "T"  # the lowest rank that a chart calls high
    side_bets: tuple[SideBetRule, ...] = ()

    @property
    def pay_lists(self) -> list[PayList]:
        return [self.pays, *(side.pays for side in self.side_bets)]

    @property
    def is_large(self) -> bool:
        """Return whether it takes compiled code to go through all the deals."""
        return any(street.grouping != POOLED for street in self.streets)

    def most_raised(self, streets: int | None = None) -> int:
        """Return the most antes that a player can add on the first streets, or on all."""
        largest = [max(street.amounts) for street in self.streets[:streets]]
        return max(largest, default=0) if self.raises_once else sum(largest)

    def states_at(self, street: int) -> int:
        """Return with how many amounts raised, from none up, a player may decide on a street."""
        return 1 if self.raises_once else self.most_raised(street) + 1

    def allowed(self, street: Street, raised: int, purse: int) -> int:
        """Return a bit for each option that the player may take, or 0 if they are not asked."""
        if self.raises_once and raised:
            return 0
        return sum(
            1 << option
            for option, antes in enumerate(street.amounts)
            if antes <= 0 or raised + antes + street.reserve <= purse
        )


def _three_card_net(bonus: Fraction, raised: int, result: int, qualifies: bool) -> Fraction:
    return bonus + (result * (1 + raised) if qualifies else 1)


def _caribbean_net(pays: Fraction, raised: int, result: int, qualifies: bool) -> Fraction | int:
    if not qualifies:
        return 1
    return 1 + raised * pays if result == WINS else result * (1 + raised)


def _pay_table_net(pays: Fraction, raised: int, result: int, qualifies: bool) -> Fraction:
    return pays * (1 + raised)


def _holdem_net(blind: Fraction, raised: int, result: int, qualifies: bool) -> Fraction | int:
    return (result if qualifies else 0) + (blind if result == WINS else result) + result * raised


def _from_top(*pays: int | Fraction) -> dict[str, int | Fraction]:
    """Return these pays by five-card hand, from the royal flush down."""
    return dict(zip((ROYAL, *reversed(HANDS)), pays, strict=False))


THREE_CARD_POKER = Variant(
    kind="three_card_poker",
    hole=3,
    board=0,
    dealer=3,
    streets=(Street("hand", 0, {"fold": FOLD, "raise": 1}),),
    pays=PayList(
        "ante_bonus",
        "what the ante gets as well, win or lose, unless it is folded",
        {"straight_flush": 5, "three_of_a_kind": 4, "straight": 1},
        is_bonus=True,
        is_three_card=True,
    ),
    net=_three_card_net,
    in_words="Fold, or raise one ante. The dealer qualifies with queen high",
    seats=6,
    pace_ms=50_000,
    outlay=2,
    qualifier=strength_from(HIGH_CARD, rank_bit("Q"), 0),
    side_bets=(
        SideBetRule(
            PayList(
                "pair_plus",
                "what the side bet on the player's three cards pays",
                {"straight_flush": 40, "three_of_a_kind": 30, "straight": 6, "flush": 3, "pair": 1},
                is_three_card=True,
            ),
            cards=3,
        ),
        SideBetRule(
            PayList(
                "six_card_bonus",
                "what the side bet on the best five of the player's and the dealer's cards pays",
                _from_top(1000, 200, 50, 25, 20, 10, 5),
            ),
            cards=6,
            takes_dealers_cards=True,
        ),
    ),
)
CARIBBEAN_STUD = Variant(
    kind="caribbean_stud",
    hole=5,
    board=0,
    dealer=5,
    streets=(Street("hand", 1, {"fold": FOLD, "raise": 2}, BY_HAND),),
    pays=PayList(
        "pays",
        "what the raise pays when it beats a dealer who qualifies",
        _from_top(100, 50, 20, 7, 5, 4, 3, 2, 1, 1),
        is_bonus=True,
    ),
    net=_caribbean_net,
    in_words="See one of the dealer's cards, and fold or raise two antes. The dealer qualifies "
    "with ace-king",
    seats=7,
    pace_ms=72_000,
    outlay=3,
    qualifier=strength_from(HIGH_CARD, rank_bit("A") | rank_bit("K"), 0),
)
# To let a bet ride is to add it, and to pull it back is to add nothing.
LET_IT_RIDE = Variant(
    kind="let_it_ride",
    hole=3,
    board=2,
    dealer=0,
    streets=(
        Street("three cards", 0, {"pull": 0, "ride": 1}),
        Street("four cards", 1, {"pull": 0, "ride": 1}),
    ),
    pays=PayList(
        "pays",
        "what each bet that stays pays. A pair is tens or better",
        _from_top(1000, 200, 50, 11, 8, 5, 3, 2, 1),
        pairs=(("low_pair", "2"), ("pair", "T")),
    ),
    net=_pay_table_net,
    in_words="Put up three antes, and pull one back or let it ride after three cards and after "
    "four. A pair is tens or better",
    seats=7,
    pace_ms=72_000,
    outlay=3,
)
_MISSISSIPPI_OPTIONS = {"1x": 1, "fold": FOLD, "2x": 2, "3x": 3}
MISSISSIPPI_STUD = Variant(
    kind="mississippi_stud",
    hole=2,
    board=3,
    dealer=0,
    streets=(
        Street("two cards", 0, _MISSISSIPPI_OPTIONS, reserve=2),
        Street("three cards", 1, _MISSISSIPPI_OPTIONS, reserve=1),
        Street("four cards", 2, _MISSISSIPPI_OPTIONS),
    ),
    pays=PayList(
        "pays",
        "what all the bets pay. A pair is jacks or better, and a middle_pair sixes to tens",
        _from_top(500, 100, 40, 10, 6, 4, 3, 2, 1) | {"middle_pair": 0},
        pairs=(("low_pair", "2"), ("middle_pair", "6"), ("pair", "J")),
    ),
    net=_pay_table_net,
    in_words="Before each common card, fold or bet one to three antes. A pair is jacks or better, "
    "and a middle pair is sixes to tens",
    seats=6,
    pace_ms=90_000,
    outlay=4,
    high_from="J",
)
ULTIMATE_HOLDEM = Variant(
    kind="ultimate_holdem",
    hole=2,
    board=5,
    dealer=2,
    streets=(
        Street("preflop", 0, {"check": 0, "3x": 3, "4x": 4}),
        Street("flop", 3, {"check": 0, "2x": 2}, BY_BOARD),
        Street("river", 5, {"fold": FOLD, "1x": 1}, BY_FLUSH_SUIT),
    ),
    pays=PayList(
        "blind",
        "what the blind pays on a hand that wins",
        _from_top(500, 50, 10, 3, Fraction(3, 2), 1),
        is_bonus=True,
    ),
    net=_holdem_net,
    in_words="Put up a blind equal to the ante, and raise once: three or four antes before the "
    "flop, two after it, or one on the river. The dealer qualifies with a pair",
    seats=6,
    pace_ms=90_000,
    outlay=3,
    qualifier=strength_from(PAIR, 0, 0),
    blind=1,
    raises_once=True,
    side_bets=(
        SideBetRule(
            PayList(
                "trips",
                "what the side bet on the player's best five cards pays",
                _from_top(50, 40, 30, 8, 6, 5, 3),
            ),
            cards=7,
        ),
    ),
)
VARIANTS = {
    variant.kind: variant
    for variant in (
        THREE_CARD_POKER,
        CARIBBEAN_STUD,
        LET_IT_RIDE,
        MISSISSIPPI_STUD,
        ULTIMATE_HOLDEM,
    )
}


class PostedAnte(NamedTuple):
    """All that decides the best play. Results are in *parts*, so that they are whole numbers."""

    kind: str
    pays: tuple[Fraction, ...]  # to 1, on each line

    @property
    def variant(self) -> Variant:
        return VARIANTS[self.kind]

    @property
    def parts(self) -> int:
        """Return how many parts make an ante."""
        return lcm(*(pay.denominator for pay in self.pays))

    @property
    def nets(self) -> Sets:
        """Return the net result by antes raised, line and showdown. No dealer is one showdown."""
        return _nets(self)

    def staked(self, raised: int) -> int:
        """Return the antes that a player has put up in all."""
        return 1 + self.variant.blind + raised

    def folded(self, raised: int) -> int:
        """Return the net result of a fold."""
        return -self.staked(raised) * self.parts


@lru_cache(100)
def _nets(ante: PostedAnte) -> Sets:
    variant, parts = ante.variant, ante.parts
    showdowns = SHOWDOWNS if variant.dealer else SHOWDOWNS[-1:]
    nets = [
        [[int(variant.net(pay, raised, *each) * parts) for each in showdowns] for pay in ante.pays]
        for raised in range(variant.most_raised() + 1)
    ]
    return np.array(nets, np.int64)
