"""A game of poker against the house, as the rest of the package sees it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property

from casino.core.errors import quote
from casino.games.cards.deck import CARDS
from casino.games.cards.sets import BIT_NAMES, names_in
from casino.games.counting.returns import Returns
from casino.games.family import Bet, Playable, Style
from casino.games.odds import Odds
from casino.games.poker.bets import AnteBet, PokerBet, PokerStrategy, ante_bet, side_bet
from casino.games.poker.charting import chart_rows
from casino.games.poker.charts import read_chart, with_chart_inline
from casino.games.poker.conditions import BEST, IdleRule
from casino.games.poker.dealing import NOT_ASKED, PokerRules, play_poker
from casino.games.poker.referee import PokerReferee
from casino.games.poker.variants import ANTE, VARIANTS, PostedAnte, Variant
from casino.reading.tree import Node, from_python

SIMPLE = "simple"
# The ways to play that are a chart of their own, by game.
NAMED_CHARTS = {
    kind: {
        "mimic_dealer": {f"{qualifier} or better": "raise", "anything": "fold"},
        "never_fold": {"anything": "raise"},
    }
    for kind, qualifier in (("three_card_poker", "Q high"), ("caribbean_stud", "A-K"))
}


class HousePoker(Playable):
    main_bet = ANTE
    logs_draws = True
    odds_proviso = "with the money for every raise"

    def __init__(self, name: str, kind: str, pays: Mapping[str, tuple[Fraction, ...]]) -> None:
        """`pays` has each of the game's keys, with what each line pays to 1."""
        self.name, self.pays = name, pays
        self.posted = PostedAnte(kind, pays[VARIANTS[kind].pays.key])
        self.style = Style(seats=self.variant.seats, pace_ms=self.variant.pace_ms)

    @property
    def variant(self) -> Variant:
        return self.posted.variant

    @cached_property
    def bets(self) -> tuple[Bet, ...]:  # type: ignore[override]
        """Return the ante and the side bets. The game is not solved until they are asked for."""
        sides = (side_bet(rule, self.pays[rule.pays.key]) for rule in self.variant.side_bets)
        return ante_bet(self.posted, PokerStrategy()), *sides

    def refusal_of(self, seats: int) -> str:
        variant = self.variant
        if seats > (most := (CARDS - variant.board - variant.dealer) // variant.hole):
            return f"one deck is too few for {seats} seats of {self.name}; it serves up to {most}"
        return ""

    def played_as(self, play: Node | None, owner: str, mistakes: Fraction) -> AnteBet:
        """Read `play` as a named way to play, or as a chart, which is named after its `owner`."""
        style, named = BEST, NAMED_CHARTS.get(self.posted.kind, {})
        if play and (play := with_chart_inline(play)).is_mapping:
            return self._by_chart(play, f"chart of {owner}", mistakes)
        if play:
            styles = {BEST: BEST, "basic": BEST, SIMPLE: SIMPLE, **{name: name for name in named}}
            style = play.one_of(styles, "way to play")
        if style in named:
            return self._by_chart(from_python(named[style], style), style, mistakes)
        chart = tuple(chart_rows(self.posted, is_simple=True)) if style == SIMPLE else ()
        return ante_bet(self.posted, PokerStrategy(style, chart, mistakes))

    def _by_chart(self, chart: Node, style: str, mistakes: Fraction) -> AnteBet:
        rules = read_chart(chart, self.variant)
        try:
            return ante_bet(self.posted, PokerStrategy(style, tuple(rules), mistakes))
        except IdleRule as idle:
            raise rules[idle.rule].error(
                f"the rule for {quote(idle.rule.condition)} can never apply: no such hand comes "
                "here, or the rules above it take them all. Move it up, or remove it"
            ) from None

    def inline_play(self, play: Node) -> Node:
        return with_chart_inline(play)

    def why_dependent(self, bets: Sequence[Bet]) -> str:
        return f"a hand of {self.name} depends on the money left to raise"

    def rules(self) -> PokerRules:
        variant = self.variant
        return PokerRules(
            play=play_poker,  # type: ignore[arg-type]
            hole=variant.hole,
            board=variant.board,
            has_dealer=variant.dealer > 0,
            is_three_card=variant.pays.is_three_card,
            qualifier=variant.qualifier,
            blind=variant.blind,
            showdowns=self.posted.nets.shape[-1],
            cards=[0] * (variant.board + variant.dealer),
        )

    def outcome_text(self, outcome: int, draws: list[int]) -> str:
        """Return text such as `Ks 9d check 2x v 7c 2h with 9s 5h 4d Jc Ah`."""
        variant, streets = self.variant, self.variant.streets
        words, first = names_in(draws[outcome]), outcome + 1 + len(streets)
        for street, option in zip(streets, draws[outcome + 1 : first], strict=True):
            if option != NOT_ASKED:
                words.append(list(street.options)[option])
        cards = draws[first : first + variant.board + variant.dealer]
        names = [BIT_NAMES[card.bit_length() - 1] for card in cards]
        if variant.dealer:
            words += ["v", *names[variant.board :]]
        if variant.board:
            words += ["with", *names[: variant.board]]
        return " ".join(words)

    def odds(self, only: list[Bet] | None = None, played: Bet | None = None) -> Odds:
        from casino.games.poker.odds import PokerOdds

        return PokerOdds(self, only, played)

    def returns(self, bet: Bet) -> Returns:
        assert isinstance(bet, PokerBet)
        return bet.distribution

    def referee(self) -> PokerReferee:
        return PokerReferee(self.posted.kind, self.pays_by_hand, _widest_gap)

    @property
    def pays_by_hand(self) -> dict[str, dict[str, Fraction]]:
        """Return what each hand pays to 1, from the lowest up, under each of the game's keys."""
        return {
            listed.key: dict(zip(listed.lines, self.pays[listed.key], strict=True))
            for listed in self.variant.pay_lists
        }


def _widest_gap(bet: Bet) -> float:
    assert isinstance(bet, PokerBet)
    return bet.widest_gap
