"""The figure of `casino odds --plot-average`: the mean settles, while the total drifts."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from math import inf
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from casino.analysis.estimates import Floats
from casino.core.streams import numpy_generator, stream_key
from casino.figures.charts import Chart, Panel, save
from casino.figures.plots import INK, colour, short
from casino.games.odds import BetOdds, Odds, SimulatedBet, Simulation, Z

POINTS = 600
# The total is near enough to normal after this many plays for each unit of a play's kurtosis.
# Where one rare prize makes up the kurtosis, that is when five of it have been due.
PLAYS_A_KURTOSIS = 5


def running_totals(simulated: Simulation, name: str) -> tuple[Floats, Floats]:
    """Return some numbers of plays, and the net result by then, in stakes.

    A simulation keeps only how often each result came. Every order of independent plays is as
    likely as any other, so they are put in a random one.
    """
    seen, plays = simulated.bets[name].distribution, simulated.plays
    nets, left = np.array([float(back) - 1 for back in seen]), np.array(list(seen.values()))
    spaced = np.concatenate([np.geomspace(1, plays, POINTS), np.linspace(1, plays, POINTS)])
    marks, steps = np.unique(spaced.round().astype(np.int64)), []
    random = numpy_generator(stream_key(simulated.seed, "odds", "order"), 0, 0)
    for more in np.diff(marks, prepend=0):
        taken = random.multivariate_hypergeometric(left, more)
        left -= taken
        steps.append(taken @ nets)
    return marks.astype(float), np.cumsum(steps)


def plays_for_a_band(bet: BetOdds, seen: SimulatedBet) -> float:
    """Return the fewest plays after which 1.96 SDs each way hold about 95% of totals.

    A sample cannot show the prizes that it missed, so a bet with no exact odds never has a band.
    """
    if not (bet.distribution and bet.sd and bet.rtp is not None):
        return inf
    mean = float(bet.rtp)

    def fourth_moment(weights: Mapping[Fraction, Fraction] | Mapping[Fraction, int]) -> float:
        moment = sum((float(back) - mean) ** 4 * float(weight) for back, weight in weights.items())
        return moment / float(sum(weights.values()))

    # The exact distribution leaves out free spins, which the sample has.
    kurtosis = max(fourth_moment(bet.distribution), fourth_moment(seen.distribution)) / bet.sd**4
    return PLAYS_A_KURTOSIS * kurtosis


def plot_average(odds: Odds, simulated: Simulation, cents: int | None, path: Path) -> None:
    """Draw the running mean and total of the first bet, from the player's side."""
    name, unit = next(iter(odds.bets)), (cents or 100) / 100
    bet, seen = odds.bets[name], simulated.bets[name]
    plays, totals = running_totals(simulated, name)
    mean = -unit * float(seen.edge if bet.edge is None else bet.edge)
    has_band = plays >= plays_for_a_band(bet, seen)
    margins = np.where(has_band, Z * unit * (bet.sd or 0) * np.sqrt(plays), np.nan)
    series = ["as played", "final mean" if bet.edge is None else "expected"]
    if has_band.any():
        series.append("95% band")

    def draw(axes: Axes, per: Floats | float) -> None:
        middle = mean * plays / per
        low, high = middle - margins / per, middle + margins / per
        axes.fill_between(plays, low, high, color=colour(4), alpha=0.3, linewidth=0, label="2")
        axes.axhline(0, color=INK, linewidth=0.8)
        axes.plot(plays, middle, color=colour(5), linestyle="--", label="1")
        axes.plot(plays, totals * unit / per, color=colour(0), linewidth=1.1, label="0")
        if cents:
            axes.yaxis.set_major_formatter(lambda v, _: short(axes.get_yticks(), v, r"\$"))

    def draw_mean(axes: Axes) -> None:
        draw(axes, plays)
        first = int(plays.searchsorted(10)) if plays[-1] >= 100 else 0  # before that, it is wild
        means = totals[first:] * unit / plays[first:]
        widest = np.nan_to_num(margins / plays)[first:].max()
        reach = 1.1 * max(widest, abs(means - mean).max(), 1e-9)
        axes.set(xscale="log", xlim=(plays[first], max(2, plays[-1])))
        axes.set_ylim(mean - reach, mean + reach)
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.locator_params("x", numticks=5)

    def draw_total(axes: Axes) -> None:
        draw(axes, 1)
        axes.locator_params("x", integer=True)
        axes.xaxis.set_major_formatter(lambda v, _: short(axes.get_xticks(), v, ""))

    noun = "$" if cents else "stakes"
    title = "The mean settles" if has_band.any() else "The mean so far, which may not have settled"
    panels = [
        Panel(title, "Plays (log scale)", f"Player's mean ({noun})", draw_mean, series),
        Panel("The total drifts", "Plays", f"Player's total ({noun})", draw_total, series),
    ]
    save(Chart(f"{odds.game.name}, {name}: {simulated.plays:,} plays", panels), path)
