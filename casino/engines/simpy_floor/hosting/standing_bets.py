"""Presses, reduces or takes down the bets that a behaviour has on the table.

A bet is changed by taking it down. The floor's usual steps then put it down again at its new
amount, within the table's limits and the player's money.
"""

from __future__ import annotations

from casino.floor.layout_rounds import take_down
from casino.floor.layouts import Stack
from casino.floor.state import Floor, Player
from casino.scenario.group_model import Entries, Entry


class StandingBets:
    """The bets that one behaviour has on the table."""

    def __init__(self, floor: Floor, player: Player) -> None:
        self._floor, self._player = floor, player
        # The last amount yielded for each bet. The limits may have made the bet itself differ.
        self._asked: dict[str, int] = {}

    def change(self, names: list[str], entries: Entries, stake: int) -> Entries:
        """Heed each new amount. `names` has the bet of each of the player's stacks.

        Return the entries that are left, as odds go with a line bet that is taken down.
        """
        down = [
            (name, stack)
            for name, stack in zip(names, self._player.spread.stacks, strict=False)
            if stack.is_down and not stack.bet.terms.is_contract
        ]
        gone = set()
        for entry in entries:
            amount = entry.cents or int(max(stake, 1) * entry.multiple)
            stacks = [stack for name, stack in down if name == entry.name and stack.is_down]
            if stacks and amount != self._asked.get(entry.name):
                if self._reduce(entry, stacks, amount):
                    self._take_down_odds(entry, down)
                if not amount:
                    gone.add(entry.name)
            self._asked[entry.name] = amount
        return tuple(entry for entry in entries if entry.line not in gone)

    def _reduce(self, entry: Entry, stacks: list[Stack], amount: int) -> bool:
        """Take down what must come down for this amount, and say whether anything did."""
        staked = self._player.spread.staked
        for stack in stacks:
            kept = stack.spot.stake
            if not amount or not stack.spot.stage:
                kept = 0
            elif entry.bets[0].terms.most_at_once == 1:  # a bet with a point cannot go down anew
                kept = min(kept, max(amount, self._player.sitting.table.pit.min_bet))
            if kept < stack.spot.stake:
                take_down(self._floor, self._player, stack, stack.spot.stake - kept)
        return self._player.spread.staked < staked

    def _take_down_odds(self, line: Entry, down: list[tuple[str, Stack]]) -> None:
        places, stacks = self._player.spread.layout.places, self._player.spread.stacks
        backed = [stack for name, stack in down if name == line.name]
        for place, stack in zip(places, stacks, strict=False):
            if stack.is_down and place.line >= 0 and stacks[place.line] in backed:
                take_down(self._floor, self._player, stack, stack.spot.stake)
