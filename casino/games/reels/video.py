"""A video machine: its bets, its return and its distribution, from whatever counts its spins."""

from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, Self

from casino.core.errors import ScenarioError
from casino.core.kept import kept_answer
from casino.core.money import MAX_RATIO_SIZE, UNLIMITED
from casino.core.streams import StreamKey
from casino.games.counting.capping import capped
from casino.games.counting.intervals import SimulatedFigure, Z, margin_of
from casino.games.counting.returns import Chances, Returns, approximate, one_of
from casino.games.family import Bet, Tick, TooLargeToCount, unwatched
from casino.games.reels import counting, refereeing
from casino.games.reels.bonuses import paid_in_all, with_prizes
from casino.games.reels.grid.estimating import ReturnSimulator
from casino.games.reels.machines import Machine
from casino.games.reels.modes import Tally
from casino.games.reels.stated import BUY, Strips, VideoRules
from casino.games.rounds import Payoff

FEWEST_WAGERS, MOST_WAGERS = 10_000, 30_000_000  # of a simulation that nobody has sized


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
    """A round's result is what it wins, in parts of a credit.

    A subclass sets the attributes below, and then calls `_offer_bets`.
    """

    stated: VideoRules
    paid_spin: MeanSpin
    free_spin: MeanSpin
    has_exact_length: bool  # whether what a free spin retriggers is exact
    _paid_top: int  # an amount that no paid spin's first window exceeds, with its bonuses

    def __init__(self, name: str, stated: VideoRules) -> None:
        self.name, self.stated, self.cost = name, stated, stated.cost
        self._max_win = stated.max_win or UNLIMITED
        self._bought_spins = stated.bought_spins
        # By whether the bet is bought: the most work that was allowed, and what came of it.
        self._counted: dict[bool, tuple[int, Returns | TooLargeToCount]] = {}
        self._most_work = counting.QUICK
        self.simulated_returns: dict[str, SimulatedFigure] = {}  # by bet, where none is exact

    def _offer_bets(self) -> None:
        self.bets = (Bet("spin", range(MAX_RATIO_SIZE), self.cost, self._return(False)),)
        if price := self.stated.buy:
            self.bets += (BoughtBet(BUY, range(MAX_RATIO_SIZE), price, self._return(True)),)

    def _refuse_if_endless(self, spins_won: Fraction | float) -> None:
        if spins_won >= 1:
            raise EndlessFeature(
                "the free spins retrigger without end on average: each one wins "
                f"{'' if self.has_exact_length else 'up to '}{float(spins_won):.3g} more, which "
                "must be below 1"
            )

    def with_strips(self, strips: Strips) -> Self:
        return type(self)(self.name, self.stated.with_strips(strips))

    @property
    @abstractmethod
    def can_fill_the_window(self) -> bool:
        """Return whether a symbol under `full_screen` can fill a first window."""

    @property
    def strip_sets(self) -> dict[str, Strips]:
        free = self.stated.free
        return super().strip_sets | ({"free spins": free.strips} if free else {})

    def tally(self, plays: int, key: StreamKey, tick: Tick = unwatched) -> Counter[int]:
        return refereeing.simulate(self.stated, plays, key, tick)

    # The return

    @property
    def bonus_return(self) -> Fraction:
        paid = sum(map(paid_in_all, self.stated.bonuses, self.bonus_hits), Fraction())
        return paid / (self.bonus_whole * self.cost)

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
    @abstractmethod
    def feature_return(self) -> Fraction:
        """Return what free spins add to `uncapped_return`."""

    def uncapped_return(self, is_bought: bool) -> Fraction:
        """Return a bet's return without `max_win`, if the machine `has_exact_means`."""
        return self.paid_spin.returned + self.bonus_return + self.feature_return

    @property
    def _may_be_cut(self) -> bool:
        is_open_ended = self.stated.cascade or self.free_spins_a_wager
        return bool(self.stated.max_win and (is_open_ended or self._paid_top > self._max_win))

    def _return(self, is_bought: bool) -> Fraction:
        if self.has_exact_means and not self._may_be_cut:
            return self.uncapped_return(is_bought)
        self.take_time()
        if isinstance(counted := self._count_once(is_bought, self._most_work), Returns):
            return counted.mean
        found = self._simulated_return(is_bought)
        self.simulated_returns[BUY if is_bought else "spin"] = found
        # Never 0, which would say that the return is exact.
        self.return_error = max(self.return_error, margin_of(found) / Z, 1e-12)
        return approximate(found["value"])

    @abstractmethod
    def _simulated_return(self, is_bought: bool) -> SimulatedFigure: ...

    # The distribution

    def take_time(self) -> None:
        """Let `returns` work for up to a minute. Until this is called, it soon gives up."""
        self._most_work = counting.THOROUGH

    def returns(self, bet: Bet) -> Returns:
        counted = self._count_once(bet.payoff.is_bought, self._most_work)
        if isinstance(counted, TooLargeToCount):
            raise counted
        return counted

    def sampled_returns(self, bet: Bet) -> list[tuple[float, float]]:
        question = "prizes", self.stated.identity
        found = kept_answer(question, lambda: ReturnSimulator(self.stated, self.wheels).prizes())
        return [(won / bet.denominator, chance) for won, chance in found[bet.name]]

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

    @property
    def _multipliers(self) -> list[tuple[int, Fraction]]:
        """Return each multiplier that the free spins may have, with its chance."""
        free = self.stated.modes[-1]
        weights = free.multipliers or ((free.multiplier, 1),)
        return [(value, Fraction(n, sum(n for _, n in weights))) for value, n in weights]

    def _count(self, is_bought: bool, most_work: int) -> Returns:
        returns = one_of(
            [
                (chance, self._count_with(is_bought, multiplier, most_work))
                for multiplier, chance in self._multipliers
            ]
        )
        if not self.stated.max_win:
            return returns
        if not (cut := capped(returns, self.stated.max_win)):
            raise TooLargeToCount("this machine has too many possible wins below its max_win")
        return cut

    def _count_with(self, is_bought: bool, multiplier: int, most_work: int) -> Returns:
        """Return the odds before `max_win`, where free spins have this multiplier."""
        stake, bonuses, spins_won = self.cost, self.stated.bonuses, self._free_spins
        if is_bought and self.stated.buy:  # the first free spin comes with all the others
            stake, bonuses = self.stated.buy, ()
            spins_won = [self._bought_spins - 1 + more for more in self._more_free_spins]
        tally = self._tally(is_bought, multiplier if is_bought else 1, most_work)
        plain, triggering = _split(with_prizes(tally, bonuses, most_work), spins_won)
        free_spin = None
        if triggering:
            tally = self._tally(True, multiplier, most_work)
            free_spin = Returns(stake, *_split(tally, self._more_free_spins))
        return Returns(stake, plain, triggering, free_spin)

    @abstractmethod
    def _tally(self, is_free: bool, multiplier: int, most_work: int) -> Tally:
        """Return the tally of a paid or a free spin, or raise `TooLargeToCount`."""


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
