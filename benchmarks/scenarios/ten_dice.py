"""Ten dice, rolled one at a time, fall in too many ways to count."""

import casino


def rule(chance):
    return sum(chance.roll() for _ in range(10)) > 35


game = casino.Game("ten_dice", rule, {"high": {True: "1 to 1"}})
