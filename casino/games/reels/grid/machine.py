"""A video machine that is played on its cells, and the methods that find its figures."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import accumulate
from math import prod

from casino.core.errors import ScenarioError
from casino.core.kept import kept_answer
from casino.core.money import MAX_RATIO_SIZE
from casino.games.counting.intervals import SimulatedFigure
from casino.games.counting.returns import Returns
from casino.games.family import Bet, TooLargeToCount
from casino.games.odds import Odds
from casino.games.reels import counting
from casino.games.reels.bonuses import starts_in
from casino.games.reels.grid import estimating, scanning
from casino.games.reels.grid.estimating import ReturnSimulator, SimulatedReturn
from casino.games.reels.grid.means import FEW_STEPS, MANY_STEPS, Means, symbol_chances, window_means
from casino.games.reels.grid.playing import GridRules, grid_rules
from casino.games.reels.modes import ModeTables, Tally, spins_by_count
from casino.games.reels.stated import (
    BUY,
    MARK_COUNT,
    MARKS,
    MOST_WON,
    Combining,
    Direction,
    DrawMark,
    GameMode,
    Reading,
    VideoRules,
)
from casino.games.reels.strips import most_shown
from casino.games.reels.video import MeanSpin, VideoMachine

# Room for a wager to win this many times `_top`, which is itself far above any real window.
HEADROOM = 100
SCAN_WORK = 20  # that takes as long as one unit of `counting`
QUICK_CYCLE = 1_000_000
RETRIGGER_SHARE = 0.05  # of the work that a simulated return takes


def needs_a_grid(rules: VideoRules) -> bool:
    """Return whether the machine has a rule that no table of lines can hold."""
    has_own = (mode.multipliers or not _fits_tables(rules, mode) for mode in rules.modes)
    return bool(rules.cascade_multipliers) or any(has_own)


def _fits_tables(rules: VideoRules, mode: GameMode) -> bool:
    has_plain_wilds = not any(wild.sticky or wild.multipliers for wild in mode.wilds)
    return rules.reading == Reading.RUNS and not rules.heights and has_plain_wilds


class GridMachine(VideoMachine):
    """An outcome also gives whatever else was drawn, in order.

    That is `/5` for a reel's height, `x3` for a wild's multiplier and `*10` for the feature's.
    """

    simulated: SimulatedReturn | None = None

    def __init__(self, name: str, stated: VideoRules) -> None:
        super().__init__(name, stated)
        self._free_mode = free = stated.modes[-1]
        self._is_sticky = any(wild.sticky for wild in free.wilds)
        self._tallies: dict[tuple[bool, int], Tally] = {}
        self._took_long = False
        self._refuse_if_too_large()
        self._paid_top = _top(stated, stated.base) + sum(bonus.top for bonus in stated.bonuses)
        cells = stated.rows * stated.reels
        self._free_spins = spins_by_count(stated.base, cells)
        self._more_free_spins = spins_by_count(free, cells)
        self._settle_triggers()
        self._settle_means()
        self._offer_bets()

    def _refuse_if_too_large(self) -> None:
        rules = self.stated
        prizes = sum(bonus.top for bonus in rules.bonuses)
        top = prizes + max(_top(rules, mode, in_any_window=True) for mode in rules.modes)
        most = min(MOST_WON, MAX_RATIO_SIZE // max(rules.cost, rules.buy or 0))
        pays = (
            own for mode in rules.modes for own in (*mode.pays.values(), *mode.scatters.values())
        )
        if max(prizes, *(max(own.values(), default=0) for own in pays)) >= most:
            raise ScenarioError("the pays are too large to store")
        if min(top * HEADROOM, rules.max_win or most) >= most:
            raise ScenarioError(
                "with all its multipliers, a win could be too large to store; give a 'max_win' "
                f"below {most // rules.cost:,} total bets"
            )

    def rules(self) -> GridRules:
        return grid_rules(self.stated, self.wheels)

    def odds(self, only: list[Bet] | None = None, played: Bet | None = None) -> Odds:
        from casino.games.reels.grid.odds import GridOdds

        return GridOdds(self, only, played)

    def _spins_text(self, draws: list[int]) -> str:
        text, stops = [], 0
        for draw in draws:
            if draw > 0:
                text.append(f"{'-' if stops % self.stated.reels else ' '}{draw}")
                stops += 1
            else:
                value, mark = divmod(-draw, MARK_COUNT)
                text.append(f"{' ' if mark == DrawMark.FEATURE else ''}{MARKS[mark]}{value}")
        return "".join(text).lstrip()

    @property
    def can_fill_the_window(self) -> bool:
        rules = self.stated
        lowest = replace(rules, rows=rules.heights[0][0], heights=()) if rules.heights else rules
        return self._is_sticky or any(
            lowest.rows * rules.reels in symbol_chances(lowest, mode, symbol)
            for mode in rules.modes
            for symbol in rules.full_screen
        )

    @property
    def is_quick(self) -> bool:
        """Return whether a machine like this gets an exact return within about a second."""
        return not (self._took_long or self.return_error)

    # How often features are won

    def _settle_triggers(self) -> None:
        """Set what `paid_spin` and `free_spin` win, and `bonus_hits`. Their pays come later."""
        rules, free = self.stated, self._free_mode
        paid, retriggers = self._cascade_tally(is_free=False), self._cascade_tally(is_free=True)
        self.has_exact_triggers = not rules.cascade or bool(paid)
        is_plain = not (rules.cascade or self._is_sticky)
        self.has_exact_length = is_plain or not (rules.free and free.spins) or bool(retriggers)
        self.paid_spin = _spins_won(self._trigger_chances(rules.base, paid), self._free_spins)
        more = self._more_free_spins
        if self._is_sticky:  # a wild may hide a scatter, and fewer may even win more
            more = list(accumulate(more, max))
        self.free_spin = _spins_won(self._trigger_chances(free, retriggers), more)
        self._refuse_if_endless(self.free_spin.spins_won)
        if retriggers and self._length_goes_by_multiplier:
            length = sum((p * self._chain_length(m) for m, p in self._multipliers), Fraction())
            self.free_spin = self.free_spin._replace(spins_won=1 - 1 / length)
        if rules.cascade and not self.has_exact_length:
            seen = kept_answer(("retriggers", rules.identity), self._sampled_retriggers)
            self._refuse_if_endless(seen["high"])
            self.free_spin = self.free_spin._replace(spins_won=Fraction(seen["value"]))
        if paid:
            self.bonus_hits, self.bonus_whole = starts_in(paid, rules.bonuses), paid.total()
            return
        self.bonus_whole = self.cycle * (sum(n for _, n in rules.heights) or 1) ** rules.reels
        self.bonus_hits = [
            Counter(
                {
                    count: int(chance * self.bonus_whole)
                    for count, chance in symbol_chances(rules, rules.base, bonus.symbol).items()
                    if count >= bonus.fewest
                }
            )
            for bonus in rules.bonuses
        ]

    def _cascade_tally(self, is_free: bool) -> Tally | None:
        if self.stated.cascade:
            with suppress(TooLargeToCount):
                if is_free and self._length_goes_by_multiplier:  # then it takes this count too
                    self._tally(is_free, 1, counting.THOROUGH)
                multiplier = self._free_mode.multiplier if is_free else 1
                return self._tally(is_free, multiplier, counting.THOROUGH)
        return None

    @property
    def _length_goes_by_multiplier(self) -> bool:
        """Return whether the feature's draw can decide a tie between runs, and so what falls in."""
        free = self._free_mode
        may_be_one = 1 in dict(free.multipliers)
        return bool(self.stated.cascade and free.spins and free.not_multiplied and may_be_one)

    def _chain_length(self, multiplier: int) -> Fraction:
        """Return the mean number of spins in a free spin and all that it leads to."""
        tally = self._tally(True, multiplier, counting.THOROUGH)
        more = _spins_won(self._trigger_chances(self._free_mode, tally), self._more_free_spins)
        self._refuse_if_endless(more.spins_won)
        return 1 / (1 - more.spins_won)

    def _trigger_chances(self, mode: GameMode, tally: Tally | None) -> Mapping[int, Fraction]:
        """Return the chance of each count: in a spin by its tally, or else in its first window."""
        if not tally:
            return symbol_chances(self.stated, mode, mode.trigger)
        weights, total = Counter[int](), tally.total()
        for (_, count, *_), weight in tally.items():
            weights[count] += weight
        return {count: Fraction(weight, total) for count, weight in weights.items()}

    def _sampled_retriggers(self) -> SimulatedFigure:
        work = RETRIGGER_SHARE * estimating.RETURN_WORK
        return ReturnSimulator(self.stated, self.wheels).retriggers(work)

    # The return

    def first_windows(self, bet: str, is_free: bool, most_steps: int = MANY_STEPS) -> Means | None:
        """Return the wins of first windows in one wager: of its paid spin, or of all its free ones.

        Return None if they cannot be counted.
        """
        rules, shares = self.stated, [Fraction(1)]
        if is_free and not (self.has_exact_length and (self.has_exact_triggers or bet == BUY)):
            return None
        if is_free and self._length_goes_by_multiplier:
            return None
        if is_free and self._is_sticky:  # by spin: the chance that it is played
            won = self._trigger_chances(rules.base, None).items()
            lengths = [(self._free_spins[count], chance) for count, chance in won]
            if bet == BUY:
                lengths = [(self._bought_spins, Fraction(1))]
            spins = range(max(length for length, _ in lengths))
            shares = [sum((p for length, p in lengths if length > n), Fraction()) for n in spins]
        elif is_free:
            shares = [self.bought_length if bet == BUY else self.free_spins_a_wager]
        count = partial(window_means, rules, self._free_mode if is_free else rules.base, shares)
        question = "first windows", rules.identity, bet, is_free
        means = kept_answer((*question, FEW_STEPS), partial(count, FEW_STEPS))
        if means is None and most_steps > FEW_STEPS:
            self._took_long = True
            return kept_answer((*question, most_steps), partial(count, most_steps))
        return means

    def _settle_means(self) -> None:
        """Set the mean credits of each part of a wager, before `max_win`, if all can be counted."""
        rules = self.stated
        self._means: dict[tuple[str, bool], Fraction] = {}
        wanted = [("spin", False), ("spin", True), (BUY, True)]
        for bet, is_free in wanted[: len(rules.modes) + bool(rules.buy)]:
            try:
                self._means[bet, is_free] = self._mean_credits(bet, is_free)
            except TooLargeToCount:
                self._means.clear()
                return
        returned = self._means["spin", False] / self.cost
        self.paid_spin = self.paid_spin._replace(returned=returned)

    def _mean_credits(self, bet: str, is_free: bool) -> Fraction:
        rules = self.stated
        if not rules.cascade:
            # A long count is of no use yet, if `max_win` leaves the return to another method.
            steps = FEW_STEPS if self._may_be_cut else MANY_STEPS
            if (means := self.first_windows(bet, is_free, steps)) is not None:
                return sum((win.paid for win in means.values()), Fraction())
        mean = Fraction()
        for multiplier, chance in self._multipliers if is_free else [(1, Fraction(1))]:
            tally = self._tally(is_free, multiplier, counting.THOROUGH)
            a_spin = Fraction(sum(key[0] * n for key, n in tally.items()), tally.total())
            mean += chance * a_spin * (self._chain_length(multiplier) if is_free else 1)
        if is_free:
            return mean * (self._bought_spins if bet == BUY else self.paid_spin.spins_won)
        return mean

    @property
    def has_exact_means(self) -> bool:
        return bool(self._means)

    @property
    def feature_return(self) -> Fraction:
        return self._means.get(("spin", True), Fraction()) / self.cost

    def uncapped_return(self, is_bought: bool) -> Fraction:
        if is_bought and self.stated.buy:
            return self._means[BUY, True] / self.stated.buy
        return super().uncapped_return(is_bought)

    def _simulated_return(self, is_bought: bool) -> SimulatedFigure:
        if not self.simulated:
            self.simulated = kept_answer(("return", self.stated.identity), self._simulate)
        found = self.simulated.bets[BUY if is_bought else "spin"]
        if not self.has_exact_means:
            return found
        most = float(self.uncapped_return(is_bought))  # since `max_win` can only take away
        return {
            "value": min(found["value"], most),
            "low": min(found["low"], most - (found["value"] - found["low"])),
            "high": min(found["high"], most),
        }

    def _simulate(self) -> SimulatedReturn:
        rules, first = self.stated, None
        # What `max_win` cuts from a first window is a rare loss of any size, which samples miss.
        is_whole = _top(rules, rules.base) <= (rules.max_win or MOST_WON)
        if is_whole and (means := self.first_windows("spin", False, FEW_STEPS)) is not None:
            first = sum((win.paid for win in means.values()), Fraction())
        simulator = ReturnSimulator(rules, self.wheels, first)
        return simulator.simulate(simulator.plan(estimating.RETURN_WORK))

    # The distribution

    def _count(self, is_bought: bool, most_work: int) -> Returns:
        if self._is_sticky:  # said at once, to spare a long count of the paid spin
            raise TooLargeToCount("with sticky wilds, this machine has no exact distribution")
        return super()._count(is_bought, most_work)

    def _tally(self, is_free: bool, multiplier: int, most_work: int) -> Tally:
        is_free = is_free and bool(self.stated.free)
        if (is_free, multiplier) not in self._tallies:
            self._tallies[is_free, multiplier] = self._new_tally(is_free, multiplier, most_work)
        return self._tallies[is_free, multiplier]

    def _new_tally(self, is_free: bool, multiplier: int, most_work: int) -> Tally:
        rules, base = self.stated, self.stated.base
        mode = replace(self._free_mode if is_free else base, multiplier=multiplier, multipliers=())
        if is_free and not mode.not_multiplied:  # then one count serves every multiplier
            is_like_base = replace(mode, multiplier=1, bonuses=base.bonuses) == base
            if is_like_base or multiplier > 1:
                scaled = Tally()
                for (credits, count, *_), n in self._tally(not is_like_base, 1, most_work).items():
                    scaled[credits * multiplier, count] += n
                return scaled
        question = "spins", rules.identity, is_free, multiplier, most_work
        if is_free and self._is_sticky:
            raise TooLargeToCount("with sticky wilds, free spins depend on each other")
        if not (tally := kept_answer(question, partial(_counted, rules, mode, most_work))):
            raise counting.too_large_to_count()
        self._took_long |= scanning.fewest_spins(rules, mode) > QUICK_CYCLE
        return tally


def _counted(rules: VideoRules, mode: GameMode, most_work: int) -> Tally | None:
    """Return the tally of a spin whose multiplier is fixed, or None if it is too large."""
    if _fits_tables(rules, mode) and not rules.cascade:
        with suppress(ScenarioError):  # it is too large for the tables, or to count by them
            return counting.count_spins(ModeTables(rules, mode), most_work)
    is_hurried = most_work <= counting.QUICK  # which leaves no time to compile
    work = scanning.WORK_IN_PYTHON if is_hurried else most_work * SCAN_WORK
    return scanning.scan_draws(rules, mode, work)


def _spins_won(chances: Mapping[int, Fraction], spins: Sequence[int]) -> MeanSpin:
    won = [(spins[count], chance) for count, chance in chances.items() if spins[count]]
    return MeanSpin(
        returned=Fraction(),
        trigger_chance=sum((chance for _, chance in won), Fraction()),
        spins_won=sum((more * chance for more, chance in won), Fraction()),
    )


def _top(rules: VideoRules, mode: GameMode, in_any_window: bool = False) -> int:
    """Return an amount that no first window's pay exceeds, or that no window's does."""
    wilds = {wild.symbol for wild in mode.wilds}
    may_gather = (in_any_window and rules.cascade) or any(w.sticky or w.expands for w in mode.wilds)

    def most_by_reel(symbols: set[str]) -> list[int]:
        return [most_shown(strip, symbols, rules.rows, may_gather) for strip in mode.strips]

    most_wilds, highest = most_by_reel(wilds), max((w.multiplier for w in mode.wilds), default=1)
    in_a_win = sum(map(bool, most_wilds)) if rules.reading == Reading.RUNS else sum(most_wilds)
    by_rule = {Combining.SUM: highest * max(1, in_a_win), Combining.PRODUCT: highest**in_a_win}
    tops = {symbol: max(pays.values()) for symbol, pays in mode.pays.items()}
    if rules.lines:
        won = max(tops.values()) * len(rules.lines)
    elif rules.reading == Reading.RUNS:
        ways = {symbol: prod(max(1, n) for n in most_by_reel({symbol, *wilds})) for symbol in tops}
        won = sum(top * ways[symbol] for symbol, top in tops.items())
    elif rules.reading == Reading.ANYWHERE:
        won = sum(tops.values())
    else:
        cells = {symbol: sum(most_by_reel({symbol, *wilds})) for symbol in tops}
        won = sum(
            max(pay * (cells[symbol] + count) // count for count, pay in pays.items())
            for symbol, pays in mode.pays.items()
        )
    won *= by_rule.get(rules.combining, highest) * rules.full_screen_multiplier
    won *= 2 if rules.direction == Direction.BOTH else 1
    won += sum(max(pays.values(), default=0) for pays in mode.scatters.values())
    windows = rules.cascade_multipliers[: None if in_any_window else 1]
    return won * mode.multiplier * max(windows, default=1)
