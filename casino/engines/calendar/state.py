"""What the calendar adds to the floor's state."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import field

from casino.core.records import inlined, portable, record
from casino.engines.calendar import agenda
from casino.engines.calendar.agenda import Action, Agenda, Event
from casino.floor.order import Priority
from casino.floor.state import Floor, PitState, Player, Ticket


@record
class Supplies:
    """Spare records. A kernel cannot make any, so it pauses and is given more."""

    players: Sequence[Player] = ()
    tickets: Sequence[Ticket] = ()
    events: list[Event] = field(default_factory=list)  # these replace the agenda's


@record
class Calendar(Floor):
    end: int  # the replication at which to stop
    is_under_way: bool = False
    agenda: Agenda = field(default_factory=lambda: Agenda(events=[]))
    shift_numbers: list[int]  # by pit
    busy_dealers: list[int]  # by table: 1 unless the dealer is idle
    busy_spin_queues: list[int]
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
