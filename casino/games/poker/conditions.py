"""The words by which a chart names hands, such as `Q-6-4 or better` or `suited and 2 high cards`.

A *condition* is some clauses joined by `and`. It is tried on a whole block of situations at once.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial, reduce
from typing import NamedTuple

import numpy as np

from casino.core.errors import quote
from casino.core.long_work import long_work
from casino.core.names import fold
from casino.games.cards.deck import CARDS, RANK_LETTERS, RANK_NAMES
from casino.games.cards.sets import EVERY_SUIT, ONE_SUIT, Sets, rank_bit, ranks_held, suits_of
from casino.games.cards.strength import HIGH_CARD, PAIR, PLACE_SHIFT, strength_from, strengths_of
from casino.games.poker.situations import Situations, blocks_of, numbering_of
from casino.games.poker.variants import BY_BOARD, BY_FLUSH_SUIT, BY_HAND, POOLED, Variant

ANYTHING, BEST = "anything", "best"
# The ranks of the ten straights, from A-2-3-4-5 up.
STRAIGHTS = [0b1111 | rank_bit("A"), *(0b11111 << lowest for lowest in range(9))]
OUTSIDE_STRAIGHTS = [0b1111 << lowest for lowest in range(9)]
RANK_WORDS = {
    **{name: rank_bit(letter) for name, letter in zip(RANK_NAMES, RANK_LETTERS, strict=True)},
    **{letter.lower(): rank_bit(letter) for letter in RANK_LETTERS},
    **{"10": rank_bit("T"), "deuce": rank_bit("2")},
}
RANK, ONE_INDEX = "|".join(sorted(RANK_WORDS, key=len, reverse=True)), "10|[2-9tjqka]"
Span = tuple[int, int]  # from the least to the most
NO_END = 2**62


class ChartRule(NamedTuple):
    street: int
    condition: str
    option: int  # or the number of the street's options, for the best play


class IdleRule(Exception):
    """No hand reaches this rule of a chart."""

    def __init__(self, rule: ChartRule) -> None:
        self.rule = rule


class SeenCards:
    """What a player sees in a block of situations. Each array broadcasts to `shape`."""

    def __init__(self, variant: Variant, street: int, block: Situations) -> None:
        self._variant, self._street = variant, street
        self.rows, self.own, self.shown, self.ways = block
        self.shape = variant.states_at(street), *block.ways.shape
        self.antes = 1 + np.arange(self.shape[0]).reshape(-1, 1, 1)
        self._fitting: dict[str, Sets] = {}

    def fitting(self, condition: str) -> Sets:
        """Return which of the situations meet a condition."""
        for clause in (clauses := clauses_of(condition)):
            if clause not in self._fitting:
                self._fitting[clause] = read_clause(clause, self._variant, self._street)(self)
        fits = reduce(np.logical_and, (self._fitting[clause] for clause in clauses))
        return np.broadcast_to(fits, self.shape)

    def _strengths(self, cards: Sets) -> Sets:
        return strengths_of(cards, self._variant.pays.is_three_card, self._variant.is_large)

    @cached_property
    def cards(self) -> Sets:
        """Return those that make the player's hand. The dealer's upcard is not among them."""
        return self.own | self.shown if self._variant.board else self.own

    @cached_property
    def strength(self) -> Sets:
        return self._strengths(self.cards)

    @cached_property
    def hole_strength(self) -> Sets:
        return self._strengths(self.own)

    @cached_property
    def board_strength(self) -> Sets:
        return self._strengths(self.shown)

    @cached_property
    def outs(self) -> Sets:
        """Count the unseen cards with any one of which the board beats the player's hand."""
        with_each = self._strengths(self.shown | 1 << np.arange(CARDS))
        return sum(
            (column[:, None] > self.strength for column in with_each.T), np.zeros(1, np.int8)
        )

    @property
    def high_ranks(self) -> int:
        return ONE_SUIT & -rank_bit(self._variant.high_from)

    @property
    def upcard(self) -> Sets:
        return ranks_held(self.shown)[0]

    def own_among(self, ranks: int | Sets) -> Sets:
        return np.bitwise_count(self.own & ranks * EVERY_SUIT)

    def is_suited(self) -> Sets:
        return np.asarray(sum(ranks != 0 for ranks in suits_of(self.own)) == 1)

    def has_hidden_pair(self) -> Sets:
        return np.asarray(ranks_held(self.own)[0] & ranks_held(self.cards)[1] != 0)

    def improves_board(self) -> Sets:
        return self.strength >> PLACE_SHIFT > self.board_strength >> PLACE_SHIFT

    def possible_straights(self) -> Sets:
        """Count the straights that hold every card."""
        once, twice, _, _ = ranks_held(self.cards)
        return np.where(twice, 0, sum(once & ~straight == 0 for straight in STRAIGHTS))

    def flush_cards(self) -> Sets:
        """Return the ranks of the player's own cards in a suit of which they have four or more."""
        suits = zip(suits_of(self.own), suits_of(self.cards), strict=True)
        return np.asarray(sum(np.where(np.bitwise_count(both) >= 4, own, 0) for own, both in suits))

    def draws_to(self, count: int, targets: Sequence[int], in_one_suit: bool) -> Sets:
        """Return where so many of the cards, or more, lie within one of these sets of ranks."""
        held = suits_of(self.cards) if in_one_suit else ranks_held(self.cards)[:1]
        fits = (np.bitwise_count(ranks & target) >= count for ranks in held for target in targets)
        return reduce(np.logical_or, fits)


Feature = Callable[[SeenCards], Sets]
# The sets of ranks that a draw aims at, and whether its cards must be of one suit.
DRAWS = {
    "flush": ([ONE_SUIT], True),
    "straight": (STRAIGHTS, False),
    "outside straight": (OUTSIDE_STRAIGHTS, False),
    "straight flush": (STRAIGHTS, True),
    "royal flush": (STRAIGHTS[-1:], True),
    "royal": (STRAIGHTS[-1:], True),
}


class Vocabulary:
    """The words that have a meaning on one street, each with the feature that it tests."""

    def __init__(self, variant: Variant, street: int) -> None:
        grouping = variant.streets[street].grouping
        self.flags: dict[str, Feature] = {ANYTHING: lambda seen: np.ones(1, bool)}
        self.counts: dict[str, Feature] = {
            "high cards": lambda seen: seen.own_among(seen.high_ranks),
            "middle cards": lambda seen: seen.own_among(
                ONE_SUIT & -rank_bit("6") ^ seen.high_ranks
            ),
        }
        self.ranks: dict[str, Feature] = {}
        self.hands: dict[str, Feature] = {}
        self.has_draws = variant.board > 0 and grouping != BY_FLUSH_SUIT
        if grouping != BY_FLUSH_SUIT:  # where suits that make no flush are not told apart
            self.flags |= {"suited": SeenCards.is_suited, "offsuit": lambda seen: ~seen.is_suited()}
        if grouping == POOLED and self.has_draws:
            self.counts["possible straights"] = SeenCards.possible_straights
        if variant.states_at(street) > 1:
            self.counts["antes bet"] = lambda seen: seen.antes
        if grouping == BY_HAND:
            self.flags["upcard matched"] = lambda seen: seen.own_among(seen.upcard) > 0
            self.ranks["upcard"] = lambda seen: seen.upcard
            self.counts["cards above the upcard"] = lambda seen: seen.own_among(
                ONE_SUIT & -2 * seen.upcard
            )
        if grouping in (BY_BOARD, BY_FLUSH_SUIT):
            self.flags["hidden pair"] = SeenCards.has_hidden_pair
            self.flags["improves the board"] = SeenCards.improves_board
            self.hands["hole"] = lambda seen: seen.hole_strength
            self.hands["board"] = lambda seen: seen.board_strength
        if grouping == BY_BOARD:
            self.ranks["flush card"] = SeenCards.flush_cards
        if grouping == BY_FLUSH_SUIT:
            self.counts["outs"] = lambda seen: seen.outs

    def examples(self) -> Iterator[str]:
        yield from ("pair of 8s or better", "K-9 or better", "queen high", *self.flags)
        yield from ["4 to a flush"] if self.has_draws else []
        yield from (f"2 or more {noun}" for noun in self.counts)
        yield from (f"{noun} J or better" for noun in self.ranks)
        yield from (f"{noun} pair" for noun in self.hands)


def clauses_of(condition: str) -> list[str]:
    plain = " ".join(condition.replace("_", " ").replace("\u2013", "-").split())
    return re.split(r"(?i),? and |, ?", plain)


def read_clause(clause: str, variant: Variant, street: int) -> Feature:
    """Return the test that a clause states, or raise ValueError."""
    words, clause = Vocabulary(variant, street), fold(clause)
    if clause.startswith("not "):
        opposite = read_clause(clause.removeprefix("not "), variant, street)
        return lambda seen: ~opposite(seen)
    if clause in words.flags:
        return words.flags[clause]
    draw = re.fullmatch(rf"([2-4]) (?:cards )?to an? ({'|'.join(DRAWS)})", clause)
    if draw and words.has_draws:
        return lambda seen: seen.draws_to(int(draw[1]), *DRAWS[draw[2]])
    hand_span = partial(_hand_span, variant.pays.hands)
    readings: list[tuple[str, Feature, Callable[[str], Span | None]]] = [
        *((rf"(.+) {_singular_too(n)}", f, _count_span) for n, f in words.counts.items()),
        *((rf"{noun} (.+)", feature, _rank_span) for noun, feature in words.ranks.items()),
        *((rf"{noun} (.+)", feature, hand_span) for noun, feature in words.hands.items()),
        ("(.+)", lambda seen: seen.strength, hand_span),
    ]
    for pattern, feature, read_one in readings:
        if (match := re.fullmatch(pattern, clause)) and (span := _span(match[1], read_one)):
            return partial(_is_within, feature, span)
    raise ValueError(
        f"{quote(clause)} names no hands here. Write such as: {', '.join(words.examples())}. Join "
        "several with 'and'"
    )


def _singular_too(noun: str) -> str:
    return re.sub(r"s\b", "s?", noun)


def _is_within(feature: Feature, span: Span, seen: SeenCards) -> Sets:
    values = feature(seen)
    return (values >= span[0]) & (values <= span[1])


def _span(text: str, read_one: Callable[[str], Span | None]) -> Span | None:
    """Read one value, two with `to` between them, or one with such as `or better` after it."""
    if match := re.fullmatch(r"(.+) or (?:(better|higher|more)|worse|lower|fewer|less)", text):
        if not (span := read_one(match[1])):
            return None
        # No rank or strength is 0, which stands for there being no such card.
        return (span[0], NO_END) if match[2] else (0 if read_one is _count_span else 1, span[1])
    first, _, last = text.partition(" to ")
    if (one := read_one(first)) and (other := read_one(last or first)):
        return min(one[0], other[0]), max(one[1], other[1])
    return None


def _count_span(text: str) -> Span | None:
    if text == "no":
        return 0, 0
    return (int(text), int(text)) if re.fullmatch("[0-9]{1,2}", text) else None


def _rank_span(text: str) -> Span | None:
    """Return the sets of ranks whose highest is this one."""
    return (RANK_WORDS[text], 2 * RANK_WORDS[text] - 1) if text in RANK_WORDS else None


def _hand_span(hands: Sequence[str], text: str) -> Span | None:
    """Return the strengths of a kind of hand, of a pair, or of the hands with these top cards."""
    if (name := text.removeprefix("a ").replace(" ", "_")) in hands:
        return _with_main(hands.index(name), 0, ONE_SUIT)
    if name == "royal_flush":
        return _with_main(len(hands) - 1, rank_bit("A"), ONE_SUIT)
    if pair := re.fullmatch(rf"(?:(?:a )?pair of )?({RANK})(?:e|')?s", text):
        return _with_main(PAIR, RANK_WORDS[pair[1]], RANK_WORDS[pair[1]])
    if high := re.fullmatch(rf"({RANK})[ -]high", text):
        ranks = [high[1]]
    elif re.fullmatch(rf"(?:{ONE_INDEX})(?:[ -]?(?:{ONE_INDEX})){{1,4}}", text):
        ranks = re.findall(ONE_INDEX, text)
    else:
        return None
    bits = {RANK_WORDS[rank] for rank in ranks}
    if len(bits) < len(ranks):
        return None
    return _with_main(HIGH_CARD, sum(bits), sum(bits) + min(bits) - 1)


def _with_main(place: int, least: int, most: int) -> Span:
    return strength_from(place, least, 0), strength_from(place, most, ONE_SUIT)


def seen_on(variant: Variant, street: int) -> Iterator[SeenCards]:
    """Yield all the situations of a street in blocks, and show the progress through them."""
    rows = len(numbering_of(variant, variant.streets[street]).rows)
    with long_work("sets of cards charted", rows) as advance:
        for block in blocks_of(variant, variant.streets[street]):
            yield SeenCards(variant, street, block)
            advance(len(block.ways))


def options_by(chart: Sequence[ChartRule], variant: Variant, street: int) -> Sets:
    """Return the option of the first rule that fits, by the antes raised and the situation.

    Where none fits, it is as for the best play. Raise `IdleRule` if a rule is never the first.
    """
    rules, blocks = [rule for rule in chart if rule.street == street], []
    # A chart may well end with a row for anything else, though there is nothing else.
    idle = rules[:-1] if fold(rules[-1].condition) == ANYTHING else rules.copy()
    for seen in seen_on(variant, street):
        options = np.full(seen.shape, len(variant.streets[street].options), np.uint8)
        is_open = np.broadcast_to(seen.ways > 0, seen.shape).copy()
        for rule in rules:
            fits = seen.fitting(rule.condition) & is_open
            options[fits], is_open[fits] = rule.option, False
            if rule in idle and fits.any():
                idle.remove(rule)
        blocks.append(options.reshape(len(options), -1))
    if idle:
        raise IdleRule(idle[0])
    return np.hstack(blocks)
