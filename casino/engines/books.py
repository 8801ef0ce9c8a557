"""A table's book: its figures for the hour under way. Both engines keep it with these rules.

A book is a flat run of integers. It ends with the handle at each distinct house edge, so the
theoretical win does not depend on the order in which wagers were added up.
"""

from casino.core.money import CENT_PARTS, UNLIMITED, scale
from casino.core.portable import Ints, portable
from casino.games.playable import Bet
from casino.reading.values import HOUR_MS
from casino.scenario.model import Case, Pit, Shift

(TABLE, OPENS, CLOSES, COST_PER_HOUR, HOUR, CLOSED, SEATED, LAST_LEFT) = range(8)
(SEAT_MS, ROUNDS, WAGERS, DROP, PAID, BREAKAGE, HANDLES) = range(8, 15)

HOUR_COLUMNS = (
    *("replication", "hour", "table", "open_ms", "seat_ms", "rounds"),
    *(
        "wagers",
        "handle_cents",
        "drop_cents",
        "win_cents",
        "cost_cents",
        "tax_cents",
        "profit_cents",
    ),
)
# The columns from here on add up to those of the same name in `runs`.
FIRST_TOTAL = HOUR_COLUMNS.index("wagers")
TOTALS = len(HOUR_COLUMNS) - FIRST_TOTAL


def edges_of(case: Case) -> list[float]:
    return sorted({float(bet.edge) for bet in case.bets.values()})


def slot_of(bet: Bet, edges: list[float]) -> int:
    return HANDLES + edges.index(float(bet.edge))


def new_book(table: int, pit: Pit, shift: Shift, edges: int) -> list[int]:
    book = [0] * (HANDLES + edges)
    book[TABLE], book[COST_PER_HOUR], book[HOUR] = (
        table,
        pit.cost_per_hour,
        shift.opens_ms // HOUR_MS,
    )
    book[OPENS], book[CLOSES], book[LAST_LEFT] = shift.opens_ms, shift.closes_ms, shift.opens_ms
    return book


@portable
def _open_so_far(book: Ints, now: int) -> int:
    return min(now, book[CLOSES]) - max(book[OPENS], book[HOUR] * HOUR_MS)


@portable
def sit(book: Ints, now: int) -> None:
    book[SEATED] += 1
    book[SEAT_MS] -= _open_so_far(book, now)


@portable
def stand(book: Ints, now: int) -> None:
    book[SEATED] -= 1
    book[SEAT_MS] += _open_so_far(book, now)
    book[LAST_LEFT] = max(book[LAST_LEFT], now)


@portable
def hour_is_over(book: Ints, now: int) -> bool:
    """At the end of an hour: whether the book has a row to write. It may close the book.

    A table's last hour waits for the bets that were open at closing. A table with no closing time
    closes when its last player leaves.
    """
    if book[CLOSED] or now <= book[OPENS]:
        return False
    if book[CLOSES] == UNLIMITED and book[SEATED] == 0:
        book[CLOSES] = book[LAST_LEFT]
    if book[CLOSES] <= now:
        if book[SEATED]:
            return False
        book[CLOSED] = 1
    return _open_so_far(book, now) > 0


@portable
def write_hour(
    book: Ints, now: int, edges: Ints, tax_parts: int, tax_whole: int, row: Ints, totals: Ints
) -> float:
    """Fill `row`, except for its replication, start the next hour, and give the theoretical win."""
    handle, theo = 0, book[BREAKAGE] / CENT_PARTS
    for at in range(len(edges)):
        handle += book[HANDLES + at]
        theo += book[HANDLES + at] * edges[at]
    open_ms, win = _open_so_far(book, now), handle - book[PAID]
    cost = book[COST_PER_HOUR] * open_ms // HOUR_MS
    # A losing hour earns tax back, since tax is due on the net win of a longer period.
    tax = scale(abs(win), tax_parts, tax_whole) * (1 if win > 0 else -1)
    row[1], row[2], row[3] = book[HOUR], book[TABLE], open_ms
    row[4], row[5], row[6] = book[SEAT_MS] + book[SEATED] * open_ms, book[ROUNDS], book[WAGERS]
    row[7], row[8], row[9] = handle, book[DROP], win
    row[10], row[11], row[12] = cost, tax, win - cost - tax
    for at in range(TOTALS):
        totals[at] += row[FIRST_TOTAL + at]
    for at in range(SEAT_MS, len(book)):
        book[at] = 0
    book[HOUR] += 1
    return theo
