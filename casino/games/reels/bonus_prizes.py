"""Cuts a bonus's game down to the chances of its prizes."""

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from itertools import product

from casino.core.errors import ScenarioError, quote
from casino.core.money import UNLIMITED
from casino.games.counting.capping import CappedReturns
from casino.games.counting.returns import DrawnReturns, Returns
from casino.games.family import Playable, TooLargeToCount
from casino.reading.tree import Node

MOST_SUMS = 1_000_000  # of a total so far and one more free spin, in a bonus that is a machine
PrizeChances = Mapping[Fraction, Fraction]  # by the prize, in total bets


def prize_chances(game: Playable, source: Node) -> PrizeChances:
    """Return the chance of each amount that the game hands back, with the best play."""

    def refusal(cause: str) -> ScenarioError:
        return source.error(f"this game cannot be a bonus: {cause}")

    if game.bets_last:
        raise refusal(
            "its bets last for several rounds, and a bonus is one round. Write them all as one "
            "round of a Python game"
        )
    if len(game.bets) > 1:
        names = ", ".join(quote(bet.name) for bet in game.bets[:2])
        raise refusal(f"it has several bets, such as {names}; keep just one")
    odds = game.odds()  # which also lets a machine take the time to count itself
    if odds.has_memory:
        raise refusal("it has a memory, and a bonus starts afresh each time. Remove 'memory'")
    try:
        returns, cap = game.returns(game.bets[0]), UNLIMITED
        if isinstance(returns, CappedReturns):  # whose own chances are not exact
            cap, returns = returns.cap, returns.uncapped
        if returns.free_spin and returns.free_spin.triggering:
            raise refusal(
                "its prizes have no exact list, as its free spins retrigger. Remove "
                "'retrigger', or make them this machine's own 'free_spins'"
            )
        chances = _with_free_spins(returns, cap)
    except TooLargeToCount:
        raise refusal(
            "it is too large to count, and a bonus is stored as the chances of its prizes. Make it "
            "smaller or, in Python, call `chance.state` where different draws come to the same"
        ) from None
    if not game.has_exact_edges or game.bets[0].mean_wager != 1 or min(chances) < 0:
        raise refusal(
            "its player may stake more, or lose more, and a bonus costs nothing. In a Python game, "
            "use `player.choose` with no `raise_by`, and lose no more than the stake"
        )
    return chances


def _with_free_spins(returns: Returns, cap: int) -> PrizeChances:
    """Return the chance of each total up to the cap, where free spins win no further ones."""
    if isinstance(returns, DrawnReturns):  # one multiplier serves all its free spins
        prizes = defaultdict[Fraction, Fraction](Fraction)
        for share, case in returns.cases:
            for prize, chance in _with_free_spins(case, cap).items():
                prizes[prize] += share * chance
        return dict(sorted(prizes.items()))
    totals, sums = defaultdict[int, Fraction](Fraction), 0
    free_spin = returns.free_spin.plain if returns.free_spin else {}
    # From the most free spins down, so that each part is followed by as many as it has won.
    for spins in range(max(returns.parts), -1, -1):
        sums += len(totals) * len(free_spin)
        if sums > MOST_SUMS:
            raise TooLargeToCount("its free spins make too many totals")
        before, totals = totals, defaultdict(Fraction)
        for won, chance in returns.parts.get(spins, {}).items():
            totals[min(won, cap)] += chance
        for (won, chance), (more, share) in product(before.items(), free_spin.items()):
            totals[min(won + more, cap)] += chance * share
    return {Fraction(won, returns.denominator): p for won, p in sorted(totals.items()) if p}
