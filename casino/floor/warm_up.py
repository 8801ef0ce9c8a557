"""Fills a floor before its period begins.

The warm-up is played first, as a period of its own that writes no rows. When its time is up, the
rounds under way are finished and every search for a seat fails, as at any closing. But whoever is
turned away by that is *held over*, and takes up their search again as the real period opens.
"""

from casino.core.records import portable
from casino.floor import queues
from casino.floor.state import Floor, PitState, Player
from casino.floor.stopping import NO_SEAT

# It is added to the index of each stream, so that the period's own draws are those of a floor
# with no warm-up.
STREAM_OFFSET = 2**41


@portable
def stream_offset(floor: Floor) -> int:
    return STREAM_OFFSET if floor.is_warming_up else 0


@portable
def clock_ms(floor: Floor) -> int:
    """Return the time since the period began, which is negative during the warm-up."""
    return floor.now - floor.duration_ms if floor.is_warming_up else floor.now


@portable
def is_ending(floor: Floor) -> bool:
    return floor.is_warming_up and floor.now >= floor.duration_ms


@portable
def is_open_to_guests(floor: Floor, pit: PitState) -> bool:
    """Return whether the pit is open or, as the warm-up ends, will be as the period begins."""
    if not is_ending(floor):
        return queues.is_open(floor, pit)
    hours = floor.period.pits[pit.number]
    return hours.shifts[0].opens_ms == 0 and hours.at_opening.tables > 0


@portable
def is_held_over(floor: Floor, player: Player) -> bool:
    """Return whether a player who has failed to find a seat will look again in the period."""
    return is_ending(floor) and player.visit.reason == NO_SEAT


@portable
def enrol(floor: Floor, player: Player) -> None:
    """Add a guest to the end of the list of those who came in the warm-up and have not left."""
    _link(floor, floor.last_early, player)
    floor.last_early, player.route.next_early = player, None


@portable
def strike_off(floor: Floor, player: Player) -> None:
    _link(floor, player.route.previous_early, player.route.next_early)


@portable
def _link(floor: Floor, before: Player | None, after: Player | None) -> None:
    if before:
        before.route.next_early = after
    else:
        floor.first_early = after
    if after:
        after.route.previous_early = before
    else:
        floor.last_early = before
