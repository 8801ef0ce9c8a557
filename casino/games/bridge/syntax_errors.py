"""Says what is wrong with a script that cannot be parsed, and how to mend it."""

import re
from collections.abc import Iterable

from lark import UnexpectedInput

from casino.core.errors import quote, suggest
from casino.games.bridge.scripts import COUNTS
from casino.games.cards.deck import SUIT_NAMES

WORDS = (
    *COUNTS,
    *SUIT_NAMES,
    *("cccc", "shape", "hascard", "and", "or", "not", "condition", "predeal", "action"),
)
# Words of `dealer` that have no counterpart here.
LACKING = r"altcount|pt\d|c13|tricks?|score|imps?|rnd|evalcontract"
USES = {
    "title": 'title "Weak twos"',
    "seed": "seed 5",
    "pointcount": "pointcount 6 4 2 1",
    "cccc": "cccc(north)",
    "quality": "quality(north, spades)",
}


def unknown_word(word: str, variables: Iterable[str]) -> str:
    if re.fullmatch(LACKING, word):
        return f"{quote(word)} is a word of dealer's that is not supported here"
    if word in USES:
        return f"'{word}' is written as in {USES[word]}"
    return f"unknown word {quote(word)}; {suggest(word, [*WORDS, *variables])}"


def unexpected(error: UnexpectedInput, text: str) -> str:
    token = getattr(error, "token", None)
    if token is not None and token.type == "$END":
        return "the text ends too soon; is a closing bracket missing?"
    found = re.match(r"\w+|/\*|\S", text[error.pos_in_stream :])
    word = found[0] if found else ""
    expected = getattr(error, "accepts", None) or getattr(error, "allowed", None) or set()
    if re.fullmatch(LACKING, word):
        return unknown_word(word, ())
    hints = {
        "SEAT": "a seat: north, east, south or west",
        "SUIT": "a suit: spades, hearts, diamonds or clubs",
        "CARD": "a card, with its rank first, as in AS or TC",
        "PATTERN": "a shape of four digits or x, as in 4432 or 5xxx",
        "HOLDING": "cards, with their suit first, as in SAQ542",
    }
    is_plain = len(expected) <= 2 or "PATTERN" in expected
    wanted = [hints[name] for name in hints if name in expected and is_plain]
    advice = {
        "=": "; to compare, write ==",
        "/*": "; the comment is never closed",
        ".": "; numbers are whole",
        "\u2265": "; write >=",
        "\u2264": "; write <=",
        **dict.fromkeys("<>", "; write each comparison in full, with its own left side"),
        **dict.fromkeys(["or", "and"], "; join shapes with +" if "PATTERN" in expected else ""),
        "&": "; write && or and",
        "|": "; write || or or",
    }.get(word, f"; expected {wanted[0]}" if wanted else "")
    if text.startswith(("=>", "=<"), error.pos_in_stream):
        advice = "; write >= or <="
    return f"{quote(word)} cannot stand here, at column {error.column}{advice}"
