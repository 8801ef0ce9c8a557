"""The only source of randomness for a game's rule, and the version that really draws."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Set
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from operator import is_
from typing import Any, Generic, NamedTuple, TypeVar, cast

from casino.core.errors import ScenarioError
from casino.core.streams import Stream, below, word_limits
from casino.games.cards.deck import RANK_INDICES
from casino.reading import limits, values

Item = TypeVar("Item", bound=Hashable)
Made = TypeVar("Made")
Score = Callable[[Any], int]
DECK = dict.fromkeys(RANK_INDICES, 4)
REMEMBERED = 8  # item lists
SideBets = tuple[tuple[str, Fraction], ...]  # each one that has been paid, with what it hands back


class TooManyBranches(ScenarioError):
    """The rule cannot be counted. It may still be sound, and can be played."""


class NoMemory(Enum):
    """Stands for the memory of a game that has none, since None can be remembered."""

    NO_MEMORY = 0
    __hash__ = object.__hash__  # an Enum's own is slow, and every branch's end hashes it


NO_MEMORY = NoMemory.NO_MEMORY


class Stakes(NamedTuple):
    """How a player's bets stand within a round."""

    staked: int = 1  # first bets
    side_bets: SideBets = ()


NO_RAISES = Stakes()


class Bag(ABC, Generic[Item]):
    """Cards, balls or dice faces to draw from."""

    @abstractmethod
    def draw(self, *, shared: bool = False) -> Item:
        """Draw one item. A `shared` one, such as the dealer's card, serves the whole table."""

    @abstractmethod
    def take(self, count: int, *, shared: bool = False) -> tuple[Item, ...]:
        """Draw several items at once, and return them in the order in which the bag lists them."""

    @abstractmethod
    def total(self, count: int, score: Score = int) -> int:
        """Draw several items, and sum their scores. Without `replace`, this uses the bag up."""


class Chance(ABC):
    """The source from which a rule makes its draws."""

    _memory: Any = NO_MEMORY
    _stakes = NO_RAISES  # which a `Decider` sets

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

    @abstractmethod
    def state(self, /, *values: Hashable, **named: Hashable) -> None:
        """Say that from here on, only these values and the bags in use matter.

        Equal states are counted once, so a rule may loop. A strategy chart shows any names.
        """

    @property
    def memory(self) -> Any:
        """The one value that the table keeps from round to round."""
        self._require_memory()
        return self._memory

    @memory.setter
    def memory(self, value: Hashable) -> None:
        self._require_memory()
        require_unchanging(value, "`memory`")
        self._memory = value

    def _require_memory(self) -> None:
        if self._memory is NO_MEMORY:
            raise ScenarioError("`memory` needs a first value, as in casino.Game(..., memory=0)")

    @abstractmethod
    def _choose(self, options: tuple[Item, ...]) -> Item:
        """Make the player's choice among two or more options."""

    @abstractmethod
    def _raise(self, forfeit: Hashable) -> None:
        """Hear that `_stakes` have risen. `forfeit` is the outcome if the player cannot pay."""


def require_unchanging(value: object, holder: str) -> None:
    try:
        hash(value)
    except TypeError:
        raise ScenarioError(
            f"{holder} cannot hold a list, a dict or a set; use numbers, text and tuples"
        ) from None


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
    """Draws from a random stream, and shuffles for real. It knows nothing of any pay table.

    Nor does it know any strategy, so its player chooses at random.
    """

    def __init__(self, stream: Stream, memory: Hashable = NO_MEMORY) -> None:
        self._words, self._memory = stream.words(), memory
        self._wheels = Prepared(_wheel)
        self._packs = Prepared(_pack)

    def pick(self, items: Iterable[Item]) -> Item:
        faces, wheel_limits = self._wheels(items)
        return faces[bisect_left(wheel_limits, next(self._words))]

    def bag(self, items: Iterable[Item], replace: bool = False) -> Bag[Item]:
        faces, pack = self._packs(items)
        return ShuffledBag(faces, pack if replace else pack.copy(), replace, self._words)

    def state(self, /, *values: Hashable, **named: Hashable) -> None:
        """Do nothing, since only counting needs states."""

    def _choose(self, options: tuple[Item, ...]) -> Item:
        return options[below(next(self._words), len(options))]

    def _raise(self, forfeit: Hashable) -> None:
        """Let the raise stand, since this player has money enough."""


def _wheel(items: Iterable[Hashable]) -> tuple[list[Any], list[int]]:
    weights = weights_of(items)
    return list(weights), word_limits(list(weights.values())).tolist()


def _pack(items: Iterable[Hashable]) -> tuple[list[Any], list[int]]:
    copies = copies_of(items)
    return list(copies), [at for at, count in enumerate(copies.values()) for _ in range(count)]


class ShuffledBag(Bag[Item]):
    """A bag for one seat. `pack` has the position in `faces` of each item left, and is used up."""

    def __init__(
        self, faces: list[Item], pack: list[int], replace: bool, words: Iterator[int]
    ) -> None:
        self._faces, self._pack, self._replace, self._words = faces, pack, replace, words

    def _deal(self, shared: bool) -> int:
        """Make one step of a Fisher-Yates shuffle, and return the position of the item drawn."""
        if not (pack := self._pack):
            raise ScenarioError("the bag is empty: it holds too few items for this round")
        at = below(next(self._words), len(pack))
        if self._replace:
            return pack[at]
        pack[at], pack[-1] = pack[-1], pack[at]
        return pack.pop()

    def draw(self, *, shared: bool = False) -> Item:
        return self._faces[self._deal(shared)]

    def take(self, count: int, *, shared: bool = False) -> tuple[Item, ...]:
        return tuple(self._faces[at] for at in sorted([self._deal(shared) for _ in range(count)]))

    def total(self, count: int, score: Score = int) -> int:
        return sum(score(self._faces[self._deal(False)]) for _ in range(count))
