"""Small games with decisions, loops and memory, for the tests of this folder."""

from fractions import Fraction

import casino

CARDS = (1, 1, 2, 3, 3, 4, 5)


def high_card(chance, player):
    """The player sees their own card and one of the dealer's, and may raise twice."""
    bag = chance.bag(CARDS)
    own, shown = bag.draw(), bag.draw(shared=True)
    if not (more := player.choose(0, 1, 2)):
        return -1 if own < 3 else 0
    player.raise_by(more)
    own += bag.draw()
    if player.choose("stand", "press") == "press":
        player.raise_by(1)
        more += 1
    return 1 + more if own > shown + bag.draw(shared=True) else -1 - more


def hold_and_spin(cells=15, count=6):
    def rule(chance):
        coins, respins = count, 3
        while respins and coins < cells:
            chance.state(coins, respins)
            new = chance.bag({0: 19, 1: 1}, replace=True).total(cells - coins)
            coins += new
            respins = 3 if new else respins - 1
        prizes = chance.bag({1: 10, 2: 5, 5: 3, 10: 1, 50: 1}, replace=True).total(coins)
        return prizes + (1000 if coins == cells else 0)

    return casino.Game("hold", rule, {"play": lambda won: f"{won} for 1"}, shared=False)


def piggy_bank(shared=False):
    def rule(chance):
        roll = chance.roll(10)
        if roll == 1:
            chance.memory = (chance.memory + 1) % 5
            return 20 if chance.memory == 0 else 0
        return 5 if roll == 10 else 0

    bets = {"spin": lambda won: f"{won} for 1"}
    return casino.Game("piggy", rule, bets, shared=shared, memory=0)


def pass_line(chance, player):
    """Craps on the table's dice, with a choice of taking single odds."""
    dice = chance.bag(range(1, 7), replace=True)
    point = sum(dice.take(2, shared=True))
    if point in (2, 3, 7, 11, 12):
        return 1 if point in (7, 11) else -1
    chance.state(point=point)
    player.raise_by(odds := player.choose(1, 0))
    while True:
        chance.state(point, odds)
        roll = sum(dice.take(2, shared=True))
        if roll == point:
            return 1 + odds * Fraction(6, 6 - abs(7 - point))
        if roll == 7:
            return -1 - odds


def saver(chance, player):
    """Each round pays half the stake back, or puts a token by. Two tokens pay three stakes."""
    if player.choose("cash", "save") == "cash":
        return -1 / 2
    chance.memory += chance.roll(2) - 1
    if chance.memory < 2:
        return -1
    chance.memory = 0
    return 2
