"""Reads what a user asks to have solved, checks it before any play, and searches each subject."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from math import isnan

from casino.analysis.estimates import Estimate
from casino.batch.in_memory import Trials
from casino.batch.watcher import Watcher
from casino.core.errors import ScenarioError, Where, quote
from casino.options import SolveOptions
from casino.reading import values
from casino.reading.notes import collecting_doubts
from casino.reading.tree import Node, from_python, option
from casino.scenario.loading import CaseTree, given_settings, load_scenario, option_settings
from casino.scenario.model import Case, Scenario
from casino.solving.measures import GAIN, Target, read_target
from casino.solving.playing import SubjectResponse
from casino.solving.ranges import NUMBER, KeyRange, read_range
from casino.solving.search import TRIES, USUAL, Crossing, Round, Search
from casino.solving.subjects import Subject, subjects_of
from casino.wording import roughly
from casino.wording.amounts import dollars
from casino.wording.keywords import mention, option_name

MOST_SHARING = 4  # subjects share the work, but each has at least this part of it


@dataclass(frozen=True)
class Searched:
    """What the search of one subject found."""

    response: SubjectResponse
    search: Search
    scan: Round
    crossings: list[Crossing]

    def measured(self, played: Round, position: int) -> Estimate:
        return self.response.measured[position, played.replications]


@dataclass(frozen=True)
class Solving:
    scenario: Scenario
    key_range: KeyRange
    target: Target
    searched: list[Searched]


def solve(question: SolveOptions, watcher: Watcher) -> Solving:
    key_range, target = _read_vary(question.vary), _read_target(question.target)
    work_s = option("work", question.work, values.duration) / 1000
    trees: list[CaseTree] = []
    settings = given_settings(question.set) + option_settings(seed=question.seed)
    scenario = load_scenario(question.scenario, settings, question.allow_python, trees=trees)
    for warning in scenario.warnings:
        watcher.warn(warning)
    chosen = None if question.case is None else str(question.case)
    subjects = subjects_of(scenario, trees, key_range, target.name == GAIN, chosen)
    _check_ends(subjects, key_range, target, watcher)
    key_range = key_range.suited(lambda value: _accepts(subjects[0], key_range, value))
    share_s = work_s / min(len(subjects), MOST_SHARING)
    planned = len(subjects) * 5 * TRIES * max(USUAL, target.fewest_replications)
    with Trials("the search", watcher, planned, question.workers) as trials:
        responses = [SubjectResponse(s, key_range, target, trials, watcher) for s in subjects]
        searches = [Search(response, *key_range.positions, share_s) for response in responses]
        least_s = sum(search.least_seconds(target.fewest_replications) for search in searches)
        if least_s > max(1, 2 * work_s):
            watcher.warn(
                f"even the fewest replications will take about {roughly.time(least_s)} of one "
                f"core, which is more than {mention('work')} allows. Ctrl-C stops them"
            )
        searched = []
        for response, search in zip(responses, searches, strict=True):
            scan = search.scan(target.fewest_replications)
            _refuse_untrusted(scan, response, key_range, target)
            searched.append(Searched(response, search, scan, list(search.crossings(scan))))
    return Solving(scenario, key_range, target, searched)


def _named_value(keyword: str, given: object, form: str) -> tuple[str, Node]:
    """Read an option that is a text such as `NAME=VALUE`, or a mapping with one entry."""
    if isinstance(given, Mapping) and len(given) == 1:
        ((name, value),) = given.items()
        return str(name).strip(), from_python(value, option_name(keyword))
    where = Where(f"{option_name(keyword)} {quote(str(given))}")
    name, equals, text = str(given).partition("=")
    if not (isinstance(given, str) and equals and name.strip()):
        raise ScenarioError(f"write {form}", where)
    return name.strip(), Node(text, where)


def _read_vary(given: object) -> KeyRange:
    form = "PATH=LOW..HIGH, such as tables.wheel.max_bet=100..5000"
    path, node = _named_value("vary", given, form)
    ends = [Node(end, node.where) for end in node.text.split("..")] if node.is_text else node.items
    if len(ends) != 2 or (node.is_text and "..." in node.text):
        raise node.error(f"write {form}")
    return read_range(path, (ends[0], ends[1]))


def _read_target(given: object) -> Target:
    return read_target(*_named_value("target", given, "MEASURE=VALUE, such as expected_profit=0"))


def _accepts(subject: Subject, key_range: KeyRange, value: Node) -> bool:
    try:
        subject.at(key_range, value)
    except ScenarioError:
        return False
    return True


def _check_ends(
    subjects: list[Subject], key_range: KeyRange, target: Target, watcher: Watcher
) -> None:
    """Read every subject at both ends. As in a sweep, a doubt that always holds is refused."""
    if key_range.key == "arrivals" and key_range.notation == NUMBER:
        raise key_range.ends[0].error(
            "give rates, as in 10/h..40/h, or shares of the present arrivals, as in 50%..100%"
        )
    doubts = []
    for subject in subjects:
        for position in key_range.positions:
            with collecting_doubts() as found:
                cases = subject.at(key_range, key_range.node(position))
            doubts.append(found)
            _check_bankroll(cases[0], target)
    if idle := [each for cause, each in doubts[0].items() if all(cause in own for own in doubts)]:
        raise ScenarioError(idle)
    given, changed = subjects[-1].cases[-1], subjects[-1].changed
    if len(cases) - 1 in changed and _schedules(cases[-1]) < _schedules(given):
        advice = (
            "; to scale it, give shares, as in 50%..100%" if key_range.key == "arrivals" else ""
        )
        watcher.warn(f"one steady value replaces the schedule of {key_range.path}{advice}")


def _schedules(case: Case) -> int:
    of_pits = (each for pit in case.pits for each in (pit.counts, pit.min_bets, pit.max_bets))
    of_groups = (group.arrivals for group in case.groups if group.arrivals)
    return sum(not each.is_steady for each in of_pits) + sum(not e.is_steady for e in of_groups)


def _check_bankroll(case: Case, target: Target) -> None:
    if target.is_reserve and 100 * target.value > case.house.bankroll:
        raise ScenarioError(
            f"the house closes once it has lost {dollars(case.house.bankroll)}, so no reserve "
            f"above that can be seen. Add {mention('set', {'house.bankroll': None})}"
        )


def _refuse_untrusted(
    scan: Round, response: SubjectResponse, key_range: KeyRange, target: Target
) -> None:
    if not (untrusted := [at for at, found in scan.tried.items() if isnan(found.value)]):
        return
    place = f"at {key_range.path} = {key_range.shown_at(untrusted[0])}"
    if len(untrusted) > 1:
        place += f" and {len(untrusted) - 1} more of the {len(scan.tried)} values tried"
    if target.yardstick.unit != "dollars":
        raise ScenarioError(
            f"{target.name} has no value {place}, as nobody plays; narrow the range"
        )
    causes = " and ".join(response.rare_outcomes[untrusted[0]]) or "rare outcomes"
    other = "expected_profit" if target.name in ("win", "profit") else "median_profit"
    raise ScenarioError(
        f"{target.name} cannot be trusted {place}: it rests on {causes}, of which "
        f"{len(scan.replications):,} replications show too few. Narrow the range, allow more "
        f"{mention('work')}, or solve for {other}"
    )
