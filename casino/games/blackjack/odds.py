"""Blackjack's odds under one strategy, with its rules and its chart in words."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from casino.core.streams import stream_key
from casino.games.blackjack import side_bets
from casino.games.blackjack.chart_notation import LEGEND, code_of
from casino.games.blackjack.charts import ROWS, UPCARDS, card_name
from casino.games.blackjack.game import HAND, Blackjack, HandBet, chart_of
from casino.games.blackjack.hands import Ints
from casino.games.blackjack.house import INFINITE, HouseRules
from casino.games.blackjack.simulating import HIGHEST_COUNT, tally
from casino.games.family import Bet
from casino.games.odds import Odds, Simulation, StrategyChart, Watch, summed_up
from casino.wording.amounts import counted, number, percent
from casino.wording.text_table import TextTable

STYLE_NAMES = {
    "basic": "basic strategy",
    "hi_lo": "basic strategy",
    "mimic_dealer": "mimicking the dealer",
    "never_bust": "never busting",
}
# From Okabe and Ito's colours.
COLOURS = {"H": "#FFFFFF", "S": "#F0E442", "D": "#56B4E9", "P": "#5CC8A8", "R": "#E8A0C4"}


@dataclass(frozen=True)
class AtCount:
    share: float  # of the rounds
    edge: float
    se: float


@dataclass(frozen=True)
class BlackjackSimulation(Simulation):
    true_counts: dict[int, AtCount]  # as it stood before the deal


class BlackjackOdds(Odds):
    game: Blackjack
    allows_for_state = True

    def __init__(self, game: Blackjack, only: list[Bet] | None, played: Bet | None) -> None:
        super().__init__(game, only, played)
        hand = played or game.named[HAND]
        assert isinstance(hand, HandBet)
        self.hand, self.play = hand, hand.strategy.style
        self._play_in_words = STYLE_NAMES.get(self.play, f"the {self.play}")

    def play_out(self, plays: int, seed: int, watch: Watch) -> BlackjackSimulation:
        hand = self.hand
        keys = stream_key(seed, "odds", "draws"), stream_key(seed, "odds", "mistakes")
        with watch("rounds", plays) as tick:
            nets, amounts, sides = tally(self.game, hand, plays, keys, tick)
        backs = [1 + Fraction(amount, hand.denominator) for amount in amounts.tolist()]

        def by_return(times: Ints) -> dict[Fraction, int]:
            return dict(zip(backs, times.tolist(), strict=True))

        counts = {HAND: by_return(nets.sum(axis=0))}
        for side, name in side_bets.NAMES.items():
            returns = map(Fraction, side_bets.RETURNS[side])
            counts[name] = dict(zip(returns, sides[side - 1].tolist(), strict=False))
        bets = {name: summed_up(counts[name], bet.sd) for name, bet in self.bets.items()}
        by_count = {}
        for count, row in enumerate(nets, -HIGHEST_COUNT):
            if row.any():
                seen = summed_up(by_return(row), hand.distribution.sd)
                by_count[count] = AtCount(int(row.sum()) / plays, seen.edge, seen.se)
        return BlackjackSimulation(plays, seed, bets, {}, by_count)

    def closing_notes(self) -> list[str | TextTable]:
        game, play = self.game, self._play_in_words
        if mistakes := self.hand.strategy.mistakes:
            play += f", with mistakes on {number(100 * mistakes)}% of decisions,"
        lines = [
            f"Rules: {_rules_in_words(game.stated)}.",
            f"The exact figures are for {play} on a fresh shoe, per initial bet. A "
            "hand that is doubled or split can lose more than that bet, so it hands back less "
            "than 0.",
        ]
        if game.stated.decks != INFINITE:
            lines.append(
                "The edge is exact to the digits shown, resplits included. The SD and the "
                "distribution take split hands to be independent given the dealer's total, which "
                "is very nearly so."
            )
        if game.odds_proviso:
            lines.append(
                f"Simulations deal to a cut card at {percent(game.penetration, 0)}, which adds "
                "about 0.02 points to the edge with six decks, and over 0.1 with one."
            )
        if self.hand.strategy.counts:
            lines.append(
                "Counting has no exact figure. A simulation adds insurance and the index plays, on "
                "a flat bet."
            )
            if isinstance(self.simulated, BlackjackSimulation):
                return ["\n".join(lines), _counts_table(self.simulated)]
        return ["\n".join(lines)]

    def chart(self) -> StrategyChart:
        rules, strategy = self.game.stated, self.hand.strategy
        chart = chart_of(rules, strategy)
        return StrategyChart(
            title=f"{self.game.name}, {self._play_in_words}: {_rules_in_words(rules)}",
            headers=["hand", *map(card_name, UPCARDS)],
            rows=[[str(row), *(code_of(chart[row, up]) for up in UPCARDS)] for row in ROWS],
            sections={"hard": "Hard totals", "soft": "Soft totals", "pair": "Pairs"},
            colours=COLOURS,
            legend=f"Columns are the dealer's upcard. {LEGEND}",
            caveat="basic strategy, without the index plays" if strategy.counts else "",
        )


def _rules_in_words(rules: HouseRules) -> str:
    pays, hands = rules.natural_pays, rules.split_hands
    phrases = [
        "infinite decks" if rules.decks == INFINITE else counted(rules.decks, "deck"),
        f"dealer {'hits' if rules.hits_soft_17 else 'stands on'} soft 17",
        f"a natural pays {pays.numerator} to {pays.denominator}",
        f"double on {rules.doubles_from} to 11" if rules.doubles_from else "double on any two",
        "double after a split" if rules.double_after_split else "no double after a split",
        f"split to {hands} hands" if hands > 1 else "no splitting",
        "aces may be resplit" if rules.resplit_aces else "no resplitting aces",
        "late surrender" if rules.surrender else "no surrender",
        "the dealer peeks" if rules.peeks else "no hole card",
    ]
    return ", ".join(phrases)


def _counts_table(simulated: BlackjackSimulation) -> TextTable:
    ends = {-HIGHEST_COUNT: " or less", HIGHEST_COUNT: " or more"}
    rows = []
    for count, at in simulated.true_counts.items():
        name = f"{count:+d}{ends.get(count, '')}" if count else "0"
        rows.append([name, percent(at.share, 3), percent(at.edge), percent(at.se)])
    return TextTable(["True count", "Share of rounds", "House edge", "Standard error"], rows)
