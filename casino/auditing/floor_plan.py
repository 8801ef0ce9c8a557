"""A case's tables, shifts and groups as arrays, to be looked up by a column of numbers."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from casino.auditing.rows import Flags, Ints
from casino.core.errors import RunError, quote
from casino.core.money import UNLIMITED
from casino.games.family import Playable
from casino.games.referee import LayoutReferee, Referee
from casino.scenario.model import Case, Pit

TIME_BITS = 42  # enough for the opening time of any shift


def _ints(values: Iterable[int]) -> Ints:
    return np.fromiter(values, np.int64)


def _has_roster(pit: Pit) -> bool:
    return bool(pit.spare) or not pit.counts.is_steady


def _referee_of(game: Playable) -> Referee:
    referee = game.referee()
    if referee is None or game.bets_last != isinstance(referee, LayoutReferee):
        raise RunError(f"{quote(game.name)} has no referee that can check its payouts")
    return referee


class FloorPlan:
    def __init__(self, case: Case) -> None:
        self.case, self.labels, pits = case, list(case.tables), list(case.tables.values())
        self.tables = {label: at for at, label in enumerate(case.tables)}
        self.games = {name: at for at, name in enumerate(case.games)}
        self.referees = {name: _referee_of(game) for name, game in case.games.items()}
        self.groups = {group.name: at for at, group in enumerate(case.groups)}
        self.limits_change = bool(case.processes) or not all(
            pit.min_bets.is_steady and pit.max_bets.is_steady for pit in case.pits
        )

        # By table.
        pit_numbers = {pit.name: at for at, pit in enumerate(case.pits)}
        self.pit = _ints(pit_numbers[pit.name] for pit in pits)
        self.game = _ints(self.games[pit.game.name] for pit in pits)
        self.seats = _ints(pit.seats for pit in pits)
        self.min_bet = _ints(pit.min_bet for pit in pits)
        self.max_bet = _ints(pit.max_bet for pit in pits)
        self.cost_per_hour = _ints(pit.cost_per_hour for pit in pits)
        self.longest_round = _ints(max(pit.paces.values()) for pit in pits)
        self.shortest_round = _ints(min(pit.paces.values()) for pit in pits)
        self.jackpot_seed = _ints(pit.jackpot.seed if pit.jackpot else UNLIMITED for pit in pits)
        self.contribution = np.array(
            [float(p.jackpot.contribution if p.jackpot else 0) for p in pits]
        )
        self.has_roster = np.array(list(map(_has_roster, pits)), bool)
        self.takes_movers = np.array([pit.name in case.onward_pits for pit in pits], bool)
        hosted = {c.pit.name for group in case.groups if group.behaviour for c in group.choices}
        self.may_sit_out = np.array([pit.name in hosted for pit in pits], bool)
        # Luck is taken out of a rebate only at table games.
        rebated = {
            choice.pit.name
            for group in case.groups
            for choice in group.choices
            if group.loss_rebate and not choice.pit.game.style.machine
        }
        self.has_rebate_luck = np.array([pit.name in rebated for pit in pits], bool)
        self.pool = _pools(case, self.pit)
        self.is_machine = np.array([pit.game.style.machine for pit in pits], bool)
        self.is_shared = np.array([pit.game.style.shared for pit in pits], bool)
        self.bets_last = np.array([pit.game.bets_last for pit in pits], bool)

        # By shift. Each table has its own, numbered table by table. Where the count changes, one
        # stands for the whole replication, and `roster` knows when the table was really open.
        shifts = [[(0, case.duration_ms)] if _has_roster(p) else p.shifts for p in pits]
        self.table_of = _ints(at for at, own in enumerate(shifts) for _ in own)
        self.opens = _ints(opens for own in shifts for opens, _ in own)
        self.closes = _ints(closes for own in shifts for _, closes in own)
        self.is_open_ended = self.closes == UNLIMITED
        self.first_shift = self.table_of.searchsorted(np.arange(len(pits)))
        # Where bets last, the log does not say in which shift's book a round was counted.
        self.has_loose_rounds = self.bets_last & ((_ints(map(len, shifts)) > 1) | self.has_roster)
        self._shift_keys = self.table_of << TIME_BITS | self.opens

        # By group.
        self.least_buy_in = _ints(group.traits.buy_in.span[0] for group in case.groups)
        self.most_buy_in = _ints(group.traits.buy_in.span[1] for group in case.groups)
        self.most_stop_loss = _ints(
            UNLIMITED if group.traits.stop_loss.is_share else group.traits.stop_loss.amount.span[1]
            for group in case.groups
        )
        self.has_behaviour = np.array([bool(group.behaviour) for group in case.groups])
        self.moves = np.array([group.moves for group in case.groups])
        # At a cashier, they may buy chips for a bet that they then cannot place as they meant to.
        has_schedule = [any(c.pit.has_schedule for c in group.choices) for group in case.groups]
        self.may_buy_in_vain = (self.moves | has_schedule | self.limits_change) & bool(
            case.house.service
        )
        self.comps = (
            _ints(n for group in case.groups for n in group.comps.as_integer_ratio())
            .reshape(-1, 2)
            .T
        )
        self.rebate = (
            _ints(n for group in case.groups for n in group.loss_rebate.as_integer_ratio())
            .reshape(-1, 2)
            .T
        )
        self.plays_only_machines = np.array(
            [all(c.pit.game.style.machine for c in group.choices) for group in case.groups]
        )
        self.top_return = _top_returns(case, self.referees)
        # By group and pit. The last column is for no table at all.
        self._has_layout = np.zeros((len(case.groups), len(case.pits) + 1), bool)
        for at, group in enumerate(case.groups):
            for choice in group.choices:
                has_state = choice.pit.game.has_state or bool(group.behaviour)
                self._has_layout[at, pit_numbers[choice.pit.name]] = (
                    choice.layout != () or has_state
                )
        self.has_some_layout = np.asarray(self._has_layout.any(axis=1))

    def has_layout(self, group: Ints, table: Ints) -> Flags:
        """Whether such a player can have several bets in a round, or none."""
        return self._has_layout[group, np.append(self.pit, -1)[table]]

    def shift_at(self, table: Ints, time: Ints) -> Ints:
        """The table's last shift to have opened by then, or else its first."""
        keys = table << TIME_BITS | time.clip(0, 2**TIME_BITS - 1)
        return np.maximum(self._shift_keys.searchsorted(keys, "right") - 1, self.first_shift[table])


def _pools(case: Case, pit_of: Ints) -> Ints:
    """By table: the first of those among which one visit can move. `players` gives their sum."""
    firsts = pit_of.searchsorted(np.arange(len(case.pits)))
    has_roster = np.array(list(map(_has_roster, case.pits)))
    pools = np.where(has_roster[pit_of], firsts[pit_of], np.arange(len(pit_of)))
    for group in (group for group in case.groups if group.moves):
        names = {choice.pit.name for choice in group.choices}
        is_reached = np.array([pit.name in names for pit in case.pits])[pit_of]
        joined = np.isin(pools, pools[is_reached])
        pools[joined] = pools[joined].min(initial=len(pools))
    return pools


def _top_returns(case: Case, referees: dict[str, Referee]) -> Ints:
    """By group and pit: no wager hands back more than this many stakes."""
    numbers = {pit.name: at for at, pit in enumerate(case.pits)}
    tops = np.full((len(case.groups), len(case.pits)), UNLIMITED)
    for at, group in enumerate(case.groups):
        for pit, bets in ((choice.pit, choice.bets) for choice in group.choices):
            if not (pit.jackpot or group.behaviour):
                top = max(referees[pit.game.name].top_return(bet) for bet, _ in bets)
                tops[at, numbers[pit.name]] = max(top, 1)
    return tops
