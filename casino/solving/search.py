"""Finds where a noisy response crosses zero, with an interval that holds.

A *scan* of evenly spaced positions shows how often it crosses. *Pilots* then close in on each
crossing, and show how many replications it needs. A last round of that size, on fresh draws, gives
the answer, so neither the search nor the stopping can bias it. Where work is short, the last round
follows the scan at once.

A round inverts the test at each position, as Fieller's interval does. Its interval runs from the
last position that is clearly on one side to the first that is clearly on the other. Both ends were
played, so it assumes no straight line, and a step or a bend does it no harm. It can miss only if
the test at a position next to the crossing errs, which is a chance of 2.5% on each side.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise, takewhile
from math import ceil, isfinite, isnan, nan
from typing import NamedTuple, Protocol

from casino.analysis.estimates import Estimate

MEETS, UNCLEAR, FAILS = -1, 0, 1
AIM = 0.01  # the width of an interval, as a share of the range
# The parts of that width which are planned for luck, and for the spacing of positions at each end.
FOR_LUCK, FOR_SPACING = 0.7, 1 / 8
SCAN_STEPS, MOST_TRIED_IN_FULL = 8, 12
# A scan looks many times, so its intervals are stretched to about three standard errors.
SCAN_STRETCH = 1.5
# The shares of the work that a scan may take: to be clearer, or to be trusted at all.
FOR_A_CLEAR_SCAN, FOR_A_TRUSTED_SCAN = 0.2, 0.6
FEWEST, USUAL = 30, 200  # replications in a scan
GROWTH = 4
TRIES = 10  # the positions that a round plays, about
CLEAR_MARGINS = 3  # by which an end should be clear, to be so again on fresh draws


class Response(Protocol):
    """What is searched: by how much a target is missed, at each position."""

    def shortfall(self, position: int, replications: range) -> Estimate:
        """Return zero or less where the target is met, and no value if none can be trusted."""

    def seconds(self, position: int) -> float:
        """Return the work of one replication. It is estimated, so that a seed keeps its answer."""

    def most_replications(self, position: int) -> int:
        """Return how many can be held in memory."""

    def begin(self, stage: str, replications: int) -> None:
        """Note that a stage begins, which will play about so many replications in all."""


class Round:
    """The response on one set of draws. Each position is played once."""

    def __init__(self, response: Response, replications: range, stretch: float = 1) -> None:
        self._response, self.replications, self._stretch = response, replications, stretch
        self.tried: dict[int, Estimate] = {}

    def at(self, position: int) -> Estimate:
        if position not in self.tried:
            self.tried[position] = self._response.shortfall(position, self.replications)
        return self.tried[position]

    def clearance(self, position: int, side: int) -> float:
        """Return how far the interval lies to this side of zero. It is NaN if there is none."""
        value, low, high = self.at(position)
        end = low if side == FAILS else high
        return side * (end + (self._stretch - 1) * (end - value) if isfinite(value) else end)

    def side(self, position: int) -> int:
        return next((s for s in (MEETS, FAILS) if self.clearance(position, s) > 0), UNCLEAR)


class Crossing(NamedTuple):
    """The positions between which the response crosses, and the round that shows it.

    An end that is open is not clearly on its side, so the crossing may lie beyond it.
    """

    low: int
    high: int
    first_side: int  # that of the lower positions
    played: Round
    position: float = nan  # where the estimates themselves cross, if they do
    is_limited: bool = False  # more replications were wanted than the limit on work allows

    @property
    def is_open_below(self) -> bool:
        return self.played.side(self.low) != self.first_side

    @property
    def is_open_above(self) -> bool:
        return self.played.side(self.high) != -self.first_side

    @property
    def noise(self) -> float:
        """Return the share of the change from end to end that luck could give, up to 1."""
        first, last = self.played.at(self.low), self.played.at(self.high)
        change, margins = abs(last.value - first.value), _margin(first) + _margin(last)
        return margins / change if margins < change else 1


class Search:
    """The search of one response, from position `first` to `last`, within about `work_s`.

    Call `scan`, and then `crossings`.
    """

    def __init__(self, response: Response, first: int, last: int, work_s: float) -> None:
        self._response, self._left_s, self._next = response, work_s, 0
        steps = last - first if last - first <= MOST_TRIED_IN_FULL else SCAN_STEPS
        self.grid = [first + (last - first) * at // steps for at in range(steps + 1)]
        self.aim = AIM * (last - first)

    def least_seconds(self, fewest: int) -> float:
        """Return the work that is done whatever the limit."""
        each_s = sum(map(self._response.seconds, self.grid)) / len(self.grid)
        return max(FEWEST, fewest) * (len(self.grid) + 2 * TRIES) * each_s

    def scan(self, fewest: int) -> Round:
        """Play the grid, again with more replications while it is in doubt and work allows."""
        each_s, work_s = sum(map(self._response.seconds, self.grid)), self._left_s
        most = min(map(self._response.most_replications, self.grid))
        size = max(FEWEST, fewest, min(USUAL, most, int(FOR_A_CLEAR_SCAN * work_s / each_s)))
        while True:
            scan = self._round("scan", size, len(self.grid), SCAN_STRETCH)
            is_trusted = not any(isnan(each.value) for each in list(map(scan.at, self.grid)))
            self._left_s -= size * each_s
            sides = list(map(scan.side, self.grid))
            is_clear = (UNCLEAR, UNCLEAR) not in pairwise(sides) and not self.near_misses(scan)
            allowed_s = work_s * (FOR_A_CLEAR_SCAN if is_trusted else FOR_A_TRUSTED_SCAN)
            size *= GROWTH
            if (is_trusted and is_clear) or size * each_s > allowed_s or size > most:
                return scan

    def near_misses(self, scan: Round) -> list[tuple[int, int]]:
        """Return the stretches in which the scan can neither show a crossing nor rule one out."""
        clear = [at for at in self.grid if scan.side(at)]
        if not clear:
            return [(self.grid[0], self.grid[-1])]
        return [
            (low, high)
            for low, high in pairwise(clear)
            if scan.side(low) == scan.side(high) and (low, high) not in pairwise(self.grid)
        ]

    def crossings(self, scan: Round) -> Iterator[Crossing]:
        """Yield each crossing that the scan suggests, and that fresh draws do not rule out."""
        clear = [at for at in self.grid if scan.side(at)]
        if not clear:
            return
        first, last = self.grid[0], self.grid[-1]
        suggested = [
            Crossing(low, high, scan.side(low) or -scan.side(high), scan)
            for low, high in pairwise(sorted({first, *clear, last}))
            if scan.side(low) != scan.side(high)
        ]
        # The search for one crossing must not stray into the next.
        floors = [first, *(each.high for each in suggested)]
        ceilings = [*(each.low for each in suggested[1:]), last]
        for at, rough in enumerate(suggested):
            kept_s = self._left_s * (1 - 1 / (len(suggested) - at))
            if found := self._close_in(rough, (floors[at], ceilings[at]), kept_s):
                yield found

    def _round(self, stage: str, size: int, tries: int = TRIES, stretch: float = 1) -> Round:
        self._response.begin(stage, size * tries)
        self._next += size
        return Round(self._response, range(self._next - size, self._next), stretch)

    def _close_in(self, found: Crossing, bounds: tuple[int, int], kept_s: float) -> Crossing | None:
        """Play pilots and then the last round, and leave `kept_s` of the work for others."""
        size = len(found.played.replications)
        each_s = max(map(self._response.seconds, (found.low, found.high)))
        in_memory = min(map(self._response.most_replications, (found.low, found.high)))
        has_piloted = False
        while True:
            most = min(in_memory, int((self._left_s - kept_s) / (TRIES * each_s)))
            needed = ceil(size * self._growth_needed(found))
            # Where work is so short, a pilot would only take draws from the last round.
            is_short = most <= min(needed, GROWTH**2 * size)
            if is_short or (has_piloted and needed <= GROWTH**2 * size):
                break
            if has_piloted:
                size *= GROWTH
            pilot, has_piloted = self._round("pilot", size), True
            # A pilot that finds nothing decides nothing: only the last round may.
            found = self._bracket(pilot, found, bounds) or found
            self._left_s -= len(pilot.tried) * size * each_s
        size = max(size, min(needed, most))
        last = self._round("last round", size)
        final = self._bracket(last, found, bounds)
        if final:
            final = final._replace(position=_centre(final), is_limited=needed > most)
        self._left_s -= len(last.tried) * size * each_s
        return final

    def _growth_needed(self, found: Crossing) -> float:
        """Return how many times a pilot's replications would reach the aim."""
        growth = 1.0
        if (width := found.high - found.low) > 1:
            growth = max(growth, (width * found.noise / (FOR_LUCK * self.aim)) ** 2)
        # Beside a step, an end that was barely clear could lose its whole stretch to other luck.
        for end in (found.low, found.high):
            estimate = found.played.at(end)
            if (margin := _margin(estimate)) < abs(estimate.value):
                growth = max(growth, (CLEAR_MARGINS * margin / estimate.value) ** 2)
        return growth

    def _bracket(self, played: Round, before: Crossing, bounds: tuple[int, int]) -> Crossing | None:
        """Return the interval on a round's draws, or None if they show no crossing in `bounds`."""
        side, width = before.first_side, before.high - before.low
        _step_out(played, before.low, bounds[0], width, side)
        _step_out(played, before.high, bounds[1], width, -side)
        shrinking = (len(before.played.replications) / len(played.replications)) ** 0.5
        spacing = FOR_SPACING * max(self.aim, width * before.noise * shrinking)

        def last_clear(side: int, is_from_above: bool) -> int:
            """Return the last position of the unbroken run that is clearly on this side."""

            def run() -> tuple[list[int], list[int]]:
                tried = sorted(played.tried, reverse=is_from_above)
                return tried, list(takewhile(lambda at: played.side(at) == side, tried))

            tried, clear = run()
            if 0 < len(clear) < len(tried):
                ends = clear[-1], tried[len(clear)]
                _narrow(lambda at: played.clearance(at, side), *ends, spacing)
                tried, clear = run()
            return clear[-1] if clear else tried[0]

        low, high = last_clear(side, False), last_clear(-side, True)
        return Crossing(low, high, side, played) if low < high else None


def _margin(estimate: Estimate) -> float:
    """Return the margin of error on the side that faces zero."""
    value, low, high = estimate
    return value - low if value > 0 else high - value


def _step_out(played: Round, position: int, bound: int, stride: int, side: int) -> None:
    """Play ever further toward the bound, until a position is clearly on this side."""
    while played.side(position) != side and position != bound:
        position += max(-stride, min(stride, bound - position))
        stride *= 2


def _narrow(height: Callable[[int], float], inside: int, outside: int, spacing: float) -> None:
    """Play positions until two within `spacing` straddle the last place with a `height` above 0."""
    from scipy.optimize import brentq

    heights = (abs(height(at)) for at in (inside, outside))
    usual = max((each for each in heights if 0 < each < float("inf")), default=1.0)

    def finite(position: float) -> float:
        found = height(round(position))
        if found and isfinite(found):
            return found
        return usual if found > 0 else -usual

    brentq(finite, inside, outside, xtol=max(0.5, spacing), disp=False)


def _centre(found: Crossing) -> float:
    """Return where the estimates themselves cross zero within the interval, or NaN."""
    played = found.played

    def height(position: int) -> float:
        return found.first_side * played.at(position).value

    def straddling() -> list[tuple[int, int]]:
        within = (at for at in played.tried if found.low <= at <= found.high)
        known = sorted(at for at in within if not isnan(height(at)))
        return [(a, b) for a, b in pairwise(known) if height(a) > 0 >= height(b)]

    if not (pairs := straddling()):
        return nan
    _narrow(height, *pairs[len(pairs) // 2], (found.high - found.low) / 3)
    pairs = straddling()
    low, high = pairs[len(pairs) // 2]
    fall = height(low) - height(high)
    return low + (high - low) * (height(low) / fall if isfinite(fall) else 0.5)
