"""The range of a key that is varied, and the values within it that can be tried.

A range is kept as numbers in the unit that the user wrote. A *position* is a whole number of steps
from zero, and is spelt as text that the scenario's own readers then read.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from math import ceil, floor, log10
from typing import NamedTuple

from casino.core.errors import quote
from casino.core.names import fold
from casino.reading import values
from casino.reading.tree import Node
from casino.scenario import keys
from casino.scenario.amounts import TIMES

FEWEST_STEPS = 10_000  # in a range, if the key takes such fine values
CENT = Fraction(1, 100)


class Notation(NamedTuple):
    """How a kind of value is written. `pattern` has a gap for the number."""

    unit: str
    pattern: str
    read: Callable[[str], Fraction]


NUMBER = Notation("number", "{}", values.signed(values.ratio))
MONEY = Notation("dollars", "${}", lambda text: Fraction(values.money(text), 100))
SHARE = Notation("share", "{}%", lambda text: 100 * values.signed(values.ratio)(text))
MULTIPLE = Notation("times", "{}x", lambda text: values.ratio(text.rstrip(f"{TIMES} ")))
RATE = Notation("per hour", "{}/h", lambda text: values.rate(text) * values.HOUR_MS)
PAYS = Notation("to 1", "{} to 1", lambda text: values.pays(text) - 1)


@dataclass(frozen=True)
class KeyRange:
    path: str
    notation: Notation
    low: Fraction
    high: Fraction
    ends: tuple[Node, Node]  # as they were written
    step: Fraction
    is_whole: bool = False

    @property
    def key(self) -> str:
        return fold(self.path.rpartition(".")[2])

    @property
    def scales_arrivals(self) -> bool:
        """Return whether each value is a share of the arrivals that the scenario has."""
        return self.key == "arrivals" and self.notation in (SHARE, MULTIPLE)

    @property
    def positions(self) -> tuple[int, int]:
        """Return the first and the last. They stand for the ends, even those between two steps."""
        return floor(self.low / self.step), ceil(self.high / self.step)

    def number(self, position: float) -> Fraction:
        return min(self.high, max(self.low, Fraction(position) * self.step))

    def plain(self, position: float) -> float:
        """Return a value as JSON gives it, where a share is a part of 1."""
        number = self.number(position)
        return float(number / 100 if self.notation == SHARE else number)

    def node(self, position: int) -> Node:
        """Return a value as a scenario would have it."""
        number = self.number(position)
        if number and number in (self.low, self.high):
            return self.ends[0] if number == self.low else self.ends[1]
        return self.spelt(number)

    def spelt(self, number: Fraction) -> Node:
        return Node(self.notation.pattern.format(f"{_decimal(number):f}"), self.ends[0].where)

    def shown(self, number: Fraction) -> str:
        """Return a value as people read it."""
        has_cents = self.notation == MONEY and number.denominator > 1
        return self.notation.pattern.format(f"{_decimal(number):,{'.2' if has_cents else ''}f}")

    def shown_at(self, position: int) -> str:
        number = self.number(position)
        is_as_written = self.notation == PAYS or number % self.step
        return self.node(position).text if is_as_written else self.shown(number)

    def suited(self, accepts: Callable[[Node], bool]) -> KeyRange:
        """Return the range with a step that the key takes, which is found by offering it values.

        So no list of the keys' types is needed, and a key of any game can be varied.
        """

        def takes(step: Fraction) -> bool:
            # A last digit of 1 makes sure that the value lies on no coarser step.
            number = ceil(self.low / step / 10) * 10 * step + step
            return accepts(self.spelt(number if number < self.high else self.low + step))

        if self.notation == NUMBER and not takes(Fraction(1, 1000)):
            if self.low.denominator == self.high.denominator == 1 and not takes(Fraction(1, 10)):
                return replace(self, step=Fraction(1), is_whole=True)
            if accepts(replace(self, notation=MONEY).spelt(self.high)):
                return replace(self, notation=MONEY, step=max(CENT, self.step))
        step = self.step
        while 10 * step < self.high - self.low and not takes(step):
            step *= 10
        return replace(self, step=step)


def _decimal(number: Fraction) -> Decimal:
    return Decimal(number.numerator) / number.denominator


def read_range(path: str, ends: tuple[Node, Node]) -> KeyRange:
    """Read the ends of a range, in either order."""
    steps = fold(path).split(".")
    if steps[0] in keys.RUN:
        raise ends[0].error(f"{quote(steps[0])} is no part of the casino, and cannot be varied")
    if steps[-1] in ("opens", "closes"):
        raise ends[0].error("a time of day cannot be varied; list the times to try in a 'sweep'")
    # Zero needs no unit, and an amount needs no $.
    stated = [end.read(_notation) for end in ends if end.text != "0"] or [NUMBER]
    # Of two units of time, the shorter reads better: 37min, and not 0.6167h.
    notation = MONEY if MONEY in stated else min(stated, key=_unit_ms)
    kinds = {MONEY.unit if notation == MONEY and n == NUMBER else _kind(n) for n in stated}
    if len(kinds) > 1:
        raise ends[0].error("write both ends in the same way, as in 5%..20% or 10min..2h")
    low, high = (end.read(notation.read) for end in ends)
    if low == high:
        raise ends[0].error("the two ends are the same; give a range to search")
    if low > high:
        low, high, ends = high, low, (ends[1], ends[0])
    step = Fraction(10) ** floor(log10((high - low) / FEWEST_STEPS))
    return KeyRange(path, notation, low, high, ends, step)


def _unit_ms(notation: Notation) -> int:
    """Return the length of a unit of time, or 0 for any other unit."""
    return values.UNITS_MS.get(notation.unit, 0)


def _kind(notation: Notation) -> str:
    return "duration" if _unit_ms(notation) else notation.unit


def _notation(text: str) -> Notation:
    if "$" in text:
        return MONEY
    if text.endswith("%"):
        return SHARE
    if text[-1] in TIMES:
        return MULTIPLE
    for notation in (NUMBER, RATE, PAYS):
        with suppress(ValueError):
            notation.read(text)
            return notation
    with suppress(ValueError):
        values.duration(text)
        unit = re.findall("[a-z]+", fold(text))[-1]
        unit_ms = values.UNITS_MS[unit]
        return Notation(unit, "{}" + unit, lambda end: Fraction(values.duration(end), unit_ms))
    raise ValueError(
        f"{quote(text)} is not a value that can be varied, such as 4, $25, 5%, 40/h, 45min, 20x or "
        "6 to 5"
    )
