"""Casino War and Red Dog, written as a user would write them."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial

from casino.games.cards.deck import MOST_DECKS
from casino.games.counting.branches import count_rule
from casino.games.counting.chance import Chance
from casino.games.counting.decider import Decider
from casino.games.family import Kind, Playable
from casino.games.solved.building import counted_game
from casino.games.solved.written import written_rule
from casino.reading import values
from casino.reading.section import Key, Section

RANKS = (2, 3, 4, 5, 6, 7, 8, 9, 10, "J", "Q", "K", "A")
RED_DOG_PAYS = {1: 5, 2: 4, 3: 2}  # by the ranks between the two cards; otherwise even money


def casino_war(chance: Chance, player: Decider, decks: int) -> int | Fraction:
    shoe = chance.deck(decks)

    def lead() -> int:
        return RANKS.index(shoe.draw()) - RANKS.index(shoe.draw(shared=True))

    if first := lead():
        return 1 if first > 0 else -1
    player.side_bet("tie", "10 to 1")
    if player.choose("war", "surrender") == "surrender":
        return Fraction(-1, 2)
    player.raise_by(1)
    return 1 if lead() >= 0 else -2


def red_dog(chance: Chance, player: Decider, decks: int) -> int:
    shoe = chance.bag(dict.fromkeys(RANKS, 4 * decks))
    low, high = map(RANKS.index, shoe.take(2, shared=True))
    if low == high:
        return 11 if shoe.draw(shared=True) == RANKS[low] else 0
    if not (spread := high - low - 1):
        return 0
    chance.state(spread=spread)
    bets = 2 if player.choose("call", "raise") == "raise" else 1
    player.raise_by(bets - 1)
    wins = low < RANKS.index(shoe.draw(shared=True)) < high
    return bets * RED_DOG_PAYS.get(spread, 1) if wins else -bets


def _kind(rule: Callable[..., int | Fraction], decks: int, pace_ms: int) -> Kind:
    def build(name: str, section: Section) -> Playable:
        given = section.parse("decks", values.whole(1, MOST_DECKS))
        written = written_rule(name, partial(rule, decks=given))
        game = counted_game(written, count_rule(written.play_round), written)
        game.style = replace(game.style, seats=7, pace_ms=pace_ms)
        return game

    return Kind(build, {"decks": Key("The number of decks in the shoe", default=str(decks))})


CASINO_WAR = _kind(casino_war, decks=6, pace_ms=45_000)
RED_DOG = _kind(red_dog, decks=1, pace_ms=45_000)
