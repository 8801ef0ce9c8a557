"""Refuses what `dealer` would read against what it says, such as `hcp(north) == 15 or 16`."""

from __future__ import annotations

from typing import NamedTuple

from casino.games.bridge.cards import HAND_SIZE
from casino.games.bridge.terms import COMPARISONS, Shape, TermList

IN_FULL = "write each comparison in full"
REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


class Expression(NamedTuple):
    """An expression, and where it stands in the text."""

    term: int
    start: int
    end: int
    operator: str = ""  # the one applied last, unless it is in brackets
    operands: tuple[Expression, ...] = ()
    is_numeral: bool = False  # it is a number in digits, and not a name for one
    numerals: tuple[int, ...] = ()  # if it is only such numbers with `-` or `/` between them


class ShapePattern(NamedTuple):
    """One item in the list of a `shape`."""

    lengths: str
    in_any_order: bool
    shapes: frozenset[Shape]
    sign: str = "+"

    def __str__(self) -> str:
        return f"any {self.lengths}" if self.in_any_order else self.lengths


class Doubt(Exception):
    """`literal` can replace the text from `start` to `end`, to say what `dealer` makes of it."""

    def __init__(self, cause: str, start: int, end: int, literal: str, shown_at: int = 0) -> None:
        super().__init__(cause)
        self.shown_at = shown_at or start  # the place whose line the message names
        self.start, self.end, self.literal = start, end, literal


class Doubts:
    """Its checks are called in the order of the text, and raise `Doubt`."""

    def __init__(self, terms: TermList, text: str) -> None:
        self._terms, self._text = terms, text
        self._comparisons: list[Expression] = []

    def _source(self, written: Expression) -> str:
        return self._text[written.start : written.end]

    def _shown(self, written: Expression) -> str:
        return " ".join(self._source(written).split())

    def _doubt(self, cause: str, written: Expression, literal: str = "({})") -> Doubt:
        return Doubt(cause, written.start, written.end, literal.format(self._source(written)))

    def _constant(self, written: Expression) -> int | None:
        return self._terms.constant(written.term)

    def _counted(self, written: Expression) -> set[str]:
        return {count.name for count, _ in self._terms[written.term].counts}

    def check_truth(self, written: Expression, is_joined: bool = False) -> None:
        """Raise if a number stands for a truth. A name for 0 or 1 is a switch, and may."""
        if self._terms.size(written.term) <= 1 and not (is_joined and written.is_numeral):
            return
        shown = self._shown(written)
        cause = f"{shown} is a number, which would count as true unless it is 0"
        if meant := self._completed(written):
            advice = f"{IN_FULL}: {meant}"
        elif self._constant(written) is None:
            advice = f"compare it with something, as in {shown} > 0"
        else:
            advice = f"{IN_FULL}, as in hcp(north) == 15 or hcp(north) == 16"
        raise self._doubt(f"{cause}; {advice}", written, "(({}) != 0)")

    def _completed(self, number: Expression) -> str | None:
        """Return the number and the comparison joined to it, each written with both sides."""
        shown, is_constant = self._shown(number), self._constant(number) is not None
        for comparison in reversed(self._comparisons):
            first, second = sorted([comparison, number], key=lambda each: each.start)
            word = self._text[first.end : second.start].strip()
            if word not in ("and", "or", "&&", "||"):
                continue
            (left, right), operator = comparison.operands, comparison.operator
            if is_constant and (first is number or operator not in ("==", "!=")):
                continue
            if not is_constant and self._counted(number) != self._counted(left):
                continue
            if is_constant:
                word = "or" if operator == "==" else "and"
            if is_constant or (first is comparison and self._constant(right) is None):
                completed = f"{self._shown(left)} {operator} {shown}"
            else:
                completed = f"{shown} {operator} {self._shown(right)}"
            if first is number:
                return f"{completed} {word} {self._shown(comparison)}"
            return f"{self._shown(comparison)} {word} {completed}"
        return None

    def check_binary(self, whole: Expression) -> None:
        left, right = whole.operands
        if left.operator == "not":
            denied = self._shown(left.operands[0])
            rest = f"{whole.operator} {self._shown(right)}"
            if whole.operator not in COMPARISONS:
                rest += " ..."
            cause = f"'not' would apply to {denied} alone; write not ({denied} {rest})"
            raise self._doubt(f"{cause}, or else (not {denied}) {rest}", left)
        if whole.operator in COMPARISONS:
            if right.operator == "not":
                cause = "'not' would turn what follows it into 0 or 1; for 'differs from', write !="
                raise self._doubt(cause, right)
            self._check_chain(whole)
            for side, other in ((left, right), (right, left)):
                self._check_range(side, other)
                self._check_reach(whole, side, other)
            self._comparisons.append(whole)

    def _check_chain(self, whole: Expression) -> None:
        left, right = whole.operands
        if left.operator in COMPARISONS:
            inner, links = left, (left.operator, whole.operator)
            first, middle, last = map(self._shown, (*left.operands, right))
        elif right.operator in COMPARISONS:
            inner, links = right, (whole.operator, right.operator)
            first, middle, last = map(self._shown, (left, *right.operands))
        else:
            return
        cause = f"this would compare the 0 or 1 of {self._shown(inner)}"
        if left.operator in COMPARISONS and right.operator in COMPARISONS:
            raise self._doubt(f"{cause}; put each of the two comparisons in brackets", inner)
        meant = f"{middle} {REVERSED[links[0]]} {first} and {middle} {links[1]} {last}"
        raise self._doubt(f"{cause}; {IN_FULL}: {meant}", inner)

    def _check_range(self, side: Expression, other: Expression) -> None:
        """Raise for 15-17, 5-4 or 4/5, by which players mean a range, two suits or either."""
        is_negative = side.operator == "-" and (self._constant(side) or 0) < 0
        if len(side.numerals) < 2 and not is_negative:
            return
        ends = side.numerals or [self._constant(each) or 0 for each in side.operands]
        subject = self._shown(other)
        cause = f"{self._shown(side)} would be worked out as arithmetic"
        advice = f"for a range, write {subject} >= {min(ends)} and {subject} <= {max(ends)}"
        if ends[0] >= ends[1] and max(ends) < 10 and sum(ends) <= HAND_SIZE:
            lengths = "".join(map(str, ends[:4])).ljust(4, "x")
            advice += f"; for the lengths of suits, a shape such as shape(north, {lengths})"
        raise self._doubt(f"{cause}; {advice}; for arithmetic, its result", side, "({} + 0)")

    def _check_reach(self, whole: Expression, truth: Expression, number: Expression) -> None:
        """Raise for such as `(spades(north) == hearts(north)) == 4`, which no card changes."""
        value = self._constant(number) or 0
        if abs(value) <= 1 or self._terms.size(truth.term) > 1 or self._constant(truth) is not None:
            return
        if whole.operator in ("==", "!="):
            holds = whole.operator == "!="
        else:
            is_rising = (value > 0) == (number is whole.operands[1])
            holds = is_rising == whole.operator.startswith("<")
        cause = f"{self._shown(truth)} is only ever 0 or 1, so it cannot be compared with {value}"
        raise self._doubt(f"{cause}; {IN_FULL}", whole, "(1 != 0)" if holds else "(0 != 0)")

    def check_joined(self, whole: Expression) -> None:
        """Raise for such as `spades(north) != 4 or spades(north) != 5`, which no card changes."""
        left, right = whole.operands
        operator, meant = ("!=", "and") if whole.operator == "or" else ("==", "or")
        if left.operator != operator or right.operator != operator:
            return
        (subject, first), (other, second) = left.operands, right.operands
        numbers = {self._constant(first), self._constant(second)} - {None}
        if self._shown(subject) == self._shown(other) and len(numbers) == 2:
            cause = f"{self._shown(whole)} is the same for every deal"
            raise self._doubt(
                f"{cause}; write {self._shown(left)} {meant} {self._shown(right)}", left
            )

    def check_choice(self, test: Expression, otherwise: Expression) -> None:
        if otherwise.operator in COMPARISONS and all(n.is_numeral for n in otherwise.operands):
            cause = f"all of {self._shown(otherwise)} would be the last part of a ? b : c"
            raise self._doubt(f"{cause}; put (a ? b : c) in brackets", otherwise)
        self.check_truth(test)

    def check_shapes(self, patterns: list[ShapePattern], start: int, end: int) -> None:
        """Raise if the patterns, which run from `start` to `end`, do not say what they seem to."""
        possible = "".join(f" {each.sign} {each}" for each in patterns if each.shapes)
        literal = f"xxxx - xxxx{possible}"
        for each in patterns:
            if not each.shapes:
                total = sum(int(mark) for mark in each.lengths if mark.isdigit())
                cause = f"no hand has the shape {each.lengths}: its lengths add up to {total}"
                raise Doubt(f"{cause}, and must come to {HAND_SIZE}", start, end, literal)
        first, *rest = patterns
        added = [each.lengths for each in rest if each.sign == "+"]
        # A shape in any order is named with its longest suit first.
        are_names = all(n.isdigit() and list(n) == sorted(n, reverse=True) for n in added)
        if first.in_any_order and added and are_names and not any(n.in_any_order for n in rest):
            meant = " + any ".join([str(first), *added])
            cause = f"'any' would apply to {first.lengths} alone; write {meant}"
            advice = f"or put {added[0]} first if it runs from spades to clubs"
            raise Doubt(f"{cause}, {advice}", start, end, literal)
