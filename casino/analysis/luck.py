"""The exact mean and variance of the house's win, given the bets that a log shows."""

from __future__ import annotations

from math import nan, sqrt

import numpy as np
from numpy.typing import NDArray

from casino.analysis.estimates import EXTREMES, Dominance, dominance
from casino.core.money import CENT_PARTS
from casino.games.counting.pay_table import PayTable
from casino.games.playable import Bet, Playable, TooLargeToCount
from casino.scenario.model import Case
from casino.store.tables import Block

COLUMNS = "replication table table_round game bet stake_cents payout_cents"
CELLS_AT_ONCE = 1_000_000


class BetCodes:
    """Numbers the bets of a case."""

    def __init__(self, case: Case) -> None:
        self.bets = list(case.bets.values())
        self.games = [game for game, _ in case.bets]
        self._codes = {key: code for code, key in enumerate(case.bets)}
        self._edges = np.array([float(bet.edge) for bet in self.bets])
        self._denominators = np.array([bet.denominator for bet in self.bets])
        self._breakage = np.concatenate(list(case.breakage.values())) / CENT_PARTS
        self._starts = np.cumsum([0, *map(len, case.breakage.values())])

    def expected_win(
        self, codes: NDArray[np.int64], stakes: NDArray[np.int64]
    ) -> NDArray[np.float64]:
        at = self._starts[codes] + stakes % self._denominators[codes]
        return (
            stakes * self._edges[codes]
            + self._breakage[np.minimum(at, self._starts[codes + 1] - 1)]
        )

    def of(self, block: Block) -> NDArray[np.int64]:
        """Each row's bet, or -1 for one that nobody in the scenario places."""
        games, bets = block["game"], block["bet"]
        codes = [[self._codes.get((game, bet), -1) for bet in bets.names] for game in games.names]
        return np.array(codes)[games.codes, bets.codes]


class Luck:
    """One game's wagers so far. Bets on one draw of a shared table rise and fall together."""

    def __init__(self, game: Playable, bets: list[Bet]) -> None:
        self.wagers = self.rounds = self.win = self._largest_swing = 0
        self.expected = self._variance = 0.0
        self._largest = np.zeros(0)
        self.is_shared = game.style.shared
        try:
            sds = [game.returns(bet).sd for bet in bets]
        except TooLargeToCount:
            sds = [nan] * len(bets)
        # A round's variance is the squared length of the sum of its stakes times these rows.
        self._spreads = np.array(sds)[:, None]
        if self.is_shared and isinstance(game, PayTable):
            chances = np.array([weight / game.total for weight in game.weights])
            gaps = np.array(
                [np.divide(bet.returns, bet.denominator) - float(bet.rtp) for bet in bets]
            )
            self._spreads = np.linalg.qr((gaps * np.sqrt(chances)).T).R.T
        self._open_round: tuple[list[int], NDArray[np.float64]]
        self._open_round = [], np.zeros((0, self._spreads.shape[1]))

    def add(
        self,
        bet: NDArray[np.int64],
        stake: NDArray[np.int64],
        payout: NDArray[np.int64],
        expected: NDArray[np.float64],
        round_: NDArray[np.int64] | None,
    ) -> None:
        """In a shared game, each wager has a row of `round_`, alike for wagers on one draw."""
        self.wagers += len(bet)
        self.win += int((stake - payout).sum(dtype=object if stake.max() > 2**40 else None))
        self._largest_swing = max(self._largest_swing, int(np.abs(stake - payout).max()))
        self.expected += float(expected.sum())
        step = max(1, CELLS_AT_ONCE // self._spreads.shape[1])
        for at in range(0, len(bet), step):
            rows = slice(at, at + step)
            spreads = self._spreads[bet[rows]] * stake[rows, None]
            self._count(spreads if round_ is None else self._whole_rounds(spreads, round_[rows]))

    def _whole_rounds(
        self, spreads: NDArray[np.float64], round_: NDArray[np.int64]
    ) -> NDArray[np.float64]:
        """Sums by round. The last is held back, since the next block may have more of it."""
        starts = np.flatnonzero(np.append(True, (round_[1:] != round_[:-1]).any(axis=1)))
        sums = np.add.reduceat(spreads, starts)
        key, held = self._open_round
        if key == round_[0].tolist():
            sums[:1], held = sums[:1] + held, held[:0]
        self._open_round = round_[-1].tolist(), sums[-1:]
        return np.concatenate([held, sums[:-1]])

    def _count(self, spreads: NDArray[np.float64]) -> None:
        variances = np.einsum("ij,ij->i", spreads, spreads)
        self.rounds += len(variances)
        self._variance += float(variances.sum())
        self._largest = np.sort(np.concatenate([self._largest, variances]))[-EXTREMES:]

    def finish(self) -> None:
        self._count(self._open_round[1])

    @property
    def sd(self) -> float:
        return sqrt(self._variance)

    @property
    def z(self) -> float:
        return (self.win - self.expected) / self.sd if self.sd > 1e-6 else nan

    @property
    def z_for_jackpots(self) -> float:
        """z as Bernstein's inequality shrinks it, since one large payout can give a large z."""
        gap, swing = abs(self.win - self.expected), self._largest_swing * self.wagers / self.rounds
        return gap / sqrt(self._variance + swing * gap / 3)

    @property
    def dominance(self) -> Dominance | None:
        return dominance(self._largest, self._variance, self.rounds)


class LuckByGame:
    def __init__(self, case: Case) -> None:
        self.codes = BetCodes(case)
        self._tables = {label: number for number, label in enumerate(case.tables)}
        self._own = {
            game: np.array([of == game for of in self.codes.games]) for game in self.codes.games
        }
        self._games = {
            name: Luck(
                case.games[name],
                [b for b, is_own in zip(self.codes.bets, own, strict=True) if is_own],
            )
            for name, own in self._own.items()
        }

    def add(self, block: Block) -> None:
        codes = self.codes.of(block)
        expected = self.codes.expected_win(codes, block["stake_cents"])
        for name, own in self._own.items():
            if len(rows := np.flatnonzero(own[codes])):
                luck = self._games[name]
                luck.add(
                    (np.cumsum(own) - 1)[codes[rows]],
                    block["stake_cents"][rows],
                    block["payout_cents"][rows],
                    expected[rows],
                    self._rounds(block, rows) if luck.is_shared else None,
                )

    def _rounds(self, block: Block, rows: NDArray[np.int64]) -> NDArray[np.int64]:
        table = block["table"].map(lambda label: self._tables.get(label, -1))
        columns = block["replication"], table, block["table_round"]
        return np.column_stack([column[rows] for column in columns])

    def finish(self) -> dict[str, Luck]:
        for luck in self._games.values():
            luck.finish()
        return self._games
