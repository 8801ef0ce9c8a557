"""A game small enough to hold whole: its best play, and the results of any play, in whole numbers.

Each situation leads to some of the next street's, and those of the last street to their endings.
So a decision can go only by the cards seen. The two large games are first cut down to such a tree.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from casino.games.cards.sets import (
    Sets,
    all_patterns,
    all_sets,
    copies_of,
    pattern_of,
    with_one_more_card,
)
from casino.games.cards.strength import strengths_of
from casino.games.poker.orders import by_worth, has_choice, options_taken, orders_in
from casino.games.poker.showdowns import ways_from
from casino.games.poker.variants import FOLD, SHOWDOWNS, VARIANTS, PostedAnte, Street

NOT_ALLOWED = -(2**62)  # as the worth of an option


class DealTree(NamedTuple):
    copies: Sets  # of each situation of the first street
    children: list[Sets]  # for each street but the last: a row for each situation
    endings: Sets  # for each situation of the last street: the ways by line and showdown, as a row

    def ways_on(self) -> list[Sets]:
        """Return, for each street, the ways in which each situation can be dealt out."""
        ways = [self.endings.sum(axis=1)]
        for children in reversed(self.children):
            ways.insert(0, ways[0][children].sum(axis=1))
        return ways


class Decisions(NamedTuple):
    """What a player has done so far. A decision with one option is neither right nor wrong."""

    raised: int = 0
    right: int = 0
    wrong: int = 0


# The ways to each net result, in parts, after some decisions. Each way stands for one deal, and
# comes with the chance that just those decisions go right and wrong.
ResultWays = Counter[tuple[Decisions, int]]
Reaching = dict[Decisions, Sets]  # the ways to each situation of a street


def best_plans(tree: DealTree, ante: PostedAnte) -> list[Sets]:
    """Return each street's plan, from the last street back, for every purse."""
    variant, ways_on = ante.variant, tree.ways_on()
    purses = range(variant.most_raised() + 1)
    plans = [
        np.zeros((len(purses), variant.states_at(at), len(ways)), np.uint8)
        for at, ways in enumerate(ways_on)
    ]
    at_the_end = ante.nets.reshape(len(ante.nets), -1) @ tree.endings.T
    for purse in purses:
        onward = at_the_end  # each situation's worth after its decision, by the antes raised
        for at, street in reversed(list(enumerate(variant.streets))):
            best = onward[: variant.most_raised(at) + 1].copy()
            for raised in range(variant.states_at(at)):
                worths = np.full((len(street.options), len(ways_on[at])), NOT_ALLOWED)
                for option, antes in _options(street, variant.allowed(street, raised, purse)):
                    folded = ante.folded(raised) * ways_on[at]
                    worths[option] = folded if antes == FOLD else onward[raised + antes]
                plans[at][purse, raised], best[raised] = by_worth(worths), worths.max(axis=0)
            if at:
                onward = best[:, tree.children[at - 1]].sum(axis=2)
    return plans


def _options(street: Street, allowed: int) -> list[tuple[int, int]]:
    return [(option, antes) for option, antes in enumerate(street.amounts) if allowed >> option & 1]


def follow(
    tree: DealTree, ante: PostedAnte, plans: Sequence[Sets], purse: int
) -> tuple[ResultWays, list[Reaching]]:
    """Return the results of playing by these plans, and the ways to each street."""
    results, reached, ways_on = ResultWays(), [{Decisions(): tree.copies}], tree.ways_on()
    for at, street in enumerate(ante.variant.streets):
        going_on = defaultdict[Decisions, Sets](lambda: np.zeros((), np.int64))
        for before, ways in reached[at].items():
            allowed = ante.variant.allowed(street, before.raised, purse)
            orders = orders_in(plans[at], purse, before.raised)
            for after, antes, takes_it in _branches(street, before, allowed, orders):
                if antes == FOLD:
                    results[after, ante.folded(after.raised)] += int(ways * takes_it @ ways_on[at])
                elif takes_it.any():
                    after = after._replace(raised=after.raised + antes)
                    going_on[after] = going_on[after] + ways * takes_it
        if at < len(tree.children):
            reached.append({each: np.zeros_like(ways_on[at + 1]) for each in going_on})
            for each, ways in going_on.items():
                children = tree.children[at]
                np.add.at(reached[-1][each], children.ravel(), ways.repeat(children.shape[1]))
    for each, ways in going_on.items():
        nets = ante.nets[each.raised].ravel().tolist()
        for net, count in zip(nets, (ways @ tree.endings).tolist(), strict=True):
            results[each, net] += count
    return +results, reached


def _branches(
    street: Street, before: Decisions, allowed: int, orders: Sets
) -> Iterator[tuple[Decisions, int, Sets]]:
    """Yield each option, once as right and once as wrong, with the situations that take it."""
    if not allowed:
        yield before, 0, np.ones(len(orders), bool)
        return
    ways_to_decide = {False: before}
    if has_choice(allowed):
        ways_to_decide[False] = before._replace(right=before.right + 1)
        ways_to_decide[True] = before._replace(wrong=before.wrong + 1)
    for errs, after in ways_to_decide.items():
        taken = options_taken(allowed, errs)[orders]
        for option, antes in _options(street, allowed):
            yield after, antes, taken == option


@cache
def whole_tree(kind: str) -> DealTree:
    """Return the tree of a game whose cards are pooled, in the order of its situations."""
    variant = VARIANTS[kind]
    first = all_patterns(variant.hole)
    lines = len(variant.pays.lines)
    if variant.dealer:
        own = strengths_of(first, is_three_card=True)
        endings = np.zeros((len(first), lines, len(SHOWDOWNS)), np.int64)
        showdowns = _three_card_showdowns(first, own, variant.qualifier)
        endings[np.arange(len(first)), variant.pays.lines_of(own)] = showdowns
        return DealTree(copies_of(first), [], endings.reshape(len(first), -1))
    *children, finals = (
        all_patterns(size + 1).searchsorted(pattern_of(with_one_more_card(all_patterns(size))))
        for size in range(variant.hole, 5)
    )
    paid_on = variant.pays.lines_of(_five_card_strengths())[finals]
    endings = np.column_stack([(paid_on == line).sum(axis=1) for line in range(lines)])
    return DealTree(copies_of(first), children, endings)


@cache
def _five_card_strengths() -> Sets:
    return strengths_of(all_patterns(5))


def _three_card_showdowns(hands: Sets, strengths: Sets, qualifier: int) -> Sets:
    """Return the ways to each showdown, by setting each hand against all of the dealer's."""
    dealers = all_sets(3)
    theirs = strengths[hands.searchsorted(pattern_of(dealers))]
    counts = []
    for hand, own in zip(hands.tolist(), strengths.tolist(), strict=True):
        possible = theirs[dealers & hand == 0]
        counts.append([np.count_nonzero(possible < limit) for limit in (own, own + 1, qualifier)])
    return np.column_stack(ways_from(np.array(counts), len(possible)))
