"""A game's exact odds, and the same figures from playing its rule for real."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from math import inf, lcm, nan, sqrt
from statistics import mean
from typing import NamedTuple, TypedDict

import numpy as np

from casino.core.errors import ScenarioError
from casino.core.streams import Words, stream_key, word_blocks, word_limits
from casino.core.tallies import block_sizes
from casino.games.counting.intervals import SimulatedFigure, Z
from casino.games.counting.returns import Approximation, Returns, approximate, complement
from casino.games.family import Bet, Playable, Tick, TooLargeToCount, unwatched
from casino.wording.amounts import number, one_in, percent, short_fraction
from casino.wording.text_table import TextTable
from casino.wording.worksheet import Amount, Count, Percent, Worksheet

PICKS_AT_ONCE = 1_000_000
Watch = Callable[[str, int], AbstractContextManager[Tick]]  # given what is counted, and how many
ParFigure = tuple[str, type[Percent | Amount | Count], Fraction | float]  # a name, format and value
RuleInWords = tuple[str, str]  # a topic, and a sentence


@dataclass(frozen=True)
class BetOdds:
    """A bet's figures for each unit staked. One is None if the game is too large to count."""

    edge: Fraction | None = None
    rtp: Fraction | None = None
    hit_rate: Fraction | None = None
    sd: float | None = None
    top_payout: Fraction | None = None
    top_chance: Fraction | None = None
    mean_wager: Fraction | None = None  # `Bet.mean_wager`
    element_of_risk: Fraction | None = None  # the edge over the mean wager
    # What is handed back, and its chance. Free spins are left out here and in the top payout.
    distribution: dict[Fraction, Fraction] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class SimulatedBet:
    edge: float
    se: float
    sd: float
    hit_rate: float
    distribution: dict[Fraction, int] = field(repr=False)


@dataclass(frozen=True)
class Simulation:
    plays: int
    seed: int
    bets: dict[str, SimulatedBet]
    outcomes: dict[str, int]


class StrategyChart(NamedTuple):
    """A grid of decisions. A row begins with any section and its hand, as in `hard 16`."""

    title: str
    headers: list[str]
    rows: list[list[str]]
    sections: Mapping[str, str]  # the title of each; a picture has a panel for each, if any
    colours: Mapping[str, str]  # by the first letter of a decision; any other is white
    legend: str
    caveat: str  # what the chart leaves out, if anything


class Combination(NamedTuple):
    """A way to win. A rule that adjusts the return as a whole has no hits, pay or chance."""

    part: str
    name: str
    returned: Fraction  # for each unit staked
    hits: int | None = None  # in one cycle, over all lines
    pay: Fraction | None = None  # credits
    chance: Fraction | None = None  # on one line
    variant: str = ""  # such as "with wild"


class MachineDesign(NamedTuple):
    stated: Mapping[str, object]  # the rules as JSON could hold them, without names, for a hash
    rules: Sequence[RuleInWords]
    combinations: Mapping[str, Sequence[Combination]]  # by bet. They add up to its return
    figures: Mapping[str, Sequence[ParFigure]]  # by bet, after those that every machine has
    after_summary: Sequence[Worksheet] = ()
    appendices: Sequence[Worksheet] = ()
    bought: str = ""  # the bet that buys free spins, whose stake is many total bets


class ChangedStop(TypedDict):
    strips: str
    reel: int  # from 1, as the stop is
    stop: int
    before: str
    after: str


class Odds:
    """All that `casino odds` asks of a game. A family overrides whatever differs for it.

    As it stands, this suits a game whose every round is independent and settles every bet, and it
    refuses any other. Figures are keyed by a family of bets, whose player picks one of its
    `members` at random. Where the members' odds differ, each also has an entry of its own.
    """

    allows_for_state = False  # whether `figures` and `play_out` hold where rounds are dependent
    has_memory = False  # whether one round's result bears on the next, so that totals are unknown
    plays_for_estimate = 100_000  # simulated unasked, if the game is too large to count
    plays_noun = "plays"
    outcomes: Mapping[str, Fraction] = {}  # the chance of each result in order, if they are listed
    replace: bool | None = None  # whether draws go back in the bag, if all are alike in that
    play: str | None = None  # the name of the player's strategy, if they decide anything
    caution: str | None = None  # why some of the figures may not be the real game's
    trigger_rate: Fraction | None = None  # the exact chance that the first bet wins a feature
    simulated: Simulation | None = None

    def __init__(self, game: Playable, only: list[Bet] | None, played: Bet | None) -> None:
        if not self.allows_for_state and (reason := game.why_dependent(only or game.bets)):
            raise ScenarioError(f"no odds can be given, because {reason}")
        self.game, self.played, self.members = game, played, _listed(game, only)
        if played and game.main_bet in self.members:
            self.members[game.main_bet] = [played]

    @cached_property
    def bets(self) -> dict[str, BetOdds]:
        return {name: self.figures(name) for name in self.members}

    @property
    def is_exact(self) -> bool:
        return all(bet.sd is not None for bet in self.bets.values())

    @property
    def is_told_by_pays(self) -> bool:
        """Return whether outcomes matter only for what they pay, as pockets and points do not."""
        return len(self.members) == 1 and self.game.style.outcome_noun == "outcome"

    def returns(self, name: str) -> Returns:
        return Returns.mixed([self.game.returns(bet) for bet in self.members[name]])

    def figures(self, name: str) -> BetOdds:
        """Work out an entry of `bets`."""
        bet, *others = members = self.members[name]
        wager = mean(each.mean_wager for each in members) if others else bet.mean_wager
        try:
            returns = self.returns(name)
        except TooLargeToCount:
            if self.game.return_error:  # and so the mean of any raises is simulated too
                return BetOdds(mean_wager=None if bet.family == self.game.main_bet else wager)
            return _from_means(bet.rtp, wager)
        return replace(
            _from_means(returns.mean, wager),
            hit_rate=returns.hit_rate,
            sd=returns.sd,
            top_payout=returns.top[0],
            top_chance=returns.top[1],
            distribution=returns.before_free_spins,
        )

    def simulate(
        self, plays: int, seed: int, watch: Watch = lambda noun, total: nullcontext(unwatched)
    ) -> None:
        """Set `simulated`. With no plays, only a game that is too large to count is played."""
        if not self.is_exact and not plays:
            plays = self.plays_for_estimate
        if plays:
            self.simulated = self.play_out(plays, seed, watch)

    def play_out(self, plays: int, seed: int, watch: Watch) -> Simulation:
        """Play the game's rule with real draws, and settle every listed bet on each play."""
        with watch("plays", plays) as tick:
            results = self.game.tally(plays, stream_key(seed, "odds", "draws"), tick)
        counts = {outcome: results[result] for result, outcome in enumerate(self.outcomes)}
        return Simulation(plays, seed, self.settled(results, self.members, seed, watch), counts)

    def settled(
        self, results: Counter[int], families: Mapping[str, list[Bet]], seed: int, watch: Watch
    ) -> dict[str, SimulatedBet]:
        """Return the figures of each family of bets, given how often each result came up."""
        picks = word_blocks(stream_key(seed, "odds", "bets"))
        with watch("bets settled", results.total() * len(families)) as tick:
            return {
                name: summed_up(_settle(results, members, picks, tick), self.bets[name].sd)
                for name, members in families.items()
            }

    def estimates(self, name: str) -> dict[str, SimulatedFigure]:
        """Return the simulated value of each figure of a bet that has no exact one."""
        if not self.simulated:
            return {}
        seen, plays = self.simulated.bets[name], self.simulated.plays
        rtp = 1 - seen.edge
        fourth = sum((float(won) - rtp) ** 4 * n for won, n in seen.distribution.items()) / plays
        # The SD's error follows from the fourth moment. The hit rate's is Agresti and Coull's.
        sd_error = sqrt(max(0, fourth - seen.sd**4) / plays) / (2 * seen.sd) if seen.sd else nan
        rate = (seen.hit_rate * plays + 2) / (plays + 4)
        found = {
            "rtp": _interval(rtp, seen.se),
            "hit_rate": _interval(seen.hit_rate, sqrt(rate * (1 - rate) / (plays + 4)), most=1),
            "sd": _interval(seen.sd, sd_error),
        }
        return {key: found[key] for key in found if getattr(self.bets[name], key) is None}

    def main_table(self) -> list[str | TextTable]:
        """Return the table of `bets`, with any words that belong just before or after it."""
        headers = ["Bet", "House edge", "exactly", "Return", "Hit rate", "SD", "Top payout"]
        return [TextTable(headers, [_row(name, bet) for name, bet in self.bets.items()])]

    def notes(self) -> list[str]:
        """Return the paragraphs that follow the distribution."""
        return []

    def closing_notes(self) -> list[str | TextTable]:
        """Return the paragraphs and tables that follow the simulation."""
        return []

    def payable_outcomes(self, bet: Bet) -> dict[int, tuple[str, Fraction]]:
        """Return the name and chance of each result, whose pay could be set to reach an edge.

        Raise ScenarioError if results overlap, or if a new pay would change their chances.
        """
        name = self.game.name
        raise ScenarioError(f"no one pay sets the edge of {name}; try its rules in a game file")

    def chart(self) -> StrategyChart:
        """Return the chart of the player's strategy. Raise ScenarioError if there is none."""
        raise ScenarioError(f"{self.game.name} has no chart of its decisions")

    def design(self) -> MachineDesign | None:
        """Return what a machine's PAR sheet needs, or None if the game has no such sheet."""
        return None

    def changed_stops(self, before: Playable) -> list[ChangedStop]:
        """Return the stops at which the game's reels differ from those of another."""
        return []


def _from_means(rtp: Fraction, mean_wager: Fraction) -> BetOdds:
    """Return the figures that follow from a bet's two means."""
    edge = complement(rtp)
    element = edge / mean_wager
    if isinstance(edge, Approximation) or isinstance(mean_wager, Approximation):
        element = approximate(element)
    return BetOdds(edge, rtp, mean_wager=mean_wager, element_of_risk=element)


def _listed(game: Playable, only: list[Bet] | None) -> dict[str, list[Bet]]:
    families = game.families
    if only:
        families = {only[0].family if len(only) > 1 else only[0].name: only}
    listed = {}
    for family, members in families.items():
        listed[family] = members
        first, *others = members
        if any(game.return_error or game.returns(bet) != game.returns(first) for bet in others):
            listed |= {bet.name: [bet] for bet in members}
    return listed


def _settle(
    results: Counter[int], members: list[Bet], picks: Callable[[int], Words], tick: Tick
) -> dict[Fraction, int]:
    """Settle every play on a random member of a family, and count each return."""
    limits = word_limits([1] * len(members))
    per = lcm(*(bet.denominator for bet in members))
    parts: Counter[int] = Counter()  # of `per`, since fractions are slow
    alike = 0
    for result, times in sorted(results.items()):
        amounts = [bet.returns[result] * per // bet.denominator for bet in members]
        if len(set(amounts)) == 1:
            parts[amounts[0]] += times
            alike += times
            continue
        for size in block_sizes(times, PICKS_AT_ONCE):
            picked = limits.searchsorted(picks(size))
            for amount, count in zip(amounts, np.bincount(picked).tolist(), strict=False):
                parts[amount] += count
            tick(len(picked))
    tick(alike)
    return {Fraction(part, per): count for part, count in parts.items()}


def summed_up(counts: Mapping[Fraction, int], exact_sd: float | None) -> SimulatedBet:
    """Return a bet's simulated figures, given how often each return came."""
    counts = {amount: count for amount, count in sorted(counts.items()) if count}
    plays = sum(counts.values())
    rtp = sum(amount * count for amount, count in counts.items()) / plays
    squares = sum((amount - rtp) ** 2 * count for amount, count in counts.items())
    sd = sqrt(squares / (plays - 1)) if plays > 1 else nan
    # The exact deviation gives the true standard error, even if the top prize never came up.
    se = (sd if exact_sd is None else exact_sd) / sqrt(plays)
    hit_rate = 1 - sum(count for amount, count in counts.items() if amount <= 0) / plays
    return SimulatedBet(float(1 - rtp), se, sd, hit_rate, counts)


def _interval(value: float, error: float, most: float = inf) -> SimulatedFigure:
    return {"value": value, "low": max(0, value - Z * error), "high": min(value + Z * error, most)}


def _row(name: str, bet: BetOdds) -> list[str]:
    if bet.edge is None or bet.rtp is None:
        return [name, "n/a", "", "n/a", "n/a", "n/a", "n/a"]
    means = [name, percent(bet.edge, 3), short_fraction(bet.edge), percent(bet.rtp, 3)]
    if bet.hit_rate is None or bet.sd is None or bet.top_payout is None:
        return [*means, "n/a", "n/a", "n/a"]
    top = f"{number(bet.top_payout)} for 1, {one_in(bet.top_chance or 0)}"
    return [*means, percent(bet.hit_rate), f"{bet.sd:,.4f}", top]
