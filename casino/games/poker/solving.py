"""The plans and the exact results of best play, or of a chart. Each is worked out only once."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from casino.core.kept import kept
from casino.games.cards.sets import Sets
from casino.games.poker import holdem, stud
from casino.games.poker.conditions import ChartRule, options_by
from casino.games.poker.orders import plan_for_two, with_first
from casino.games.poker.trees import DealTree, ResultWays, best_plans, follow, whole_tree
from casino.games.poker.variants import CARIBBEAN_STUD, PostedAnte


class PackedPlan(NamedTuple):
    """A plan in a small part of its size, since a sweep may hold a hundred of 14 MB."""

    shape: tuple[int, ...]
    packed: bytes

    def unpacked(self) -> Sets:
        return np.frombuffer(zlib.decompress(self.packed), np.uint8).reshape(self.shape)


class SolvedPlay(NamedTuple):
    plans: list[PackedPlan]  # by street
    results: list[ResultWays]  # by purse


@kept
def solved(ante: PostedAnte, chart: tuple[ChartRule, ...]) -> SolvedPlay:
    """Return the play that follows a chart's rules, and is the best wherever they are silent.

    Raise `IdleRule` if one of them can never apply.
    """
    variant, plans = ante.variant, None
    if chart:
        best = solved(ante, ())
        plans = [plan.unpacked() for plan in best.plans]
        for at in sorted({rule.street for rule in chart}):
            options = options_by(chart, variant, at)
            plans[at] = with_first(plans[at], options, len(variant.streets[at].options))
        if _packed(plans) == best.plans:
            return best
    tree, plans, on_tree = _cut_down(ante, plans) if variant.is_large else _whole(ante, plans)
    purses = range(variant.most_raised() + 1)
    return SolvedPlay(_packed(plans), [follow(tree, ante, on_tree, purse)[0] for purse in purses])


def _packed(plans: Sequence[Sets]) -> list[PackedPlan]:
    return [PackedPlan(plan.shape, zlib.compress(plan.tobytes(), 1)) for plan in plans]


def _whole(ante: PostedAnte, plans: list[Sets] | None) -> tuple[DealTree, list[Sets], list[Sets]]:
    """Return the game's tree, and these plans or the best: for the table, and for that tree."""
    tree = whole_tree(ante.kind)
    plans = plans or best_plans(tree, ante)
    return tree, plans, plans


def _cut_down(
    ante: PostedAnte, plans: list[Sets] | None
) -> tuple[DealTree, list[Sets], list[Sets]]:
    """Return what `_whole` does. In this tree, every second situation of a large street raises."""
    if ante.variant is CARIBBEAN_STUD:
        tree, plan = stud.cut_down(ante, plans[0] if plans else None)
        return tree, [plan], [plan_for_two(np.arange(2))]
    tree, later = holdem.cut_down(ante, plans[1:] if plans else None)
    preflop = (plans or best_plans(tree, ante))[0]
    on_tree = [plan_for_two(children % 2) for children in tree.children]
    return tree, [preflop, *later], [preflop, *on_tree]
