"""A rule in Python with its bets, as it was written, and the blame for its faults."""

from __future__ import annotations

import inspect
import traceback
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

from casino.core.errors import ScenarioError, Where, quote
from casino.games.counting.branches import Rule
from casino.games.counting.chance import NO_MEMORY, require_unchanging
from casino.games.counting.decider import MAIN_BET, round_with_player
from casino.games.counting.pay_table import LOSE, Pays, returns_on
from casino.games.counting.watchdog import Watchdog
from casino.reading import values
from casino.reading.functions import where_defined


@dataclass(frozen=True)
class WrittenRule:
    name: str
    where: Where
    play_round: Rule
    bets: Mapping[str, Pays] | None  # without them the rule has a player, and gives a `RoundEnd`
    shared: bool | None
    memory: Hashable

    @property
    def has_player(self) -> bool:
        return self.bets is None

    @property
    def has_memory(self) -> bool:
        return self.memory is not NO_MEMORY

    def serves_all_seats(self, marks_draws: bool) -> bool:
        """Return whether one round serves the table, given whether any draw is marked as shared."""
        return not (self.has_player or marks_draws) if self.shared is None else self.shared

    def watched(self, watchdog: Watchdog) -> WrittenRule:
        """Return the same rule and bets, to be stopped if they loop for ever."""
        bets = self.bets and {
            name: pays
            if isinstance(pays, Mapping)
            else watchdog.watch(pays, f"the bet {quote(name)} never gives its pays: one call")
            for name, pays in self.bets.items()
        }
        play_round = watchdog.watch(self.play_round, "the rule never ends: one round")
        return replace(self, play_round=play_round, bets=bets)

    def returns(self, outcomes: Collection[Any], are_all: bool) -> dict[str, list[Fraction]]:
        """Return each bet's stake plus its net result, on each outcome.

        If these `are_all` that can happen, a bet that names another is refused.
        """
        if self.bets is not None:
            return {
                name: returns_on(name, pays if are_all else getattr(pays, "get", pays), outcomes)
                for name, pays in self.bets.items()
            }
        paid = [dict(outcome.side_bets) for outcome in outcomes]
        names = dict.fromkeys(name for each in paid for name in each)
        return {MAIN_BET: [Fraction(1 + outcome.net) for outcome in outcomes]} | {
            name: [each.get(name, LOSE) for each in paid] for name in names
        }


def written_rule(
    name: str,
    rule: Callable[..., Hashable],
    bets: Mapping[str, Pays] | None = None,
    shared: bool | None = None,
    memory: Hashable = NO_MEMORY,
) -> WrittenRule:
    """Check the arguments of a `casino.Game`."""
    with blamed(where := where_defined(rule, name)):
        require_unchanging(memory, "`memory`")
        if bets is not None:
            _require_arguments(rule, 1, "with bets, a rule takes (chance) and has no player")
            named = {values.name(bet): pays for bet, pays in bets.items()}
            return WrittenRule(name, where, rule, named, shared, memory)
        _require_arguments(rule, 2, "with no bets, a rule takes (chance, player)")
        if shared:
            raise ScenarioError(
                "each player of this game has a round of their own, so it cannot be `shared`; "
                "mark the dealer's cards with draw(shared=True)"
            )
        return WrittenRule(name, where, partial(round_with_player, rule), None, shared, memory)


def _require_arguments(rule: Callable[..., object], count: int, cause: str) -> None:
    try:
        inspect.signature(rule).bind(*range(count))
    except TypeError:
        raise ScenarioError(cause) from None


@contextmanager
def blamed(where: Where) -> Iterator[None]:
    """Report a fault in a user's code as bad input, at the last line of theirs that ran."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, ScenarioError) and error.problems[0].where.file:
            raise
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == where.file]
        line = error.lineno if isinstance(error, SyntaxError) else next(reversed(lines), None)
        kind = "" if isinstance(error, ScenarioError) else f"{type(error).__name__}: "
        raise ScenarioError(f"{kind}{error}", where._replace(line=line or where.line)) from error
