"""Blackjack as a game: its bets, their odds from a fresh shoe, and the text of a logged hand."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache
from math import ceil, lcm
from typing import NamedTuple

import numpy as np

from casino.core.kept import kept
from casino.core.money import BILLION
from casino.games.blackjack import charts, dealing, side_bets
from casino.games.blackjack.basic_strategy import basic_strategy
from casino.games.blackjack.chart_sheets import read_chart, with_chart_inline
from casino.games.blackjack.charts import INDEX_COUNTS, ROWS, UPCARDS, Cell, Chart, Plays
from casino.games.blackjack.hands import ENDINGS, Floats
from casino.games.blackjack.house import INFINITE, KEYS, HouseRules, read_rules
from casino.games.blackjack.referee import BlackjackReferee
from casino.games.blackjack.results import HandResults, results_of
from casino.games.blackjack.shoe import Shoe
from casino.games.blackjack.state import BlackjackPayoff, BlackjackPlayer, StrategyCard
from casino.games.blackjack.worths import hand_worths, side_bet_worths
from casino.games.cards.deck import CARD_NAMES, CARDS
from casino.games.counting.returns import Returns, approximate
from casino.games.family import Bet, Deviations, Kind, Playable, Style, name_with_mistakes
from casino.games.odds import Odds
from casino.reading import values
from casino.reading.section import Section
from casino.reading.tree import Node
from casino.reading.values import HOUR_MS
from casino.wording.amounts import counted

HAND = "hand"
STYLES = ("basic", "hi_lo", "mimic_dealer", "never_bust")
# By seats taken, as quoted from Kilby's Casino Operations Management.
ROUNDS_AN_HOUR = (209, 139, 105, 84, 70, 60, 52)
CARDS_A_HAND = 6.5  # a shoe must hold this many for each seat and the dealer
WORDS = {dealing.DOUBLED: "double", dealing.SURRENDERED: "surrender", dealing.NEXT_HAND: "/"}
WORDS |= dict(enumerate(CARD_NAMES))


class PlayingStrategy(NamedTuple):
    """How a player plays their hand."""

    style: str = "basic"  # one of `STYLES`, or else the name of a chart
    chart: tuple[tuple[Cell, Plays], ...] = ()
    mistakes: Fraction = Fraction()

    @property
    def counts(self) -> bool:
        return self.style == "hi_lo" and not self.chart


@dataclass(frozen=True)
class HandReturns(Returns):
    """An amount is the initial bet plus the net result, so a lost double gives less than 0."""

    exact_mean: Fraction = Fraction()

    @cached_property
    def mean(self) -> Fraction:
        return self.exact_mean

    @cached_property
    def before_free_spins(self) -> dict[Fraction, Fraction]:
        """Return the chances as they are, since a sum would no longer be an `Approximation`."""
        return {Fraction(back, self.denominator): p for back, p in sorted(self.plain.items())}

    @cached_property
    def hit_rate(self) -> Fraction:
        return approximate(sum(chance for amount, chance in self.plain.items() if amount > 0))


@dataclass(frozen=True, kw_only=True)
class HandBet(Bet):
    """The hand as one strategy has it. A counter's odds are those of basic strategy."""

    strategy: PlayingStrategy
    distribution: HandReturns = field(compare=False)
    card: StrategyCard = field(compare=False)
    shared: Floats = field(compare=False)  # `HandResults.shared`

    @property
    def logged_name(self) -> str:
        return HAND

    @cached_property
    def payoff(self) -> BlackjackPayoff:
        return BlackjackPayoff(
            returns=(), denominator=self.denominator, least_win=self.least_win, strategy=self.card
        )


@dataclass(frozen=True, kw_only=True)
class SideBet(Bet):
    number: int

    @cached_property
    def payoff(self) -> BlackjackPayoff:
        card = StrategyCard(worths=side_bet_worths(self.number))
        return BlackjackPayoff(
            returns=self.returns, denominator=1, least_win=1, strategy=card, side_bet=self.number
        )


def chart_of(rules: HouseRules, strategy: PlayingStrategy) -> Chart:
    """Return the strategy's chart. A counter's is basic strategy, before any index plays."""
    basic = basic_strategy(rules).chart
    if strategy.chart:
        return dict(strategy.chart)
    if strategy.style == "mimic_dealer":
        return charts.mimic_dealer(rules)
    return charts.never_bust(basic) if strategy.style == "never_bust" else basic


@kept
def _results(rules: HouseRules, strategy: PlayingStrategy) -> HandResults:
    chart = charts.filled_out(chart_of(rules, strategy), basic_strategy(rules).ranked)
    return results_of(rules, chart, float(strategy.mistakes))


@lru_cache(100)
def _strategy_card(rules: HouseRules, strategy: PlayingStrategy) -> StrategyCard:
    chart, ranked = chart_of(rules, strategy), basic_strategy(rules).ranked
    counts = INDEX_COUNTS if strategy.counts else ()
    by_count = [charts.with_index_plays(chart, count, rules) for count in counts]
    cells = [
        sum(play << dealing.PLAY_BITS * at for at, play in enumerate(filled[row, up]))
        for filled in (charts.filled_out(each, ranked) for each in by_count or [chart])
        for row in ROWS
        for up in range(1, 11)
    ]
    return StrategyCard(
        cells=cells,
        counts=len(by_count),
        mistakes=round(strategy.mistakes * BILLION),
        worths=hand_worths(rules, charts.filled_out(chart, ranked)),
    )


def _plays_oddly(bet: Bet) -> bool:
    return isinstance(bet, HandBet) and bool(bet.strategy.mistakes or bet.strategy.chart)


class Blackjack(Playable):
    player_state = BlackjackPlayer
    main_bet = HAND
    keeps_count = logs_draws = True

    def __init__(
        self, name: str, stated: HouseRules, penetration: Fraction, is_cut_given: bool
    ) -> None:
        paces = tuple(round(HOUR_MS / rounds) for rounds in ROUNDS_AN_HOUR)
        self.name, self.style = name, Style(seats=7, pace_ms=paces[0], slower_paces_ms=paces[1:])
        self.stated, self.penetration, self._is_cut_given = stated, penetration, is_cut_given
        self.bets = (self.hand(PlayingStrategy()), *map(self._side_bet, side_bets.NAMES))
        if stated.decks != INFINITE and penetration > 0:  # one round's cards change the next's odds
            self.odds_proviso = "from a fresh shoe"

    def _side_bet(self, number: int) -> SideBet:
        rtp = side_bets.side_returns(number, self.stated.decks).mean
        return SideBet(side_bets.NAMES[number], side_bets.RETURNS[number], 1, rtp, number=number)

    def hand(self, strategy: PlayingStrategy) -> HandBet:
        by_chart = strategy._replace(style="basic") if strategy.counts else strategy
        results = _results(self.stated.with_usual_pay(), by_chart).paying(self.stated.natural_pays)
        per, rtp = lcm(2, self.stated.natural_pays.denominator), approximate(1 + results.mean)
        chances = {int((1 + net) * per): approximate(p) for net, p in results.chances.items()}
        returns = HandReturns(per, {back: p for back, p in chances.items() if p}, exact_mean=rtp)
        name = HAND if strategy == PlayingStrategy() else f"{HAND}:{strategy.style}"
        return HandBet(
            name=name_with_mistakes(name, strategy.mistakes),
            returns=[amount for amount in returns.plain if amount >= 0],
            denominator=per,
            rtp=rtp,
            counts_cards=strategy.counts,
            mean_wager=approximate(results.mean_wager),
            strategy=strategy,
            distribution=returns,
            card=_strategy_card(self.stated, strategy),
            shared=results.shared,
        )

    def played_as(self, play: Node | None, owner: str, mistakes: Fraction) -> HandBet:
        """Read `play` as a named style, or as a chart, which is named after its `owner`."""
        if play is None:
            return self.hand(PlayingStrategy(mistakes=mistakes))
        if (play := with_chart_inline(play)).is_mapping:
            chart = tuple(read_chart(play, self.stated).items())
            return self.hand(PlayingStrategy(f"chart of {owner}", chart, mistakes))
        style = play.one_of({style: style for style in STYLES}, "way to play")
        return self.hand(PlayingStrategy(style, mistakes=mistakes))

    def inline_play(self, play: Node) -> Node:
        return with_chart_inline(play)

    def why_dependent(self, bets: Sequence[Bet]) -> str:
        return "a hand of blackjack depends on the shoe, and on the money left to double or split"

    def refusal_of(self, seats: int) -> str:
        cards, hands = CARDS * self.stated.decks, seats + 1
        if cards and cards < CARDS_A_HAND * hands:
            most = int(cards / CARDS_A_HAND) - 1
            return f"a shoe of {cards} cards is too few for {seats} seats; it serves up to {most}"
        if cards and self._is_cut_given and cards - self._cut < 2 * hands:
            return (
                f"the penetration of {self.name} leaves {cards - self._cut} cards, too few to deal "
                f"to a full table of {counted(seats, 'seat')}, which takes {2 * hands}; lower it"
            )
        return ""

    @property
    def _cut(self) -> int:
        return ceil(self.penetration * CARDS * self.stated.decks)

    def rules(self, measures_luck: bool = True) -> dealing.BlackjackRules:
        stated = self.stated
        shoe = Shoe(cards=[0] * CARDS * stated.decks, cut=self._cut, cards_left=[], values_left=[])
        if measures_luck:
            shoe.cards_left, shoe.values_left = [0] * CARDS, [0] * 10
        return dealing.BlackjackRules(
            play=dealing.play_blackjack,  # type: ignore[arg-type]
            shoe=shoe,
            hits_soft_17=stated.hits_soft_17,
            natural_parts=stated.natural_pays.numerator,
            natural_whole=stated.natural_pays.denominator,
            doubles_from=stated.doubles_from,
            double_after_split=stated.double_after_split,
            split_hands=stated.split_hands,
            resplit_aces=stated.resplit_aces,
            surrender=stated.surrender,
            peeks=stated.peeks,
        )

    def outcome_text(self, outcome: int, draws: list[int]) -> str:
        """Return text such as `8s 3d Kh double / 8c Td v 6h Ts 9c`."""

        def words_from(start: int) -> list[str]:
            drawn = draws[start : draws.index(dealing.END, start)]
            return [WORDS[each] for each in drawn if each in WORDS]

        own = words_from(outcome)
        if draws[outcome] == dealing.INSURED:
            own.append("insured")
        return " ".join([*own, "v", *words_from(draws.index(dealing.DEALER, outcome) + 1)])

    def odds(self, only: list[Bet] | None = None, played: Bet | None = None) -> Odds:
        from casino.games.blackjack.odds import BlackjackOdds

        return BlackjackOdds(self, only, played)

    def returns(self, bet: Bet) -> Returns:
        if isinstance(bet, HandBet):
            return bet.distribution
        assert isinstance(bet, SideBet)
        return side_bets.side_returns(bet.number, self.stated.decks)

    def referee(self) -> BlackjackReferee:
        return BlackjackReferee(self.stated, _plays_oddly)

    def deviations(self, bets: Sequence[Bet]) -> Deviations:
        """Seats win and lose together through the dealer's hand. Side bets hardly do."""
        blank = np.zeros(len(UPCARDS) * ENDINGS)
        shared = np.array([bet.shared if isinstance(bet, HandBet) else blank for bet in bets])
        variances = np.square([self.returns(bet).sd for bet in bets])
        return Deviations(shared, variances - np.square(shared).sum(axis=1))


def build(name: str, section: Section) -> Blackjack:
    stated, penetration = read_rules(section), section.parse("penetration", values.probability)
    game = Blackjack(name, stated, penetration, "penetration" in section)
    if refusal := game.refusal_of(1):
        section.complain("penetration", refusal)
    return game


KIND = Kind(build, KEYS)
