"""The actions `average` and `frequency` of a bridge script, exact beside dealt."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from itertools import product
from math import nan, sqrt
from typing import Any

from casino.analysis.estimates import Estimate, around, proportion
from casino.answers.answer import Parts
from casino.core.streams import Words
from casino.core.tallies import counts_of
from casino.games.bridge.scripts import Average, Axis, Frequency
from casino.games.bridge.terms import TermList
from casino.wording.amounts import percent
from casino.wording.text_table import TextTable

Piece = tuple[dict[str, Any], Parts]


class Tally:
    """Of one action: how often its term had each value. A frequency's term numbers its cells."""

    def __init__(self, terms: TermList, action: Average | Frequency) -> None:
        self.action, self.dealt = action, Counter[int]()
        self.exact: Counter[int] | None = None
        self.term = action.term if isinstance(action, Average) else _cell(terms, action.axes)

    def add(self, values: Words) -> None:
        self.dealt.update(counts_of(values))

    def answer(self) -> Piece:
        return self._average() if isinstance(self.action, Average) else self._frequency(self.action)

    def _average(self) -> Piece:
        exact, deals, dealt = self.exact and _mean(self.exact), self.dealt.total(), Estimate(nan)
        if deals:
            mean = float(_mean(self.dealt))
            squares = sum((value - mean) ** 2 * times for value, times in self.dealt.items())
            dealt = around(mean, sqrt(squares / max(1, deals - 1) / deals), deals - 1)
        said = [f"exactly {float(exact):.6g}"] if isinstance(exact, Fraction) else []
        if deals:
            # Deals that all agree give an interval of no width, which would claim too much.
            interval = f" ({dealt.low:.5g} to {dealt.high:.5g})" * (dealt.low < dealt.high)
            said.append(f"as dealt, {dealt.value:.5g}{interval}")
        content: dict[str, Any] = {
            "action": "average",
            "title": self.action.title,
            "simulated": dealt,
        }
        content["exact"] = str(exact) if isinstance(exact, Fraction) else None
        return content, [
            f"Average {self.action.title}: {'; '.join(said) or 'no deal to take it of'}"
        ]

    def _frequency(self, action: Frequency) -> Piece:
        cells, rows, deals = [], [], self.dealt.total()
        for at, labels in enumerate(product(*map(_labels, action.axes))):
            exact = self.exact and Fraction(self.exact[at], self.exact.total())
            share, times = proportion(self.dealt[at], deals), self.dealt[at]
            text = str(exact) if self.exact else None
            cells.append({"values": labels, "exact": text, "deals": times, "simulated": share})
            if exact or times:
                dealt = [f"{times:,}", shares(share, 3)] if deals else ["", ""]
                rows.append([*labels, percent(float(exact or 0), 4) if text else "n/a", *dealt])
        names = ["Value"] if len(action.axes) == 1 else ["First", "Second"]
        table = TextTable([*names, "Exact", "Deals", "As dealt"], rows, labels=len(names))
        content = {"action": "frequency", "title": action.title, "cells": cells}
        return content, [f"Frequency of {action.title}", table if rows else ""]


def shares(estimate: Estimate, digits: int) -> str:
    value, low, high = (percent(each, digits) for each in estimate)
    return value + f" ({low} to {high})" * estimate.has_interval


def _mean(counts: Counter[int]) -> Fraction:
    return Fraction(sum(value * times for value, times in counts.items()), counts.total())


def _labels(axis: Axis) -> list[str]:
    return [f"under {axis.low}", *map(str, range(axis.low, axis.high + 1)), f"over {axis.high}"]


def _cell(terms: TermList, axes: tuple[Axis, ...]) -> int:
    apply: Callable[..., int] = terms.apply
    number, cell = terms.number, terms.number(0)
    for term, low, high in axes:
        within = apply("-", term, number(low - 1))
        within = apply("?", apply(">", term, number(high)), number(high - low + 2), within)
        within = apply("?", apply("<", term, number(low)), number(0), within)
        cell = apply("+", apply("*", cell, number(high - low + 3)), within)
    return cell
