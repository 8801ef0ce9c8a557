"""What one search of `casino solve` found, as data and in words."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from math import ceil, floor, isinf, isnan, log10, nan
from typing import Any, Literal, TypedDict

from casino.analysis.estimates import Estimate
from casino.answers.answer import Interval, plain
from casino.answers.phrases import CUT_OFF, ranged
from casino.scenario.model import Case
from casino.solving.measures import Target
from casino.solving.ranges import SHARE, KeyRange
from casino.solving.request import Searched, Solving
from casino.solving.search import FAILS, MEETS, Crossing, Round
from casino.wording.amounts import dollars, duration, percent, stated_percent
from casino.wording.commands import quoted
from casino.wording.keywords import ON_COMMAND_LINE, mention
from casino.wording.text_table import TextTable

# A change across the interval is a jump if it is this many times the mean slope, and beyond luck.
JUMP_STEEPNESS, JUMP_NOISE = 20, 0.5
Verdict = Literal["once", "several", "always", "never", "unclear"]


class TriedValue(TypedDict):
    value: float
    measure: Interval


class SolvedValue(Interval):
    """One value at which the target is met. An end that may lie outside the range is None."""

    meets: Literal["above", "below"]  # the side on which the target is met
    replications: int  # at each value of the last round
    reached_aim: bool


class SolvedCase(TypedDict):
    """The answer for one case, or one pair of cases, under one combination of assumptions."""

    cases: list[str]
    changed: list[int]  # the places in `cases` of those that the key changed
    assumed: dict[str, Any]
    verdict: Verdict
    answer: Interval | None  # if the target is met exactly once
    crossings: list[SolvedValue]
    unclear: list[list[float]]  # stretches in which it may be met as well
    scan: list[TriedValue]


class Finding:
    """The answer for one case, or for the pair of cases that `gain` compares."""

    def __init__(self, solving: Solving, searched: Searched) -> None:
        self._range, self._target, self._searched = solving.key_range, solving.target, searched
        self._subject, self._grid = searched.response.subject, searched.search.grid
        self.crossings = [each for each in searched.crossings if not isnan(each.position)]
        unsettled = [(each.low, each.high) for each in searched.crossings if isnan(each.position)]
        self._unclear = sorted(searched.search.near_misses(searched.scan) + unsettled)

    @property
    def verdict(self) -> Verdict:
        if self.crossings:
            return "once" if len(self.crossings) == 1 else "several"
        sides = set(map(self._searched.scan.side, self._grid))
        if self._unclear or {MEETS, FAILS} <= sides:
            return "unclear"
        return "always" if MEETS in sides else "never"

    @property
    def title(self) -> str:
        return self._subject.cases[-1].label

    def reached_aim(self, crossing: Crossing) -> bool:
        is_closed = not (crossing.is_open_below or crossing.is_open_above)
        return is_closed and crossing.high - crossing.low <= max(1, self._searched.search.aim)

    def positions(self, crossing: Crossing) -> Estimate:
        """Return the answer. A whole number is the least or greatest that meets the target."""
        position, low, high = crossing.position, crossing.low, crossing.high
        if self._range.is_whole and crossing.first_side == FAILS:
            position, low = max(low + 1, ceil(position)), low + 1
        elif self._range.is_whole:
            position, high = min(high - 1, floor(position)), high - 1
        return Estimate(
            position,
            nan if crossing.is_open_below else low,
            nan if crossing.is_open_above else high,
        )

    def solved(self) -> SolvedCase:
        key_range, scan = self._range, self._searched.scan
        intervals: list[Interval] = [
            plain(
                Estimate(*(nan if isnan(at) else key_range.plain(at) for at in self.positions(c)))
            )
            for c in self.crossings
        ]
        return SolvedCase(
            cases=list(map(_name, self._subject.cases)),
            changed=list(self._subject.changed),
            assumed=self._subject.assumed,
            verdict=self.verdict,
            answer=intervals[0] if len(intervals) == 1 else None,
            crossings=[
                SolvedValue(
                    **interval,
                    meets="above" if crossing.first_side == FAILS else "below",
                    replications=len(crossing.played.replications),
                    reached_aim=self.reached_aim(crossing),
                )
                for crossing, interval in zip(self.crossings, intervals, strict=True)
            ],
            unclear=[list(map(key_range.plain, stretch)) for stretch in self._unclear],
            scan=[
                TriedValue(
                    value=key_range.plain(at), measure=plain(self._searched.measured(scan, at))
                )
                for at in self._grid
            ],
        )

    def lines(self, with_ends: bool) -> Iterator[str]:
        key_range, (first, last) = self._range, self._range.positions
        whole_range = (
            f"{key_range.path} from {key_range.shown_at(first)} to {key_range.shown_at(last)}"
        )
        name, scan = self._target.name, self._searched.scan
        if self.verdict == "several":
            yield f"{name} crosses {self._goal} more than once, so there is no one answer."
        elif self.verdict in ("always", "never"):
            is_over = (self.verdict == "never") == self._target.yardstick.is_ceiling
            side = f"{'above' if is_over else 'below'} {self._goal}"
            if self.verdict == "always":
                yield f"The target is not crossed in this range: {name} is {self._met}"
            else:
                yield f"The target is not met in this range: {name} is {side}"
            yield f"at all {len(self._grid)} values tried of {whole_range}."
        elif self.verdict == "unclear":
            yield f"No answer was found for {whole_range}."
        for crossing in self.crossings:
            yield from self._crossing_lines(crossing)
        for low, high in self._unclear:
            yield (
                f"Between {key_range.shown_at(low)} and {key_range.shown_at(high)}, {name} is too "
                f"near {self._goal} to tell whether it crosses."
            )
        if with_ends or not self.crossings:
            yield f"At the ends, {name} is {self._at(scan, first)} and {self._at(scan, last)}."
        if len({found.value for found in scan.tried.values()}) == 1:
            yield f"The key made no difference to {name} at any value."

    def _crossing_lines(self, crossing: Crossing) -> Iterator[str]:
        key_range, name = self._range, self._target.name
        numbers = _rounded(key_range, self.positions(crossing))
        answer = _interval_text(key_range, *numbers)
        meets_above = crossing.first_side == FAILS
        if key_range.is_whole:
            extreme = "least" if meets_above else "greatest"
            yield f"The {extreme} {key_range.path} at which {name} is {self._met} is {answer}."
        else:
            yield f"{name} reaches {self._goal} at {key_range.path} = {answer}."
            yield f"It is {self._met} {'above' if meets_above else 'below'} that."
        if key_range.scales_arrivals:
            yield _guests_text(key_range, *numbers)
        if crossing.is_open_below or crossing.is_open_above:
            yield "That is too near the end of the range to be sure that it is inside; widen it."
        elif (key_range.is_whole and crossing.high - crossing.low <= 2) or self._jumps(crossing):
            sides = (self._at(crossing.played, at) for at in (crossing.low, crossing.high))
            yield f"It {'goes' if key_range.is_whole else 'jumps'} from {' to '.join(sides)}."

    def _jumps(self, crossing: Crossing) -> bool:
        def slope(played: Round, positions: list[int]) -> float:
            found = [played.at(at).value for at in positions]
            return (max(found) - min(found)) / (positions[-1] - positions[0])

        across = slope(crossing.played, [crossing.low, crossing.high])
        usual = slope(self._searched.scan, self._grid)
        return crossing.noise < JUMP_NOISE and across > JUMP_STEEPNESS * usual

    def reading(self) -> Iterator[str]:
        """Say what `gain` compares, which cases the key changed, and how to ask otherwise."""
        if len(self._subject.cases) < 2:
            return
        names, changed = list(map(_name, self._subject.cases)), self._subject.changed
        yield f'gain is the expected profit of "{names[1]}" less that of "{names[0]}".'
        if len(changed) == 2:
            second = self._subject.cases[1].name or "1"
            other = mention("case", quoted(second) if ON_COMMAND_LINE.get() else second)
            yield f"The key was varied in both cases. For the second alone, add {other}."
        else:
            other = mention("case", "both")
            yield f'The key was varied in "{names[changed[0]]}" alone. For both cases, add {other}.'

    def scan_table(self) -> TextTable:
        found = partial(self._searched.measured, self._searched.scan)
        show = partial(_figure, self._target)
        rows = [[self._range.shown_at(at), ranged(found(at), show)] for at in self._grid]
        return TextTable([self._range.path, self._target.name], rows)

    @property
    def _goal(self) -> str:
        target = self._target
        is_share = target.yardstick.unit == "share"
        return stated_percent(target.value) if is_share else _figure(target, target.value)

    @property
    def _met(self) -> str:
        return f"{self._goal} or {'less' if self._target.yardstick.is_ceiling else 'more'}"

    def _at(self, played: Round, position: int) -> str:
        figure = ranged(self._searched.measured(played, position), partial(_figure, self._target))
        return f"{figure} at {self._range.shown_at(position)}"


def _name(case: Case) -> str:
    return case.name or case.in_words(case.settings)


def _figure(target: Target, value: float) -> str:
    if target.yardstick.unit == "dollars":
        return CUT_OFF if isinf(value) else dollars(100 * value)
    return percent(value) if target.yardstick.unit == "share" else duration(value)


Rounded = Fraction | None


def _rounded(key_range: KeyRange, positions: Estimate) -> tuple[Fraction, Rounded, Rounded]:
    """Return an answer to as many digits as its interval warrants. The ends are rounded outward."""
    known = [each for each in positions if not isnan(each)]
    steps = 1 if key_range.is_whole else 10 ** floor(log10(max(1, (max(known) - min(known)) / 5)))
    value, low, high = (each / steps for each in positions)
    return (
        key_range.number(steps * round(value)),
        None if isnan(low) else key_range.number(steps * floor(low)),
        None if isnan(high) else key_range.number(steps * ceil(high)),
    )


def _interval_text(key_range: KeyRange, value: Fraction, low: Rounded, high: Rounded) -> str:
    show = key_range.shown
    if low is not None and high is not None:
        between = "between {} and {}" if " to " in show(value) else "{} to {}"
        return show(value) + ("" if low == high else f" ({between.format(show(low), show(high))})")
    if high is not None:
        return f"{show(value)} ({show(high)} or less)"
    return show(value) + ("" if low is None else f" ({show(low)} or more)")


def _guests_text(key_range: KeyRange, value: Fraction, low: Rounded, high: Rounded) -> str:
    to_percent = 1 if key_range.notation == SHARE else 100
    change = Estimate(
        *(nan if n is None else float(n * to_percent - 100) for n in (value, low, high))
    )
    size, word = (-change, "fewer") if change.value <= 0 else (change, "more")
    return f"That is {ranged(size, lambda each: f'{each:g}%')} {word} guests than the scenario has."
