"""Has each game's referee work out what the logged wagers should have paid."""

from collections.abc import Iterator
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

import numpy as np

from casino.analysis.luck import BetCodes
from casino.auditing.floor_plan import FloorPlan
from casino.auditing.rows import Batch, Flags, Ints, Rows
from casino.auditing.sums import share_of
from casino.core.errors import quote
from casino.core.tallies import distinct
from casino.core.texts import Texts
from casino.games.referee import (
    IMPOSSIBLE,
    LoggedWager,
    OutcomeReferee,
    Settlement,
    TableReferee,
    as_rows,
)
from casino.store.tables import row_tuples


class Payouts:
    def __init__(self, plan: FloorPlan, codes: BetCodes) -> None:
        case, self._codes = plan.case, codes
        # By bet.
        self._games = [case.games[name] for name in codes.games]
        self._referees = [plan.referees[name] for name in codes.games]
        self._lasts = np.array([game.bets_last for game in self._games], bool)
        self._is_followed = np.array([isinstance(r, TableReferee) for r in self._referees], bool)
        # Only a game whose top award wins a jackpot is asked for it.
        asked = {pit.game.name for pit in case.pits if pit.jackpot and pit.jackpot.by_top_award}
        tops = (
            game.returns(bet).top[0] if game.name in asked else 0
            for game, bet in zip(self._games, codes.bets, strict=True)
        )
        self._tops = np.array([top.as_integer_ratio() for top in tops]).T

    def follow_tables(self, batch: Batch) -> Iterator[Settlement]:
        """Yield the settlement of each wager that has a `TableReferee`, in the order of the log.

        It reads the log for itself, since a block may end in the middle of a round.
        """
        referees: dict[tuple[int, str], TableReferee] = {}
        for (day, table, game, _), rows in groupby(self._followed(batch), itemgetter(0, 1, 2, 3)):
            if (day, table) not in referees:
                referees[day, table] = game.referee()
            wagers = [LoggedWager(*row[3:]) for row in rows]
            for _, due in zip(wagers, referees[day, table].settle_round(wagers), strict=True):
                yield due or IMPOSSIBLE

    def _followed(self, batch: Batch) -> Iterator[tuple[Any, ...]]:
        """Yield each such wager's day, table and game, and then the fields of a `LoggedWager`."""
        for rows in batch.read("wagers", "referees"):
            bets = rows.block["code"] = self._codes.of(rows.block)
            block = rows.only((bets >= 0) & self._is_followed[bets]).block
            columns = "day table code table_round player initial_cents outcome"
            for day, table, code, number, player, *rest in row_tuples([block], columns):
                yield day, table, self._games[code], number, player, self._codes.bets[code], *rest

    def check(self, wagers: Rows, bets: Ints, followed: Iterator[Settlement]) -> Flags:
        """Check each stake and payout, and return which wagers won their game's top award.

        `followed` is the batch's `follow_tables`. The rows gain the column `rounding`, the part
        of a cent that was taken off the payout.
        """
        outcome, initial = wagers["outcome"], wagers["initial_cents"]
        settlements = np.empty((len(Settlement._fields), len(bets)), np.int64)
        for bet in np.flatnonzero(np.bincount(bets)).tolist():
            rows = np.flatnonzero(bets == bet)
            # Many wagers may have the same outcome, so each is read once.
            codes, positions = distinct(outcome.codes[rows])
            settled = self._settle(bet, outcome.names[codes])
            for column, by_outcome in zip(settlements, settled.T, strict=True):
                column[rows] = by_outcome[positions]
        if len(rows := np.flatnonzero(self._is_followed[bets])):
            settlements[:, rows] = as_rows(islice(followed, len(rows))).T
        back, per, staked, halves_staked, halves_back = settlements
        stake = initial * staked + initial // 2 * halves_staked
        due = share_of(initial, back, per) + initial // 2 * halves_back
        due = np.where(self._lasts[bets], wagers["payout_cents"], due)  # `layouts` rechecks those
        is_wrong, amounts = wagers.equal("payout_cents", due, "the game pays")
        wagers.require(
            (back < 0, lambda row: f"the game cannot give the outcome {quote(outcome.at(row))}"),
            wagers.equal("stake_cents", stake, "the initial bet and the play give"),
            (is_wrong, lambda row: f"{amounts(row)} on the outcome {quote(outcome.at(row))}"),
        )
        wagers.block["rounding"] = (initial % per * (back % per) % per) / per
        top_back, top_per = self._tops.take(bets, axis=1)
        return back * top_per == top_back * per

    def _settle(self, bet: int, outcomes: Texts) -> Ints:
        """Return each outcome's settlement, or a blank one where the outcome alone gives none."""
        referee = self._referees[bet]
        if isinstance(referee, OutcomeReferee):
            return referee.settle(self._codes.bets[bet], outcomes)
        if self._lasts[bet]:
            results = map(self._games[bet].result_of, outcomes)
            return as_rows(IMPOSSIBLE if result is None else Settlement(0) for result in results)
        return np.tile(Settlement(0), (len(outcomes), 1))
