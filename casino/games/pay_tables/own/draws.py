"""Reads a game that is written as a series of draws."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from casino.core.errors import ScenarioError, quote, suggest
from casino.core.long_work import long_work
from casino.core.names import fold, fold_keyword
from casino.games.cards import poker
from casino.games.counting.chance import Chance
from casino.games.counting.pay_table import PayTable, pays_text, play_rule, read_pays, tabulate
from casino.games.family import Kind, Style
from casino.games.pay_tables.own.bags import ALWAYS_REPLACED, WHOLE, Source, expand, read_bag
from casino.games.pay_tables.own.comparisons import number_test, refuse_two_ends
from casino.games.pay_tables.own.draw_rule import HAND, ITEM, SAME, SUM, Draw, DrawRule, Ruling
from casino.reading import limits, shapes, values
from casino.reading.section import Key, Section
from casino.reading.tree import Node, gather

BAG_KEYS = {
    "bag": Key(
        "die, coin, cards, deck, a range such as 1..80, a list, item: copies, or item: share", "any"
    ),
    "replace": Key("Whether each item goes back at once (true for a die, a coin or a spinner)"),
}
DRAW_KEYS = {
    **BAG_KEYS,
    "take": Key("How many items to take", default="1"),
    "score": Key("item, sum, same, hand, or {count: [items]}", "score", default="item"),
    "cases": Key("What follows from each score; the first case that fits applies", "cases", True),
}
SCORE_KEYS = {"count": Key("The items to count", "values", required=True)}
CASE_KEYS = {
    "when": Key("Scores, ranges such as 2..5, '>= 10', even, odd, or other", "values", True),
    "pays": Key(
        "Such as 3 to 1, 4 for 1, push or lose; with a cost, a prize such as $25; or with none, a "
        "gain or loss such as -$2"
    ),
    "draw": Key("A further draw, in place of pays", "draw"),
    "again": Key("Make this draw again, in place of pays", default="false"),
}
# The nearest name to some of these is that of another hand.
HAND_SPELLINGS = {
    **{"one_pair": "pair", "1_pair": "pair", "2_pair": "two_pair", "two_pairs": "two_pair"},
    **{"3_of_a_kind": "three_of_a_kind", "4_of_a_kind": "four_of_a_kind"},
}
MINUS = "[-\u2212\u2013]"
LOSS = rf"{MINUS} ?\$|\$ ?{MINUS}|{MINUS}.*\$$"
REPLACEMENT = {
    True: "are with replacement: each item goes back before the next is taken.",
    False: "are without replacement: an item stays out until the round ends.",
}


@dataclass(frozen=True)
class Context:
    """What a draw takes over from those before it."""

    read_pays: Callable[[str], str]
    source: Source | None = None
    replace: bool = False

    def with_bag(self, section: Section) -> Context:
        source, replace = self.source, self.replace
        if "bag" in section:
            source = read_bag(section["bag"])
            replace = source.is_replaced
        replace = section.value("replace", values.boolean, replace)
        if source and source.kind in ALWAYS_REPLACED and not replace:
            section.complain("replace", f"a {source.kind} is never used up; leave 'replace' out")
        if "replace" in section and not source:
            section.complain("replace", "'replace' goes beside the 'bag' that it is about")
        return Context(self.read_pays, source, replace)


def _read_score(node: Node, source: Source) -> tuple[str, dict[str, int]]:
    if node.is_mapping:
        with Section(node, SCORE_KEYS) as section:
            counted = source.items(section["count"])
            return SUM, {item: int(item in counted) for item in source.copies}
    score = node.one_of({name: name for name in (ITEM, SUM, SAME, HAND)}, "score")
    if score == HAND and source.kind != "cards":
        raise node.error("a poker hand needs suits, so use 'bag: cards'")
    if score != SUM:
        return score, {}
    for item in source.copies:
        if not WHOLE.fullmatch(item):
            raise node.error(f"cannot sum the item {quote(item)}, which is not a whole number")
    return score, {item: int(item) for item in source.copies}


def _read_when(node: Node, source: Source, score: str) -> Callable[[str], bool] | None:
    if [fold(item.text) for item in node.items] == ["other"] and "other" not in source.copies:
        return None
    try:
        refuse_two_ends([item.text for item in node.items if item.text not in source.copies])
    except ValueError as error:
        raise node.error(str(error)) from None
    if score == ITEM:
        return source.items(node).__contains__
    if score == HAND:
        return frozenset(gather(lambda item: item.read(_hand), node.items)).__contains__
    numbers, tests = set[int](), []
    for word in expand(node):
        if WHOLE.fullmatch(word):
            numbers.add(int(word))
        elif test := number_test(word):
            tests.append(test)
        elif fold(word) in ("double", "doubles"):
            raise node.error("for doubles, write 'score: same' and 'when: 2'")
        else:
            raise node.error(
                f"{quote(word)} can never happen: this score is a whole number, so write one, a "
                "list such as [7, 11], a range such as 2..5, a comparison such as '>= 10', even, "
                "odd or other"
            )
    return lambda text: int(text) in numbers or any(test(int(text)) for test in tests)


def _hand(text: str) -> str:
    name = fold_keyword(text)
    if name == "royal_flush":
        raise ValueError("a royal flush is not told apart: it counts as a straight_flush")
    if (name := HAND_SPELLINGS.get(name, name)) not in poker.HANDS:
        raise ValueError(f"unknown poker hand {quote(text)}; {suggest(name, poker.HANDS)}")
    return name


def _pays(cost: int, text: str) -> str:
    if fold(text) == "again":
        raise ValueError("to draw again, write 'again: true' in place of 'pays'")
    if cost and text == "0":
        return read_pays("lose")
    if cost and re.match(r"[-+]\$|\$[-+]", text):
        raise ValueError(
            f"{quote(text)} looks like a gain or a loss, but a prize is all that the player gets "
            "back: write it with no sign, or write 'lose'"
        )
    if cost and not re.search(r"[$:]|to|for|^(push|lose|[\d.,]+)$", fold(text)):
        raise ValueError(
            f"{quote(text)} is not a prize such as $5 or $0.50, odds such as '3 to 1', 'push' "
            "(the cost comes back) or 'lose'"
        )
    if cost and re.fullmatch(r"[\d.,]+", text):
        raise ValueError(f"{quote(text)} is ambiguous: write ${text} for a prize, or '{text} to 1'")
    if "$" not in text:
        return read_pays(text)
    if not cost:
        raise ValueError(
            "a prize in dollars needs the price of a play, as in 'cost: $5'. If there is none, "
            "write what the player loses with a minus, as in 'pays: -$5'"
        )
    return pays_text(Fraction(values.money(text), cost))


def _gain(text: str) -> int:
    """Return the cents that text such as `$12`, `+$12` or `-$2` states."""
    if re.match(LOSS, text):
        return -values.money(re.sub(MINUS, "", text, count=1))
    return values.money(text.removeprefix("+"))


def _largest_loss(draw: Node) -> int:
    """Return the largest loss of a draw and those after it. Faults are left for their reader."""
    losses = [0]
    with suppress(ScenarioError):
        for case in draw.entries.get("cases", Node([], draw.where)).items:
            with suppress(ScenarioError):
                if further := case.entries.get("draw"):
                    losses.append(_largest_loss(further))
                if (pays := case.entries.get("pays")) and re.match(LOSS, pays.text):
                    losses.append(-pays.read(_gain))
    return max(losses)


def _net_pays(stake: int, text: str) -> str:
    """Return the pays of a gain or loss, where the stake is the most that a play can lose."""
    if fold(text) in ("push", "0"):
        return read_pays("push")
    if "$" not in text:
        raise ValueError(
            f"{quote(text)} has no amount, in a game with no 'cost' whose other pays are gains and "
            "losses; write one such as +$12, -$2 or $0"
        )
    return pays_text(Fraction(stake + _gain(text), stake))


def _read_case(node: Node, context: Context, source: Source, score: str) -> Ruling:
    with Section(node, CASE_KEYS) as section:
        again = section.parse("again", values.boolean)
        if ("pays" in section) + ("draw" in section) + again != 1:
            section.complain(
                "pays", "a case has either 'pays' or a further 'draw', or 'again: true'"
            )
        when = section.get("when", lambda when: _read_when(when, source, score), None)
        further = section.get("draw", lambda draw: _read_draw(draw, context), None)
        pays = section.value("pays", context.read_pays, "lose")
        return Ruling(node, when, None if again else further or pays)


def _read_draw(node: Node, context: Context) -> Draw:
    with Section(node, DRAW_KEYS) as section:
        context = context.with_bag(section)
        if not (source := context.source):
            raise node.error("'bag' is missing")
        take = section.parse("take", values.whole(1, limits.BAG_ITEMS))
        # A faulty score ends the reading here, as the cases mean nothing without it.
        written = section["score"] if "score" in section else section.default("score")
        score, worths = _read_score(written, source)
        if take > 1 and score == ITEM:
            section.complain(
                "take", "several items need a score: sum, same, hand or {count: [items]}"
            )
        if score == HAND and (take not in (3, 5) or context.replace):
            section.complain("score", "a poker hand needs 'take: 3' or 'take: 5', and no 'replace'")
        cases = gather(
            lambda case: _read_case(case, context, source, score), section["cases"].items
        )
        return Draw(node, source, context.replace, take, score, worths, cases)


def build(name: str, section: Section) -> PayTable:
    if (cost := section.value("cost", values.money, None)) == 0:
        section.complain("cost", "the cost must be above zero")
    shared = section.parse("shared", values.boolean)
    states_net = "cost" not in section and bool(cost := _largest_loss(section["draw"]))
    if cost and states_net:
        context = Context(partial(_net_pays, cost)).with_bag(section)
    else:
        context = Context(partial(_pays, cost or int("cost" in section))).with_bag(section)
    rule = DrawRule(_read_draw(section["draw"], context))
    style = Style(shared=shared, pace_ms=30_000, price_cents=cost or 0, states_net=states_net)
    with long_work("allowed branches followed", limits.BRANCHES) as tick:

        def count(chance: Chance) -> str:
            tick(1)
            return rule.count(chance)

        table = tabulate(name, count, {"play": rule.pays.get}, style, partial(play_rule, rule.play))
    section.problems += rule.problems()
    table.is_replaced, table.preface = _replacement(list(rule.first.with_later()))
    places = [section.node, *(draw.node for draw in rule.first.with_later())]
    written = (place.entries.get("replace") for place in places)
    if rule.first.empties() and not any(each and not each.is_absent for each in written):
        section.complain(
            "bag",
            "a draw empties the bag, so what it takes is certain. Beside 'bag', write 'replace: "
            "true' if each item goes back before the next is taken, as with coins or dice, or "
            "else 'replace: false'",
        )
    return table


def spell_out(draw: Node, source: Source | None = None) -> Node:
    """Return a game or a draw with `replace` stated, and with numbers in place of comparisons."""
    stated = {key: entry for key, entry in draw.entries.items() if not entry.is_absent}
    if "bag" in stated:
        source = read_bag(stated["bag"])
        usual = Node(str(source.is_replaced).lower(), draw.where)
        draw = draw.with_entry("replace", stated.get("replace", usual))
    if "draw" in stated:
        draw = draw.with_entry("draw", spell_out(stated["draw"], source))
    if source and "cases" in stated:
        score = stated.get("score", Node(ITEM, draw.where))
        cases = [spell_out(case, source) for case in stated["cases"].items]
        if score.is_mapping:
            counted = source.as_numbers(score.entries["count"])
            draw = draw.with_entry("score", score.with_entry("count", counted))
        elif fold(score.text) == ITEM:
            cases = [c.with_entry("when", source.as_numbers(c.entries["when"])) for c in cases]
        draw = draw.with_entry("cases", Node(cases, draw.where))
    return draw


def _replacement(draws: list[Draw]) -> tuple[bool | None, str]:
    """Return whether the draws go back in the bag, or None if only some do, and that in words."""
    if len({draw.replace for draw in draws}) == 1:
        return draws[0].replace, f"Draws {REPLACEMENT[draws[0].replace]}"
    lines = []
    for replace, words in REPLACEMENT.items():
        bags = dict.fromkeys(f"the {draw.source.kind}" for draw in draws if draw.replace == replace)
        lines.append(f"Draws from {' and '.join(bags)} {words}")
    return None, "\n".join(lines)


KIND = Kind(
    build,
    {
        **BAG_KEYS,
        "cost": Key("The price of a play, for prizes in dollars"),
        "shared": Key("Whether one draw serves the whole table", default="false"),
        "draw": Key("The first draw", "draw", True),
    },
    shapes={
        "draw": shapes.section(DRAW_KEYS),
        "cases": shapes.list_of(shapes.section(CASE_KEYS)),
        "score": shapes.either(shapes.ref("value"), shapes.section(SCORE_KEYS)),
    },
    spell_out=spell_out,
)
