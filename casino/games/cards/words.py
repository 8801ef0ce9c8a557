"""Cards as a game's author writes them, such as `10H`, `red ace` or `queen of hearts`."""

import re
from collections.abc import Collection

from casino.core.names import fold
from casino.games.cards.deck import RANK_INDICES, SUIT_LETTERS, SUIT_NAMES, card_named

INDICES = [str(index) for index in RANK_INDICES]
# Each card by its name. A bag lists them in this order, so seeded draws depend on it.
PACK = {rank + suit: card_named(rank + suit) for rank in INDICES for suit in SUIT_LETTERS}
RANK_WORDS = {
    **{fold(rank): [rank] for rank in INDICES},
    **{"ace": ["A"], "jack": ["J"], "queen": ["Q"], "king": ["K"], "face": ["J", "Q", "K"]},
}
SUIT_WORDS = {**dict(zip(SUIT_NAMES, SUIT_LETTERS, strict=True)), "red": "HD", "black": "SC"}


def index_of(name: str) -> str:
    return name[:-1]


def cards_meant(text: str) -> list[str]:
    """Return the names of the cards that some words stand for, or none if a word is unknown."""
    ranks, suits = None, None
    for word in re.sub(r"[ _](of|cards?)\b", "", fold(text)).split():
        forms = {word, word + "s", word.removesuffix("s")}
        if not ranks and (found := forms & RANK_WORDS.keys()):
            ranks = RANK_WORDS[found.pop()]
        elif not suits and (found := forms & SUIT_WORDS.keys()):
            suits = SUIT_WORDS[found.pop()]
        else:
            return []
    return [rank + suit for rank in ranks or INDICES for suit in suits or SUIT_LETTERS]


def described(names: Collection[str]) -> str:
    """Return words such as `hearts` or `J/Q/K of clubs` for just these cards, or else ""."""
    ranks = [rank for rank in INDICES if rank in map(index_of, names)]
    letters = "".join(suit for suit in SUIT_LETTERS if any(name[-1] == suit for name in names))
    if len(names) < max(2, len(ranks) * len(letters)) or not set(names) <= set(PACK):
        return ""
    if letters == SUIT_LETTERS:
        return "any card" if ranks == INDICES else "/".join(ranks)
    suits = next((word for word, own in SUIT_WORDS.items() if own == letters), "")
    suits = suits or "/".join(word for word in SUIT_NAMES if SUIT_WORDS[word] in letters)
    return suits if ranks == INDICES else f"{'/'.join(ranks)} of {suits}"
