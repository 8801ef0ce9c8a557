"""Reads what every machine has: strips, as lists of symbols or as weights, and pays."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import gcd, lcm

from casino.core.errors import quote, suggest
from casino.core.names import fold
from casino.games.reels.stated import Strips
from casino.reading import limits, values
from casino.reading.tree import Node, gather

STRIPS = "A list of symbols for each reel, or a .csv or .xlsx file with a column for each"
SymbolParser = Callable[[str], str]
MOST_CREDITS = 10**12
FINEST_PARTS: int = 10**limits.PAY_DECIMALS


def symbol_of(text: str) -> str:
    """Return a symbol, or a stop with two of them, in the form in which they are compared."""
    return "+".join(fold(part) for part in values.name(text).split("+"))


def faces_on(strips: Strips) -> set[str]:
    """Return every symbol. A stop such as `bar+7` has two."""
    return {face for strip in strips for stop in set(strip) for face in stop.split("+")}


def most_shown(strip: Sequence[str], symbols: set[str], rows: int, may_gather: bool) -> int:
    """Return the most of these symbols that a reel can show. In a cascade they `may_gather`."""
    fits = [not symbols.isdisjoint(stop.split("+")) for stop in strip]
    if may_gather and any(fits):
        return rows
    wrapped = fits + (fits[:rows] * rows)[:rows]
    return max(sum(wrapped[stop : stop + rows]) for stop in range(len(strip)))


def symbols_on(shown: set[str]) -> SymbolParser:
    def parse(text: str) -> str:
        if symbol_of(text) not in shown:
            raise ValueError(
                f"the symbol {quote(text)} is on no reel; {suggest(text, sorted(shown))}"
            )
        return symbol_of(text)

    return parse


def idle_symbols(shown: set[str], used: set[str]) -> tuple[str, ...]:
    """Return a warning of the symbols that never pay, since they may be misspelt."""
    idle = ", ".join(
        sorted(symbol for symbol in shown - used if symbol.strip("-_ ") not in ("", "blank"))
    )
    return (f"these symbols are on a reel but never pay: {idle}",) if idle else ()


def read_strips(node: Node) -> list[list[str]]:
    if len(node.items) > limits.REELS:
        raise node.error(f"too many reels: the limit is {limits.REELS}")
    return gather(_read_strip, node.items)


def spellings(strips: Node) -> dict[str, str]:
    """Return each symbol as it was first written."""
    written = [
        s.key if reel.is_mapping else s.text
        for reel in strips.items
        for s in (reel.entries.values() if reel.is_mapping else reel.items)
    ]
    return {symbol_of(text): text for text in reversed(written)}


def _read_strip(node: Node) -> list[str]:
    if node.is_text:
        raise node.error("a reel is a list of symbols, or a mapping of symbol: weight")
    if not node.is_mapping:
        return gather(lambda stop: stop.read(symbol_of), node.items)
    weights = node.read_mapping(symbol_of, lambda entry: entry.read(values.whole(0, limits.STOPS)))
    if not 0 < sum(weights.values()) <= limits.STOPS:
        raise node.error(
            f"the weights of a reel add up to between 1 and {limits.STOPS:,}, the limit"
        )
    return [symbol for symbol, weight in weights.items() for _ in range(weight)]


def pay(text: str) -> int:
    """Return a pay in the finest parts of a credit."""
    values.refuse_thousands_point(text, r"\d\d0")
    amount = values.decimal(text, "a pay, such as 25 or 0.4")
    if amount > MOST_CREDITS:
        raise ValueError(f"{quote(text)} is too large: the limit is {MOST_CREDITS:,}")
    if FINEST_PARTS % amount.denominator:
        raise ValueError(f"{quote(text)} is too fine: the limit is {limits.PAY_DECIMALS} decimals")
    return int(amount * FINEST_PARTS)


def common_step(*amounts: int | Fraction) -> Fraction:
    """Return the largest step that divides a credit and these amounts, in its finest parts."""
    parts = gcd(FINEST_PARTS, *(amount.numerator for amount in amounts))
    return Fraction(parts, lcm(*(amount.denominator for amount in amounts)))
