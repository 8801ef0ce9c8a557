"""The tables that `casino odds` shows for any game: exact figures, and simulated beside them."""

from __future__ import annotations

from fractions import Fraction
from math import nan

from casino.answers.answer import Parts
from casino.exact import odds as exact
from casino.exact.odds import Odds, Simulation
from casino.games.counting.approximations import Approximation
from casino.games.family import Bet, Playable
from casino.games.reels.video import VideoMachine
from casino.wording.amounts import exact_dollars, number, one_in, percent
from casino.wording.text_table import TextTable

MOST_ROWS = 80
LASTING = (
    "A bet can stay on the table for many rounds. The house edge is for one bet, from when it is "
    "made until it wins, loses or pushes. Rounds says how many rounds that takes on average, not "
    "counting those in which the bet is off. The edge a round is the house edge divided by them."
)
Listed = dict[str, list[Bet]]


def describe(game: Playable, listed: Listed, odds: Odds, stake: int | None) -> Parts:
    long = {
        name: bet.edge
        for name, bet in odds.bets.items()
        if bet.edge
        and not exact.short_fraction(bet.edge)
        and not isinstance(bet.edge, Approximation)
    }
    parts: Parts = [
        exact.odds_table(odds),
        "\n".join(f"{name}: the edge is exactly {edge}" for name, edge in long.items()),
        "" if stake else _distribution(odds),
    ]
    if game.bets_last:
        parts.insert(1, LASTING)
    if isinstance(game, VideoMachine) and game.free_spins_a_wager:
        parts.append(
            "Edge, hit rate and SD include the free spins. The top payout and the distribution "
            "are of one paid spin."
        )
    if isinstance(game, VideoMachine) and isinstance(odds.bets["spin"].rtp, Approximation):
        parts.append(
            "With max_win and free spins, the return and the SD are worked out in floating point, "
            "to about eight decimals and five."
        )
    if len(odds.bets) == 1 and len(odds.outcomes) > 1:
        parts.append(_outcomes(game, next(iter(listed.values())), odds))
    return parts + describe_simulation(game, odds)


def describe_simulation(game: Playable, odds: Odds) -> Parts:
    if not (simulated := odds.simulated):
        return []
    plays = "bets of each kind, played out" if game.bets_last else "plays"
    heading = f"{simulated.plays:,} {plays} with real draws, seed {simulated.seed}"
    return [heading, _side_by_side(odds, simulated)]


def _distribution(odds: Odds) -> str | TextTable:
    rows = [
        [name, number(amount), percent(chance, 4), one_in(chance)]
        for name, bet in odds.bets.items()
        for amount, chance in bet.distribution.items()
    ]
    if len(rows) > MOST_ROWS:
        return "The distribution of results is long; see it with --plot, --json or --bet."
    return TextTable(["Bet", "Hands back", "Chance", ""], rows) if rows else ""


def _outcomes(game: Playable, members: list[Bet], odds: Odds) -> TextTable | str:
    """Those that pay alike share a row, where only the pay matters."""
    noun, bet, rows = game.style.outcome_noun, members[0], []
    by_pays, alike = exact.is_told_by_pays(game, odds), dict[object, list[str]]()
    for outcome, amount in zip(odds.outcomes, bet.returns, strict=True):
        alike.setdefault(amount if by_pays else outcome, []).append(outcome)
    for outcomes in alike.values():
        chance = sum(map(odds.outcomes.__getitem__, outcomes))
        rows.append([_some(outcomes), percent(chance, 4), one_in(chance)])
        if simulated := odds.simulated:
            share = sum(map(simulated.outcomes.__getitem__, outcomes)) / simulated.plays
            error = float(chance * (1 - chance) / simulated.plays) ** 0.5
            rows[-1] += [percent(share, 4), percent(error, 4)]
    title = noun[0].upper() + noun[1:] + f" (for {bet.name})" * (by_pays and len(members) > 1)
    headers = [title, "Exact", "", "Simulated", "Standard error"][: len(rows[0])]
    if by_pays:
        pays = (
            _pay_text(game, Fraction(amount, bet.denominator))
            for amount in dict.fromkeys(bet.returns)
        )
        rows = [[row[0], pay, *row[1:]] for row, pay in zip(rows, pays, strict=True)]
        headers.insert(1, "Net result" if game.style.states_net else "Pays")
    return TextTable(headers, rows) if len(rows) <= MOST_ROWS else ""


def _some(outcomes: list[str]) -> str:
    shown = next(
        n
        for n in range(min(len(outcomes), 20), 0, -1)
        if n == 1 or len("; ".join(outcomes[:n])) < 40
    )
    return "; ".join(outcomes[:shown]) + f" and {len(outcomes) - shown:,} more" * (
        shown < len(outcomes)
    )


def _pay_text(game: Playable, returned: Fraction) -> str:
    if game.style.states_net:
        net = (returned - 1) * game.style.price_cents
        return f"+{exact_dollars(net)}" if net > 0 else exact_dollars(net)
    if returned and game.style.price_cents:
        return exact_dollars(returned * game.style.price_cents)
    if returned in (0, 1):
        return "push" if returned else "lose"
    return f"{number(returned - 1)} to 1" if returned > 1 else f"{number(returned)} for 1"


def _side_by_side(odds: Odds, simulated: Simulation) -> TextTable:
    rows = []
    for name, seen in simulated.bets.items():
        known = odds.bets[name].edge
        edge = nan if known is None else float(known)
        edges = [percent(share, 3) for share in (edge, seen.edge, seen.se)]
        apart = f"{(seen.edge - edge) / seen.se:+.2f}" if seen.se and known is not None else ""
        rows.append([name, *edges, apart, percent(seen.hit_rate), f"{seen.sd:,.4f}"])
    edge_headers = ["Exact edge", "Simulated", "Standard error", "Errors apart"]
    return TextTable(["Bet", *edge_headers, "Hit rate", "SD"], rows)
