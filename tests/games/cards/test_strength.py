"""The evaluator of poker hands, against known counts and against the other readers of hands."""

from collections import Counter
from itertools import combinations, pairwise
from random import Random

import pytest

from casino.games.cards.deck import card_named
from casino.games.cards.poker import HANDS, THREE_CARD_HANDS, best_hand
from casino.games.cards.sets import BIT_NAMES, all_patterns, all_sets, copies_of, pattern_of
from casino.games.cards.strength import PLACE_SHIFT, hand_strength, strength_of, strengths_of
from casino.games.poker import referee


def as_set(names):
    return sum(1 << BIT_NAMES.index(name) for name in names)


def test_patterns_stand_for_every_set():
    assert [len(all_patterns(size)) for size in range(1, 6)] == [13, 169, 1755, 16_432, 134_459]
    patterns = all_patterns(3)
    copies = dict(zip(patterns.tolist(), copies_of(patterns).tolist(), strict=True))
    assert copies == Counter(pattern_of(all_sets(3)).tolist())


def test_five_cards_have_7462_strengths_and_three_have_741():
    assert len(set(strengths_of(all_patterns(5)).tolist())) == 7462
    assert len(set(strengths_of(all_patterns(3), is_three_card=True).tolist())) == 741


@pytest.mark.parametrize("size", [3, 5, 6, 7])
def test_it_ranks_hands_as_the_referee_does(size):
    # A deck of one suit and the low cards makes the rare hands common.
    short = [name for name in BIT_NAMES if name[0] in "A2345" or name[1] == "s"]
    pick = Random(size)
    hands = [pick.sample(deck, size) for deck in (BIT_NAMES, short) for _ in range(1500)]
    strengths = [hand_strength(as_set(hand), size == 3) for hand in hands]
    made = [referee._made(hand) for hand in hands]
    order = sorted(range(len(hands)), key=strengths.__getitem__)
    for low, high in pairwise(order):
        assert made[low] <= made[high]
        assert (made[low] == made[high]) == (strengths[low] == strengths[high])
    for hand, strength in list(zip(hands, strengths, strict=True))[::10]:
        if size > 5:
            assert strength == max(strength_of(as_set(five)) for five in combinations(hand, 5))
        else:
            name = (THREE_CARD_HANDS if size == 3 else HANDS)[strength >> PLACE_SHIFT]
            assert name == best_hand(list(map(card_named, hand)))
