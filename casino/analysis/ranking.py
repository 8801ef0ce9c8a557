"""Puts the cases of a sweep in order, by a figure that can be trusted in all of them."""

from __future__ import annotations

from collections.abc import Sequence
from math import isnan
from typing import NamedTuple

from casino.analysis.summary import Summary


class Ranking(NamedTuple):
    measure: str  # a field of `Summary`, and the `measure` of a `Difference`
    order: list[Summary]  # the best for the house first


def rank(summaries: Sequence[Summary]) -> Ranking:
    """Rank the cases by expected profit, or all of them by median profit if any has no mean."""
    has_means = not any(isnan(summary.expected_profit.value) for summary in summaries)
    measure = "expected_profit" if has_means else "median_profit"
    return Ranking(measure, sorted(summaries, key=lambda summary: -getattr(summary, measure).value))
