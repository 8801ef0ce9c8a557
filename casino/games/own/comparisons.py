"""A case's `when` lists values. This says which to list, in place of a comparison such as >= 10."""

import re
from collections.abc import Collection

from casino.core.errors import quote
from casino.core.names import fold
from casino.reading.tree import Node

NUMBER = r" ?(-?\d{1,9}) ?"
# Whether a spelling reaches upward or downward, and how far past its number it starts.
SPELLINGS = {
    rf"(?:>=|=>|≥|at least){NUMBER}": (True, 0),
    rf"{NUMBER}(?:\+|or more|or higher|and up)": (True, 0),
    rf"(?:>|over|above|more than){NUMBER}": (True, 1),
    rf"(?:<=|=<|≤|at most|up to){NUMBER}": (False, 0),
    rf"{NUMBER}(?:or less|or fewer|or lower)": (False, 0),
    rf"(?:<|under|below|less than){NUMBER}": (False, -1),
}


def refuse_comparisons(when: Node, bag: Collection[str], span: range | None) -> None:
    """`span` holds every score that the draw can have, unless its score is the item itself."""
    items = set(map(fold, bag)) if span is None else set()
    for value in when.items:
        if (text := fold(value.text)) not in items and (advice := _advice(text, bag, span)):
            raise value.error(
                f"{quote(value.text)} is a comparison, and 'when' takes only values and ranges; "
                + advice
            )


def _advice(text: str, bag: Collection[str], span: range | None) -> str | None:
    for spelling, (is_upward, past) in SPELLINGS.items():
        if match := re.fullmatch(spelling, text, re.ASCII):
            edge = int(match[1]) + past
            if span is None:
                return "list the items" + _example(bag, edge, is_upward)
            fitting = range(edge, span.stop) if is_upward else range(span.start, edge + 1)
            return f"write {_written(fitting)}" if fitting else "no score here would meet it"
    is_comparison = text.startswith(("<", ">", "=", "!=", "≤", "≥", "≠"))
    return "write a list such as [7, 11], or a range such as 2..5" if is_comparison else None


def _example(bag: Collection[str], edge: int, is_upward: bool) -> str:
    numbers = (int(item) for item in bag if re.fullmatch(NUMBER, item, re.ASCII))
    fitting = sorted(n for n in numbers if (n >= edge if is_upward else n <= edge))
    if not fitting:
        return ""
    if len(span := range(fitting[0], fitting[-1] + 1)) == len(fitting):
        return f", as in {_written(span)}"
    return f", as in [{', '.join(map(str, fitting[:8]))}{', ...' * (len(fitting) > 8)}]"


def _written(span: range) -> str:
    return f"[{span[0]}..{span[-1]}]" if len(span) > 1 else f"[{span[0]}]"
