"""One draw of a rule that is being counted: every result that it can have, with its weight."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache
from math import comb
from typing import Any, NamedTuple

from casino.core.errors import ScenarioError
from casino.core.streams import whole_weights
from casino.games.counting.chance import Bag, Item, Score, TooManyBranches, weights_of
from casino.games.counting.graph import DRAW, SHARED, RuleNode
from casino.reading import limits

Fork = list[tuple[Item, int]]  # each result of one draw, with its weight
Contents = tuple[tuple[Item, int], ...]
MOST_SUMMING_STEPS = 5_000_000


class PackKey(NamedTuple):
    """A bag that all seats draw from, since some draw from it is shared."""

    contents: Contents[Any]
    replace: bool
    number: int  # among the bags with these contents that a round makes


class PackDraw(NamedTuple):
    """The `about` of a draw from such a bag. Its items are tuples, even of one item."""

    pack: PackKey
    left: Contents[Any]


class NewTableBag(BaseException):
    """A shared draw has been made from a bag with these contents.

    It passes through the rule, which must not catch it with its own errors.
    """


def too_many_branches() -> ScenarioError:
    return TooManyBranches(
        f"the rule has too many branches to follow (the limit is {limits.BRANCHES:,}). Put items "
        "that count alike in one class, and take several at once where their order does not matter"
    )


def _draw(fork: Fork[Any]) -> RuleNode:
    return RuleNode(DRAW, *zip(*fork, strict=True))


def weighted_draw(items: Iterable[Hashable]) -> RuleNode:
    if isinstance(items, range) and len(items) > limits.BRANCHES:
        raise too_many_branches()
    weights = weights_of(items)
    return RuleNode(DRAW, tuple(weights), tuple(whole_weights(weights.values())))


class CountedBag(Bag[Item]):
    """A bag that draws whichever result `follow` gives it, as `Explorer.follow` does."""

    def __init__(
        self,
        follow: Callable[..., Any],
        copies: Callable[[], dict[Item, int]],
        replace: bool,
        pack: PackKey | None,
    ) -> None:
        self._follow, self._copies, self._replace, self._pack = follow, copies, replace, pack
        self._gone: list[Item] = []
        self._used_up = False

    @property
    def condition(self) -> Hashable:
        """Return all that decides the draws still to come from it."""
        return None if self._used_up else (tuple(self._left(0)), self._replace, self._pack)

    def draw(self, *, shared: bool = False) -> Item:
        if shared or self._pack:
            return self.take(1, shared=shared)[0]
        item = self._follow(self._one)
        self._gone.append(item)
        return item

    def take(self, count: int, *, shared: bool = False) -> tuple[Item, ...]:
        hand = self._follow(self._hands, count, shared)
        self._gone += hand
        return hand

    def total(self, count: int, score: Score = int) -> int:
        if self._pack:  # which cards they are bears on the dealer's
            total = sum(map(score, self.take(count)))
        else:
            total = self._follow(self._totals, count, score)
        self._used_up = not self._replace
        return total

    def _left(self, wanted: int) -> Fork[Item]:
        if self._used_up:
            raise ScenarioError("a bag cannot be drawn from after `total`; use `take` instead")
        if self._replace:
            return list(self._copies().items())
        left = dict(self._copies())
        for item in self._gone:
            left[item] -= 1
        if wanted > (held := sum(left.values())):
            raise ScenarioError(f"takes {wanted:,} from a bag that holds only {held:,} items")
        return [entry for entry in left.items() if entry[1]]

    def _one(self) -> RuleNode:
        return _draw(self._left(1))

    def _hands(self, count: int, shared: bool) -> RuleNode:
        contents, pack = tuple(self._left(count)), self._pack
        if shared and self._replace:
            pack = PackKey(contents, True, 0)
        elif shared and not pack:
            raise NewTableBag(tuple(self._copies().items()))
        if count == 1:
            node = _draw([((item,), copies) for item, copies in contents])
        elif _hand_count(list(contents), count, self._replace) > limits.BRANCHES:
            raise too_many_branches()
        else:
            node = _draw(list(_hands(contents, count, self._replace)))
        if not pack or not count:
            return node
        return node._replace(kind=SHARED if shared else DRAW, about=PackDraw(pack, contents))

    def _totals(self, count: int, score: Score) -> RuleNode:
        by_score: dict[int, int] = defaultdict(int)
        for item, copies in self._left(count):
            by_score[score(item)] += copies
        # What is remembered for the score 1 must not be handed out for 1.0 or True.
        totals = _totals if all(type(each) is int for each in by_score) else _totals.__wrapped__
        return totals(tuple(by_score.items()), count, self._replace)


def ways_to_take(copies: int, taken: int, wanted: int, replace: bool) -> int:
    """Return the ways in which `taken` of the `wanted` items still to come are of one class."""
    return comb(wanted, taken) * copies**taken if replace else comb(copies, taken)


def _hand_count(contents: Fork[Item], count: int, replace: bool) -> int:
    if len(contents) * count * count > MOST_SUMMING_STEPS:
        raise too_many_branches()
    hands = [1] + [0] * count
    for _, copies in contents:
        most = count if replace else copies
        hands = [sum(hands[max(0, size - most) : size + 1]) for size in range(count + 1)]
    return hands[count]


def _hands(
    contents: Contents[Item], count: int, replace: bool
) -> Iterator[tuple[tuple[Item, ...], int]]:
    if count == 0:
        yield (), 1
        return
    for at, (item, copies) in enumerate(contents):
        for taken in range(count if replace else min(count, copies), 0, -1):
            ways = ways_to_take(copies, taken, count, replace)
            rest = contents[at + 1 :] if taken < count else ()
            for hand, rest_ways in _hands(rest, count - taken, replace):
                yield (item,) * taken + hand, ways * rest_ways


@lru_cache(maxsize=256)
def _totals(contents: Contents[int], count: int, replace: bool) -> RuleNode:
    """Add one class of items at a time, keeping only how many are still wanted and their sum."""
    if count == 1:
        return _draw(sorted(contents))
    if len(contents) ** 2 > 2 * MOST_SUMMING_STEPS:
        raise too_many_branches()
    ways_to = {(count, 0): 1}
    steps = 0
    for at, (score, copies) in enumerate(contents):
        later: dict[tuple[int, int], int] = defaultdict(int)
        for (wanted, total), ways in ways_to.items():
            most = wanted if replace else min(wanted, copies)
            least = wanted if at == len(contents) - 1 else 0
            steps += (1 + max(0, most - least)) * (1 + count // 50)
            if steps > MOST_SUMMING_STEPS:
                raise too_many_branches()
            for taken in range(least, most + 1):
                more = ways_to_take(copies, taken, wanted, replace)
                later[wanted - taken, total + taken * score] += ways * more
        ways_to = later
    return _draw(sorted((total, ways) for (_, total), ways in ways_to.items()))
