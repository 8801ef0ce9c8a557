"""The Big Six wheel: 54 stops, and a bet on each symbol."""

from casino.games.counting.pay_table import tabulate
from casino.games.family import Kind, Style

STOPS = {"one": 24, "two": 15, "five": 7, "ten": 4, "twenty": 2, "joker": 1, "logo": 1}
NET_PAYS = {"one": 1, "two": 2, "five": 5, "ten": 10, "twenty": 20, "joker": 40, "logo": 40}

BETS = {symbol: {symbol: f"{net} to 1"} for symbol, net in NET_PAYS.items()}
KIND = Kind(lambda name, _: tabulate(name, lambda chance: chance.pick(STOPS), BETS, Style()))
