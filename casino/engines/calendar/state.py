"""What the calendar adds to the floor's state."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import field
from typing import Final

from casino.core.records import inlined, portable, record
from casino.core.streams import Stream
from casino.engines.calendar import agenda
from casino.engines.calendar.agenda import Action, Agenda, Event
from casino.floor.order import Priority
from casino.floor.state import Floor, PitState, Player, SpinQueue, Ticket

# A machine's places in `Calendar.wins`. With a power of two, all machines would compete for the
# same lines of the processor's cache.
STRETCH_ROOM = 392


@record
class Supplies:
    """Spare records. A kernel cannot make any, so it pauses and is given more."""

    players: Sequence[Player] = ()
    tickets: Sequence[Ticket] = ()
    events: list[Event] = field(default_factory=list)  # these replace the agenda's


@record
class Stretch:
    """The spins that one machine has played ahead. See `stretches`."""

    is_allowed: bool  # at this machine
    own_first: int  # the machine's first place in `Calendar.wins`
    first: int = 0  # where the wins were put
    stream: Final[Stream] = field(default_factory=Stream)  # as it stood before the first spin
    length: int = 0
    win: int = 0  # the house's, on all of them
    low: int = 0  # the least that its win comes to along the way, from 0
    began_ms: int = 0
    pace_ms: int = 0
    # Plain spins are settled all at once. Any other is settled as it ends, since it feeds a meter
    # or has its own share of luck.
    is_plain: bool = True


@record
class SpinProcess:
    """What the calendar keeps for one queue of spins."""

    spins: SpinQueue
    plays_ahead: bool
    cursors: list[int]  # a ring beside the queue's: each spin's place in `Calendar.wins`
    is_busy: bool = False
    is_all_plain: bool = True  # of its stretches so far
    most_growth: int = 0  # of a meter, on one spin of those stretches
    # Of the spins that are about to be skipped
    rank: int = 0  # of the first one's event
    count: int = 0
    win: int = 0
    last_ms: int = 0  # when the last one ends
    next_ms: int = 0  # when the one after it ends


@record
class Calendar(Floor):
    end: int  # the replication at which to stop
    is_under_way: bool = False
    agenda: Agenda = field(default_factory=lambda: Agenda(events=[]))
    shift_numbers: list[int]  # by pit
    busy_dealers: list[int]  # by table: 1 unless the dealer is idle
    next_change_ms: int = 0  # of the schedules
    # The machines
    spin_processes: list[SpinProcess] = field(default_factory=list)
    spin_agenda: Agenda = field(default_factory=lambda: Agenda(events=[]))
    stretches: list[Stretch] = field(default_factory=list)  # by table
    wins: list[int] = field(default_factory=list)  # the house's, on each spin of each stretch
    returns: list[int] = field(default_factory=list)  # beside those, where a stretch is not plain
    assumes_worst: bool = False  # the ledger counts each stretch at its `low`, and not as it stands
    in_order_to_ms: int = 0  # no spin is skipped until after this
    due: list[SpinProcess] = field(default_factory=list)  # working space for `skipping`
    # The cage
    busy_cashiers: int = 0
    first_in_line: Player | None = None
    last_in_line: Player | None = None
    # Records that are not in use
    spare_player: Player | None = None
    spare_ticket: Ticket | None = None
    spare_tickets: int = 0
    largest_burst: int  # the most events that one event can add

    @portable
    def release(self, player: Player) -> None:
        schedule_for(self, player, 0, Priority.MOVES, Action.IS_RELEASED)

    @portable
    def call(self, player: Player) -> None:
        schedule_for(self, player, 0, Priority.MOVES, Action.IS_CALLED)

    @portable
    def serve_queue_later(self, pit: PitState) -> None:
        schedule(self, 0, Priority.MOVES, Action.QUEUE_IS_SERVED, pit.number)

    @portable
    def review_later(self) -> None:
        schedule(self, 0, Priority.REVIEW, Action.BALANCE_IS_REVIEWED, 0)

    @portable
    def new_ticket(self) -> Ticket:
        ticket = self.spare_ticket
        assert ticket
        self.spare_ticket = ticket.next
        self.spare_tickets -= 1
        return ticket

    @portable
    def discard(self, ticket: Ticket) -> None:
        ticket.next, self.spare_ticket = self.spare_ticket, ticket
        self.spare_tickets += 1


@portable
def schedule(
    floor: Calendar, delay_ms: int, priority: Priority, action: Action, number: int
) -> Event:
    return agenda.add(floor.agenda, floor.now + delay_ms, priority, action, number)


@inlined
def schedule_for(
    floor: Calendar, player: Player, delay_ms: int, priority: Priority, action: Action
) -> None:
    schedule(floor, delay_ms, priority, action, player.search.number).player = player


@portable
def new_player(floor: Calendar) -> Player:
    player = floor.spare_player
    assert player
    floor.spare_player = player.next_in_line
    return player


@portable
def discard_player(floor: Calendar, player: Player) -> None:
    player.next_in_line, floor.spare_player = floor.spare_player, player
