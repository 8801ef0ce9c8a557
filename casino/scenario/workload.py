"""Roughly how much play a replication holds. It guides plans, and never enters a result."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from casino.core.money import UNLIMITED
from casino.floor.strategies import BOLD, FLAT, flat_stake
from casino.scenario.arrivals import expected_arrivals
from casino.scenario.model import NO_LIMIT, Case, Choice, Group, Pit

TYPICAL_ROUNDS = 1000  # of a visit whose stakes vary, if only its money ends it
BOLD_ROUNDS = 3


class Workload(NamedTuple):
    visits: float
    wagers: float


def workload(case: Case) -> Workload:
    visits, wanted = 0.0, Counter[str]()
    for group in case.groups:
        players = group.count + expected_arrivals(group.arrivals, case.duration_ms)
        weights = sum(choice.weight for choice in group.choices)
        visits += players
        for choice in group.choices:
            wanted[choice.pit.name] += round(
                players * choice.weight / weights * _rounds(group, choice)
            )
    return Workload(visits, sum(min(wanted[pit.name], _capacity(pit)) for pit in case.pits))


def _capacity(pit: Pit) -> float:
    open_ms = sum(closes - opens for opens, closes in pit.shifts)
    return pit.count * pit.seats * (open_ms / pit.paces[max(pit.paces)] + len(pit.shifts))


def _rounds(group: Group, choice: Choice) -> float:
    pit = choice.pit
    time_ms = min(group.traits.stay.typical, max(closes - opens for opens, closes in pit.shifts))
    most = min(group.rounds, time_ms / pit.paces[max(pit.paces)])
    if group.strategy == BOLD:
        return min(most, BOLD_ROUNDS)
    if group.strategy == FLAT or (group.traits.base.typical and group.traits.goal != NO_LIMIT):
        return min(most, _flat_rounds(group, choice))
    is_limited = group.rounds != UNLIMITED or time_ms < UNLIMITED // 2
    return most if is_limited else TYPICAL_ROUNDS


def _flat_rounds(group: Group, choice: Choice) -> float:
    """Until the edge has taken the player's money, or luck has reached either end."""
    traits = group.traits
    stake = flat_stake(traits.base.typical, choice.pit.min_bet, choice.pit.max_bet)
    if not stake:
        return UNLIMITED
    to_lose = min(traits.bankroll.typical, traits.stop_loss.typical) / stake
    to_win = abs(traits.goal.typical - traits.bankroll.typical) / stake
    edge = sum(float(bet.edge) * float(chance) for bet, chance in choice.bets)
    by_edge = to_lose / edge if edge > 0 else to_win / -edge if edge else UNLIMITED
    return min(by_edge, to_lose * to_win)
