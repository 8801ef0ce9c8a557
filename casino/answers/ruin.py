"""`casino ruin`."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil
from typing import Any

from casino.answers.answer import Answer, Parts
from casino.batch.watcher import Watcher
from casino.core.errors import ScenarioError
from casino.scenario.loading import Source, load_scenario
from casino.scenario.model import Case
from casino.scenario.overrides import Setting
from casino.wording.amounts import dollars, percent
from casino.wording.text_table import TextTable

ASSUMED_SEAT = "arriving players are taken to find a seat, and to finish before closing"


def _ruin_of(case: Case, assumed: set[str]) -> dict[str, dict[str, Any]]:
    """Adds to `assumed` whatever an answer takes for granted."""
    from casino.exact.ruin import NotExact, solve

    groups: dict[str, dict[str, Any]] = {}
    for group in case.groups:
        try:
            found = solve(case, group)
        except NotExact as error:
            advice = "Simulate it instead, with casino run and --replications"
            groups[group.name] = {"unavailable": f"no exact answer, because {error}. {advice}"}
            continue
        groups[group.name] = {
            "ends": found.ends,
            "mean_rounds": found.mean_rounds,
            "median_rounds": found.median_rounds,
            "median_is_exact": found.median_is_exact,
            "mean_net": found.mean_net_cents / 100,
        }
        if found.accuracy:
            groups[group.name]["accuracy"] = {
                "ends": found.accuracy.ends,
                "mean_rounds": found.accuracy.mean_rounds,
                "mean_net": found.accuracy.mean_net_cents / 100,
            }
        if found.assumes_a_seat:
            assumed.add(ASSUMED_SEAT)
    return groups


def _figures(group: dict[str, Any], reasons: list[str]) -> list[str]:
    ends, rounds, net = (
        group["ends"],
        f"{group['mean_rounds']:,.2f}",
        dollars(group["mean_net"] * 100),
    )
    if "accuracy" not in group:
        return [*(percent(ends.get(reason, 0), 4) for reason in reasons), rounds, net]
    # Each accuracy is rounded up, and so covers the rounding of its figure too.
    accuracy, cells = group["accuracy"], []
    for reason in reasons:
        cells.append(percent(ends.get(reason, 0), 2))
        if reason in ends:
            cells[-1] += f" ± {percent(ceil(accuracy['ends'][reason] * 10**4 + 0.5) / 10**4, 2)}"
    rounding = 0.5 if "." in net else 50
    return [
        *cells,
        f"{rounds} ± {ceil(accuracy['mean_rounds'] * 100 + 0.5) / 100:,.2f}",
        f"{net} ± {dollars(ceil(accuracy['mean_net'] * 100 + rounding))}",
    ]


def _median(group: dict[str, Any]) -> str:
    if (median := group["median_rounds"]) is None:
        return "n/a"
    return f"{median:,}" if group["median_is_exact"] else f"about {median:,}"


def answer(
    source: Source, settings: Sequence[Setting], allow_python: bool, watcher: Watcher
) -> Answer:
    cases = load_scenario(source, settings, allow_python).cases
    assumed: set[str] = set()
    found = [_ruin_of(case, assumed) for case in cases]
    if not any("ends" in group for groups in found for group in groups.values()):
        lines = (
            f"{name}: {group['unavailable']}" for groups in found for name, group in groups.items()
        )
        raise ScenarioError("\n".join(dict.fromkeys(lines)))
    for assumption in assumed:
        watcher.note(assumption)
    for name in dict.fromkeys(
        name for groups in found for name in groups if groups[name].get("median_rounds", 0) is None
    ):
        watcher.note(f"{name}: the median would take too long to calculate; casino run can give it")
    by_case = [
        {"case": case.number, "settings": dict(case.settings), "groups": groups}
        for case, groups in zip(cases, found, strict=True)
    ]
    more = {"cases": by_case if len(cases) > 1 else [], "assumptions": sorted(assumed)}
    content = {"groups": found[0], **{key: each for key, each in more.items() if each}}
    return Answer(content, _parts(cases, found))


def _parts(cases: Sequence[Case], found: list[dict[str, dict[str, Any]]]) -> Parts:
    parts: Parts = []
    for case, groups in zip(cases, found, strict=True):
        solved = {name: group for name, group in groups.items() if "ends" in group}
        reasons = list(
            dict.fromkeys(reason for group in solved.values() for reason in group["ends"])
        )
        rows = [[name, *_figures(g, reasons), _median(g)] for name, g in solved.items()]
        figures = ["Mean rounds", "Mean result", "Median rounds"]
        table = TextTable(["Group", *(f"Ends: {r}" for r in reasons), *figures], rows)
        unsolved = "\n".join(
            f"{name}: {g['unavailable']}" for name, g in groups.items() if name not in solved
        )
        parts += [case.title, table if rows else "", unsolved]
    return parts
