"""The names of the hands that a pay table can list, and their order.

Most are fixed. A pair is named by its lowest rank, as in `tens_or_better`. Four of a kind may be
named by its ranks and by those of its fifth card, as in `four_2_to_4_with_ace_to_4`.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from casino.core.errors import quote, suggest
from casino.core.names import fold_keyword
from casino.games.cards.deck import ACE, RANK_INDICES, RANK_LETTERS, RANK_NAMES, RANKS, TWO

# The fixed names from the top. Fours that are named by rank come between these two lists.
TOP_HANDS = ("royal_flush", "four_deuces", "wild_royal", "five_of_a_kind", "straight_flush")
LOW_HANDS = ("four_of_a_kind", "full_house", "flush", "straight", "three_of_a_kind", "two_pair")
LADDER = (*RANKS, ACE)  # an ace is low at the start of a range, and high at its end
PLURALS = tuple(word + ("es" if word == "six" else "s") for word in RANK_NAMES)
IN_A_RANGE = ("ace", *(str(index).lower() for index in RANK_INDICES[TWO:]))
RANK_SPELT = {
    spelling.lower(): rank
    for rank, index in enumerate(RANK_INDICES)
    for spelling in (RANK_NAMES[rank], PLURALS[rank], RANK_LETTERS[rank], f"{index}", f"{index}s")
}
# The ranks that each name of a pair takes in, from the highest pair down.
PAIRS = {f"{PLURALS[LADDER[at]]}_or_better": LADDER[at:] for at in range(len(RANKS), ACE, -1)}
USUAL_FOURS = (
    *("four_aces_with_2_to_4", "four_2_to_4_with_ace_to_4"),
    *("four_aces", "four_2_to_4", "four_j_to_k", "four_5_to_k"),
)
_RANK = f"(?:{'|'.join(RANK_SPELT)})"
_RANGE = f"{_RANK}(?:_to_{_RANK})?"


class RankedFour(NamedTuple):
    """Four of a kind in one of `ranks`, with a fifth card in one of `kickers` if there are any."""

    ranks: tuple[int, ...]
    kickers: tuple[int, ...]

    @property
    def name(self) -> str:
        own = PLURALS[self.ranks[0]] if len(self.ranks) == 1 else _range_name(self.ranks)
        return f"four_{own}_with_{_range_name(self.kickers)}" if self.kickers else f"four_{own}"

    @property
    def cases(self) -> set[tuple[int, int]]:
        """Return each rank of the four with each rank of the fifth card."""
        fifths = self.kickers or RANKS
        return {(rank, fifth) for rank in self.ranks for fifth in fifths if fifth != rank}


def ranked_four(hand: str) -> RankedFour | None:
    """Return None for any other kind of name. Raise ValueError if a range runs downward."""
    if not (match := re.fullmatch(f"four_({_RANGE})(?:_with_({_RANGE}))?", hand)):
        return None
    return RankedFour(_ranks(match[1], hand), _ranks(match[2], hand) if match[2] else ())


def _ranks(text: str, hand: str) -> tuple[int, ...]:
    low, _, high = text.partition("_to_")
    first, last = RANK_SPELT[low], RANK_SPELT[high or low]
    if first == last:
        return (first,)
    if last != ACE and first > last:
        raise ValueError(f"the ranks of {hand} run downward; write {high}_to_{low}")
    return LADDER[first : LADDER.index(last, first) + 1]


def _range_name(ranks: tuple[int, ...]) -> str:
    first, last = IN_A_RANGE[ranks[0]], IN_A_RANGE[ranks[-1]]
    return first if len(ranks) == 1 else f"{first}_to_{last}"


def hand_named(text: str) -> str:
    """Return the hand's name as an outcome, or raise ValueError if the text names no hand."""
    hand = fold_keyword(text)
    if hand in TOP_HANDS or hand in LOW_HANDS:
        return hand
    if match := re.fullmatch(f"({_RANK})_or_better", hand):
        return f"{PLURALS[RANK_SPELT[match[1]]]}_or_better"
    if not (four := ranked_four(hand)):
        known = (*TOP_HANDS, *USUAL_FOURS, *LOW_HANDS, *PAIRS)
        raise ValueError(f"unknown hand {quote(text)}; {suggest(hand, known)}")
    if not four.cases:
        raise ValueError(f"no five cards make {hand}; name another rank for the fifth card")
    if len(four.ranks) == len(RANKS) and not four.kickers:
        raise ValueError(f"{hand} takes in every rank; write four_of_a_kind")
    return four.name


def overlap(hand: str, other: str) -> bool:
    """Return whether two fours share some cards, and neither is a narrower case of the other."""
    first, second = ranked_four(hand), ranked_four(other)
    if not (first and second):
        return False
    own, others = first.cases, second.cases
    return bool(own & others) and not (own < others or others < own)


def from_the_top(hands: Iterable[str]) -> list[str]:
    """Sort the hands. This order breaks ties and is that of the outcomes, so seeds depend on it."""
    listed = set(hands)
    fours = [four for hand in listed if (four := ranked_four(hand))]
    fours.sort(key=lambda four: (len(four.cases), -LADDER.index(four.ranks[-1], TWO), four))
    order = (*TOP_HANDS, *(four.name for four in fours), *LOW_HANDS, *PAIRS)
    return [hand for hand in order if hand in listed]
