"""How many players a schedule of arrival rates brings."""

from __future__ import annotations

from fractions import Fraction

from casino.scenario.schedules import Schedule


def expected_arrivals(rates: Schedule[Fraction] | None, duration_ms: int) -> float:
    if not rates:
        return 0

    def within(span_ms: int) -> float:
        return sum((end - start) * float(rate) for start, end, rate in rates.spans(span_ms))

    periods, rest_ms = divmod(duration_ms, rates.period_ms)
    return periods * within(rates.period_ms) + within(rest_ms)
