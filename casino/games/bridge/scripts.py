"""Reads a condition, or a whole script, in the language of the `dealer` program."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise, permutations, product
from os.path import isfile
from pathlib import Path
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from casino.core.errors import ScenarioError, Where, quote, suggest
from casino.games.bridge import cards, evaluation
from casino.games.bridge.cards import HAND_SIZE, RANKS, SEATS, Hands
from casino.games.bridge.doubts import Doubt, Doubts, Expression, ShapePattern
from casino.games.bridge.terms import Shape, SuitCount, TermList
from casino.games.cards.deck import SUIT_LETTERS, SUIT_NAMES, in_letters
from casino.reading import limits, values
from casino.reading.text import read_text, tidy
from casino.wording.keywords import mention

MOST_DEALS = 10**12
MOST_CELLS = 2000  # in one frequency table
COUNTS = {
    **{name: name for name in ("hcp", "controls", "losers", "top2", "top3", "top4", "top5")},
    "quality": "quality",
    **{"aces": "A", "kings": "K", "queens": "Q", "jacks": "J", "tens": "T"},
}
WORDS = (
    *COUNTS,
    *SUIT_NAMES,
    "cccc",
    "shape",
    "hascard",
    "and",
    "or",
    "not",
    "condition",
    "predeal",
    "action",
)
# Words of `dealer` that have no counterpart here.
LACKING = r"altcount|pt\d|c13|tricks?|score|imps?|rnd|evalcontract"
USES = {
    "title": 'title "Weak twos"',
    "seed": "seed 5",
    "pointcount": "pointcount 6 4 2 1",
    "cccc": "cccc(north)",
    "quality": "quality(north, spades)",
}
VULNERABILITIES = {"none": "None", "ns": "NS", "ew": "EW", "all": "All", "both": "All"}
USUAL_POINTS = {"hcp": 1}  # as multiples of counts, like the ranks of a `pointcount`
SHAPES = [(*rest, HAND_SIZE - sum(rest)) for rest in product(range(14), repeat=3) if sum(rest) < 14]
FLAT_SHAPES = frozenset(permutations((4, 3, 3, 3)))


class Axis(NamedTuple):
    term: int
    low: int
    high: int


class Average(NamedTuple):
    title: str
    term: int


class Frequency(NamedTuple):
    title: str
    axes: tuple[Axis, ...]


@dataclass
class Script:
    terms: TermList = field(default_factory=TermList)
    condition: int | None = None  # every deal meets a script without one
    known: Hands = cards.NO_CARDS
    limits: dict[str, int] = field(default_factory=dict)  # `generate` and `produce`
    dealer: int | None = None
    vulnerable: str | None = None  # as PBN has it
    actions: list[Average | Frequency] = field(default_factory=list)
    variables: dict[str, Expression] = field(default_factory=dict)
    title: str = ""
    seed: int | None = None
    points: dict[str, int] | None = None  # what `hcp` adds up; set by `pointcount` or its first use
    prints: list[str] = field(default_factory=list)  # the print actions, which are ignored


def file_named(text: str, folder: Path = Path()) -> Path | None:
    """A condition always has a bracket, so a word with a point or a slash means a file."""
    path = folder / text.strip().replace("\\", "/")
    looks_so = re.fullmatch(r"[^()\n=<>]*[./\\][^()\n=<>]*[A-Za-z]", text.strip())
    return path if looks_so or isfile(path) else None


def read_script(source: str, where: Where, beside: Script | None = None) -> Script:
    """`source` is text, or names a file. It shares the names and points of a script `beside` it."""
    if path := file_named(source):
        return parse(read_text(path, where), Where(str(path)), beside, has_lines=True)
    return parse(source, where, beside, has_lines="\n" in source.strip())


def parse(text: str, where: Where, beside: Script | None = None, has_lines: bool = False) -> Script:
    script = Script()
    if beside:
        script = Script(beside.terms, known=beside.known, points=beside.points or USUAL_POINTS)
        script.variables.update(beside.variables)
    if len(text) > limits.SCRIPT_CHARACTERS:
        raise ScenarioError(
            f"too long: the limit is {limits.SCRIPT_CHARACTERS:,} characters", where
        )
    builder = Builder(script, _tidied(text, where), where, has_lines)
    try:
        builder.read()
    except Doubt as doubt:
        raise ScenarioError(str(doubt), builder.place(doubt.shown_at)) from None
    return script


def spelled_out(text: str, where: Where) -> str:
    """The script, with each doubtful part replaced by a plain form of what `dealer` makes of it."""
    while True:
        tidied = _tidied(text, where)
        try:
            Builder(Script(), tidied, where, has_lines=False).read()
        except Doubt as doubt:
            text = f"{tidied[: doubt.start]} {doubt.literal} {tidied[doubt.end :]}"
        else:
            return text


def _tidied(text: str, where: Where) -> str:
    return re.sub("[\u201c\u201d]", '"', tidy(text, where.file))


def _cause(error: UnexpectedInput, text: str) -> str:
    token = getattr(error, "token", None)
    if token is not None and token.type == "$END":
        return "the text ends too soon; is a closing bracket missing?"
    found = re.match(r"\w+|/\*|\S", text[error.pos_in_stream :])
    word = found[0] if found else ""
    expected = getattr(error, "accepts", None) or getattr(error, "allowed", None) or set()
    if re.fullmatch(LACKING, word):
        return _lacking(word)
    hints = {
        "SEAT": "a seat: north, east, south or west",
        "SUIT": "a suit: spades, hearts, diamonds or clubs",
        "CARD": "a card, with its rank first, as in AS or TC",
        "PATTERN": "a shape of four digits or x, as in 4432 or 5xxx",
        "HOLDING": "cards, with their suit first, as in SAQ542",
    }
    is_plain = len(expected) <= 2 or "PATTERN" in expected
    wanted = [hints[name] for name in hints if name in expected and is_plain]
    advice = {
        "=": "; to compare, write ==",
        "/*": "; the comment is never closed",
        ".": "; numbers are whole",
        "\u2265": "; write >=",
        "\u2264": "; write <=",
        **dict.fromkeys("<>", "; write each comparison in full, with its own left side"),
        **dict.fromkeys(["or", "and"], "; join shapes with +" if "PATTERN" in expected else ""),
        "&": "; write && or and",
        "|": "; write || or or",
    }.get(word, f"; expected {wanted[0]}" if wanted else "")
    if text.startswith(("=>", "=<"), error.pos_in_stream):
        advice = "; write >= or <="
    return f"{quote(word)} cannot stand here, at column {error.column}{advice}"


def _lacking(word: str) -> str:
    return f"{quote(str(word))} is a word of dealer's that is not supported here"


@v_args(inline=True)
class Builder(Transformer[Token, None]):
    """Has a method for each rule of dealer.lark. They are called in the order of the text."""

    def __init__(self, script: Script, text: str, where: Where, has_lines: bool) -> None:
        super().__init__()
        self._script, self._terms, self._where = script, script.terms, where
        self._text, self._has_lines = text, has_lines
        self._doubts = Doubts(script.terms, text)
        self._condition_at: tuple[int, int] | None = None
        self._last_condition: Expression | None = None

    def read(self) -> None:
        """Fill in the script. Raises `ScenarioError` or `Doubt`."""
        try:
            Lark.open("dealer.lark", __file__, parser="lalr", transformer=self).parse(self._text)
        except UnexpectedInput as error:
            raise ScenarioError(
                _cause(error, self._text), self.place(error.pos_in_stream)
            ) from None

    def place(self, position: int | None) -> Where:
        if not self._has_lines:
            return self._where
        return self._where._replace(line=1 + self._text.count("\n", 0, position))

    @contextmanager
    def _at(self, part: Token | Expression) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise ScenarioError(str(error), self.place(_extent(part, part)[0])) from None

    # Statements

    def start(self, *statements: None) -> None:
        """The condition is judged last, since a slip in what follows may have cut it short."""
        if self._last_condition:
            self._doubts.check_truth(self._last_condition)

    def title(self, text: Token) -> None:
        self._script.title = " ".join(text[1:-1].split())

    def seed(self, number: Token) -> None:
        with self._at(number):
            self._script.seed = values.seed(str(number))

    def pointcount(self, word: Token, *numbers: Token) -> None:
        with self._at(word):
            if self._script.points is not None:
                raise ValueError("'pointcount' comes once, in the main script, before any hcp")
            if len(numbers) > len(RANKS):
                raise ValueError(
                    f"'pointcount' takes up to {len(RANKS)} numbers, from the ace down"
                )
        self._script.points = dict(zip(reversed(RANKS), map(self.bound, numbers), strict=False))

    def limit(self, word: Token, number: Token) -> None:
        with self._at(word):
            if not 0 < int(number[:20]) <= MOST_DEALS:
                raise ValueError(f"'{word}' takes a number from 1 to {MOST_DEALS:,}")
        self._script.limits[str(word)] = int(number)

    def vulnerable(self, word: Token) -> None:
        with self._at(word):
            if word.lower() not in VULNERABILITIES:
                raise ValueError(f"{quote(str(word))} is no vulnerability: use none, NS, EW or all")
        self._script.vulnerable = VULNERABILITIES[word.lower()]

    def dealer(self, seat: Token) -> None:
        self._script.dealer = _seat(seat)

    def known(self, seat: Token, *holdings: Token) -> None:
        for each in holdings:
            with self._at(each):
                suit, script = SUIT_LETTERS.index(each[0].upper()), self._script
                script.known = cards.with_cards(script.known, _seat(seat), suit, each[1:])

    def known_length(self, suit: Token, seat: Token, *rest: Token) -> None:
        with self._at(suit):
            asked = f"{suit}({seat}){''.join(rest)}"
            raise ValueError(
                f"'predeal' takes only cards; put {asked} in the condition or {mention('given')}"
            )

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
        with self._at(name):
            if name in self._script.variables:
                raise ValueError(f"{quote(str(name))} is defined twice; to compare, write ==")
        self._script.variables[str(name)] = written

    # Actions

    def average(self, title: Token | None, written: Expression) -> None:
        self._script.actions.append(Average(self._title(title), written.term))

    def frequency(self, title: Token | None, *axes: tuple[Expression, Axis]) -> None:
        cells = 1
        for first, axis in axes:
            with self._at(first):
                cells *= axis.high - axis.low + 3
                if axis.low > axis.high or cells > MOST_CELLS:
                    raise ValueError(f"a frequency runs upward, to a limit of {MOST_CELLS:,} cells")
        self._script.actions.append(Frequency(self._title(title), tuple(axis for _, axis in axes)))

    def _title(self, title: Token | None) -> str:
        return (
            title[1:-1].replace("\n", " ") if title else f"action {len(self._script.actions) + 1}"
        )

    def axis(self, written: Expression, low: int, high: int) -> tuple[Expression, Axis]:
        return written, Axis(written.term, low, high)

    def bound(self, *tokens: Token) -> int:
        return self._terms[self.number(tokens[-1]).term].number * (-1 if tokens[1:] else 1)

    def printing(self, word: Token, *rest: Any) -> None:
        self._script.prints.append(str(word))

    def printed(self, *item: Any) -> Any:
        return item

    def actions(self, *items: Any) -> None:
        for item in (each[0] for each in items if each and "printes" not in self._script.prints):
            with self._at(item):
                raise ValueError("an action is average, frequency or one that prints")

    # Expressions

    def number(self, digits: Token) -> Expression:
        with self._at(digits):
            value = int(digits.lstrip("0")[:20] or 0)
            term = self._terms.number(value)
        return Expression(term, *_extent(digits, digits), is_numeral=True, numerals=(value,))

    def variable(self, name: Token) -> Expression:
        with self._at(name):
            if named := self._script.variables.get(name):
                return Expression(named.term, *_extent(name, name), numerals=named.numerals)
            if re.fullmatch(LACKING, name):
                raise ValueError(_lacking(name))
            if name in USES:
                raise ValueError(f"'{name}' is written as in {USES[name]}")
            hint = suggest(name, [*WORDS, *self._script.variables])
            raise ValueError(f"unknown word {quote(str(name))}; {hint}")

    def bracketed(self, opening: Token, written: Expression, closing: Token) -> Expression:
        start, end = _extent(opening, closing)
        return written._replace(start=start, end=end, operator="")

    def _sum(
        self, call: tuple[Token, ...], suits: Sequence[int], worths: dict[str, int]
    ) -> Expression:
        """`call` has every token of a call such as `hcp(north)`, whose third is always the seat."""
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
        return self._sum(call, suits or range(len(SUIT_NAMES)), worths)

    def cccc(self, *call: Token) -> Expression:
        suits, terms = self._sum(call, range(len(SUIT_NAMES)), {"cccc": 1}), self._terms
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
        """A comma, or no sign at all, adds as `+` does."""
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
        is_typed = right.is_numeral and (left.is_numeral or left.operator in ("-", "/"))
        if operator in ("-", "/") and is_typed and left.numerals:
            return written._replace(numerals=left.numerals + right.numerals)
        return written

    def negative(self, sign: Token, written: Expression) -> Expression:
        zero = Expression(self._terms.number(0), *_extent(sign, sign))
        return self._apply("-", zero, written)._replace(operator="")

    def not_(self, word: Token, written: Expression) -> Expression:
        return self._apply("not", written)._replace(start=_extent(word, word)[0])

    def and_(self, left: Expression, right: Expression) -> Expression:
        return self._joined("and", left, right)

    def or_(self, left: Expression, right: Expression) -> Expression:
        return self._joined("or", left, right)

    def _joined(self, operator: str, *operands: Expression) -> Expression:
        for each in operands:
            self._doubts.check_truth(each, is_joined=True)
        return self._apply(operator, *operands)

    def choice(self, test: Expression, then: Expression, otherwise: Expression) -> Expression:
        self._doubts.check_choice(test, otherwise)
        return self._apply("?", test, then, otherwise)


def _extent(first: Token | Expression, last: Token | Expression) -> tuple[int, int]:
    """Where the first starts and the last ends, in the text."""
    start = first.start if isinstance(first, Expression) else first.start_pos
    end = last.end if isinstance(last, Expression) else last.end_pos
    return start or 0, end or 0


def _seat(word: str) -> int:
    return SEATS.index(word.lower())


def _suit(word: str) -> int:
    return SUIT_NAMES.index(word.removesuffix("s") + "s")
