"""The compiled form of `simulating.play_rounds`. Only a long simulation loads it, and Numba."""

from casino.core.compiled.kernels import Kernel
from casino.core.compiled.memory import Copy, Memory
from casino.games.blackjack.simulating import Trial, play_rounds


def copy_of(trial: Trial) -> Copy:
    return Memory().copy(trial)


@Kernel
def play_blackjack_alone(trial: Trial, rounds: int, is_first: bool) -> None:
    play_rounds(trial, rounds, is_first)
