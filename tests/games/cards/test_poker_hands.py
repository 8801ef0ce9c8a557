from collections import Counter
from itertools import chain, combinations

import numpy as np
import pytest

from casino.games.cards import poker, words
from casino.games.cards.deck import CARD_NAMES, CARDS, TWO, card_named, is_red

# From the lowest hand up, as in any book on poker.
PUBLISHED = {
    3: dict(zip(poker.THREE_CARD_HANDS, [16440, 3744, 1096, 720, 52, 48], strict=True)),
    5: dict(
        zip(poker.HANDS, [1302540, 1098240, 123552, 54912, 10200, 5108, 3744, 624, 40], strict=True)
    ),
}


@pytest.mark.parametrize("size", [3, 5])
def test_hands_are_counted_as_published(size):
    assert poker.hand_counts(range(CARDS), size) == PUBLISHED[size]


def test_every_three_card_hand_is_read_as_published():
    assert Counter(map(poker.best_hand, combinations(range(CARDS), 3))) == PUBLISHED[3]


@pytest.mark.parametrize("size", [3, 5])
def test_the_counts_of_a_short_deck_against_brute_force(size):
    cards = [card for card, name in enumerate(CARD_NAMES) if name[0] in "A2345K"][3:]
    assert poker.hand_counts(cards, size) == Counter(
        map(poker.best_hand, combinations(cards, size))
    )


@pytest.mark.parametrize(
    ("text", "hand"),
    [
        ("Ah 2s 3s", "straight"),
        ("Qh Ks As", "straight"),
        ("Kh As 2s", "high_card"),
        ("7s 7s 9s", "flush"),  # from a shoe of several decks
        ("7s 7s 7s", "three_of_a_kind"),
        ("10H JH QH KH AH", "straight_flush"),
        ("Qh Ks As 2s 3s", "high_card"),
    ],
)
def test_the_best_hand(text, hand):
    assert poker.best_hand([card_named(name) for name in text.split()]) == hand


def test_a_wild_card_is_as_good_as_any_card_in_its_place():
    others = [card for card, name in enumerate(CARD_NAMES) if name[0] != "2"]
    pairs = np.fromiter(chain.from_iterable(combinations(others, 2)), int).reshape(-1, 2).T

    def with_third(card, wild_rank=None):
        return poker.PokerHands(np.vstack([pairs, np.full(pairs.shape[1], card)]), wild_rank).can_be

    tried = [with_third(card) for card in range(CARDS)]
    for hand, can_be in with_third(card_named("2c"), TWO).items():
        assert (can_be == np.any([each[hand] for each in tried], axis=0)).all(), hand


def test_a_card_has_one_number_however_it_is_written():
    assert card_named("10H") == card_named("th") == words.PACK["10H"] == CARD_NAMES.index("Th")
    assert sorted(words.PACK.values()) == list(range(CARDS))
    assert {name for name, card in words.PACK.items() if is_red(card)} == set(
        words.cards_meant("red")
    )
