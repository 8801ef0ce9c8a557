"""The tables that `casino odds` shows for any game: exact figures, and simulated beside them."""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction
from math import nan

from casino.answers.answer import Parts
from casino.games.counting.returns import Approximation
from casino.games.family import Style
from casino.games.odds import Odds
from casino.wording.amounts import exact_dollars, number, one_in, percent, short_fraction
from casino.wording.keywords import mention, whole_answer
from casino.wording.text_table import TextTable

MOST_ROWS = 80
MOST_NAMED, NAMES_WIDTH = 20, 40  # outcomes in one cell, and their characters
FIGURES = {"rtp": "Return", "hit_rate": "Hit rate", "sd": "SD", "trigger_rate": "Trigger rate"}
MEANINGS = {
    "SD": "SD is the standard deviation.",
    "for 1": 'A payout "for 1" includes the stake, so 3 for 1 is 2 to 1.',
    "errors apart": "Errors apart is the gap in standard errors, and is usually within 2.",
}


def figure_text(key: str, value: Fraction | float) -> str:
    return f"{value:,.4f}" if key == "sd" else percent(value, 4)


def long_edges(odds: Odds) -> str:
    """Return a line for each exact edge that is too long for the main table."""
    return "\n".join(
        f"{name}: the edge is exactly {bet.edge}"
        for name, bet in odds.bets.items()
        if bet.edge and not short_fraction(bet.edge) and not isinstance(bet.edge, Approximation)
    )


def raises(odds: Odds) -> Parts:
    """Return the mean wager and the element of risk of each bet that a player can add to."""
    rows = [
        [name, f"{float(bet.mean_wager):.4f}", percent(bet.element_of_risk, 3)]
        for name, bet in odds.bets.items()
        if bet.mean_wager and bet.mean_wager != 1 and bet.element_of_risk is not None
    ]
    if not rows:
        return []
    return [
        TextTable(["Bet", "Mean wager", "Element of risk"], rows),
        "The house edge is a share of the first bet. The mean wager is all that the player puts "
        "up, in first bets, and the element of risk is the house's share of that.",
    ]


def distribution(odds: Odds) -> TextTable | str:
    if sum(len(bet.distribution) for bet in odds.bets.values()) > MOST_ROWS:
        return (
            f"The distribution of results is long; see it with {mention('plot')} or "
            f"{mention('bet')}, or in {whole_answer()}."
        )
    rows = [
        [name, number(amount), percent(chance, 4), one_in(chance)]
        for name, bet in odds.bets.items()
        for amount, chance in bet.distribution.items()
    ]
    return TextTable(["Bet", "Hands back", "Chance", ""], rows) if rows else ""


def outcomes(odds: Odds) -> TextTable | str:
    """Return the table of a lone bet's outcomes. Where only pays matter, equal pays share a row."""
    if len(odds.bets) > 1 or len(odds.outcomes) < 2:
        return ""
    (bet, *others), style = next(iter(odds.members.values())), odds.game.style
    groups: dict[object, list[str]] = defaultdict(list)
    amounts = dict(zip(odds.outcomes, bet.returns, strict=True))
    for outcome, amount in amounts.items():
        groups[amount if odds.is_told_by_pays else outcome].append(outcome)
    if len(groups) > MOST_ROWS:
        return ""
    headers = [style.outcome_noun[0].upper() + style.outcome_noun[1:], "Exact", ""]
    if odds.is_told_by_pays:
        headers.insert(1, "Net result" if style.states_net else "Pays")
        if others:
            headers[0] += f" (for {bet.name})"
    if simulated := odds.simulated:
        headers += ["Simulated", "Standard error"]
    rows = []
    for group in groups.values():
        chance = sum(odds.outcomes[outcome] for outcome in group)
        row = [_first_few(group), percent(chance, 4), one_in(chance)]
        if odds.is_told_by_pays:
            row.insert(1, _pay_text(style, Fraction(amounts[group[0]], bet.denominator)))
        if simulated:
            share = sum(simulated.outcomes[outcome] for outcome in group) / simulated.plays
            error = float(chance * (1 - chance) / simulated.plays) ** 0.5
            row += [percent(share, 4), percent(error, 4)]
        rows.append(row)
    return TextTable(headers, rows)


def _first_few(names: list[str]) -> str:
    """Return as many names as fit a cell, and the count of the others."""
    for count in range(min(len(names), MOST_NAMED), 0, -1):
        more = f" and {len(names) - count:,} more" if count < len(names) else ""
        if len(text := "; ".join(names[:count]) + more) <= NAMES_WIDTH:
            break
    return text


def _pay_text(style: Style, returned: Fraction) -> str:
    if style.states_net:
        net = (returned - 1) * style.price_cents
        return f"+{exact_dollars(net)}" if net > 0 else exact_dollars(net)
    if returned and style.price_cents:
        return exact_dollars(returned * style.price_cents)
    if returned in (0, 1):
        return "push" if returned else "lose"
    return f"{number(returned - 1)} to 1" if returned > 1 else f"{number(returned)} for 1"


def simulation(odds: Odds) -> Parts:
    if not (simulated := odds.simulated):
        return []
    rows = []
    for name, seen in simulated.bets.items():
        known = odds.bets[name].edge
        edge = nan if known is None else float(known)
        edges = [percent(share, 3) for share in (edge, seen.edge, seen.se)]
        apart = f"{(seen.edge - edge) / seen.se:+.2f}" if seen.se and known is not None else ""
        rows.append([name, *edges, apart, percent(seen.hit_rate), f"{seen.sd:,.4f}"])
    headers = ["Bet", "Exact edge", "Simulated", "Standard error", "Errors apart", "Hit rate", "SD"]
    heading = f"{simulated.plays:,} {odds.plays_noun} with real draws, seed {simulated.seed}"
    return [heading, TextTable(headers, rows)]


def estimates(odds: Odds) -> Parts:
    rows = [
        [name, FIGURES[key], *(figure_text(key, seen[end]) for end in ("value", "low", "high"))]
        for name in odds.bets
        for key, seen in odds.estimates(name).items()
    ]
    if not rows:
        return []
    return [
        f"{odds.game.name} has no exact figure for these, as it is too large to count. They are "
        "simulated, not exact. A prize too rare to have come up is missing from them and from "
        "their intervals.",
        TextTable(["Bet", "Figure", "Simulated", "95% interval from", "to"], rows, labels=2),
    ]
