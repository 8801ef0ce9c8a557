"""The names that players give to holds, such as `low pair` or `4 to an outside straight`.

A hold has several names, some narrower than others. Ranks here run from the two at 0 to the ace at
12. A hold's *shape* is its ranks, its wild cards, and whether its other cards are of one suit.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import combinations_with_replacement, product

import numpy as np

from casino.core.kept import kept
from casino.games.cards.deck import RANK_LETTERS_ACE_HIGH, RANK_NAMES, RANKS
from casino.games.cards.poker import Numbers
from casino.games.video_poker.deals import HAND, HOLDS, all_deals
from casino.games.video_poker.hands import WILD_RANKS, deck_size
from casino.games.video_poker.names import PLURALS
from casino.wording.amounts import counted

DISCARD = "discard everything"
Ranks = tuple[int, ...]  # of the cards that are not wild, from the highest down
FOUR, TEN, ACE, WILD = 2, 8, 12, 13
STRAIGHTS = [{ACE, 0, 1, 2, 3}, *(set(range(low, low + HAND)) for low in range(TEN + 1))]
MOST_WILDS = {"none": 0, "deuces": 4, "joker": 1}
ALIKE = {3: "three", 4: "four", 5: "five"}


@cache
def shapes_held(wild: str) -> tuple[Numbers, Numbers]:
    """Return the numbers of the shapes, and the place among them of each hold of each deal.

    A shape's number counts its cards of each rank in base 5, and then has a bit for one suit.
    """
    deals = all_deals(deck_size(wild))
    ranks, suits = np.divmod(deals.cards, 4)
    is_wild = ranks == WILD_RANKS[wild]
    digits = 5 ** np.where(is_wild, WILD, (ranks - 1) % len(RANKS))
    suit_bits = np.where(is_wild, 0, 1 << suits)
    numbers = np.zeros(deals.held.max() + 1, np.int64)
    for hold in HOLDS:
        cards = [at for at in range(HAND) if hold >> at & 1]
        is_suited = np.bitwise_count(np.bitwise_or.reduce(suit_bits[cards])) <= 1
        numbers[deals.held[hold]] = 2 * digits[cards].sum(0) + is_suited
    shapes, places = np.unique(numbers, return_inverse=True)
    return shapes, places.astype(np.int16)[deals.held]


@kept
def named_shapes(wild: str, high_ranks: int) -> dict[str, list[int]]:
    """Return the shapes that each name takes in, where a pair of so many top ranks is paid.

    They are in order of preference: the most wild cards, the most high cards, and the lowest ranks.
    """
    naturals, found = RANKS[1:] if wild == "deuces" else RANKS, []
    for wilds in range(MOST_WILDS[wild] + 1):
        for size in range(HAND - wilds + 1):
            for ranks in combinations_with_replacement(naturals[::-1], size):
                if size < HAND or len(set(ranks)) > 1:
                    found.append((wilds, sum(rank > ACE - high_ranks for rank in ranks), ranks))
    named = defaultdict[str, list[int]](list)
    for wilds, highs, ranks in sorted(found, key=lambda each: (-each[0], -each[1], each[2])):
        number = 2 * (sum(5**rank for rank in ranks) + wilds * 5**WILD)
        for is_suited in _suitings(ranks):
            for name in _card_names(ranks, is_suited, wilds, highs):
                named[name].append(number + is_suited)
            for hand, details in _hand_names(ranks, is_suited, wilds, highs, high_ranks, wild):
                if MOST_WILDS[wild]:
                    details = [_so_many(wilds, "wild card"), *details]
                for name in _narrowed(hand, details):
                    named[name].append(number + is_suited)
    return dict(named)


def _suitings(ranks: Ranks) -> tuple[bool, ...]:
    """Return whether cards of these ranks are of one suit, for each way that they can be."""
    if len(ranks) < 2:
        return (True,)
    return (False, True) if len(set(ranks)) == len(ranks) else (False,)


def _so_many(count: int, noun: str) -> str:
    return counted(count, noun) if count else f"no {noun}s"


def _narrowed(hand: str, details: list[str]) -> Iterator[str]:
    """Yield the hand's name with each choice of its details."""
    for chosen in product(*(("", detail) for detail in details)):
        stated = " and ".join(filter(None, chosen))
        yield f"{hand} with {stated}" if stated else hand


def _card_names(ranks: Ranks, is_suited: bool, wilds: int, highs: int) -> Iterator[str]:
    """Yield the names that list the cards. Any wild cards come on top of those listed."""
    if not ranks:
        yield counted(wilds, "wild card") if wilds else DISCARD
        return
    if len(set(ranks)) < len(ranks) or len(ranks) + wilds == HAND:
        return
    extra = f" and {counted(wilds, 'wild card')}" if wilds else ""
    if len(ranks) == 1:
        if highs:
            yield f"1 high card{extra}"
        yield f"1 {RANK_NAMES[(ranks[0] + 1) % len(RANKS)]}{extra}"
        return
    suits = "suited" if is_suited else "unsuited"
    if highs == len(ranks):
        yield f"{highs} {suits} high cards{extra}"
    if ranks[-1] >= TEN or (is_suited and len(ranks) == 2 and _straights_with(ranks)):
        yield f"{suits} {''.join(RANK_LETTERS_ACE_HIGH[rank] for rank in ranks)}{extra}"


def _straights_with(ranks: Ranks) -> int:
    return sum(straight.issuperset(ranks) for straight in STRAIGHTS)


def _hand_names(
    ranks: Ranks, is_suited: bool, wilds: int, highs: int, high_ranks: int, wild: str
) -> Iterator[tuple[str, list[str]]]:
    """Yield each hand that the cards, wild ones included, make or draw to, with its details."""
    size = len(ranks) + wilds
    if not ranks or size < 2:
        return
    yield from ((hand, []) for hand in _sets(ranks, wilds, highs))
    if len(set(ranks)) < len(ranks):
        return
    straights, is_royal = _straights_with(ranks), is_suited and ranks[-1] >= TEN
    if size == HAND:
        made = {
            "wild royal" if wilds else "royal flush": is_royal,
            "straight flush": is_suited and straights,
            "flush": is_suited,
            "straight": straights,
        }
        yield from ((hand, []) for hand, is_made in made.items() if is_made)
        return
    high = [_so_many(highs, "high card")] if high_ranks else []
    # Each gap costs one straight, and so does lying against either end of the ranks. Where twos
    # are wild, the two lowest straights have no card of their own to come, and count as lost.
    natural = STRAIGHTS[2:] if wild == "deuces" else STRAIGHTS
    gaps = HAND + 1 - len(ranks) - sum(each.issuperset(ranks) for each in natural)
    if is_royal:
        yield f"{size} to a royal flush", high
    if is_suited and size >= 3:
        if straights:
            yield f"{size} to a straight flush", [*high, _so_many(gaps, "gap")]
        yield f"{size} to a flush", high
    if straights and size == 4:
        yield f"4 to an {'inside' if gaps else 'outside'} straight", high
        yield "4 to a straight", [*high, _so_many(gaps, "gap")]


def _sets(ranks: Ranks, wilds: int, highs: int) -> Iterator[str]:
    """Yield the names that cards have for being of one rank, or of two."""
    (main, copies), *rest = Counter(ranks).most_common()
    size, plural = len(ranks) + wilds, PLURALS[(main + 1) % len(RANKS)]
    if not rest and size == 2:
        yield from ("high pair" if highs else "low pair", "pair", f"pair of {plural}")
    elif not rest:
        yield from (f"{ALIKE[size]} of a kind", f"{ALIKE[size]} {plural}")
    elif len(rest) == 1:
        ((other, others),) = rest
        if size == 4 and copies == others == 2:
            yield "two pair"
        if size == HAND and copies <= 3:
            yield "full house"
        if size >= 4 and others == 1 and copies > 1:
            kickers = [RANK_NAMES[(other + 1) % len(RANKS)]]
            if other == ACE or other <= FOUR:
                kickers.append("ace to 4")
            for alike, kicker in product(("of a kind", plural), kickers):
                yield f"{ALIKE[size - 1]} {alike} and a kicker of {kicker}"
