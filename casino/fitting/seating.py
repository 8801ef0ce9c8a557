"""Works out, with no play, which arrivals keep so many of a pit's seats taken in each hour.

Stays are exponential, and a guest's patience is drawn as their stay is. So everyone leaves at one
rate, seated or waiting, and the number present is Poisson however full the pit is. Its mean follows
the arrivals linearly, and the number seated is that number, cut off at the open seats.

Every array has a value for each hour of a week that repeats.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import brentq, lsq_linear, newton
from scipy.special import pdtr, pdtrc

from casino.analysis.estimates import Floats
from casino.reading.values import HOURS_A_WEEK

FULLEST = 0.995  # no number of arrivals keeps every seat taken
MOMENTS = (np.arange(12) + 0.5) / 12  # at which each hour is looked at
# A jump in arrivals counts as this much of a miss. Without it, they would zigzag to follow noise.
ROUGHNESS = 0.1
LEAST_WEIGHT = 0.1  # of an hour that is so full that more guests would hardly show
MOST_SCALE = 4.0


def _seated(present: Floats, seats: Floats) -> Floats:
    """Return the mean of a Poisson number with the mean `present`, cut off at `seats`."""
    return np.asarray(present * _has_room(present, seats) + seats * pdtrc(seats, present))


def _has_room(present: Floats, seats: Floats) -> Floats:
    """Return the chance of a free seat, which is also the slope of `_seated`."""
    return np.where(seats > 0, pdtr(np.maximum(seats - 1, 0), present), 0)


@dataclass(frozen=True)
class SeatsTaken:
    seats: Floats  # whole numbers. When there are none, everyone goes home
    stay_hours: float

    @cached_property
    def _left_over(self) -> Floats:
        """Return the guests present as each hour (row) begins, for one arrival in each (column)."""
        kept = np.exp(-1 / self.stay_hours)
        rows, present = np.zeros((HOURS_A_WEEK, HOURS_A_WEEK)), np.zeros(HOURS_A_WEEK)
        for hour in [*range(HOURS_A_WEEK)] * 2:  # the first week is a warm-up
            if not self.seats[hour]:
                present = np.zeros(HOURS_A_WEEK)
                continue
            rows[hour] = present
            present = present * kept
            present[hour] += self.stay_hours * (1 - kept)
        return rows

    def _present(self, arrivals: Floats) -> Floats:
        """Return the mean number of guests, with a row for each of the `MOMENTS`."""
        kept = np.exp(-MOMENTS / self.stay_hours)[:, None]
        before = self._left_over @ arrivals
        return np.asarray(kept * before + (1 - kept) * self.stay_hours * arrivals)

    def seat_hours(self, arrivals: Floats, share: Floats | float = 1.0) -> Floats:
        """Return the seat-hours that these arrivals bring, or those of a share of them."""
        present = self._present(arrivals)
        theirs = self._present(arrivals * share) / np.maximum(present, 1e-300)
        return np.asarray((theirs * _seated(present, self.seats)).mean(axis=0))

    def _present_for(self, seat_hours: Floats) -> Floats:
        wanted, seats = np.minimum(seat_hours, FULLEST * self.seats), np.maximum(self.seats, 1)
        found = newton(
            lambda present: _seated(present, seats) - wanted,
            wanted,
            lambda present: _has_room(present, seats),
        )
        return np.asarray(found)

    def steady_arrivals_for(self, seat_hours: Floats) -> Floats:
        """Return arrivals with the same total as `arrivals_for`, as if each hour stood alone."""
        arrivals = self._present_for(seat_hours) / self.stay_hours
        return arrivals * self.scale_for(arrivals, seat_hours.sum())

    def arrivals_for(self, seat_hours: Floats) -> Floats:
        """Return the arrivals that come closest to these seat-hours, and that bring their total."""
        is_used = (self.seats > 0) & (seat_hours > 0)
        arrivals = np.zeros(HOURS_A_WEEK)
        if not is_used.any():
            return arrivals
        present, same = self._present_for(seat_hours), np.eye(HOURS_A_WEEK)
        kept = np.exp(-MOMENTS / self.stay_hours).mean()
        response = kept * self._left_over + (1 - kept) * self.stay_hours * same
        jumps = ROUGHNESS * self.stay_hours * (same - np.roll(same, 1, axis=0))
        noise = np.sqrt(seat_hours + seat_hours.mean() / 20)
        weights = np.maximum(_has_room(present, self.seats), LEAST_WEIGHT) / noise
        has_jump = is_used & np.roll(is_used, 1)
        rows = np.vstack([weights[:, None] * response, (weights[:, None] * jumps)[has_jump]])
        wanted = np.concatenate([weights * present, np.zeros(has_jump.sum())])
        solved = lsq_linear(rows[:, is_used], wanted, (0, np.inf), method="bvls")
        arrivals[is_used] = np.maximum(solved.x, 0)
        return arrivals * self.scale_for(arrivals, seat_hours.sum())

    def scale_for(self, arrivals: Floats, total: float) -> float:
        """Return the multiple of these arrivals that brings so many seat-hours, or comes close."""
        total = min(total, FULLEST * self.seat_hours(arrivals * MOST_SCALE).sum())
        if not total:
            return 0.0
        return float(brentq(lambda by: self.seat_hours(arrivals * by).sum() - total, 0, MOST_SCALE))
