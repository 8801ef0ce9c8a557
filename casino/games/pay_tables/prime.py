"""The prime game: each player draws a card, and a second one after a jack, queen or king."""

from functools import partial

from casino.games.counting.chance import Chance
from casino.games.counting.pay_table import tabulate
from casino.games.family import Kind, Style

PRIMES = (2, 3, 5, 7)


def rule(chance: Chance) -> tuple[int | str, ...]:
    deck = chance.deck(replace=True)
    first = deck.draw()
    return (first, deck.draw()) if first in ("J", "Q", "K") else (first,)


def pays(favourite: int, cards: tuple[int | str, ...]) -> str:
    if cards[1:] == (favourite,):
        return "5 to 1"
    return "1 to 1" if cards == ("A",) or cards[-1] in PRIMES else "lose"


BETS = {f"favourite:{prime}": partial(pays, prime) for prime in PRIMES}
KIND = Kind(
    lambda name, _: tabulate(name, rule, BETS, Style(shared=False, seats=5, pace_ms=20_000))
)
