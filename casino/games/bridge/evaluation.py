"""The hand evaluation of Kaplan and Rubens, the "four C's", in hundredths of a point.

The rules were published in The Bridge World of October 1982. The values are those of the `dealer`
program, to which scripts are tuned, though it gives a doubleton queen a quarter of a point more
than the usual accounts of the rules. A holding is written as its ranks, such as "AQT94".
"""

TOLD_APART = "AKQJT98"  # lower cards count only as length
HONOUR_POINTS = {"A": 4, "K": 3, "Q": 2, "J": 1}
# What a whole hand loses: its first doubleton is worth nothing, and 4333 is worse than nothing.
FIRST_DOUBLETON, FLAT_HAND = 100, 50


def quality(ranks: str) -> int:
    """Return a tenth of the suit's length, times its points and more for good small cards."""
    length, honours = len(ranks), _held("AKQJ", ranks)
    halves = 2 * sum(HONOUR_POINTS.get(rank, 0) for rank in ranks)
    if length > 6:
        # Each card beyond the sixth makes up for a point of a missing queen or jack.
        missing = sum(HONOUR_POINTS[rank] for rank in "QJ" if rank not in ranks)
        halves += 2 * min(missing, length - 6)
    else:
        if "T" in ranks:
            halves += 2 if honours >= 2 or "J" in ranks else 1
        if "9" in ranks and (honours == 2 or _held("T8", ranks)):
            halves += 1
    return 5 * length * halves


def suit_value(ranks: str) -> int:
    """Return what one suit adds to the hand: its quality, its honours and its shortness."""
    shortness = 100 * max(0, 3 - len(ranks))
    return quality(ranks) + _top_honours(ranks) + _low_honours(ranks) + shortness


def _top_honours(ranks: str) -> int:
    value = 300 if "A" in ranks else 0
    if "K" in ranks:
        value += 200 if len(ranks) > 1 else 50
    if "Q" in ranks and len(ranks) > 1:
        value += 100 if len(ranks) > 2 else 75
        if not _held("AK", ranks):
            value -= 25
    return value


def _low_honours(ranks: str) -> int:
    """Return the worth of the jack and the ten, which count only with higher honours."""
    value = 0
    if "J" in ranks:
        value += {1: 25, 2: 50}.get(_held("AKQ", ranks), 0)
    higher = _held("AKQJ", ranks)
    if "T" in ranks and (higher == 2 or (higher == 1 and "9" in ranks)):
        value += 25
    return value


def _held(wanted: str, ranks: str) -> int:
    return sum(rank in ranks for rank in wanted)
