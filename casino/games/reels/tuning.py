"""Changes a few stops of a machine, until its return is the one wanted.

With the other reels as they are, the lines' return is a sum over one reel's windows. So one pass
forward and one back through the pay tables give the effect of every possible change at once. The
search takes the change that comes nearest, looking two ahead. Rules outside those tables, such as
a cascade, are met by working out the true return and searching on from there.
"""

from __future__ import annotations

from collections.abc import Collection
from fractions import Fraction
from functools import partial
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from casino.core.long_work import long_work
from casino.core.streams import Words
from casino.games.counting.intervals import margin_of
from casino.games.reels.machines import Machine, TabledMachine
from casino.games.reels.modes import ModeTables
from casino.games.reels.reel_set import Reel, ReelSet
from casino.games.reels.stated import Strips
from casino.games.reels.tabled_video import TabledVideo
from casino.games.reels.video import VideoMachine

Floats = NDArray[np.float64]
TOLERANCE = Fraction(5, 10_000)
AIM = 0.8 * float(TOLERANCE)
MOST_TRIED = 3000  # changes to one reel, in one step
MOST_ROUNDS = 30
MANY = 40  # with more changes than this still to make, several are made in one step


class TunedLines(NamedTuple):
    """The lines of a mode that spins the base game's strips."""

    tables: ReelSet
    values: Floats  # by win: what it adds to the return


def tolerance_of(game: Machine) -> Fraction:
    """Return how near its target a return must be. A simulated one cannot be placed as finely."""
    simulated = game.simulated_returns.get("spin") if isinstance(game, VideoMachine) else None
    return max(TOLERANCE, Fraction(margin_of(simulated) / 4)) if simulated else TOLERANCE


def tune(game: TabledMachine, target: Fraction, kept: Collection[str], seed: int) -> Machine:
    """Return the machine found whose `tuned_bet` is nearest the target, even if not near enough."""

    def miss(machine: Machine) -> Fraction:
        return abs(machine.tuned_bet.rtp - target)

    search, best = StripSearch(game, kept, Random(seed)), game
    with long_work("rounds of tuning", MOST_ROUNDS) as tick:
        for done in range(MOST_ROUNDS):
            if miss(best) <= TOLERANCE:
                break
            gap = float(target - best.tuned_bet.rtp) / _leverage(best)
            strips, is_at_limit = search.shifted(best.base.strips, gap, jolts=done > 0)
            tried = best if strips == best.base.strips else game.with_strips(strips)
            best = min(best, tried, key=miss)
            if is_at_limit:
                break
            tick(1)
    best.spellings = game.spellings
    return best


def _leverage(game: Machine) -> float:
    """Estimate how much the return moves, for each point that the first window's does."""
    if not isinstance(game, TabledVideo) or not game.base.credits:
        return 1
    return float(game.paid_spin.returned * game.cost * game.base.cycle / game.base.credits)


def _parts(game: TabledMachine) -> list[TunedLines]:
    if not isinstance(game, TabledVideo):
        bet = game.tuned_bet
        return [TunedLines(game.base, np.array(bet.returns)[game.base.values] / bet.denominator)]
    rules, parts = game.stated, []
    for mode, spins in zip(rules.modes, (Fraction(1), game.free_spins_a_wager), strict=False):
        if mode.strips is rules.base.strips:
            tables = ModeTables(rules, mode, any_order=True)
            parts.append(TunedLines(tables, tables.values * float(spins) / game.cost))
    return parts


class StripChanges:
    """A *change* is a row of a reel, a stop and the symbol to put there.

    Scatters, the symbols that start bonuses and kept symbols stay as they are, and each reel keeps
    the symbols that it has.
    """

    def __init__(self, game: Machine, kept: Collection[str], random: Random) -> None:
        self.random, self._symbols = random, game.symbols
        modes = game.stated.modes if isinstance(game, VideoMachine) else ()
        fixed = set(kept).union(*(mode.scatters for mode in modes))
        fixed |= {bonus.symbol for bonus in game.stated.bonuses}
        self._is_free = np.array([fixed.isdisjoint(each.split("+")) for each in self._symbols])

    def numbered(self, strips: Strips) -> list[Words]:
        numbers = {symbol: at for at, symbol in enumerate(self._symbols)}
        return [np.array([numbers[symbol] for symbol in strip]) for strip in strips]

    def named(self, strips: list[Words]) -> Strips:
        return [[self._symbols[at] for at in strip] for strip in strips]

    def changes(self, strips: list[Words], changed: list[NDArray[np.bool_]]) -> Words:
        """Return the changes to try, in an order that the seed fixes. No stop changes twice."""
        found = []
        for reel, strip in enumerate(strips):
            counts = np.bincount(strip, minlength=len(self._symbols))
            stops = np.flatnonzero((self._is_free & (counts > 1))[strip] & ~changed[reel])
            symbols = np.flatnonzero(self._is_free & (counts > 0))
            pairs = len(stops) * len(symbols)
            for at in self.random.sample(range(pairs), min(pairs, MOST_TRIED)):
                stop, symbol = stops[at // len(symbols)], symbols[at % len(symbols)]
                if strip[stop] != symbol:
                    found.append((reel, stop, symbol))
        return np.array(found, np.int64).reshape(-1, 3)


class StripSearch(StripChanges):
    def __init__(self, game: TabledMachine, kept: Collection[str], random: Random) -> None:
        super().__init__(game, kept, random)
        self._parts = _parts(game)

    def shifted(self, given: Strips, gap: float, jolts: bool) -> tuple[Strips, bool]:
        """Return strips whose lines return `gap` more, and whether no change led further.

        A jolt is one random change at the start, so that a second search takes another path.
        """
        strips = self.numbered(given)
        changed = [np.zeros(len(strip), bool) for strip in strips]
        goal, is_at_limit = self._worths(strips)[0] + gap, False
        with long_work("hundredths of a point tuned", abs(gap) * 10_000) as tick:
            while True:
                now, worths = self._worths(strips)
                tick(max(0, abs(gap) - abs(goal - now)) * 10_000)
                gap, changes = goal - now, self.changes(strips, changed)
                if abs(gap) <= AIM and not jolts:
                    break
                effects = self._effects(strips, changes, worths)
                is_at_limit = not (effects * gap > 1e-12).any()
                chosen = [] if is_at_limit else self._choose(effects, gap, jolts)
                made = [make_change(strips, changed, *changes[at]) for at in chosen]
                if not any(made):
                    break
                jolts = False
        return self.named(strips), is_at_limit

    def _choose(self, effects: Floats, gap: float, jolts: bool) -> list[int]:
        """Return the positions of the changes to make next, given the effect of each."""
        misses = np.abs(gap - effects).round(12)  # so that equal changes tie, and the seed picks
        nearest = misses.argsort(kind="stable")
        if abs(gap) > MANY * abs(effects[nearest[0]]) > 0:
            count = int(abs(gap / effects[nearest[0]]) / 4)
            return [at for at in nearest[:count].tolist() if effects[at] * gap > 0]
        # A change with no effect, as from one idle symbol to another, would lead to the same path.
        if jolts and len(moving := nearest[np.abs(effects[nearest]) > 1e-12]):
            return [self.random.choice(moving[: 1 + len(moving) // 10].tolist())]
        if misses[nearest[0]] <= AIM:
            return [nearest[0]]
        ordered = np.sort(effects)
        places = ordered.searchsorted(gap - effects)[:, None] - [0, 1]
        seconds = ordered[places.clip(0, len(ordered) - 1)]
        after_two = np.abs((gap - effects)[:, None] - seconds).min(axis=1)
        first = int(np.lexsort((misses, np.minimum(after_two, misses).clip(AIM / 2).round(12)))[0])
        return [first] if min(after_two[first], misses[first]) < abs(gap) - 1e-9 else []

    def _worths(self, strips: list[Words]) -> tuple[float, list[list[Floats]]]:
        """Return the lines' mean pay, and its value given each part, reel, line and column."""
        found = [_worths_of(part, strips) for part in self._parts]
        return sum(total for total, _ in found), [worths for _, worths in found]

    def _effects(self, strips: list[Words], changes: Words, worths: list[list[Floats]]) -> Floats:
        effects = np.zeros(len(changes))
        for part, of_part in zip(self._parts, worths, strict=True):
            for at, (reel, strip) in enumerate(zip(part.tables.reels, strips, strict=True)):
                own = changes[:, 0] == at
                stops, symbols = changes[own, 1:2], changes[own, 2:]
                worth = partial(_worth_of_views, reel, of_part[at])
                for above in range(min(reel.rows, len(strip))):  # each window that shows the stop
                    shown = (stops - above + np.arange(reel.rows)) % len(strip)
                    after = np.where(shown == stops, symbols, strip[shown])
                    effects[own] += (worth(after) - worth(strip[shown])) / len(strip)
        return effects


def _worth_of_views(reel: Reel, worths: Floats, views: Words) -> Floats:
    """Return what each of some views of a reel is worth, over all lines."""
    return np.asarray(worths[np.arange(len(worths)), reel.columns_of(views)].sum(axis=1))


def _worths_of(part: TunedLines, strips: list[Words]) -> tuple[float, list[Floats]]:
    reels, lines = part.tables.reels, np.arange(part.tables.line_count)
    chances = []  # by reel, line and column
    for reel, strip in zip(reels, strips, strict=True):
        chances.append(np.zeros((len(lines), len(reel.symbol_codes))))
        np.add.at(chances[-1], (lines, reel.columns_of(reel.views_of(strip))), 1 / len(strip))
    ahead = [np.broadcast_to(part.values, (len(lines), len(part.values)))]  # by line and state
    for reel, chance in zip(reels[::-1], chances[::-1], strict=True):
        ahead.insert(0, np.einsum("lsc,lc->ls", ahead[0][:, reel.follow], chance))
    reached, worths = np.eye(len(reels[0].follow))[part.tables.starts], []
    total = float((reached * ahead[0]).sum())
    for reel, chance, later in zip(reels, chances, ahead[1:], strict=True):
        worths.append(np.einsum("ls,lsc->lc", reached, later[:, reel.follow]))
        flows, reached = reached[:, :, None] * chance[:, None, :], np.zeros(later.shape)
        np.add.at(reached, (lines[:, None, None], reel.follow), flows)
    return total, worths


def make_change(
    strips: list[Words], changed: list[NDArray[np.bool_]], reel: int, stop: int, symbol: int
) -> bool:
    """Make a change and return True, unless the stop has changed or has the last of its symbol."""
    strip = strips[reel]
    if changed[reel][stop] or np.count_nonzero(strip == strip[stop]) == 1:
        return False
    strip[stop], changed[reel][stop] = symbol, True
    return True
