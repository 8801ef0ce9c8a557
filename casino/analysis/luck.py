"""The variance of the house's luck, given the bets that a log shows."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from heapq import merge
from math import nan, sqrt
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from casino.analysis.estimates import EXTREMES, Dominance, dominance
from casino.core.money import CENT_PARTS
from casino.games.family import Bet, Playable, TooLargeToCount
from casino.games.luck import Spreads, TableLuck
from casino.scenario.model import Case
from casino.store.tables import Block, Labels, row_tuples

COLUMNS = (
    "replication table table_round game group player bet stake_cents payout_cents initial_cents"
)
ROUND_COLUMNS = "replication time_ms table outcome"
MOVE_COLUMNS = "replication time_ms table player move bet stake_cents"
CELLS_AT_ONCE, ROUNDS_AT_ONCE = 1_000_000, 10_000


class BetCodes:
    """Numbers the bets of a case."""

    def __init__(self, case: Case) -> None:
        self.bets = list(case.bets.values())
        self.games = [game for game, _ in case.bets]
        # A hand's odds depend on how its group plays at that pit. Odds bets on all points share one
        # name in the log, but they have one edge too.
        numbers = {key: code for code, key in enumerate(case.bets)}
        self._codes = {
            (group.name, choice.pit.game.name, bet.logged_name, pit): numbers[
                choice.pit.game.name, bet.name
            ]
            for group in case.groups
            for choice in group.choices
            for bet in group.possible_bets(choice)
            for pit in ("", choice.pit.name)
        }
        self._pits = ["", *(pit.name for pit in case.pits if pit.game.has_decisions)]
        self._pit_numbers = {
            label: self._pits.index(pit.name)
            for label, pit in case.tables.items()
            if pit.game.has_decisions
        }
        self.edges = np.array([float(bet.edge) for bet in self.bets])
        self._denominators = np.array([bet.denominator for bet in self.bets])
        self._breakage = np.concatenate(list(case.breakage.values())) / CENT_PARTS
        self._starts = np.cumsum([0, *map(len, case.breakage.values())])

    def theo(self, codes: NDArray[np.int64], stakes: NDArray[np.int64]) -> NDArray[np.float64]:
        """The theoretical win on each first bet, before any jackpot."""
        at = self._starts[codes] + stakes % self._denominators[codes]
        return (
            stakes * self.edges[codes] + self._breakage[np.minimum(at, self._starts[codes + 1] - 1)]
        )

    def of(self, block: Block) -> NDArray[np.int64]:
        """Each row's bet, or -1 for one that its group does not place."""
        pits = Labels(block["table"].map(lambda label: self._pit_numbers.get(label, 0)), self._pits)
        columns = block["group"], block["game"], block["bet"], pits
        shape = [len(column.names) for column in columns]
        keys, rows = np.unique(
            np.ravel_multi_index([c.codes for c in columns], shape), return_inverse=True
        )
        named = (
            [c.names[at] for at in codes]
            for c, codes in zip(columns, np.unravel_index(keys, shape), strict=True)
        )
        return np.array([self._codes.get(key, -1) for key in zip(*named, strict=True)])[rows]


def _spreads(game: Playable, bets: list[Bet], joins_bets: bool) -> Spreads:
    """Return the bets' spreads, which are NaN where the game does not know them."""
    with suppress(TooLargeToCount):
        if not (joins_bets or game.has_state or game.has_decisions):
            return Spreads(np.array([[game.returns(bet).sd] for bet in bets]))
        if spreads := game.spreads(bets):
            return spreads
    return Spreads(np.full((len(bets), 1), nan))


class Luck:
    """One game's wagers so far. Bets on one draw rise and fall together."""

    def __init__(self, game: Playable, bets: list[Bet], has_layouts: bool = False) -> None:
        self.wagers = self.rounds = self._largest_swing = 0
        self.win = 0  # less the growth of the meters
        self.expected = self._variance = 0.0
        self._largest = np.zeros(0)
        self.is_shared, self._bets_last = game.style.shared, game.bets_last
        self.joins_bets = self.is_shared or has_layouts
        self._waiting: list[float] = []
        self._spreads, own_variances = _spreads(game, bets, self.joins_bets)
        self._own_variances = np.broadcast_to(own_variances, len(bets))
        self._open_round: tuple[list[int], NDArray[np.float64]]
        self._open_round = [], np.zeros((0, self._spreads.shape[1]))

    def add(
        self,
        bet: NDArray[np.int64],
        stake: NDArray[np.int64],
        win: NDArray[np.int64],
        round_: NDArray[np.int64] | None,
    ) -> None:
        """`stake` is the initial bet. Joined bets have rows of `round_`, alike for one draw."""
        self.wagers += len(bet)
        self._largest_swing = max(self._largest_swing, int(np.abs(win).max()))
        if self._bets_last:
            return  # the variance comes from `add_round`
        self._variance += float(self._own_variances[bet] @ np.square(stake, dtype=float))
        step = max(1, CELLS_AT_ONCE // self._spreads.shape[1])
        for at in range(0, len(bet), step):
            rows = slice(at, at + step)
            spreads = self._spreads[bet[rows]] * stake[rows, None]
            self._count(spreads if round_ is None else self._whole_rounds(spreads, round_[rows]))

    def add_seeds(self, variance: float, largest: int) -> None:
        """A meter is owed already, so all that a jackpot costs the house by luck is a new seed."""
        self._variance += variance
        self._largest_swing = max(self._largest_swing, largest)

    def add_round(self, variance: float) -> None:
        self._waiting.append(variance)
        if len(self._waiting) == ROUNDS_AT_ONCE:
            self._count_waiting()

    def _count_waiting(self) -> None:
        self._count(np.sqrt(self._waiting)[:, None])
        self._waiting.clear()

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
        self._count_waiting()

    @property
    def sd(self) -> float:
        return sqrt(self._variance)

    @property
    def z(self) -> float:
        return (self.win - self.expected) / self.sd if self.sd > 1e-6 else nan

    @property
    def z_for_large_payouts(self) -> float:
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
        self._pits = case.tables
        with_layouts = {
            c.pit.game.name for g in case.groups for c in g.choices if c.layout or g.behaviour
        }
        self._own = {
            game: np.array([of == game for of in self.codes.games]) for game in self.codes.games
        }
        self._games = {
            name: Luck(
                case.games[name],
                [b for b, is_own in zip(self.codes.bets, own, strict=True) if is_own],
                name in with_layouts,
            )
            for name, own in self._own.items()
        }

    def add(self, block: Block, codes: NDArray[np.int64]) -> None:
        """Wagers, and the bet of each."""
        for name, own in self._own.items():
            if len(rows := np.flatnonzero(own[codes])):
                luck = self._games[name]
                luck.add(
                    (np.cumsum(own) - 1)[codes[rows]],
                    block["initial_cents"][rows],
                    block["stake_cents"][rows] - block["payout_cents"][rows],
                    self._rounds(block, rows, luck.is_shared) if luck.joins_bets else None,
                )

    def add_seeds(
        self, codes: NDArray[np.int64], variances: NDArray[np.float64], seeds: NDArray[np.int64]
    ) -> None:
        """For each wager: what its jackpot adds to the variance, and the seed if it won."""
        for name, own in self._own.items():
            rows = own[codes]
            self._games[name].add_seeds(
                float(variances[rows].sum()), int(seeds[rows].max(initial=0))
            )

    def add_books(self, game: str, win: int, expected: float) -> None:
        """What the books say of these wagers: the win less the meters, and the expected win."""
        if luck := self._games.get(game):
            luck.win += win
            luck.expected += expected

    def follow(self, rounds: Iterable[Block], moves: Iterable[Block]) -> None:
        """Whole replications of `rounds` and `layouts`, which give the luck where bets last."""
        tables: dict[str, TableLuck] = {}
        current = None
        # A round that ends comes before the moves of that instant.
        rows = row_tuples(rounds, ROUND_COLUMNS), row_tuples(moves, MOVE_COLUMNS)
        for replication, _, label, *row in merge(*rows, key=itemgetter(0, 1)):
            if replication != current:
                tables, current = {}, replication
            game = self._pits[label].game
            if label not in tables:
                tables[label] = game.table_luck()
            if len(row) == 1:
                self._games[game.name].add_round(tables[label].play(*row))
            else:
                tables[label].move(*row)

    def _rounds(self, block: Block, rows: NDArray[np.int64], is_shared: bool) -> NDArray[np.int64]:
        table = block["table"].map(lambda label: self._tables.get(label, -1))
        columns = [block["replication"], table, block["table_round"]]
        columns += [] if is_shared else [block["player"]]
        return np.column_stack([column[rows] for column in columns])

    def finish(self) -> dict[str, Luck]:
        for luck in self._games.values():
            luck.finish()
        return self._games
