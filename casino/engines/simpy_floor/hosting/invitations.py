"""The guests whom users' processes admit, and what a process hears of their visits."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from casino.core.streams import stream_key
from casino.floor.rows import VisitRow
from casino.floor.state import GroupState
from casino.floor.stopping import REASONS
from casino.reading.values import DAY_MS

# The indices of invited guests' streams lie apart, so that all other guests keep their draws.
FIRST_STRANGER, FIRST_PERSON = 2**40, 2**62


class Visit(NamedTuple):
    """How a visit went. Each field is as in its row of `players`."""

    player: int
    reason: str
    arrived_ms: int
    left_ms: int
    start_cents: int
    end_cents: int
    net_cents: int
    rounds: int
    handle_cents: int
    expected_cents: float


def visit_of(row: VisitRow) -> Visit:
    return Visit(
        player=row.player,
        reason=REASONS[row.reason],
        arrived_ms=row.arrived_ms,
        left_ms=row.left_ms,
        start_cents=row.start_cents,
        end_cents=row.end_cents,
        net_cents=row.end_cents - row.start_cents,
        rounds=row.rounds,
        handle_cents=row.handle_cents,
        expected_cents=row.expected_cents,
    )


class Invitation(NamedTuple):
    """What a process says of a guest whom it admits."""

    group: GroupState
    person_id: int | None
    bankroll_cents: int | None  # in place of the group's
    arguments: dict[str, object]  # for their behaviour


OnLeaving = Callable[[VisitRow], None]


class StreamIndices:
    """The giver of the indices that key invited guests' random streams, in one replication."""

    def __init__(self) -> None:
        self._latest: dict[int, tuple[int, int]] = {}  # by person: a day, and their visits on it

    def next_for(self, invitation: Invitation, now_ms: int) -> int:
        """Return the index for a visit that begins now.

        A person's draws go by the day, and by their earlier visits on that day. So if they stay at
        home in one case, all other visits still have the same draws as in its paired cases.
        """
        group, person = invitation.group, invitation.person_id
        if person is None:
            group.invited += 1
            return FIRST_STRANGER + group.invited - 1
        today = now_ms // DAY_MS
        day, visits = self._latest.get(person, (today, 0))
        earlier = visits if day == today else 0
        self._latest[person] = today, earlier + 1
        return FIRST_PERSON | stream_key(person, f"day {today}", f"visit {earlier}")[0]
