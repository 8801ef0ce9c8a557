"""Tunes a video machine by trial, where no table gives the effect of a change.

Each round measures a few possible changes, makes those whose effects together come nearest to the
gap, and works out the new machine's return in full. Where that takes long, a change is measured by
a short simulation, with the same draws before and after it.
"""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import combinations
from random import Random

import numpy as np

from casino.core.errors import ScenarioError
from casino.core.long_work import long_work
from casino.games.reels.grid import estimating
from casino.games.reels.grid.estimating import ReturnSimulator
from casino.games.reels.grid.machine import GridMachine
from casino.games.reels.stated import Strips
from casino.games.reels.tuning import MOST_ROUNDS, StripChanges, make_change, tolerance_of
from casino.games.reels.video import VideoMachine

Change = tuple[int, int, int]  # as in `StripChanges`
TRIED_A_ROUND = 20
TRIAL_SHARE = 1 / 40  # of the work of a return that is simulated in full
MOST_IDLE = 4  # rounds in a row with no change that helps


def tune_by_trial(
    game: VideoMachine, target: Fraction, kept: Collection[str], seed: int
) -> VideoMachine:
    """Return the machine found whose paid spin is nearest the target, even if not near enough."""
    # Two of these on a reel might have no meaning.
    expanding = {wild.symbol for mode in game.stated.modes for wild in mode.wilds if wild.expands}
    allowed, measure = StripChanges(game, {*kept, *expanding}, Random(seed)), _measure_for(game)
    best, effects, idle = game, dict[Change, float](), 0
    changed = [np.zeros(len(strip), bool) for strip in game.stated.strips]

    def with_changes(changes: Collection[Change]) -> Strips:
        strips, marks = allowed.numbered(best.stated.strips), [each.copy() for each in changed]
        for change in changes:
            make_change(strips, marks, *change)
        return allowed.named(strips)

    with long_work("rounds of tuning", MOST_ROUNDS) as tick:
        for _ in range(MOST_ROUNDS):
            gap = float(target - best.tuned_bet.rtp)
            if abs(gap) <= tolerance_of(best) or idle == MOST_IDLE:
                break
            possible = allowed.changes(allowed.numbered(best.stated.strips), changed).tolist()
            fresh = [(r, stop, new) for r, stop, new in possible if (r, stop, new) not in effects]
            now = measure(best.stated.strips)
            for change in allowed.random.sample(fresh, min(len(fresh), TRIED_A_ROUND)):
                with suppress(ScenarioError):  # as when it would make a cascade endless
                    effects[change] = measure(with_changes([change])) - now
            chosen = _nearest(effects, gap, float(tolerance_of(best)) / 2)
            idle = 0 if chosen else idle + 1
            with suppress(ScenarioError):
                tried = best.with_strips(with_changes(chosen)) if chosen else best
                if abs(target - tried.tuned_bet.rtp) < abs(target - best.tuned_bet.rtp):
                    best = tried
                    for reel, stop, _symbol in chosen:
                        changed[reel][stop] = True
            effects = {
                c: e for c, e in effects.items() if c not in chosen and not changed[c[0]][c[1]]
            }
            tick(1)
    best.spellings = game.spellings
    return best


def _measure_for(game: VideoMachine) -> Callable[[Strips], float]:
    """Return a function whose differences are about those of the return, and are quick to find."""
    if isinstance(game, GridMachine) and game.is_quick:
        return lambda strips: float(game.with_strips(strips).tuned_bet.rtp)
    sizes = ReturnSimulator(game.stated, game.wheels).plan(TRIAL_SHARE * estimating.RETURN_WORK)

    def simulated(strips: Strips) -> float:
        simulator = ReturnSimulator(game.stated.with_strips(strips), game.wheels)
        return simulator.simulate(sizes, "tuning").bets["spin"]["value"]

    return simulated


def _nearest(effects: Mapping[Change, float], gap: float, aim: float) -> list[Change]:
    """Return changes whose effects add up to nearly the gap, with as few as come within `aim`.

    The largest are taken while the gap is wide, and then up to three of the latest measured.
    """
    chosen, largest = list[Change](), sorted(effects, key=lambda change: effects[change] * gap)
    while largest and 0 < 2 * effects[largest[-1]] / gap < 1:
        chosen.append(largest.pop())
        gap -= effects[chosen[-1]]

    def miss(changes: Collection[Change]) -> float:
        return max(aim, abs(gap - sum(effects[change] for change in changes)))

    latest = [change for change in effects if change not in chosen][-3 * TRIED_A_ROUND :]
    sets = (own for size in range(4) for own in combinations(latest, size))
    apart = (own for own in sets if len({(reel, stop) for reel, stop, _ in own}) == len(own))
    return [*chosen, *min(apart, key=miss)]
