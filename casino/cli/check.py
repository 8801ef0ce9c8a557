"""`casino check`."""

from __future__ import annotations

from fractions import Fraction

from casino.cli import output
from casino.exact.odds import short_fraction
from casino.scenario.loading import load_scenario, typed_settings
from casino.scenario.model import Choice
from casino.wording.amounts import counted, percent
from casino.wording.text_table import TextTable


def _edges(choice: Choice) -> dict[str, Fraction]:
    """By family, where the members placed have one edge; and that of the whole mix."""
    edges: dict[str, Fraction] = {}
    for family in dict.fromkeys(bet.family for bet, _ in choice.bets):
        members = {bet.name: bet.edge for bet, _ in choice.bets if bet.family == family}
        is_whole = (
            len(members) == len(choice.pit.game.families[family])
            and len(set(members.values())) == 1
        )
        edges |= {family: next(iter(members.values()))} if is_whole else members
    return edges | ({"(their mix)": choice.edge} if len(edges) > 1 else {})


def answer(source: str, settings: list[str] | None, allow_python: bool, as_json: bool) -> None:
    scenario = load_scenario(source, typed_settings(settings), allow_python)
    output.warn(scenario.warnings)
    rows = dict.fromkeys(
        (group.name, choice.pit.name, choice.pit.game.name, bet, edge)
        for case in scenario.cases
        for group in case.groups
        for choice in group.choices
        for bet, edge in _edges(choice).items()
    )
    if as_json:
        keys = ("group", "table", "game", "bet", "edge")
        output.show_json(
            {
                "name": scenario.name,
                "cases": len(scenario.cases),
                "replications": scenario.replications,
                "bets": [dict(zip(keys, map(str, row), strict=True)) for row in rows],
                "warnings": scenario.warnings,
            }
        )
        return
    size = (
        f"{counted(len(scenario.cases), 'case')}, {counted(scenario.replications, 'replication')}"
    )
    output.show(
        f"{scenario.name} is valid: {size}.",
        TextTable(
            ["Group", "Table", "Game", "Bet", "House edge", "exactly"],
            [[*names, percent(edge, 3), short_fraction(edge)] for *names, edge in rows],
            labels=4,
        ),
    )
