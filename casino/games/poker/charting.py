"""Writes the best play for any pay table as a short chart.

Each street starts with a long list of rows, and loses every row and clause that changes no play.
A row whose hands have no one best play says `best`, so the chart is exact. In the *simple* chart,
such a row has the play that is best for most of its hands.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, product
from typing import NamedTuple

import numpy as np

from casino.core.kept import kept
from casino.core.tallies import distinct
from casino.games.cards.sets import Sets, all_patterns, ranks_held
from casino.games.poker.conditions import ANYTHING, ChartRule, SeenCards, clauses_of, seen_on
from casino.games.poker.orders import first_choices
from casino.games.poker.solving import solved
from casino.games.poker.trees import follow, whole_tree
from casino.games.poker.variants import (
    BY_BOARD,
    BY_FLUSH_SUIT,
    BY_HAND,
    POOLED,
    PostedAnte,
    Variant,
)

Clauses = tuple[str, ...]  # of one row
Plays = list[tuple[Clauses, int]]
RANKS = ("A", "K", "Q", "J", *map(str, range(10, 1, -1)))
PAIRS = [*(f"pair of {rank}s or better" for rank in RANKS[:-1]), "pair or better"]
LARGE_STREETS = {
    BY_HAND: [
        *PAIRS,
        "A-K and upcard Q or lower and upcard matched",
        "A-K-J or better and upcard K or higher",
        "A-K-Q or better and 4 or more cards above the upcard",
        "A-K",
    ],
    BY_BOARD: [
        "straight or better",
        "hidden pair and board three of a kind",
        "hole pair of 2s and pair",
        "hidden pair",
        "4 to a flush and flush card 10 or higher",
        "4 to a flush",
        "4 to a straight and hole J high or better",
        "hole Q high or better",
    ],
    BY_FLUSH_SUIT: [
        "improves the board and 20 or fewer outs",
        "improves the board",
        "14 or fewer outs",
        "17 or fewer outs",
        "20 or fewer outs",
        "23 or fewer outs",
    ],
}


class StreetSurvey(NamedTuple):
    """The situations that best play reaches, in groups that no clause tells apart."""

    fits: dict[str, Sets]  # by clause: the groups that meet it
    ways: Sets  # by group and best option

    def first_rows(self, rows: Sequence[Clauses]) -> Sets:
        """Return the position of the first row that each group meets."""
        meets = [np.all([self.fits[clause] for clause in row], axis=0) for row in rows]
        return np.asarray(np.argmax(meets, axis=0))

    def ways_by_row(self, rows: Sequence[Clauses]) -> Sets:
        ways = np.zeros((len(rows), self.ways.shape[1]), np.int64)
        np.add.at(ways, self.first_rows(rows), self.ways)
        return ways


def chart_rows(ante: PostedAnte, is_simple: bool) -> dict[ChartRule, list[float]]:
    """Return the rules, each with how often every option is the best for its hands."""
    rules = {}
    for at, street in enumerate(ante.variant.streets):
        survey, rows = _survey(ante, at), _rows_for(ante.variant, at)
        plays, best = Plays(), len(street.options)
        for row, ways in zip(rows, survey.ways_by_row(rows), strict=True):
            if np.count_nonzero(ways) > 1 and not is_simple:
                plays.append((row, best + len(plays)))  # a number of its own keeps it apart
            elif ways.any():
                plays.append((row, int(ways.argmax())))
            elif row is rows[-1]:
                plays.append((row, int(np.argmin(street.amounts))))
        plays = _shortened(survey, plays)
        by_row = survey.ways_by_row([row for row, _ in plays])
        for (row, play), ways in zip(plays, by_row, strict=True):
            shares = ways / max(1, ways.sum())
            rules[ChartRule(at, " and ".join(row), min(play, best))] = shares.tolist()
    return rules


def _shortened(survey: StreetSurvey, chart: Plays) -> Plays:
    """Return a chart that gives the same plays, without each row and clause that it can spare."""

    def plays_by(chart: Plays) -> list[int]:
        rows, plays = zip(*chart, strict=True)
        return [plays[row] for row in survey.first_rows(rows)]

    def without_spare_rows(chart: Plays) -> Plays:
        for at in reversed(range(len(chart) - 1)):
            if plays_by(shorter := chart[:at] + chart[at + 1 :]) == wanted:
                chart = shorter
        return chart

    wanted = plays_by(chart)
    chart = without_spare_rows(chart)
    for at in range(len(chart)):
        for clause in reversed(chart[at][0]):
            row, play = chart[at]
            rest = tuple(each for each in row if each != clause)
            if rest and plays_by(wider := [*chart[:at], (rest, play), *chart[at + 1 :]]) == wanted:
                chart = wider
    return without_spare_rows(chart)


def _rows_for(variant: Variant, street: int) -> list[Clauses]:
    return [tuple(clauses_of(each)) for each in (*_conditions(variant, street), ANYTHING)]


@kept
def _survey(ante: PostedAnte, street: int) -> StreetSurvey:
    variant = ante.variant
    clauses = list(dict.fromkeys(chain(*_rows_for(variant, street))))
    plans = [plan.unpacked() for plan in solved(ante, ()).plans]
    best, done, all_fits, all_ways = first_choices(plans[street][-1]), 0, [], []
    for seen in seen_on(variant, street):
        reaching = _ways_to(ante, plans, street, seen)
        options = best[:, done : done + seen.ways.size].reshape(seen.shape)
        done += seen.ways.size
        is_reached = reaching > 0
        fits = np.array([seen.fitting(clause)[is_reached] for clause in clauses])
        groups = np.zeros(fits.shape[1], np.int64)
        for meets in fits:
            found, groups = distinct(2 * groups + meets)
        all_fits.append(np.zeros((len(clauses), len(found)), bool))
        all_fits[-1][:, groups] = fits
        all_ways.append(np.zeros((len(found), len(variant.streets[street].options)), np.int64))
        np.add.at(all_ways[-1], (groups, options[is_reached]), reaching[is_reached])
    return StreetSurvey(dict(zip(clauses, np.hstack(all_fits), strict=True)), np.vstack(all_ways))


def _ways_to(ante: PostedAnte, plans: list[Sets], street: int, seen: SeenCards) -> Sets:
    """Return the ways in which best play comes to each situation, by the antes raised.

    At Hold'em they leave out only the hands that are raised before the flop whatever their suits.
    """
    variant, ways = ante.variant, np.zeros(seen.shape, np.int64)
    if not street:
        return ways + seen.ways
    if variant.is_large:
        checked = all_patterns(variant.hole)[first_choices(plans[0][-1, 0]) == 0]
        return ways + seen.ways * np.isin(ranks_held(seen.own)[0], ranks_held(checked)[0])
    _, reached = follow(whole_tree(ante.kind), ante, plans, variant.most_raised())
    for decisions, own in reached[street].items():
        if not decisions.wrong:
            ways[decisions.raised, :, 0] += own[seen.rows]
    return ways


def _conditions(variant: Variant, street: int) -> Iterator[str]:
    """Yield the conditions that a street's chart may use, from the narrowest."""
    if (grouping := variant.streets[street].grouping) != POOLED:
        yield from LARGE_STREETS[grouping]
    elif not variant.board:
        yield from PAIRS
        yield from (f"{'-'.join(ranks)} or better" for ranks in combinations(RANKS, variant.hole))
    elif variant.dealer:
        yield from PAIRS
        for high, low in combinations(RANKS, 2):
            best = RANKS[RANKS.index(high) + 1]
            hands = f"{high}-{low}" if low == best else f"{high}-{low} to {high}-{best}"
            yield from (f"suited and {hands}", hands)
    else:
        yield from ("two pair or better", *PAIRS)
        yield from _draws(variant, street)


def _draws(variant: Variant, street: int) -> Iterator[str]:
    """Yield conditions that tell apart the unpaired hands of a game with no dealer."""
    cards, has_middle_pairs = variant.hole + street, len(variant.pays.pairs) > 2

    def at_least(most: int, noun: str) -> list[str]:
        return [*(f"{count} or more {noun}" for count in range(most, 0, -1)), ""]

    yield f"{cards} to a royal flush"
    # Only where a player may fold does it matter how much they have bet.
    antes = at_least(variant.states_at(street), "antes bet")[:-2] if has_middle_pairs else []
    for clauses in product(
        ["suited", ""],
        at_least(6 - cards, "possible straights"),
        at_least(cards, "high cards"),
        at_least(cards if has_middle_pairs else 0, "middle cards"),
        [*antes, ""],
    ):
        if any(clauses):
            yield " and ".join(filter(None, clauses))
