"""Whether the window kernel can play a case. This file needs no Numba."""

from collections import Counter
from dataclasses import fields
from typing import Any

from casino.core.money import UNLIMITED
from casino.games.family import BY_EDGE, Playable
from casino.scenario.group_model import Choice, Group
from casino.scenario.model import Case, House
from casino.scenario.pit_model import Pit

# The fields that the kernel can play, some only within the limits that the functions below set.
# Any other must be empty, zero or None. So a new feature is left to the calendar until it is here.
PLAYED_FIELDS = {
    Case: "number name settings assumed seed opening house pits groups definition fitted",
    House: "bankroll cashiers tax",
    Pit: "name game counts seats paces min_bets max_bets max_total shifts cost_per_hour week",
    Group: "name count choices leaves traits comps weighs_seats usual_choice",
    Choice: "pit weight policy bets",
}


def fits_windows(case: Case) -> bool:
    """Return whether all sit as their one table opens, and bet once a round at a steady pace."""
    choices = [choice for group in case.groups for choice in group.choices]
    if not all(
        map(_has_only_played_fields, [case, case.house, *case.pits, *case.groups, *choices])
    ):
        return False
    players = Counter[str]()
    for group in case.groups:
        players[group.choices[0].pit.name] += group.count
    return (
        case.house.bankroll == UNLIMITED
        and all(map(_waits_for_one_pit, case.groups))
        and all(_seats_all_at_one_pace(pit, players[pit.name]) for pit in case.pits)
        and all(_has_plain_rounds(choice.pit.game) for choice in choices)
        # Other corrections are floats, whose sum would depend on the order of the players.
        and all(case.luck_removal(*bet) == BY_EDGE for bet in case.bets)
    )


def field_names(model: Any) -> list[str]:
    """Return the fields of a dataclass or a named tuple."""
    return list(model._fields) if hasattr(model, "_fields") else [f.name for f in fields(model)]


def _has_only_played_fields(part: Any) -> bool:
    played = PLAYED_FIELDS[type(part)].split()
    return not any(getattr(part, name) for name in field_names(part) if name not in played)


def _waits_for_one_pit(group: Group) -> bool:
    opens_ms = group.choices[0].pit.shifts[0].opens_ms
    is_patient = opens_ms == 0 or group.traits.patience.span[0] > opens_ms
    return is_patient and len(group.choices) == 1


def _seats_all_at_one_pace(pit: Pit, players: int) -> bool:
    has_one_pace = not players or len(set(pit.paces.values())) == 1
    is_steady = has_one_pace and len(pit.shifts) == 1 and not pit.has_schedule
    return is_steady and players <= pit.most_tables * pit.seats


def _has_plain_rounds(game: Playable) -> bool:
    """Return whether a round needs only its draws, which at a shared table are one pick."""
    return not game.has_state and (bool(game.weights) or not game.style.shared)
