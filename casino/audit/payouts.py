"""Works out what each logged wager should have paid."""

from __future__ import annotations

import numpy as np

from casino.audit.rows import Ints, Rows
from casino.audit.sums import share_of
from casino.core.errors import quote
from casino.games.reels.machines import Machine
from casino.games.reels.referee import ImpossibleOutcome, referee_for
from casino.scenario.model import Case

IMPOSSIBLE = -1


class Payouts:
    def __init__(self, case: Case) -> None:
        self._games = case.games
        self._bets = [(game, bet) for (game, _), bet in case.bets.items()]
        self._lasts = np.array([case.games[game].bets_last for game, _ in case.bets])
        self._referees = {
            name: referee_for(game.stated)
            for name, game in case.games.items()
            if isinstance(game, Machine)
        }

    def check(self, wagers: Rows, bets: Ints) -> None:
        """`bets` gives each row's position in `Case.bets`."""
        outcome = wagers["outcome"]
        # Many wagers have the same bet and outcome, so each pair is read once.
        pairs, pair = np.unique(bets * len(outcome.names) + outcome.codes, return_inverse=True)
        readings = [
            self._read(bet, outcome.names[code])
            for bet, code in (divmod(each, len(outcome.names)) for each in pairs.tolist())
        ]
        back, staked = np.array(readings, np.int64)[pair].T
        due = share_of(wagers["stake_cents"], back, staked)
        is_lasting = self._lasts[bets]  # `layouts` has those rechecked
        back, due = np.where(is_lasting, 0, back), np.where(is_lasting, wagers["payout_cents"], due)
        is_wrong, amounts = wagers.equal("payout_cents", due, "the game pays")
        wagers.require(
            (back < 0, lambda row: f"the game cannot give the outcome {quote(outcome.at(row))}"),
            (is_wrong, lambda row: f"{amounts(row)} on the outcome {quote(outcome.at(row))}"),
        )

    def _read(self, number: int, outcome: str) -> tuple[int, int]:
        """So much is handed back for so much staked."""
        game, bet = self._bets[number]
        if referee := self._referees.get(game):
            try:
                return referee.credits(outcome, bet.name), referee.cost(bet.name)
            except ImpossibleOutcome:
                return IMPOSSIBLE, 1
        result = self._games[game].result_of(outcome)
        return (IMPOSSIBLE, 1) if result is None else (bet.returns[result], bet.denominator)
