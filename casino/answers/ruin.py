"""`casino ruin`: the calculated odds of how each group's visit ends."""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil
from typing import Any, TypedDict

from casino.answers.answer import Answer, not_in_json
from casino.answers.screen import Item, Need, Topic
from casino.batch.watcher import Watcher
from casino.core.errors import ScenarioError
from casino.options import ScenarioOptions
from casino.scenario.loading import given_settings, load_scenario
from casino.scenario.model import Case, CaseIdentity
from casino.store.derived import swept_values
from casino.wording.amounts import dollars, percent
from casino.wording.keywords import command_name, mention
from casino.wording.text_table import TextTable

ASSUMED_SEAT = "arriving players are taken to find a seat, and to finish before closing"


class RuinAccuracy(TypedDict):
    """How far each figure may be from the truth."""

    ends: dict[str, float]
    mean_rounds: float
    mean_net: float


class GroupRuin(TypedDict, total=False):
    """A group's figures, with money in dollars, or else only `unavailable`, which says why not."""

    ends: dict[str, float]  # the chance of each reason for leaving
    mean_rounds: float
    median_rounds: int | None  # None if it would take too long to calculate
    median_is_exact: bool
    mean_net: float
    accuracy: RuinAccuracy  # absent if the figures are exact
    unavailable: str


class CaseRuin(CaseIdentity):
    groups: dict[str, GroupRuin]


class RuinAnswer(Answer):
    """How each group's visit ends. `groups` is the first case's, and a sweep also has `cases`."""

    groups: dict[str, GroupRuin]
    cases: list[CaseRuin] | None = None
    assumptions: list[str] | None = None
    titles: list[str] = not_in_json()
    swept: dict[str, list[Any]] = not_in_json()  # each path's value in each case

    def topics(self) -> list[Topic]:
        cases: list[Item] = [
            [title, _table(case["groups"]), _refusals(case["groups"])]
            for title, case in zip(self.titles, self._every_case(), strict=True)
        ]
        return [Topic.listing("cases or groups" if self.cases else "groups", Need.ANSWER, *cases)]

    def frame_rows(self) -> Iterator[dict[str, object]]:
        """Yield a row for each case and group."""
        reasons = _reasons([g for case in self._every_case() for g in case["groups"].values()])
        for case in self._every_case():
            for name, group in case["groups"].items():
                row: dict[str, object] = {"case": case["case"], "group": name}
                if "ends" in group:
                    row |= {f"ends_{reason}": group["ends"].get(reason, 0.0) for reason in reasons}
                row |= {key: v for key, v in group.items() if key not in ("ends", "accuracy")}
                yield row | {path: values[case["case"]] for path, values in self.swept.items()}

    def _every_case(self) -> list[CaseRuin]:
        return self.cases or [CaseRuin(case=0, settings={}, groups=self.groups)]


def answer(question: ScenarioOptions, watcher: Watcher) -> RuinAnswer:
    """Solve every group of every case. Raise ScenarioError if none can be solved."""
    scenario = load_scenario(question.scenario, given_settings(question.set), question.allow_python)
    cases = scenario.cases
    assumed: set[str] = set()
    solved: list[CaseRuin] = [{**case.identity, "groups": _solve(case, assumed)} for case in cases]
    groups = [(name, group) for case in solved for name, group in case["groups"].items()]
    if not any("ends" in group for _, group in groups):
        refusals = (line for case in solved for line in _refusals(case["groups"]))
        raise ScenarioError("\n".join(dict.fromkeys(refusals)))
    if assumed:
        watcher.note(ASSUMED_SEAT)
    slow = [name for name, group in groups if "ends" in group and group["median_rounds"] is None]
    if slow:
        watcher.note(
            f"{', '.join(dict.fromkeys(slow))}: the median would take too long to calculate; "
            f"{command_name('run')} can give it"
        )
    return RuinAnswer(
        groups=solved[0]["groups"],
        cases=solved if len(cases) > 1 else None,
        assumptions=sorted(assumed) or None,
        titles=[case.title for case in cases],
        swept=swept_values(scenario),
    )


def _solve(case: Case, assumed: set[str]) -> dict[str, GroupRuin]:
    """Return each group's figures, and add to `assumed` whatever they take for granted."""
    from casino.exact.refusal import NotExact
    from casino.exact.ruin import solve

    groups: dict[str, GroupRuin] = {}
    for group in case.groups:
        try:
            found = solve(case, group)
        except NotExact as error:
            advice = (
                f"Simulate it instead, with {command_name('run')} and {mention('replications')} "
                f"or {mention('precision')}"
            )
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


def _refusals(groups: dict[str, GroupRuin]) -> list[str]:
    return [f"{name}: {g['unavailable']}" for name, g in groups.items() if "unavailable" in g]


def _reasons(groups: list[GroupRuin]) -> list[str]:
    return list(dict.fromkeys(reason for group in groups for reason in group.get("ends", ())))


def _table(groups: dict[str, GroupRuin]) -> TextTable | str:
    reasons = _reasons(list(groups.values()))
    rows = [[name, *_figures(g, reasons), _median(g)] for name, g in groups.items() if "ends" in g]
    figures = ["Mean rounds", "Mean result", "Median rounds"]
    return TextTable(["Group", *(f"Ends: {r}" for r in reasons), *figures], rows) if rows else ""


def _figures(group: GroupRuin, reasons: list[str]) -> list[str]:
    ends = group["ends"]
    rounds, net = f"{group['mean_rounds']:,.2f}", dollars(group["mean_net"] * 100)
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


def _median(group: GroupRuin) -> str:
    if (median := group["median_rounds"]) is None:
        return "n/a"
    return f"{median:,}" if group["median_is_exact"] else f"about {median:,}"
