"""What the window kernel adds to the floor's state."""

from __future__ import annotations

from dataclasses import field

from casino.core.records import inlined, record
from casino.floor.state import Floor, PitState, Player

WINDOW_ROUNDS = 1024  # the most that a table plays before the others catch up


def _by_round() -> list[int]:
    return [0] * WINDOW_ROUNDS


@record
class PitWindow:
    """A pit's rounds. They all begin at its opening and keep one pace, so their times are known."""

    pit: PitState
    opens_ms: int
    pace_ms: int
    seated: int = 0
    played: int = 0  # rounds before this window
    length: int = 0  # rounds in it
    merged: int = 0  # of those, how many `worst` has put in time order
    swings: list[int] = field(default_factory=_by_round)  # the house's win on each


@record
class FlatPlay:
    """The wagers of a group that has one fixed stake, which can be settled many at once."""

    stake: int  # 0 for any other group
    wins: list[int]  # the house's, by result and then bet, where they can be looked up


@record
class Windows(Floor):
    end: int  # the replication at which to stop
    is_under_way: bool = False
    window_ends_ms: int = 0
    wagers: int = 0  # of all replications, for progress: the totals hear only on the hour
    windows: list[PitWindow] = field(default_factory=list)  # by pit
    flat_plays: list[FlatPlay]  # by group
    players: list[Player]
    left_ms: list[int]  # by player
    # By round of the window: a shared table's results, and a player's bets, returns and wins
    results: list[int] = field(default_factory=_by_round)
    picks: list[int] = field(default_factory=_by_round)
    returns: list[int] = field(default_factory=_by_round)
    wins: list[int] = field(default_factory=_by_round)  # the house's


@inlined
def round_ends_ms(window: PitWindow, rounds: int) -> int:
    """Return the time at which so many rounds of the window have been played."""
    return window.opens_ms + (window.played + rounds) * window.pace_ms
