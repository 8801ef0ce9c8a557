"""En prison roulette, in which a zero holds an even-money bet for one more spin."""

from collections.abc import Collection, Mapping
from fractions import Fraction
from functools import partial

from casino.games.counting.pay_table import LOSE, PUSH, PayTable
from casino.games.lasting.game import BetRule, LastingGame, Stays, Verdict
from casino.games.lasting.referee import PrisonReferee
from casino.games.rounds import Terms

IN_PRISON = 1  # the stage of an even-money bet after a zero


class EnPrison(LastingGame):
    """A wheel whose `even_money` bets, each given with the numbers that it covers, can be held."""

    def __init__(self, wheel: PayTable, even_money: Mapping[str, Collection[int]]) -> None:
        rules: dict[str, BetRule | None] = dict.fromkeys(wheel.named)
        for name, covers in even_money.items():
            bet = wheel.named[name]
            judge = partial(en_prison, covers, Fraction(max(bet.returns), bet.denominator))
            rules[name] = BetRule(judge, Terms(is_contract=True), stages=2)
        super().__init__(wheel, rules)

    def referee(self) -> PrisonReferee:
        return PrisonReferee(self.pay_table)


def en_prison(covers: Collection[int], back: Fraction, stage: int, pocket: str) -> Verdict:
    if int(pocket) in covers:
        return PUSH if stage == IN_PRISON else back
    return Stays(IN_PRISON) if int(pocket) == 0 and stage != IN_PRISON else LOSE
