"""A table's book: its figures for the hour under way, from its opening to its closing."""

from casino.core.money import CENT_PARTS, UNLIMITED
from casino.core.records import portable, record
from casino.reading.values import HOUR_MS


@record
class Book:
    opens_ms: int = 0
    closes_ms: int = 0
    is_closed: bool = False
    seated: int = 0
    last_left_ms: int = 0
    hour: int = 0
    seat_ms: int = 0  # up to `counted_ms`
    counted_ms: int = 0  # of the hour's open time
    rounds: int = 0
    wagers: int = 0
    drop: int = 0
    win: int = 0
    breakage: int = 0  # in parts of a cent
    added: int = 0  # to bets during their rounds
    jackpots: int = 0  # paid
    jackpots_due: float = 0.0  # each wager's chance of the meter as it then stood
    meters: int = 0  # their growth
    correction: float = 0.0  # the expected win less the theoretical win
    comps: int = 0
    rebates: int = 0
    expected_rebates: float = 0.0
    # The initial bets at each of the pit's edges, so that the order of wagers cannot change the
    # theoretical win.
    handles: list[int]


@record
class Totals:
    """Of the day so far: the hours that are closed, and the visits that have ended."""

    wagers: int = 0
    handle: int = 0
    drop: int = 0
    win: int = 0
    theo: float = 0.0
    expected: float = 0.0
    meters: int = 0
    cost: int = 0
    tax: int = 0
    jackpots: int = 0
    comps: int = 0
    rebates: int = 0
    expected_rebates: float = 0.0
    arrivals: int = 0
    visits: int = 0
    held_over: int = 0  # of those, the ones that began in the warm-up
    turned_away: int = 0
    found_closed: int = 0  # of those turned away
    priced_out: int = 0
    ended_ms: int = 0


@portable
def open_book(book: Book, opens_ms: int, closes_ms: int) -> None:
    book.opens_ms, book.closes_ms, book.is_closed = opens_ms, closes_ms, False
    book.seated, book.last_left_ms = 0, opens_ms
    begin_hour(book, opens_ms // HOUR_MS)


@portable
def begin_hour(book: Book, hour: int) -> None:
    book.hour = hour
    book.seat_ms = book.counted_ms = book.rounds = book.wagers = 0
    book.drop = book.win = book.breakage = book.added = 0
    book.jackpots, book.jackpots_due, book.comps, book.rebates = 0, 0.0, 0, 0
    book.meters, book.correction, book.expected_rebates = 0, 0.0, 0.0
    for at in range(len(book.handles)):
        book.handles[at] = 0


@portable
def open_ms(book: Book, now: int) -> int:
    """For how long the table has been open in the book's hour."""
    return min(now, book.closes_ms) - max(book.opens_ms, book.hour * HOUR_MS)


@portable
def count_seats(book: Book, now: int, change: int) -> None:
    """Bring the seat time up to now, when `change` more players are seated."""
    counted_ms = open_ms(book, now)
    book.seat_ms += book.seated * (counted_ms - book.counted_ms)
    book.counted_ms = counted_ms
    book.seated += change
    if change < 0:
        book.last_left_ms = max(book.last_left_ms, now)


@portable
def end_hour(book: Book, now: int, awaits_players: bool) -> bool:
    """On the hour: whether the book has a row to write. It may close the book.

    A table's last hour waits for the bets that were open at closing. A table with no closing time
    closes when its last player leaves, unless others may yet come.
    """
    if now <= book.opens_ms:
        return False
    if book.closes_ms == UNLIMITED and book.seated == 0 and not awaits_players:
        book.closes_ms = book.last_left_ms
    if book.closes_ms <= now:
        if book.seated:
            return False
        book.is_closed = True
    count_seats(book, now, 0)
    return open_ms(book, now) > 0


@portable
def handle_and_theo(book: Book, edges: list[float]) -> tuple[int, float]:
    handle, theo = book.added, book.breakage / CENT_PARTS
    for at in range(len(edges)):
        handle += book.handles[at]
        theo += book.handles[at] * edges[at]
    return handle, theo - book.jackpots_due
