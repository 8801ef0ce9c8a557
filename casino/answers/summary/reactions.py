"""Says so where a comparison rests on guests who never react, and how to ask what that is worth."""

from __future__ import annotations

import json
import re
import shlex
from ast import literal_eval
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from casino.analysis.summary import Summary
from casino.answers.summary.facts import Facts
from casino.scenario.case_labels import flow
from casino.scenario.group_model import Group
from casino.scenario.model import Case
from casino.scenario.paths import stated_value
from casino.wording.commands import command_line

# The keys of a group that say how many come, and for how long.
DEMAND = ("arrivals", "count", "stay", "rounds", "at", "then")
# For a group without arrivals, the first of these that holds a number is the one to vary.
DIALS = ("rounds", "stay", "stay.exponential", "stay.lognormal.median", "count")
# The suggested range runs from the present value to this multiple of it.
IF_DEARER, IF_CHEAPER = 0.1, 3
TO_ASK = "; to ask how much that matters, "


def never_react(facts: Facts) -> str:
    """Return the sentence, or "" unless two cases give the same guests different terms."""
    for outlook in facts.outlooks:
        firsts: dict[str, Summary] = {}
        for summary in outlook.summaries:
            base = firsts.setdefault(_demand(summary.case), summary)
            if changes := list(_changed_terms(base.case, summary.case)):
                call = _solve_call(facts, base, summary, [group for group, _ in changes])
                terms = " and the ".join(dict.fromkeys(noun for _, noun in changes))
                advice = f"run: {call}" if call else "use `casino solve`."
                return (
                    "This assumes that guests come as often and mean to stay as long whatever the "
                    f"{terms}{TO_ASK}{advice}"
                )
    return ""


def assumption_alone(sentence: str) -> str:
    """Return that sentence less its command, which could not be pasted once it was wrapped."""
    return sentence and f"{sentence.partition(TO_ASK)[0]}."


def _demand(case: Case) -> str:
    stated = [stated_value(f"players.*.{key}", case.definition) for key in DEMAND]
    return json.dumps([[group.name for group in case.groups], stated])


def _changed_terms(base: Case, other: Case) -> Iterator[tuple[Group, str]]:
    """Yield each group that is offered something else, and what that is."""
    if other.processes:  # the user's own code may well react
        return
    for before, after in zip(base.groups, other.groups, strict=True):
        if after.behaviour:
            continue
        then, now = _terms(base, before), _terms(other, after)
        for (pit, noun), offer in now.items():
            if then.get((pit, noun), offer) != offer:
                yield after, noun


def _terms(case: Case, group: Group) -> dict[tuple[str, str], object]:
    """Return what the group is offered, by pit and by its name in a sentence."""
    terms: dict[tuple[str, str], object] = {
        ("", "comps"): group.comps,
        ("", "rebate"): group.loss_rebate,
    }
    for pit in (choice.pit for choice in group.choices):
        terms[pit.name, "game's odds"] = case.definition["games"][pit.game.name]
        terms[pit.name, "jackpot"] = pit.jackpot
    return terms


def _solve_call(facts: Facts, base: Summary, other: Summary, groups: list[Group]) -> str:
    """Return the command that finds how far one group must react for the two cases to break even.

    It is a call if the scenario has no file, and "" if none of the groups has a value to vary.
    """
    is_cheaper = other.expected_profit.value < base.expected_profit.value
    if not (vary := next(_dials(other.case, groups, IF_CHEAPER if is_cheaper else IF_DEARER), "")):
        return ""
    asked = {"vary": vary, "target": "gain=0", "case": "1"}  # the second of the two
    settings, command = _leaving_only(facts, base.case, other.case), facts.run.manifest.command
    if not command.startswith("casino run "):
        typed = literal_eval(command.partition(", set=")[2].removesuffix(")") or "{}")
        keywords = asked | ({"set": typed | settings} if typed or settings else {})
        return f"casino.solve(scenario, {', '.join(f'{k}={v!r}' for k, v in keywords.items())})"
    _, _, source, *options = shlex.split(command)
    words = ["casino", "solve", source]
    for keyword, value in asked.items():
        words += [f"--{keyword}", value]
    for option, value in pairwise(options):
        if option == "--set":
            words += [option, value]
    for path, change in settings.items():
        words += ["--set", f"{path}={json.dumps(change, ensure_ascii=False)}"]
    if "--allow-python" in options:
        words.append("--allow-python")
    return command_line(words)


def _leaving_only(facts: Facts, base: Case, other: Case) -> dict[str, Any]:
    """Return the settings that cut the scenario down to these two cases, under any assumptions."""
    alike = (each.case for each in facts.summaries if each.case.assumed == base.assumed)
    rest = [case for case in alike if case.number not in (base.number, other.number)]
    if rest and base.name is None:
        return {"sweep": None, "cases": {"before": base.settings, "after": other.settings}}
    return {f"cases.{case.name}": None for case in rest}


def _dials(case: Case, groups: list[Group], factor: float) -> Iterator[str]:
    """Yield each `PATH=LOW..HIGH` by which one of the groups could play more, or less."""
    low, high = sorted([1, factor])
    for group in groups:
        if group.arrivals:
            yield f"players.{group.name}.arrivals={low:.0%}..{high:.0%}"
    for path in (f"players.{group.name}.{key}" for key in DIALS for group in groups):
        stated = flow(stated_value(path, case.definition)).replace(",", "")
        if found := re.fullmatch(r"([\d.]+) ?([a-z]*)", stated):
            now, unit = float(found[1]), found[2]
            ends = [now * end if unit else max(1, round(now * end)) for end in (low, high)]
            if ends[0] < ends[1]:
                yield f"{path}={ends[0]:.12g}{unit}..{ends[1]:.12g}{unit}"
