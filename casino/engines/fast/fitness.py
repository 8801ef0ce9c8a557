"""Whether a case can run on the fast engine. This file needs no Numba."""

from collections import Counter

from casino.core.money import UNLIMITED
from casino.scenario.model import Case


def why_unfit(case: Case) -> str | None:
    if case.house.bankroll != UNLIMITED:
        return "the house has a finite bankroll, so one player's win can close the floor for all"
    if case.house.service:
        return "players wait for cashiers"
    players: Counter[str] = Counter()
    for group in case.groups:
        if group.arrivals:
            return f"{group.name} come as arrivals, and compete for seats"
        if len(group.choices) > 1:
            return f"{group.name} choose among tables by their free seats"
        pit = group.choices[0].pit
        players[pit.name] += group.count
        if group.traits.patience.span[0] <= pit.shifts[0].opens_ms > 0:
            return f"{group.name} may give up before {pit.name} opens"
    for pit in case.pits:
        if players[pit.name] > pit.count * pit.seats:
            return f"{pit.name} has fewer seats than players, so they queue"
        if players[pit.name] and len({pit.pace_ms(1), *pit.paces.values()}) > 1:
            return f"the pace of {pit.name} depends on the seats taken"
        if len(pit.shifts) > 1:
            return f"{pit.name} opens more than once"
    return None
