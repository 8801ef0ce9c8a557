"""Sets of a window's cells, as the bits of two words.

The first word has the first five reels. Each reel has a bit for each row, from the top, and then
one that is never set, so that a shift by one row cannot reach the next reel.
"""

from casino.core.records import inlined

Cells = tuple[int, int]
NO_CELLS = 0, 0
REELS_A_WORD, REEL_BITS = 5, 11
ALL_ROWS = 2 ** (REEL_BITS - 1) - 1
LAST_REEL = (REELS_A_WORD - 1) * REEL_BITS  # the place of a word's last reel
TOP_ROWS = sum(1 << reel * REEL_BITS for reel in range(REELS_A_WORD))
ROWS_OF_A_WORD = TOP_ROWS * ALL_ROWS


@inlined
def either(one: Cells, other: Cells) -> Cells:
    return one[0] | other[0], one[1] | other[1]


@inlined
def both(one: Cells, other: Cells) -> Cells:
    return one[0] & other[0], one[1] & other[1]


@inlined
def without(cells: Cells, others: Cells) -> Cells:
    return cells[0] & ~others[0], cells[1] & ~others[1]


@inlined
def has_any(cells: Cells) -> bool:
    return cells[0] | cells[1] != 0


@inlined
def at_rows(reel: int, rows: int) -> Cells:
    """Return the cells of one reel, given a bit for each row."""
    if reel < REELS_A_WORD:
        return rows << reel * REEL_BITS, 0
    return 0, rows << (reel - REELS_A_WORD) * REEL_BITS


@inlined
def rows_of(cells: Cells, reel: int) -> int:
    """Return a bit for each row of the reel that is among the cells."""
    if reel < REELS_A_WORD:
        return cells[0] >> reel * REEL_BITS & ALL_ROWS
    return cells[1] >> (reel - REELS_A_WORD) * REEL_BITS & ALL_ROWS


@inlined
def size_of(cells: Cells) -> int:
    """Count the cells, by adding neighbouring counts of twice the width each time."""
    sums = _by_nibble(cells[0]) + _by_nibble(cells[1])
    sums = (sums & 0x0F0F_0F0F_0F0F_0F0F) + (sums >> 4 & 0x0F0F_0F0F_0F0F_0F0F)
    sums += sums >> 8
    sums += sums >> 16
    return sums + (sums >> 32) & 0xFF


@inlined
def _by_nibble(word: int) -> int:
    pairs = word - (word >> 1 & 0x5555_5555_5555_5555)
    return (pairs & 0x3333_3333_3333_3333) + (pairs >> 2 & 0x3333_3333_3333_3333)


@inlined
def spans_first_reels(cells: Cells, reels: int) -> bool:
    """Return whether there is a cell on each of the first reels, which are five at most."""
    # Adding all of a reel's rows carries into its spare bit, unless it has no cell.
    spare_bits = TOP_ROWS << REEL_BITS - 1 & (1 << reels * REEL_BITS) - 1
    return cells[0] + ROWS_OF_A_WORD & spare_bits == spare_bits


@inlined
def first_of(cells: Cells) -> Cells:
    return (cells[0] & -cells[0], 0) if cells[0] else (0, cells[1] & -cells[1])


@inlined
def _moved(cells: Cells) -> tuple[Cells, Cells, Cells, Cells]:
    """Return the cells one step up, down, left and right. Some may lie outside the window."""
    low, high = cells
    left = low >> REEL_BITS | (high & ALL_ROWS) << LAST_REEL, high >> REEL_BITS
    right = low << REEL_BITS, high << REEL_BITS | low >> LAST_REEL
    return (low >> 1, high >> 1), (low << 1, high << 1), left, right


@inlined
def cluster_of(seed: Cells, cells: Cells) -> Cells:
    """Return those of the cells that are joined to the seed, side to side or one above another."""
    while True:
        up, down, left, right = _moved(seed)
        grown = both(cells, either(seed, either(either(up, down), either(left, right))))
        if not has_any(without(grown, seed)):
            return seed
        seed = grown


@inlined
def cores_of(cells: Cells, size: int) -> Cells:
    """Return some of the cells, among which each cluster of this size or more has at least one.

    Three cells have one with two neighbours. Four have one with three, or two such side by side.
    """
    if size < 3:
        return cells
    up, down, left, right = _moved(cells)
    upright, level = either(up, down), either(left, right)
    between = either(both(up, down), both(left, right))
    with_two = both(cells, either(between, both(upright, level)))
    if size == 3:
        return with_two
    with_three = both(between, both(upright, level))
    up, _, left, _ = _moved(with_two)
    return both(with_two, either(with_three, either(up, left)))
