"""The ways in which one suit can lie between two hands and the rest of the table."""

from collections.abc import Sequence
from math import comb
from typing import NamedTuple

import numpy as np

from casino.core.streams import Words, stream_key, word_blocks
from casino.core.tallies import added_up
from casino.games.bridge import cards
from casino.games.bridge.cards import HAND_SIZE, RANKS, Hands, count_table
from casino.games.bridge.terms import Term


class DealSeating(NamedTuple):
    """Who gets the unknown cards: up to two hands that are followed, and the rest."""

    known: Hands
    seats: Sequence[int | None]  # three; None where that is nobody, or several
    wanted: tuple[int, int]  # by the two hands


class Splits(NamedTuple):
    """The splits that give the two hands so many cards. Splits that count alike are one."""

    taken: tuple[int, int]
    lengths: dict[int, int]  # by seat, known cards included
    adds: Words  # by split and leaf
    ways: Words


class Suit(NamedTuple):
    splits: list[Splits]
    cards: int  # that the splits give out. If no length matters, small cards are left for last


def seating_for(seats: set[int], known: Hands) -> DealSeating | None:
    """Return who gets the unknown cards, or None if the question is about too many hands."""
    vacant = [seat for seat, hand in enumerate(known) if hand.bit_count() < HAND_SIZE]
    asked: list[int | None] = [seat for seat in vacant if seat in seats]
    rest = asked.pop() if asked and len(asked) == len(vacant) else None
    if len(asked) > 2:
        return None
    first, second = [*asked, None, None][:2]
    one, two = (0 if s is None else HAND_SIZE - known[s].bit_count() for s in (first, second))
    return DealSeating(known, (first, second, rest), (one, two))


def split_suit(suit: int, leaves: Sequence[Term], seating: DealSeating) -> Suit:
    names = {count.name for leaf in leaves for count, _ in leaf.counts if count.suit == suit}
    held = cards.holding(sum(seating.known), suit)
    unknown = [at for at in range(len(RANKS)) if not held >> at & 1]
    told_apart = "".join(map(cards.ranks_told_apart, names))
    marked = [at for at in unknown if RANKS[at] in told_apart]
    has_shape = any(leaf.operator == "shape" for leaf in leaves)
    is_long = has_shape or names & cards.NEED_LENGTH
    small = [at for at in unknown if at not in marked] if is_long else []
    holdings, ways = _holdings(marked, small, seating)
    taken = count_table("length")[holdings[:2]]
    by_seat = [np.full(len(ways), cards.holding(hand, suit)) for hand in seating.known]
    for seat, own in zip(seating.seats, holdings, strict=True):
        if seat is not None:
            by_seat[seat] |= own
    adds = np.zeros((len(ways), len(leaves)), np.int64)
    for at, leaf in enumerate(leaves):
        for (seat, _, name), times in (each for each in leaf.counts if each[0].suit == suit):
            adds[:, at] += times * count_table(name)[by_seat[seat]]
    salts = word_blocks(stream_key(0, "bridge", "splits"))(2 + len(leaves))
    _, distinct, sums = added_up(salts[:2] @ taken + adds @ salts[2:], ways)
    found = []
    for one, two in np.unique(taken[:, distinct], axis=1).T.tolist():
        is_own = (taken[0, distinct] == one) & (taken[1, distinct] == two)
        rows = distinct[is_own]
        lengths = {seat: int(own[rows[0]]).bit_count() for seat, own in enumerate(by_seat)}
        found.append(Splits((one, two), lengths, adds[rows], sums[is_own]))
    return Suit(found, len(marked) + len(small))


def _holdings(marked: list[int], small: list[int], seating: DealSeating) -> tuple[Words, Words]:
    """Return the holdings by party and split, and the ways to pick each split's small cards."""
    rows, bits = [], [1 << rank for rank in small]  # the lowest small cards stand for any
    for one in range(min(len(small), seating.wanted[0]) + 1):
        for two in range(min(len(small) - one, seating.wanted[1]) + 1):
            ways = comb(len(small), one) * comb(len(small) - one, two)
            rows.append([sum(bits[:one]), sum(bits[one : one + two]), sum(bits[one + two :]), ways])
    table, parties = np.array(rows), [at for at in (0, 1) if seating.wanted[at]] + [2]
    for rank in marked:
        table = np.concatenate([table + (np.eye(4, dtype=int)[party] << rank) for party in parties])
    return table.T[:3], table.T[3]
