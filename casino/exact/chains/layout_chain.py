"""The chain of a player with a layout, all of whose bets are resolved in each round."""

from fractions import Fraction
from functools import cache

from casino.core.money import UNLIMITED
from casino.exact.chains.chain import Chain
from casino.floor.layouts import level_after, plan_bets, set_stake
from casino.scenario.long_run import net_results, spread_of
from casino.scenario.model import Group


class LayoutChain(Chain):
    def __init__(self, group: Group, bankrolls: dict[int, float]) -> None:
        pit, entries = group.choices[0].pit, group.choices[0].layout
        self._spread = spread_of(pit, entries, 1)
        bets = [entry.bets[0] for entry in entries]
        self._results = cache(lambda stakes: net_results(pit.game, zip(bets, stakes, strict=True)))
        super().__init__(group, bankrolls)

    def _stakes(self, balance: int) -> tuple[int, ...]:
        set_stake(self._spread, self.staking, balance)
        plan_bets(self._spread, 0, balance)
        return tuple(stack.spot.stake for stack in self._spread.stacks)

    def expand(self, source: int) -> None:
        lowest, balance, self.staking.level = self.positions[source]
        results = self._results(self._stakes(balance))
        chances = list(map(float, results.values()))
        self.gains[source] = sum(net * chance for net, chance in zip(results, chances, strict=True))
        levels = {net: level_after(self._spread, self.staking, balance, net) for net in results}
        self.link(source, [(lowest, balance + net, levels[net]) for net in results], chances)

    def flat_stake(self) -> int:
        return sum(self._stakes(UNLIMITED))

    def net_results(self, stake: int) -> dict[int, Fraction]:
        """Return the chance of each gain or loss on as much of the layout as `stake` covers."""
        return self._results(self._stakes(max(stake, self.staking.least)))
