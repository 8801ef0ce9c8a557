"""The actions `average` and `frequency` of a bridge script, exact beside dealt."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction
from itertools import product
from math import nan, sqrt
from typing import TypedDict

from casino.analysis.estimates import Estimate, around, proportion
from casino.answers.answer import Interval, Parts, plain
from casino.core.streams import Words
from casino.core.tallies import counts_of
from casino.games.bridge.scripts import Average, Axis, Frequency
from casino.games.bridge.terms import TermList
from casino.wording.amounts import percent
from casino.wording.text_table import TextTable


class FrequencyCell(TypedDict):
    values: list[str]
    exact: str | None
    deals: int
    simulated: Interval


class ActionFigures(TypedDict, total=False):
    """An `average` has `simulated` and `exact`, and a `frequency` has `cells`."""

    action: str
    title: str
    simulated: Interval
    exact: str | None
    cells: list[FrequencyCell]


class Tally:
    """How often an action's term had each value. A frequency's term numbers its cells."""

    def __init__(self, terms: TermList, action: Average | Frequency) -> None:
        self.action = action
        self.term = action.term if isinstance(action, Average) else _cell(terms, action.axes)
        self.dealt = Counter[int]()
        self.exact = Counter[int]()  # stays empty if the deals are too many to count

    def add(self, values: Words) -> None:
        self.dealt.update(counts_of(values))

    def figures(self) -> ActionFigures:
        title = self.action.title
        if isinstance(self.action, Frequency):
            return ActionFigures(action="frequency", title=title, cells=self._cells(self.action))
        exact = str(_mean(self.exact)) if self.exact else None
        simulated = plain(self._dealt_mean())
        return ActionFigures(action="average", title=title, simulated=simulated, exact=exact)

    def text_parts(self) -> Parts:
        if isinstance(self.action, Frequency):
            return [f"Frequency of {self.action.title}", self._table(self.action)]
        said = [f"exactly {float(_mean(self.exact)):.6g}"] if self.exact else []
        if self.dealt.total():
            mean, low, high = self._dealt_mean()
            # Deals that all agree give an interval of no width, which would claim too much.
            interval = f" ({low:.5g} to {high:.5g})" if low < high else ""
            said.append(f"as dealt, {mean:.5g}{interval}")
        return [f"Average {self.action.title}: {'; '.join(said) or 'no deal to take it of'}"]

    def _dealt_mean(self) -> Estimate:
        if not (deals := self.dealt.total()):
            return Estimate(nan)
        mean = float(_mean(self.dealt))
        squares = sum((value - mean) ** 2 * times for value, times in self.dealt.items())
        return around(mean, sqrt(squares / max(1, deals - 1) / deals), deals - 1)

    def _cells(self, action: Frequency) -> list[FrequencyCell]:
        possible, deals = self.exact.total(), self.dealt.total()
        return [
            FrequencyCell(
                values=list(labels),
                exact=str(Fraction(self.exact[at], possible)) if possible else None,
                deals=self.dealt[at],
                simulated=plain(proportion(self.dealt[at], deals)),
            )
            for at, labels in enumerate(product(*map(_labels, action.axes)))
        ]

    def _table(self, action: Frequency) -> TextTable | str:
        rows, deals = [], self.dealt.total()
        for cell in self._cells(action):
            chance, times = Fraction(cell["exact"] or 0), cell["deals"]
            if chance or times:
                exact = percent(chance, 4) if cell["exact"] else "n/a"
                dealt = [f"{times:,}", shares(proportion(times, deals), 3)] if deals else ["", ""]
                rows.append([*cell["values"], exact, *dealt])
        names = ["Value"] if len(action.axes) == 1 else ["First", "Second"]
        return TextTable([*names, "Exact", "Deals", "As dealt"], rows, len(names)) if rows else ""


def shares(estimate: Estimate, digits: int) -> str:
    value, low, high = (percent(each, digits) for each in estimate)
    return f"{value} ({low} to {high})" if estimate.has_interval else value


def _mean(counts: Counter[int]) -> Fraction:
    return Fraction(sum(value * times for value, times in counts.items()), counts.total())


def _labels(axis: Axis) -> list[str]:
    return [f"under {axis.low}", *map(str, range(axis.low, axis.high + 1)), f"over {axis.high}"]


def _cell(terms: TermList, axes: tuple[Axis, ...]) -> int:
    """Return a term that numbers the cells of a frequency table, in the order of their labels."""
    apply, number = terms.apply, terms.number
    cell = number(0)
    for term, low, high in axes:
        within = apply("-", term, number(low - 1))
        within = apply("?", apply(">", term, number(high)), number(high - low + 2), within)
        within = apply("?", apply("<", term, number(low)), number(0), within)
        cell = apply("+", apply("*", cell, number(high - low + 3)), within)
    return cell
