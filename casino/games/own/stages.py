"""Plays a game that is written as stages of draws."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from math import comb

from casino.core.errors import Problem, ScenarioError, quote
from casino.games.counting.branches import MOST_SUMMING_STEPS, outcome_chances, too_many_branches
from casino.games.counting.chance import Bag, Chance
from casino.games.counting.pay_table import LOSE, pays_text
from casino.games.own import cards
from casino.games.own.bags import Source
from casino.reading.tree import Node

ITEM, SUM, SAME, HAND = "item", "sum", "same", "hand"


@dataclass(eq=False)
class Ruling:
    node: Node
    fits: Callable[[str], bool] | None  # a score. None stands for `other`
    then: str | Draw | None  # pays or a further draw; or None, to draw again
    happens: bool = False


@dataclass(eq=False)
class Draw:
    node: Node
    source: Source
    replace: bool
    take: int
    score: str
    worths: Mapping[str, int]  # by item, for a sum
    cases: list[Ruling]
    unmatched: list[str] = field(default_factory=list)

    @property
    def later(self) -> list[Draw]:
        return [case.then for case in self.cases if isinstance(case.then, Draw)]

    @property
    def repeats(self) -> bool:
        return any(case.then is None for case in self.cases)

    def stages(self) -> Iterator[Draw]:
        yield self
        for draw in self.later:
            yield from draw.stages()

    def empties(self, held: int = 0) -> bool:
        """Whether this draw or a later one takes all that is left, and none of it goes back."""
        held = held or sum(self.source.copies.values())
        left = held if self.replace else held - self.take
        return not left or any(d.empties(left * (d.source is self.source)) for d in self.later)

    def case_for(self, score: str) -> Ruling | None:
        return next((case for case in self.cases if not case.fits or case.fits(score)), None)

    def view(self, item: str) -> object:
        """All that this draw can tell of an item."""
        if self.score == ITEM:
            return tuple(bool(case.fits and case.fits(item)) for case in self.cases)
        return {SUM: self.worths.get(item), SAME: self.source.face(item)}.get(self.score, item)


class Holder:
    """One bag in the round under way."""

    def __init__(self, chance: Chance, source: Source, copies: dict[str, int]) -> None:
        self._chance, self.source, self._copies = chance, source, copies
        self.gone: list[str] = []
        self._bag: tuple[bool, Bag[str]] | None = None

    @property
    def left(self) -> dict[str, int]:
        return dict(Counter(self._copies) - Counter(self.gone)) if self.gone else self._copies

    def bag(self, replace: bool) -> Bag[str]:
        if not self._bag or self._bag[0] != replace:
            self._bag = replace, self._chance.bag(self.left, replace)
        return self._bag[1]


class StagedRule:
    """Plays on classes of items: those that no stage tells apart count as one."""

    def __init__(self, first: Draw) -> None:
        self.first, stages = first, list(first.stages())
        self._copies: dict[Source, dict[str, int]] = {}
        self._labels: dict[Source, dict[str, str]] = {}
        for source in dict.fromkeys(stage.source for stage in stages):
            own, classes = [s for s in stages if s.source is source], dict[object, list[str]]()
            for item in source.copies:
                classes.setdefault(tuple(stage.view(item) for stage in own), []).append(item)
            self._copies[source] = {
                c[0]: sum(map(source.copies.__getitem__, c)) for c in classes.values()
            }
            self._labels[source] = {c[0]: source.label(c) for c in classes.values()}
        # Where the items themselves matter later, since they stay out.
        self._is_followed = {
            s: not s.replace and (s.repeats or any(d.source is s.source for d in s.later))
            for s in stages
        }
        self._chances: dict[tuple[Draw, tuple[str, ...]], dict[str, Fraction | int]] = {}
        self.pays: dict[str, str] = {}

    def play(self, chance: Chance) -> str:
        """With every draw really made."""
        return self._round(chance, lambda stage, holder: self._drawn(stage, holder))

    def count(self, chance: Chance) -> str:
        """For following every branch. A loop or a large hand is one draw, of a known chance."""
        return self._round(chance, partial(self._counted, chance))

    def _round(self, chance: Chance, score_of: Callable[[Draw, Holder], str]) -> str:
        stage: str | Draw = self.first
        seen, holder = [], None
        while isinstance(stage, Draw):
            if not holder or holder.source is not stage.source:
                holder = Holder(chance, stage.source, self._copies[stage.source])
            try:
                score = score_of(stage, holder)
            except ScenarioError as error:
                raise stage.node.entries.get("take", stage.node).error(str(error)) from None
            label = self._labels[stage.source][score] if stage.score == ITEM else score
            if case := stage.case_for(score):
                case.happens = True
            else:
                stage.unmatched.append(label)
            if not case or case.then:
                seen.append(label)
                stage = case.then if case and case.then else "lose"
        if self.pays.setdefault(outcome := ", ".join(seen), stage) != stage:
            raise ScenarioError(f"two outcomes are both written {quote(outcome)}; rename an item")
        return outcome

    def _drawn(self, stage: Draw, holder: Holder) -> str:
        bag = holder.bag(stage.replace)
        if stage.score == SUM and not self._is_followed[stage]:
            return str(bag.total(stage.take, stage.worths.__getitem__))
        items = (bag.draw(),) if stage.score == ITEM else bag.take(stage.take)
        holder.gone += () if stage.replace else items
        if stage.score == SUM:
            return str(sum(stage.worths[item] for item in items))
        if stage.score == SAME:
            return str(max(Counter(map(stage.source.face, items)).values()))
        return cards.hand_of(items) if stage.score == HAND else items[0]

    def _counted(self, chance: Chance, stage: Draw, holder: Holder) -> str:
        if self._is_followed[stage] or not (stage.repeats or stage.score in (SAME, HAND)):
            return self._drawn(stage, holder)
        if (key := (stage, tuple(sorted(holder.gone)))) not in self._chances:
            self._chances[key] = self._final_scores(stage, holder.left)
        return chance.pick(self._chances[key])

    def _final_scores(self, stage: Draw, left: dict[str, int]) -> dict[str, Fraction | int]:
        """Each score's weight. Those that are drawn again share theirs out among the rest."""
        if stage.take > (held := sum(left.values())) and not (stage.replace and held):
            raise ScenarioError(f"takes {stage.take:,} from a bag that holds only {held:,} items")
        weights: Mapping[str, Fraction | int]
        if stage.score == HAND:
            weights = cards.hand_counts(left, stage.take)
        elif stage.score == SAME:
            faces: Counter[str] = Counter()
            for item, copies in left.items():
                faces[stage.source.face(item)] += copies
            weights = _alike_counts(list(faces.values()), stage.take, stage.replace)
        else:
            weights = outcome_chances(lambda c: self._drawn(stage, Holder(c, stage.source, left)))
        final: dict[str, Fraction | int] = {**weights}
        for score in weights:
            if (case := stage.case_for(score)) and not case.then:
                case.happens = True
                del final[score]
        if not final:
            raise ScenarioError("every result of this draw says 'again', so it never ends")
        return final

    def problems(self) -> Iterator[Problem]:
        for stage in self.first.stages():
            if stage.unmatched:
                scores = ", ".join(list(dict.fromkeys(stage.unmatched))[:12])
                cause = f"no case covers a draw of {scores}; add one, or end with 'when: other'"
                yield Problem(stage.node.entries["cases"].where, cause)
            if stage is self.first or any(case.happens for case in stage.cases):
                for case in stage.cases:
                    is_safety_net = case.fits is None and case.then == pays_text(LOSE)
                    if not case.happens and not is_safety_net:
                        yield Problem(case.node.where, "this case can never happen")


def _alike_counts(copies: list[int], take: int, replace: bool) -> dict[str, int]:
    """The ways to draw, by the most items that are alike."""
    if len(copies) * take**3 > 6 * MOST_SUMMING_STEPS * 10:
        raise too_many_branches()
    at_most = [0]
    for most in range(1, take + 1):
        ways = [1] + [0] * take  # by the items drawn so far
        for held in copies:
            ways = [
                sum(
                    ways[size - n] * (comb(size, n) * held**n if replace else comb(held, n))
                    for n in range(min(most, size) + 1)
                )
                for size in range(take + 1)
            ]
        at_most.append(ways[take])
    exactly = (at_most[n] - at_most[n - 1] for n in range(1, take + 1))
    return {str(most): ways for most, ways in enumerate(exactly, 1) if ways}
