"""The only source of randomness for a game's rule, and the version that really draws."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Set
from fractions import Fraction
from functools import lru_cache
from operator import is_
from typing import Any, Generic, TypeVar, cast

from casino.core.errors import ScenarioError
from casino.core.streams import Stream, below, word_limits
from casino.games.cards.deck import RANK_INDICES
from casino.reading import limits, values

Item = TypeVar("Item", bound=Hashable)
Made = TypeVar("Made")
Score = Callable[[Any], int]
DECK = dict.fromkeys(RANK_INDICES, 4)
REMEMBERED = 8  # item lists


class Bag(ABC, Generic[Item]):
    """Cards, balls or dice faces to draw from."""

    @abstractmethod
    def draw(self) -> Item:
        """Draw one item."""

    @abstractmethod
    def take(self, count: int) -> tuple[Item, ...]:
        """Draw several items at once, and return them in the order in which the bag lists them."""

    @abstractmethod
    def total(self, count: int, score: Score = int) -> int:
        """Draw several items, and sum their scores. Without `replace`, this uses the bag up."""


class Chance(ABC):
    """The source from which a rule makes its draws."""

    @abstractmethod
    def pick(self, items: Iterable[Item]) -> Item:
        """Return one of the items: equally likely from a list, or by weight from a mapping."""

    @abstractmethod
    def bag(self, items: Iterable[Item], replace: bool = False) -> Bag[Item]:
        """Return a full bag, made from a list or a mapping of item to copies."""

    def roll(self, sides: int = 6) -> int:
        """Roll a fair die, whose sides are numbered from 1."""
        return self.pick(range(1, sides + 1))

    # A rank is a number or a letter, and a union would make every rule narrow it.
    def deck(self, decks: int = 1, replace: bool = False) -> Bag[Any]:
        """Return a bag of the ranks "A", 2 to 10, "J", "Q" and "K", four of each to a deck."""
        return self.bag(DECK if decks == 1 else dict.fromkeys(RANK_INDICES, 4 * decks), replace)


def weights_of(items: Iterable[Item]) -> dict[Item, int | Fraction]:
    """Return the exact weight of each item that can be drawn."""
    if not isinstance(items, Mapping):
        # A set's order changes with the hash seed, and the draws would change with it.
        items = Counter(sorted(items, key=repr) if isinstance(items, Set) else items)
    weights = {
        item: weight if type(weight) is int else _exact(weight) for item, weight in items.items()
    }
    if any(weight < 0 for weight in weights.values()) or not any(weights.values()):
        raise ScenarioError("a draw needs at least one item, and weights that are not negative")
    return {item: weight for item, weight in weights.items() if weight}


def copies_of(items: Iterable[Item]) -> dict[Item, int]:
    copies = weights_of(items)
    if any(count != int(count) for count in copies.values()):
        raise ScenarioError("a bag holds whole numbers of copies")
    if sum(copies.values()) > limits.BAG_ITEMS:
        raise ScenarioError(f"the bag is too large: the limit is {limits.BAG_ITEMS:,} items")
    return {item: int(count) for item, count in copies.items()}


def _exact(weight: object) -> Fraction:
    return weight if isinstance(weight, Fraction) else values.ratio(str(weight))


class Prepared(Generic[Made]):
    """Remembers what was made of recent item lists, since a rule names the same ones each round.

    Being equal does not make two lists the same: 1 equals True, and dicts are equal in any order.
    """

    def __init__(self, prepare: Callable[[Iterable[Hashable]], Made]) -> None:
        self._prepare = prepare
        self._of_range = lru_cache(REMEMBERED)(prepare)
        self._of_deck = prepare(DECK)
        self._recent: list[tuple[type, list[object], Made]] = []
        self._by_spelling: dict[tuple[type, str], tuple[list[object], Made]] = {}

    def __call__(self, items: Iterable[Hashable]) -> Made:
        if items is DECK:
            return self._of_deck
        if type(items) is range:
            return self._of_range(items)
        kind = type(items)
        if kind not in (dict, list, tuple) and isinstance(items, Iterator):
            return self(list(items))
        is_weighted = kind is dict or (kind is not list and isinstance(items, Mapping))
        parts = [*items, *cast(Mapping, items).values()] if is_weighted else [*items]
        for seen_kind, seen, made in self._recent:
            if seen_kind is kind and len(seen) == len(parts) and all(map(is_, seen, parts)):
                return made
        # Items that are built anew each round are told apart by how they are written.
        spelling = kind, repr(parts)
        if (known := self._by_spelling.get(spelling)) and known[0] == parts:
            return known[1]
        made = self._prepare(items)
        if len(self._by_spelling) == REMEMBERED:
            self._by_spelling.clear()
        self._by_spelling[spelling] = parts, made
        self._recent = [(kind, parts, made), *self._recent[: REMEMBERED - 1]]
        return made


class RealChance(Chance):
    """Draws from a random stream, and shuffles for real. It knows nothing of any pay table."""

    def __init__(self, stream: Stream) -> None:
        self._words = stream.words()
        self._wheels = Prepared(_wheel)
        self._packs = Prepared(_pack)

    def pick(self, items: Iterable[Item]) -> Item:
        faces, wheel_limits = self._wheels(items)
        return faces[bisect_left(wheel_limits, next(self._words))]

    def bag(self, items: Iterable[Item], replace: bool = False) -> Bag[Item]:
        faces, pack = self._packs(items)
        return _ShuffledBag(faces, pack, replace, self._words)


def _wheel(items: Iterable[Hashable]) -> tuple[list[Any], list[int]]:
    weights = weights_of(items)
    return list(weights), word_limits(list(weights.values())).tolist()


def _pack(items: Iterable[Hashable]) -> tuple[list[Any], list[int]]:
    copies = copies_of(items)
    return list(copies), [at for at, count in enumerate(copies.values()) for _ in range(count)]


class _ShuffledBag(Bag[Item]):
    def __init__(
        self, faces: list[Item], pack: list[int], replace: bool, words: Iterator[int]
    ) -> None:
        self._faces, self._replace, self._words = faces, replace, words
        self._pack = pack if replace else pack.copy()

    def _deal(self) -> int:
        """Make one step of a Fisher-Yates shuffle, and return the position of the item drawn."""
        pack = self._pack
        at = below(next(self._words), len(pack))
        if self._replace:
            return pack[at]
        pack[at], pack[-1] = pack[-1], pack[at]
        return pack.pop()

    def draw(self) -> Item:
        return self._faces[self._deal()]

    def take(self, count: int) -> tuple[Item, ...]:
        return tuple(self._faces[at] for at in sorted([self._deal() for _ in range(count)]))

    def total(self, count: int, score: Score = int) -> int:
        return sum(score(self._faces[self._deal()]) for _ in range(count))
