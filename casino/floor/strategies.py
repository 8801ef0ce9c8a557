"""How much a player stakes. The floor and `casino ruin` both follow these rules.

A strategy remembers one integer, its *level*, which starts at 0. To add one, name it in `Strategy`
and give it a branch in `wanted_stake` and, if it remembers anything, in `stepped_level`.
"""

from collections.abc import Sequence
from enum import IntEnum

from casino.core.money import UNLIMITED, scale
from casino.core.records import inlined, portable, record
from casino.games.rounds import Payoff

PAROLI_WINS = 3
# A counter's level is the true count. Their ramp has a multiple for each of these, in parts.
TOP_COUNT, RAMP_WHOLE = 50, 1000
RAMP_COUNTS = range(-TOP_COUNT, TOP_COUNT + 1)


class Strategy(IntEnum):
    """A rule for stakes. Those that multiply a base come last, and of those the progressions."""

    FLAT, FRACTION, BOLD, HI_LO, MARTINGALE, DALEMBERT, FIBONACCI, PAROLI = range(8)

    @property
    def parameter(self) -> str | None:
        """Return the scenario key that the strategy needs, if any."""
        return {FRACTION: "share", BOLD: None}.get(self, "base")


FLAT, FRACTION, BOLD, HI_LO, MARTINGALE, DALEMBERT, FIBONACCI, PAROLI = Strategy
STRATEGIES = {strategy.name.lower(): strategy for strategy in Strategy}


@record
class Staking:
    """A player's strategy, within the limits of one table."""

    strategy: Strategy = FLAT
    unit: int = 0  # the base, raised to `least`
    least: int = 0
    most: int = UNLIMITED
    level: int = 0
    goal: int = UNLIMITED
    share: int = 0  # of the balance, for the next stake, in parts of `whole`
    whole: int = 1
    ramp: Sequence[int] = ()


@portable
def least_stake(strategy: Strategy, base: int, min_bet: int) -> int:
    """Return the least that the player can stake: a cent or more, unless they play for nothing."""
    return 0 if strategy == FLAT and base == 0 and min_bet == 0 else max(min_bet, 1)


@portable
def set_limits(staking: Staking, base: int, min_bet: int, max_bet: int) -> None:
    staking.least, staking.most = least_stake(staking.strategy, base, min_bet), max_bet
    staking.unit = max(base, staking.least)


@inlined
def wanted_stake(staking: Staking, balance: int, payoff: Payoff) -> int:
    """Return the strategy's next stake in cents, before any limit."""
    strategy = staking.strategy
    if strategy == FLAT:
        return staking.unit
    if strategy == FRACTION:
        return scale(balance, min(staking.share, staking.whole), staking.whole)
    if strategy == BOLD:
        return _bold_stake(staking.goal - balance, payoff)
    if strategy == HI_LO:
        return scale(staking.unit, _ramp_parts(staking), RAMP_WHOLE)
    return _progression_stake(strategy, staking.unit, staking.level)


@inlined
def _ramp_parts(staking: Staking) -> int:
    return staking.ramp[TOP_COUNT + min(max(staking.level, -TOP_COUNT), TOP_COUNT)]


@inlined
def is_watching(staking: Staking) -> bool:
    """Return whether a counter sits the next round out, as their ramp has 0 for the count."""
    return staking.strategy == HI_LO and _ramp_parts(staking) == 0


@inlined
def next_stake(staking: Staking, balance: int, payoff: Payoff) -> int:
    """Return the stake, raised to the table minimum, then cut to the maximum and the pocket."""
    stake = staking.unit if staking.strategy == FLAT else wanted_stake(staking, balance, payoff)
    if stake < staking.least:
        stake = staking.least
    if stake > staking.most:
        stake = staking.most
    return stake if stake < balance else balance


@portable
def _bold_stake(wanted: int, payoff: Payoff) -> int:
    """Return the least stake that gains `wanted` on the bet's smallest win."""
    stake = scale(wanted, payoff.denominator, payoff.least_win)
    return stake + 1 if scale(stake, payoff.least_win, payoff.denominator) < wanted else stake


@inlined
def _progression_stake(strategy: Strategy, unit: int, level: int) -> int:
    if strategy == DALEMBERT:
        return unit * (level + 1)
    if strategy == FIBONACCI:
        before, stake = 0, unit
        for _ in range(level):
            before, stake = stake, before + stake
        return stake
    return unit << level


def flat_stake(base: int, min_bet: int, max_bet: int) -> int:
    """Return what a flat bettor stakes for as long as the pocket allows."""
    staking = Staking(unit=base, least=min_bet, most=max_bet)
    return next_stake(staking, UNLIMITED, Payoff(returns=(), denominator=1, least_win=1))


@inlined
def next_level(staking: Staking, stake: int, payout: int, balance: int) -> int:
    """Return the level after a wager that was placed from `balance`."""
    if staking.strategy < MARTINGALE:
        return 0
    return stepped_level(staking, payout - stake, stake < staking.most and stake < balance)


@inlined
def stepped_level(staking: Staking, net: int, may_climb: bool) -> int:
    """Return a progression's level after a round with this net result. A push changes nothing."""
    strategy, level = staking.strategy, staking.level
    if net == 0:
        return level
    if strategy == PAROLI:
        return (level + 1) % PAROLI_WINS if net > 0 else 0
    if net < 0:
        # A stake held back by the limit or the pocket climbs no further, so levels stay bounded.
        return level + 1 if may_climb else level
    if strategy == MARTINGALE:
        return 0
    return max(0, level - (2 if strategy == FIBONACCI else 1))
