"""The referees of craps and of en prison, which state the rules a second time."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache

from casino.games.family import Playable
from casino.games.referee import LayoutReferee, StandingBet
from casino.reading import values

LOST, PUSHED, WON = Fraction(0), Fraction(1), Fraction(2)
WAYS = {total: 6 - abs(total - 7) for total in range(2, 13)}  # to roll it with two dice
BOX_NUMBERS = (4, 5, 6, 8, 9, 10)
PLACE_PAYS = {3: Fraction(9, 5), 4: Fraction(7, 5), 5: Fraction(7, 6)}  # by the number's ways
HORN_BACK = {2: 31, 3: 16, 11: 16, 12: 31}  # for 1, on a bet on that total alone
FIVE_PERCENT = Fraction(1, 20)
EVEN_MONEY = ("red", "black", "odd", "even", "low", "high")
ALREADY_DOWN = "the player has this bet on the layout already"
ABOVE_MAXIMUM = "the stake is above the table's maximum"


class PrisonReferee(LayoutReferee):
    """A bet's point is 1 while it is in prison."""

    def __init__(self, wheel: Playable) -> None:
        self._wheel, self._bets = wheel, {bet.name: bet for bet in wheel.bets}

    def refusal(self, bet: StandingBet, down: list[StandingBet], max_bet: int) -> str:
        if any(each.name == bet.name for each in down):
            return ALREADY_DOWN
        return ABOVE_MAXIMUM if bet.stake > max_bet else ""

    def may_come_down(self, bet: StandingBet) -> bool:
        return False

    def back(self, bet: StandingBet, outcome: str) -> Fraction | None:
        usual, result = self._bets[bet.name], self._wheel.result_of(outcome)
        assert result is not None
        back = Fraction(usual.returns[result], usual.denominator)
        if bet.point:
            return PUSHED if back else LOST
        if bet.name in EVEN_MONEY and outcome in ("0", "00", "000"):
            bet.point = 1
            return None
        return back


class CrapsReferee(LayoutReferee):
    def __init__(self, odds: Mapping[int, Fraction], field_12: str, up_front: bool) -> None:
        self._most_odds, self._field_12, self._is_fee_up_front = odds, field_12, up_front
        self._point = 0

    def refusal(self, bet: StandingBet, down: list[StandingBet], max_bet: int) -> str:
        kind = _kind(bet)
        if any((each.name, each.point) == (bet.name, 0) for each in down):
            return ALREADY_DOWN
        if kind in ("pass", "dont_pass") and self._point:
            return f"it is not a come-out: the point is {self._point}"
        if kind in ("come", "dont_come") and not self._point:
            return "a come bet needs a point, and there is none"
        if kind.endswith("_odds"):
            return self._refusal_of_odds(bet, down)
        most = max_bet * (1 + _fee(bet)) if self._is_fee_up_front else max_bet
        return ABOVE_MAXIMUM if bet.stake > most else ""

    def _refusal_of_odds(self, odds: StandingBet, down: list[StandingBet]) -> str:
        name, point = _kind(odds).removesuffix("_odds"), _number(odds)
        line = next((each for each in down if (each.name, each.point) == (name, point)), None)
        if not line:
            return f"odds need a line bet with a point of {point}"
        counted = odds.stake * _pays(odds) if _wins_on_seven(odds) else odds.stake
        if counted > line.stake * self._most_odds[point]:
            return "the odds are above the table's limit"
        return ""

    def may_come_down(self, bet: StandingBet) -> bool:
        return bet.name not in ("pass", "come")

    def worth_gained(self, bet: StandingBet) -> float:
        return _dont_worth(bet.point) - _dont_worth(0)

    def back(self, bet: StandingBet, outcome: str) -> Fraction | None:
        one, other = map(int, outcome.split("-"))
        total, kind = one + other, _kind(bet)
        if kind in ("pass", "come", "dont_pass", "dont_come"):
            return _line_back(bet, total)
        if kind in ("field", "any_seven", "any_craps", "horn", "total"):
            return self._one_roll_back(bet, total)
        if total not in (7, _number(bet)):
            return None
        if not self._point and kind in ("place", "buy", "hard", "come_odds"):
            return PUSHED if kind == "come_odds" else None
        if kind == "hard":
            return Fraction(8 if total in (4, 10) else 10) if one == other else LOST
        if (total == 7) != _wins_on_seven(bet):
            return LOST
        won, fee = 1 + _pays(bet), _fee(bet)
        return won / (1 + fee) if self._is_fee_up_front else won - fee

    def _one_roll_back(self, bet: StandingBet, total: int) -> Fraction:
        match _kind(bet), total:
            case "field", 12:
                return values.pays(self._field_12)
            case "field", 2:
                return Fraction(3)
            case "field", 3 | 4 | 9 | 10 | 11:
                return WON
            case "total", _ if total == _number(bet):
                return Fraction(HORN_BACK[total])
            case "horn", 2 | 3 | 11 | 12:
                return Fraction(HORN_BACK[total], 4)
            case "any_seven", 7:
                return Fraction(5)
            case "any_craps", 2 | 3 | 12:
                return Fraction(8)
        return LOST

    def end_round(self, outcome: str) -> None:
        total = sum(map(int, outcome.split("-")))
        if not self._point and total in BOX_NUMBERS:
            self._point = total
        elif total in (7, self._point):
            self._point = 0


def _kind(bet: StandingBet) -> str:
    return bet.name.partition(":")[0]


def _number(bet: StandingBet) -> int:
    return int(bet.name.partition(":")[2])


def _wins_on_seven(bet: StandingBet) -> bool:
    return bet.name.startswith(("lay", "dont"))


def _pays(bet: StandingBet) -> Fraction:
    """Return what a bet on a number pays to 1, before any commission."""
    ways = WAYS[_number(bet)]
    if _kind(bet) == "place":
        return PLACE_PAYS[ways]
    return Fraction(ways, 6) if _wins_on_seven(bet) else Fraction(6, ways)


def _fee(bet: StandingBet) -> Fraction:
    if _kind(bet) == "lay":
        return FIVE_PERCENT * _pays(bet)
    return FIVE_PERCENT if _kind(bet) == "buy" else Fraction(0)


@cache
def _dont_worth(point: int) -> float:
    """Return what each unit of a don't bet gets back on average. Its point is 0 at first."""
    if point:
        return 2 * WAYS[7] / (WAYS[7] + WAYS[point])
    at_once = 2 * (WAYS[2] + WAYS[3]) + WAYS[12]
    return (at_once + sum(WAYS[number] * _dont_worth(number) for number in BOX_NUMBERS)) / 36


def _line_back(bet: StandingBet, total: int) -> Fraction | None:
    is_dont = _wins_on_seven(bet)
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
