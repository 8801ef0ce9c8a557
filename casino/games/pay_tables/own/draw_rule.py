"""Plays a game that is written as a series of draws."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial

from casino.core.errors import Problem, ScenarioError, quote
from casino.games.cards import poker, words
from casino.games.counting.branches import outcome_chances
from casino.games.counting.chance import Bag, Chance, TooManyBranches
from casino.games.counting.forks import MOST_SUMMING_STEPS, too_many_branches, ways_to_take
from casino.games.counting.pay_table import LOSE, pays_text
from casino.games.pay_tables.own.bags import Source
from casino.reading.tree import Node

ITEM, SUM, SAME, HAND = "item", "sum", "same", "hand"
MOST_REDRAWS = 100_000  # that are followed, where what is drawn stays out before `again`
Items = tuple[str, ...]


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

    @property
    def shares_bag(self) -> bool:
        """Return whether a later draw takes from the same bag."""
        return any(draw.source is self.source for draw in self.later)

    def with_later(self) -> Iterator[Draw]:
        yield self
        for draw in self.later:
            yield from draw.with_later()

    def empties(self, held: int = 0) -> bool:
        """Return whether this draw or a later one takes all that is left, and keeps it out."""
        held = held or sum(self.source.copies.values())
        left = held if self.replace else held - self.take
        later = (draw.empties(left if draw.source is self.source else 0) for draw in self.later)
        return not left or any(later)

    def case_for(self, score: str) -> Ruling | None:
        return next((case for case in self.cases if not case.fits or case.fits(score)), None)

    def says_again(self, score: str) -> bool:
        if (case := self.case_for(score)) and not case.then:
            case.happens = True
            return True
        return False

    def score_of(self, items: Sequence[str]) -> str:
        if self.score == SUM:
            return str(sum(self.worths[item] for item in items))
        if self.score == SAME:
            return str(max(Counter(map(self.source.face, items)).values()))
        if self.score == HAND:
            return poker.best_hand([words.PACK[item] for item in items])
        return items[0]

    def view(self, item: str) -> object:
        """Return all that this draw can tell of an item."""
        if self.score == ITEM:
            return tuple(bool(case.fits and case.fits(item)) for case in self.cases)
        return {SUM: self.worths.get(item), SAME: self.source.face(item)}.get(self.score, item)

    def card_labels(self) -> dict[str, str]:
        """Name each card by what this draw asks: an ace is `A`, whatever the next draw asks."""
        pack, alike = self.source.copies, dict[object, list[str]]()
        cases = {card: self.case_for(card) for card in pack} if self.score == ITEM else {}
        for card, case in cases.items():
            # The cards of one case share a name, if there are words for them.
            has_words = words.described([other for other in pack if cases[other] is case])
            alike.setdefault(case if has_words else self.view(card), []).append(card)
        return {card: self.source.label(own) for own in alike.values() for card in own}


class Holder:
    """One bag in the round under way."""

    def __init__(self, chance: Chance, source: Source, copies: dict[str, int]) -> None:
        self._chance, self.source, self._copies = chance, source, copies
        self.gone: list[str] = []
        self._bag: tuple[bool, Bag[str]] | None = None

    @property
    def left(self) -> dict[str, int]:
        return dict(Counter(self._copies) - Counter(self.gone)) if self.gone else self._copies

    def remove(self, items: Items) -> None:
        """Take the items out without a draw."""
        self.gone += items
        self._bag = None

    def bag(self, replace: bool) -> Bag[str]:
        if not self._bag or self._bag[0] != replace:
            self._bag = replace, self._chance.bag(self.left, replace)
        return self._bag[1]


class DrawRule:
    """Plays on classes of items: those that no draw tells apart count as one."""

    def __init__(self, first: Draw) -> None:
        self.first, draws = first, list(first.with_later())
        self._copies: dict[Source, dict[str, int]] = {}
        self._labels: dict[Draw, dict[str, str]] = {}
        for source in dict.fromkeys(draw.source for draw in draws):
            own, classes = [s for s in draws if s.source is source], dict[object, list[str]]()
            for item in source.copies:
                classes.setdefault(tuple(draw.view(item) for draw in own), []).append(item)
            self._copies[source] = {
                c[0]: sum(map(source.copies.__getitem__, c)) for c in classes.values()
            }
            labels = {c[0]: source.label(c) for c in classes.values()}
            for draw in own:
                self._labels[draw] = draw.card_labels() if source.kind == "cards" else labels
        # Where the items themselves matter later, since they stay out.
        self._is_followed = {s: not s.replace and (s.repeats or s.shares_bag) for s in draws}
        self._chances: dict[tuple[Draw, Items], dict[str, Fraction | int]] = {}
        self._endings: dict[tuple[Draw, Items], dict[tuple[str, Items], Fraction]] = {}
        self.pays: dict[str, str] = {}

    def play(self, chance: Chance) -> str:
        """Play a round in which every draw is really made."""
        return self._round(chance, self._drawn)

    def count(self, chance: Chance) -> str:
        """Play a round for counting, in which a loop or a large hand is one weighted draw."""
        return self._round(chance, partial(self._counted, chance))

    def _round(self, chance: Chance, score_of: Callable[[Draw, Holder], str]) -> str:
        draw: str | Draw = self.first
        seen, holder = [], None
        while isinstance(draw, Draw):
            if not holder or holder.source is not draw.source:
                holder = Holder(chance, draw.source, self._copies[draw.source])
            try:
                score = score_of(draw, holder)
            except ScenarioError as error:
                raise draw.node.entries.get("take", draw.node).error(str(error)) from None
            label = self._labels[draw][score] if draw.score == ITEM else score
            if case := draw.case_for(score):
                case.happens = True
            else:
                draw.unmatched.append(label)
            if not case or case.then:
                seen.append(label)
                draw = case.then if case and case.then else "lose"
        if self.pays.setdefault(outcome := ", ".join(seen), draw) != draw:
            raise ScenarioError(f"two outcomes are both written {quote(outcome)}; rename an item")
        return outcome

    def _drawn(self, draw: Draw, holder: Holder) -> str:
        bag = holder.bag(draw.replace)
        if draw.score == SUM and not self._is_followed[draw]:
            return str(bag.total(draw.take, draw.worths.__getitem__))
        items = (bag.draw(),) if draw.score == ITEM else bag.take(draw.take)
        if not draw.replace:
            holder.gone += items
        return draw.score_of(items)

    def _counted(self, chance: Chance, draw: Draw, holder: Holder) -> str:
        is_followed = self._is_followed[draw]
        if not draw.repeats and (is_followed or draw.score not in (SAME, HAND)):
            return self._drawn(draw, holder)
        key = draw, tuple(sorted(holder.gone))
        # Single items that are thrown away do not change which of the others comes first.
        if is_followed and (draw.shares_bag or draw.take > 1):
            if key not in self._endings:
                self._endings[key] = _endings(draw, holder.left)
            score, gone = chance.pick(self._endings[key])
            holder.remove(gone)
            return score
        if key not in self._chances:
            self._chances[key] = self._final_scores(draw, holder.left)
        return chance.pick(self._chances[key])

    def _final_scores(self, draw: Draw, left: dict[str, int]) -> dict[str, Fraction | int]:
        """Return each score's weight. Those that are drawn again share theirs among the rest."""
        if draw.take > (held := sum(left.values())) and not (draw.replace and held):
            raise ScenarioError(f"takes {draw.take:,} from a bag that holds only {held:,} items")
        weights: Mapping[str, Fraction | int]
        if draw.score == HAND:
            weights = poker.hand_counts([words.PACK[item] for item in left], draw.take)
        elif draw.score == SAME:
            faces: Counter[str] = Counter()
            for item, copies in left.items():
                faces[draw.source.face(item)] += copies
            weights = _alike_counts(list(faces.values()), draw.take, draw.replace)
        else:
            weights = outcome_chances(lambda c: self._drawn(draw, Holder(c, draw.source, left)))
        final = {score: weight for score, weight in weights.items() if not draw.says_again(score)}
        if not final:
            raise ScenarioError("every result of this draw says 'again', so it never ends")
        return final

    def problems(self) -> Iterator[Problem]:
        for draw in self.first.with_later():
            if draw.unmatched:
                scores = ", ".join(list(dict.fromkeys(draw.unmatched))[:12])
                cause = f"no case covers a draw of {scores}; add one, or end with 'when: other'"
                yield Problem(draw.node.entries["cases"].where, cause)
            if draw is self.first or any(case.happens for case in draw.cases):
                for case in draw.cases:
                    is_safety_net = case.fits is None and case.then == pays_text(LOSE)
                    if not case.happens and not is_safety_net:
                        yield Problem(case.node.where, "this case can never happen")


def _endings(draw: Draw, held: dict[str, int]) -> dict[tuple[str, Items], Fraction]:
    """Return the chance of each last score, with all that has gone, of a draw that repeats.

    The bag empties as it does. The order in which items went does not matter, so such paths are
    followed as one.
    """
    endings: dict[tuple[str, Items], Fraction] = defaultdict(Fraction)
    waiting: dict[Items, Fraction] = {(): Fraction(1)}
    followed, advice = 0, "give that case a pay"
    if draw.take == 1:  # with several items, `replace` would also change the draw itself
        advice += ", or add 'replace: true'"
    while waiting:
        later: dict[Items, Fraction] = defaultdict(Fraction)
        for at, (gone, before) in enumerate(waiting.items()):
            left = dict(Counter(held) - Counter(gone))
            if gone and sum(left.values()) < draw.take:
                raise ScenarioError(
                    f"the bag can run out, as what is drawn stays out before 'again'; {advice}"
                )
            draws = _takes(left, draw.take)
            if not draws or followed + len(draws) * (len(waiting) - at) > MOST_REDRAWS:
                raise ScenarioError(
                    "there are too many ways to count, as what is drawn stays out before 'again'; "
                    + advice
                )
            followed += len(draws)
            for items, share in draws.items():
                score, after = draw.score_of(items), tuple(sorted(gone + items))
                if draw.says_again(score):
                    later[after] += before * share
                else:
                    endings[score, after if draw.shares_bag else ()] += before * share
        waiting = later
    return endings


def _takes(left: dict[str, int], take: int) -> dict[Items, Fraction]:
    """Return the chance of each handful, or an empty dict if there are too many."""
    try:
        return outcome_chances(lambda chance: chance.bag(left).take(take))
    except TooManyBranches:
        return {}


def _alike_counts(copies: list[int], take: int, replace: bool) -> dict[str, int]:
    """Return the ways to draw, by the most items that are alike."""
    if len(copies) * take**3 > 60 * MOST_SUMMING_STEPS:
        raise too_many_branches()
    at_most = [0]
    for most in range(1, take + 1):
        ways = [1] + [0] * take  # by the items drawn so far
        for held in copies:
            ways = [
                sum(
                    ways[size - n] * ways_to_take(held, n, size, replace)
                    for n in range(min(most, size) + 1)
                )
                for size in range(take + 1)
            ]
        at_most.append(ways[take])
    exactly = (at_most[n] - at_most[n - 1] for n in range(1, take + 1))
    return {str(most): ways for most, ways in enumerate(exactly, 1) if ways}
