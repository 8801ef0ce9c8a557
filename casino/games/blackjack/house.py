"""The rules that a blackjack table posts."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import NamedTuple

from casino.core.names import fold
from casino.games.cards.deck import MOST_DECKS
from casino.reading import values
from casino.reading.section import Key, Section
from casino.reading.tree import Node

INFINITE = 0  # decks
MOST_HANDS = 8  # that one player can hold, by splitting
ANY_TWO = 0  # as the lowest total that may be doubled
USUAL_PAY = Fraction(3, 2)  # of a natural. No other hand nets that much


class HouseRules(NamedTuple):
    """All that decides the odds of a round from a fresh shoe."""

    decks: int
    hits_soft_17: bool
    natural_pays: Fraction  # to 1
    doubles_from: int  # the lowest hard total, up to 11; or ANY_TWO
    double_after_split: bool
    split_hands: int
    resplit_aces: bool
    surrender: bool
    peeks: bool

    def may_double(self, total: int, is_soft: bool) -> bool:
        return self.doubles_from == ANY_TWO or (not is_soft and self.doubles_from <= total <= 11)

    def with_usual_pay(self) -> HouseRules:
        """Return the rules to analyse. A natural's pay changes no play, so one serves for all."""
        return self._replace(natural_pays=USUAL_PAY)


KEYS = {
    "decks": Key("How many decks the shoe holds, or infinite", default="6"),
    "soft_17": Key("What the dealer does on a soft 17: stand or hit", default="stand"),
    "blackjack_pays": Key("What a natural pays", default="3 to 2"),
    "double": Key("Which two cards may be doubled: any, 9..11 or 10..11", default="any"),
    "double_after_split": Key("Whether a split hand may be doubled", default="true"),
    "split_hands": Key("The most hands that splitting can make", default="4"),
    "resplit_aces": Key("Whether split aces may be split again", default="false"),
    "surrender": Key("Whether late surrender is allowed", default="false"),
    "hole_card": Key("peek, or european for no hole card", default="peek"),
    "penetration": Key("The share of the shoe that is dealt before a shuffle", default="75%"),
}
HITS_SOFT_17, PEEKS = {"stand": False, "hit": True}, {"peek": True, "european": False}
DOUBLES = {"any": ANY_TWO, "9..11": 9, "10..11": 10}


def _decks(text: str) -> int:
    return INFINITE if fold(text) == "infinite" else values.whole(1, MOST_DECKS)(text)


def _natural_pays(text: str) -> Fraction:
    if fraction := re.fullmatch(r"(\d+) ?/ ?(\d+)", text.strip()):
        raise ValueError(
            f"write '{fraction[1]} to {fraction[2]}', which says that the bet comes back too"
        )
    net = values.pays(text) - 1
    if not 0 < net <= 100 or net.denominator > 1000:
        raise ValueError("a natural pays something, and at most 100 to 1, such as '3 to 2'")
    return net


def _surrender(text: str) -> bool:
    if fold(text) == "early":
        raise ValueError("early surrender is not offered; true is late surrender")
    return fold(text) == "late" or values.boolean(text)


def _doubles(node: Node) -> int:
    spelt = Node(node.text.replace("-", "..").replace("\u2013", "..").replace(" ", ""), node.where)
    return spelt.one_of(DOUBLES, "rule for doubling")


def read_rules(section: Section) -> HouseRules:
    return HouseRules(
        decks=section.parse("decks", _decks),
        hits_soft_17=section.read("soft_17", lambda node: node.one_of(HITS_SOFT_17, "rule")),
        natural_pays=section.parse("blackjack_pays", _natural_pays),
        doubles_from=section.read("double", _doubles),
        double_after_split=section.parse("double_after_split", values.boolean),
        split_hands=section.parse("split_hands", values.whole(1, MOST_HANDS)),
        resplit_aces=section.parse("resplit_aces", values.boolean),
        surrender=section.parse("surrender", _surrender),
        peeks=section.read("hole_card", lambda node: node.one_of(PEEKS, "rule")),
    )
