"""`casino odds`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor
from pathlib import Path
from typing import Any

from casino.cli import output
from casino.core.errors import ScenarioError
from casino.core.streams import fresh_seed
from casino.core.text_table import TextTable
from casino.core.wording import number, one_in, percent
from casino.exact import odds as exact
from casino.exact.odds import Odds
from casino.exact.target_edge import target_pay
from casino.games.catalogue import load_game
from casino.games.playable import Bet, Playable
from casino.reading import values
from casino.reading.tree import option
from casino.scenario.warnings import game_warnings

MOST_ROWS = 60
Listed = dict[str, list[Bet]]
Answer = tuple[dict[str, Any], list[str | TextTable]]  # for JSON, and for people


@dataclass(frozen=True)
class Question:
    game: str
    simulate: str
    seed: str | None
    bet: str | None
    plays: str | None
    target_edge: str | None
    outcome: str | None
    plot: Path | None
    par: Path | None
    allow_python: bool


def answer(question: Question, as_json: bool) -> None:
    simulate = option("--simulate", question.simulate, values.whole(0, exact.MOST_PLAYS))
    seed = option("--seed", question.seed, values.seed)
    plays = option("--plays", question.plays, values.whole(1, exact.MOST_PLAYS))
    edge = option("--target-edge", question.target_edge, _signed(values.probability))
    if question.outcome is not None and edge is None:
        raise ScenarioError("--outcome goes with --target-edge")
    game = load_game(question.game, question.allow_python)
    listed = exact.listed_bets(game, option("--bet", question.bet, game.find_bets))
    output.warn(game_warnings(game, [bet for name in listed for bet in listed[name]]))
    odds = exact.find_odds(game, listed, simulate, fresh_seed() if seed is None else seed)
    answers = [(exact.as_json(odds), _describe(game, listed, odds))]
    if plays:
        answers.append(_ahead(game, listed, plays))
    if edge is not None:
        answers.append(_target(game, listed, edge, question.outcome))
    if question.par:
        from casino.exact.par import write_par

        write_par(game, question.par)
        answers.append(({}, [f"PAR sheet: {question.par}"]))
    if question.plot:
        from casino.report.odds_chart import plot_odds

        plot_odds(game, listed, odds, question.plot)
        answers.append(({}, [f"Figure: {question.plot}"]))
    if as_json:
        output.show_json({key: value for content, _ in answers for key, value in content.items()})
    else:
        output.show(*(part for _, parts in answers for part in parts))


def _signed(parse: Callable[[str], Fraction]) -> Callable[[str], Fraction]:
    return lambda text: -parse(text[1:]) if text.startswith("-") else parse(text)


def _describe(game: Playable, listed: Listed, odds: Odds) -> list[str | TextTable]:
    parts: list[str | TextTable] = [
        f"{game.name}: exact odds, per unit staked",
        exact.odds_table(odds),
    ]
    long = {name: bet.edge for name, bet in odds.bets.items() if not exact.short_fraction(bet.edge)}
    parts.append("\n".join(f"{name}: the edge is exactly {edge}" for name, edge in long.items()))
    rows = []
    for name, bet in odds.bets.items():
        chances = list(bet.distribution.items())
        for amount, chance in chances if len(chances) <= MOST_ROWS else ():
            rows.append([name, number(amount), percent(chance, 4), one_in(chance)])
    if len(rows) <= 2 * MOST_ROWS and rows:
        parts.append(TextTable(["Bet", "Hands back", "Chance", ""], rows))
    else:
        parts.append("The distribution of results is long; see it with --plot, --json or --bet.")
    if getattr(game, "free_spins_a_wager", 0):
        parts.append(
            "Edge, hit rate and SD include the free spins. The top payout and the "
            "distribution are of one paid spin."
        )
    if len(odds.bets) == 1 and 1 < len(odds.outcomes) <= MOST_ROWS:
        parts.append(_outcomes(game, odds))
    if simulated := odds.simulated:
        rows = [
            [
                name, percent(odds.bets[name].edge, 3), percent(bet.edge, 3), percent(bet.se, 3),
                f"{(bet.edge - float(odds.bets[name].edge)) / bet.se:+.2f}" if bet.se else "",
                percent(bet.hit_rate), f"{bet.sd:,.4f}",
            ]
            for name, bet in simulated.bets.items()
        ]  # fmt: skip
        headers = [
            "Bet",
            "Exact edge",
            "Simulated",
            "Standard error",
            "Errors apart",
            "Hit rate",
            "SD",
        ]
        parts += [
            f"{simulated.plays:,} plays with real draws, seed {simulated.seed}",
            TextTable(headers, rows),
        ]
    return parts


def _outcomes(game: Playable, odds: Odds) -> TextTable:
    noun, simulated = game.style.outcome_noun, odds.simulated
    rows = [
        [outcome, percent(chance, 4), one_in(chance)] for outcome, chance in odds.outcomes.items()
    ]
    for row, chance in zip(rows, odds.outcomes.values(), strict=True) if simulated else ():
        assert simulated
        error = float(chance * (1 - chance) / simulated.plays) ** 0.5
        row += [percent(simulated.outcomes[row[0]] / simulated.plays, 4), percent(error, 4)]
    headers = [noun[0].upper() + noun[1:], "Exact", "", "Simulated", "Standard error"]
    return TextTable(headers[: len(rows[0])], rows)


def _ahead(game: Playable, listed: Listed, plays: int) -> Answer:
    found = {
        name: exact.house_ahead(exact.returns_of(game, bets), plays)
        for name, bets in listed.items()
    }
    rows = [
        [name, percent(chance, 1), "" if is_exact else "(normal approximation)"]
        for name, (chance, is_exact) in found.items()
    ]
    content = {
        name: {"chance": chance, "exact": is_exact} for name, (chance, is_exact) in found.items()
    }
    table = TextTable(["Bet", f"House ahead after {plays:,} flat bets", ""], rows)
    return {"house_ahead": {"plays": plays, "bets": content}}, [table]


def _target(game: Playable, listed: Listed, edge: Fraction, outcome: str | None) -> Answer:
    found = target_pay(game, next(iter(listed.values()))[0], edge, outcome)
    net = found.returned - 1
    pays = f"{net} to 1" if net >= 0 else f"{found.returned} for 1"
    outcomes = "; ".join(found.outcomes[:3]) + "; ..." * (len(found.outcomes) > 3)
    lines = [
        f"For an edge of {percent(edge)} on {found.bet}, the outcome {outcomes} must pay {pays}."
    ]
    if net.denominator > 1 and net > 0:
        lines.append(f"That is about {number(net)} to 1.")
        lines += [
            f"At {n} to 1 the edge is {percent(found.edge_at(n + 1), 3)}."
            for n in (floor(net), ceil(net))
            if n
        ]
    content = {"bet": found.bet, "edge": str(edge), "outcomes": found.outcomes, "pays": pays}
    return {"target_edge": content}, ["\n".join(lines)]
