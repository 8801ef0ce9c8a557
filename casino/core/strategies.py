"""How much a player stakes. The floor, the fast engine and `casino ruin` all call these rules.

A strategy remembers one integer, its *level*, which starts at 0. To add one, give it a code and an
entry in STRATEGIES, and a branch in `next_stake` and, if it remembers anything, in `next_level`.
"""

from typing import NamedTuple

from casino.core.money import UNLIMITED, scale
from casino.core.portable import portable

FLAT, FRACTION, BOLD, MARTINGALE, DALEMBERT, FIBONACCI, PAROLI = range(7)
PAROLI_WINS = 3


class Strategy(NamedTuple):
    code: int
    parameter: str | None  # the scenario key that it needs


STRATEGIES = {
    "flat": Strategy(FLAT, "base"),
    "fraction": Strategy(FRACTION, "share"),
    "bold": Strategy(BOLD, None),
    "martingale": Strategy(MARTINGALE, "base"),
    "dalembert": Strategy(DALEMBERT, "base"),
    "fibonacci": Strategy(FIBONACCI, "base"),
    "paroli": Strategy(PAROLI, "base"),
}


@portable
def next_stake(
    strategy: int,
    unit: int,
    level: int,
    balance: int,
    least: int,
    most: int,
    share: int,
    whole: int,
    goal: int,
    win: int,
    per: int,
) -> int:
    """The stake in cents: raised to the table minimum, then cut to the maximum and to the pocket.

    `share / whole` is this round's share of the balance; the bet's smallest win nets `win / per`.
    """
    if strategy == FLAT:
        stake = unit
    elif strategy == FRACTION:
        stake = scale(balance, share if share < whole else whole, whole)
    elif strategy == BOLD:
        stake = scale(goal - balance, per, win)
        if scale(stake, win, per) < goal - balance:
            stake += 1
    elif strategy == DALEMBERT:
        stake = unit * (level + 1)
    elif strategy == FIBONACCI:
        before, stake = 0, unit
        for _ in range(level):
            before, stake = stake, before + stake
    else:
        stake = unit << level
    if stake < least:
        stake = least
    if stake > most:
        stake = most
    return stake if stake < balance else balance


def flat_stake(unit: int, least: int, most: int) -> int:
    """What a flat bettor stakes for as long as the pocket allows."""
    return next_stake(FLAT, unit, 0, UNLIMITED, least, most, 0, 1, 0, 1, 1)


@portable
def next_level(strategy: int, level: int, stake: int, payout: int, balance: int, most: int) -> int:
    """The level after a wager that was placed from `balance`. A push changes nothing."""
    if strategy < MARTINGALE or payout == stake:
        return level
    if strategy == PAROLI:
        return (level + 1) % PAROLI_WINS if payout > stake else 0
    if payout < stake:
        # A stake held back by the limit or the pocket climbs no further, so levels stay bounded.
        return level + 1 if stake < most and stake < balance else level
    if strategy == MARTINGALE:
        return 0
    return max(0, level - (2 if strategy == FIBONACCI else 1))
