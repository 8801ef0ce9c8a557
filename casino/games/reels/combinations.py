"""What each winning combination of a machine adds to its return. Together they make all of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

from casino.games.design import Combination
from casino.games.family import Bet
from casino.games.reels.machines import OneLineMachine
from casino.games.reels.modes import ModeTables, listed_count
from casino.games.reels.pay_rules import SymbolRun
from casino.games.reels.stated import Combining, GameMode, Pattern
from casino.games.reels.video import MeanSpin, VideoMachine


def one_line_combinations(game: OneLineMachine, bet: Bet) -> Iterator[Combination]:
    coins, counted = game.bets.index(bet), Counter[Pattern | None]()
    for award, hits in game.award_hits.items():
        counted[game.awards[award][coins] if award else None] += hits
    for pattern in dict.fromkeys(game.stated.patterns):
        if hits := counted[pattern]:
            chance, pay = Fraction(hits, game.base.cycle), pattern.pays[coins]
            back, credits = chance * pay / bet.denominator, Fraction(pay, game.stated.parts)
            yield Combination("lines", pattern.name, back, hits, credits, chance)


def video_combinations(game: VideoMachine) -> Iterator[Combination]:
    rules = game.stated
    yield from _of_mode(game, game.base, rules.base, game.paid_spin)
    if rules.free and game.has_exact_means:
        for each in _of_mode(game, game.free, rules.free, game.free_spin):
            returned = each.returned * game.free_spins_a_wager
            yield each._replace(part=f"feature {each.part}", returned=returned)
    rtp, first = game.bets[0].rtp, Fraction(game.base.credits, game.base.cycle * game.cost)
    if not game.has_exact_means:
        yield Combination("cascades", "all after the first window (simulated)", rtp - first)
    elif rules.max_win:
        name = "cut off (simulated)" if game.return_error else "cut off"
        yield Combination("max_win", name, rtp - game.uncapped_return)


def _of_mode(
    game: VideoMachine, tables: ModeTables, mode: GameMode, mean: MeanSpin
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


def _variant(game: VideoMachine, mode: GameMode, run: SymbolRun) -> str:
    if not game.stated.lines:
        return f"times {run.times}"
    if run.times == 1:
        return ""
    has_one_multiplier = {wild.multiplier for wild in mode.wilds} <= {1, run.times}
    if has_one_multiplier and game.stated.combining == Combining.HIGHEST:
        return "with wild"
    return f"with wild times {run.times}"
