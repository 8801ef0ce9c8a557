"""Reads a condition, or a whole script, in the language of the `dealer` program."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise, permutations, product
from os.path import isfile
from pathlib import Path
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from casino.core.errors import Problem, ScenarioError, Where, quote, suggest
from casino.games.bridge import cards
from casino.games.bridge.cards import HAND_SIZE, SEATS, SUIT_LETTERS, SUITS, Hands
from casino.games.bridge.terms import COMPARISONS, Count, Shape, Terms
from casino.reading import limits
from casino.reading.text import read_text, tidy

MOST_DEALS = 10**12
MOST_CELLS = 2000  # in one frequency table
COUNTS = {
    **{name: name for name in ("hcp", "controls", "losers", "top2", "top3", "top4", "top5")},
    **{"aces": "A", "kings": "K", "queens": "Q", "jacks": "J", "tens": "T"},
}
WORDS = (*COUNTS, *SUITS, "shape", "hascard", "and", "or", "not", "condition", "predeal", "action")
# Words of `dealer` that have no counterpart here.
LACKING = r"pointcount|altcount|pt\d|c13|cccc|quality|tricks?|score|imps?|rnd|evalcontract"
VULNERABILITIES = {"none": "None", "ns": "NS", "ew": "EW", "all": "All", "both": "All"}
SHAPES = [(*rest, HAND_SIZE - sum(rest)) for rest in product(range(14), repeat=3) if sum(rest) < 14]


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
    terms: Terms = field(default_factory=Terms)
    condition: int | None = None  # every deal meets a script without one
    known: Hands = cards.NO_CARDS
    limits: dict[str, int] = field(default_factory=dict)  # `generate` and `produce`
    dealer: int | None = None
    vulnerable: str | None = None  # as PBN has it
    actions: list[Average | Frequency] = field(default_factory=list)
    variables: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    prints: list[str] = field(default_factory=list)  # the print actions, which are ignored


class Written(NamedTuple):
    """An expression."""

    term: int
    first: Token
    operator: str = ""  # the one applied last, unless it is in brackets


def file_named(text: str, folder: Path = Path()) -> Path | None:
    """A condition always has a bracket, so a word with a point or a slash means a file."""
    path = folder / text.strip().replace("\\", "/")
    looks_so = re.fullmatch(r"[^()\n=<>]*[./\\][^()\n=<>]*[A-Za-z]", text.strip())
    return path if looks_so or isfile(path) else None


def read_script(source: str, where: Where, beside: Script | None = None) -> Script:
    """`source` is text, or names a file. It may use the variables of a script `beside` it."""
    if path := file_named(source):
        return parse(read_text(path, where), Where(str(path)), beside, has_lines=True)
    return parse(source, where, beside, has_lines="\n" in source.strip())


def parse(text: str, where: Where, beside: Script | None = None, has_lines: bool = False) -> Script:
    script = Script()
    if beside:
        script = Script(beside.terms, known=beside.known, variables=dict(beside.variables))
    if len(text) > limits.SCRIPT_CHARACTERS:
        raise ScenarioError(
            f"too long: the limit is {limits.SCRIPT_CHARACTERS:,} characters", where
        )
    text = re.sub("[\u201c\u201d]", '"', tidy(text, where.file))
    builder = Builder(script, where, has_lines)
    try:
        Lark.open("dealer.lark", __file__, parser="lalr", transformer=builder).parse(text)
    except UnexpectedInput as error:
        raise ScenarioError(_cause(error, text), builder.place(error.line)) from None
    return script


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
        **dict.fromkeys(["or", "and"], "; join shapes with +" * ("PATTERN" in expected)),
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

    def __init__(self, script: Script, where: Where, has_lines: bool) -> None:
        super().__init__()
        self._script, self._terms, self._where = script, script.terms, where
        self._has_lines = has_lines

    def place(self, line: int | None) -> Where:
        return self._where._replace(line=max(1, line or 1)) if self._has_lines else self._where

    @contextmanager
    def _at(self, token: Token) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise ScenarioError(str(error), self.place(token.line)) from None

    def _warn(self, token: Token, text: str) -> None:
        self._script.warnings.append(str(Problem(self.place(token.line), text)))

    # Statements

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
            raise ValueError(f"'predeal' takes only cards; put {asked} in the condition or --given")

    def condition(self, written: Written) -> None:
        if self._script.condition is not None:
            cause = "this condition replaces the one before it; to ask for both, join them"
            self._warn(written.first, f"{cause} with 'and'")
        self._script.condition = self._as_truth(written).term

    def _as_truth(self, written: Written) -> Written:
        """C takes `hcp(north) == 15 or 16` as always true, which nobody means."""
        term = self._terms[written.term]
        is_amount = any(count.name in ("hcp", "length") for count, _ in term.counts)
        if term.operator == "sum" and (is_amount or (not term.counts and term.number > 1)):
            cause = "a number stands here without a comparison, so it is true unless it is 0"
            example = "hcp(north) == 15 or hcp(north) == 16"
            self._warn(written.first, f"{cause}; write each comparison in full, as in {example}")
        return written

    def definition(self, name: Token, written: Written) -> None:
        with self._at(name):
            if name in self._script.variables:
                raise ValueError(f"{quote(str(name))} is defined twice; to compare, write ==")
        self._script.variables[str(name)] = written.term

    # Actions

    def average(self, title: Token | None, written: Written) -> None:
        self._script.actions.append(Average(self._title(title), written.term))

    def frequency(self, title: Token | None, *axes: tuple[Token, Axis]) -> None:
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

    def axis(self, written: Written, low: int, high: int) -> tuple[Token, Axis]:
        return written.first, Axis(written.term, low, high)

    def bound(self, *tokens: Token) -> int:
        return self._terms[self.number(tokens[-1]).term].number * (-1 if tokens[1:] else 1)

    def printing(self, word: Token, *rest: Any) -> None:
        self._script.prints.append(str(word))

    def printed(self, *item: Any) -> Any:
        return item

    def actions(self, *items: Any) -> None:
        for item in (each[0] for each in items if each and "printes" not in self._script.prints):
            with self._at(item.first if isinstance(item, Written) else item):
                raise ValueError("an action is average, frequency or one that prints")

    # Expressions

    def number(self, digits: Token) -> Written:
        with self._at(digits):
            return Written(self._terms.number(int(digits.lstrip("0")[:20] or 0)), digits)

    def variable(self, name: Token) -> Written:
        with self._at(name):
            if name in self._script.variables:
                return Written(self._script.variables[name], name)
            if re.fullmatch(LACKING, name):
                raise ValueError(_lacking(name))
            hint = suggest(name, [*WORDS, *self._script.variables])
            raise ValueError(f"unknown word {quote(str(name))}; {hint}")

    def bracketed(self, written: Written) -> Written:
        return written._replace(operator="")

    def _sum(self, first: Token, seat: Token, suits: list[int], name: str) -> Written:
        with self._at(first):
            return Written(self._terms.sum({Count(_seat(seat), s, name): 1 for s in suits}), first)

    def length(self, suit: Token, seat: Token) -> Written:
        return self._sum(suit, seat, [_suit(suit)], "length")

    def count(self, word: Token, seat: Token, suit: Token | None) -> Written:
        name = COUNTS.get(word.removesuffix("s")) or COUNTS[word.removesuffix("s") + "s"]
        return self._sum(word, seat, [_suit(suit)] if suit else [0, 1, 2, 3], name)

    def hascard(self, seat: Token, card: Token) -> Written:
        rank, suit = card[:-1].upper().replace("10", "T"), card[-1].upper()
        return self._sum(card, seat, [SUIT_LETTERS.index(suit)], rank)

    def shape(self, seat: Token, shapes: frozenset[Shape]) -> Written:
        with self._at(seat):
            return Written(self._terms.shape(_seat(seat), shapes), seat)

    def shapes(self, *parts: Token | frozenset[Shape]) -> frozenset[Shape]:
        """A comma, or no sign at all, adds as `+` does."""
        found = frozenset[Shape]()
        for before, part in pairwise(("+", *parts)):
            if isinstance(part, frozenset):
                found = found - part if before == "-" else found | part
        return found

    def pattern(self, *tokens: Token) -> frozenset[Shape]:
        written = tuple(None if mark in "xX" else int(mark) for mark in tokens[-1])
        found = frozenset(
            shape
            for order in (set(permutations(written)) if tokens[1:] else [written])
            for shape in SHAPES
            if all(wanted in (None, n) for wanted, n in zip(order, shape, strict=True))
        )
        if not found:
            self._warn(tokens[-1], f"no hand of {HAND_SIZE} cards has the shape {tokens[-1]}")
        return found

    def _apply(self, operator: str, *operands: Written) -> Written:
        with self._at(operands[-1].first):
            term = self._terms.apply(operator, *(each.term for each in operands))
        return Written(term, operands[0].first, operator)

    def binary(self, left: Written, operator: Token, right: Written) -> Written:
        if operator in COMPARISONS and left.operator in COMPARISONS:
            cause = "this compares the 0 or 1 of another comparison; for a range, write two"
            self._warn(operator, f"{cause} and join them with 'and'")
        if operator in COMPARISONS and left.operator == "not":
            self._warn(operator, "'not' applies before the comparison; put that in brackets")
        value = self._terms[right.term]
        is_span = right.operator == "-" and not value.counts and value.number < 0
        if operator in COMPARISONS and is_span:
            cause = f"this subtracts, and so compares with {value.number}; for a range, write two"
            self._warn(operator, f"{cause} comparisons and join them with 'and'")
        return self._apply(str(operator), left, right)

    def negative(self, written: Written) -> Written:
        zero = Written(self._terms.number(0), written.first)
        return self.bracketed(self._apply("-", zero, written))

    def not_(self, written: Written) -> Written:
        return self._apply("not", written)

    def and_(self, left: Written, right: Written) -> Written:
        return self._apply("and", self._as_truth(left), self._as_truth(right))

    def or_(self, left: Written, right: Written) -> Written:
        return self._apply("or", self._as_truth(left), self._as_truth(right))

    def choice(self, *operands: Written) -> Written:
        return self._apply("?", *operands)


def _seat(word: str) -> int:
    return SEATS.index(word.lower())


def _suit(word: str) -> int:
    return SUITS.index(word.removesuffix("s") + "s")
