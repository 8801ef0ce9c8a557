"""A progressive jackpot's meter. The ledger feeds it and pays it."""

from dataclasses import field
from typing import Final

from casino.core.money import scale
from casino.core.records import inlined, record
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
    began_at: int = 0  # what the meter showed as the floor opened, or after it was last won
    staked: int = 0  # since then
    spot: Final[Spot] = field(default_factory=Spot)  # a win is logged as a wager with no stake


@inlined
def meter(jackpot: Jackpot) -> int:
    return jackpot.began_at + scale(jackpot.staked, jackpot.parts, jackpot.whole)
