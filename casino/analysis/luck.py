"""The variance of the house's luck, given the bets that a log shows."""

from collections.abc import Iterable
from contextlib import suppress
from heapq import merge
from itertools import compress
from math import nan, sqrt
from operator import itemgetter

import numpy as np

from casino.analysis.estimates import EXTREMES, Dominance, Floats, Ints, dominance
from casino.core.money import CENT_PARTS
from casino.core.tallies import distinct
from casino.games.family import Bet, Deviations, Playable, TableLuck, TooLargeToCount
from casino.scenario.model import Case
from casino.store.tables import Block, Labels, row_tuples

COLUMNS = (
    "replication table table_round game group player bet stake_cents payout_cents initial_cents "
    "balance_cents"
)
ROUND_COLUMNS = "replication time_ms table outcome"
MOVE_COLUMNS = "replication time_ms table player move bet stake_cents"
CELLS_AT_ONCE, ROUNDS_AT_ONCE = 1_000_000, 10_000


class BetCodes:
    """Numbers the bets of a case by their positions in `Case.bets`."""

    def __init__(self, case: Case) -> None:
        self.bets = list(case.bets.values())
        self.games = [game for game, _ in case.bets]
        # A main bet's odds depend on how its group plays at that pit. Other bets that share a name
        # in the log, as odds on different points do, have one edge too.
        self._pits = ["", *(pit.name for pit in case.pits if pit.game.main_bet)]
        tables = case.tables.items()
        self._pit_numbers = {at: self._pits.index(p.name) for at, p in tables if p.game.main_bet}
        numbers = {key: code for code, key in enumerate(case.bets)}
        self._codes: dict[tuple[str, ...], int] = {
            (group.name, c.pit.game.name, bet.logged_name, pit): numbers[c.pit.game.name, bet.name]
            for group in case.groups
            for c in group.choices
            for bet in group.possible_bets(c)
            for pit in ("", c.pit.name)
        }
        self.edges = np.array([float(bet.edge) for bet in self.bets])
        self._denominators = np.array([bet.denominator for bet in self.bets])
        self._breakage = np.concatenate(list(case.breakage.values())) / CENT_PARTS
        self._starts = np.cumsum([0, *map(len, case.breakage.values())])

    def theo(self, codes: Ints, stakes: Ints) -> Floats:
        """Return the theoretical win on each initial bet, before any jackpot."""
        at = self._starts[codes] + stakes % self._denominators[codes]
        breakage = self._breakage[np.minimum(at, self._starts[codes + 1] - 1)]
        return stakes * self.edges[codes] + breakage

    def of(self, block: Block) -> Ints:
        """Return each row's bet, or -1 for one that its group does not place."""
        pits = Labels(block["table"].map(lambda label: self._pit_numbers.get(label, 0)), self._pits)
        columns = block["group"], block["game"], block["bet"], pits
        # Rows are sorted into kinds a column at a time, so that the keys stay small.
        kinds, keys = np.zeros(len(pits.codes), np.int64), [tuple[str, ...]()]
        for codes, names in columns:
            found, kinds = distinct(kinds * len(names) + codes)
            pairs = (divmod(each, len(names)) for each in found.tolist())
            keys = [(*keys[kind], names[code]) for kind, code in pairs]
        return np.array([self._codes.get(key, -1) for key in keys])[kinds]


def _deviations(game: Playable, bets: list[Bet], joins_bets: bool, has_cashier: bool) -> Deviations:
    """Return the bets' deviations, which are NaN where the game does not know them."""
    with suppress(TooLargeToCount):
        if not (joins_bets or game.has_state):
            return Deviations(np.array([[game.returns(bet).sd] for bet in bets]))
        deviations = game.deviations(bets)
        # With a cashier a player can raise only with their chips, which a wager does not show.
        if deviations and not (has_cashier and len(deviations.budgets) > 1):
            return deviations
    return Deviations(np.full((len(bets), 1), nan))


class Luck:
    """One game's wagers so far. Bets on one draw rise and fall together."""

    def __init__(
        self, game: Playable, codes: BetCodes, has_layouts: bool, has_cashier: bool
    ) -> None:
        self.wagers = self.rounds = self._largest_swing = 0
        self.win = 0  # less the growth of the meters
        self.expected = self._variance = 0.0
        self._game, self._joins_bets = game, game.style.shared or has_layouts
        self._is_own = np.array([name == game.name for name in codes.games])  # by code
        bets = list(compress(codes.bets, self._is_own))
        self._deviations, own_variances, self._budgets = _deviations(
            game, bets, self._joins_bets, has_cashier
        )
        self._own_variances = np.broadcast_to(own_variances, len(self._deviations))
        self._largest, self._waiting = np.zeros(0), list[float]()  # both are variances of rounds
        self._last_round, self._last_deviations = list[int](), self._deviations[:0]

    def add(self, block: Block, codes: Ints, tables: Ints) -> None:
        """Count this game's wagers in a block, given every row's bet and table by number."""
        if not len(rows := np.flatnonzero(self._is_own[codes])):
            return
        self.wagers += len(rows)
        win = block["stake_cents"][rows] - block["payout_cents"][rows]
        self._largest_swing = max(self._largest_swing, int(np.abs(win).max()))
        if self._game.bets_last:
            return  # the variance comes from `add_round`
        bet, stake = (np.cumsum(self._is_own) - 1)[codes[rows]], block["initial_cents"][rows]
        if len(self._budgets) > 1:
            covered = (block["balance_cents"][rows] + win) // np.maximum(stake, 1)
            bet = bet * len(self._budgets) + np.searchsorted(self._budgets[1:], covered, "right")
        self._variance += float(self._own_variances[bet] @ np.square(stake, dtype=float))
        draw = [block["replication"], tables, block["table_round"]]
        if not self._game.style.shared:
            draw.append(block["player"])
        step = max(1, CELLS_AT_ONCE // self._deviations.shape[1])
        for at in range(0, len(rows), step):
            part = slice(at, at + step)
            deviations = self._deviations[bet[part]] * stake[part, None]
            if self._joins_bets:
                deviations = self._by_round(
                    deviations, np.column_stack([c[rows[part]] for c in draw])
                )
            self._count(deviations)

    def add_seeds(self, codes: Ints, variances: Floats, seeds_paid: Ints) -> None:
        """Count the wagers' jackpots. A meter is owed already, so only a new seed is luck."""
        rows = self._is_own[codes]
        self._variance += float(variances[rows].sum())
        self._largest_swing = max(self._largest_swing, int(seeds_paid[rows].max(initial=0)))

    def add_round(self, variance: float) -> None:
        self._waiting.append(variance)
        if len(self._waiting) == ROUNDS_AT_ONCE:
            self._count(np.sqrt(self._waiting)[:, None])
            self._waiting.clear()

    def _by_round(self, deviations: Floats, rounds: Ints) -> Floats:
        """Return sums by round. The last is held back, since the next block may have more of it."""
        starts = np.flatnonzero(np.append(True, (rounds[1:] != rounds[:-1]).any(axis=1)))
        sums, held = np.add.reduceat(deviations, starts), self._last_deviations
        if self._last_round == rounds[0].tolist():
            sums[:1], held = sums[:1] + held, held[:0]
        self._last_round, self._last_deviations = rounds[-1].tolist(), sums[-1:]
        return np.concatenate([held, sums[:-1]])

    def _count(self, deviations: Floats) -> None:
        variances = np.einsum("ij,ij->i", deviations, deviations)
        self.rounds += len(variances)
        self._variance += float(variances.sum())
        self._largest = np.sort(np.concatenate([self._largest, variances]))[-EXTREMES:].copy()

    def finish(self) -> None:
        self._count(self._last_deviations)
        self._count(np.sqrt(self._waiting)[:, None])

    @property
    def sd(self) -> float:
        return sqrt(self._variance)

    @property
    def z(self) -> float:
        return (self.win - self.expected) / self.sd if self.sd > 1e-6 else nan

    @property
    def z_for_large_payouts(self) -> float:
        """Return the z-score shrunk by Bernstein's inequality, as one large payout inflates it."""
        gap, swing = abs(self.win - self.expected), self._largest_swing * self.wagers / self.rounds
        return gap / sqrt(self._variance + swing * gap / 3)

    @property
    def dominance(self) -> Dominance | None:
        return dominance(self._largest, self._variance, self.rounds)


class LuckByGame:
    def __init__(self, case: Case) -> None:
        self.codes, self._pits = BetCodes(case), case.tables
        self._tables = {label: number for number, label in enumerate(case.tables)}
        with_layouts = {
            c.pit.game.name for g in case.groups for c in g.choices if c.layout or g.behaviour
        }
        self.games = {
            name: Luck(
                case.games[name], self.codes, name in with_layouts, case.house.service is not None
            )
            for name in dict.fromkeys(self.codes.games)
        }

    def add(self, block: Block, codes: Ints) -> None:
        tables = block["table"].map(lambda label: self._tables.get(label, -1))
        for luck in self.games.values():
            luck.add(block, codes, tables)

    def follow(self, rounds: Iterable[Block], moves: Iterable[Block]) -> None:
        """Count the luck where bets last, from whole replications of `rounds` and `layouts`."""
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
                self.games[game.name].add_round(tables[label].next_round(*row))
            else:
                tables[label].move(*row)

    def finish(self) -> dict[str, Luck]:
        for luck in self.games.values():
            luck.finish()
        return self.games
