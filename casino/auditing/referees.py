"""The audit's own reading of the rules of craps and of en prison. It follows one table."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from casino.games.lasting.craps import Craps, HouseRules
from casino.games.lasting.game import LastingGame
from casino.reading import values

LOST, PUSHED, WON = Fraction(0), Fraction(1), Fraction(2)
WAYS = {total: 6 - abs(total - 7) for total in range(2, 13)}  # to roll it with two dice
BOX_NUMBERS = (4, 5, 6, 8, 9, 10)
PLACE_PAYS = {3: Fraction(9, 5), 4: Fraction(7, 5), 5: Fraction(7, 6)}  # by the number's ways
FIVE_PERCENT = Fraction(1, 20)
EVEN_MONEY = ("red", "black", "odd", "even", "low", "high")


@dataclass(eq=False)
class Standing:
    """A bet on the layout."""

    name: str
    stake: int
    point: int = 0  # of a line bet that has one; at roulette, 1 while it is in prison

    @property
    def kind(self) -> str:
        return self.name.partition(":")[0]

    @property
    def number(self) -> int:
        return int(self.name.partition(":")[2])

    @property
    def logged_name(self) -> str:
        return self.kind if self.kind.endswith("_odds") else self.name


class Referee(ABC):
    @abstractmethod
    def refusal(self, bet: Standing, down: list[Standing], max_bet: int) -> str:
        """Why the player may not put this down beside their other bets, or nothing."""

    @abstractmethod
    def may_come_down(self, bet: Standing) -> bool: ...

    @abstractmethod
    def back(self, bet: Standing, outcome: str) -> Fraction | None:
        """What each unit gets back, or None if the bet stays. It may gain a point."""

    def worth_gained(self, bet: Standing) -> float:
        """How much more each unit of a bet that may come down is worth than when it went down."""
        return 0.0

    def end_round(self, outcome: str) -> None:  # noqa: B027
        """After every bet has been judged."""


def referee_at(game: LastingGame) -> Referee:
    return CrapsReferee(game.stated) if isinstance(game, Craps) else PrisonReferee(game)


class PrisonReferee(Referee):
    def __init__(self, game: LastingGame) -> None:
        self._wheel, self._bets = game.table, {bet.name: bet for bet in game.table.bets}

    def refusal(self, bet: Standing, down: list[Standing], max_bet: int) -> str:
        if any(each.name == bet.name for each in down):
            return "the player has this bet on the layout already"
        return "the stake is above the table's maximum" * (bet.stake > max_bet)

    def may_come_down(self, bet: Standing) -> bool:
        return False

    def back(self, bet: Standing, outcome: str) -> Fraction | None:
        usual, result = self._bets[bet.name], self._wheel.result_of(outcome)
        assert result is not None
        back = Fraction(usual.returns[result], usual.denominator)
        if bet.point:
            return PUSHED if back else LOST
        if bet.name in EVEN_MONEY and outcome in ("0", "00", "000"):
            bet.point = 1
            return None
        return back


class CrapsReferee(Referee):
    def __init__(self, house: HouseRules) -> None:
        self._house, self._point = house, 0

    def refusal(self, bet: Standing, down: list[Standing], max_bet: int) -> str:
        if any((each.name, each.point) == (bet.name, 0) for each in down):
            return "the player has this bet on the layout already"
        if bet.kind in ("pass", "dont_pass") and self._point:
            return f"it is not a come-out: the point is {self._point}"
        if bet.kind in ("come", "dont_come") and not self._point:
            return "a come bet needs a point, and there is none"
        if bet.kind.endswith("_odds"):
            return self._refusal_of_odds(bet, down)
        most = max_bet * (1 + self._fee(bet) * self._house.up_front)
        return "the stake is above the table's maximum" * (bet.stake > most)

    def _refusal_of_odds(self, odds: Standing, down: list[Standing]) -> str:
        wanted = odds.kind.removesuffix("_odds"), odds.number
        line = next((each for each in down if (each.name, each.point) == wanted), None)
        if not line:
            return f"odds need a line bet with a point of {odds.number}"
        counted = odds.stake * (self._pays(odds) if odds.kind.startswith("dont") else 1)
        is_over = counted > line.stake * self._house.odds[odds.number]
        return "the odds are above the table's limit" * is_over

    def may_come_down(self, bet: Standing) -> bool:
        return bet.kind not in ("pass", "come")

    def worth_gained(self, bet: Standing) -> float:
        return _dont_worth(bet.point) - _dont_worth(0) if bet.point else 0.0

    def _pays(self, bet: Standing) -> Fraction:
        """To 1, before any commission."""
        ways = WAYS[bet.number]
        if bet.kind == "place":
            return PLACE_PAYS[ways]
        return Fraction(ways, 6) if _wins_on_seven(bet) else Fraction(6, ways)

    def _fee(self, bet: Standing) -> Fraction:
        if bet.kind == "lay":
            return FIVE_PERCENT * self._pays(bet)
        return FIVE_PERCENT * (bet.kind == "buy")

    def back(self, bet: Standing, outcome: str) -> Fraction | None:
        one, other = map(int, outcome.split("-"))
        total, kind = one + other, bet.kind
        if kind in ("pass", "come", "dont_pass", "dont_come"):
            return _line_back(bet, total)
        if kind in ("field", "any_seven", "any_craps", "horn", "total"):
            return self._one_roll_back(bet, total)
        if total not in (7, bet.number):
            return None
        if not self._point and kind in ("place", "buy", "hard", "come_odds"):
            return PUSHED if kind == "come_odds" else None
        if kind == "hard":
            return Fraction(8 if total in (4, 10) else 10) if one == other else LOST
        if (total == 7) != _wins_on_seven(bet):
            return LOST
        won, fee = 1 + self._pays(bet), self._fee(bet)
        return won / (1 + fee) if self._house.up_front else won - fee

    def _one_roll_back(self, bet: Standing, total: int) -> Fraction:
        alone = 31 if total in (2, 12) else 16 if total in (3, 11) else 0
        if bet.kind == "field" and total == 12:
            return values.pays(self._house.field_12)
        if bet.kind == "field":
            return Fraction(3) if total == 2 else LOST if 5 <= total <= 8 else WON
        if bet.kind == "total":
            return Fraction(alone * (total == bet.number))
        if bet.kind == "horn":
            return Fraction(alone, 4)
        return Fraction(5 * (total == 7) if bet.kind == "any_seven" else 8 * (total in (2, 3, 12)))

    def end_round(self, outcome: str) -> None:
        total = sum(map(int, outcome.split("-")))
        if not self._point and total in BOX_NUMBERS:
            self._point = total
        elif total in (7, self._point):
            self._point = 0


def _wins_on_seven(bet: Standing) -> bool:
    return bet.kind.startswith(("lay", "dont"))


@cache
def _dont_worth(point: int) -> float:
    """What each unit of a don't bet gets back on average. The point is 0 until it has one."""
    if point:
        return 2 * WAYS[7] / (WAYS[7] + WAYS[point])
    at_once = 2 * (WAYS[2] + WAYS[3]) + WAYS[12]
    return (at_once + sum(WAYS[number] * _dont_worth(number) for number in BOX_NUMBERS)) / 36


def _line_back(bet: Standing, total: int) -> Fraction | None:
    is_dont = bet.kind.startswith("dont")
    if bet.point:
        if total not in (7, bet.point):
            return None
        return WON if (total == 7) == is_dont else LOST
    if total in BOX_NUMBERS:
        bet.point = total
        return None
    if is_dont and total == 12:
        return PUSHED
    return WON if (total in (7, 11)) != is_dont else LOST
