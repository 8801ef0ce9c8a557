"""Who sat where and when, as the events tell it."""

import numpy as np

from casino.auditing.floor_plan import FloorPlan
from casino.auditing.rows import Batch, Ints
from casino.auditing.sums import Accounts, Beginnings, running_totals


class LoggedSittings:
    """Arrays by sitting, in order of visit and time. The last entry, -1, stands for none."""

    def __init__(self, plan: FloorPlan, batch: Batch, claimed: Ints) -> None:
        """Make room for the sittings that `players` claims for each visit."""
        self._plan, scratch, most = plan, batch.scratch, batch.files.stored_rows("events")
        self.first = scratch.zeros(len(claimed) + 1)  # by visit
        for visits, totals in running_totals(scratch, claimed):
            self.first[visits + 1] = np.minimum(totals, most)  # wild claims must not fill a disk
        self.count = int(self.first[-1])
        self._columns = scratch.columns(6, self.count + 1)
        self._columns[:, -1] = -1, 0, 0, -1, 0, 0
        self.visit, self.day, self.group, self.table, self.sat, self.stood = self._columns
        self.has_layout = scratch.zeros(self.count + 1, bool)
        self.in_order_of_ending, self._ended = scratch.zeros(self.count), 0

    def add(self, number: Ints, columns: Ints) -> None:
        """Keep sittings that end, given each one's number in its visit.

        One that has no room is left out. Some claim is then wrong, and `Events` goes on to name it.
        """
        visit = columns[0]
        sitting = self.numbered(visit, number)
        kept = sitting < self.first[visit + 1]
        sitting = sitting[kept]
        self._columns[:, sitting] = columns[:, kept]
        self.has_layout[sitting] = self._plan.has_layout(self.group[sitting], self.table[sitting])
        self.in_order_of_ending[self._ended : self._ended + len(sitting)] = sitting
        self._ended += len(sitting)

    def at(self, visit: Ints, time: Ints) -> Ints:
        """Return the visit's last sitting to have begun by then."""
        first, end = self.first[visit], self.first[visit + 1]
        # Each row's search is halved in step with the others. Most visits have few sittings.
        found, step = first - 1, 1 << int((end - first).max(initial=0)).bit_length()
        while step := step // 2:
            tried = np.minimum(found + step, end - 1)
            found += (self.sat[tried] <= time) * (tried - found)
        return np.where(found < first, -1, found)

    def numbered(self, visit: Ints, number: Ints) -> Ints:
        """Return the visit's sitting with this number, counted from 1."""
        return (self.first[visit] + number - 1).clip(-1, self.count)


class LastingRounds:
    """The least and the most rounds that players can have had at tables where bets last.

    Whoever sits down just as a round begins may miss it, and so may one who sees a cashier.
    """

    def __init__(self, plan: FloorPlan, batch: Batch, sittings: LoggedSittings) -> None:
        self._plan, self._sittings, scratch = plan, sittings, batch.scratch
        # By sitting: the most and the least rounds that it missed, and those played by its end.
        counts = scratch.columns(3, sittings.count)
        for rows in batch.read("rounds", "counts"):
            tables = plan.table_day(rows["day"], plan.table_in(rows))
            order = tables.argsort(kind="stable")
            tables = tables[order]
            began, ended = (Beginnings(tables, rows[n][order]) for n in ("began_ms", "time_ms"))
            for own in scratch.windows(sittings.count):
                own = own[plan.bets_last[sittings.table[own]]]
                at, sat = plan.table_day(sittings.day[own], sittings.table[own]), sittings.sat[own]
                bounds = (began, sat), (began, sat - 1), (ended, sittings.stood[own])
                for count, (timeline, time) in zip(counts, bounds, strict=True):
                    count[own] += timeline.position(at, time) - tables.searchsorted(at)
        self._missed = counts[:2]
        # The bounds for each whole visit, and for the part of its visit before each sitting.
        self.by_visit = scratch.columns(2, len(sittings.first))
        self._earlier = scratch.columns(2, sittings.count)
        for own in scratch.windows(sittings.count):
            accounts = Accounts(sittings.visit[own])
            for bound, rounds in enumerate(self._within(own, counts[2, own])):
                self._earlier[bound, own] = accounts.post(self.by_visit[bound], rounds) - rounds

    def _within(self, sitting: Ints, table_rounds: Ints) -> Ints:
        """Return the bounds on a sitting's rounds, once its table has played so many."""
        rounds = (table_rounds - self._missed[:, sitting]).clip(0)
        if self._plan.case.house.service:
            rounds[0] = 0
        return rounds

    def so_far(self, sitting: Ints, table_round: Ints) -> Ints:
        """Return the bounds on the visit's rounds, up to a wager whose `table_round` is right."""
        rounds = np.array([bound[sitting] for bound in self._earlier])
        own = np.flatnonzero(self._plan.bets_last[self._sittings.table[sitting]])
        rounds[:, own] += np.maximum(self._within(sitting[own], table_round[own]), [[1], [0]])
        return rounds
