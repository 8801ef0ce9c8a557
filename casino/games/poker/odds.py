"""A poker game's odds under one way of playing, with its pays and its chart in words."""

from __future__ import annotations

from casino.core.streams import stream_key
from casino.games.family import Bet
from casino.games.odds import Odds, Simulation, StrategyChart, Watch, summed_up
from casino.games.poker.bets import AnteBet, PokerSideBet
from casino.games.poker.charting import chart_rows
from casino.games.poker.conditions import BEST
from casino.games.poker.game import SIMPLE, HousePoker
from casino.games.poker.simulating import tally
from casino.games.poker.variants import ANTE, PayList, pays_in_words
from casino.wording.amounts import counted, percent
from casino.wording.keywords import mention
from casino.wording.text_table import TextTable

LEGEND = (
    "On each street, the first row that fits the hand gives its play. A hand that fits none, or "
    f"whose play is '{BEST}', gets the best play for its very cards."
)


class PokerOdds(Odds):
    game: HousePoker
    allows_for_state = True
    plays_noun = "rounds"

    def __init__(self, game: HousePoker, only: list[Bet] | None, played: Bet | None) -> None:
        super().__init__(game, only, played)
        ante = played or game.named[ANTE]
        assert isinstance(ante, AnteBet)
        self.ante, self.play = ante, ante.strategy.style

    def play_out(self, plays: int, seed: int, watch: Watch) -> Simulation:
        sides = [bet for (bet,) in self.members.values() if isinstance(bet, PokerSideBet)]
        keys = stream_key(seed, "odds", "draws"), stream_key(seed, "odds", "mistakes")
        with watch("rounds", plays) as tick:
            tallies = tally(self.game.rules(), [self.ante, *sides], plays, keys, tick)
        counts = dict(zip([ANTE, *(bet.name for bet in sides)], tallies, strict=True))
        bets = {name: summed_up(counts[name], bet.sd) for name, bet in self.bets.items()}
        return Simulation(plays, seed, bets, {})

    def closing_notes(self) -> list[str | TextTable]:
        variant, strategy = self.game.variant, self.ante.strategy
        play = f"{strategy.style} play" if strategy.style in (BEST, SIMPLE) else strategy.style
        if strategy.mistakes:
            play += f", and mistakes on {percent(strategy.mistakes)} of decisions"
        lines = [
            f"Rules: {variant.in_words}.",
            *map(self._pays_line, variant.pay_lists),
            f"The figures for the ante are per ante, with {play}, which {mention('chart')} writes "
            "out. A hand that loses more than the ante hands back less than 0.",
        ]
        return ["\n".join(lines)]

    def _pays_line(self, listed: PayList) -> str:
        pays, unlisted = self.game.pays_by_hand[listed.key], 0 if listed.is_bonus else -1
        paid = [f"{hand} {pays_in_words(pay)}" for hand, pay in pays.items() if pay != unlisted]
        return f"{listed.key}: {', '.join(reversed(paid)) or 'nothing'}."

    def chart(self) -> StrategyChart:
        strategy, streets = self.ante.strategy, self.game.variant.streets
        if strategy.style in (BEST, SIMPLE):
            rules = chart_rows(self.game.posted, is_simple=strategy.style == SIMPLE)
        else:
            rules = {rule: [] for rule in strategy.chart}
        rows, open_rows = [], 0
        for (at, condition, option), shares in rules.items():
            options, notes = list(streets[at].options), ""
            if option == len(options) and shares:
                open_rows += 1
                pairs = zip(options, shares, strict=True)
                notes = ", ".join(f"{name} {percent(share, 0)}" for name, share in pairs if share)
            rows.append([streets[at].name, condition, [*options, BEST][option], notes])
        caveat = ""
        if open_rows:
            caveat = (
                f"in {counted(open_rows, 'row')} the best play turns on the very cards; "
                f"{mention('play', SIMPLE)} gives each row one play"
            )
        return StrategyChart(
            title=f"{self.game.name}: {strategy.style}",
            headers=["street", "hand", "play", "notes"],
            rows=rows,
            sections={},
            colours={},
            legend=LEGEND,
            caveat=caveat,
        )
