"""Words that pick out numbers, such as `>= 10`, `7 or less` and `even`."""

import operator
import re
from collections.abc import Callable

from casino.core.names import fold

NUMBER = r" ?(-?\d{1,9}) ?"
SPELLINGS = {
    rf"(?:>=|=>|≥|at least){NUMBER}": operator.ge,
    rf"{NUMBER}(?:\+|or more|or higher|and up)": operator.ge,
    rf"(?:>|over|above|more than){NUMBER}": operator.gt,
    rf"(?:<=|=<|≤|at most|up to){NUMBER}": operator.le,
    rf"{NUMBER}(?:or less|or fewer|or lower)": operator.le,
    rf"(?:<|under|below|less than){NUMBER}": operator.lt,
    rf"(?:==?|exactly){NUMBER}": operator.eq,
    rf"(?:!=|<>|≠|not){NUMBER}": operator.ne,
}


def number_test(text: str) -> Callable[[int], bool] | None:
    if (text := fold(text)) in ("even", "odd"):
        return lambda number: number % 2 == (text == "odd")
    for spelling, compare in SPELLINGS.items():
        if match := re.fullmatch(spelling, text, re.ASCII):
            edge = int(match[1])
            return lambda number: compare(number, edge)
    return None
