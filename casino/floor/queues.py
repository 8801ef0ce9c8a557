"""Each pit's stock of free seats and its queue, and the list of all who are waiting."""

from casino.core.records import inlined, portable
from casino.floor.state import Floor, PitState, Player, Ticket


@inlined
def is_open(floor: Floor, pit: PitState) -> bool:
    return floor.now < pit.closes_ms


@inlined
def has_free_seat(floor: Floor, pit: PitState) -> bool:
    return pit.free_seats > pit.queue_length and is_open(floor, pit)


@portable
def note_change(floor: Floor, pit: PitState) -> None:
    """Note that `has_free_seat` may have changed, other than by the pit's closing time."""
    floor.changed_pits[floor.changes % len(floor.changed_pits)] = pit.number
    floor.changes += 1


@portable
def serve(floor: Floor, pit: PitState) -> None:
    """Promise the free seats to the front of the queue."""
    while pit.free_seats and pit.first_ticket:
        ticket = pit.first_ticket
        _unlink(floor, pit, ticket)
        pit.free_seats -= 1
        ticket.has_seat = True
        _call(floor, ticket.player)


@portable
def take_free_seat(floor: Floor, pit: PitState) -> None:
    """Take a seat for a newcomer, where there is one for everybody in the queue too."""
    serve(floor, pit)
    pit.free_seats -= 1
    note_change(floor, pit)


@portable
def free_a_seat(floor: Floor, pit: PitState) -> None:
    pit.free_seats += 1
    note_change(floor, pit)
    floor.serve_queue_later(pit)


@portable
def join(floor: Floor, ticket: Ticket) -> None:
    """Join the back of the queue. Those whose table has closed go to the front, in turn."""
    pit = ticket.preference.pit
    floor.tickets_issued += 1
    ticket.number = floor.tickets_issued
    ahead, behind = pit.last_ticket, None
    if ticket.player.route.is_displaced:
        ahead, behind = None, pit.first_ticket
        while behind and behind.player.route.is_displaced:
            ahead, behind = behind, behind.behind
    _link(pit, ahead, ticket)
    _link(pit, ticket, behind)
    pit.queue_length += 1
    note_change(floor, pit)
    serve(floor, pit)


@portable
def withdraw(floor: Floor, ticket: Ticket) -> None:
    """Leave the queue, or hand back the seat that it has promised."""
    if ticket.has_seat:
        free_a_seat(floor, ticket.preference.pit)
    else:
        _unlink(floor, ticket.preference.pit, ticket)
    ticket.number, ticket.has_seat = 0, False


@portable
def _unlink(floor: Floor, pit: PitState, ticket: Ticket) -> None:
    _link(pit, ticket.ahead, ticket.behind)
    pit.queue_length -= 1
    note_change(floor, pit)


@portable
def _link(pit: PitState, ahead: Ticket | None, behind: Ticket | None) -> None:
    if ahead:
        ahead.behind = behind
    else:
        pit.first_ticket = behind
    if behind:
        behind.ahead = ahead
    else:
        pit.last_ticket = ahead


@portable
def announce(floor: Floor, pit: PitState) -> None:
    """Call all who wait for a pit that has opened, closed or changed."""
    note_change(floor, pit)
    player = floor.first_waiting
    while player:
        ticket, following = player.search.tickets, player.search.next
        while ticket and ticket.preference.pit is not pit:
            ticket = ticket.next
        if ticket:
            _call(floor, player)
        player = following


@portable
def _call(floor: Floor, player: Player) -> None:
    if player.search.is_waiting:
        stop_waiting(floor, player)
        floor.call(player)


@portable
def start_waiting(floor: Floor, player: Player) -> None:
    player.search.is_waiting = True
    _link_waiting(floor, floor.last_waiting, player)
    floor.last_waiting, player.search.next = player, None


@portable
def stop_waiting(floor: Floor, player: Player) -> None:
    player.search.is_waiting = False
    _link_waiting(floor, player.search.previous, player.search.next)


@portable
def _link_waiting(floor: Floor, before: Player | None, after: Player | None) -> None:
    if before:
        before.search.next = after
    else:
        floor.first_waiting = after
    if after:
        after.search.previous = before
    else:
        floor.last_waiting = before
