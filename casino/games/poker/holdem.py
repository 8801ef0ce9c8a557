"""Counts Ultimate Texas Hold'em, board first.

Each situation of the river is set against the dealer's 990 hands once. Each flop then adds up its
*run-outs*, the last two common cards, for every pair of cards that the player may hold.
"""

from collections.abc import Sequence
from math import comb
from typing import NamedTuple

import numpy as np

from casino.core.long_work import long_work
from casino.core.records import inlined
from casino.core.tallies import loop_on
from casino.games.cards.deck import CARDS
from casino.games.cards.sets import (
    ONE_SUIT,
    SUIT_BITS,
    Sets,
    all_patterns,
    all_sets,
    copies_of,
    pattern_of,
    single_cards,
)
from casino.games.cards.strength import strengths_of
from casino.games.poker.orders import first_choices, plan_for_two
from casino.games.poker.showdowns import beats_folding, showdown_ways, ways_from
from casino.games.poker.situations import (
    SORTS,
    blocks_of,
    holdings_from,
    river_boards,
    river_holdings,
    river_key,
    unseen_by_sort,
)
from casino.games.poker.trees import DealTree
from casino.games.poker.variants import PostedAnte

DEALERS_HANDS = comb(CARDS - 7, 2)
FLUSH_SUITS = (0, *(ONE_SUIT << SUIT_BITS * suit for suit in range(4)))
# A situation of the river has the three counts of `showdowns.py`, and then its *slot*: the line of
# the player's hand, plus the number of lines if they mean to raise.
SLOT = 3


class CardPairs(NamedTuple):
    """What a kernel needs of each of the 1,326 pairs of cards."""

    cards: Sets  # their bits
    starts: Sets  # their situation before the flop
    columns: Sets  # of the river, under each of `FLUSH_SUITS`


class RunOuts(NamedTuple):
    """One flop's run-outs, in groups with the same row of the river and the same flush suit."""

    groups: Sets  # of each pair of cards, or -1 if it has a card of the flop
    rows: Sets  # by group
    suits: Sets
    sizes: Sets
    with_card: Sets  # by card and group: the run-outs that have it


def cut_down(ante: PostedAnte, plans: Sequence[Sets] | None) -> tuple[DealTree, list[Sets]]:
    """Return a tree, and the plans for the flop and the river: these, or else the best.

    After each starting hand, the tree has one situation for each first choice on those streets.
    """
    river, raises_on_river = _river(ante, plans[1] if plans else None)
    flops, pairs, card_pairs = all_patterns(3), all_sets(2), _card_pairs()
    raises = np.zeros((len(flops), len(pairs)), bool)
    if plans:
        raises[:] = first_choices(plans[0]).reshape(raises.shape)
    # What the raise on the flop gains over a check, by slot and showdown.
    gains = np.vstack([ante.nets[2] - ante.folded(0), ante.nets[2] - ante.nets[1]])
    starts = len(all_patterns(2))
    endings, ways = np.zeros((starts, 2, *gains.shape), np.int64), np.zeros_like(gains)
    add_flop = loop_on(add_holdem_flop, is_compiled=True)
    with long_work("flops counted", len(flops)) as advance:
        for flop, copies, own in zip(flops, copies_of(flops).tolist(), raises, strict=True):
            run_outs = _run_outs(flop | pairs, card_pairs)
            add_flop(river, card_pairs, run_outs, gains, not plans, own, copies, ways, endings)
            advance(1)
    children = [np.arange(2 * count).reshape(count, 2) for count in (starts, 2 * starts)]
    tree = DealTree(np.ones(starts, np.int64), children, endings.reshape(4 * starts, -1))
    return tree, [plan_for_two(raises), plan_for_two(raises_on_river)]


def _river(ante: PostedAnte, plan: Sets | None) -> tuple[Sets, Sets]:
    """Return the counts and the slot of each situation, and whether the player means to raise."""
    variant, sorts = ante.variant, river_holdings()[1]
    by_sorts = np.zeros((SORTS, SORTS), np.int64)
    by_sorts[sorts[:, 0], sorts[:, 1]] = by_sorts[sorts[:, 1], sorts[:, 0]] = range(len(sorts))
    raises = np.zeros((len(river_boards().keys), len(sorts)), bool)
    if plan is not None:
        raises[:] = first_choices(plan).reshape(raises.shape)
    river = np.zeros((*raises.shape, SLOT + 1), np.int16)
    count = loop_on(count_holdem_river, is_compiled=True)
    with long_work("boards counted", len(river)) as advance:
        for rows, own, boards, _ in blocks_of(variant, variant.streets[-1]):
            unseen, strengths = unseen_by_sort(rows), strengths_of(own | boards, is_compiled=True)
            left = np.bitwise_count(unseen).astype(np.int64, order="C")
            ways = np.ascontiguousarray(holdings_from(unseen)[1])
            count(strengths, ways, left, sorts, by_sorts, variant.qualifier, river[rows])
            lines = variant.pays.lines_of(strengths)
            if plan is None:
                raises[rows] = beats_folding(ante, lines, ways_from(river[rows], DEALERS_HANDS))
            river[rows, :, SLOT] = np.where(raises[rows], lines + len(ante.pays), lines)
            advance(len(boards))
    return river, raises


def count_holdem_river(
    strengths: Sets,
    ways: Sets,
    left: Sets,
    sorts: Sets,
    by_sorts: Sets,
    qualifier: int,
    river: Sets,
) -> None:
    """Fill in the three counts of some boards. `left` has their unseen cards by sort."""
    for board in range(len(strengths)):
        for column in range(len(sorts)):
            if ways[board, column]:
                own = strengths[board, column]
                for which, limit in enumerate((own, own + 1, qualifier)):
                    # Take away the hands with either of the player's cards. One has both.
                    count = _all_below(strengths[board], ways[board], limit)
                    for sort in sorts[column, 0], sorts[column, 1]:
                        count -= _below_with(sort, strengths[board], left[board], by_sorts, limit)
                    river[board, column, which] = count + (1 if own < limit else 0)


@inlined
def _all_below(strengths: Sets, ways: Sets, limit: int) -> int:
    count = 0
    for column in range(len(strengths)):
        count += ways[column] * (strengths[column] < limit)  # with no branch, several go at once
    return count


@inlined
def _below_with(sort: int, strengths: Sets, left: Sets, by_sorts: Sets, limit: int) -> int:
    """Count the hands below a strength that hold one given card of this sort."""
    count = 0
    for other in range(SORTS):
        partners = left[other] - 1 if other == sort else left[other]
        count += partners * (strengths[by_sorts[sort, other]] < limit)
    return count


def _card_pairs() -> CardPairs:
    pairs = all_sets(2)
    keys = [[river_key(pair, suit) for suit in FLUSH_SUITS] for pair in pairs.tolist()]
    return CardPairs(
        cards=np.bitwise_count(single_cards(pairs, 2) - 1).T.astype(np.int64, order="C"),
        starts=all_patterns(2).searchsorted(pattern_of(pairs)),
        columns=river_holdings()[0].searchsorted(keys),
    )


def _run_outs(boards: Sets, pairs: CardPairs) -> RunOuts:
    """Group a flop's run-outs, given the flop with each pair of cards added."""
    is_possible = np.bitwise_count(boards) == 5
    boards = boards[is_possible]
    rows = river_boards().of_pattern[all_patterns(5).searchsorted(pattern_of(boards))]
    suits = (np.bitwise_count(boards[:, None] & FLUSH_SUITS) >= 3).argmax(axis=1)
    keys, own = np.unique(rows * len(FLUSH_SUITS) + suits, return_inverse=True)
    groups, with_card = np.full(len(is_possible), -1), np.zeros((CARDS, len(keys)), np.int64)
    groups[is_possible] = own
    np.add.at(with_card, (pairs.cards[is_possible], own[:, None]), 1)
    rows, suits = np.divmod(keys, len(FLUSH_SUITS))
    return RunOuts(groups, rows, suits, np.bincount(own), with_card)


def add_holdem_flop(
    river: Sets,
    pairs: CardPairs,
    run_outs: RunOuts,
    gains: Sets,
    decides: bool,
    raises: Sets,
    copies: int,
    ways: Sets,
    endings: Sets,
) -> None:
    """Add one flop to `endings`. If it `decides`, it first sets `raises` to the best play."""
    for pair in range(len(raises)):
        if run_outs.groups[pair] < 0:
            continue
        _count_run_outs(river, pairs, run_outs, pair, ways)
        if decides:
            gain = 0
            for slot, showdown in np.ndindex(ways.shape):
                gain += gains[slot, showdown] * ways[slot, showdown]
            raises[pair] = gain > 0
        own = endings[pairs.starts[pair], 1 if raises[pair] else 0]
        for slot, showdown in np.ndindex(ways.shape):
            own[slot, showdown] += copies * ways[slot, showdown]
            ways[slot, showdown] = 0


@inlined
def _count_run_outs(
    river: Sets, pairs: CardPairs, run_outs: RunOuts, pair: int, ways: Sets
) -> None:
    """Add the ways in which the player who holds a pair of cards reaches each slot and showdown."""
    first, second = (
        run_outs.with_card[pairs.cards[pair, 0]],
        run_outs.with_card[pairs.cards[pair, 1]],
    )
    for group in range(len(run_outs.rows)):
        times = run_outs.sizes[group] - first[group] - second[group]
        if group == run_outs.groups[pair]:
            times += 1
        if times:
            cell = river[run_outs.rows[group], pairs.columns[pair, run_outs.suits[group]]]
            weaker, no_stronger, unqualified = (
                np.int64(cell[0]),
                np.int64(cell[1]),
                np.int64(cell[2]),
            )
            showdowns, slot = (
                showdown_ways(weaker, no_stronger, unqualified, DEALERS_HANDS),
                cell[SLOT],
            )
            for showdown in range(len(showdowns)):
                ways[slot, showdown] += times * showdowns[showdown]
