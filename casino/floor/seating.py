"""A player's search for a seat: pick by weight among pits that have one, or else queue at all."""

from casino.core.money import UNLIMITED
from casino.core.records import portable
from casino.floor import choosing, queues, visits
from casino.floor.journal import QUEUE, note, note_search
from casino.floor.planning import objection
from casino.floor.state import Floor, Player, Preference, Ticket
from casino.floor.stopping import NO_SEAT, PLAYING


@portable
def sit_or_queue(floor: Floor, player: Player) -> None:
    """Seat the player, start their wait, or find that there is nothing to wait for."""
    floor.searches += 1
    player.search.reset()
    player.search.number, chosen = floor.searches, player.route.bound_for
    if not chosen:
        player.search.choice_word = player.streams.visit.word()
        chosen = choosing.pick_free_pit(floor, player)
    elif objection(player, chosen) != PLAYING or not queues.has_free_seat(floor, chosen.pit):
        chosen = None
    if chosen:
        queues.take_free_seat(floor, chosen.pit)
        visits.sit(floor, player, chosen)
        return
    _take_tickets(floor, player)
    if not player.search.tickets:
        _give_up(floor, player, False)
        return
    player.visit.found_closed = True  # until a look shows otherwise
    player.search.is_out_of_patience = player.plan.patience_ms == 0
    look_again(floor, player)
    if player.search.is_waiting:
        note(floor, player, QUEUE, 0)


@portable
def look_again(floor: Floor, player: Player) -> None:
    """Have a waiting player take a promised seat, or else give up or go on waiting."""
    if player.search.is_waiting:
        queues.stop_waiting(floor, player)
    ticket, is_promised, last_closes_ms, would_play = player.search.tickets, False, 0, False
    while ticket:
        pit = ticket.preference.pit
        is_willing = _would_play(player, ticket.preference)  # the minimum may have risen meanwhile
        if is_willing:
            would_play, last_closes_ms = True, max(last_closes_ms, pit.last_closes_ms)
        if is_willing and queues.is_open(floor, pit):
            player.visit.found_closed = False
            if not ticket.number:
                queues.join(floor, ticket)
        elif ticket.number:
            queues.withdraw(floor, ticket)
        is_promised = is_promised or ticket.has_seat
        ticket = ticket.next
    if is_promised:
        _take_promised_seat(floor, player)
    elif player.search.is_out_of_patience or floor.now >= last_closes_ms:
        _give_up(floor, player, would_play)
    else:
        queues.start_waiting(floor, player)
        return
    _hand_in_tickets(floor, player)


@portable
def _give_up(floor: Floor, player: Player, is_turned_away: bool) -> None:
    player.visit.waited_ms += floor.now - player.route.search_began_ms
    player.visit.found_closed = player.visit.found_closed and is_turned_away
    if is_turned_away:
        player.visit.reason, ticket = NO_SEAT, player.search.tickets
        while ticket:
            note_search(floor, player, ticket.preference.pit, True)
            ticket = ticket.next


@portable
def patience_ms(floor: Floor, player: Player) -> int:
    """Return what is left of a player's patience, or UNLIMITED if their last pit closes first."""
    gives_up_ms = player.route.search_began_ms + player.plan.patience_ms
    ticket = player.search.tickets
    while ticket:
        if gives_up_ms < ticket.preference.pit.last_closes_ms:
            return gives_up_ms - floor.now
        ticket = ticket.next
    return UNLIMITED


@portable
def _by_weight(player: Player, shortlist: list[Preference], length: int) -> Preference:
    total = 0.0
    for at in range(length):
        total += choosing.pull(player.group, shortlist[at])
    left = choosing.share_of(player.search.choice_word) * total
    for at in range(length - 1):
        left -= choosing.pull(player.group, shortlist[at])
        if left < 0:
            return shortlist[at]
    return shortlist[length - 1]


@portable
def _take_tickets(floor: Floor, player: Player) -> None:
    """Give the player a ticket for each pit at which they would play."""
    player.visit.reason, preferences = PLAYING, player.group.preferences
    if player.route.bound_for:
        _take_ticket(floor, player, player.route.bound_for)
    else:
        for at in range(len(preferences) - 1, -1, -1):  # each goes in front of the last
            _take_ticket(floor, player, preferences[at])


@portable
def _take_ticket(floor: Floor, player: Player, preference: Preference) -> None:
    if _would_play(player, preference):
        ticket = floor.new_ticket()
        ticket.player, ticket.preference = player, preference
        preference.pit.tickets_held += 1
        ticket.next, player.search.tickets = player.search.tickets, ticket


@portable
def _would_play(player: Player, preference: Preference) -> bool:
    """Return whether they would play here. Keep their objection to the pit that came nearest."""
    reason = objection(player, preference)
    if reason > player.visit.reason:  # the nearer, the later it is in `Reason`
        player.visit.reason = reason
    return reason == PLAYING


@portable
def _take_promised_seat(floor: Floor, player: Player) -> None:
    """Take one of the promised seats, which are weighed in the order that they were asked for."""
    ticket, found = player.search.tickets, 0
    while ticket:
        if ticket.has_seat:
            _shortlist_in_order(floor, found, ticket)
            ticket.number, ticket.has_seat = 0, False
            found += 1
        ticket = ticket.next
    chosen = _by_weight(player, floor.shortlist, found)
    for at in range(found):
        if floor.shortlist[at] is not chosen:
            queues.free_a_seat(floor, floor.shortlist[at].pit)
    visits.sit(floor, player, chosen)


@portable
def _shortlist_in_order(floor: Floor, at: int, ticket: Ticket) -> None:
    shortlist, numbers = floor.shortlist, floor.shortlist_numbers
    while at and numbers[at - 1] > ticket.number:
        shortlist[at], numbers[at] = shortlist[at - 1], numbers[at - 1]
        at -= 1
    shortlist[at], numbers[at] = ticket.preference, ticket.number


@portable
def _hand_in_tickets(floor: Floor, player: Player) -> None:
    while player.search.tickets:
        ticket = player.search.tickets
        player.search.tickets = ticket.next
        ticket.preference.pit.tickets_held -= 1
        if ticket.number:
            queues.withdraw(floor, ticket)
        floor.discard(ticket)
