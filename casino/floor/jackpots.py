"""A progressive jackpot's meter. The ledger feeds it and pays it."""

from collections.abc import Sequence
from dataclasses import field
from typing import Final

from casino.core.money import scale
from casino.core.records import inlined, portable, record
from casino.core.streams import Stream
from casino.games.rounds import Spot


@record
class Jackpot:
    bet_number: int  # in the log
    seed: int
    at_opening: int  # on the meter
    parts: int  # of `whole`: the share of each stake that goes on the meter
    whole: int
    by_top_award: bool
    last_winning_word: int  # where it is won by chance
    must_hit_by: int  # or 0. The meter stops there
    points_key: Sequence[int]
    points: Final[Stream] = field(default_factory=Stream)
    point: int = 0  # the secret amount at which one that must hit is next won
    began_at: int = 0  # what the meter showed as the floor opened, or after it was last won
    staked: int = 0  # since then
    spot: Final[Spot] = field(default_factory=Spot)  # a win is logged as a wager with no stake


@portable
def restart(jackpot: Jackpot, cents: int) -> None:
    """Set the meter, and draw any secret point from the whole cents above it."""
    jackpot.began_at, jackpot.staked = cents, 0
    if jackpot.must_hit_by:
        jackpot.point = cents + 1 + jackpot.points.below(jackpot.must_hit_by - cents)


@inlined
def meter(jackpot: Jackpot) -> int:
    cents = _grown(jackpot, jackpot.staked)
    return min(cents, jackpot.must_hit_by) if jackpot.must_hit_by else cents


@inlined
def reaches_point(jackpot: Jackpot, stake: int) -> bool:
    """Return whether it must hit, and so much more in stakes takes it to its secret point."""
    return jackpot.must_hit_by > 0 and _grown(jackpot, jackpot.staked + stake) >= jackpot.point


@inlined
def _grown(jackpot: Jackpot, staked: int) -> int:
    return jackpot.began_at + scale(staked, jackpot.parts, jackpot.whole)
