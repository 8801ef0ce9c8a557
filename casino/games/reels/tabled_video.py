"""A video machine whose rules fit tables of lines, and the methods that find its figures."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from math import inf, prod

from casino.core.errors import ScenarioError
from casino.core.kept import kept_answer
from casino.core.long_work import long_work
from casino.core.money import MAX_RATIO_SIZE
from casino.core.streams import Stream, stream_key
from casino.core.tallies import loop_on
from casino.games.counting.intervals import SimulatedFigure, mean_interval, sample_of
from casino.games.family import Bet, TooLargeToCount
from casino.games.odds import Odds
from casino.games.reels import counting
from casino.games.reels.bonuses import starts_in
from casino.games.reels.machines import TabledMachine
from casino.games.reels.modes import ModeTables, Tally, spins_by_count
from casino.games.reels.scanning import COUNTS, Scanned, scan_cycle, work_a_window
from casino.games.reels.simulating import count_wagers, spin_block
from casino.games.reels.stated import Bonus, VideoRules
from casino.games.reels.video import MeanSpin, VideoMachine, round_count

# Room for a feature, or a cascade, that wins the top award this many times over.
HEADROOM = 10_000
ESTIMATE_WORK = 5 * 10**8  # for a return that must be simulated, as `scanning` counts it


class TabledVideo(VideoMachine, TabledMachine):
    base: ModeTables
    free: ModeTables

    def __init__(self, name: str, stated: VideoRules) -> None:
        super().__init__(name, stated)
        self.base = self.free = ModeTables(stated, stated.base)
        if stated.free and stated.free != stated.base:
            self.free = ModeTables(stated, stated.free)
        self._paid_top = self.base.top + sum(bonus.top for bonus in stated.bonuses)
        digits = COUNTS * prod(bonus.most + 1 for bonus in stated.bonuses) if stated.cascade else 1
        top = max(self._paid_top, self.free.top)
        if top * max(self.cost, stated.buy or 0, digits) * HEADROOM >= MAX_RATIO_SIZE:
            raise ScenarioError("the pays are too large to store")
        self._free_spins = spins_by_count(stated.base, self.base.triggers.max())
        self._more_free_spins = spins_by_count(stated.modes[-1], self.free.triggers.max())
        modes = dict.fromkeys((self.base, self.free) if stated.cascade else ())
        self._scans: dict[ModeTables, Scanned] = {mode: scan_cycle(mode) for mode in modes}
        self.has_exact_triggers = self.has_exact_length = self.has_exact_means
        self.paid_spin = self._mean_spin(self.base, self._free_spins)
        self.free_spin = self._mean_spin(self.free, self._more_free_spins)
        self._refuse_if_endless(self.free_spin.spins_won)
        self.bonus_hits = [self._first_starts(bonus) for bonus in stated.bonuses]
        if stated.cascade and self.has_exact_means:
            self.bonus_hits = starts_in(self._scans[self.base].tally, stated.bonuses)
        self._tallies: dict[ModeTables, Tally] = {}
        self._offer_bets()

    def odds(self, only: list[Bet] | None = None, played: Bet | None = None) -> Odds:
        from casino.games.reels.tabled_odds import TabledOdds

        return TabledOdds(self, only, played)

    @property
    def can_fill_the_window(self) -> bool:
        return bool(self.base.full_screens or self.free.full_screens)

    @property
    def has_exact_means(self) -> bool:
        return all(scanned.is_whole for scanned in self._scans.values())

    @property
    def feature_return(self) -> Fraction:
        return self.free_spins_a_wager * self.free_spin.returned

    def uncapped_return(self, is_bought: bool) -> Fraction:
        if is_bought and self.stated.buy:
            return self.bought_length * self.free_spin.returned * self.cost / self.stated.buy
        return super().uncapped_return(is_bought)

    def sampled_returns(self, bet: Bet) -> list[tuple[float, float]]:
        """Sample only what the usual assumption about a machine of lines does not cover."""
        return super().sampled_returns(bet) if self.stated.bonuses or self.stated.buy else []

    def _mean_spin(self, mode: ModeTables, spins_won: Sequence[int]) -> MeanSpin:
        credits, triggers = 0, Counter[int]()
        if mode in self._scans:
            for (paid, count, *_), hits in self._scans[mode].tally.items():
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

    def _first_starts(self, bonus: Bonus) -> Counter[int]:
        """Return how often in a cycle the first window starts a bonus with each count."""
        shown = self.base.symbol_hits(bonus.symbol)
        return Counter({count: hits for count, hits in shown.items() if count >= bonus.fewest})

    def _simulated_return(self, is_bought: bool) -> SimulatedFigure:
        question = "tabled return", self.stated.identity, is_bought
        return kept_answer(question, partial(self._simulate, is_bought))

    def _simulate(self, is_bought: bool) -> SimulatedFigure:
        """Play whole wagers. The theoretical win of a stored run rests on their mean."""
        spin = max(
            (scan.work_a_spin for scan in self._scans.values()),
            default=work_a_window(self.base) / 2,
        )
        work = (2 + spin) * float(self.bought_length if is_bought else 1 + self.free_spins_a_wager)
        wagers = round_count(ESTIMATE_WORK / work)
        key = stream_key(0, "reels", "return")
        with long_work("wagers simulated for the return", wagers, at_once=True) as tick:
            play = loop_on(spin_block, self.rules(), Stream(), is_compiled=True)
            results = count_wagers(partial(play, is_bought), wagers, key, tick)
        mean = sum(won * times for won, times in results.items()) / wagers
        stake = self.stated.buy if is_bought and self.stated.buy else self.cost
        sample = sample_of(results.items(), self.stated.max_win or inf)
        return mean_interval([(1 / stake, sample)]) | {"value": mean / stake}

    def _tally(self, is_free: bool, multiplier: int, most_work: int) -> Tally:
        mode = self.free if is_free else self.base
        if not self.has_exact_means:
            raise TooLargeToCount("this machine's cycle is too large to scan for its cascades")
        if mode in self._scans:
            return self._scans[mode].tally
        if mode not in self._tallies:
            question = "tabled spins", self.stated.identity, mode is self.base, most_work
            counted = kept_answer(question, partial(_counted, mode, most_work))
            if isinstance(counted, str):
                raise TooLargeToCount(counted)
            self._tallies[mode] = counted
        return self._tallies[mode]


def _counted(mode: ModeTables, most_work: int) -> Tally | str:
    """Return the cycle's tally, or why there is none, which may take as long to find."""
    try:
        return counting.count_spins(mode, most_work)
    except TooLargeToCount as error:
        return error.problems[0].cause
