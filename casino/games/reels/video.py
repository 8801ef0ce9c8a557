"""A video machine: its return, its distribution, and which method finds them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, partial
from math import prod, sqrt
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
from casino.games.reels.bonuses import paid_in_all, starts_in, with_prizes
from casino.games.reels.machines import Machine
from casino.games.reels.modes import ModeTables, Tally
from casino.games.reels.scanning import COUNTS, Scanned, scan_cycle, work_a_window
from casino.games.reels.simulating import count_wagers, spin_block
from casino.games.reels.stated import BUY, Bonus, Strips, VideoRules
from casino.games.rounds import Payoff

# Room for a feature, or a cascade, that wins the top award this many times over.
HEADROOM = 10_000
# For a return that must be simulated. Work is counted as in `scanning`.
ESTIMATE_WORK, FEWEST_WAGERS, MOST_WAGERS = 5 * 10**8, 10_000, 30_000_000


class EndlessFeature(ScenarioError):
    """Each free spin wins one or more further spins on average."""


class MeanSpin(NamedTuple):
    returned: Fraction  # for each unit staked, without any bonus
    trigger_chance: Fraction
    spins_won: Fraction


class BoughtBet(Bet):
    """Its stake is the whole price of the free spins, and so is its `denominator`."""

    @cached_property
    def payoff(self) -> Payoff:
        per = self.denominator
        return Payoff(returns=(), denominator=per, least_win=self.least_win, is_bought=True)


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
        self._paid_top = self.base.top + sum(bonus.top for bonus in stated.bonuses)
        digits = COUNTS * prod(bonus.most + 1 for bonus in stated.bonuses) if stated.cascade else 1
        top = max(self._paid_top, self.free.top)
        if top * max(self.cost, stated.buy or 0, digits) * HEADROOM >= MAX_RATIO_SIZE:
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
        self.bonus_hits = [self._first_starts(bonus) for bonus in stated.bonuses]
        if stated.cascade and self.has_exact_means:
            self.bonus_hits = starts_in(self._scans[self.base].tally, stated.bonuses)
        # By whether the bet is bought: the most work that was allowed, and what came of it.
        self._counted: dict[bool, tuple[int, Returns | TooLargeToCount]] = {}
        self._tallies: dict[ModeTables, Tally] = {}
        self._most_work = counting.QUICK
        self.bets = (Bet("spin", range(MAX_RATIO_SIZE), self.cost, self._return(False)),)
        if stated.buy:
            self._bought_spins = stated.base.spins[min(stated.base.spins)]
            self.bets += (BoughtBet(BUY, range(MAX_RATIO_SIZE), stated.buy, self._return(True)),)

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
        return all(scanned.is_whole for scanned in self._scans.values())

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

    @property
    def bonus_return(self) -> Fraction:
        paid = sum(map(paid_in_all, self.stated.bonuses, self.bonus_hits), Fraction())
        return paid / (self.base.cycle * self.cost)

    @property
    def bought_length(self) -> Fraction:
        """Return the mean number of free spins that a purchase leads to."""
        return self._bought_spins / (1 - self.free_spin.spins_won)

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

    def uncapped_return(self, is_bought: bool) -> Fraction:
        if is_bought and self.stated.buy:
            return self.bought_length * self.free_spin.returned * self.cost / self.stated.buy
        return self.paid_spin.returned + self.bonus_return + self.feature_return

    def _return(self, is_bought: bool) -> Fraction:
        rules = self.stated
        is_open_ended = rules.cascade or self.free_spins_a_wager
        may_be_cut = rules.max_win and (is_open_ended or self._paid_top > rules.max_win)
        if self.has_exact_means and not may_be_cut:
            return self.uncapped_return(is_bought)
        self.take_time()
        counted = self._count_once(is_bought, self._most_work)
        return counted.mean if isinstance(counted, Returns) else self._simulated_return(is_bought)

    def _simulated_return(self, is_bought: bool) -> Fraction:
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
        squares = sum((won - mean) ** 2 * times for won, times in results.items())
        stake = self.stated.buy if is_bought and self.stated.buy else self.cost
        self.return_error = max(self.return_error, sqrt(squares / (wagers - 1) / wagers) / stake)
        return approximate(mean / stake)

    # The distribution

    def take_time(self) -> None:
        """Let `returns` work for up to a minute. Until this is called, it soon gives up."""
        self._most_work = counting.THOROUGH

    def returns(self, bet: Bet) -> Returns:
        counted = self._count_once(bet.payoff.is_bought, self._most_work)
        if isinstance(counted, TooLargeToCount):
            raise counted
        return counted

    def breakage(self, bet: Bet) -> list[int]:
        """Count for a few seconds if need be, since breakage is part of the theoretical win."""
        if bet.denominator > 1:
            self._count_once(bet.payoff.is_bought, max(self._most_work, counting.PATIENT))
        return super().breakage(bet)

    def _count_once(self, is_bought: bool, most_work: int) -> Returns | TooLargeToCount:
        """Return the counted odds, or why there are none. Both take time, and are remembered."""
        tried, counted = self._counted.get(is_bought, (0, None))
        if not counted or (isinstance(counted, Exception) and most_work > tried):
            try:
                counted = self._count(is_bought, most_work)
            except TooLargeToCount as error:
                counted = error.with_traceback(None)
            self._counted[is_bought] = most_work, counted
        return counted

    def _count(self, is_bought: bool, most_work: int) -> Returns:
        stake, first, spins_won = self.cost, self.base, self._free_spins
        if is_bought and self.stated.buy:  # the first free spin comes with all the others
            stake, first = self.stated.buy, self.free
            spins_won = [self._bought_spins - 1 + more for more in self._more_free_spins]
        tally = with_prizes(self._tally(first, most_work), first.bonuses, most_work)
        plain, triggering = _split(tally, spins_won)
        free_spin = None
        if triggering:
            tally = self._tally(self.free, most_work)
            free_spin = Returns(stake, *_split(tally, self._more_free_spins))
        returns = Returns(stake, plain, triggering, free_spin)
        if not self.stated.max_win:
            return returns
        if not (cut := capped(returns, self.stated.max_win)):
            raise TooLargeToCount("this machine has too many possible wins below its max_win")
        return cut

    def _tally(self, mode: ModeTables, most_work: int) -> Tally:
        if not self.has_exact_means:
            raise TooLargeToCount("this machine's cycle is too large to scan for its cascades")
        if mode in self._scans:
            return self._scans[mode].tally
        if mode not in self._tallies:
            self._tallies[mode] = counting.count_spins(mode, most_work)
        return self._tallies[mode]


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
