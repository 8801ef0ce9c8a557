"""What a `draws` game draws from, and the words that pick out some of its items."""

import re
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import lcm
from operator import eq, ne

from casino.core.errors import quote, suggest
from casino.core.names import fold
from casino.games.cards import words
from casino.games.counting.chance import DECK
from casino.games.pay_tables.own.comparisons import comparison, number_test
from casino.reading import limits, values
from casino.reading.tree import Node

WHOLE = re.compile(r"-?\d{1,9}", re.ASCII)
RANGE = re.compile(rf"({WHOLE.pattern}) ?\.\. ?({WHOLE.pattern})", re.ASCII)
NAMED = {
    "deck": {str(rank): copies for rank, copies in DECK.items()},
    "die": dict.fromkeys("123456", 1),
    "coin": {"heads": 1, "tails": 1},
    "cards": dict.fromkeys(words.PACK, 1),
}
copy_count = values.whole(1, limits.BAG_ITEMS)
ALWAYS_REPLACED = ("coin", "spinner")


@dataclass(frozen=True, eq=False)
class Source:
    """One bag. Each draw that names a bag has a fresh one."""

    kind: str  # one of `NAMED`, `spinner` or `bag`
    copies: dict[str, int]

    @property
    def is_replaced(self) -> bool:
        """Return whether what is drawn goes back, where the game does not say."""
        return self.kind in ("die", *ALWAYS_REPLACED)

    def face(self, item: str) -> str:
        """Return what counts as a number, or as alike, in an item. For a card that is its rank."""
        return words.index_of(item) if self.kind == "cards" else item

    def label(self, items: list[str]) -> str:
        if self.kind == "cards" and (description := words.described(items)):
            return description
        if self.kind == "cards" and len(rest := [c for c in self.copies if c not in items]) == 1:
            return f"not {rest[0]}"
        return "/".join(items) if len(items) <= 6 else f"{items[0]}/{items[1]}/.../{items[-1]}"

    def items(self, node: Node) -> frozenset[str]:
        """Return the items that a list of names, ranges and words stands for."""
        known, written = {fold(item): item for item in self.copies}, expand(node)
        phrases = [text for text in written if fold(text) not in known]
        items = frozenset(known[fold(text)] for text in written if fold(text) in known)
        items = items.union(*(self._meant(phrase, node) for phrase in phrases))
        # A list that names any item which is no number has said which of those count.
        if items <= self._numbers.keys():
            for phrase in phrases:
                self._refuse_open_question(phrase, node)
        return items

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {i: int(self.face(i)) for i in self.copies if WHOLE.fullmatch(self.face(i))}

    def faces_that_fit(self, word: str) -> list[str] | None:
        """Return the numbers that a word such as `even` picks out, or None for another word."""
        test = number_test(word)
        if not test or not self._numbers or fold(word) in map(fold, self.copies):
            return None
        return list(dict.fromkeys(self.face(i) for i, n in self._numbers.items() if test(n)))

    def as_numbers(self, node: Node) -> Node:
        """Return a list of items in which each comparison is replaced by the numbers that fit."""
        texts: list[str] = []
        for item in node.items:
            faces = self.faces_that_fit(item.text)
            texts += [item.text] if faces is None else faces
        return Node([Node(text, node.where) for text in texts], node.where)

    def _refuse_open_question(self, word: str, node: Node) -> None:
        """Raise if the word leaves open whether a king is `>= 10`, or a joker `not 7`."""
        fitting, (compare, _) = self.faces_that_fit(word), comparison(word)
        if fitting is None or compare is eq:
            return
        rest = list(dict.fromkeys(self.face(i) for i in self.copies if i not in self._numbers))
        if compare is not ne:
            rest = [face for face in rest if fold(face) in words.RANK_WORDS]
        if rest:
            numbers = fitting if len(fitting) <= 13 else [*fitting[:3], "..."]
            raise node.error(
                f"{quote(word)} does not say whether {', '.join(rest[:13])} count. List all that "
                f"do: [{', '.join(numbers)}] for the numbers alone, or "
                f"[{', '.join([*numbers, *rest[:13]])}] with the others"
            )

    def _meant(self, word: str, node: Node) -> list[str]:
        if self.kind == "cards" and (named := words.cards_meant(word)):
            return named
        if self._numbers and (test := number_test(word)):
            return [item for item, number in self._numbers.items() if test(number)]
        card_words = [*words.SUIT_WORDS, *words.RANK_WORDS]
        hint = suggest(word, card_words if self.kind == "cards" else self.copies)
        if self.kind == "deck" and words.cards_meant(word):
            hint = "for suits and names of cards, use 'bag: cards'"
        raise node.error(f"{quote(word)} is not in the bag, so it can never happen; {hint}")


def expand(node: Node) -> list[str]:
    """Return the values of a list, with ranges such as 2..5 written out."""
    written: list[str] = []
    for item in node.items:
        if match := RANGE.fullmatch(item.text):
            span = range(int(match[1]), int(match[2]) + 1)
            if not 0 < len(span) <= limits.BAG_ITEMS - len(written):
                raise item.error(f"a range runs upward, to a limit of {limits.BAG_ITEMS:,} values")
            written += map(str, span)
        elif ".." in item.text or re.fullmatch(r"\d+ ?- ?\d+", item.text):
            raise item.error(f"{quote(item.text)} is not a range of whole numbers, such as 2..10")
        else:
            written.append(item.read(values.name))
    return written


def read_bag(node: Node) -> Source:
    if node.is_mapping:
        return _read_weights(node)
    if node.is_text and ".." not in node.text:
        noun = "bag (a name, a range such as 1..80, a list, item: copies, or item: share)"
        kind = node.one_of({name: name for name in NAMED}, noun)
        return Source(kind, NAMED[kind])
    spellings: dict[str, str] = {}
    return Source("bag", Counter(spellings.setdefault(fold(item), item) for item in expand(node)))


def _read_weights(node: Node) -> Source:
    texts = [entry.text for entry in node.entries.values()]
    is_spinner = any(re.search(r"%|/| in |^0?\.\d*[1-9]", text) for text in texts)
    weights: dict[str, Fraction | int] = {}
    for entry in node.entries.values():
        for item in expand(Node(entry.key, entry.where)):
            if item in weights or len(weights) > limits.BAG_ITEMS:
                raise entry.error(f"{quote(item)} is listed twice, or is past the bag's limit")
            weights[item] = entry.read(_share) if is_spinner else entry.read(copy_count)
    if not weights:
        raise node.error("the bag is empty")
    if is_spinner and (total := sum(weights.values())) != 1:
        raise node.error(
            f"a spinner's shares must add up to 100%, and these come to {float(total) * 100:.8g}%; "
            "a third can be written 1/3"
        )
    if (parts := lcm(*(each.denominator for each in weights.values()))) > limits.BAG_ITEMS:
        raise node.error(f"the shares are too fine: the limit is 1 part in {limits.BAG_ITEMS:,}")
    copies = {item: int(weight * parts) for item, weight in weights.items()}
    return Source("spinner" if is_spinner else "bag", copies)


def _share(text: str) -> Fraction:
    if not (share := values.probability(text)):
        raise ValueError("a share must be above zero; leave the item out instead")
    return share
