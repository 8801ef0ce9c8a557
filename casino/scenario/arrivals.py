"""Arrival rates by the clock."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import count

from casino.reading import values
from casino.reading.tree import Node
from casino.reading.values import DAY_MS
from casino.scenario.model import Rate


def read_arrivals(node: Node, opens_clock_ms: int) -> tuple[Rate, ...]:
    if not node.is_mapping:
        return (Rate(0, node.read(values.rate)),)
    by_clock = node.read_mapping(values.clock, lambda entry: entry.read(values.rate))
    rates = sorted(
        Rate((clock - opens_clock_ms) % DAY_MS, rate) for clock, rate in by_clock.items()
    )
    # A rate holds round the clock until the next, so the day's last one is in force at opening.
    return tuple(rates if rates[0].from_ms == 0 else [Rate(0, rates[-1].per_ms), *rates])


def periods(rates: Sequence[Rate], duration_ms: int) -> Iterator[tuple[int, int, Fraction]]:
    """The start, end and rate of each stretch of the floor's opening."""
    ends = [*(rate.from_ms for rate in rates[1:]), DAY_MS]
    for day in count(0, DAY_MS) if rates else ():
        for rate, end in zip(rates, ends, strict=True):
            if day + rate.from_ms >= duration_ms:
                return
            yield day + rate.from_ms, min(day + end, duration_ms), rate.per_ms


def expected_arrivals(rates: Sequence[Rate], duration_ms: int) -> float:
    def within(span_ms: int) -> float:
        return sum((end - start) * float(rate) for start, end, rate in periods(rates, span_ms))

    return duration_ms // DAY_MS * within(DAY_MS) + within(duration_ms % DAY_MS)
