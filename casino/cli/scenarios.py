"""`casino check`, `casino ruin` and `casino examples`."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from casino.cli import output
from casino.core.errors import ScenarioError, quote, suggest
from casino.core.names import fold
from casino.exact.odds import short_fraction
from casino.games.catalogue import BUILT_IN
from casino.scenario.examples import bundled
from casino.scenario.loading import load_scenario, typed_setting
from casino.scenario.model import Case, Choice
from casino.scenario.overrides import Setting
from casino.wording.amounts import counted, dollars, percent
from casino.wording.text_table import TextTable


def typed_settings(texts: list[str] | None) -> list[Setting]:
    return [typed_setting(text) for text in texts or ()]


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


def check(source: str, settings: list[str] | None, allow_python: bool, as_json: bool) -> None:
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


def _ruin_of(case: Case) -> dict[str, dict[str, Any]]:
    from casino.exact.ruin import NotExact, solve

    groups: dict[str, dict[str, Any]] = {}
    for group in case.groups:
        try:
            found = solve(case, group)
        except NotExact as error:
            advice = "Simulate it instead, with casino run and --replications"
            groups[group.name] = {"unavailable": f"no exact answer, because {error}. {advice}"}
        else:
            net = found.mean_net_cents / 100
            groups[group.name] = {
                "ends": found.ends,
                "mean_rounds": found.mean_rounds,
                "mean_net": net,
            }
    return groups


def ruin(source: str, settings: list[str] | None, allow_python: bool, as_json: bool) -> None:
    from casino.exact.ruin import assumptions

    cases = load_scenario(source, typed_settings(settings), allow_python).cases
    found = [_ruin_of(case) for case in cases]
    if not any("ends" in group for groups in found for group in groups.values()):
        lines = (
            f"{name}: {group['unavailable']}" for groups in found for name, group in groups.items()
        )
        raise ScenarioError("\n".join(dict.fromkeys(lines)))
    assumed = list(dict.fromkeys(text for case in cases for text in assumptions(case)))
    for assumption in assumed:
        output.note(assumption)
    if as_json:
        by_case = [
            {"case": c.number, "settings": dict(c.settings), "groups": g}
            for c, g in zip(cases, found, strict=True)
        ]
        more = {"cases": by_case if len(cases) > 1 else [], "assumptions": assumed}
        output.show_json({"groups": found[0], **{key: each for key, each in more.items() if each}})
        return
    parts: list[str | TextTable] = []
    for case, groups in zip(cases, found, strict=True):
        solved = {name: group for name, group in groups.items() if "ends" in group}
        reasons = list(
            dict.fromkeys(reason for group in solved.values() for reason in group["ends"])
        )
        rows = [
            [
                name,
                *(percent(g["ends"].get(r, 0), 4) for r in reasons),
                f"{g['mean_rounds']:,.2f}",
                dollars(g["mean_net"] * 100),
            ]
            for name, g in solved.items()
        ]
        table = TextTable(
            ["Group", *(f"Ends: {r}" for r in reasons), "Mean rounds", "Mean result"], rows
        )
        unsolved = "\n".join(
            f"{name}: {g['unavailable']}" for name, g in groups.items() if name not in solved
        )
        parts += [case.title, table if rows else "", unsolved]
    output.show(*parts)


def examples(name: str | None, as_json: bool) -> None:
    texts = {stem: file.read_text(encoding="utf-8") for stem, file in bundled().items()}
    about = {stem: text.split("\n")[0].removeprefix("# ") for stem, text in texts.items()}
    stem = fold(name or "").removesuffix(".yaml")
    if name and stem not in texts:
        raise ScenarioError(f"no bundled scenario is called {quote(name)}; {suggest(name, texts)}")
    if as_json:
        output.show_json(
            {"name": stem, "text": texts[stem]} if name else {"scenarios": about, "games": BUILT_IN}
        )
    elif name:
        print(texts[stem], end="")
    else:
        output.show(
            TextTable(["Scenario", "About"], list(about.items()), labels=2),
            f"Built-in games: {', '.join(BUILT_IN)}.",
            "Play one with `casino run NAME`, or print it with `casino examples NAME`.",
        )
