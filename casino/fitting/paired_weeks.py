"""Judges whether one measure's recorded weeks could be a model's, in total and hour by hour.

Luck is the larger of the model's own and what the records show from week to week. So a model is
not blamed for the weather, nor for a jackpot that none of its weeks happened to pay, nor for the
luck of the weeks that it was fitted to.
"""

from dataclasses import dataclass
from functools import cached_property
from math import inf, sqrt
from typing import Literal, NamedTuple, TypedDict

import numpy as np
from scipy.special import fdtri, ndtri, stdtrit

from casino.analysis.estimates import TAIL, Floats
from casino.reading.values import HOURS_A_WEEK

# Gaps of up to these shares are harmless, however surely they are known.
TOTAL_TOLERANCE, SHAPE_TOLERANCE = 0.10, 0.15
MOST_LUCK = 2  # in tolerances. With more, a small gap shows nothing
WIDER_SWING = 1.25  # times the model's standard deviation
WEEKS_FOR_A_SWING = 3
# Taken at its word, the swing of three weeks is so unsure that no model could ever fail.
LEAST_FREEDOM = 6
DRAWS = 2000


class GapCheck(TypedDict):
    """How far the model is from the records. A share of nothing is None."""

    gap: float | None  # as a share
    luck: float | None  # the share that luck stays within 95 times in 100
    result: Literal["match", "miss", "unsure"]


class WeeklySwing(TypedDict):
    """The standard deviation of a week's total."""

    records: float
    model: float
    is_wider: bool  # in the records, by more than luck


class LuckOfTotal(NamedTuple):
    variance: float  # of the total over the recorded hours
    freedom: float  # the degrees of freedom of that estimate


@dataclass(frozen=True)
class PairedWeeks:
    """One measure of a pit. Each array has a row for each week, and a column for each hour.

    `recorded` is NaN in the hours that it does not cover. `model` has at least two weeks. Each
    check takes a `level`, which is the chance that it finds fault with the true model.
    """

    pit: str | None  # None for all the pits together
    measure: str
    recorded: Floats
    model: Floats
    has_shape: bool = True  # false if each reading spans a week or more
    has_weeks: bool = True  # false if each reading spans more than a week
    earlier: "PairedWeeks | None" = None  # other days' records, which also show the real swings
    fit_luck: float = 0  # the variance that a fit to other days adds, as a share of the records'
    is_partial: bool = False  # the records leave some out, so a higher total is no miss

    @property
    def _samples(self) -> list["PairedWeeks"]:
        return [self, self.earlier] if self.earlier else [self]

    @property
    def _shows_weeks(self) -> bool:
        return sum(each.weeks for each in self._samples) >= WEEKS_FOR_A_SWING

    @cached_property
    def is_covered(self) -> np.ndarray:
        return ~np.isnan(self.recorded)

    @cached_property
    def times(self) -> Floats:
        """Return how many times the records cover each hour of the week."""
        return self.is_covered.sum(axis=0).astype(float)

    @cached_property
    def weeks(self) -> int:
        """Return how many times the records cover the usual hour, of those that they do."""
        return int(np.median(self.times[self.times > 0]))

    @cached_property
    def recorded_total(self) -> float:
        return float(np.nansum(self.recorded))

    @cached_property
    def model_total(self) -> float:
        return float(self.times @ self.model.mean(axis=0))

    def periods(self, random: np.random.Generator) -> Floats:
        """Return sums by hour over periods like the records', each drawn from the model's weeks."""
        played, mean = len(self.model), self.model.mean(axis=0)
        # Each period weighs the weeks afresh, since they are only a sample of the model's.
        weights = random.dirichlet(np.ones(played), DRAWS)
        luck = np.zeros((DRAWS, HOURS_A_WEEK))
        for hours, weeks in zip(
            *np.unique(self.is_covered, axis=0, return_counts=True), strict=True
        ):
            luck += random.multinomial(weeks, weights) @ (self.model - mean) * hours
        # A few weeks understate their own spread.
        luck *= sqrt((played + 1) / (played - 1)) * stdtrit(played - 1, TAIL) / ndtri(TAIL)
        return self.times * mean + luck

    def check_total(self, level: float) -> GapCheck:
        """Check the model's total for the recorded hours. The gap is positive if it is higher."""
        played, gap = len(self.model), self.model_total - self.recorded_total
        of_mean = float(np.var(self.model @ self.times, ddof=1)) / played
        lucks = [LuckOfTotal(self._model_variance, played - 1)]
        if self._shows_weeks or self.has_shape:
            own = self._recorded_luck(HOURS_A_WEEK if self._shows_weeks else 24)
            lucks.append(LuckOfTotal(own.variance, max(own.freedom, LEAST_FREEDOM)))

        def reach(tail: float, times: float) -> float:
            return max(
                sqrt(times * variance + of_mean) * -float(stdtrit(freedom, tail))
                for variance, freedom in lucks
            )

        excess = -gap if self.is_partial else abs(gap)
        is_clear = excess > reach(level / 2, 1 + self.fit_luck)
        return _judged(gap, reach(TAIL, 1), is_clear, abs(self.recorded_total), TOTAL_TOLERANCE)

    @cached_property
    def _model_variance(self) -> float:
        """Return the variance of the model's total over the recorded hours."""
        return float((self.model @ self.is_covered.T).var(axis=0, ddof=1).sum())

    def _blocks(self, hours: int) -> tuple[Floats, Floats]:
        """Return how far each week or day is from the model, and how busy the model is in it."""
        gaps = np.nan_to_num(self.recorded - self.model.mean(axis=0))
        busy = np.abs(self.model).mean(axis=0) * self.is_covered
        weights = busy if busy.any() else 1.0 * self.is_covered
        return gaps.reshape(-1, hours).sum(axis=1), weights.reshape(-1, hours).sum(axis=1)

    def _recorded_luck(self, block_hours: int, drops_oddest: bool = False) -> LuckOfTotal:
        """Return the luck that the records' weeks or days show, each sample about its own level."""
        squares = exposure = freedom = 0.0
        for sample in self._samples:
            gaps, weights = sample._blocks(block_hours)
            if drops_oddest:
                oddest = np.abs(gaps - weights / weights.sum() * gaps.sum()).argmax()
                gaps, weights = np.delete(gaps, oddest), np.delete(weights, oddest)
            if np.count_nonzero(weights) > 1:
                shares = weights / weights.sum()
                squares += np.sum((gaps - shares * gaps.sum()) ** 2)
                exposure += weights.sum() * (1 - shares @ shares)
                freedom += 1 / (shares @ shares) - 1
        if not exposure:
            return LuckOfTotal(0, 0)
        return LuckOfTotal(
            float(squares / exposure * self._blocks(block_hours)[1].sum()), float(freedom)
        )

    def check_shape(self, level: float) -> GapCheck | None:
        """Check how the total is shared among the hours, if both sides have any.

        The gap is the root mean square of the hours' gaps, less what luck would give, as a share of
        the root mean square of the hours. The model is first scaled to the records' total.
        """
        if not (self.recorded_total > 0 and self.model_total > 0):
            return None
        played, mean = len(self.model), self.model.mean(axis=0)
        scale = self.recorded_total / self.model_total
        due = scale * mean * self.times
        gaps = np.nansum(self.recorded, axis=0) - due
        squares = float(gaps @ gaps)

        levels = self.model @ self.times / self.model_total
        strays = max(1, scale) * (self.model - np.outer(levels, mean)) * np.sqrt(self.times)
        variances = strays.var(axis=0, ddof=1)
        of_mean = float(variances @ self.times) / played
        freedom = _freedom(strays, self.weeks)
        # Each is the mean of `squares` under luck alone, and the freedoms of its F distribution.
        lucks = [(float(variances.sum()) + of_mean, freedom, freedom * (played - 1))]
        if repeated := [each for each in self._samples if each.weeks > 1]:
            strays = np.vstack([each._recorded_strays() for each in repeated])
            repeats = np.sum([np.maximum(each.times - 1, 0) for each in repeated], axis=0)
            own = (strays**2).sum(axis=0) * self.times / np.maximum(repeats, 1)
            noise = float(np.where(repeats > 0, own, variances).sum()) + of_mean
            # Beside whole weeks, a short one would look like a heavy tail.
            hours = np.concatenate([each.is_covered.sum(axis=1) for each in repeated])
            if len(whole := strays[hours > 0.8 * hours.max()]) > len(repeated) + 1:
                freedom = _freedom(whole, self.weeks)
            lucks.append((noise, freedom, freedom * sum(each.weeks - 1 for each in repeated)))

        def reach(tail: float) -> float:
            return max(noise * float(fdtri(*freedoms, 1 - tail)) for noise, *freedoms in lucks)

        noise = lucks[-1][0]
        gap, luck = (sqrt(max(0, each - noise)) for each in (squares, reach(2 * TAIL)))
        is_clear = squares > (1 + self.fit_luck) * reach(level)
        if not repeated:
            is_clear = is_clear and _comes_daily(gaps, level)
        return _judged(gap, luck, is_clear, sqrt(due @ due), SHAPE_TOLERANCE)

    def _recorded_strays(self) -> Floats:
        """Return how far each hour is from the records' own mean week, scaled to its week's."""
        amounts = np.nan_to_num(self.recorded)
        usual = self.is_covered * amounts.sum(axis=0) / np.maximum(self.times, 1)
        due = usual.sum(axis=1, keepdims=True)
        return amounts - usual * amounts.sum(axis=1, keepdims=True) / np.where(due > 0, due, 1)

    def swing(self, level: float) -> WeeklySwing | None:
        """Compare how much the weeks differ from each other, if the records have enough."""
        own, model = self._recorded_luck(HOURS_A_WEEK), self._model_variance
        if not (self._shows_weeks and self.has_weeks and own.freedom):
            return None
        totals = self.model @ self.times
        squares = (totals - totals.mean()) ** 2
        # Heavy tails make a variance less sure, as if it came from fewer weeks.
        kurtosis = max(0, np.mean(squares**2) / squares.mean() ** 2 - 3) if squares.any() else 0
        freedoms = (2 / (2 / n + kurtosis / (n + 1)) for n in (own.freedom, len(totals) - 1))
        least = max(WIDER_SWING**2, float(fdtri(*freedoms, 1 - level)))
        # One odd week may be a jackpot or a high roller that the model's few weeks did not meet.
        usual = self._recorded_luck(HOURS_A_WEEK, drops_oddest=True).variance
        is_wider = own.variance > least * model and usual > WIDER_SWING**2 * model
        weeks = float(self.times.sum()) / np.count_nonzero(self.times)
        return {
            "records": sqrt(own.variance / weeks),
            "model": sqrt(model / weeks),
            "is_wider": is_wider and sqrt(own.variance) > 1e-6 * abs(self.recorded_total),
        }


def _comes_daily(gaps: Floats, level: float) -> bool:
    """Return whether one week's gaps are alike from day to day, and so are not its weather.

    With under three days of play, nothing shows that they are not.
    """
    days = gaps.reshape(7, 24)
    days = days[days.any(axis=1)]
    if len(days) < 3:
        return True
    usual, others = days.mean(axis=0), len(days) - 1
    freedom = _freedom(days - usual, len(days))
    least = fdtri(freedom, freedom * others, 1 - level) * np.sum((days - usual) ** 2) / others
    return bool(len(days) * usual @ usual > least)


def _freedom(strays: Floats, weeks: int) -> float:
    """Return how many independent hours the sum of squares over so many weeks is worth.

    Neighbouring hours move together, and a few large bettors can outweigh all the rest. `strays`
    has a sample of weeks, less their mean.
    """
    products, others = strays.T @ strays, len(strays) - 1
    trace = float(np.trace(products))
    if others < 2 or not trace:
        return 1
    # For normal weeks, this is an unbiased estimate of the trace of their covariance squared.
    squared = (np.sum(products**2) - trace**2 / others) / ((others - 1) * (others + 2))
    variance = 2 * squared + (strays**2).sum(axis=1).var(ddof=1) / weeks
    freedom = 2 * (trace / others) ** 2 / variance if variance > 0 else inf
    return float(np.clip(freedom, 1, HOURS_A_WEEK))


def _judged(
    gap: float, luck: float, is_beyond_luck: bool, whole: float, tolerance: float
) -> GapCheck:
    check: GapCheck = {"gap": None, "luck": None, "result": "unsure"}
    if whole:
        check["gap"], check["luck"] = gap / whole, float(luck) / whole
    if abs(gap) > tolerance * whole:
        if is_beyond_luck:
            check["result"] = "miss"
    elif luck <= MOST_LUCK * tolerance * whole:
        check["result"] = "match"
    return check
