"""What the plot of a condition shows: the values of an amount that it compares with a number."""

from __future__ import annotations

from collections import Counter

from casino.core.tallies import counts_of
from casino.games.bridge.dealing import Deals
from casino.games.bridge.scripts import Script

MOST_SIZE = 200  # a larger amount, such as `cccc`, has too many values for a bar each


class Histogram:
    """How often the amount has each value: on all deals, and on those that meet the condition."""

    def __init__(self, title: str, term: int, first_part: int) -> None:
        self.title, self.term, self._first_part = title, term, first_part
        self.dealt, self.dealt_met = Counter[int](), Counter[int]()
        # These stay empty if the deals are too many to count.
        self.exact, self.exact_met = Counter[int](), Counter[int]()

    def add(self, deals: Deals) -> None:
        """Count deals on which the condition has yet to be tried."""
        # Hands are dealt as they are asked for, and a plot must not change a seed's deals.
        deals.values(self._first_part)
        self.dealt.update(counts_of(deals.values(self.term)))

    def add_met(self, deals: Deals) -> None:
        self.dealt_met.update(counts_of(deals.values(self.term)))


def histogram_of(script: Script, condition: int) -> Histogram | None:
    """Return the histogram of the first amount that can be told for every deal, if there is one."""
    terms = script.terms
    used, first_part = set(terms.used_by(condition)), terms.conjuncts(condition)[0]
    for term, title in script.compared.items():
        if term not in used or terms.size(term) > MOST_SIZE:
            continue
        divides = any(terms[at].operator in ("/", "%") for at in terms.used_by(term))
        if not divides and terms.seats_of(term) <= terms.seats_of(first_part):
            return Histogram(title, term, first_part)
    return None
