"""A behaviour's argument that is a random value, and so is drawn for each visit."""

import inspect
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from math import floor

from casino.core.money import BILLION
from casino.core.names import fold
from casino.core.random_values import RandomValue, draw
from casino.core.streams import Stream, unit_interval
from casino.reading import functions, values
from casino.reading.tree import Node
from casino.scenario import keys
from casino.scenario.amounts import read_random
from casino.wording.amounts import exact_dollars

SWITCH = "random_arguments"  # if a behaviour has this key as false, none of its arguments is drawn


@dataclass(frozen=True)
class RandomChoice:
    options: tuple[object, ...]
    position: RandomValue

    def draw(self, stream: Stream) -> object:
        return self.options[draw(self.position, stream.word())]


@dataclass(frozen=True)
class RandomAmount:
    """An amount of `least`, and a random number of `steps` more."""

    least: Fraction
    step: Fraction
    steps: RandomValue
    kind: str  # one of `FORMS`

    def draw(self, stream: Stream) -> object:
        amount = self.least + self.step * draw(self.steps, stream.word())
        if self.kind in WHOLE_KINDS:  # to round up or down by chance keeps the mean of a small one
            amount = Fraction(floor(amount + Fraction(unit_interval(stream.word()))))
        return FORMS[self.kind](amount)


RandomArgument = RandomChoice | RandomAmount
# A fixed duration or amount of dollars reaches a function as text, so a drawn one does too.
FORMS: dict[str, Callable[[Fraction], object]] = {
    "int": int,
    "float": float,
    "Fraction": Fraction,
    "duration": lambda ms: f"{ms}ms",
    "money": exact_dollars,
}
WHOLE_KINDS = ("int", "duration", "money")


def looks_random(value: object) -> bool:
    """Return whether this is a mapping whose one key is that of a random value."""
    return isinstance(value, dict) and len(value) == 1 and fold(next(iter(value))) in keys.RANDOM


def is_random(node: Node, about: inspect.Parameter | None) -> bool:
    """Return whether an argument is drawn. It is not if its parameter asks for a mapping."""
    if about and (
        isinstance(about.default, Mapping) or re.search("[dD]ict|Mapping", str(about.annotation))
    ):
        return False
    return looks_random(node.value)


def read_random_argument(node: Node, about: inspect.Parameter | None) -> RandomArgument:
    """Read a random value whose draws have the type that its stated values would have alone."""
    (distribution,), texts = node.entries, list[str]()

    def stand_in(text: str) -> int:
        """Keep the text, and return its position or, for a mean or a median, a billion steps."""
        texts.append(text)
        return len(texts) - 1 if distribution in ("choice", "uniform") else BILLION

    steps = read_random(node, stand_in)
    stated = [functions.argument(Node(text, node.where), about) for text in texts]
    if distribution == "choice":
        return RandomChoice(tuple(stated), steps)
    kind, amounts = _amounts(node, texts, stated)
    if distribution != "uniform":
        if amounts[0] < 0:
            raise node.error("a mean or a median cannot be negative")
        return RandomAmount(Fraction(), amounts[0] / BILLION, steps, kind)
    low, high = amounts
    if low > high:
        raise node.error("give two values, the lower first")
    spread = RandomAmount(low, (high - low) / BILLION, RandomValue.uniform(0, BILLION), kind)
    if kind not in WHOLE_KINDS:
        return spread
    step = Fraction(100 if kind == "money" and low % 100 == high % 100 == 0 else 1)
    return replace(spread, step=step, steps=RandomValue.uniform(0, (high - low) // step))


def _amounts(node: Node, texts: list[str], stated: list[object]) -> tuple[str, list[Fraction]]:
    """Return which of `FORMS` the stated values have, and their amounts."""
    types = {type(each) for each in stated}
    if types <= {int, float, Fraction}:
        kind = next(each for each in (float, Fraction, int) if each in types)
        return kind.__name__, [Fraction(str(each)) for each in stated]
    if any("$" in text for text in texts):
        return "money", [Fraction(Node(text, node.where).read(values.money)) for text in texts]
    with suppress(ValueError):
        return "duration", [Fraction(values.duration(text)) for text in texts]
    raise node.error(
        "only numbers, amounts such as $5, or durations such as 10min can be drawn in this way; "
        f"use 'choice'. To pass the mapping itself, write '{SWITCH}: false' beside the function"
    )
