"""Counts Caribbean Stud: every hand and upcard against all the dealer's hands.

The dealer's hands are entered in a table from the weakest up, under each part of their cards. Those
that share no card with the player then follow by inclusion and exclusion.
"""

from math import comb

import numpy as np

from casino.core.long_work import long_work
from casino.core.records import inlined
from casino.core.tallies import loop_on
from casino.games.cards.deck import CARDS
from casino.games.cards.sets import Sets, all_patterns, all_sets, count_of, single_cards
from casino.games.cards.strength import strengths_of
from casino.games.poker.orders import first_choices, plan_for_two
from casino.games.poker.showdowns import beats_folding, ways_from
from casino.games.poker.situations import blocks_of
from casino.games.poker.trees import DealTree
from casino.games.poker.variants import PostedAnte

HAND = 5
PARTS = 2**HAND - 1  # of a hand, as a bit for each card, without the whole hand
HIDDEN_HANDS = comb(CARDS - HAND - 1, HAND - 1)
HANDS_A_CALL = 200_000  # Ctrl-C waits for a running kernel
# Sets of up to four cards are numbered by size, and then in rising order. This is what a higher
# card adds to the number of a set of each size.
STEPS = np.array(
    [[comb(CARDS, size) + comb(card, size + 1) for card in range(CARDS)] for size in range(HAND)]
)


def cut_down(ante: PostedAnte, plan: Sets | None) -> tuple[DealTree, Sets]:
    """Return a tree with one situation for each first choice, and the plan: this, or the best."""
    variant = ante.variant
    strengths = strengths_of(all_patterns(HAND), is_compiled=True)
    counts, lines = _dealer_counts(strengths, variant.qualifier), variant.pays.lines_of(strengths)
    raises = np.zeros(counts.shape[:2], bool)
    if plan is not None:
        raises[:] = first_choices(plan).reshape(raises.shape)
    endings = np.zeros((2, *ante.nets.shape[1:]), np.int64)
    for rows, _, _, deals in blocks_of(variant, variant.streets[0]):
        ways = ways_from(counts[rows], HIDDEN_HANDS)
        if plan is None:
            raises[rows] = beats_folding(ante, lines[rows, None], ways)
        for choice, own in enumerate(endings):
            taking = np.where(raises[rows] == choice, deals, 0)
            np.add.at(own, lines[rows], np.column_stack([(taking * w).sum(axis=1) for w in ways]))
    return DealTree(np.ones(2, np.int64), [], endings.reshape(2, -1)), plan_for_two(raises)


def _dealer_counts(strengths: Sets, qualifier: int) -> Sets:
    """Return the three counts of `showdowns.py`, for each pattern of five cards and each upcard."""
    dealers = all_sets(HAND)
    theirs = strengths_of(dealers, is_compiled=True)
    by_strength = theirs.argsort()
    dealers, theirs, hands = dealers[by_strength], theirs[by_strength], _cards(all_patterns(HAND))
    # Each count is read off the table once the dealer's hands below some strength are in it.
    limits = np.column_stack([strengths, strengths + 1, np.full_like(strengths, qualifier)])
    due_at = theirs.searchsorted(limits.ravel())
    queries = due_at.argsort()
    stops = np.union1d(due_at, range(0, len(dealers), HANDS_A_CALL))
    asked = np.split(queries, due_at[queries].searchsorted(stops[1:]))
    table = np.zeros((sum(comb(CARDS, size) for size in range(HAND)), CARDS), np.int32)
    counts, numbers = np.zeros((len(hands), 3, CARDS), np.int32), np.zeros(PARTS + 1, np.int64)
    step, entered = loop_on(enter_and_count_stud, is_compiled=True), 0
    with long_work("dealer's hands counted", len(dealers)) as advance:
        for stop, due in zip(stops.tolist(), asked, strict=True):
            step(table, _cards(dealers[entered:stop]), hands, due, counts, numbers)
            advance(stop - entered)
            entered = stop
    return counts.transpose(0, 2, 1)


def _cards(sets: Sets) -> Sets:
    """Return a row for each hand, with the bit of each of its cards from the lowest up."""
    return np.bitwise_count(single_cards(sets, HAND) - 1).T.astype(np.int64, order="C")


def enter_and_count_stud(
    table: Sets, dealers: Sets, hands: Sets, due: Sets, counts: Sets, numbers: Sets
) -> None:
    """Enter some of the dealer's hands, and then take the counts that are due.

    `table` has the hands so far that hold some set of cards, and one more as the upcard.
    """
    for dealer in range(len(dealers)):
        _number_parts(dealers[dealer], numbers)
        for part in range(PARTS):
            for up in range(HAND):
                if not part >> up & 1:
                    table[numbers[part], dealers[dealer, up]] += 1
    for query in range(len(due)):
        hand, which = divmod(due[query], 3)
        _number_parts(hands[hand], numbers)
        for part in range(PARTS):
            sign = -1 if count_of(part) & 1 else 1
            for up in range(CARDS):
                counts[hand, which, up] += sign * table[numbers[part], up]


@inlined
def _number_parts(cards: Sets, numbers: Sets) -> None:
    for top in range(HAND):
        for lower in range(1 << top):
            numbers[lower | 1 << top] = numbers[lower] + STEPS[count_of(lower), cards[top]]
