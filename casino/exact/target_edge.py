"""The pay for a chosen outcome that gives a wanted house edge."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from casino.core.errors import ScenarioError, quote, suggest
from casino.core.names import fold
from casino.games.counting.pay_table import PayTable
from casino.games.family import Bet, Playable
from casino.games.reels.machines import OneLineMachine
from casino.games.video_poker.definition import VideoPoker
from casino.wording.amounts import percent
from casino.wording.keywords import command_name, mention


class TargetPay(NamedTuple):
    bet: str
    outcomes: list[str]
    chance: Fraction
    returned: Fraction  # for each unit staked, the stake included
    rest: Fraction  # the return from all other outcomes

    def edge_at(self, returned: Fraction | int) -> Fraction:
        return 1 - self.rest - self.chance * returned


def target_pay(game: Playable, bet: Bet, edge: Fraction, outcome: str | None) -> TargetPay:
    """Without an outcome, the pay is that of the bet's best-paying ones."""
    results = _results(game, bet)
    if outcome is None:
        top = max(bet.returns[result] for result in results)
        chosen = [result for result in results if bet.returns[result] == top]
    else:
        chosen = [result for result, (name, _) in results.items() if fold(name) == fold(outcome)]
        if not chosen:
            hint = suggest(outcome, (name for name, _ in results.values()))
            raise ScenarioError(f"{game.name} has no outcome {quote(outcome)}; {hint}")
    chance = sum((results[result][1] for result in chosen), Fraction())
    rest = bet.rtp - sum(results[r][1] * Fraction(bet.returns[r], bet.denominator) for r in chosen)
    if 1 - edge < rest:
        raise ScenarioError(
            f"no pay gives {bet.name} an edge of {percent(edge)}: even if that outcome loses, "
            f"the edge is only {percent(1 - rest)}"
        )
    names = list(dict.fromkeys(results[result][0] for result in chosen))
    return TargetPay(bet.name, names, chance, (1 - edge - rest) / chance, rest)


def _results(game: Playable, bet: Bet) -> dict[int, tuple[str, Fraction]]:
    if game.return_error:
        raise ScenarioError(f"{mention('target_edge')} needs exact odds, and {game.name} has none")
    if isinstance(game, VideoPoker):
        raise ScenarioError(
            "in video poker a new pay changes the best holds, and so the chance of every hand, so "
            f"{mention('target_edge')} cannot set it; change 'pays' and run "
            f"`{command_name('odds')}` again"
        )
    if isinstance(game, PayTable):
        return dict(enumerate(game.chances.items()))
    if game.has_decisions:
        raise ScenarioError(
            f"no one pay sets the edge of {game.name}; try its rules in a game file"
        )
    if game.bets_last:
        raise ScenarioError(
            f"{mention('target_edge')} does not work at {game.name}, where bets can last "
            "several rounds"
        )
    if not isinstance(game, OneLineMachine):
        raise ScenarioError(
            f"a video slot's wins overlap, so no one pay sets its edge; see {mention('par')}"
        )
    coins = game.bets.index(bet)
    return {
        award: (
            game.awards[award][coins].name if award else "no win",
            Fraction(hits, game.base.cycle),
        )
        for award, hits in game.award_hits.items()
        if hits
    }
