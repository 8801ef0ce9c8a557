"""`--plot` of `odds` and `bridge odds`: exact chances as bars, with simulated shares over them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from math import ceil, floor
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from matplotlib.axes import Axes

from casino.analysis.estimates import proportion
from casino.figures.charts import Chart, Panel, save, text
from casino.figures.plots import colour
from casino.games.odds import Odds
from casino.wording.amounts import counted, exact_dollars, number, percent, stated_percent

MOST_BARS, MOST_LABELS, MOST_PANELS = 90, 12, 4
MOST_PRIZES = 45  # in dollars, that each have a bar
BANDS = (0, 1, 2, 5, 10, 20, 50, 100)  # of stakes handed back
Weight = Fraction | float  # a chance or a count
MOST_TABLES = 6


class AmountCounts(Protocol):
    """How often an amount has each value: on all deals, and on those that meet a condition."""

    title: str
    exact: Counter[int]
    exact_met: Counter[int]
    dealt: Counter[int]
    dealt_met: Counter[int]


def chances_panel(
    title: str, x_label: str, exact: Mapping[str, Weight], counts: Mapping[str, Weight], plays: int
) -> Panel:
    names, chances = list(exact), np.array([float(chance) for chance in exact.values()])
    is_numbered, is_exact = len(names) > MOST_LABELS, bool(chances.any() or not plays)
    is_steep = not is_numbered and chances.max() > 200 * chances[chances > 0].min(initial=1)
    series = ["exact"] if is_exact else []
    if plays:
        series.append("simulated (95%)")

    def draw(axes: Axes) -> None:
        at = np.arange(len(names))
        if is_exact:
            axes.bar(at, chances, color=colour(4), label="0")
        if plays:
            seen = [proportion(int(counts.get(name, 0)), plays) for name in names]
            shares, lows, highs = np.array(seen).T
            axes.errorbar(
                at,
                shares,
                [shares - lows, highs - shares],
                fmt="o",
                markersize=3,
                color="black",
                linewidth=1,
                label=str(len(series) - 1),
            )
            axes.set_xlim(-0.7, len(names) - 0.3)
        shown = at[:: 5 * ceil(len(names) / 45)] if is_numbered else at
        widest = max(len(names[n]) for n in shown)
        is_crowded = len(shown) * (1 + widest) > 40
        axes.set_xticks(
            shown, [text(names[n], 18) for n in shown], fontsize=7 if is_crowded else 10
        )
        if is_crowded and widest > 6:
            axes.tick_params("x", labelrotation=90)
        if is_steep:
            axes.set_yscale("log")
        else:
            axes.set_ylim(bottom=0)
        axes.yaxis.set_major_formatter(lambda value, _: stated_percent(value))

    return Panel(title, x_label, "Chance (log scale)" if is_steep else "Chance", draw, series)


def _band(stakes: Fraction) -> str:
    if stakes <= 0:
        return "<0" if stakes else "0"
    at = sum(stakes >= edge for edge in BANDS)
    return f"{BANDS[-1]}+" if at == len(BANDS) else f"{BANDS[at - 1]}-{BANDS[at]}"


def _returns_panel(odds: Odds, name: str, cents: int | None) -> Panel:
    bet, simulated = odds.bets[name], odds.simulated
    seen = simulated.bets[name].distribution if simulated else {}
    title, plays, has_tail = f"Bet: {name}", simulated.plays if simulated else 0, False
    exact: dict[Fraction, Weight] = dict(bet.distribution) or dict.fromkeys(seen, 0)
    if bet.distribution and (returns := odds.returns(name)).has_free_spins:
        if totals := returns.total_chances(1, BANDS[-1]):
            step, chances = totals
            exact = {step * at: each for at, each in enumerate(chances.tolist()) if each > 1e-12}
            if has_tail := (tail := 1 - chances.sum()) > 1e-9:
                exact[Fraction(BANDS[-1])] = tail  # it is of all larger amounts, so it needs a band
        else:  # the totals are too many to count, and the simulated ones include the free spins
            title, plays = f"{title}, without its free spins", 0
    stake = None if has_tail or len(exact) > MOST_PRIZES else cents

    def label(back: Fraction) -> str:
        if stake:
            return exact_dollars(floor(back * stake) - stake)
        return _band(back) if has_tail or len(exact) > MOST_LABELS else number(back)

    def by_label(weights: Mapping[Fraction, Weight]) -> dict[str, Weight]:
        sums: dict[str, Weight] = {}
        for amount, weight in sorted(weights.items()):
            sums[label(amount)] = sums.get(label(amount), 0) + weight
        return sums

    x_label = "Player's net result" if stake else "Handed back, in stakes"
    return chances_panel(title, x_label, by_label(exact), by_label(seen), plays)


def plot_odds(odds: Odds, cents: int | None, path: Path) -> None:
    game, simulated, panels = odds.game, odds.simulated, []
    counts, plays = (simulated.outcomes, simulated.plays) if simulated else ({}, 0)
    if 1 < len(odds.outcomes) <= MOST_BARS and not odds.is_told_by_pays:
        noun = game.style.outcome_noun[0].upper() + game.style.outcome_noun[1:]
        panels.append(chances_panel("Outcomes", noun, odds.outcomes, counts, plays))
    for name in list(odds.bets)[: MOST_PANELS - len(panels)]:
        panels.append(_returns_panel(odds, name, cents))
    save(Chart(f"{game.name}, {plays:,} plays" if plays else game.name, panels), path)


def _histogram_panels(answer: dict[str, Any], histogram: AmountCounts) -> list[Panel]:
    """Return a panel of all the deals, and one of those that meet the condition.

    Both show shares of all the deals, so the second's bars add up to the condition's chance.
    """
    found = [*histogram.exact, *histogram.dealt]
    values, deals = range(min(found), max(found) + 1), answer["given"]

    def panel(title: str, exact: Counter[int], whole: Fraction, dealt: Counter[int]) -> Panel:
        total = exact.total() or 1
        chances = {str(value): whole * exact[value] / total for value in values}
        counts = {str(value): dealt[value] for value in values}
        return chances_panel(title, histogram.title, chances, counts, deals)

    if answer["exact"] is None:
        chance, how = Fraction(answer["met"], deals), "as dealt"
    else:
        chance, how = Fraction(answer["exact"]), "exact"
    met = f"Meeting the condition: {percent(chance, 4)} ({how})"
    return [
        panel("All the deals", histogram.exact, Fraction(1), histogram.dealt),
        panel(met, histogram.exact_met, chance, histogram.dealt_met),
    ]


def plot_bridge(answer: dict[str, Any], path: Path, histogram: AmountCounts | None = None) -> None:
    """Draw a panel for each frequency and one for the tricks, or else draw the condition."""
    drawn = []
    for action in [each for each in answer["actions"] if "cells" in each][:MOST_TABLES]:
        cells = {", ".join(cell["values"]): cell for cell in action["cells"]}
        exact = {name: Fraction(cell["exact"] or 0) for name, cell in cells.items()}
        dealt = {name: cell["deals"] for name, cell in cells.items()}
        shown = {name: chance for name, chance in exact.items() if chance or dealt[name]}
        if shown:
            drawn.append(chances_panel(action["title"], "Value", shown, dealt, answer["met"]))
    if makes := answer.get("makes"):
        tricks, boards = makes["tricks"], makes["boards"]
        # Numbers that never came up keep their place, so that the axis is even.
        span = map(str, range(min(map(int, tricks)), max(map(int, tricks)) + 1))
        label = f"Tricks, on {counted(boards, 'deal')}"
        title = f"{makes['contract']}, double dummy"
        drawn.append(chances_panel(title, label, dict.fromkeys(span, 0), tricks, boards))
    if not drawn and histogram and (histogram.exact or histogram.dealt):
        drawn = _histogram_panels(answer, histogram)
    if not drawn:
        chance, met = {"met": Fraction(answer["exact"] or 0)}, {"met": answer["met"]}
        drawn.append(chances_panel("The condition", "Deals", chance, met, answer["given"]))
    heading = f"Bridge, {counted(answer['deals'], 'deal')}" if answer["deals"] else "Bridge"
    save(Chart(heading, drawn), path)
