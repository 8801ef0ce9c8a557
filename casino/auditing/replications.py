"""Checks a case's replications a batch at a time, so memory does not grow with their number."""

from dataclasses import dataclass, field

import numpy as np

from casino.analysis.estimates import Moments
from casino.analysis.luck import LuckByGame
from casino.auditing.books import Books, closing_times, unlogged_closing_times
from casino.auditing.closed_games import check_found_closed
from casino.auditing.events import Events
from casino.auditing.expected_win import ExpectedBounds, ExpectedWins
from casino.auditing.floor_plan import FloorPlan
from casino.auditing.hours import TOTALS, HoursAudit
from casino.auditing.jackpots import JackpotsAudit
from casino.auditing.layouts import LayoutsAudit
from casino.auditing.limits import TableLimits
from casino.auditing.logged_hours import LoggedHours
from casino.auditing.payouts import Payouts
from casino.auditing.roster import Roster
from casino.auditing.rows import Batch, Figures, Ints, Rows, ShardFiles
from casino.auditing.visits import Visits
from casino.auditing.wagers import WagersAudit
from casino.core.errors import quote
from casino.core.money import UNLIMITED
from casino.core.tallies import distinct
from casino.scenario.model import Case

BATCH_SHIFTS = 32_768  # over all of a batch's tables and days


@dataclass
class Coverage:
    """How much was checked, and how closely. All numbers but `wagers` count replications."""

    wagers: int = 0
    logged: int = 0
    unlogged: int = 0
    drop_bounded: int = 0
    closing_bounded: int = 0
    # Why some logged wagers' expected win was only bounded, in their referees' words.
    hidden_luck: set[str] = field(default_factory=set)


class CaseAudit:
    def __init__(self, case: Case, coverage: Coverage) -> None:
        self._plan, self._coverage = FloorPlan(case), coverage
        self.luck, self.gaps = LuckByGame(case), Moments()
        self._payouts = Payouts(self._plan, self.luck.codes)
        self._expected = ExpectedWins(self._plan, self.luck.codes)
        self.bounds = ExpectedBounds(self._plan)

    def check(self, files: ShardFiles) -> None:
        days = max(1, BATCH_SHIFTS // max(1, len(self._plan.opens)))
        for first in range(0, files.shard.size, days):
            self._check_batch(Batch(files, files.shard.replications[first : first + days]))

    def _check_batch(self, batch: Batch) -> None:
        runs = _read_runs(batch)
        visits = Visits(self._plan, np.concatenate([rows["house_broke"] for rows in runs]))
        for rows in batch.read("players"):
            visits.add(rows)
            if "found_closed" not in rows.skipped:
                check_found_closed(self._plan, rows)
            if not batch.files.shard.logged:
                self.bounds.check_visits(rows)
        if batch.files.shard.logged:
            totals = self._check_logged(batch, runs, visits)
        else:
            totals = self._check_unlogged(batch, runs, visits)
        by_day = {name: totals[name].sum(axis=1) for name in TOTALS}
        for rows in runs:
            day, kept = rows["day"], rows["win_cents"] - rows["meter_cents"]
            low = np.minimum(rows["lowest_cents"], (kept - rows["rebate_cents"]).clip(max=0))
            rows.require(
                *(rows.equal(n, sums[day], "the hours add up to") for n, sums in by_day.items()),
                *(rows.equal(n, sums[day], "the visits give") for n, sums in visits.by_day.items()),
                rows.equal("lowest_cents", low, "the lower of the day's first and last balance is"),
            )
            self.gaps.add(kept - rows["expected_cents"])

    def _check_broke(self, runs: Rows) -> None:
        is_broke = runs["lowest_cents"] < -self._plan.case.house.bankroll
        runs.require(runs.equal("house_broke", is_broke, "its lowest balance makes that"))

    def _check_unlogged(self, batch: Batch, runs: list[Rows], visits: Visits) -> Figures:
        for rows in runs:
            self._check_broke(rows)
        plan, coverage = self._plan, self._coverage
        closes, is_bounded = unlogged_closing_times(plan, batch, visits)
        hours = HoursAudit(plan, batch, Books(plan, batch, closes, None), self.bounds)
        totals = hours.check(visits, *visits.house_broke_at)
        leeway = visits.leeway["drop_cents"].reshape(batch.days, len(plan.tables))
        coverage.unlogged += batch.days
        coverage.closing_bounded += int(is_bounded.sum())
        coverage.drop_bounded += int(leeway.any(axis=1).sum())
        return totals

    def _check_logged(self, batch: Batch, runs: list[Rows], visits: Visits) -> Figures:
        plan, events = self._plan, Events(self._plan, batch, visits.last_player)
        roster, limits = Roster(plan, batch, events), TableLimits(plan, batch, events)
        ended, broke_at = visits.by_day["ended_ms"], events.house_broke_at
        closes = closing_times(plan, events.last_stood, ended, broke_at)
        books = Books(plan, batch, closes, roster)
        log = WagersAudit(plan, batch, events, books, limits)
        self._check_wagers(batch, log, LayoutsAudit(plan, batch, events, books, limits))
        for rows in batch.read("rounds"):
            log.add_rounds(rows)
        self.luck.follow(
            (rows.block for rows in batch.read("rounds", "luck")),
            (rows.block for rows in batch.read("layouts", "luck")),
        )
        for rows in batch.read("players", "money"):
            log.check_visits(rows)
        if not batch.skips("house_broke", "runs"):
            _check_time_of_ruin(batch, broke_at, *log.house.broke_at)
        for rows in runs:
            least, most = log.house.lowest[:, rows["day"]]
            rows.require(rows.between("lowest_cents", least, most, "the log"))
            self._check_broke(rows)
        hours = HoursAudit(plan, batch, books, LoggedHours(plan, batch, books, log, roster))
        totals = hours.check(visits, broke_at, broke_at)
        log.check_table_rounds(totals["rounds"])
        kept = (totals["win_cents"] - totals["meter_cents"]).sum(axis=0, dtype=object)
        expected = totals["expected_cents"].sum(axis=0).tolist()
        for pit, win, expected_win in zip(plan.case.tables.values(), kept, expected, strict=True):
            if luck := self.luck.games.get(pit.game.name):
                luck.win += win
                luck.expected += expected_win
        self._coverage.logged += batch.days
        return totals

    def _check_wagers(self, batch: Batch, log: WagersAudit, layouts: LayoutsAudit) -> None:
        codes, jackpots = self.luck.codes, JackpotsAudit(self._plan, batch.days)
        followed = self._payouts.follow_tables(batch)
        for rows in jackpots.wagers(batch.read("wagers")):
            if (bets := codes.of(rows.block)).min() < 0:
                row = int(bets.argmin())
                raise rows.fault(row, f"nobody here places the bet {quote(rows['bet'].at(row))}")
            jackpots.check_top_awards(rows, self._payouts.check(rows, bets, followed))
            log.check_seats(rows)
            bets, bought = layouts.check(rows, bets)
            theo = codes.theo(bets, rows["initial_cents"])
            expected, reach = self._expected.of(rows, bets, theo)
            if self._plan.case.jackpots:
                theo -= jackpots.mean_prizes(rows, bets)
                cost, variance = jackpots.expected_cost(rows, bets)
                expected = expected - cost
                at_stake = np.flatnonzero((variance != 0) | rows["is_won"])
                seeds_paid = (rows["seed"] * rows["is_won"])[at_stake]
                for luck in self.luck.games.values():
                    luck.add_seeds(bets[at_stake], variance[at_stake], seeds_paid)
            log.check(rows, theo, expected, reach, bought)
            log.add_given_up(layouts.take_given_up())
            self.luck.add(rows.block, bets)
            self._coverage.wagers += len(rows)
            for bet in distinct(bets[reach > 0])[0].tolist():
                self._coverage.hidden_luck.add(self._plan.referees[codes.games[bet]].hidden_luck)
        layouts.finish()
        log.add_given_up(layouts.take_given_up())
        log.finish()


def _read_runs(batch: Batch) -> list[Rows]:
    runs = list(batch.read("runs"))
    counts = np.zeros(batch.days, np.int64)
    for rows in runs:
        np.add.at(counts, rows["day"], 1)
    if len(days := np.flatnonzero(counts != 1)):
        fault = "the replication is " + ("there more than once" if counts[days[0]] else "missing")
        raise batch.fault("runs", days[0], fault)
    return runs


def _check_time_of_ruin(batch: Batch, told: Ints, earliest: Ints, latest: Ints) -> None:
    if (is_wrong := (told < earliest) | (told > latest)).any():
        day = int(is_wrong.argmax())
        fault = f"house_broke comes {_when(told[day])}, but the wagers put it {_when(latest[day])}"
        raise batch.fault("events", day, fault)


def _when(time: int) -> str:
    return "at no time" if time == UNLIMITED else f"at {time} ms"
