"""What one of a group's wagers can win, in a few sizes that keep the rarest prizes apart."""

from collections import defaultdict
from collections.abc import Iterable
from math import floor, log2
from typing import NamedTuple
from weakref import WeakKeyDictionary

from casino.floor.strategies import RAMP_COUNTS
from casino.games.family import Bet, Playable, TooLargeToCount
from casino.scenario.group_model import Choice
from casino.scenario.long_run import placings

# A machine that is neither counted nor sampled is taken to pay these prizes, in stakes, and each to
# make up this share of its return. It is an assumption, on the wild side of the bundled machines.
UNCOUNTED = {2: 0.3, 8: 0.3, 30: 0.22, 120: 0.12, 500: 0.045, 2000: 0.015}
# Roughly, each true count is this much less likely than the one next to it and nearer to zero.
COUNT_RATIO, LEAST_SHARE_PLAYED = 0.55, 0.01
Results = list[tuple[float, float]]  # in stakes, each with its chance
_KNOWN: WeakKeyDictionary[Playable, dict[str, Results]] = WeakKeyDictionary()


class Prizes(NamedTuple):
    """The net results of a wager, in units of the round's stake, and their chances."""

    nets: tuple[float, ...]
    chances: tuple[float, ...]
    staked: float  # the mean wager, in the same units
    edge: float
    wagers_a_round: float

    @property
    def wins_and_losses(self) -> tuple[float, float]:
        """Return the chance of a win and the chance of a loss."""
        results = list(zip(self.nets, self.chances, strict=True))
        return sum(p for net, p in results if net > 0), sum(p for net, p in results if net < 0)


def prizes_of(choice: Choice, stake: int) -> Prizes:
    """Return a wager's prizes. A layout's bets are taken in turn, as if they were independent."""
    game = choice.pit.game
    if choice.layouts:
        placed = [(p.bet, p.per_round, p.stake / stake) for p in placings(choice, stake)]
    else:
        families: dict[str, tuple[Bet, float, float]] = {}
        for bet, chance in choice.bets:  # the members of a family pay alike
            first, before, _ = families.get(bet.family, (bet, 0.0, 1.0))
            families[bet.family] = first, before + float(chance), 1.0
        placed = list(families.values())
    wagers = sum(rate for _, rate, _ in placed)
    staked = sum(rate * size for _, rate, size in placed)
    lost = sum(rate * size * float(bet.edge) for bet, rate, size in placed)
    results = (
        (net * size, chance * rate / wagers)
        for bet, rate, size in placed
        for net, chance in _nets(game, bet)
    )
    nets, chances = zip(*_merged(results), strict=True)
    edge = lost / staked if staked else 0.0
    return Prizes(nets, chances, staked / wagers, edge, wagers * _share_played(choice))


def _share_played(choice: Choice) -> float:
    """Return roughly the share of rounds on which they bet, which is 1 unless they watch."""
    if not choice.watches:
        return 1
    weights = [COUNT_RATIO ** abs(count + 0.5) for count in RAMP_COUNTS]  # a count is rounded down
    played = sum(weight for weight, parts in zip(weights, choice.policy.ramp, strict=True) if parts)
    return max(LEAST_SHARE_PLAYED, played / sum(weights))


def _merged(results: Iterable[tuple[float, float]]) -> Results:
    """Return these results in order, with those of about one size as their mean."""
    chances, totals = defaultdict[object, float](float), defaultdict[object, float](float)
    for net, chance in results:
        alike = (net > 0, floor(2 * log2(abs(net)))) if net else None
        chances[alike] += chance
        totals[alike] += chance * net
    return sorted((totals[alike] / chance, chance) for alike, chance in chances.items() if chance)


def _nets(game: Playable, bet: Bet) -> Results:
    """Return each net result of one unit, with its chance."""
    known = _KNOWN.setdefault(game, {})
    key = f"{bet.name} {float(bet.rtp)}"  # a sweep may give one group's chart other contents
    if key not in known:
        try:
            backs = _returns(game, bet)
        except TooLargeToCount:
            assumed = [(back, float(bet.rtp) * part / back) for back, part in UNCOUNTED.items()]
            backs = [*(game.sampled_returns(bet) or assumed)]
            backs.append((0, max(0, 1 - sum(chance for _, chance in backs))))
        total = sum(chance for _, chance in backs)
        mean = sum(back * chance for back, chance in backs) / total
        scale = float(bet.rtp) / mean if mean and game.style.machine else 1
        known[key] = _merged((back * scale - 1, chance / total) for back, chance in backs)
    return known[key]


def _returns(game: Playable, bet: Bet) -> Results:
    """Return each payout with its chance, taking a free spin's apart from the spin that won it."""
    returns = game.returns(bet)
    backs = [(float(back), float(chance)) for back, chance in returns.before_free_spins.items()]
    for size, chance in game.streaks(bet):  # each as one prize, with lost stakes that offset it
        backs += [(1 + size, chance), (0, size * chance)]
    if not returns.free_spin or not returns.free_spin.mean:
        return backs
    free = returns.free_spin.before_free_spins.items()
    from_features = float(returns.mean) - sum(back * chance for back, chance in backs)
    a_spin = float(sum(back * chance for back, chance in free))
    backs += [(float(back), float(p) * from_features / a_spin) for back, p in free if back]
    # A feature brings its prizes together. One further prize makes up for that in the variance.
    squares = float(returns.variance + returns.mean**2) - sum(b**2 * p for b, p in backs)
    features = float(sum(sum(part.values()) for part in returns.triggering.values()))
    if squares > 0 and features:
        prize = 4 * from_features / features
        backs.append((prize, min(features, squares / prize**2)))
    return backs
