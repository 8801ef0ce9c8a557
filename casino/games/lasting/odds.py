"""The odds of bets that last. Each is followed from when it is made until it is resolved."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from statistics import mean
from typing import NoReturn

import numpy as np

from casino.core.errors import ScenarioError
from casino.core.streams import Words, stream_key, word_blocks, word_limits
from casino.core.tallies import block_sizes, counts_of
from casino.games.family import Bet, Tick
from casino.games.lasting.game import LastingGame
from casino.games.odds import BetOdds, Odds, Simulation, Watch, summed_up
from casino.wording.amounts import number, percent, short_fraction
from casino.wording.keywords import mention
from casino.wording.text_table import TextTable

BETS_AT_ONCE = 250_000
EXPLANATION = (
    "A bet can stay on the table for many rounds. The house edge is for one bet, from when it is "
    "made until it wins, loses or pushes. Rounds says how many rounds that takes on average, not "
    "counting those in which the bet is off. The edge a round is the house edge divided by them."
)


@dataclass(frozen=True, kw_only=True)
class LastingBetOdds(BetOdds):
    """The odds for each bet resolved, with two that count the rounds in which it works."""

    mean_rounds: Fraction
    edge_per_round: Fraction


class LastingOdds(Odds):
    game: LastingGame
    allows_for_state = True
    plays_noun = "bets of each kind, played out"

    def figures(self, name: str) -> LastingBetOdds:
        resolved = super().figures(name)
        rounds = mean(bet.mean_rounds for bet in self.members[name])
        per_round = (resolved.edge or 0) / rounds
        return LastingBetOdds(**vars(resolved), mean_rounds=rounds, edge_per_round=per_round)

    def play_out(self, plays: int, seed: int, watch: Watch) -> Simulation:
        words = word_blocks(stream_key(seed, "odds", "draws"))
        with watch("bets resolved", plays * len(self.members)) as tick:
            bets = {
                name: summed_up(self._resolve(members, plays, words, tick), self.bets[name].sd)
                for name, members in self.members.items()
            }
        return Simulation(plays, seed, bets, {})

    def _resolve(
        self, members: list[Bet], plays: int, words: Callable[[int], Words], tick: Tick
    ) -> Counter[Fraction]:
        """Count the returns of so many bets on random members, each of which always works."""
        game, counts = self.game, Counter[Fraction]()
        among, results = word_limits([1] * len(members)), word_limits(game.pay_table.weights)
        for size in block_sizes(plays, BETS_AT_ONCE):
            picked = np.bincount(among.searchsorted(words(size)), minlength=len(members))
            for member, count in zip(members, picked.tolist(), strict=True):
                bet, stages = game.named[member.name], np.zeros(count, np.int64)
                moves = np.reshape(bet.returns, (-1, game.phases, len(results)))
                while len(stages):
                    drawn = results.searchsorted(words(len(stages)))
                    moved = moves[stages, bet.working_phase, drawn]
                    for amount, each in counts_of(moved[moved >= 0]).items():
                        counts[Fraction(amount, bet.denominator)] += each
                    stages = ~moved[moved < 0]
            tick(size)
        return counts

    def main_table(self) -> list[str | TextTable]:
        """Show a family whose members differ by its members alone. Those alike share a row."""
        names: dict[tuple[str, ...], str] = {}  # by family and cells
        for name, bet in self.bets.items():
            assert isinstance(bet, LastingBetOdds)
            family, _, member = name.partition(":")
            if member or not any(other.startswith(f"{family}:") for other in self.bets):
                key = (family, *_cells(bet))
                names[key] = f"{names[key]}, {member}" if key in names else name
        edges = ["House edge", "exactly", "a round", "exactly"]
        headers = ["Bet", *edges, "Rounds", "Hit rate", "SD", "Top payout"]
        return [TextTable(headers, [[name, *key[1:]] for key, name in names.items()]), EXPLANATION]

    def payable_outcomes(self, bet: Bet) -> NoReturn:
        raise ScenarioError(
            f"{mention('target_edge')} does not work at {self.game.name}, where bets can last "
            "several rounds"
        )


def _cells(bet: LastingBetOdds) -> list[str]:
    cells = []
    for edge in (bet.edge or Fraction(), bet.edge_per_round):
        cells += [percent(edge, 3), short_fraction(edge)]
    rounds, top = f"{float(bet.mean_rounds):.3f}", f"{number(bet.top_payout or 0)} for 1"
    return [*cells, rounds, percent(bet.hit_rate or 0), f"{bet.sd:,.4f}", top]
