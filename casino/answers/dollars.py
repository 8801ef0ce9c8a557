"""`casino odds --stake`: a bet in dollars, with the working for its mean and deviation."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from math import floor, sqrt
from typing import Any

from casino.answers.answer import Parts
from casino.exact.odds import Odds, estimates, returns_of
from casino.games.counting.approximations import Approximation, approximate
from casino.games.family import Bet, Playable
from casino.wording.amounts import counted, exact_dollars
from casino.wording.text_table import TextTable

MOST_ROWS, MOST_TABLES = 80, 3
HEADERS = ["Net result, x", "Probability, P(x)", "", "x * P(x)", "(x - mean)^2 * P(x)"]


def in_dollars(
    game: Playable, listed: Mapping[str, list[Bet]], odds: Odds, cents: int, plays: int | None
) -> tuple[dict[str, Any], Parts]:
    content: dict[str, Any] = {}
    parts: Parts = []
    for name, members in listed.items():
        title = f"{name}, for a stake of {exact_dollars(cents)}, from the player's side"
        if odds.bets[name].sd is None:
            content[name], lines = _simulated(odds, name, cents)
            parts.append("\n".join([title, *lines]))
            continue
        returns = returns_of(game, members)
        nets = {} if returns.has_free_spins else _nets(odds.bets[name].distribution, cents)
        stake = Fraction(cents, 100)
        mean = sum(net * p for net, p in nets.items()) if nets else (returns.mean - 1) * stake
        spread = sum((net - mean) ** 2 * p for net, p in nets.items())
        variance = spread if nets else returns.variance * stake**2
        exactly = approximate if isinstance(odds.bets[name].edge, Approximation) else Fraction
        mean, variance = exactly(mean), exactly(variance)
        results = [{"net": float(net), "probability": str(exactly(p))} for net, p in nets.items()]
        content[name] = {"mean": str(mean), "variance": str(variance), "sd": sqrt(variance)}
        content[name]["results"] = results
        lines = _conclusions(mean, variance, plays)
        if nets and any(
            (amount * cents).denominator > 1 for amount in odds.bets[name].distribution
        ):
            lines.append("Payouts are rounded down to a cent.")
        if 0 < len(nets) <= MOST_ROWS and len(listed) <= MOST_TABLES:
            parts += [title, _working(nets, mean, variance), "\n".join(lines)]
        else:
            parts.append("\n".join([title, *lines]))
    if (price := game.style.price_cents) and price != cents and not game.style.machine:
        parts.append(
            f"A play costs {exact_dollars(price)}. For a stake of {exact_dollars(cents)}, every "
            f"prize is multiplied by {Fraction(cents, price)}. To change only the price, "
            "edit 'cost'."
        )
    if len(listed) > MOST_TABLES:
        parts.append("Choose one with --bet to see its working.")
    return {"stake": {"dollars": cents / 100, "bets": content}}, parts


def _nets(chances: Mapping[Fraction, Fraction], cents: int) -> dict[Fraction, Fraction]:
    nets: dict[Fraction, Fraction] = defaultdict(Fraction)
    for amount, chance in sorted(chances.items(), reverse=True):
        nets[Fraction(floor(amount * cents) - cents, 100)] += chance
    return nets


def _working(nets: Mapping[Fraction, Fraction], mean: Fraction, variance: Fraction) -> TextTable:
    rows = [
        [
            "+" * (net > 0) + exact_dollars(net * 100),
            "" if isinstance(mean, Approximation) else str(chance),
            f"{float(chance):.4f}" if chance >= 0.001 else f"{float(chance):.3g}",
            f"{float(net * chance):,.4f}",
            f"{float((net - mean) ** 2 * chance):,.4f}",
        ]
        for net, chance in nets.items()
    ]
    total = ["Total", "1", "1.0000", f"{float(mean):,.4f}", f"{float(variance):,.4f}"]
    return TextTable(HEADERS, [*rows, total])


def _conclusions(mean: Fraction, variance: Fraction, plays: int | None) -> list[str]:
    is_short = not isinstance(mean, Approximation) and mean.denominator > 1 and len(str(mean)) < 25
    lines = [
        f"Mean (expected value): {_money(mean, 3)} a play" + f", or exactly {mean}" * is_short,
        f"Standard deviation: the square root of {float(variance):,.4f}, which is "
        f"{_money(sqrt(variance), 2)}",
    ]
    if plays:
        lines.append(
            f"Over {counted(plays, 'play')}, the total has a mean of {_money(mean * plays, 2)} and "
            f"a standard deviation of {_money(sqrt(variance * plays), 2)}"
        )
    return lines


def _simulated(odds: Odds, name: str, cents: int) -> tuple[dict[str, Any], list[str]]:
    found, stake = estimates(odds, name), cents / 100
    rtp = found.get("rtp") or [float(odds.bets[name].rtp or 0)] * 3
    figures = {
        "Mean": [(each - 1) * stake for each in rtp],
        "Standard deviation": [each * stake for each in found["sd"]],
    }
    lines = [
        f"{noun}: {_money(value, 3)}"
        + f" (simulated: {_money(low, 3)} to {_money(high, 3)})" * (low != high)
        for noun, (value, low, high) in figures.items()
    ]
    mean, sd = (dict(zip(("value", "low", "high"), f, strict=True)) for f in figures.values())
    return {"mean": None, "sd": None, "estimated": {"mean": mean, "sd": sd}}, lines


def _money(dollars: Fraction | float, digits: int) -> str:
    digits += 2 * (0 < abs(float(dollars)) < 0.01)
    return "-" * (dollars < 0) + f"${abs(float(dollars)):,.{digits}f}"
