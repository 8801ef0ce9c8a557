"""A break that a behaviour asks for: the player gives up their seat, and later looks for another.

They come back to the same pit with their chips, and with what was left of their stay and their
rounds. Only the SimPy floor has behaviours, so none of these steps is compiled.
"""

from casino.floor import visits, warm_up
from casino.floor.journal import BREAK, RETURN, note
from casino.floor.layout_rounds import time_reason
from casino.floor.state import NO_BREAK, Floor, Player
from casino.floor.stopping import CHOSE, CLOSING, NO_SEAT


def is_taken(floor: Floor, player: Player) -> bool:
    """Return whether a player who has just stood up takes a break, and note where they return."""
    if player.route.break_ms == NO_BREAK:
        return False
    if player.visit.reason == CHOSE:  # their last bets may have outlasted their stay
        player.visit.reason = time_reason(floor, player)
    if player.visit.reason != CHOSE:
        player.route.break_ms = NO_BREAK
        return False
    visits.keep_rest_of_sitting(floor, player)
    return True


def begin(floor: Floor, player: Player) -> int:
    """Return how long the break lasts. The pit's last closing cuts it short, as a warm-up's end."""
    ends_ms = min(floor.now + player.route.break_ms, player.sitting.table.pit.last_closes_ms)
    if floor.is_warming_up:
        ends_ms = min(ends_ms, floor.duration_ms)
    player.route.search_began_ms = floor.now
    note(floor, player, BREAK, 0)
    return max(0, ends_ms - floor.now)


def end(floor: Floor, player: Player) -> bool:
    """End the break, and return whether the player now looks for a seat."""
    route = player.route
    away_ms, route.search_began_ms = floor.now - route.search_began_ms, floor.now
    player.visit.break_ms += away_ms
    note(floor, player, RETURN, 0)
    if warm_up.is_ending(floor):  # they are held over, and take the rest of it in the period
        route.break_ms -= away_ms
        player.visit.reason = NO_SEAT
        return False
    route.break_ms = NO_BREAK
    if floor.now < player.sitting.table.pit.last_closes_ms:
        return True
    player.visit.reason = CLOSING
    return visits.moves_on(floor, player)
