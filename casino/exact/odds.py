"""A game's exact odds, and the same figures from playing its rule for real."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import chain
from math import inf, lcm, nan, sqrt
from typing import Any, NamedTuple

import numpy as np

from casino.core.streams import Words, stream_key, word_blocks, word_limits
from casino.core.tallies import block_sizes
from casino.exact import totals
from casino.exact.lasting_odds import play_out
from casino.games.blackjack import side_bets, simulating
from casino.games.blackjack.game import Blackjack, HandBet, SideBet
from casino.games.counting.approximations import approximate, complement
from casino.games.counting.pay_table import PayTable
from casino.games.counting.returns import Returns
from casino.games.family import Bet, Playable, Tick, TooLargeToCount, unwatched
from casino.games.lasting.game import LastingGame
from casino.wording.amounts import number, one_in, percent
from casino.wording.text_table import TextTable

PICKS_AT_ONCE = 1_000_000
Z = 1.96
MOST_PLAYS = 10**12
Watch = Callable[[str, int], AbstractContextManager[Tick]]  # a stage: what it counts, and how many


@dataclass(frozen=True)
class BetOdds:
    """Per unit staked. A figure is None where the game is too large for an exact one."""

    edge: Fraction | None = None
    rtp: Fraction | None = None
    hit_rate: Fraction | None = None
    sd: float | None = None
    top_payout: Fraction | None = None
    top_chance: Fraction | None = None
    # What is handed back, and its chance. Free spins are left out here and in the top payout.
    distribution: dict[Fraction, Fraction] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, kw_only=True)
class LastingOdds(BetOdds):
    """The other figures are per bet resolved. These two count the rounds in which it works."""

    mean_rounds: Fraction
    edge_per_round: Fraction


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


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class AtCount:
    share: float  # of the rounds
    edge: float
    se: float


@dataclass(frozen=True)
class BlackjackSimulation(Simulation):
    true_counts: dict[int, AtCount]  # as it stood before the deal


@dataclass(frozen=True, repr=False)
class Odds:
    """Keyed by bet family. Where a family's members differ, each of them follows it."""

    game: str
    bets: dict[str, BetOdds]
    outcomes: dict[str, Fraction]
    simulated: Simulation | None = None

    def __repr__(self) -> str:
        return f"{self.game}\n{odds_table(self)}"


def listed_bets(game: Playable, only: list[Bet] | None = None) -> dict[str, list[Bet]]:
    listed: dict[str, list[Bet]] = {}
    chosen = only and {only[0].family if len(only) > 1 else only[0].name: only}
    for family, members in (chosen or game.families).items():
        listed[family] = members
        if len(members) > 1 and (
            game.return_error or any(game.returns(b) != game.returns(members[0]) for b in members)
        ):
            listed |= {bet.name: [bet] for bet in members}
    return listed


def is_told_by_pays(game: Playable, odds: Odds) -> bool:
    """Whether its outcomes matter only for what they pay, as pockets and points do not."""
    return len(odds.bets) == 1 and game.style.outcome_noun == "outcome"


def returns_of(game: Playable, members: list[Bet]) -> Returns:
    return Returns.mixed([game.returns(bet) for bet in members])


def _bet_odds(r: Returns) -> BetOdds:
    return BetOdds(complement(r.mean), r.mean, r.hit_rate, r.sd, *r.top, r.before_free_spins)


def find_odds(
    game: Playable,
    listed: dict[str, list[Bet]],
    plays: int,
    seed: int,
    watch: Watch = lambda noun, total: nullcontext(unwatched),
) -> Odds:
    if isinstance(game, Blackjack):
        return _find_blackjack_odds(game, listed, plays, seed, watch)
    if isinstance(game, LastingGame):
        return _find_lasting_odds(game, listed, plays, seed, watch)
    bets = {}
    for name, members in listed.items():
        try:
            bets[name] = _bet_odds(returns_of(game, members))
        except TooLargeToCount:
            plays, bet = plays or game.plays_for_estimate, members[0]
            bets[name] = BetOdds() if game.return_error else BetOdds(bet.edge, bet.rtp)
    outcomes = game.chances if isinstance(game, PayTable) else {}
    if not plays:
        return Odds(game.name, bets, outcomes)
    with watch("plays", plays) as tick:
        results = game.play(plays, stream_key(seed, "odds", "draws"), tick)
    picks = word_blocks(stream_key(seed, "odds", "bets"))
    with watch("bets settled", plays * len(listed)) as tick:
        simulated = {
            name: _settle(results, members, picks, bets[name].sd, tick)
            for name, members in listed.items()
        }
    counts = {outcome: results[result] for result, outcome in enumerate(outcomes)}
    return Odds(game.name, bets, outcomes, Simulation(plays, seed, simulated, counts))


def _find_lasting_odds(
    game: LastingGame, listed: dict[str, list[Bet]], plays: int, seed: int, watch: Watch
) -> Odds:
    bets: dict[str, BetOdds] = {}
    for name, members in listed.items():
        resolved = _bet_odds(returns_of(game, members))
        rounds = sum((game.named[bet.name].mean_rounds for bet in members), Fraction()) / len(
            members
        )
        bets[name] = LastingOdds(
            **vars(resolved), mean_rounds=rounds, edge_per_round=(resolved.edge or 0) / rounds
        )
    if not plays:
        return Odds(game.name, bets, {})
    words = word_blocks(stream_key(seed, "odds", "draws"))
    with watch("bets resolved", plays * len(listed)) as tick:
        simulated = {
            name: _summed_up(play_out(game, members, plays, words, tick), bets[name].sd)
            for name, members in listed.items()
        }
    return Odds(game.name, bets, {}, Simulation(plays, seed, simulated, {}))


def _find_blackjack_odds(
    game: Blackjack, listed: dict[str, list[Bet]], plays: int, seed: int, watch: Watch
) -> Odds:
    bets = {name: _bet_odds(game.returns(bet)) for name, (bet,) in listed.items()}
    hand = next(bet for bet in (*chain(*listed.values()), *game.bets) if isinstance(bet, HandBet))
    for name in (name for name, (bet,) in listed.items() if bet is hand):
        found = bets[name]
        bets[name] = replace(
            found,
            edge=hand.edge,
            hit_rate=approximate(found.hit_rate or 0),
            top_chance=approximate(found.top_chance or 0),
            distribution={back: approximate(chance) for back, chance in found.distribution.items()},
        )
    if not plays:
        return Odds(game.name, bets, {})
    keys = stream_key(seed, "odds", "draws"), stream_key(seed, "odds", "mistakes")
    with watch("rounds", plays) as tick:
        nets, amounts, sides = simulating.tally(game, hand, plays, keys, tick)
    backs = [1 + Fraction(amount, hand.denominator) for amount in amounts.tolist()]

    def summed_up(
        returns: Iterable[Fraction | int], times: Words, sd: float | None
    ) -> SimulatedBet:
        pairs = zip(returns, times.tolist(), strict=False)
        return _summed_up(Counter({Fraction(back): n for back, n in pairs if n}), sd)

    simulated = {
        name: summed_up(side_bets.RETURNS[bet.number], sides[bet.number - 1], bets[name].sd)
        if isinstance(bet, SideBet)
        else summed_up(backs, nets.sum(axis=0), bets[name].sd)
        for name, (bet,) in listed.items()
    }
    by_count = {}
    for count, row in enumerate(nets, -simulating.HIGHEST_COUNT):
        if row.any():
            seen = summed_up(backs, row, hand.distribution.sd)
            by_count[count] = AtCount(int(row.sum()) / plays, seen.edge, seen.se)
    return Odds(game.name, bets, {}, BlackjackSimulation(plays, seed, simulated, {}, by_count))


def _settle(
    results: Counter[int],
    members: list[Bet],
    picks: Callable[[int], Words],
    sd: float | None,
    tick: Tick,
) -> SimulatedBet:
    """Settle every play on a random member of the family."""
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
    return _summed_up(Counter({Fraction(part, per): count for part, count in parts.items()}), sd)


def _summed_up(counts: Counter[Fraction], sd: float | None) -> SimulatedBet:
    plays = counts.total()
    mean = sum(amount * count for amount, count in counts.items()) / plays
    squares = sum((amount - mean) ** 2 * count for amount, count in counts.items())
    seen_sd = sqrt(squares / (plays - 1)) if plays > 1 else nan
    # The exact deviation gives the true standard error, even if the top prize never came up.
    se = (seen_sd if sd is None else sd) / sqrt(plays)
    hit_rate = 1 - sum(count for amount, count in counts.items() if amount <= 0) / plays
    return SimulatedBet(float(1 - mean), se, seen_sd, hit_rate, dict(sorted((+counts).items())))


def estimates(odds: Odds, name: str) -> dict[str, Estimate]:
    """From the simulation: each figure of a bet that has no exact value, with its 95% interval."""
    if not odds.simulated:
        return {}
    seen, plays = odds.simulated.bets[name], odds.simulated.plays
    mean = 1 - seen.edge
    fourth = sum((float(won) - mean) ** 4 * n for won, n in seen.distribution.items()) / plays
    # The deviation's error follows from the fourth moment. The hit rate's is Agresti and Coull's.
    sd_error = sqrt(max(0, fourth - seen.sd**4) / plays) / (2 * seen.sd) if seen.sd else nan
    rate = (seen.hit_rate * plays + 2) / (plays + 4)
    found = {
        "rtp": (mean, seen.se),
        "hit_rate": (seen.hit_rate, sqrt(rate * (1 - rate) / (plays + 4))),
        "sd": (seen.sd, sd_error),
    }
    return {
        key: Estimate(
            value,
            max(0, value - Z * error),
            min(value + Z * error, 1 if key == "hit_rate" else inf),
        )
        for key, (value, error) in found.items()
        if getattr(odds.bets[name], key) is None
    }


def house_ahead(returns: Returns, plays: int) -> totals.Tail:
    """The chance that the house is ahead after flat bets."""
    return totals.below(returns, plays, Fraction(plays))


def short_fraction(value: Fraction) -> str:
    return str(value) if len(str(value)) <= 13 else ""


def _lasting_table(bets: dict[str, LastingOdds]) -> TextTable:
    """A family whose members differ is shown by them alone, and those alike share a row."""
    rows: dict[tuple[str, ...], str] = {}
    for name, bet in bets.items():
        family, _, member = name.partition(":")
        if member or not any(other.startswith(f"{family}:") for other in bets):
            cells = (
                *(family, percent(bet.edge or 0, 3), short_fraction(bet.edge or Fraction())),
                *(percent(bet.edge_per_round, 3), short_fraction(bet.edge_per_round)),
                *(f"{float(bet.mean_rounds):.3f}", percent(bet.hit_rate or 0), f"{bet.sd:,.4f}"),
                f"{number(bet.top_payout or 0)} for 1",
            )
            rows[cells] = f"{rows[cells]}, {member}" if cells in rows else name
    edges = ["House edge", "exactly", "Edge a round", "exactly"]
    headers = ["Bet", *edges, "Rounds", "Hit rate", "SD", "Top payout"]
    return TextTable(headers, [[name, *cells[1:]] for cells, name in rows.items()])


def odds_table(odds: Odds) -> TextTable:
    if lasting := {name: bet for name, bet in odds.bets.items() if isinstance(bet, LastingOdds)}:
        return _lasting_table(lasting)

    def row(name: str, bet: BetOdds) -> list[str]:
        if bet.edge is None or bet.rtp is None:
            return [name, "n/a", "", *["n/a"] * 4]
        figures = [name, percent(bet.edge, 3), short_fraction(bet.edge), percent(bet.rtp, 3)]
        if bet.hit_rate is None or bet.sd is None or bet.top_payout is None:
            return [*figures, *["n/a"] * 3]
        top = f"{number(bet.top_payout)} for 1, {one_in(bet.top_chance or 0)}"
        return [*figures, percent(bet.hit_rate), f"{bet.sd:,.4f}", top]

    headers = ["Bet", "House edge", "exactly", "Return", "Hit rate", "SD", "Top payout"]
    return TextTable(headers, [row(*entry) for entry in odds.bets.items()])


def as_json(odds: Odds) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        if hasattr(value, "__dataclass_fields__"):
            value = vars(value)
        if isinstance(value, dict):
            return {str(key): plain(item) for key, item in value.items()}
        return str(value) if isinstance(value, Fraction) else value

    content = {key: value for key, value in plain(odds).items() if value}
    if odds.simulated:
        content["simulated"]["seed_text"] = str(odds.simulated.seed)  # JavaScript rounds a long one
        if not odds.outcomes:
            del content["simulated"]["outcomes"]
    return content
