"""Tunes a video machine by trial, where no table gives the effect of a change.

Each round measures some possible changes, and lists the sets of them whose effects add up to nearly
the gap. Changes bear on each other, so a set must be tried whole. Where a return takes long to work
out, the sets first race: short simulations, with the same draws before and after the changes, pick
the few that are worked out in full.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import combinations
from random import Random

from casino.core.errors import ScenarioError
from casino.core.long_work import long_work
from casino.games.reels.grid import estimating
from casino.games.reels.grid.estimating import ReturnSimulator, SampleSize
from casino.games.reels.grid.machine import GridMachine
from casino.games.reels.stated import Strips
from casino.games.reels.tuning import MOST_ROUNDS, StripChanges, make_change, tolerance_of
from casino.games.reels.video import VideoMachine

Change = tuple[int, int, int]  # as in `StripChanges`
ChangeSet = frozenset[Change]
Measure = Callable[[Strips], float]  # whose differences are about those of the return
TRIED_A_ROUND = 30
MOST_COMBINED = 60  # of the latest changes measured
ENTRANTS = 40  # sets, in a round
# A share is of the work of a return that is simulated in full.
TRIAL_SHARE = 1 / 100
HEATS = (1 / 100, 12), (1 / 20, 5)  # each one's share, and how many sets go on from it
# How many tolerances a set may seem to miss by, to enter the race and to be worked out in full
ENTRY_REACH, FINAL_REACH = 20, 4
MOST_IDLE = 4  # rounds in a row with no change that helps


def tune_by_trial(
    game: VideoMachine, target: Fraction, kept: Collection[str], seed: int
) -> VideoMachine:
    """Return the machine found whose paid spin is nearest the target, even if not near enough."""

    def miss(machine: VideoMachine) -> Fraction:
        return abs(machine.tuned_bet.rtp - target)

    # Two of these on a reel might have no meaning.
    expanding = {wild.symbol for mode in game.stated.modes for wild in mode.wilds if wild.expands}
    search = TrialSearch(game, StripChanges(game, {*kept, *expanding}, Random(seed)))
    best, idle = game, 0
    with long_work("rounds of tuning", MOST_ROUNDS) as tick:
        for _ in range(MOST_ROUNDS):
            if miss(best) <= tolerance_of(best) or idle == MOST_IDLE:
                break
            idle += 1
            gap, tolerance = float(target - best.tuned_bet.rtp), float(tolerance_of(best))
            for strips in search.finalists(gap, tolerance):
                with suppress(ScenarioError):  # as when a cascade would be endless
                    if miss(tried := game.with_strips(strips)) < miss(best):
                        best, idle = tried, 0
                if miss(best) <= tolerance_of(best):
                    break
            if not idle:
                search.start_from(best.stated.strips)
            tick(1)
    best.spellings = game.spellings
    return best


class TrialSearch:
    def __init__(self, game: VideoMachine, allowed: StripChanges) -> None:
        self._allowed, self._original = allowed, allowed.numbered(game.stated.strips)
        self._measure: Measure = lambda strips: float(game.with_strips(strips).tuned_bet.rtp)
        self._heats: list[tuple[Measure, int]] = []
        if not (isinstance(game, GridMachine) and game.is_quick):
            self._measure = _simulation(game, TRIAL_SHARE, "tuning")
            for at, (share, places) in enumerate(HEATS):
                self._heats.append((_simulation(game, share, f"heat {at}"), places))
        self.start_from(game.stated.strips)

    def start_from(self, strips: Strips) -> None:
        """Make later changes to these strips, and forget what was measured on any others."""
        self._strips = self._allowed.numbered(strips)
        self._changed = [now != was for now, was in zip(self._strips, self._original, strict=True)]
        self._effects, self._entered = dict[Change, float](), set[ChangeSet]()

    def finalists(self, gap: float, tolerance: float) -> Iterator[Strips]:
        """Yield the strips that are most likely to return `gap` more, from the likeliest down."""
        possible = self._allowed.changes(self._strips, self._changed).tolist()
        fresh = [(r, stop, new) for r, stop, new in possible if (r, stop, new) not in self._effects]
        chosen = self._allowed.random.sample(fresh, min(len(fresh), TRIED_A_ROUND))
        alone = self._effects_of(self._measure, (frozenset([change]) for change in chosen))
        self._effects |= {change: effect for (change,), effect in alone.items()}
        sums = _likely_sets(self._effects, gap, tolerance, self._entered)
        effects = _within(sums, gap, ENTRY_REACH * tolerance, ENTRANTS)
        self._entered.update(effects)
        for measure, places in self._heats:
            found = self._effects_of(measure, effects)
            effects = dict(sorted(found.items(), key=lambda item: abs(gap - item[1]))[:places])
        return map(self._with, _within(effects, gap, FINAL_REACH * tolerance, ENTRANTS))

    def _effects_of(self, measure: Measure, sets: Iterable[ChangeSet]) -> dict[ChangeSet, float]:
        now, effects = measure(self._with(frozenset())), {}
        for changes in sets:
            with suppress(ScenarioError):
                effects[changes] = measure(self._with(changes)) - now
        return effects

    def _with(self, changes: ChangeSet) -> Strips:
        strips = [strip.copy() for strip in self._strips]
        changed = [marks.copy() for marks in self._changed]
        for change in sorted(changes):
            make_change(strips, changed, *change)
        return self._allowed.named(strips)


def _simulation(game: VideoMachine, share: float, purpose: str) -> Measure:
    sizes = ReturnSimulator(game.stated, game.wheels).plan(share * estimating.RETURN_WORK)
    return partial(_simulated, game, sizes, purpose)


def _simulated(
    game: VideoMachine, sizes: Mapping[int, SampleSize], purpose: str, strips: Strips
) -> float:
    simulator = ReturnSimulator(game.stated.with_strips(strips), game.wheels)
    return simulator.simulate(sizes, purpose).bets["spin"]["value"]


def _within(
    effects: Mapping[ChangeSet, float], gap: float, reach: float, most: int
) -> dict[ChangeSet, float]:
    """Return the first sets that are within reach of the gap, or else the first that narrows it."""
    near = [item for item in effects.items() if abs(gap - item[1]) <= reach]
    nearer = [item for item in effects.items() if abs(gap - item[1]) < abs(gap)]
    return dict(near[:most] or nearer[:1])


def _likely_sets(
    effects: Mapping[Change, float], gap: float, tolerance: float, left_out: Collection[ChangeSet]
) -> dict[ChangeSet, float]:
    """Return sets of changes, each with the sum of its effects, from the likeliest to fit down.

    Each has the largest changes while the gap is wide, and then up to three of the latest measured.
    """
    taken, rest = list[Change](), gap
    for change in sorted(effects, key=lambda change: -effects[change] * gap):
        if not 0 < 2 * effects[change] / rest < 1:
            break
        if _are_apart([*taken, change]):
            taken.append(change)
            rest -= effects[change]

    def doubt(changes: Collection[Change]) -> float:
        """Few and small changes bear least on each other, and are measured best."""
        own = [effects[change] for change in changes]
        crossed = sum(abs(one * other) for one, other in combinations(own, 2))
        return max(tolerance / 2, abs(rest - sum(own))) + crossed + len(own) * tolerance / 2

    latest = [change for change in effects if effects[change] and change not in taken]
    last_few = (own for size in range(4) for own in combinations(latest[-MOST_COMBINED:], size))
    sets = (frozenset([*taken, *own]) for own in sorted(last_few, key=doubt))
    return {
        changes: sum(effects[change] for change in changes)
        for changes in sets
        if changes and changes not in left_out and _are_apart(changes)
    }


def _are_apart(changes: Collection[Change]) -> bool:
    return len({(reel, stop) for reel, stop, _ in changes}) == len(changes)
