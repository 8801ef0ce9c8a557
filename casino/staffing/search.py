"""The search for a roster. Each trial changes every hour at once, and each hour is judged apart.

1. With all tables open, measure each hour's demand.
2. Halve the range of counts until each hour has the fewest that keep its turn-aways in the limit.
   Where pits share guests, then take away the tables that another pit makes needless.
3. Pit by pit, add tables wherever paired trials show that they clearly raise the expected profit,
   and close the pit wherever that pays and nobody would come to find it closed.
4. Play the result, and add a table in each hour that is still over the limit.

With whole shifts, step 3 only measures what further tables take, and `covering.py` chooses the
shifts. Step 4 then raises the need of an hour that is over the limit, and chooses them again.

One hour of a few replications holds too few guests to measure a share such as 2%. So an hour
borrows the evidence of those whose demand is most like its own, until it has enough.
"""

from collections import defaultdict
from itertools import count

import numpy as np

from casino.analysis.estimates import Floats
from casino.staffing.covering import Tiers
from casino.staffing.shifts import Rota
from casino.staffing.trials import Counts, Flags, PlayRoster, RosterTrial

# Hours are alike if the square roots of their loads, and of their arrivals, are this close. The
# seats needed beyond the load go by its square root, so one tolerance suits small pits and large.
ALIKE = 0.25
ENOUGH_TURN_AWAYS = 400  # that would come at the limit
CLEAR_ERRORS = 3  # for a gain. Hundreds of hours are tested, and luck must not open tables
DUE_TO_SPARE = 10  # turn-aways that would come at the limit, for one trial to show a table needless
MOST_MENDINGS = 3
MOST_SHIFT_MENDINGS = 5  # more, since mending one hour may move the shifts of others
SLIGHT_TAKINGS = 0.1  # of a table's cost. Beyond tables that take less, none is measured
SINGLE_TIERS = 8  # further tables are measured one at a time up to this many, and then in groups


def _states(counts: Counts) -> Counts:
    """Encode each hour's count and whether it has just fallen, which leaves players unseated."""
    return 2 * counts + (np.diff(counts, prepend=counts[:, :1]) < 0)


def _sums(trial: RosterTrial) -> Floats:
    """Return the five sums from which come a share and its error, by pit and hour."""
    away, seekers = trial.turned_away, trial.seekers
    return np.array([away, seekers, away**2, away * seekers, seekers**2]).sum(axis=1)


def _share_and_error(sums: Floats) -> Floats:
    away, seekers, away_squared, both, seekers_squared = sums
    share = away / np.maximum(seekers, 1)
    # Only whole hours count as independent.
    squares = away_squared - 2 * share * both + share**2 * seekers_squared
    return np.array([share, np.sqrt(squares.clip(0)) / np.maximum(seekers, 1)])


def further_trials_for_shifts(most: Counts) -> int:
    """Return about how many more trials a search takes with whole shifts."""
    return 2 * len(most) + MOST_SHIFT_MENDINGS - MOST_MENDINGS


def usual_trials(most: Counts) -> int:
    """Return the trials that a search takes if no table beyond the fewest pays for itself."""
    return 1 + int(most.max()).bit_length() + 2 + 1 + len(most) + MOST_MENDINGS


class RosterSearch:
    """`most` has the tables that can open, by pit and hour."""

    def __init__(
        self, play: PlayRoster, most: Counts, limit: float, replications: int, shares_guests: bool
    ) -> None:
        self._shares_guests = shares_guests
        self._play, self._most, self._limit, self._size = play, most, limit, replications
        self._firsts = count(0, replications)
        # By pit and state: the `_sums` of each hour that had that state.
        self._seen = defaultdict[tuple[int, int], Floats](lambda: np.zeros((5, most.shape[1])))
        survey = self._try(most, self.new_draws())
        self._alike = [self._like_hours(survey, pit) for pit in range(len(most))]

    def new_draws(self, times: int = 1) -> range:
        """Return replications that no trial has had."""
        firsts = [next(self._firsts) for _ in range(times)]
        return range(firsts[0], firsts[-1] + self._size)

    def roster(self, trusts_profit: bool) -> Counts:
        """Return the roster. Step 3 is skipped unless the trials can tell the expected profit."""
        fewest = self._fewest()
        counts = self._most_profitable(fewest) if trusts_profit else fewest
        for _ in range(MOST_MENDINGS):
            self._try(counts, self.new_draws())
            if not (is_short := ~self._is_enough(counts) & (counts < self._most)).any():
                break
            counts = np.where(is_short, np.maximum(counts + 1, fewest), counts)
        return counts

    def shifts(self, rota: Rota, trusts_profit: bool) -> tuple[list[Counts], Counts]:
        """Return how many of each shift each pit works, and the need of each hour."""
        fewest, pits = self._fewest(), range(len(self._most))
        need = np.where(self._may_close(), 0, fewest)
        shifts = [rota.choose(pit, need[pit]) for pit in pits]
        tiers: dict[int, Tiers] = {}
        if trusts_profit:
            draws = self.new_draws()
            for pit in pits:  # in turn, so that two pits do not both count on the same guests
                tiers[pit] = self._tiers(rota, pit, need[pit], rota.by_hour(shifts), draws)
                shifts[pit] = rota.choose(pit, need[pit], tiers[pit])
        for _ in range(MOST_SHIFT_MENDINGS):
            counts = rota.by_hour(shifts)
            trial = self._play(rota.tables(shifts), self.new_draws(), rota.times_ms)
            self._note(counts, trial)
            # Many tables may close at once as a shift ends, which earlier trials have not shown.
            share, error = _share_and_error(_sums(trial))
            is_over = ~self._is_enough(counts) | (share - 2 * error > self._limit)
            if not (is_short := is_over & (need <= counts) & (counts < self._most)).any():
                break
            need = np.where(is_short, np.maximum(counts + 1, fewest), need)
            for pit in np.flatnonzero(is_short.any(axis=1)).tolist():
                shifts[pit] = rota.choose(pit, need[pit], tiers.get(pit))
        return shifts, need

    def out_of_reach(self) -> Flags:
        """Return whether each hour is clearly over the limit with every table open."""
        share, error = self._pooled(self._most)[:, 0]
        return np.asarray(share - 2 * error > self._limit)

    def _try(self, counts: Counts, draws: range) -> RosterTrial:
        trial = self._play(counts, draws)
        self._note(counts, trial)
        return trial

    def _note(self, counts: Counts, trial: RosterTrial) -> None:
        sums = _sums(trial)
        for pit, row in enumerate(_states(counts)):
            for state in np.unique(row).tolist():
                self._seen[pit, state] += np.where(row == state, sums[:, pit], 0)

    def _like_hours(self, survey: RosterTrial, pit: int) -> Flags:
        """Return, for each hour, the hours whose evidence it uses."""
        seekers, seated = (each[:, pit].mean(axis=0) for each in (survey.seekers, survey.seated))
        # Arrivals are many beside the load, so they are put on its scale.
        offered = seekers * seated.sum() / max(seekers.sum(), 1e-9)
        gaps = np.max([np.abs(np.subtract.outer(x, x)) for x in np.sqrt([offered, seated])], axis=0)
        gaps[np.not_equal.outer(seekers > 0, seekers > 0)] = np.inf
        np.fill_diagonal(gaps, -1)
        nearest = gaps.argsort(axis=1, kind="stable")
        before = (seekers[nearest].cumsum(axis=1) - seekers[nearest]) * self._size
        is_needed = np.empty(gaps.shape, bool)
        np.put_along_axis(is_needed, nearest, before * self._limit < ENOUGH_TURN_AWAYS, axis=1)
        return np.asarray(is_needed & (gaps <= ALIKE))

    def _pooled(self, counts: Counts) -> Floats:
        """Return the share turned away and its error, pooled and alone, by pit and hour."""
        sums = np.zeros((5, 2, *counts.shape))
        for pit, row in enumerate(_states(counts)):
            for state in np.unique(row).tolist():
                seen, hours = self._seen[pit, state], row == state
                sums[:, 0, pit, hours] = seen @ self._alike[pit][hours].T
                sums[:, 1, pit, hours] = seen[:, hours]
        return _share_and_error(sums)

    def _is_enough(self, counts: Counts) -> Flags:
        """Return where the limit is met with an error to spare, unless the hour alone denies it."""
        (share, own_share), (error, own_error) = self._pooled(counts)
        return np.asarray(np.maximum(share + error, own_share - 2 * own_error) <= self._limit)

    def _fewest(self) -> Counts:
        too_few = np.where(self._is_enough(self._most), -1, self._most - 1)
        enough = self._most
        while (is_open := enough - too_few > 1).any():
            counts = np.where(is_open, (too_few + enough) // 2, enough)
            self._try(counts, self.new_draws())
            works = self._is_enough(counts)
            enough, too_few = np.where(works, counts, enough), np.where(works, too_few, counts)
        # An hour may have failed only for the queue that a short hour before it left behind.
        fewer = (enough - 1).clip(0)
        self._try(fewer, self.new_draws())
        enough = np.where(self._is_enough(fewer), fewer, enough)
        return self._without_spares(enough) if self._shares_guests else enough

    def _without_spares(self, counts: Counts) -> Counts:
        """Take a table from each pit in turn, for as long as all clearly keep within the limit.

        The halving cut every pit at once, so one may have failed only for another's overflow.
        """
        may_spare = counts > 0
        while may_spare.any():
            for pit in np.flatnonzero(may_spare.any(axis=1)).tolist():
                fewer = counts.copy()
                fewer[pit] -= may_spare[pit]
                is_spare = self._all_keep_within(fewer, may_spare[pit])
                counts, may_spare[pit] = (
                    np.where(is_spare, fewer, counts),
                    is_spare & (fewer[pit] > 0),
                )
                for (own, state), seen in self._seen.items():  # which would put the table back
                    seen[:, is_spare & (state // 2 == counts[own])] = 0
        return counts

    def _all_keep_within(self, counts: Counts, hours: Flags) -> Flags:
        """Return in which of these hours a new trial alone shows every pit within the limit."""
        is_same = (counts[:, :, None] == counts[:, None, :]).all(axis=0) & hours
        own = _sums(self._play(counts, self.new_draws()))
        sums = np.einsum("spj,pij->spi", own, np.array(self._alike) & is_same)
        (share, error), seekers = _share_and_error(sums), sums[1]
        is_shown = (seekers == 0) | (seekers * self._limit >= DUE_TO_SPARE)
        return np.asarray(hours & (is_shown & (share + 2 * error <= self._limit)).all(axis=0))

    def _may_close(self) -> Flags:
        """Return where a closed pit keeps within the limit.

        Closing a whole pit sends its players home, where closing a part leaves them queueing. So 0
        may keep within the limit although a few tables would not.
        """
        closed = np.zeros_like(self._most)
        self._try(closed, self.new_draws())
        return self._is_enough(closed)

    def _most_profitable(self, fewest: Counts) -> Counts:
        """Add the tables that pay, in steps that double while they gain and then halve again."""
        may_close = self._may_close()
        self._counts, self._draws = fewest, self.new_draws()
        self._profit = self._try(fewest, self._draws).expected_profit
        for pit in range(len(fewest)):
            step = 1
            while self._gains(pit, step, fewest):
                step *= 2
            while step := step // 2:
                self._gains(pit, step, fewest)
                self._gains(pit, -step, fewest)
            self._gains(pit, -int(self._most.max()), np.where(may_close, 0, self._counts))
        return self._counts

    def _gains(self, pit: int, step: int, fewest: Counts) -> bool:
        """Take the step in the hours in which it clearly pays, if there are any."""
        counts = self._counts.copy()
        counts[pit] = (counts[pit] + step).clip(fewest[pit], self._most[pit])
        if not (moved := counts[pit] != self._counts[pit]).any():
            return False
        gains = self._play(counts, self._draws).expected_profit - self._profit
        total, error, _ = self._pooled_gains(pit, gains, counts[pit], moved)
        # A table is given up on weaker evidence than it is opened on, since it surely costs.
        margin = CLEAR_ERRORS * error if step > 0 else 0
        if not (pays := moved & (total > margin + 1)).any():
            return False
        counts[pit] = np.where(pays, counts[pit], self._counts[pit])
        self._counts, self._profit = counts, self._play(counts, self._draws).expected_profit
        return True

    def _pooled_gains(self, pit: int, gains: Floats, counts: Counts, moved: Flags) -> Floats:
        """Return the total gain of the like hours that moved, its error and its terms, by hour."""
        alike = self._alike[pit] & moved & np.equal.outer(counts, counts)
        total, squares = alike @ gains.sum(axis=0), alike @ (gains**2).sum(axis=0)
        samples = np.maximum(alike.sum(axis=1) * len(gains), 2)
        error = np.sqrt((squares - total**2 / samples).clip(0) * samples / (samples - 1))
        return np.array([total, error, samples])

    def _tiers(self, rota: Rota, pit: int, need: Counts, counts: Counts, draws: range) -> Tiers:
        """Measure what each table beyond the need clearly takes, with `counts` at other pits."""
        wage, paid, most = rota.coverings[pit].wage, rota.paid_by_hour(pit), self._most[pit]

        def profit_with(tables: Counts) -> Floats:
            counts[pit] = tables
            return self._play(counts, draws).expected_profit

        levels, takings = [need], [np.full(len(need), np.inf)]
        extra, profit = 0, profit_with(need)
        while ((takings[-1] > max(SLIGHT_TAKINGS * wage, 1)) & (levels[-1] < most)).any():
            extra += 1 + extra // SINGLE_TIERS
            tables = np.minimum(need + extra, most)
            moved, added_hours = tables > levels[-1], (tables - levels[-1]) * paid
            before, profit = profit, profit_with(tables)
            hourly = (profit - before) / np.where(moved, added_hours, 1) + wage
            total, error, samples = self._pooled_gains(pit, hourly, tables, moved)
            clear = np.where(moved, (total - CLEAR_ERRORS * error) / samples, 0)
            levels.append(tables)
            takings.append(clear.clip(0, takings[-1]))
        return Tiers(np.array(levels), np.array(takings)[1:])
