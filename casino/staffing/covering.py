"""The integer programme that chooses one pit's shifts.

Time is cut into *spans*, in each of which no shift starts or ends.
"""

from math import floor, log2
from typing import NamedTuple

import numpy as np

from casino.analysis.estimates import Floats
from casino.core.errors import RunError
from casino.staffing.trials import Counts, Flags

# Amounts become whole numbers up to this. So a tie is exact, and the solver's tolerances are far
# below the least difference.
LARGEST_AMOUNT = 2**14
PARTS_OF_A_NEED = 8
INFEASIBLE = 2  # a status of `milp`


class Tiers(NamedTuple):
    """Each table above `levels[k]`, up to `levels[k + 1]`, takes `takings[k]` an hour.

    Both are by tier and then by time. The first level is not above the need, and no tier takes more
    than the one before it.
    """

    levels: Counts
    takings: Floats


class Covering(NamedTuple):
    """The shifts that a pit can work, which are all of one length and in order of their starts."""

    covers: Flags  # by span and shift
    hours: Floats  # that are paid, for a table that is open in each span
    wage: float  # for a table and an hour
    most: float  # tables at any one time

    def tables(self, shifts: Counts) -> Counts:
        """Return the tables that so many of each shift keep open in each span."""
        return self.covers @ shifts

    def best(self, need: Counts, tiers: Tiers | None = None) -> Counts:
        """Return how many of each shift meet the need for the highest takings less wages.

        Of equally good choices it is the one with the fewest shifts, and then the earliest. If no
        choice meets the need, it is one that comes closest, with the shortfall spread evenly.
        """
        if not self.covers.size:
            return np.zeros(0, np.int64)
        tiers = tiers or Tiers(need[None], np.zeros((0, len(need))))
        shifts = self._solve(need, tiers)
        while shifts is None:
            need = np.minimum(need, self.tables(self._closest(need)))
            shifts = self._solve(need, tiers)
        return shifts

    def _closest(self, need: Counts) -> Counts:
        """Return the shifts that meet most of the need, where each further part counts for less."""
        parts = np.arange(PARTS_OF_A_NEED + 1)
        levels = -(-np.outer(parts, need) // PARTS_OF_A_NEED)
        worth = np.outer(parts[:0:-1], np.ones(len(need)))
        return self._replace(wage=0).best(np.zeros_like(need), Tiers(levels, worth))

    def _solve(self, need: Counts, tiers: Tiers) -> Counts | None:
        """Return the best shifts, or None if none meet the need.

        The unknowns are the number of each shift, and then the tables used of each span's tiers.

        The three aims leave exactly one answer, whatever the solver. Given the number of shifts,
        a span's tables are a difference between two running totals of the starts. So the greater
        of two best choices' running totals is a best choice too, and one choice is the earliest.
        """
        from scipy.optimize import Bounds, LinearConstraint, milp  # slow to import

        sizes = np.diff(np.maximum(tiers.levels, need), axis=0)
        tier, span = np.nonzero(sizes * tiers.takings > 0)
        starts, uses = self.covers.shape[1], np.equal.outer(np.arange(len(need)), span) * 1.0
        constraints = [
            LinearConstraint(np.hstack([self.covers, -uses]), lb=need),
            LinearConstraint(np.hstack([self.covers, 0 * uses]), ub=self.most),
        ]
        bounds = Bounds(0, np.append(np.full(starts, np.inf), sizes[tier, span]))
        wages = self.wage * (self.hours @ self.covers)
        loss = _whole(np.append(wages, -tiers.takings[tier, span] * self.hours[span]))
        number, lateness = (
            np.pad(each, (0, len(span))) for each in (np.ones(starts), np.arange(starts))
        )
        for aim in loss, number, lateness:
            # Undoing a presolve can make HiGHS print to standard output, where the JSON goes.
            options = {"mip_rel_gap": 0, "presolve": False}
            found = milp(
                aim, constraints=constraints, integrality=1, bounds=bounds, options=options
            )
            if found.status == INFEASIBLE and aim is loss and need.any():
                return None
            if not found.success:
                raise RunError(f"SciPy could not choose the shifts: {found.message}")
            chosen = np.rint(found.x).astype(np.int64)
            constraints.append(LinearConstraint(aim, ub=aim @ chosen + 0.5))
        return chosen[:starts]


def _whole(amounts: Floats) -> Floats:
    """Return whole numbers in nearly the same proportions. A power of two keeps exact ties."""
    largest = np.abs(amounts).max()
    return np.rint(amounts * 2.0 ** floor(log2(LARGEST_AMOUNT / largest))) if largest else amounts
