"""The combinations of a video machine that pays by tables, for its PAR sheet."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

from casino.games.family import Bet
from casino.games.odds import Combination
from casino.games.reels.modes import ModeTables, listed_count
from casino.games.reels.odds import SIMULATED, VideoOdds
from casino.games.reels.pay_rules import SymbolRun
from casino.games.reels.stated import BUY, Combining, GameMode
from casino.games.reels.tabled_video import TabledVideo
from casino.games.reels.video import MeanSpin


class TabledOdds(VideoOdds):
    game: TabledVideo

    def _combinations(self, bet: Bet) -> Iterator[Combination]:
        game, rules = self.game, self.game.stated
        if bet.name != BUY:
            yield from _of_mode(game, game.base, rules.base, game.paid_spin)
            yield from self._bonus_combinations()
        if game.has_exact_means:
            spins = game.bought_length if bet.name == BUY else game.free_spins_a_wager
            if rules.free:
                yield from _of_feature(game, spins * game.cost / bet.denominator)
            if rules.max_win:
                yield self._cut_off(bet)
        elif bet.name == BUY:
            yield Combination("feature", f"all {SIMULATED}", bet.rtp)
        else:
            first = Fraction(game.base.credits, game.cycle * game.cost) + game.bonus_return
            yield Combination(
                "cascades", f"all after the first window {SIMULATED}", bet.rtp - first
            )


def _of_feature(game: TabledVideo, spins: Fraction) -> Iterator[Combination]:
    """Yield the wins of free spins, of which so many are played for each total bet staked."""
    for each in _of_mode(game, game.free, game.stated.modes[-1], game.free_spin):
        yield each._replace(part=f"feature {each.part}", returned=each.returned * spins)


def _of_mode(
    game: TabledVideo, tables: ModeTables, mode: GameMode, mean: MeanSpin
) -> Iterator[Combination]:
    rules, staked = game.stated, tables.cycle * game.cost

    def row(part: str, name: str, hits: int, pay: int, lines: int = 1) -> Combination:
        credits, chance = Fraction(pay, rules.parts), Fraction(hits, tables.cycle * lines)
        return Combination(part, name, Fraction(hits * pay, staked), hits, credits, chance)

    runs, symbols = Counter[SymbolRun](), list(mode.pays)
    for win, hits in tables.hits.items():
        for run in win.runs:
            runs[run._replace(start=0)] += hits
    for run in sorted(runs, key=lambda run: (symbols.index(run.symbol), -run.length, run.paid)):
        name = f"{run.length} {game.spelt(run.symbol)}"
        found = row("lines", name, runs[run], run.paid, len(rules.lines) or 1)
        yield found._replace(variant=_variant(game, mode, run))
    for scatter in tables.scatters:
        noun = game.spelt(scatter.symbol) if len(tables.scatters) > 1 else "scatters"
        spins = (mode.spins or rules.base.spins) if scatter.symbol == mode.trigger else {}
        for count, hits in sorted(tables.symbol_hits(scatter.symbol).items(), reverse=True):
            if scatter.pays[count] or listed_count(spins, count):
                yield row("scatters", f"{count} {noun}", hits, scatter.pays[count])
    for screen in tables.full_screens:
        extra = screen.credits * (rules.full_screen_multiplier - 1)
        yield row("full screens", f"extra on {game.spelt(screen.symbol)}", screen.hits, extra)
    if rules.cascade and game.has_exact_means:
        later = mean.returned - Fraction(tables.credits, staked)
        yield Combination("cascades", "all later windows", later)


def _variant(game: TabledVideo, mode: GameMode, run: SymbolRun) -> str:
    if not game.stated.lines:
        return f"times {run.times}"
    if run.times == 1:
        return ""
    has_one_multiplier = {wild.multiplier for wild in mode.wilds} <= {1, run.times}
    if has_one_multiplier and game.stated.combining == Combining.HIGHEST:
        return "with wild"
    return f"with wild times {run.times}"
