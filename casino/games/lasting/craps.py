"""Craps. A round is one roll of the table's two dice.

The table's phase and a line bet's stage are both a position in `POINTS`, where 0 is the come-out.
"""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from casino.core.errors import quote
from casino.core.names import fold
from casino.games.counting.chance import Chance
from casino.games.counting.pay_table import LOSE, PUSH, Pays, PayTable, read_pays, tabulate
from casino.games.family import Kind, Style
from casino.games.lasting.game import BetRule, LastingGame, Stays, Verdict
from casino.games.lasting.referee import CrapsReferee
from casino.games.rounds import Terms
from casino.reading import values
from casino.reading.section import Key, Section

COME_OUT = 0
NUMBERS = (4, 5, 6, 8, 9, 10)
POINTS = (None, *NUMBERS)
ON_COME_OUT, WITH_POINT = 1 << COME_OUT, ~(1 << COME_OUT)  # for `Terms.phases`
EVEN_MONEY = Fraction(2)
COMMISSION = Fraction(5, 100)
MOST_ODDS = 1000


def _mirrored(
    on_4: Fraction | int, on_5: Fraction | int, on_6: Fraction | int
) -> dict[int, Fraction]:
    """Return a value for each point. Ten is as likely as four, nine as five, and eight as six."""
    return dict(zip(NUMBERS, map(Fraction, (on_4, on_5, on_6, on_6, on_5, on_4)), strict=True))


# What a win pays, to 1.
TRUE_ODDS = _mirrored(2, Fraction(3, 2), Fraction(6, 5))
PLACE_PAYS = _mirrored(Fraction(9, 5), Fraction(7, 5), Fraction(7, 6))
HARD_PAYS = {4: 7, 6: 9, 8: 9, 10: 7}
TOTAL_PAYS = {2: 30, 3: 15, 11: 15, 12: 30}


class CrapsHouseRules(NamedTuple):
    odds: Mapping[int, Fraction]  # by point: the most, in line bets
    field_12: str
    up_front: bool  # the commission on buy and lay bets


class Craps(LastingGame):
    def __init__(self, name: str, stated: CrapsHouseRules) -> None:
        table, self.stated = _one_roll_bets(name, stated), stated
        rules = dict[str, BetRule | None]([*_line_bets(stated), *_number_bets(stated)])
        rules |= dict.fromkeys(bet.name for bet in table.bets)
        super().__init__(table, rules, len(POINTS), next_point)

    def referee(self) -> CrapsReferee:
        return CrapsReferee(self.stated.odds, self.stated.field_12, self.stated.up_front)


def roll(chance: Chance) -> tuple[int, int]:
    return chance.roll(), chance.roll()


def total(dice: str) -> int:
    return sum(map(int, dice.split("-")))


def next_point(phase: int, dice: str) -> int:
    verdict = pass_line(phase, dice)
    return verdict.stage if isinstance(verdict, Stays) else COME_OUT


def pass_line(stage: int, dice: str) -> Verdict:
    """Judge a pass bet, or a come bet, which is the same with a come-out of its own."""
    rolled = total(dice)
    if stage == COME_OUT and rolled in NUMBERS:
        return Stays(POINTS.index(rolled))
    if stage == COME_OUT:
        return EVEN_MONEY if rolled in (7, 11) else LOSE
    if rolled == POINTS[stage]:
        return EVEN_MONEY
    return LOSE if rolled == 7 else Stays(stage)


def dont_pass(stage: int, dice: str) -> Verdict:
    if stage == COME_OUT and total(dice) == 12:
        return PUSH
    verdict = pass_line(stage, dice)
    return verdict if isinstance(verdict, Stays) else EVEN_MONEY - verdict


def race(wins_on: int, loses_on: int, back: Fraction) -> Callable[[int, str], Verdict]:
    """Return the judge of a bet that one total is rolled before another."""
    verdicts: dict[int, Verdict] = {wins_on: back, loses_on: LOSE}
    return lambda _, dice: verdicts.get(total(dice), Stays())


def hardway(number: int, _stage: int, dice: str) -> Verdict:
    if dice == f"{number // 2}-{number // 2}":
        return Fraction(1 + HARD_PAYS[number])
    return LOSE if total(dice) in (number, 7) else Stays()


def _line_bets(house: CrapsHouseRules) -> Iterator[tuple[str, BetRule]]:
    lines = {
        "pass": (pass_line, Terms(phases=ON_COME_OUT, is_contract=True)),
        "dont_pass": (dont_pass, Terms(phases=ON_COME_OUT)),
        "come": (pass_line, Terms(phases=WITH_POINT, is_contract=True, most_at_once=7)),
        "dont_come": (dont_pass, Terms(phases=WITH_POINT, most_at_once=7)),
    }
    for line, (rule, terms) in lines.items():
        yield line, BetRule(rule, terms, len(POINTS))
    for line in lines:
        for number, odds in TRUE_ODDS.items():
            most, judge = house.odds[number], race(number, 7, 1 + odds)
            if line.startswith("dont"):  # they may lay what wins the multiple
                most, judge = most * odds, race(7, number, 1 + 1 / odds)
            terms = Terms(limit_parts=most.numerator, limit_whole=most.denominator)
            off_in = (COME_OUT,) if line == "come" else ()
            backs = line, POINTS.index(number)
            yield f"{line}_odds:{number}", BetRule(judge, terms, off_in=off_in, backs=backs)


def _number_bets(house: CrapsHouseRules) -> Iterator[tuple[str, BetRule]]:
    off = (COME_OUT,)
    for number, pays in PLACE_PAYS.items():
        yield f"place:{number}", BetRule(race(number, 7, 1 + pays), off_in=off)
    for number, odds in TRUE_ODDS.items():
        back, terms = _less_commission(house, odds, COMMISSION)
        yield f"buy:{number}", BetRule(race(number, 7, back), terms, off_in=off)
    for number, odds in TRUE_ODDS.items():
        back, terms = _less_commission(house, 1 / odds, COMMISSION / odds)
        yield f"lay:{number}", BetRule(race(7, number, back), terms)
    for number in HARD_PAYS:
        yield f"hard:{number}", BetRule(partial(hardway, number), off_in=off)


def _less_commission(
    house: CrapsHouseRules, pays: Fraction, fee: Fraction
) -> tuple[Fraction, Terms]:
    """Return what a win hands back, and the bet's terms. A fee up front is part of the stake."""
    if not house.up_front:
        return 1 + pays - fee, Terms()
    return (1 + pays) / (1 + fee), Terms(fee_parts=fee.numerator, fee_whole=fee.denominator)


def _one_roll_bets(name: str, house: CrapsHouseRules) -> PayTable:
    def on_totals(pays: Mapping[int, str]) -> Pays:
        return lambda dice: pays.get(sum(dice))

    field = dict.fromkeys((3, 4, 9, 10, 11), "1 to 1") | {2: "2 to 1", 12: house.field_12}
    bets = {
        "field": field,
        "any_seven": {7: "4 to 1"},
        "any_craps": dict.fromkeys((2, 3, 12), "7 to 1"),
        "horn": {rolled: f"{pays + 1} for 4" for rolled, pays in TOTAL_PAYS.items()},
        **{f"total:{rolled}": {rolled: f"{pays} to 1"} for rolled, pays in TOTAL_PAYS.items()},
    }
    style = Style(seats=12, pace_ms=36_000, outcome_noun="roll")
    return tabulate(name, roll, {bet: on_totals(pays) for bet, pays in bets.items()}, style)


def _read_odds(text: str) -> dict[int, Fraction]:
    plain = fold(text).replace("\u2013", "-").replace("x", "").replace(" ", "")
    if plain == "3-4-5":
        return _mirrored(3, 4, 5)
    multiple = values.decimal(plain, "3-4-5, or one multiple of the line bet such as 2")
    if multiple == 345:
        raise ValueError(f"{quote(text)} is ambiguous: write 3-4-5 for the usual odds")
    if multiple > MOST_ODDS or (multiple * 100).denominator != 1:
        raise ValueError(f"the multiple may be up to {MOST_ODDS:,}, with two decimals at most")
    return dict.fromkeys(NUMBERS, multiple)


def build(name: str, section: Section) -> Craps:
    times = {"on_win": False, "up_front": True}
    stated = CrapsHouseRules(
        odds=section.parse("odds", _read_odds),
        field_12=section.parse("field_12", read_pays),
        up_front=section.read("commission", lambda node: node.one_of(times, "commission")),
    )
    return Craps(name, stated)


KIND = Kind(
    build,
    {
        "odds": Key("The most odds, in line bets: 3-4-5, or one multiple", default="3-4-5"),
        "field_12": Key("What the field pays on 12", default="3 to 1"),
        "commission": Key("When buy and lay bets pay it: on_win or up_front", default="on_win"),
    },
)
