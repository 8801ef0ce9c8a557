"""Simulates a machine's return, with whatever is known exactly taken out.

Free spins are rare and hold much of the variance, so a feature of each length has a sample of its
own. Whole wagers then give only what is left: each counts for its win, less its feature and
bonuses, less its first window if the mean of that is exact, plus the means of any feature or bonus
that only a later window started. The exact means are added back, so the estimate is unbiased.

Each wager has a stream of its own. So two machines that differ in a few stops get paired draws.
"""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from math import inf, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from casino.core.long_work import Advance, long_work
from casino.core.records import portable
from casino.core.streams import Stream, StreamKey, Words, stream_key
from casino.core.tallies import block_sizes, loop_on
from casino.games.counting.intervals import HeavySample, SimulatedFigure, mean_interval
from casino.games.reels.grid.means import symbol_chances
from casino.games.reels.grid.playing import GridRules, grid_rules, grid_wager, spin
from casino.games.reels.grid.scanning import WORK_A_BLOCK, WORK_IN_PYTHON
from casino.games.reels.grid.state import work_a_window
from casino.games.reels.scanning import EndlessCascade
from casino.games.reels.spinning import PrizeWheel
from casino.games.reels.stated import BUY, VideoRules

Floats = NDArray[np.float64]
RETURN_WORK = 2_500_000_000  # as `work_a_window` counts it: about ten seconds
PILOT_SHARE, EVEN_SHARE = 0.03, 0.1  # of the work. The rest goes where the variance is
PRIZES_SHARE = 0.1  # of that work, to find roughly what the machine pays
FEWEST = 10  # in any sample
# A sample is of features that begin with so many spins, or else one of these:
WHOLE_WAGERS, RETRIGGERS = 0, -1


class SampleSize(NamedTuple):
    plays: int
    work: float  # of each


class SimulatedReturn(NamedTuple):
    bets: dict[str, SimulatedFigure]
    from_features: float  # of a paid spin's return
    trigger_chance: float


@portable
def sample_grid(
    rules: GridRules,
    stream: Stream,
    key: StreamKey,
    kind: int,
    first: int,
    means: Floats,
    takes_first_out: bool,
    results: Floats,
    counts: Words,
) -> int:
    """Fill in the results of one kind of sample, from the play numbered `first` on.

    `means` has, by count, a row for the feature and one for each bonus. Whole wagers are added to
    `counts`, by the count of the trigger. Return the windows so far, or -1 if a cascade is endless.
    """
    base, free = rules.base, rules.free
    rules.source.stream = stream
    for at in range(len(results)):
        stream.start(key, kind - RETRIGGERS, first + at)
        if kind == RETRIGGERS:
            spin(free, rules.source)
            results[at] = free.spins[free.trigger_count]
        else:
            won, later = grid_wager(rules, kind), 0.0
            if kind == WHOLE_WAGERS:
                counts[base.trigger_count] += 1
                won -= free.feature_won + (base.first_credits if takes_first_out else 0)
                later = means[0, base.trigger_count] - means[0, base.first_count]
                for row in range(1, len(means)):
                    bonus = base.bonuses[row - 1]
                    won -= min(bonus.last_prize, rules.max_win)
                    later += means[row, bonus.last_count] - means[row, bonus.first_count]
            results[at] = won + later
        if base.is_endless or free.is_endless:
            return -1
    return base.windows_played + free.windows_played


class ReturnSimulator:
    """`first_window` is the mean pay of a paid spin's first window, if that is to be taken out."""

    def __init__(
        self,
        rules: VideoRules,
        wheels: Sequence[list[PrizeWheel]],
        first_window: Fraction | None = None,
    ) -> None:
        self._rules, self._first_window, self._most = rules, first_window, rules.max_win or inf
        records = grid_rules(rules, wheels)
        self._spins, self._bought_spins = records.base.spins, records.bought_spins
        is_compiled = RETURN_WORK > WORK_IN_PYTHON
        self._play = loop_on(sample_grid, records, Stream(), is_compiled=is_compiled)
        self._windows, self._counts = 0, np.zeros(len(self._spins), np.int64)
        # A row for the feature and one for each bonus, by count
        self._means, self._chances = np.zeros((2, 1 + len(rules.bonuses), len(self._spins)))
        for row, symbol in enumerate([rules.base.trigger, *(b.symbol for b in rules.bonuses)]):
            for count, chance in symbol_chances(rules, rules.base, symbol).items():
                self._chances[row, count] = chance
        for row, bonus in enumerate(rules.bonuses, 1):
            for count, weights in bonus.prizes.items():
                paid = sum(min(prize, records.max_win) * n for prize, n in weights.items())
                self._means[row, count] = paid / sum(weights.values())

    def retriggers(self, work: float) -> SimulatedFigure:
        """Return how many further spins a free spin wins on average."""
        plays = FEWEST + int(work / work_a_window(self._rules) / 2)
        with long_work("free spins sampled", plays, at_once=True) as tick:
            sample = self._sample(RETRIGGERS, SampleSize(plays, work / plays), "pilot", tick)
        return mean_interval([(1, sample)])

    def plan(self, work: float) -> dict[int, SampleSize]:
        """Return the size of each kind of sample, by Neyman's rule, from a small trial of each."""
        kinds = [*sorted(set(self._spins) - {0}), WHOLE_WAGERS]
        with long_work("kinds of wager tried", len(kinds), at_once=True) as tick:
            pilots, works = {}, {}
            for kind in kinds:
                pilots[kind], works[kind] = self._pilot(kind, PILOT_SHARE * work / len(kinds))
                tick(1)
        weights = self._weights()
        if self._rules.buy:
            weights[self._bought_spins] += self._rules.cost / self._rules.buy
        needs = {kind: weights[kind] * sqrt(pilots[kind].variance * works[kind]) for kind in kinds}
        whole, even = sum(needs.values()) or 1, EVEN_SHARE / len(kinds)
        shares = {kind: even + (1 - EVEN_SHARE) * needs[kind] / whole for kind in kinds}
        return {
            kind: SampleSize(FEWEST + int(work * shares[kind] / works[kind]), works[kind])
            for kind in kinds
        }

    def _pilot(self, kind: int, work: float) -> tuple[HeavySample, float]:
        """Return a sample of about so much work, and the work of each play."""
        size = SampleSize(FEWEST, work)
        for _ in range(2):  # the first only finds how long a play takes
            before = self._windows
            sample = self._sample(kind, size, "pilot", lambda plays: None)
            each = (self._windows - before) * work_a_window(self._rules) / size.plays
            size = SampleSize(FEWEST + int(work / each), each)
        return sample, size.work

    def simulate(self, sizes: Mapping[int, SampleSize], purpose: str = "return") -> SimulatedReturn:
        """Take the samples of a `plan`. The same purpose gives the same draws."""
        rules, total = self._rules, sum(size.plays for size in sizes.values())
        with long_work("wagers simulated for the return", total) as tick:
            samples = {
                kind: self._sample(kind, size, purpose, tick) for kind, size in sizes.items()
            }
        weights, means, chances = self._weights(), self._means, self._chances
        seen = self._counts / self._counts.sum()
        # The features' own errors count as often as they are won, in any window.
        parts = [(weights[kind], sample) for kind, sample in samples.items()]
        of_features = sum(weight * sample.mean for weight, sample in parts[:-1])
        known = float(self._first_window or 0) + float((means * chances).sum()) - of_features
        bets = {"spin": mean_interval([(w / rules.cost, s) for w, s in parts], known / rules.cost)}
        if rules.buy:
            bets[BUY] = mean_interval([(1 / rules.buy, samples[self._bought_spins])])
        won = seen if rules.cascade else chances[0]
        return SimulatedReturn(
            bets, float(won @ means[0]) / rules.cost, float(won @ np.sign(self._spins))
        )

    def prizes(self) -> dict[str, list[tuple[float, float]]]:
        """Return each bet's prizes in a few sizes, with how often a wager wins each.

        A paid spin, its whole feature and each of its bonuses count as prizes apart.
        """
        sizes, rules = self.plan(PRIZES_SHARE * RETURN_WORK), self._rules
        self._means[:] = 0  # so that a whole wager gives just what its paid spin wins
        spin = self._prizes_of(WHOLE_WAGERS, sizes.pop(WHOLE_WAGERS))
        weights = self._weights()
        features = {kind: self._prizes_of(kind, size) for kind, size in sizes.items()}
        spin += [(won, p * weights[kind]) for kind, own in features.items() for won, p in own]
        for bonus, chances in zip(rules.bonuses, self._chances[1:].tolist(), strict=True):
            for count, wheel in bonus.prizes.items():
                whole = sum(wheel.values())
                spin += [
                    (min(won, self._most), chances[count] * (n / whole)) for won, n in wheel.items()
                ]
        spin = [(won, chance) for won, chance in spin if won and chance]
        return {"spin": spin, BUY: features.get(self._bought_spins, [])}

    def _prizes_of(self, kind: int, size: SampleSize) -> list[tuple[float, float]]:
        """Return the mean and the chance of a sample's wins between each two powers of two."""
        times, sums = np.zeros((2, 64))

        def note(results: Floats) -> None:
            wins = results[results >= 1]
            powers = np.frexp(wins)[1]
            np.add.at(times, powers, 1)
            np.add.at(sums, powers, wins)

        with long_work("wagers sampled for their prizes", size.plays) as tick:
            self._sample(kind, size, "prizes", tick, note)
        pairs = zip(sums.tolist(), times.tolist(), strict=True)
        return [(won / n, n / size.plays) for won, n in pairs if n]

    def _weights(self) -> dict[int, float]:
        """Return how often a wager has each kind of sample, by the latest one of whole wagers."""
        chances, weights = self._chances[0], {WHOLE_WAGERS: 1.0}
        if self._rules.cascade:
            chances = np.maximum(chances, self._counts / self._counts.sum())
        for spins, chance in zip(self._spins, chances.tolist(), strict=True):
            if spins:
                weights[spins] = weights.get(spins, 0) + chance
        return weights

    def _sample(
        self,
        kind: int,
        size: SampleSize,
        purpose: str,
        tick: Advance,
        note: Callable[[Floats], None] = lambda results: None,
    ) -> HeavySample:
        """Take a sample. That of a feature sets its mean, for the whole wagers that come after."""
        sample, key = HeavySample(), stream_key(0, "reels", purpose)
        if kind > WHOLE_WAGERS:
            sample.bound = self._most
        self._counts[:] = 0
        for plays in block_sizes(size.plays, 1 + int(WORK_A_BLOCK / size.work)):
            results, takes_first_out = np.empty(plays), self._first_window is not None
            self._windows = self._play(
                key, kind, sample.size, self._means, takes_first_out, results, self._counts
            )
            if self._windows < 0:
                raise EndlessCascade
            sample.add(results)
            note(results)
            tick(plays)
        if kind > WHOLE_WAGERS:
            self._means[0, np.equal(self._spins, kind)] = sample.mean
        return sample
