"""`casino odds --stake`: a bet in dollars, with the working for its mean and deviation."""

from __future__ import annotations

from collections import Counter, defaultdict
from fractions import Fraction
from math import floor, isnan, sqrt
from typing import NamedTuple

from casino.answers.answer import Answer, Parts, not_in_json
from casino.answers.screen import Need, Topic
from casino.games.counting.returns import Approximation, approximate
from casino.games.odds import Odds, SimulatedFigure, summed_up
from casino.wording.amounts import counted, exact_dollars
from casino.wording.keywords import mention
from casino.wording.text_table import TextTable

MOST_ROWS, MOST_TABLES = 80, 3
HEADERS = ["Net result, x", "Probability, P(x)", "", "x * P(x)", "(x - mean)^2 * P(x)"]


class NetResult(NamedTuple):
    net: float
    probability: Fraction


class SeenDollars(NamedTuple):
    """What a simulation gave. `se` is the standard error of its mean."""

    mean: float
    sd: float
    se: float


class ExactDollars(NamedTuple):
    mean: Fraction
    variance: Fraction
    sd: float
    results: list[NetResult]  # none if the game has free spins
    simulated: SeenDollars | None


class SimulatedDollars(NamedTuple):
    mean: None
    sd: None
    estimated: dict[str, SimulatedFigure]  # those two


class InDollars(Answer):
    """The player's net result on each bet, for a stake of so many `dollars`."""

    dollars: float
    bets: dict[str, ExactDollars | SimulatedDollars]
    odds: Odds = not_in_json()
    cents: int = not_in_json()
    plays: int | None = not_in_json()

    def topics(self) -> list[Topic]:
        stake, style = exact_dollars(self.cents), self.odds.game.style
        answers, workings, parts = [], Parts(), Parts()
        for name, bet in self.bets.items():
            title = f"{name}, for a stake of {stake}, from the player's side"
            if isinstance(bet, SimulatedDollars):
                answers.append([f"{title}\n{_estimates(bet)}"])
                continue
            answers.append([f"{title}\n{self._conclusions(name, bet)}"])
            if 0 < len(bet.results) <= MOST_ROWS and len(self.bets) <= MOST_TABLES:
                heading = f"The working for {name}" if len(self.bets) > 1 else ""
                workings += [heading, self._working(name, bet)]
        if style.price_cents not in (0, self.cents) and not style.machine:
            parts.append(
                f"A play costs {exact_dollars(style.price_cents)}. For a stake of {stake}, every "
                f"prize is multiplied by {Fraction(self.cents, style.price_cents)}. To change only "
                "the price, edit 'cost'."
            )
        if len(self.bets) > MOST_TABLES:
            parts.append(f"Choose one with {mention('bet')} to see its working.")
        return [
            Topic.listing("bets", Need.ANSWER, *answers),
            Topic.of("the working", Need.SUPPORT, *workings),
            Topic.of("", Need.ANSWER, *parts),
        ]

    def _working(self, name: str, bet: ExactDollars) -> TextTable:
        rows = [
            [
                f"+{exact_dollars(net * 100)}" if net > 0 else exact_dollars(net * 100),
                "" if isinstance(bet.mean, Approximation) else str(chance),
                f"{float(chance):.4f}" if chance >= 0.001 else f"{float(chance):.3g}",
                f"{float(net * chance):,.4f}",
                f"{float((net - bet.mean) ** 2 * chance):,.4f}",
            ]
            for net, chance in _nets(self.odds, name, self.cents).items()
        ]
        total = ["Total", "1", "1.0000", f"{float(bet.mean):,.4f}", f"{float(bet.variance):,.4f}"]
        return TextTable(HEADERS, [*rows, total])

    def _conclusions(self, name: str, bet: ExactDollars) -> str:
        mean, variance, plays = bet.mean, bet.variance, self.plays
        text = f"Mean (expected value): {_money(mean, 3)} a play"
        if not isinstance(mean, Approximation) and mean.denominator > 1 and len(str(mean)) < 25:
            text += f", or exactly {mean}"
        text += (
            f"\nStandard deviation: the square root of {float(variance):,.4f}, which is "
            f"{_money(bet.sd, 2)}"
        )
        if (seen := bet.simulated) and self.odds.simulated:
            text += (
                f"\nSimulated over {counted(self.odds.simulated.plays, 'play')}: mean "
                f"{_money(seen.mean, 3)} (standard error {_money(seen.se, 3)}), standard deviation "
                f"{_money(seen.sd, 2)}"
            )
        if plays:
            text += (
                f"\nOver {counted(plays, 'play')}, the total has a mean of "
                f"{_money(mean * plays, 2)} and a standard deviation of "
                f"{_money(sqrt(variance * plays), 2)}"
            )
        amounts = self.odds.bets[name].distribution
        if bet.results and any((amount * self.cents).denominator > 1 for amount in amounts):
            text += "\nPayouts are rounded down to a cent."
        return text


def in_dollars(odds: Odds, cents: int, plays: int | None) -> InDollars:
    bets = {
        name: _simulated(odds, name, cents) if bet.sd is None else _exact(odds, name, cents)
        for name, bet in odds.bets.items()
    }
    return InDollars(dollars=cents / 100, bets=bets, odds=odds, cents=cents, plays=plays)


def _exact(odds: Odds, name: str, cents: int) -> ExactDollars:
    returns, stake = odds.returns(name), Fraction(cents, 100)
    if returns.has_free_spins:
        nets, mean, variance = {}, (returns.mean - 1) * stake, returns.variance * stake**2
    else:
        nets = _nets(odds, name, cents)
        mean = sum((net * chance for net, chance in nets.items()), Fraction())
        variance = sum(((net - mean) ** 2 * chance for net, chance in nets.items()), Fraction())
    marked = approximate if isinstance(odds.bets[name].edge, Approximation) else Fraction
    results = [NetResult(float(net), marked(chance)) for net, chance in nets.items()]
    sd = sqrt(marked(variance))
    return ExactDollars(marked(mean), marked(variance), sd, results, _seen(odds, name, cents, sd))


def _seen(odds: Odds, name: str, cents: int, exact_sd: float) -> SeenDollars | None:
    """Return the simulated figures, with payouts rounded down wherever the exact ones are."""
    if not odds.simulated:
        return None
    seen, stake, unit_sd = odds.simulated.bets[name], cents / 100, odds.bets[name].sd
    se = seen.se * exact_sd / unit_sd if unit_sd else 0.0
    is_rounded = any((amount * cents).denominator > 1 for amount in seen.distribution)
    if is_rounded and not odds.returns(name).has_free_spins:
        paid = Counter[Fraction]()
        for amount, times in seen.distribution.items():
            paid[Fraction(floor(amount * cents), cents)] += times
        seen = summed_up(paid, None)
    return SeenDollars(0 - seen.edge * stake, seen.sd * stake, se)


def _nets(odds: Odds, name: str, cents: int) -> dict[Fraction, Fraction]:
    """Return the chance of each net result in dollars, from the best. Payouts are rounded down."""
    nets: dict[Fraction, Fraction] = defaultdict(Fraction)
    for amount, chance in sorted(odds.bets[name].distribution.items(), reverse=True):
        nets[Fraction(floor(amount * cents) - cents, 100)] += chance
    return nets


def _simulated(odds: Odds, name: str, cents: int) -> SimulatedDollars:
    def scaled(figure: SimulatedFigure, less: int) -> SimulatedFigure:
        value, low, high = figure["value"] - less, figure["low"] - less, figure["high"] - less
        return {"value": value * stake, "low": low * stake, "high": high * stake}

    found, stake, known = odds.estimates(name), cents / 100, float(odds.bets[name].rtp or 0)
    rtp = found.get("rtp", SimulatedFigure(value=known, low=known, high=known))
    return SimulatedDollars(None, None, {"mean": scaled(rtp, 1), "sd": scaled(found["sd"], 0)})


def _estimates(bet: SimulatedDollars) -> str:
    lines = []
    for noun, seen in zip(("Mean", "Standard deviation"), bet.estimated.values(), strict=True):
        lines.append(f"{noun}: {_money(seen['value'], 3)}")
        if seen["low"] != seen["high"]:
            lines[-1] += f" (simulated: {_money(seen['low'], 3)} to {_money(seen['high'], 3)})"
    return "\n".join(lines)


def _money(dollars: Fraction | float, digits: int) -> str:
    if isnan(size := abs(float(dollars))):  # one play has no deviation
        return "n/a"
    if 0 < size < 0.01:
        digits += 2
    return f"{'-' if dollars < 0 else ''}${size:,.{digits}f}"
