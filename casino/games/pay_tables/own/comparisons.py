"""Words that pick out numbers, such as `>= 10`, `7 or less` and `even`."""

import operator
import re
from collections.abc import Callable, Sequence

from casino.core.names import fold

NUMBER = r" ?(-?\d{1,9}) ?"
SPELLINGS = {
    rf"(?:>=|=>|≥|at least){NUMBER}": operator.ge,
    rf"{NUMBER}(?:\+|or more|or higher|and up)": operator.ge,
    rf"(?:>|over|above|more than|greater than){NUMBER}": operator.gt,
    rf"(?:<=|=<|≤|at most|up to){NUMBER}": operator.le,
    rf"{NUMBER}(?:or less|or fewer|or lower)": operator.le,
    rf"(?:<|under|below|less than|fewer than){NUMBER}": operator.lt,
    rf"(?:==?|exactly){NUMBER}": operator.eq,
    rf"(?:!=|<>|≠|not){NUMBER}": operator.ne,
}


def _bare(text: str) -> str:
    """Strip the quotes that a word processor has curled, since YAML leaves those in."""
    return fold(text).strip("\u201c\u201d\u2018\u2019")


def comparison(text: str) -> tuple[Callable[[int, int], bool] | None, int]:
    for spelling, compare in SPELLINGS.items():
        if match := re.fullmatch(spelling, _bare(text), re.ASCII):
            return compare, int(match[1])
    return None, 0


def number_test(text: str) -> Callable[[int], bool] | None:
    if (word := _bare(text)) in ("even", "odd"):
        return lambda number: number % 2 == (word == "odd")
    compare, edge = comparison(text)
    return (lambda number: compare(number, edge)) if compare else None


def refuse_two_ends(words: Sequence[str]) -> None:
    """Raise ValueError for `[">= 4", "<= 6"]`, which looks like a range but fits any number."""
    tests = [test for word in words if (test := number_test(word))]
    edges = [int(n) for word in words if number_test(word) for n in re.findall(r"-?[0-9]+", word)]
    near = [edge + step for edge in edges for step in range(-2, 3)]
    if len(edges) > 1 and all(any(test(number) for test in tests) for number in near):
        raise ValueError(
            "a list means any one of its parts, so every number fits this one; for the numbers "
            "between two ends, write a range such as 4..6"
        )
