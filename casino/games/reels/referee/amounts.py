"""Looks pays up, and multiplies them."""

from __future__ import annotations

from math import isqrt

from casino.core.records import inlined
from casino.games.reels.referee.records import Screen, Symbol, VideoReferee
from casino.games.reels.stated import MOST_WON, Combining

SAFE_FACTOR = isqrt(MOST_WON)


@inlined
def listed_for(table: list[int], count: int) -> int:
    """Return the count if it is listed, or else the next lower one that is."""
    while table[count] < 0:
        count -= 1
    return count


@inlined
def capped_product(amount: int, factor: int) -> int:
    if amount | factor < SAFE_FACTOR:  # which spares a slow division
        return amount * factor
    return MOST_WON if factor > 1 and amount > MOST_WON // factor else amount * factor


@inlined
def in_feature(screen: Screen, symbol: Symbol, count: int, credits: int) -> int:
    return capped_product(credits, screen.multiplier) if symbol.is_multiplied[count] else credits


@inlined
def combined_wilds(referee: VideoReferee, highest: int, product: int, total: int) -> int:
    if referee.combining == Combining.SUM:
        return max(total, 1)
    return product if referee.combining == Combining.PRODUCT else highest
