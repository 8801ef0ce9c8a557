"""A case's tables, shifts and groups' terms as arrays, to be looked up by a column of numbers."""

from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from casino.auditing.rows import Flags, Floats, Ints, Rows
from casino.auditing.sums import Beginnings, share_of
from casino.core.errors import RunError, quote
from casino.core.money import UNLIMITED
from casino.games.family import Playable
from casino.games.referee import LayoutReferee, Referee
from casino.scenario.long_run import funds_span
from casino.scenario.model import Case
from casino.scenario.pit_model import Pit


def _ints(values: Iterable[int]) -> Ints:
    return np.fromiter(values, np.int64)


def _flags(values: Iterable[object]) -> Flags:
    return np.fromiter(map(bool, values), bool)


def _ratios(shares: Iterable[Fraction]) -> Ints:
    """Return a row of numerators and a row of denominators."""
    return np.array([share.as_integer_ratio() for share in shares], np.int64).reshape(-1, 2).T


def _referee_of(game: Playable) -> Referee:
    referee = game.referee()
    if referee is None or game.bets_last != isinstance(referee, LayoutReferee):
        raise RunError(f"{quote(game.name)} has no referee that can check its payouts")
    return referee


class FloorPlan:
    def __init__(self, case: Case) -> None:
        """Raise RunError if a game has no referee."""
        self.case, self.labels = case, list(case.tables)
        self.tables = {label: at for at, label in enumerate(case.tables)}
        self.games = {name: at for at, name in enumerate(case.games)}
        self.groups = {group.name: at for at, group in enumerate(case.groups)}
        self._pits = {pit.name: at for at, pit in enumerate(case.pits)}
        self.referees = {name: _referee_of(game) for name, game in case.games.items()}
        self.limits_change = bool(case.processes) or not all(
            pit.min_bets.is_steady and pit.max_bets.is_steady for pit in case.pits
        )
        self._by_table(case, list(case.tables.values()))
        self._by_shift(case, list(case.tables.values()))
        self._by_group(case)

    def _by_table(self, case: Case, pits: list[Pit]) -> None:
        self.pit = _ints(self._pits[pit.name] for pit in pits)
        self.game = _ints(self.games[pit.game.name] for pit in pits)
        self.seats = _ints(pit.seats for pit in pits)
        self.min_bet = _ints(pit.min_bet for pit in pits)
        self.max_bet = _ints(pit.max_bet for pit in pits)
        self.cost_per_hour = _ints(pit.cost_per_hour for pit in pits)
        self.longest_round = _ints(max(pit.paces.values()) for pit in pits)
        self.shortest_round = _ints(min(pit.paces.values()) for pit in pits)
        self.seed = _ints(pit.jackpot.seed if pit.jackpot else UNLIMITED for pit in pits)
        self.must_hit = _flags(pit.jackpot and pit.jackpot.must_hit_by for pit in pits)
        self.contribution = np.array(
            [p.jackpot.contribution if p.jackpot else 0 for p in pits], float
        )
        self.has_roster = _flags(pit.spare or not pit.counts.is_steady for pit in pits)
        self.takes_movers = _flags(pit.name in case.onward_pits for pit in pits)
        self.is_machine = _flags(pit.game.style.machine for pit in pits)
        self.is_shared = _flags(pit.game.style.shared for pit in pits)
        self.bets_last = _flags(pit.game.bets_last for pit in pits)
        idle = {c.pit.name for g in case.groups for c in g.choices if g.behaviour or c.watches}
        self.may_sit_out = _flags(pit.name in idle for pit in pits)
        # Luck is taken out of a rebate only at table games.
        rebated = {c.pit.name for group in case.groups if group.loss_rebate for c in group.choices}
        self.rebate_luck = _flags(pit.name in rebated for pit in pits) & ~self.is_machine
        # A pool is the tables among which one visit can move. It has the number of its first.
        self.pool = np.where(self.has_roster, self.pit.searchsorted(self.pit), np.arange(len(pits)))
        for group in case.groups:
            if group.moves:
                is_reached = np.isin(self.pit, [self._pits[c.pit.name] for c in group.choices])
                joined = np.isin(self.pool, self.pool[is_reached])
                self.pool[joined] = self.pool[joined].min(initial=len(pits))

    def _by_shift(self, case: Case, pits: list[Pit]) -> None:
        """Number the shifts table by table.

        With a roster, one stands for the whole replication, and `Roster` knows the real times.
        """
        shifts = [
            [(0, case.duration_ms)] if has_roster else pit.shifts
            for pit, has_roster in zip(pits, self.has_roster, strict=True)
        ]
        self.table_of = _ints(at for at, own in enumerate(shifts) for _ in own)
        self.opens = _ints(opens for own in shifts for opens, _ in own)
        self.closes = _ints(closes for own in shifts for _, closes in own)
        self._shifts = Beginnings(self.table_of, self.opens)
        self.first_shift = self.table_of.searchsorted(np.arange(len(pits)))
        # Where bets last, the log does not say in which shift's book a round was counted.
        self.has_loose_rounds = self.bets_last & ((_ints(map(len, shifts)) > 1) | self.has_roster)

    def _by_group(self, case: Case) -> None:
        groups = case.groups
        buy_ins = [funds_span(group, group.traits.buy_in) for group in groups]
        self.least_buy_in = _ints(least for least, _ in buy_ins)
        self.most_buy_in = _ints(most for _, most in buy_ins)
        stop_losses = (group.traits.stop_loss for group in groups)
        self.most_loss = _ints(
            UNLIMITED if s.is_relative else s.amount.span[1] for s in stop_losses
        )
        self.has_behaviour = _flags(group.behaviour for group in groups)
        self.sits_out = _flags(g.behaviour or any(c.watches for c in g.choices) for g in groups)
        self.moves = _flags(group.moves for group in groups)
        self.comps = _ratios(group.comps for group in groups)
        self.rebate = _ratios(group.loss_rebate for group in groups)
        self.only_machines = _flags(
            all(c.pit.game.style.machine for c in g.choices) for g in groups
        )
        # At a cashier, they may buy chips for a bet that they then cannot place as they meant to.
        has_schedule = _flags(any(c.pit.has_schedule for c in group.choices) for group in groups)
        may_be_thwarted = self.moves | has_schedule | self.limits_change
        self.may_buy_in_vain = may_be_thwarted & bool(case.house.service)
        # By group and pit. The last column is for no table at all.
        self._has_layout = np.zeros((len(groups), len(case.pits) + 1), bool)
        self.top_return = np.full(self._has_layout.shape, UNLIMITED)  # of a wager, in stakes
        for number, group in enumerate(groups):
            for choice in group.choices:
                game, at = choice.pit.game, (number, self._pits[choice.pit.name])
                self._has_layout[at] = bool(choice.layouts or group.behaviour)
                if not (choice.pit.jackpot or group.behaviour):
                    tops = (self.referees[game.name].top_return(bet) for bet, _ in choice.bets)
                    self.top_return[at] = max(1, *tops)
        self.has_some_layout = np.asarray(self._has_layout.any(axis=1))

    def table_in(self, rows: Rows) -> Ints:
        """Return the number of each row's table, or -1 if the scenario has no such table."""
        if "table_number" not in rows.block:  # many checks ask, and a floor has many labels
            rows.block["table_number"] = rows.numbered("table", self.tables)
        numbers: Ints = rows["table_number"]
        return numbers

    def pit_in(self, rows: Rows) -> Ints:
        """Return the number of each row's pit, or -1 if it names no table."""
        return np.append(self.pit, -1)[self.table_in(rows)]

    def table_day(self, day: Ints, table: Ints) -> Ints:
        """Return positions in a flat array that is by day and table."""
        return day * len(self.tables) + table

    def has_layout(self, group: Ints, table: Ints) -> Flags:
        """Return whether such a player can have several bets in a round, or none."""
        return self._has_layout[group, np.append(self.pit, -1)[table]]

    def shift_at(self, table: Ints, time: Ints) -> Ints:
        """Return the table's last shift to have opened by then, or else its first."""
        return np.maximum(self._shifts.position(table, time) - 1, self.first_shift[table])

    def chips_bought(self, group: Ints, short: Ints, cash: Ints) -> tuple[Ints, Ints]:
        """Return the least and the most that players buy, who are so far short and have this cash.

        They buy as many buy-ins as cover the stake, while their cash lasts. A random buy-in is not
        stored, so only a fixed one settles the amount.
        """
        smallest = np.minimum(self.least_buy_in[group], cash).clip(1)
        largest = np.minimum(self.most_buy_in[group], cash).clip(1)
        is_fixed, whole_buy_ins = smallest == largest, -(-short // smallest) * smallest
        least = np.where(is_fixed, whole_buy_ins, np.maximum(short, smallest))
        most = np.where(is_fixed, whole_buy_ins, short + largest - 1)
        spendable = np.where(short > 0, cash, 0)
        return np.minimum(least.clip(0), spendable), np.minimum(most.clip(0), spendable)

    def given_back(self, group: Ints, theo: Floats, loss: Ints) -> dict[str, Ints]:
        """Return the comps and the rebate by column. Both round down, and neither is negative."""
        parts, whole = self.comps[:, group]
        comps = np.floor(theo.clip(0) * parts / whole + 1e-6)  # floats miss whole amounts by less
        return {"comps_cents": comps.astype(np.int64), "rebate_cents": self.rebate_on(group, loss)}

    def rebate_on(self, group: Ints, loss: Ints) -> Ints:
        return share_of(loss.clip(0), *self.rebate[:, group]).astype(np.int64)
