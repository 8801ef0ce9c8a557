"""A video machine: its return, its distribution, and which method finds them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from math import sqrt
from typing import NamedTuple

from casino.core.errors import ScenarioError
from casino.core.long_work import long_work
from casino.core.money import MAX_RATIO_SIZE, UNLIMITED
from casino.core.streams import Stream, StreamKey, stream_key
from casino.core.tallies import loop_on
from casino.games.counting.capping import capped
from casino.games.counting.returns import Chances, Returns, approximate
from casino.games.family import Bet, Tick, TooLargeToCount, unwatched
from casino.games.odds import Odds
from casino.games.reels import counting, refereeing
from casino.games.reels.machines import Machine
from casino.games.reels.modes import ModeTables, Tally
from casino.games.reels.scanning import COUNTS, Scanned, scan_cycle, work_a_window
from casino.games.reels.simulating import count_wagers, spin_block
from casino.games.reels.stated import Strips, VideoRules

# Room for a feature, or a cascade, that wins the top award this many times over.
HEADROOM = 10_000
# For a return that must be simulated. Work is counted as in `scanning`.
ESTIMATE_WORK, FEWEST_WAGERS, MOST_WAGERS = 5 * 10**8, 10_000, 30_000_000


class EndlessFeature(ScenarioError):
    """Each free spin wins one or more further spins on average."""


class MeanSpin(NamedTuple):
    returned: Fraction  # for each unit staked
    trigger_chance: Fraction
    spins_won: Fraction


class VideoMachine(Machine):
    """A round's result is what it wins, in parts of a credit."""

    base: ModeTables
    free: ModeTables
    stated: VideoRules

    def __init__(self, name: str, stated: VideoRules) -> None:
        self.name, self.stated, self.cost = name, stated, stated.cost
        self.base = self.free = ModeTables(stated, stated.base)
        if stated.free and stated.free != stated.base:
            self.free = ModeTables(stated, stated.free)
        top = max(self.base.top, self.free.top)
        if top * max(self.cost, COUNTS if stated.cascade else 1) * HEADROOM >= MAX_RATIO_SIZE:
            raise ScenarioError("the pays are too large to store")
        self._max_win = stated.max_win or UNLIMITED
        self._free_spins = self.base.spins_won(stated.base)
        self._more_free_spins = self.free.spins_won(stated.free or stated.base)
        self._scans: dict[ModeTables, Scanned] = {
            mode: scan_cycle(mode) for mode in (self.base, self.free) if stated.cascade
        }
        self.paid_spin = self._mean_spin(self.base, self._free_spins)
        self.free_spin = self._mean_spin(self.free, self._more_free_spins)
        if self.free_spin.spins_won >= 1:
            raise EndlessFeature(
                "the free spins retrigger without end on average: each one wins "
                f"{float(self.free_spin.spins_won):.3g} more, which must be below 1"
            )
        self._counted: Returns | TooLargeToCount | None = None
        self._most_work, self._tried = counting.QUICK, 0
        self.bets = (Bet("spin", range(MAX_RATIO_SIZE), self.cost, self._return()),)

    @property
    def strip_sets(self) -> dict[str, Strips]:
        free = self.stated.free
        return super().strip_sets | ({"free spins": free.strips} if free else {})

    def tally(self, plays: int, key: StreamKey, tick: Tick = unwatched) -> Counter[int]:
        return refereeing.simulate(self.stated, plays, key, tick)

    def odds(self, only: list[Bet] | None = None, played: Bet | None = None) -> Odds:
        from casino.games.reels.odds import VideoOdds

        return VideoOdds(self, only, played)

    # The return

    @property
    def has_exact_means(self) -> bool:
        """Return whether `paid_spin` and `free_spin` are of the whole cycle."""
        return all(scanned.is_whole for scanned in self._scans.values())

    def _mean_spin(self, mode: ModeTables, spins_won: Sequence[int]) -> MeanSpin:
        credits, triggers = 0, Counter[int]()
        if mode in self._scans:
            for (paid, count), hits in self._scans[mode].tally.items():
                credits += paid * hits
                triggers[count] += hits
        else:
            credits, triggers = mode.credits, mode.symbol_hits(mode.mode.trigger)
        won, spins = [(spins_won[n], hits) for n, hits in triggers.items()], triggers.total()
        return MeanSpin(
            Fraction(credits, self.cost * spins),
            Fraction(sum(hits for more, hits in won if more), spins),
            Fraction(sum(more * hits for more, hits in won), spins),
        )

    @property
    def free_spins_a_wager(self) -> Fraction:
        return self.paid_spin.spins_won / (1 - self.free_spin.spins_won)

    @property
    def feature_length(self) -> Fraction:
        """Return the mean number of free spins that a trigger leads to."""
        return self.free_spins_a_wager / self.paid_spin.trigger_chance

    @property
    def feature_return(self) -> Fraction:
        return self.free_spins_a_wager * self.free_spin.returned

    @property
    def uncapped_return(self) -> Fraction:
        return self.paid_spin.returned + self.feature_return

    def _return(self) -> Fraction:
        rules = self.stated
        is_open_ended = rules.cascade or self.free_spins_a_wager
        may_be_cut = rules.max_win and (is_open_ended or self.base.top > rules.max_win)
        if self.has_exact_means and not may_be_cut:
            return self.uncapped_return
        self.take_time()
        counted = self._count_once(self._most_work)
        return counted.mean if isinstance(counted, Returns) else self._simulated_return()

    def _simulated_return(self) -> Fraction:
        spin = max(
            (scan.work_a_spin for scan in self._scans.values()),
            default=work_a_window(self.base) / 2,
        )
        work = (2 + spin) * float(1 + self.free_spins_a_wager)
        wagers = round_count(ESTIMATE_WORK / work)
        key = stream_key(0, "reels", "return")
        with long_work("wagers simulated for the return", wagers, at_once=True) as tick:
            play = loop_on(spin_block, self.rules(), Stream(), is_compiled=True)
            results = count_wagers(play, wagers, key, tick)
        mean = sum(won * times for won, times in results.items()) / wagers
        squares = sum((won - mean) ** 2 * times for won, times in results.items())
        self.return_error = sqrt(squares / (wagers - 1) / wagers) / self.cost
        return approximate(mean / self.cost)

    # The distribution

    def take_time(self) -> None:
        """Let `returns` work for up to a minute. Until this is called, it soon gives up."""
        self._most_work = counting.THOROUGH

    def returns(self, bet: Bet) -> Returns:
        if isinstance(counted := self._count_once(self._most_work), TooLargeToCount):
            raise counted
        return counted

    def breakage(self, bet: Bet) -> list[int]:
        """Count for a few seconds if need be, since breakage is part of the theoretical win."""
        if self.cost > 1:
            self._count_once(max(self._most_work, counting.PATIENT))
        return super().breakage(bet)

    def _count_once(self, most_work: int) -> Returns | TooLargeToCount:
        """Return the counted odds, or why there are none. Both take time, and are remembered."""
        if not self._counted or (isinstance(self._counted, Exception) and most_work > self._tried):
            self._tried = most_work
            try:
                self._counted = self._count()
            except TooLargeToCount as error:
                self._counted = error.with_traceback(None)
        return self._counted

    def _count(self) -> Returns:
        tally = self._tally(self.base)
        plain, triggering = _split(tally, self._free_spins)
        free_spin = None
        if triggering:
            tally = tally if self.free is self.base else self._tally(self.free)
            free_spin = Returns(self.cost, *_split(tally, self._more_free_spins))
        returns = Returns(self.cost, plain, triggering, free_spin)
        if not self.stated.max_win:
            return returns
        if not (cut := capped(returns, self.stated.max_win)):
            raise TooLargeToCount("this machine has too many possible wins below its max_win")
        return cut

    def _tally(self, mode: ModeTables) -> Tally:
        if not self.has_exact_means:
            raise TooLargeToCount("this machine's cycle is too large to scan for its cascades")
        if mode in self._scans:
            return self._scans[mode].tally
        return counting.count_spins(mode, self._tried)


def round_count(wagers: float | Fraction) -> int:
    return min(MOST_WAGERS, max(FEWEST_WAGERS, int(float(f"{float(wagers):.1g}"))))


def _split(tally: Tally, spins_won: Sequence[int]) -> tuple[Chances, dict[int, Chances]]:
    """Return each amount's chance on spins that win no free spins, and by the spins won."""
    hits: dict[int, Counter[int]] = defaultdict(Counter)
    for (credits, count), times in tally.items():
        hits[spins_won[count]][credits] += times
    cycle = tally.total()
    parts = {
        spins: {credits: Fraction(times, cycle) for credits, times in sorted(part.items())}
        for spins, part in sorted(hits.items())
    }
    return parts.pop(0, {}), parts
