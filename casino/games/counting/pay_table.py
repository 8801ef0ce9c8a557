"""A game as a table: its outcomes, their weights, and what each bet returns on each."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial
from math import lcm
from typing import Any

import numpy as np

from casino.core.errors import ScenarioError, quote
from casino.core.money import MAX_RATIO_SIZE
from casino.core.names import fold
from casino.core.pickers import picker_for
from casino.core.streams import Stream, StreamKey, whole_weights
from casino.core.tallies import block_sizes
from casino.games.counting.branches import Rule, outcome_chances
from casino.games.counting.chance import RealChance
from casino.games.counting.graph import label
from casino.games.counting.returns import Returns
from casino.games.family import Bet, Deviations, Playable, Style, Tick, unwatched
from casino.games.odds import Combination, MachineDesign, Odds, ParFigure
from casino.games.rounds import PayTableRules, play_pay_table
from casino.reading import values
from casino.wording.text_table import TextTable

# Pays, such as "35 to 1", for each outcome. An outcome without any loses.
Pays = Mapping[Any, str | None] | Callable[[Any], str | None]
Play = Callable[[int, StreamKey, Tick], Mapping[Any, int]]
LOSE, PUSH = Fraction(0), Fraction(1)
PLAYS_A_TICK = 2000


class PayTable(Playable):
    """A round's result is the position of its outcome in `outcomes`."""

    preface = ""  # what `casino odds` says of its draws
    is_replaced: bool | None = None  # whether they go back in the bag, if all are alike in that

    def __init__(
        self,
        name: str,
        style: Style,
        outcomes: Sequence[str],
        weights: Sequence[int | Fraction],
        returns: Mapping[str, Sequence[Fraction]],
        play: Play | None = None,
    ) -> None:
        self.name, self.style, self._play = name, style, play
        self.weights = tuple(whole_weights(weights))
        self.outcomes, self.total = tuple(outcomes), sum(self.weights)
        self._results = {outcome: result for result, outcome in enumerate(outcomes)}
        if len(self._results) < len(outcomes):
            twin = Counter(outcomes).most_common(1)[0][0]
            raise ScenarioError(f"two different outcomes are both written {quote(twin)}")
        require_bet_names(returns)
        self.bets = tuple(self._bet(bet, row) for bet, row in returns.items())

    def _bet(self, name: str, row: Sequence[Fraction]) -> Bet:
        amounts, denominator = in_parts(name, row)
        back = sum(amount * weight for amount, weight in zip(amounts, self.weights, strict=True))
        return Bet(name, amounts, denominator, Fraction(back, denominator * self.total))

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_play": None}  # workers get the table, never the rule's code

    @property
    def chances(self) -> dict[str, Fraction]:
        pairs = zip(self.outcomes, self.weights, strict=True)
        return {outcome: Fraction(weight, self.total) for outcome, weight in pairs}

    def rules(self) -> PayTableRules:
        return PayTableRules(play=play_pay_table, picker=picker_for(self.weights))

    def outcome_text(self, outcome: int, draws: list[int]) -> str:
        return self.outcomes[outcome]

    def result_of(self, outcome: str) -> int | None:
        return self._results.get(outcome)

    def returns(self, bet: Bet) -> Returns:
        weights: Counter[int] = Counter()
        for amount, weight in zip(bet.returns, self.weights, strict=True):
            weights[amount] += weight
        chances = {amount: Fraction(weight, self.total) for amount, weight in weights.items()}
        return Returns(bet.denominator, chances)

    def odds(self, only: list[Bet] | None = None, played: Bet | None = None) -> Odds:
        return PayTableOdds(self, only, played)

    def deviations(self, bets: Sequence[Bet]) -> Deviations | None:
        if self.has_state:
            return None
        chances = np.array([weight / self.total for weight in self.weights])
        gaps = np.array([np.divide(bet.returns, bet.denominator) - float(bet.rtp) for bet in bets])
        return Deviations(np.linalg.qr((gaps * np.sqrt(chances)).T).R.T)

    def tally(self, plays: int, key: StreamKey, tick: Tick = unwatched) -> Counter[int]:
        if not self._play:
            raise ScenarioError(f"{self.name} is a stored pay table, with no rule to simulate")
        results: Counter[int] = Counter()
        for outcome, count in self._play(plays, key, tick).items():
            if (result := self.result_of(label(outcome))) is None:
                raise ScenarioError(
                    f"real draws gave the outcome {quote(label(outcome))}, which no branch gives: "
                    "a rule takes all its randomness from `chance`"
                )
            results[result] += count
        return results


class PayTableOdds(Odds):
    game: PayTable
    # For the PAR sheet of a machine:
    play_in_words = "Each play draws one prize, with the chances under Combinations."
    part, combination_name = "prizes", "prize {}"

    def __init__(self, game: PayTable, only: list[Bet] | None, played: Bet | None) -> None:
        super().__init__(game, only, played)
        self.outcomes, self.replace = game.chances, game.is_replaced

    def main_table(self) -> list[str | TextTable]:
        return [self.game.preface, *super().main_table()]

    def payable_outcomes(self, bet: Bet) -> dict[int, tuple[str, Fraction]]:
        return dict(enumerate(self.outcomes.items()))

    def design(self) -> MachineDesign | None:
        game = self.game
        if not game.style.machine:
            return None
        pays = [(list(bet.returns), bet.denominator) for bet in game.bets]
        return MachineDesign(
            stated={"outcomes": game.outcomes, "weights": game.weights, "pays": pays},
            rules=[("Play", self.play_in_words)],
            combinations={bet.name: self._combinations(bet) for bet in game.bets},
            figures={bet.name: self.par_figures() for bet in game.bets},
        )

    def par_figures(self) -> list[ParFigure]:
        return []

    def _combinations(self, bet: Bet) -> list[Combination]:
        found = []
        for result, (outcome, chance) in enumerate(self.outcomes.items()):
            if pay := Fraction(bet.returns[result], bet.denominator):
                name, hits = self.combination_name.format(outcome), self.game.weights[result]
                found.append(Combination(self.part, name, chance * pay, hits, pay, chance))
        return found


def require_bet_names(names: Collection[str]) -> None:
    if not names or len(set(map(fold, names))) < len(names):
        raise ScenarioError("a game needs at least one bet, and a different name for each")


def in_parts(bet: str, returns: Sequence[Fraction]) -> tuple[tuple[int, ...], int]:
    """Return a bet's returns as whole numbers, and their denominator. Payouts must fit 64 bits."""
    denominator = lcm(*{amount.denominator for amount in returns})
    amounts = tuple(amount.numerator * denominator // amount.denominator for amount in returns)
    if max(*amounts, denominator) * denominator >= MAX_RATIO_SIZE:
        raise ScenarioError(f"the pays of {quote(bet)} are too large, or too finely divided")
    return amounts, denominator


def play_rule(rule: Rule, plays: int, key: StreamKey, tick: Tick) -> Counter[Hashable]:
    chance, counts = RealChance(Stream(key)), Counter[Hashable]()
    for block in block_sizes(plays, PLAYS_A_TICK):
        counts.update([rule(chance) for _ in range(block)])
        tick(block)
    return counts


def tabulate(
    name: str, rule: Rule, bets: Mapping[str, Pays], style: Style, play: Play | None = None
) -> PayTable:
    """Count a rule into a pay table. `play` is a quicker way to play that rule for real."""
    return table_of(name, outcome_chances(rule), bets, style, play or partial(play_rule, rule))


def table_of(
    name: str, chances: Mapping[Any, Fraction], bets: Mapping[str, Pays], style: Style, play: Play
) -> PayTable:
    if all(type(outcome) is int for outcome in chances):
        chances = dict(sorted(chances.items()))

    def play_as_counted(plays: int, key: StreamKey, tick: Tick) -> dict[Hashable, int]:
        """Play, and write equal outcomes, such as 1 and 1.0, as they were first counted."""
        counted = {outcome: outcome for outcome in chances}
        return {counted.get(seen, seen): times for seen, times in play(plays, key, tick).items()}

    return PayTable(
        name,
        style,
        [label(outcome) for outcome in chances],
        list(chances.values()),
        {bet: returns_on(bet, pays, chances) for bet, pays in bets.items()},
        play_as_counted,
    )


def returns_on(bet: str, pays: Pays, outcomes: Collection[Any]) -> list[Fraction]:
    """Return what a bet hands back on each of all the outcomes that can happen."""
    if isinstance(pays, Mapping):
        for outcome in pays:
            if outcome not in outcomes:
                raise ScenarioError(
                    f"the bet {quote(bet)} names {outcome!r}, which can never happen"
                )
        pays = pays.get
    stated = [pays(outcome) for outcome in outcomes]
    try:
        return [LOSE if text is None else _parse(str(text)) for text in stated]
    except ValueError as error:
        raise ScenarioError(f"the bet {quote(bet)}: {error}") from None


_parse = cache(values.pays)


def pays_text(returned: Fraction) -> str:
    """Return the pays that hand back this much for each unit staked."""
    return f"{returned} for 1"


def read_pays(text: str) -> str:
    return pays_text(values.pays(text))
