"""A progressive jackpot's meter. The ledger feeds it and pays it."""

from casino.core.money import scale
from casino.core.records import inlined, record


@record
class Jackpot:
    bet_number: int  # in the log
    seed: int
    parts: int  # of `whole`: the share of each stake that goes on the meter
    whole: int
    by_top_award: bool
    last_winning_word: int  # where it is won by chance
    staked: int = 0  # since it was last won


@inlined
def meter(jackpot: Jackpot) -> int:
    return jackpot.seed + scale(jackpot.staked, jackpot.parts, jackpot.whole)
