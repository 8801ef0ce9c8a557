"""Builds a `Script` as Lark parses its text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise, permutations, product
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from casino.core.errors import ScenarioError, Where, quote
from casino.games.bridge import cards, evaluation, syntax_errors
from casino.games.bridge.cards import HAND_SIZE, RANKS, SEATS
from casino.games.bridge.doubts import Doubt, Doubts, Expression, ShapePattern
from casino.games.bridge.scripts import (
    COUNTS,
    MOST_DEALS,
    USUAL_POINTS,
    Average,
    Axis,
    Frequency,
    Script,
)
from casino.games.bridge.terms import COMPARISONS, Shape, SuitCount
from casino.games.cards.deck import SUIT_LETTERS, SUIT_NAMES, in_letters
from casino.reading import values
from casino.wording.keywords import mention

MOST_CELLS = 2000  # in one frequency table
VULNERABILITIES = {"none": "None", "ns": "NS", "ew": "EW", "all": "All", "both": "All"}
SHAPES = [(*rest, HAND_SIZE - sum(rest)) for rest in product(range(14), repeat=3) if sum(rest) < 14]
FLAT_SHAPES = frozenset(permutations((4, 3, 3, 3)))


@v_args(inline=True)
class ScriptBuilder(Transformer[Token, None]):
    """Has a method for each rule of dealer.lark. They are called in the order of the text."""

    def __init__(self, script: Script, text: str, where: Where, has_lines: bool) -> None:
        super().__init__()
        self._script, self._terms, self._where = script, script.terms, where
        self._text, self._has_lines = text, has_lines
        self._doubts = Doubts(script.terms, text)
        self._condition_at: tuple[int, int] | None = None
        self._last_condition: Expression | None = None

    def read(self) -> None:
        """Fill in the script. Raise `ScenarioError` for a fault, and `Doubt` for a likely slip."""
        try:
            Lark.open("dealer.lark", __file__, parser="lalr", transformer=self).parse(self._text)
        except UnexpectedInput as error:
            cause = syntax_errors.unexpected(error, self._text)
            raise ScenarioError(cause, self.place(error.pos_in_stream)) from None

    def place(self, position: int | None) -> Where:
        if not self._has_lines:
            return self._where
        return self._where._replace(line=1 + self._text.count("\n", 0, position))

    def _error(self, cause: str, part: Token | Expression) -> ScenarioError:
        return ScenarioError(cause, self.place(_extent(part, part)[0]))

    @contextmanager
    def _at(self, part: Token | Expression) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise self._error(str(error), part) from None

    # Statements

    def start(self, *statements: None) -> None:
        """Judge the condition last, since a slip in what follows may have cut it short."""
        if self._last_condition:
            self._doubts.check_truth(self._last_condition)

    def title(self, text: Token) -> None:
        self._script.title = " ".join(text[1:-1].split())

    def seed(self, number: Token) -> None:
        with self._at(number):
            self._script.seed = values.seed(str(number))

    def pointcount(self, word: Token, *numbers: Token) -> None:
        if self._script.points is not None:
            raise self._error("'pointcount' comes once, in the main script, before any hcp", word)
        if len(numbers) > len(RANKS):
            raise self._error("'pointcount' takes up to 13 numbers, from the ace down", word)
        self._script.points = dict(zip(reversed(RANKS), map(self.bound, numbers), strict=False))

    def limit(self, word: Token, number: Token) -> None:
        if not 0 < int(number[:20]) <= MOST_DEALS:
            raise self._error(f"'{word}' takes a number from 1 to {MOST_DEALS:,}", word)
        self._script.limits[str(word)] = int(number)

    def vulnerable(self, word: Token) -> None:
        if word.lower() not in VULNERABILITIES:
            cause = f"{quote(str(word))} is no vulnerability: use none, NS, EW or all"
            raise self._error(cause, word)
        self._script.vulnerable = VULNERABILITIES[word.lower()]

    def dealer(self, seat: Token) -> None:
        self._script.dealer = _seat(seat)

    def known(self, seat: Token, *holdings: Token) -> None:
        for each in holdings:
            with self._at(each):
                suit, script = SUIT_LETTERS.index(each[0].upper()), self._script
                script.known = cards.with_cards(script.known, _seat(seat), suit, each[1:])

    def known_length(self, suit: Token, seat: Token, *rest: Token) -> None:
        advice = f"put {suit}({seat}){''.join(rest)} in the condition or {mention('given')}"
        raise self._error(f"'predeal' takes only cards; {advice}", suit)

    def condition(self, *parts: Any) -> None:
        written = parts[-1]
        if self._condition_at:
            first_line = self.place(self._condition_at[0]).line
            earlier = f"the one on line {first_line}" if first_line else "the one before it"
            cause = f"this condition would replace {earlier}; join them with 'and', or delete one"
            raise Doubt(cause, *self._condition_at, "", shown_at=written.start)
        self._script.condition, self._condition_at = written.term, _extent(parts[0], written)
        self._last_condition = written

    def definition(self, name: Token, written: Expression) -> None:
        if name in self._script.variables:
            raise self._error(f"{quote(str(name))} is defined twice; to compare, write ==", name)
        self._script.variables[str(name)] = written

    # Actions

    def average(self, title: Token | None, written: Expression) -> None:
        self._script.actions.append(Average(self._title(title), written.term))

    def frequency(self, title: Token | None, *axes: tuple[Expression, Axis]) -> None:
        cells = 1
        for first, axis in axes:
            cells *= axis.high - axis.low + 3
            if axis.low > axis.high or cells > MOST_CELLS:
                cause = f"a frequency runs upward, to a limit of {MOST_CELLS:,} cells"
                raise self._error(cause, first)
        self._script.actions.append(Frequency(self._title(title), tuple(axis for _, axis in axes)))

    def _title(self, title: Token | None) -> str:
        usual = f"action {len(self._script.actions) + 1}"
        return title[1:-1].replace("\n", " ") if title else usual

    def axis(self, written: Expression, low: int, high: int) -> tuple[Expression, Axis]:
        return written, Axis(written.term, low, high)

    def bound(self, *tokens: Token) -> int:
        (size,) = self.number(tokens[-1]).numerals
        return -size if tokens[0] == "-" else size

    def printing(self, word: Token, *rest: Any) -> None:
        self._script.prints.append(str(word))

    def printed(self, *item: Any) -> Any:
        return item

    def actions(self, *items: Any) -> None:
        if (strays := [each[0] for each in items if each]) and "printes" not in self._script.prints:
            raise self._error("an action is average, frequency or one that prints", strays[0])

    # Expressions

    def number(self, digits: Token) -> Expression:
        with self._at(digits):
            value = int(digits.lstrip("0")[:20] or 0)
            term = self._terms.number(value)
        return Expression(term, *_extent(digits, digits), is_numeral=True, numerals=(value,))

    def variable(self, name: Token) -> Expression:
        if named := self._script.variables.get(name):
            return Expression(named.term, *_extent(name, name), numerals=named.numerals)
        raise self._error(syntax_errors.unknown_word(str(name), self._script.variables), name)

    def bracketed(self, opening: Token, written: Expression, closing: Token) -> Expression:
        start, end = _extent(opening, closing)
        return written._replace(start=start, end=end, operator="")

    def _sum(
        self, call: tuple[Token, ...], suits: Sequence[int], worths: dict[str, int]
    ) -> Expression:
        """Return a sum of counts. `call` has each token of such as `hcp(north)`, the seat third."""
        seat = _seat(call[2])
        counts = {SuitCount(seat, suit, name): n for suit in suits for name, n in worths.items()}
        with self._at(call[0]):
            return Expression(self._terms.sum(counts), *_extent(call[0], call[-1]))

    def length(self, *call: Token) -> Expression:
        return self._sum(call, [_suit(call[0])], {"length": 1})

    def count(self, *call: Token) -> Expression:
        word = call[0].removesuffix("s")
        worths = {COUNTS.get(word) or COUNTS[word + "s"]: 1}
        if word == "hcp":
            worths = self._script.points = self._script.points or USUAL_POINTS
        suits = [_suit(each) for each in call if each.type == "SUIT"]
        return self._sum(call, suits or range(4), worths)

    def cccc(self, *call: Token) -> Expression:
        suits, terms = self._sum(call, range(4), {"cccc": 1}), self._terms
        with self._at(suits):
            losses = map(terms.number, (evaluation.FLAT_HAND, evaluation.FIRST_DOUBLETON))
            loss = terms.apply("?", terms.shape(_seat(call[2]), FLAT_SHAPES), *losses)
            return suits._replace(term=terms.apply("-", suits.term, loss))

    def hascard(self, *call: Token) -> Expression:
        card = in_letters(call[-2])
        return self._sum(call, [SUIT_LETTERS.index(card[1])], {card[0]: 1})

    def shape(self, *call: Any) -> Expression:
        word, _, seat, comma, patterns, closing = call
        self._doubts.check_shapes(patterns, comma.end_pos, closing.start_pos)
        found = frozenset[Shape]()
        for each in patterns:
            found = found - each.shapes if each.sign == "-" else found | each.shapes
        with self._at(word):
            return Expression(self._terms.shape(_seat(seat), found), *_extent(word, closing))

    def shapes(self, *parts: Token | ShapePattern) -> list[ShapePattern]:
        """Return the patterns with their signs. A comma, or no sign at all, adds as `+` does."""
        return [
            part._replace(sign="-") if before == "-" else part
            for before, part in pairwise(("+", *parts))
            if isinstance(part, ShapePattern)
        ]

    def pattern(self, *tokens: Token) -> ShapePattern:
        written = tuple(None if mark in "xX" else int(mark) for mark in tokens[-1])
        in_any_order = len(tokens) > 1
        found = frozenset(
            shape
            for order in (set(permutations(written)) if in_any_order else [written])
            for shape in SHAPES
            if all(wanted in (None, n) for wanted, n in zip(order, shape, strict=True))
        )
        return ShapePattern(str(tokens[-1]), in_any_order, found)

    def _apply(self, operator: str, *operands: Expression) -> Expression:
        with self._at(operands[-1]):
            term = self._terms.apply(operator, *(each.term for each in operands))
        return Expression(term, *_extent(operands[0], operands[-1]), operator, operands)

    def binary(self, left: Expression, operator: Token, right: Expression) -> Expression:
        written = self._apply(str(operator), left, right)
        self._doubts.check_binary(written)
        amounts = [each for each in (left, right) if self._terms.constant(each.term) is None]
        if operator in COMPARISONS and len(amounts) == 1:
            text = self._text[amounts[0].start : amounts[0].end]
            self._script.compared.setdefault(amounts[0].term, " ".join(text.split()))
        is_typed = right.is_numeral and (left.is_numeral or left.operator in ("-", "/"))
        if operator in ("-", "/") and is_typed and left.numerals:
            return written._replace(numerals=left.numerals + right.numerals)
        return written

    def negative(self, sign: Token, written: Expression) -> Expression:
        zero = Expression(self._terms.number(0), *_extent(sign, sign))
        return self._apply("-", zero, written)._replace(operator="")

    def not_(self, word: Token, written: Expression) -> Expression:
        return self._apply("not", written)._replace(start=_extent(word, word)[0])

    def joined(self, left: Expression, word: Token, right: Expression) -> Expression:
        for each in (left, right):
            self._doubts.check_truth(each, is_joined=True)
        whole = self._apply("and" if word in ("and", "&&") else "or", left, right)
        self._doubts.check_joined(whole)
        return whole

    def choice(self, test: Expression, then: Expression, otherwise: Expression) -> Expression:
        self._doubts.check_choice(test, otherwise)
        return self._apply("?", test, then, otherwise)


def _extent(first: Token | Expression, last: Token | Expression) -> tuple[int, int]:
    """Return where in the text the first starts and the last ends."""
    start = first.start if isinstance(first, Expression) else first.start_pos
    end = last.end if isinstance(last, Expression) else last.end_pos
    return start or 0, end or 0


def _seat(word: str) -> int:
    return SEATS.index(word.lower())


def _suit(word: str) -> int:
    return SUIT_NAMES.index(word.removesuffix("s") + "s")
