"""A machine's PAR sheet: its probability accounting report."""

import hashlib
import json
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import pairwise
from math import sqrt
from pathlib import Path
from typing import NamedTuple

from casino.core.errors import ScenarioError
from casino.core.version import __version__
from casino.games.counting.returns import Approximation, Returns
from casino.games.family import Bet, TooLargeToCount
from casino.games.odds import MachineDesign, Odds, ParFigure
from casino.store.spreadsheets import write_csv, write_workbook
from casino.wording.keywords import mention
from casino.wording.worksheet import Amount, Cell, Count, Percent, Worksheet, count_or_amount

Z = 1.65  # the trade's usual figure: the band holds about 90% of results
PLAYS = (1_000, 10_000, 100_000, 1_000_000, 10_000_000)
# Cochran's rule: a mean is near enough to normal from 25 times the squared skewness.
COCHRAN = 25
SHARE_HEADERS = ["Probability", "One in", "Return", "Share of return"]
ESTIMATED = {"rtp": "Return to player", "hit_rate": "Hit rate", "sd": "Standard deviation"}
Rows = Iterator[list[Cell]]
SIZE_EDGES = (1, 2, 5, 10, 20, 50, 100, 200, 500)  # in stakes
SIZE_NAMES = (
    "nothing",
    "under 1",
    *(f"{low} to under {high}" for low, high in pairwise(SIZE_EDGES)),
    f"{SIZE_EDGES[-1]} or more",
)


def volatility_index(sd: float) -> float:
    return Z * sd


def band(rtp: float, sd: float, plays: int) -> tuple[float, float]:
    margin = volatility_index(sd) / sqrt(plays)
    return rtp - margin, rtp + margin


def write_par(odds: Odds, path: Path) -> None:
    """Write a workbook, or else a CSV file with one sheet below another."""
    if not (design := odds.design()):
        why = "gives no design" if odds.game.style.machine else "is not a slot machine"
        raise ScenarioError(f"{odds.game.name} {why}, so it has no PAR sheet")
    sheets = ParSheet(odds, design).worksheets()
    if path.suffix.lower() == ".xlsx":
        write_workbook(path, sheets)
        return
    rows = [list(row) for sheet in sheets for row in ([sheet.name], sheet.headers, *sheet.rows, [])]
    width = max(map(len, rows))
    write_csv(path, (row + [""] * (width - len(row)) for row in rows))


class ParSheet:
    def __init__(self, odds: Odds, design: MachineDesign) -> None:
        self.odds, self.game, self.design = odds, odds.game, design

    def worksheets(self) -> list[Worksheet]:
        def by_bet(name: str, rows: Callable[[Bet], Rows], *headers: str) -> Worksheet:
            listed = [[bet.name, *row] for bet in self.game.bets for row in rows(bet)]
            return Worksheet(name, ["Bet", *headers], listed)

        figure, win = "Figure (amounts are per unit staked)", ["Part", "Combination", "Hits", "Pay"]
        size = "Win (in stakes)" if self.design.bought else "Win (in total bets)"
        return [
            by_bet("Summary", self._summary, figure, "Value", "Exactly"),
            *self.design.after_summary,
            by_bet("Combinations", self._combinations, *win, *SHARE_HEADERS),
            by_bet("Volatility", self._bands, "Plays", "Low return", "High return", "Warning"),
            by_bet("Win sizes", self._sizes, size, *SHARE_HEADERS, "Method"),
            Worksheet("Game", ["Topic", "Rule"], list(self._about())),
            *self.design.appendices,
        ]

    def _counted(self, bet: Bet) -> Returns | None:
        try:
            return self.game.returns(bet)
        except TooLargeToCount:
            return None

    def _about(self) -> Rows:
        stated = json.dumps(self.design.stated, sort_keys=True, default=sorted)
        yield ["Name", self.game.title or self.game.name]
        yield ["SHA-256 of the rules", hashlib.sha256(stated.encode()).hexdigest()]
        yield ["Worked out by", f"casino-sim {__version__}"]
        yield from map(list, self.design.rules)

    def _summary(self, bet: Bet) -> Rows:
        for name, kind, value in (*self._figures(bet), *self.design.figures[bet.name]):
            # A spreadsheet would read 1/8 in a CSV file as a date; with spaces it stays text.
            is_exact = isinstance(value, Fraction) and not isinstance(value, Approximation)
            yield [name, kind(value), str(value).replace("/", " / ") if is_exact else ""]
        if bet.name in self.odds.bets:
            for key, seen in self.odds.estimates(bet.name).items():
                kind = Amount if key == "sd" else Percent
                interval = f"simulated: 95% interval {seen['low']:.6f} to {seen['high']:.6f}"
                yield [ESTIMATED[key], kind(seen["value"]), interval]

    def _figures(self, bet: Bet) -> Iterator[ParFigure]:
        returns = self._counted(bet)
        if returns or not self.game.return_error:  # it may be only another bet that is simulated
            yield "Return to player", Percent, bet.rtp
            yield "House edge", Percent, bet.edge
        if returns:
            hit_rate = returns.hit_rate if returns.hit_rate_is_exact else float(returns.hit_rate)
            index = volatility_index(returns.sd)
            yield "Hit rate", Percent, hit_rate
            yield "Standard deviation", Amount, returns.sd
            yield f"Volatility index (z = {Z}, 90% confidence)", Amount, index
            is_bought = bet.name == self.design.bought
            spin = "the first free spin" if is_bought else "one spin, without free spins"
            yield f"Top award of {spin}", Amount, returns.top[0]
            yield "Top award, one in", Amount, 1 / returns.top[1]

    def _combinations(self, bet: Bet) -> Rows:
        for part, name, returned, hits, pay, chance, variant in self.design.combinations[bet.name]:
            counts: list[Cell] = [
                "" if hits is None else Count(hits),
                "" if pay is None else count_or_amount(pay),
            ]
            yield [part, f"{name} {variant}".strip(), *counts, *_shares(bet, chance, returned)]

    def _sizes(self, bet: Bet) -> Rows:
        returns, simulated = self._counted(bet), self.odds.simulated
        if returns and (sizes := _exact_sizes(returns)):
            method = "calculated"
        elif simulated and bet.name in simulated.bets:
            seen = simulated.bets[bet.name].distribution
            sizes = _sizes_of((won, times / simulated.plays) for won, times in seen.items())
            method = f"simulated, from {simulated.plays:,} plays"
        else:
            advice = f"There are too many different wins to calculate; add {mention('simulate')}"
            yield ["", "", "", "", "", advice]
            return
        for name, chance, returned in sizes:
            yield [name, *_shares(bet, chance, returned), method]

    def _bands(self, bet: Bet) -> Rows:
        if not (returns := self._counted(bet)):
            warning = "The machine is too large to count, so its deviation is not known exactly"
            yield ["", "", "", warning]
            return
        enough = COCHRAN * returns.skewness**2
        warning = (
            "Do not trust this normal band: rare large awards skew the return until about "
            f"{float(f'{enough:.2g}'):,.0f} plays"
        )
        for plays in PLAYS:
            low, high = band(float(returns.mean), returns.sd, plays)
            is_doubtful = plays < enough or low < 0
            yield [Count(plays), Percent(low), Percent(high), warning if is_doubtful else ""]


def _shares(bet: Bet, chance: Fraction | float | None, returned: Fraction | float) -> list[Cell]:
    """Return the cells under `SHARE_HEADERS`."""
    return [
        "" if chance is None else Percent(chance),
        Amount(1 / chance) if chance else "",
        Percent(returned),
        Percent(returned / bet.rtp if bet.rtp else 0),
    ]


class WinSize(NamedTuple):
    """How often a wager wins so much, free spins included, and what that returns."""

    name: str
    chance: float
    returned: float


def _sizes_of(chances: Iterable[tuple[Fraction, float | Fraction]]) -> list[WinSize]:
    sums = [[0.0, 0.0] for _ in SIZE_NAMES]
    for amount, chance in chances:
        size = sums[bisect_right(SIZE_EDGES, amount) + 1 if amount else 0]
        size[0] += float(chance)
        size[1] += float(chance) * float(amount)
    return [WinSize(name, *size) for name, size in zip(SIZE_NAMES, sums, strict=True)]


def _exact_sizes(returns: Returns) -> list[WinSize] | None:
    """Return the chance and return of each size, or None if free spins give too many totals."""
    if not returns.free_spin:
        return _sizes_of((Fraction(n, returns.denominator), p) for n, p in returns.plain.items())
    if not (found := returns.total_chances(1, SIZE_EDGES[-1])):
        return None
    step, chances = found
    *lower, _ = _sizes_of((step * at, p) for at, p in enumerate(chances.tolist()) if p > 1e-15)
    chance = 1 - sum(size.chance for size in lower)
    returned = float(returns.mean) - sum(size.returned for size in lower)
    if chance <= 1e-12:  # only what rounding left
        chance = returned = 0.0
    return [*lower, WinSize(SIZE_NAMES[-1], chance, returned)]
