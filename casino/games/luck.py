"""What a game says of the variance of its rounds, by which a run's luck is measured."""

from math import nan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Spreads(NamedTuple):
    """How bets that are settled in one round rise and fall together, for each unit staked.

    Multiply each wager's row of `shared` by its stake, and add the rows. The round's variance is
    the squared length of that sum, plus each wager's own variance times its squared stake.
    """

    shared: NDArray[np.float64]  # a row for each bet
    own_variances: NDArray[np.float64] | float = 0.0


class TableLuck:
    """Follows the bets that last at one table for one replication. This base knows no variance."""

    def move(self, player: int, move: str, name: str, stake: int) -> None:
        """Note a row of the `layouts` table, in which a bet is put down or taken down."""

    def play(self, outcome: str) -> float:
        """Play the next round, and return its variance as it stood before the outcome was known."""
        return nan
