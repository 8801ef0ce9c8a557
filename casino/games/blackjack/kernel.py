"""The compiled form of `simulating.play_rounds`. Only a long simulation loads it, and Numba."""

from casino.core.compiled.kernels import Kernel
from casino.core.compiled.memory import Copy, Memory
from casino.games.blackjack.simulating import LoneTable, play_rounds


def copy_of(table: LoneTable) -> Copy:
    return Memory().copy(table)


@Kernel
def play_blackjack_alone(table: LoneTable, rounds: int, is_first: bool) -> None:
    play_rounds(table, rounds, is_first)
