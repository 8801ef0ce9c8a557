"""A table's book: its figures for the hour under way, from its opening to its closing."""

from dataclasses import field

from casino.core.money import CENT_PARTS, UNLIMITED
from casino.core.records import portable, record
from casino.floor.rows import Figures
from casino.reading.values import HOUR_MS


@record
class Book(Figures):
    """A row of `hours` in the making. The fields that have a default are reset each hour."""

    rounds: int = 0
    added: int = 0  # to bets during their rounds
    # The initial bets at each of the pit's edges, so that the order of wagers cannot change the
    # theoretical win.
    handles: list[int]
    breakage: int = 0  # in parts of a cent
    jackpots_due: float = 0.0  # each wager's chance of the meter as it then stood
    correction: float = 0.0  # the expected win less the theoretical win
    open_ms: int = 0  # in this hour, up to the last time that the seats were counted
    seat_ms: int = 0  # in that time
    table: int
    hour: int = field(init=False)
    opens_ms: int = field(init=False)
    closes_ms: int = field(init=False)
    is_closed: bool = field(init=False)
    seated: int = field(init=False)
    last_left_ms: int = field(init=False)


@portable
def open_book(book: Book, opens_ms: int, closes_ms: int) -> None:
    book.opens_ms, book.closes_ms, book.is_closed = opens_ms, closes_ms, False
    book.seated, book.last_left_ms = 0, opens_ms
    begin_hour(book, opens_ms // HOUR_MS)


@portable
def begin_hour(book: Book, hour: int) -> None:
    book.reset()
    book.hour = hour
    for at in range(len(book.handles)):
        book.handles[at] = 0


@portable
def count_seats(book: Book, now: int, change: int) -> None:
    """Bring the open time and the seat time up to now, when `change` more players are seated."""
    open_ms = min(now, book.closes_ms) - max(book.opens_ms, book.hour * HOUR_MS)
    book.seat_ms += book.seated * (open_ms - book.open_ms)
    book.open_ms = open_ms
    book.seated += change
    if change < 0:
        book.last_left_ms = max(book.last_left_ms, now)


@portable
def end_hour(book: Book, now: int, awaits_players: bool) -> bool:
    """Return whether the book has a row to write on this hour, and close it if it is finished.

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
    return book.open_ms > 0


@portable
def add_up(book: Book, edges: list[float]) -> None:
    """Work out the hour's handle, and its theoretical and expected win."""
    handle, theo = book.added, book.breakage / CENT_PARTS
    for at in range(len(edges)):
        handle += book.handles[at]
        theo += book.handles[at] * edges[at]
    book.handle_cents, book.theo_cents = handle, theo - book.jackpots_due
    book.expected_cents = book.theo_cents + book.correction
