"""Chooses how many replications give each case's expected profit to a wanted precision.

A run that stopped as soon as its interval looked narrow would stop soonest when it had missed its
large outcomes, and the interval would then hold too seldom. So a pilot, on draws of its own, fixes
the number beforehand, with a margin that makes a shortfall rare. Nothing here reads the clock or
counts workers, so a seed always gives the same number.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from math import ceil, exp, isnan, sqrt
from typing import NamedTuple

from casino.analysis.estimates import Estimate, Moments, around
from casino.analysis.means import means_of, totals
from casino.analysis.summary import FEW_REPLICATIONS
from casino.analysis.trust import Judgement, Measure
from casino.batch.forecast import LONG_S
from casino.core.errors import ScenarioError, quote
from casino.engines import costs
from casino.reading import limits, values
from casino.store.reading import Run
from casino.wording import roughly
from casino.wording.amounts import dollars, exact_dollars, stated_percent
from casino.wording.commands import quoted
from casino.wording.keywords import ON_COMMAND_LINE, mention

GROWTH = 4  # from one pilot to the next
SAFETY = 2  # standard errors, by which the run may be less kind than the pilot
CLEAR = 3  # standard errors, from which a mean is not near zero
ROUNDING = 1e-3  # of a cent; an interval so narrow meets any precision
MOST_S = 86_400  # on one core, for one case
# A pilot that has shown nothing by then is given up, as is a mean near zero that needs so many.
LARGEST_BLIND_PILOT, MOST_NEAR_ZERO = 30_000, 1_000_000
SUGGESTED_REPLICATIONS, SUGGESTED_S = 10_000, 60  # the most that a suggested amount should take


class Precision(NamedTuple):
    """How far an end of the interval may lie from the figure: a share of it, or else an amount."""

    share: float = 0
    cents: int = 0

    def __str__(self) -> str:
        return stated_percent(self.share) if self.share else exact_dollars(self.cents)

    def allows(self, margin: float, size: float) -> bool:
        """Return whether a figure of this size is known closely enough. A NaN margin is not."""
        return margin <= max(self.share * size, self.cents, ROUNDING)


def read_precision(text: str) -> Precision:
    """Read `2%` or `$50`. A bare number is refused, since a shell makes 5 of an unquoted $25."""
    if "$" in text:
        precision = Precision(cents=values.money(text))
    elif "%" in text:
        precision = Precision(share=float(values.ratio(text, "a percentage, such as 2%")))
    else:
        hint = "; in a shell, an amount needs those single quotes" if ON_COMMAND_LINE.get() else ""
        raise ValueError(
            f"{quote(text)} has no unit: write a percentage such as 2%, or an amount such as "
            f"'$50'{hint}"
        )
    if not any(precision):
        raise ValueError(f"{quote(text)} is too small: a simulated figure is never exact")
    if precision.share > 0.5:
        raise ValueError(
            f"{quote(text)} is too large: give how far the figure may be out, such as 2%, and at "
            "most 50%"
        )
    return precision


class NextPlay(NamedTuple):
    """How many replications of each case to play next, as a pilot or as the run itself."""

    replications: int
    is_pilot: bool = False
    seconds_each: float = 0  # on one core for one of every case, by the play seen so far


FIRST_PILOT = NextPlay(FEW_REPLICATIONS, is_pilot=True)


def after_pilot(pilot: Run, precision: Precision, least: int) -> NextPlay:
    """Return a larger pilot, or the run, which has at least `least` replications.

    Raise ScenarioError if some case's expected profit cannot be known so closely.
    """
    prospects = [Prospect(pilot, case, precision) for case in pilot.replications]
    least, seconds = max(least, FEW_REPLICATIONS), sum(each.seconds for each in prospects)
    while True:  # a number that one case needs may bring another's rare outcomes into doubt
        plays = [each.next_play(least) for each in prospects]
        play = max([each for each in plays if each.is_pilot] or plays)
        if play.is_pilot or play.replications == least:
            return play._replace(seconds_each=seconds)
        least = play.replications


def after_run(run: Run, precision: Precision) -> NextPlay | None:
    """Return None if the run is precise enough, or else the larger run that must replace it.

    That has at least half as many again, so that no run creeps up to a lucky interval.
    """
    if all(Prospect(run, case, precision).is_met for case in run.replications):
        return None
    least = rounded_up(1.5 * max(run.replications.values()))
    return after_pilot(run, precision, least)._replace(is_pilot=False)


def rounded_up(amount: float, digits: int = 2) -> int:
    unit: int = 10 ** max(0, len(str(ceil(amount))) - digits)
    return ceil(amount / unit) * unit


def _sizes(least: int, most: float) -> Iterator[int]:
    """Yield `least`, and then round numbers up to `most`, each a little above the last."""
    yield least
    while (least := rounded_up(1.04 * least)) <= most:
        yield least


def _margin(estimate: Estimate) -> float:
    return max(estimate.high - estimate.value, estimate.value - estimate.low)


class Outlook(NamedTuple):
    """How a case's expected profit would be given after some number of replications."""

    judgement: Judgement
    calculated: frozenset[str]  # the groups

    @property
    def is_given(self) -> bool:
        return self.judgement.holds and not isnan(self.judgement.allowance)

    def is_like(self, other: Outlook) -> bool:
        """Return whether both sample the same groups, and are as sure to see the rare outcomes."""
        return (
            self.is_given == other.is_given
            and self.calculated == other.calculated
            and self.judgement.may_be_constant == other.judgement.may_be_constant
        )


class Prospect:
    """What the replications played of one case say about a run of any size."""

    def __init__(self, run: Run, case: int, precision: Precision) -> None:
        self._run, self._precision, self._means = run, precision, means_of(run, case)
        self._played, self._profits = run.replications[case], Moments()
        for piece in totals(run, case):
            self._profits.add(piece["expected_profit"])
        self._outlooks: dict[int, Outlook] = {}
        self._now = self._outlook(self._played)
        self._estimate = self._now.judgement.expected(self._profits.estimate)
        self._sd = sqrt(self._profits.variance)

    @property
    def is_met(self) -> bool:
        return self._precision.allows(_margin(self._estimate), abs(self._estimate.value))

    @cached_property
    def seconds(self) -> float:
        """Return about how long a replication takes, by the visits and wagers that were seen."""
        case = self._means.case
        prices = costs.SIMPY_FLOOR if case.codes else costs.compiled_for(case, logged=False)
        seconds = sum(
            float(block["wagers"].sum() * prices.wager_s + block["visits"].sum() * prices.visit_s)
            for block in self._run.scan("runs", "wagers visits", case.number)
        )
        return prices.visit_s + seconds / self._played

    def next_play(self, least: int) -> NextPlay:
        larger = NextPlay(GROWTH * self._played, is_pilot=True)
        may_grow = (
            self._played < LARGEST_BLIND_PILOT and larger.replications * self.seconds < LONG_S
        )
        if self._now.is_given and not self._estimate.has_interval:
            if may_grow:
                return larger
            raise self._refusal(
                f"it was {dollars(self._estimate.value)} in all {self._played:,} replications of a "
                "pilot, although the scenario lets it vary, so it has no interval. Give "
                f"{mention('replications')} instead"
            )
        hoped = self._size(least, -SAFETY)
        if self._is_near_zero:
            if may_grow and hoped and hoped < min(MOST_NEAR_ZERO, LONG_S / self.seconds):
                return larger
            raise self._refusal(f"it is too near zero. {self._what_to_ask()}")
        safe = self._size(least, SAFETY)
        if not hoped or not (safe or may_grow):
            raise self._refusal(self._why_out_of_reach())
        if not safe:
            return larger
        if not (then := self._outlook(safe)).is_like(self._now):  # this pilot's spread is no guide
            sizes = self._trusted_sizes(self._played + 1, safe)
            alike = (size for size in sizes if then.is_like(self._outlook(size)))
            return NextPlay(next(alike, safe), is_pilot=True)
        # The margin is half of this gap, and a larger pilot would save half of the margin.
        return larger if (safe - hoped) / 4 > larger.replications else NextPlay(safe)

    def _size(self, least: int, errors: float) -> int | None:
        """Return the first size that is enough, or of which only a larger pilot can tell.

        The spread and the mean are taken to be worse than those seen, by so many standard `errors`.
        """
        for size in self._trusted_sizes(least, self._most):
            if not (then := self._outlook(size)).is_like(self._now):
                if size > self._played:
                    return size
                continue
            doubt = errors * sqrt(1 / self._played + 1 / size)  # of the pilot, and of the run
            sd = self._sd * exp(doubt * sqrt(self._kurtosis - 1) / 2)
            interval = then.judgement.seen(around(self._profits.mean, sd / sqrt(size), size - 1))
            if self._precision.allows(_margin(interval), abs(interval.value) - doubt * self._sd):
                return size
        return None

    def _trusted_sizes(self, least: int, most: float) -> Iterator[int]:
        """Yield the sizes at which the mean is given, and still is in runs some times larger.

        The judgement is rough, and may pass a narrow band of sizes between two kinds of rare
        outcome. A search for the first size that passes would otherwise find just that band.
        """
        for size in _sizes(least, most):
            # Powers of two, so that many sizes share their checks.
            larger = (2 ** (size.bit_length() + doublings) for doublings in range(5))
            if all(self._outlook(each).is_given for each in (size, *larger)):
                yield size

    def _outlook(self, size: int) -> Outlook:
        if size not in self._outlooks:
            means = self._means if size == self._played else self._means.after(size)
            judgement = means.expected_judgement("expected_profit")
            self._outlooks[size] = Outlook(judgement, frozenset(means.calculated))
        return self._outlooks[size]

    @property
    def _most(self) -> float:
        return min(limits.REPLICATIONS, MOST_S / self.seconds)

    @cached_property
    def _kurtosis(self) -> float:
        """Return at least the normal curve's, since a small sample understates it."""
        if self._sd < ROUNDING:
            return 3
        fourths = sum(
            float((((piece["expected_profit"] - self._profits.mean) / self._sd) ** 4).sum())
            for piece in totals(self._run, self._means.case.number)
        )
        return max(3, fourths / self._played)

    @property
    def _is_near_zero(self) -> bool:
        """Return whether a share is wanted of a mean whose very sign is in doubt."""
        if not self._precision.share or self._sd < ROUNDING:
            return False
        return abs(self._estimate.value) < CLEAR * self._sd / sqrt(self._played)

    def _why_out_of_reach(self) -> str:
        most = f"{roughly.count(self._most)} replications"
        if not self._now.judgement.holds:
            causes = " and ".join(self._means.trust.rare_outcomes(Measure.EXPECTED_PROFIT))
            return (
                f"it rests on {causes}, of which even {most} would show too few, and it cannot be "
                f"calculated. Give the tables a lower 'max_bet', or give {mention('replications')} "
                "instead and go by the median"
            )
        if not self._now.is_given:
            return (
                "its mean rests on rare outcomes, and the comps and rebates cannot be calculated. "
                f"Give {mention('replications')} instead and go by the median"
            )
        if self._now.calculated:
            accuracy = dollars(self._now.judgement.allowance)
            return f"it is calculated only to within {accuracy}. {self._what_to_ask()}"
        return f"that would take over {most}. {self._what_to_ask()}"

    def _what_to_ask(self) -> str:
        """Say what the pilot found, and suggest an amount that is quick to reach."""
        size = max(self._played, min(SUGGESTED_REPLICATIONS, SUGGESTED_S / self.seconds))
        cents = 2 * self._sd / sqrt(size) + self._now.judgement.allowance
        amount = exact_dollars(rounded_up(max(1, cents), digits=1))
        value, low, high = map(dollars, self._estimate)
        return (
            f"A pilot of {self._played:,} replications puts it at {value} ({low} to {high}). Ask "
            "for an amount such as "
            f"{mention('precision', quoted(amount) if ON_COMMAND_LINE.get() else amount)}"
        )

    def _refusal(self, reason: str) -> ScenarioError:
        case = self._means.case
        which = f" of case {case.number} ({case.label})" if len(self._run.replications) > 1 else ""
        return ScenarioError(
            f"the expected profit{which} cannot be known to within {self._precision}: {reason}"
        )
