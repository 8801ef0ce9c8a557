"""Luck at a game whose bets last, where one round moves bets that it does not resolve.

A bet on the layout is worth what it will hand back on average. A round changes that worth by
nothing on average, so the variance of the win is the sum of the rounds' variances.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from casino.games.luck import TableLuck

if TYPE_CHECKING:
    from casino.games.lasting.game import LastingBet, LastingGame


@dataclass
class _Down:
    player: int
    bet: LastingBet
    stake: int
    stage: int = 0


class LastingLuck(TableLuck):
    def __init__(self, game: LastingGame) -> None:
        self.game, self._phase, self._bets = game, 0, list[_Down]()

    def move(self, player: int, move: str, name: str, stake: int) -> None:
        bet = self.game.named[name]
        if move == "put_down":
            self._bets.append(_Down(player, bet, stake))
            return
        own = [down for down in self._bets if down.player == player and down.bet is bet]
        down = next((each for each in own if each.stake == stake), own[0])
        down.stake -= stake
        self._bets = [each for each in self._bets if each.stake]

    def play(self, outcome: str) -> float:
        game, result = self.game, self.game.result_of(outcome)
        assert result is not None
        spread, staying = np.zeros(len(game.chances)), []
        for down in self._bets:
            spread += down.stake * _spread(game, down.bet.name, down.stage, self._phase)
            if (moved := game.moves(down.bet, down.stage, self._phase)[result]) < 0:
                down.stage = ~moved
                staying.append(down)
        self._bets, self._phase = staying, game.phase_after(self._phase, result)
        return float(spread @ spread)


@cache
def _spread(game: LastingGame, name: str, stage: int, phase: int) -> NDArray[np.float64]:
    """Return each result's change in a unit's worth, times the square root of its chance."""
    bet = game.named[name]
    worths = [
        float(bet.stages[~moved].mean) if moved < 0 else moved / bet.denominator
        for moved in game.moves(bet, stage, phase)
    ]
    changes = np.array(worths) - float(bet.stages[stage].mean)
    return changes * np.sqrt(np.array(game.chances, float))
