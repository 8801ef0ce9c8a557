"""Games written as stages of draws from one bag."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from casino.core.errors import Problem, ScenarioError, quote, suggest
from casino.core.names import fold
from casino.games.counting.chance import DECK, Bag, Chance
from casino.games.counting.pay_table import LOSE, PayTable, pays_text, read_pays, tabulate
from casino.games.kind import Kind
from casino.games.own.comparisons import refuse_comparisons
from casino.games.playable import Style
from casino.reading import limits, values
from casino.reading.section import Key, Section
from casino.reading.tree import Node, gather

BAGS = {
    "deck": {str(rank): copies for rank, copies in DECK.items()},
    "die": dict.fromkeys("123456", 1),
}
DRAW_KEYS = {
    "take": Key("How many items to take", default="1"),
    "score": Key("item, sum, or {count: [items]}", "score", default="item"),
    "cases": Key("What follows from each score; the first case that fits applies", "cases", True),
}
CASE_KEYS = {
    "when": Key("Scores, ranges such as 2..5, or other", "values", True),
    "pays": Key("Such as 3 to 1, 4 for 1, push or lose"),
    "draw": Key("A further draw, in place of pays", "draw"),
}
WHOLE = re.compile(r"-?\d{1,9}", re.ASCII)


@dataclass
class Ruling:
    node: Node
    when: frozenset[str] | None  # None stands for `other`
    then: str | Draw
    happens: bool = False


@dataclass
class Draw:
    node: Node
    take: int
    scores: dict[str, int] | None  # by item; None where the score is the item itself
    cases: list[Ruling]
    unmatched: list[str] = field(default_factory=list)

    def empties(self, held: int) -> bool:
        """Whether this draw or a later one takes all that is left, if nothing goes back."""
        later = (case.then for case in self.cases if isinstance(case.then, Draw))
        return self.take == held or any(draw.empties(held - self.take) for draw in later)

    def stages(self) -> Iterator[Draw]:
        yield self
        for case in self.cases:
            if isinstance(case.then, Draw):
                yield from case.then.stages()


class StagedRule:
    """Plays the stages on classes of items: those that no stage tells apart count as one."""

    def __init__(self, bag: dict[str, int], replace: bool, first: Draw) -> None:
        self.replace, self.first = replace, first
        stages = list(first.stages())
        classes: dict[tuple[object, ...], list[str]] = {}
        for item in bag:
            classes.setdefault(tuple(self._view(stage, item) for stage in stages), []).append(item)
        self.bag = {items[0]: sum(bag[item] for item in items) for items in classes.values()}
        self.labels = {items[0]: _class_label(items) for items in classes.values()}
        self.pays: dict[str, str] = {}

    @staticmethod
    def _view(stage: Draw, item: str) -> object:
        if stage.scores is not None:
            return stage.scores[item]
        return tuple(case.when is not None and item in case.when for case in stage.cases)

    def __call__(self, chance: Chance) -> str:
        bag = chance.bag(self.bag, self.replace)
        seen = []
        stage: str | Draw = self.first
        while isinstance(stage, Draw):
            score = self._score(stage, bag)
            seen.append(self.labels[score] if stage.scores is None else score)
            case = next((c for c in stage.cases if c.when is None or score in c.when), None)
            if case:
                case.happens = True
            else:
                stage.unmatched.append(seen[-1])
            stage = case.then if case else "lose"
        if self.pays.setdefault(outcome := ", ".join(seen), stage) != stage:
            raise ScenarioError(f"two outcomes are both written {quote(outcome)}; rename an item")
        return outcome

    def _score(self, stage: Draw, bag: Bag[str]) -> str:
        try:
            if stage.scores is None:
                return bag.draw()
            if self.replace or not any(isinstance(case.then, Draw) for case in stage.cases):
                return str(bag.total(stage.take, stage.scores.__getitem__))
            return str(sum(stage.scores[item] for item in bag.take(stage.take)))
        except ScenarioError as error:
            raise stage.node.entries.get("take", stage.node).error(str(error)) from None

    def problems(self) -> Iterator[Problem]:
        for stage in self.first.stages():
            if stage.unmatched:
                scores = ", ".join(list(dict.fromkeys(stage.unmatched))[:12])
                cause = f"no case covers a draw of {scores}; add one, or end with 'when: other'"
                yield Problem(stage.node.entries["cases"].where, cause)
            if stage is self.first or any(case.happens for case in stage.cases):
                for case in stage.cases:
                    is_safety_net = case.when is None and case.then == pays_text(LOSE)
                    if not case.happens and not is_safety_net:
                        yield Problem(case.node.where, "this case can never happen")


def _class_label(items: list[str]) -> str:
    return "/".join(items) if len(items) <= 6 else f"{items[0]}/{items[1]}/.../{items[-1]}"


def _expand(node: Node) -> list[str]:
    """The values of a list, with ranges such as 2..5 written out."""
    written: list[str] = []
    for item in node.items:
        if match := re.fullmatch(
            rf"({WHOLE.pattern}) ?\.\. ?({WHOLE.pattern})", item.text, re.ASCII
        ):
            span = range(int(match[1]), int(match[2]) + 1)
            if not 0 < len(span) <= limits.BAG_ITEMS - len(written):
                raise item.error(f"a range runs upward, to a limit of {limits.BAG_ITEMS:,} values")
            written += map(str, span)
        elif ".." in item.text or re.fullmatch(r"\d+ ?- ?\d+", item.text):
            raise item.error(f"{quote(item.text)} is not a range of whole numbers, such as 2..10")
        else:
            written.append(item.read(values.name))
    return written


def _read_bag(node: Node) -> dict[str, int]:
    if node.is_mapping:
        bag: dict[str, int] = {}
        for entry in node.entries.values():
            for item in _expand(Node(entry.key, entry.where)):
                if item in bag or len(bag) > limits.BAG_ITEMS:
                    raise entry.error(f"{quote(item)} is listed twice, or is past the bag's limit")
                bag[item] = entry.read(values.whole(1, limits.BAG_ITEMS))
        if not bag:
            raise node.error("the bag is empty")
        return bag
    if node.is_text and ".." not in node.text:
        return node.one_of(BAGS, "bag (deck, die, a range such as 1..80, or item: copies)")
    spellings: dict[str, str] = {}
    return Counter(spellings.setdefault(fold(item), item) for item in _expand(node))


def _read_items(node: Node, bag: dict[str, int]) -> frozenset[str]:
    known = {fold(item): item for item in bag}
    for item in (items := _expand(node)):
        if fold(item) not in known:
            raise node.error(
                f"{quote(item)} is not in the bag, so it can never happen; {suggest(item, bag)}"
            )
    return frozenset(known[fold(item)] for item in items)


def _read_scores(node: Node, bag: dict[str, int]) -> dict[str, int] | None:
    if node.is_mapping:
        with Section(node, {"count": Key("Items", required=True)}) as section:
            counted = _read_items(section["count"], bag)
            return {item: int(item in counted) for item in bag}
    if not node.one_of({"item": False, "sum": True}, "score"):
        return None
    for item in bag:
        if not WHOLE.fullmatch(item):
            raise node.error(f"cannot sum the item {quote(item)}, which is not a whole number")
    return {item: int(item) for item in bag}


def _read_when(node: Node, bag: dict[str, int], span: range | None) -> frozenset[str] | None:
    """`span` holds every score that the draw can have, unless its score is the item itself."""
    if [fold(item.text) for item in node.items] == ["other"] and "other" not in bag:
        return None
    refuse_comparisons(node, bag, span)
    if span is None:
        return _read_items(node, bag)
    for score in (scores := _expand(node)):
        if not WHOLE.fullmatch(score):
            raise node.error(f"{quote(score)} can never happen: this score is a whole number")
    return frozenset(str(int(score)) for score in scores)


def _read_case(node: Node, bag: dict[str, int], span: range | None) -> Ruling:
    with Section(node, CASE_KEYS) as section:
        if ("pays" in section) == ("draw" in section):
            section.complain("pays", "a case has either 'pays' or a further 'draw'")
        when = section.get("when", lambda when: _read_when(when, bag, span), None)
        further = section.get("draw", lambda draw: _read_draw(draw, bag), None)
        return Ruling(node, when, further or section.value("pays", read_pays, "lose"))


def _read_draw(node: Node, bag: dict[str, int]) -> Draw:
    with Section(node, DRAW_KEYS) as section:
        take = section.parse("take", values.whole(1, limits.BAG_ITEMS))
        # A faulty score ends the reading here, as the cases mean nothing without it.
        score = section["score"] if "score" in section else section.default("score")
        scores = _read_scores(score, bag)
        if take > 1 and scores is None:
            section.complain("take", "several items need a score: sum, or {count: [items]}")
        span = None
        if scores:
            span = range(take * min(scores.values()), take * max(scores.values()) + 1)
        cases = gather(lambda case: _read_case(case, bag, span), section["cases"].items)
        return Draw(node, take, scores, cases)


def build(name: str, section: Section) -> PayTable:
    bag = _read_bag(section["bag"])
    replace = section.value("replace", values.boolean, bag is BAGS["die"])
    shared = section.parse("shared", values.boolean)
    rule = StagedRule(bag, replace, _read_draw(section["draw"], bag))
    table = tabulate(name, rule, {"play": rule.pays.get}, Style(shared=shared, pace_ms=30_000))
    section.problems += rule.problems()
    table.replaces = replace
    if not replace and rule.first.empties(sum(bag.values())):
        table.warnings = (
            "a draw empties the bag, so what it takes is certain. If each item should go back "
            "before the next is taken, as with coins or dice, add 'replace: true'",
        )
    return table


KIND = Kind(
    build,
    {
        "bag": Key("deck, die, a range such as 1..80, a list, or item: copies", "any", True),
        "replace": Key("Whether each item goes back at once (true for a die, else false)"),
        "shared": Key("Whether one draw serves the whole table", default="false"),
        "draw": Key("The first draw", "draw", True),
    },
)
