"""Reads a whole number that is fixed, or is drawn by weights."""

from collections.abc import Callable
from fractions import Fraction
from math import gcd

from casino.core.streams import whole_weights
from casino.games.reels.stated import Weights
from casino.reading import limits, values
from casino.reading.tree import Node


def read_drawn(node: Node, parse: Callable[[str], int]) -> tuple[int, Weights]:
    """Return the highest value that can come, and the weights if any other can too."""
    if not node.is_mapping:
        return node.read(parse), ()
    written = node.read_mapping(parse, lambda entry: entry.read(_weight))
    if not (shares := {value: weight for value, weight in sorted(written.items()) if weight}):
        raise node.error("the weights are all zero, so nothing can be drawn; give one above 0")
    if len(shares) > limits.DRAWN_VALUES:
        raise node.error(f"too many values to draw from: the limit is {limits.DRAWN_VALUES}")
    whole = whole_weights(shares.values())
    step = gcd(*whole)
    weights = tuple((value, weight // step) for value, weight in zip(shares, whole, strict=True))
    if sum(weight for _, weight in weights) > limits.DRAWN_WEIGHTS:
        raise node.error(
            f"the weights are too fine: as whole numbers, they add up to {limits.DRAWN_WEIGHTS:,} "
            "at most"
        )
    return max(shares), weights if len(weights) > 1 else ()


def _weight(text: str) -> Fraction:
    values.refuse_thousands_point(text)
    weight = values.decimal(text.removesuffix("%").strip(), "a weight, such as 3 or 0.25")
    return weight / 100 if text.endswith("%") else weight
