"""Sic bo: three dice, with the Atlantic City pays."""

from collections.abc import Callable
from itertools import combinations, combinations_with_replacement

from casino.games.counting.chance import Chance
from casino.games.counting.pay_table import Pays, tabulate
from casino.games.family import Kind, Style

Dice = tuple[int, ...]
FACES = range(1, 7)
TOTAL_PAYS = {4: 60, 5: 30, 6: 17, 7: 12, 8: 8, 9: 6, 10: 6}  # and the same for 21 less each


def rule(chance: Chance) -> Dice:
    return chance.bag(FACES, replace=True).take(3)


def bets() -> dict[str, Pays]:
    throws = list(combinations_with_replacement(FACES, 3))
    mixed = [dice for dice in throws if len(set(dice)) > 1]

    def paying(net: int, winners: list[Dice]) -> dict[Dice, str]:
        return dict.fromkeys(winners, f"{net} to 1")

    def even_money(wins: Callable[[int], bool]) -> Pays:
        return paying(1, [dice for dice in mixed if wins(sum(dice))])  # a triple beats these

    table = {
        "small": even_money(lambda total: total <= 10),
        "big": even_money(lambda total: total >= 11),
        "odd": even_money(lambda total: total % 2 == 1),
        "even": even_money(lambda total: total % 2 == 0),
        "any_triple": paying(30, [(face,) * 3 for face in FACES]),
    }
    for total in range(4, 18):
        net = TOTAL_PAYS[min(total, 21 - total)]
        table[f"total:{total}"] = paying(net, [dice for dice in throws if sum(dice) == total])
    for face in FACES:
        table[f"single:{face}"] = {
            dice: f"{dice.count(face)} to 1" for dice in throws if face in dice
        }
        table[f"double:{face}"] = paying(10, [dice for dice in throws if dice.count(face) >= 2])
        table[f"triple:{face}"] = paying(180, [(face,) * 3])
    for a, b in combinations(FACES, 2):
        table[f"combination:{a}-{b}"] = paying(5, [dice for dice in throws if {a, b} <= set(dice)])
    return table


KIND = Kind(lambda name, _: tabulate(name, rule, bets(), Style(seats=8)))
