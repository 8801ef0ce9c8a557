"""A case's tables, shifts and groups as arrays, to be looked up by a column of numbers."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from casino.audit.rows import Flags, Ints
from casino.core.money import UNLIMITED
from casino.games.reels.machines import Machine
from casino.scenario.model import Case

TIME_BITS = 42  # enough for the opening time of any shift


def _ints(values: Iterable[int]) -> Ints:
    return np.fromiter(values, np.int64)


class FloorPlan:
    def __init__(self, case: Case) -> None:
        self.case, self.labels, pits = case, list(case.tables), list(case.tables.values())
        self.tables = {label: at for at, label in enumerate(case.tables)}
        self.games = {name: at for at, name in enumerate(case.games)}
        self.groups = {group.name: at for at, group in enumerate(case.groups)}

        # By table.
        pit_numbers = {pit.name: at for at, pit in enumerate(case.pits)}
        self.pit = _ints(pit_numbers[pit.name] for pit in pits)
        self.game = _ints(self.games[pit.game.name] for pit in pits)
        self.seats = _ints(pit.seats for pit in pits)
        self.min_bet = _ints(pit.min_bet for pit in pits)
        self.max_bet = _ints(pit.max_bet for pit in pits)
        self.cost_per_hour = _ints(pit.cost_per_hour for pit in pits)
        self.longest_round = _ints(max(pit.paces.values()) for pit in pits)
        self.is_machine = np.array([pit.game.style.machine for pit in pits], bool)
        self.is_shared = np.array([pit.game.style.shared for pit in pits], bool)
        self.has_decisions = np.array([pit.game.has_decisions for pit in pits], bool)
        self.bets_last = np.array([pit.game.bets_last for pit in pits], bool)

        # By shift. Each table has its own, numbered table by table.
        self.table_of = _ints(at for at, pit in enumerate(pits) for _ in pit.shifts)
        self.opens = _ints(shift.opens_ms for pit in pits for shift in pit.shifts)
        self.closes = _ints(shift.closes_ms for pit in pits for shift in pit.shifts)
        self.is_open_ended = self.closes == UNLIMITED
        self.first_shift = self.table_of.searchsorted(np.arange(len(pits)))
        # Where bets last, the log does not say in which shift's book a round was counted.
        self.has_loose_rounds = self.bets_last & (_ints(len(pit.shifts) for pit in pits) > 1)
        self._shift_keys = self.table_of << TIME_BITS | self.opens

        # By group.
        self.least_buy_in = _ints(group.traits.buy_in.span[0] for group in case.groups)
        self.most_buy_in = _ints(group.traits.buy_in.span[1] for group in case.groups)
        self.most_stop_loss = _ints(group.traits.stop_loss.span[1] for group in case.groups)
        self.top_return = _top_returns(case)
        self._has_layout = np.array([bool(group.choices[0].layout) for group in case.groups])

    def has_layout(self, group: Ints, table: Ints) -> Flags:
        """Whether such a player can have several bets in a round, or none."""
        has_state = np.append(self.bets_last | self.has_decisions, False)
        return (table >= 0) & (self._has_layout[group] | has_state[table])

    def shift_at(self, table: Ints, time: Ints) -> Ints:
        """The table's last shift to have opened by then, or else its first."""
        keys = table << TIME_BITS | time.clip(0, 2**TIME_BITS - 1)
        return np.maximum(self._shift_keys.searchsorted(keys, "right") - 1, self.first_shift[table])


def _top_returns(case: Case) -> Ints:
    """By group and pit: no wager hands back more than this many stakes."""
    numbers = {pit.name: at for at, pit in enumerate(case.pits)}
    tops = np.full((len(case.groups), len(case.pits)), UNLIMITED)
    for at, group in enumerate(case.groups):
        for pit, _, bets, _ in group.choices:
            if not isinstance(pit.game, Machine):
                top = max(-(-max(bet.returns) // bet.denominator) for bet, _ in bets)
                tops[at, numbers[pit.name]] = max(top, 1)
    return tops
