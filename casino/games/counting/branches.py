"""Follows every branch of a rule, to find the exact chance of each outcome."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from math import comb, lcm
from typing import Any

from casino.core.errors import ScenarioError
from casino.games.counting.chance import Bag, Chance, Item, Prepared, Score, copies_of, weights_of

Rule = Callable[[Chance], Hashable]
Fork = list[tuple[Item, int]]  # each result of one draw, with its weight
Contents = tuple[tuple[Item, int], ...]

MOST_DRAWS = 200
MOST_BRANCHES = 500_000
MOST_SUMMING_STEPS = 5_000_000
REPEATED_BRANCHES = 30


class TooManyBranches(ScenarioError):
    """The rule may still be sound, and can be played."""


def too_many_branches() -> ScenarioError:
    return TooManyBranches(
        f"the rule has too many branches to follow (the limit is {MOST_BRANCHES:,}). Put items "
        "that count alike in one class, and take several at once where their order does not matter"
    )


def outcome_chances(rule: Callable[[Chance], Item]) -> dict[Item, Fraction]:
    """Play the rule once for each path through its draws, as an odometer turns."""
    chance = _Explorer()
    path = chance.path
    found: dict[Item, dict[int, int]] = defaultdict(lambda: defaultdict(int))
    for branch in range(MOST_BRANCHES):
        chance.depth = 0
        outcome = rule(chance)
        if branch < REPEATED_BRANCHES:
            chance.depth = 0
            if rule(chance) != outcome or chance.depth != len(path):
                raise ScenarioError(
                    "the same draws gave two outcomes: a rule takes all its randomness from "
                    "`chance`, and remembers nothing between rounds"
                )
        weight, total = (path[-1].weight, path[-1].total) if path else (1, 1)
        found[outcome][total] += weight
        while path and not path[-1].turn():
            path.pop()
        if not path:
            return {outcome: _chance_of(parts) for outcome, parts in found.items()}
    raise too_many_branches()


def _chance_of(weights_by_total: dict[int, int]) -> Fraction:
    return sum((Fraction(weight, total) for total, weight in weights_by_total.items()), Fraction())


class _Draw:
    """One draw on the current path. `weight / total` is the chance of the path so far."""

    __slots__ = ("_before", "_rest", "result", "total", "weight")

    def __init__(self, fork: Fork[Any], earlier: _Draw | None) -> None:
        self._rest = iter(fork)
        self._before: int = earlier.weight if earlier else 1
        self.total: int = (earlier.total if earlier else 1) * sum([weight for _, weight in fork])
        self.weight: int = 0
        self.turn()

    def turn(self) -> bool:
        """Move on to the draw's next result, and return whether there was one."""
        if branch := next(self._rest, None):
            self.result, self.weight = branch[0], self._before * branch[1]
        return branch is not None


class _Explorer(Chance):
    def __init__(self) -> None:
        self.path: list[_Draw] = []
        self.depth = 0
        self._copies: Prepared[dict[Any, int]] = Prepared(copies_of)

    def follow(self, fork: Callable[..., Fork[Item]], *arguments: object) -> Item:
        """Return the current path's result for this draw. `fork` is called when first reached."""
        path, depth = self.path, self.depth
        if depth == len(path):
            if depth == MOST_DRAWS:
                raise TooManyBranches(
                    f"the rule never ends on some branch: one round went past {MOST_DRAWS} draws. "
                    "Leave out the draws that only repeat the round"
                )
            path.append(_Draw(fork(*arguments), path[-1] if path else None))
        self.depth = depth + 1
        return path[depth].result

    def pick(self, items: Iterable[Item]) -> Item:
        return self.follow(_weighted, items)

    def bag(self, items: Iterable[Item], replace: bool = False) -> Bag[Item]:
        return _CountedBag(self, self._copies(items), replace)


def _weighted(items: Iterable[Item]) -> Fork[Item]:
    if isinstance(items, range) and len(items) > MOST_BRANCHES:
        raise too_many_branches()
    weights = weights_of(items)
    common = lcm(*(weight.denominator for weight in weights.values()))
    return [(item, int(weight * common)) for item, weight in weights.items()]


class _CountedBag(Bag[Item]):
    def __init__(self, chance: _Explorer, copies: dict[Item, int], replace: bool) -> None:
        self._follow, self._copies, self._replace = chance.follow, copies, replace
        self._gone: list[Item] = []
        self._used_up = False

    def draw(self) -> Item:
        item = self._follow(self._left, 1)
        self._gone.append(item)
        return item

    def take(self, count: int) -> tuple[Item, ...]:
        hand = self._follow(self._hands, count)
        self._gone += hand
        return hand

    def total(self, count: int, score: Score = int) -> int:
        total = self._follow(self._totals, count, score)
        self._used_up = not self._replace
        return total

    def _left(self, wanted: int) -> Fork[Item]:
        if self._used_up:
            raise ScenarioError("a bag cannot be drawn from after `total`; use `take` instead")
        if self._replace:
            return list(self._copies.items())
        left = self._copies.copy()
        for item in self._gone:
            left[item] -= 1
        if wanted > (held := sum(left.values())):
            raise ScenarioError(f"takes {wanted:,} from a bag that holds only {held:,} items")
        return [entry for entry in left.items() if entry[1]]

    def _hands(self, count: int) -> Fork[tuple[Item, ...]]:
        contents = self._left(count)
        if _hand_count(contents, count, self._replace) > MOST_BRANCHES:
            raise too_many_branches()
        return list(_hands(tuple(contents), count, self._replace))

    def _totals(self, count: int, score: Score) -> Fork[int]:
        by_score: Counter[int] = Counter()
        for item, copies in self._left(count):
            by_score[score(item)] += copies
        # What is remembered for the score 1 must not be handed out for 1.0 or True.
        totals = _totals if all(type(each) is int for each in by_score) else _totals.__wrapped__
        return totals(tuple(by_score.items()), count, self._replace)


def _ways(copies: int, taken: int, wanted: int, replace: bool) -> int:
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
            ways = _ways(copies, taken, count, replace)
            rest = contents[at + 1 :] if taken < count else ()
            for hand, rest_ways in _hands(rest, count - taken, replace):
                yield (item,) * taken + hand, ways * rest_ways


@lru_cache(maxsize=256)
def _totals(contents: Contents[int], count: int, replace: bool) -> Fork[int]:
    """Add one class of items at a time, keeping only how many are still wanted and their sum."""
    if count == 1:
        return sorted(contents)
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
                more = _ways(copies, taken, wanted, replace)
                later[wanted - taken, total + taken * score] += ways * more
        ways_to = later
    return sorted((total, ways) for (_, total), ways in ways_to.items())
