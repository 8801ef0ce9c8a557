"""The `player` of a rule with decisions, and the checks on what such a rule returns."""

from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from functools import cache
from math import isclose, isfinite
from numbers import Rational, Real
from typing import Any, NamedTuple

from casino.core.errors import ScenarioError, quote
from casino.core.names import fold
from casino.games.counting.chance import NO_RAISES, Chance, Item, SideBets, Stakes
from casino.reading import limits, values

MAIN_BET = "play"
FINEST_RESULT = 10**6  # the largest denominator that a float can stand for


class FaultyResult(ScenarioError):
    """The rule has returned something that no round can come to, so no line of it is running."""


class RoundEnd(NamedTuple):
    """The outcome of a rule with a player."""

    net: int | Fraction
    staked: int
    side_bets: SideBets

    def __str__(self) -> str:
        return " ".join([str(self.net), *(f"{name}:{back}" for name, back in self.side_bets)])


class Decider:
    """The player of one round, who knows all that has been drawn so far."""

    def __init__(self, chance: Chance) -> None:
        self._chance, self._has_acted = chance, False
        chance._stakes = NO_RAISES

    def choose(self, *options: Item) -> Item:
        """Return the option that is best for the player. Of equal options, that is the first."""
        if not options:
            raise ScenarioError(
                '`choose` has no options here; give it at least one, as in choose("fold", "raise")'
            )
        # A tuple or a range of the options would otherwise pass for the only option.
        first = options[0]
        is_packed = len(options) == 1 and isinstance(first, Iterable) and not isinstance(first, str)
        if is_packed or not all(isinstance(option, Hashable) for option in options):
            raise ScenarioError(
                "give `choose` each option by itself, as in choose(*options). If one tuple is all "
                "that is left to choose from, take it without calling `choose`"
            )
        self._has_acted, distinct = True, tuple(dict.fromkeys(options))
        return self._chance._choose(distinct) if len(distinct) > 1 else distinct[0]

    def raise_by(self, bets: int) -> None:
        """Put up so many more first bets. Players keep money back for a raise they cannot avoid."""
        if not isinstance(bets, int | float | Rational) or bets % 1 or bets < 0:
            raise ScenarioError(f"a raise is a whole number of first bets, and not {bets!r}")
        staked, side_bets = self._chance._stakes
        if staked + bets > limits.MULTIPLE:
            raise ScenarioError(f"the raises come to over {limits.MULTIPLE:,} first bets")
        if bets:
            self._has_acted, self._chance._stakes = True, Stakes(staked + int(bets), side_bets)
            self._chance._raise(RoundEnd(-staked, staked, side_bets))

    def side_bet(self, name: str, pays: str) -> None:
        """Pay a side bet, such as "10 to 1". In a round that does not pay it, it loses."""
        staked, side_bets = self._chance._stakes
        if self._has_acted:
            raise ScenarioError(
                "a side bet must be paid before the first `choose` or `raise_by`, since its odds "
                "cannot depend on the play"
            )
        if fold(name) in (MAIN_BET, *(fold(other) for other, _ in side_bets)):
            raise ScenarioError(f"the bet {quote(name)} would be paid twice in one round")
        paid = values.name(name), _read_pays(str(pays))
        self._chance._stakes = Stakes(staked, tuple(sorted([*side_bets, paid])))


_read_pays = cache(values.pays)


def round_with_player(rule: Callable[[Chance, Decider], Any], chance: Chance) -> RoundEnd:
    """Play a rule that takes a player and returns their net result."""
    net = rule(chance, Decider(chance))
    if type(net) is not int:
        net = _exact(net)
    if -net > (staked := chance._stakes.staked):
        raise FaultyResult(
            f"the rule returns {net}, a loss larger than the {staked} that was staked; put up each "
            "further bet with `player.raise_by`"
        )
    return RoundEnd(net, *chance._stakes)


def _exact(net: object) -> Fraction:
    if isinstance(net, bool) or not isinstance(net, Real) or not isfinite(net):
        raise FaultyResult(
            f"the rule returns {net!r}; with no bets, it must return the net result in first bets, "
            "such as 1 or -1"
        )
    if isinstance(net, Rational):
        return Fraction(int(net.numerator), int(net.denominator))
    meant = Fraction(float(net)).limit_denominator(FINEST_RESULT)
    if not isclose(meant, net, rel_tol=1e-14, abs_tol=1e-15):
        raise FaultyResult(f"the rule returns {net!r}, which is too finely divided; round it")
    return meant
