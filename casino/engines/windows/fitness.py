"""Whether a case can take the shortcut. This file needs no Numba."""

from collections import Counter

from casino.core.money import UNLIMITED
from casino.games.family import BY_EDGE
from casino.scenario.group_model import Group
from casino.scenario.model import Case
from casino.scenario.pit_model import Pit


def fits_windows(case: Case) -> bool:
    """Return whether all sit as their one table opens, and bet once a round at a steady pace."""
    if case.house.bankroll != UNLIMITED or case.house.service or case.jackpots:
        return False
    if any(pit.has_schedule for pit in case.pits) or case.notes_searches or case.codes:
        return False
    if any(group.loss_rebate for group in case.groups):
        return False
    # These corrections are floats, whose sum would depend on the order of the players.
    if any(case.luck_removal(*bet) != BY_EDGE for bet in case.bets):
        return False
    if not all(map(_waits_for_one_pit, case.groups)):
        return False
    players = Counter[str]()
    for group in case.groups:
        players[group.choices[0].pit.name] += group.count
    return all(_seats_all_at_one_pace(pit, players[pit.name]) for pit in case.pits)


def _waits_for_one_pit(group: Group) -> bool:
    opens_ms = group.choices[0].pit.shifts[0].opens_ms
    is_patient = opens_ms == 0 or group.traits.patience.span[0] > opens_ms
    has_one_bet = len(group.choices) == 1 and not group.choices[0].layouts
    return is_patient and has_one_bet and not (group.arrivals or group.moves)


def _seats_all_at_one_pace(pit: Pit, players: int) -> bool:
    has_one_pace = not players or len(set(pit.paces.values())) == 1
    return has_one_pace and len(pit.shifts) == 1 and players <= pit.most_tables * pit.seats
