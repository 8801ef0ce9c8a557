"""Sets a player up so that the floor's own steps place the bets that a behaviour has asked for.

Those steps then apply the table's limits, the pocket and the cashier, as for any other player.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from numbers import Real

from casino.core.money import MAX_CENTS, UNLIMITED
from casino.core.pickers import choose
from casino.engines.simpy_floor.hosting.faults import Mistake
from casino.floor import visits
from casino.floor.layouts import GameBet, Stack
from casino.floor.state import Player, Preference
from casino.games.family import Bet
from casino.scenario.group_model import Choice, Entries, Entry, place_names
from casino.scenario.layouts import find_layout_bet, layout_record, odds_without_line


def whole_cents(amount: object) -> int:
    is_number = type(amount) is int or (isinstance(amount, Real) and not isinstance(amount, bool))
    if not is_number or amount % 1 != 0 or amount < 0:  # type: ignore[operator]
        raise Mistake(f"a stake must be a whole number of cents, from 0 up, not {amount!r:.60}")
    return min(int(amount), MAX_CENTS)  # type: ignore[call-overload]


class BetPlacer:
    """What places the bets of one group's behaviours at one pit."""

    def __init__(
        self, choice: Choice, preference: Preference, game_bet: Callable[[Bet], GameBet]
    ) -> None:
        self.choice, self.preference, self._game_bet = choice, preference, game_bet
        self._own = {bet.logged_name: bet for bet, _ in choice.bets if not bet.backs}
        self._find = lru_cache(4096)(partial(find_layout_bet, choice.pit.game))

    def entries(self, bets: Mapping[object, object]) -> Entries:
        """Check what a behaviour has yielded. A bet of nothing stays in, to be taken down."""
        entries: dict[str, Entry] = {}
        for name, amount in bets.items():
            try:
                found = self._find(str(name))
            except ValueError as error:
                raise Mistake(str(error)) from None
            # The group's own record of a bet carries their playing strategy.
            entry = _entry((self._own.get(found[0].name, found[0]), *found[1:]), amount)
            if entry.name in entries:
                raise Mistake(f"the bet {entry.name} is there twice")
            entries[entry.name] = entry
        wanted = {name: entry for name, entry in entries.items() if entry.cents}
        game = self.choice.pit.game
        if game.style.machine and len(wanted) > 1:
            raise Mistake(f"{self.choice.pit.name} is a machine, which takes one bet a spin")
        if game.main_bet and wanted and game.main_bet not in wanted:
            side_bet = next(iter(wanted))
            raise Mistake(f"{side_bet} is a side bet, so it needs a {game.main_bet} beside it")
        return tuple(sorted(entries.values(), key=lambda entry: entry.name != game.main_bet))

    def pick(self, player: Player) -> Entries:
        """Return one of the group's `bets` as a layout, or else its own `layout`."""
        layouts = self.choice.layouts
        return layouts[
            choose(self.preference.picker, player.streams.bets) if len(layouts) > 1 else 0
        ]

    def stake(self, player: Player, cents: int) -> None:
        """Have the player stake so much on one of the group's `bets`."""
        if player.sitting.has_layout:  # the last round had one, under a layout's limits
            player.sitting.has_layout = False
            visits.heed_limits(player)
        player.staking.unit = cents

    def lay_out(self, player: Player, entries: Entries, stake: int, names: list[str]) -> list[str]:
        """Give the player this layout, and return the `names` of their stacks' bets afterwards."""
        spread, pit = player.spread, self.preference.pit
        standing = defaultdict[str, list[Stack]](list)
        for name, stack in zip(names, spread.stacks, strict=False):
            standing[name].append(stack)
        wanted = tuple(entry for entry in entries if entry.cents or entry.multiple)
        entries = self._with_those_down(wanted, standing)
        spread.layout = layout_record(self.choice.pit, entries, self._game_bet)
        names = place_names(entries)
        spread.layout.min_total, spread.layout.max_bet = pit.min_bet, pit.max_bet
        spread.stacks = [standing[name].pop(0) if standing[name] else Stack() for name in names]
        player.sitting.has_layout = player.sitting.has_picked = True
        visits.heed_limits(player)
        player.staking.unit = max(stake, 1)
        return names

    def _with_those_down(self, entries: Entries, standing: dict[str, list[Stack]]) -> Entries:
        """Add the bets that are down, which stay whether or not they are asked for again."""
        named = {entry.name: entry for entry in entries}
        for name, stacks in standing.items():
            if places := max((at for at, each in enumerate(stacks, 1) if each.is_down), default=0):
                entry = named.get(name) or Entry(self._find(name))
                named[name] = entry if entry.line else entry._replace(most=max(entry.most, places))
        for entry in named.values():
            if entry.line and entry.line not in named:
                raise Mistake(odds_without_line(entry.bets[0]).replace("'layout: ", "'"))
        # A layout needs a place, even in a round that is sat out.
        return tuple(named.values()) or (Entry((next(iter(self._own.values())),)),)


def _entry(bets: tuple[Bet, ...], amount: object) -> Entry:
    """Read an amount, "max" for odds, or as in a scenario {"stake": amount, "most": count}."""
    most = 1
    if isinstance(amount, Mapping) and amount.keys() == {"stake", "most"}:
        amount, most, allowed = amount["stake"], amount["most"], bets[0].terms.most_at_once
        if most not in range(1, allowed + 1):
            raise Mistake(f"'most' can be only from 1 to {allowed} for {bets[0].logged_name}")
    is_most_odds = bets[0].backs and isinstance(amount, str) and amount == "max"
    return Entry(bets, UNLIMITED if is_most_odds else whole_cents(amount), most=int(most))
