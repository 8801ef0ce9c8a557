"""Works out what each logged wager should have paid."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from casino.auditing import blackjack
from casino.auditing.rows import Flags, Ints, Rows
from casino.auditing.sums import share_of
from casino.core.errors import quote
from casino.games.blackjack.game import Blackjack
from casino.games.reels.machines import Machine
from casino.games.reels.refereeing import OutcomeReader
from casino.scenario.model import Case


class Reading(NamedTuple):
    """So much is handed back for so much of the initial bet. Blackjack needs the rest."""

    back: int
    per: int
    staked: int = 1
    is_insured: bool = False
    insurance_wins: bool = False


IMPOSSIBLE = Reading(-1, 1)


class Payouts:
    def __init__(self, case: Case) -> None:
        self._games = case.games
        self._bets = [(game, bet) for (game, _), bet in case.bets.items()]
        self._lasts = np.array([case.games[game].bets_last for game, _ in case.bets])
        # Only a game whose top award wins a jackpot is asked for it.
        asked = {pit.game.name for pit in case.pits if pit.jackpot and not pit.jackpot.chance}
        tops = (
            case.games[name].returns(bet).top[0] if name in asked else 0 for name, bet in self._bets
        )
        self._tops = np.array([top.as_integer_ratio() for top in tops]).T
        self._referees = {
            name: OutcomeReader(game.stated)
            for name, game in case.games.items()
            if isinstance(game, Machine)
        }

    def check(self, wagers: Rows, bets: Ints) -> Flags:
        """`bets` gives each row's position in `Case.bets`. Gives those that won a top award.

        Each wager gains its `rounding`: the part of a cent that was taken off its payout.
        """
        outcome = wagers["outcome"]
        # Many wagers have the same bet and outcome, so each pair is read once.
        pairs, pair = np.unique(bets * len(outcome.names) + outcome.codes, return_inverse=True)
        numbers, codes = np.divmod(pairs, len(outcome.names))
        readings = [
            reading
            for bet in np.unique(numbers).tolist()
            for reading in self._read_all(bet, [outcome.names[c] for c in codes[numbers == bet]])
        ]
        back, per, staked, is_insured, insurance_wins = np.array(readings, np.int64)[pair].T
        initial = wagers["initial_cents"]
        insurance = initial // 2 * is_insured
        due = share_of(initial, back, per) + 3 * insurance * insurance_wins
        due = np.where(self._lasts[bets], wagers["payout_cents"], due)  # `layouts` rechecks those
        is_wrong, amounts = wagers.equal("payout_cents", due, "the game pays")
        wagers.require(
            (back < 0, lambda row: f"the game cannot give the outcome {quote(outcome.at(row))}"),
            wagers.equal(
                "stake_cents", initial * staked + insurance, "the initial bet and the play give"
            ),
            (is_wrong, lambda row: f"{amounts(row)} on the outcome {quote(outcome.at(row))}"),
        )
        wagers.block["rounding"] = (initial % per * (back % per) % per) / per
        top_back, top_per = self._tops[:, bets]
        return back * top_per == top_back * per

    def _read_all(self, number: int, outcomes: list[str]) -> list[Reading]:
        name, bet = self._bets[number]
        if not (referee := self._referees.get(name)):
            return [self._read(number, outcome) for outcome in outcomes]
        cost = referee.cost(bet.name)
        return [Reading(credits, cost) for credits in referee.credits(outcomes, bet.name)]

    def _read(self, number: int, outcome: str) -> Reading:
        name, bet = self._bets[number]
        game = self._games[name]
        if isinstance(game, Blackjack):
            if not (found := blackjack.settle(game.stated, bet.logged_name, outcome)):
                return IMPOSSIBLE
            return Reading(found.back.numerator, found.back.denominator, *found[1:])
        if (result := game.result_of(outcome)) is None:
            return IMPOSSIBLE
        return Reading(0 if game.bets_last else bet.returns[result], bet.denominator)
