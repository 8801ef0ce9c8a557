"""The lines of a PAR sheet that differ for a machine that is played on its cells."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import prod

from casino.games.family import Bet
from casino.games.odds import Combination, ParFigure
from casino.games.reels.grid.machine import GridMachine
from casino.games.reels.grid.means import Means
from casino.games.reels.odds import SIMULATED, VideoOdds
from casino.games.reels.stated import BUY, GameMode, Reading, Weights, mean_of
from casino.wording.worksheet import Amount, Cell, Count, Percent, Worksheet

PARTS = {Reading.RUNS: "lines", Reading.ANYWHERE: "pays anywhere", Reading.CLUSTERS: "clusters"}


class GridOdds(VideoOdds):
    game: GridMachine

    def _combinations(self, bet: Bet) -> Iterator[Combination]:
        game, rules = self.game, self.game.stated
        listed = Fraction()
        if bet.name != BUY:
            returned = game.paid_spin.returned if game.has_exact_means else None
            for each in (*self._of_spins(bet, False, returned), *self._bonus_combinations()):
                listed += each.returned
                yield each
        if game.has_exact_means:
            whole = game.uncapped_return(bet.name == BUY)
            for each in self._of_spins(bet, True, whole - listed) if rules.free else ():
                yield each._replace(part=f"feature {each.part}")
            if rules.max_win:
                yield self._cut_off(bet)
            return
        if rules.free:
            returned = bet.rtp
            if game.simulated and bet.name != BUY:
                returned = Fraction(game.simulated.from_features)
            listed += returned
            yield Combination("the feature", f"all free spins {SIMULATED}", returned)
        if bet.name != BUY:
            part = "cascades and the rest" if rules.cascade else "the rest"
            yield Combination(part, f"all that is not listed {SIMULATED}", bet.rtp - listed)

    def _of_spins(self, bet: Bet, is_free: bool, whole: Fraction | None) -> Iterator[Combination]:
        """Yield the wins of the paid spin or of free ones, which return `whole` if it is known."""
        game, rules = self.game, self.game.stated
        means = game.first_windows(bet.name, is_free)
        first = list(self._rows(bet, is_free, means or {}))
        yield from first
        if whole is None:
            return
        rest = whole - sum(each.returned for each in first)
        if means is None:
            yield Combination(PARTS[rules.reading], "all wins, scatters included", rest)
        elif rules.cascade:
            yield Combination("cascades", "all later windows", rest)

    def _rows(self, bet: Bet, is_free: bool, means: Means) -> Iterator[Combination]:
        game, rules = self.game, self.game.stated
        mode, spins = rules.base, Fraction(1)
        if is_free:
            mode = rules.modes[-1]
            spins = game.bought_length if bet.name == BUY else game.free_spins_a_wager
        symbols = [*mode.pays, *mode.scatters]
        for name in sorted(means, key=lambda n: (symbols.index(n.symbol), n.part, -n.size)):
            (part, symbol, count), (hits, paid) = name, means[name]
            if not hits:
                continue
            is_scatter = part == "scatters"
            holds = is_scatter or rules.reading != Reading.RUNS
            pays = (mode.scatters if is_scatter else mode.pays)[symbol]
            later = min((n for n in pays if n > count), default=0)
            span = f"{count} or more" if holds and not later else str(count)
            if holds and later > count + 1:
                span = f"{count} to {later - 1}"
            in_a_cycle = hits / spins * prod(map(len, mode.strips))
            yield Combination(
                PARTS[rules.reading] if part == "lines" else part,
                f"{span} {game.spelt(symbol)}",
                paid / bet.denominator,
                int(in_a_cycle) if _draws_only_stops(rules.heights, mode) else None,
                Fraction(pays[count], rules.parts),
                hits / spins / (1 if is_scatter else len(rules.lines) or 1),
            )

    def _par_figures(self, combinations: Sequence[Combination]) -> Iterator[ParFigure]:
        yield from super()._par_figures(combinations)
        game, rules = self.game, self.game.stated
        if rules.free and not game.has_exact_triggers:
            yield "Trigger rate of the first window", Percent, game.paid_spin.trigger_chance
            if game.simulated:
                yield f"Trigger rate {SIMULATED}", Percent, game.simulated.trigger_chance
        if rules.heights:
            yield "Mean height of a reel", Amount, mean_of(rules.heights)
        if rules.heights and rules.reading == Reading.RUNS:
            yield "Most ways", Count, rules.rows**rules.reels

    def _appendices(self) -> list[Worksheet]:
        game, rules = self.game, self.game.stated
        drawn = {"Height of a reel": rules.heights}
        for part, mode in zip(game.strip_sets, rules.modes, strict=True):
            for wild in mode.wilds:
                drawn[f"Multiplier of {game.spelt(wild.symbol)}, {part}"] = wild.multipliers
            drawn[f"Multiplier of the {part}"] = mode.multipliers
        rows: list[list[Cell]] = [
            [name, Count(value), Count(weight), Percent(weight / sum(n for _, n in weights))]
            for name, weights in drawn.items()
            for value, weight in weights
        ]
        sheet = Worksheet("Weights", ["Drawn", "Value", "Weight", "Probability"], rows)
        return [*super()._appendices(), sheet] if rows else super()._appendices()


def _draws_only_stops(heights: Weights, mode: GameMode) -> bool:
    """Return whether a first window's wins follow from its stops, and so have whole hits."""
    return not heights and not any(wild.sticky or wild.multipliers for wild in mode.wilds)
