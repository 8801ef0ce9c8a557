"""`casino compare`: each case less a base case, under the same assumptions."""

from __future__ import annotations

from collections.abc import Sequence
from math import isnan
from typing import TYPE_CHECKING, Any

from casino.analysis.comparison import COUNTS, Difference, bases
from casino.analysis.periods import Period, common_period
from casino.analysis.summary import Summary
from casino.answers.answer import Answer, Parts, not_in_json, plain
from casino.answers.frames import frame_of
from casino.answers.phrases import NOT_GIVEN, ranged
from casino.answers.screen import Need, Topic
from casino.answers.summary.facts import Facts
from casino.answers.summary.reactions import assumption_alone, never_react
from casino.answers.summary.standing import flaws
from casino.core.errors import ScenarioError, quote, suggest
from casino.core.names import fold
from casino.scenario.model import Scenario
from casino.wording.amounts import counted
from casino.wording.keywords import mention
from casino.wording.text_table import TextTable

if TYPE_CHECKING:
    import pandas as pd

# In the order of the table of differences.
MEASURES = {
    "expected_profit": "Expected profit",
    "profit": "Profit",
    "expected_win": "Expected win",
    "win": "Win",
    "median_profit": "Median profit",
    "turned_away": "Guests turned away",
    "priced_out": "Guests priced out",
    "expected_result": "Players' expected result a visit",
}
MEANS_SEEN = {"profit": "Mean profit", "win": "Mean win"}  # their names in a batch
GLOSS = "An expected figure estimates the true mean with the luck taken out, so it settles sooner."


class CompareAnswer(Answer):
    base: int
    paired: bool
    cases: list[dict[str, Any]]  # `differences` by case, each under its measure
    never_react: str | None = None
    differences: list[Difference] = not_in_json()
    facts: Facts = not_in_json()

    def text_parts(self) -> Parts:
        return [
            self._heading(),
            self.never_react or "",
            *(part for each in self.cases for part in self._of_case(each)),
            *self._cautions(self.facts.summaries),
            GLOSS,
        ]

    def topics(self) -> list[Topic]:
        def first(count: int) -> Parts:
            shown = self.cases[:count]
            table = self._leading_measure(shown)._replace(more=len(self.cases) - len(shown))
            numbers = sorted({each[key] for each in shown for key in ("case", "base")})
            cautions = self._cautions([self.facts.cases[number].summary for number in numbers])
            return [self._heading(), table, assumption_alone(self.never_react or ""), *cautions]

        measures = (part for each in self.cases for part in self._of_case(each))
        return [
            Topic("cases", Need.ANSWER, len(self.cases), first),
            Topic.of("the other measures", Need.SUPPORT, *measures),
            Topic.of("how to test the assumption", Need.FULL, self.never_react),
            Topic.of("terms", Need.DETAIL, GLOSS),
        ]

    def _heading(self) -> str:
        scenario = self.facts.run.scenario
        base, kind = scenario.cases[self.base], "paired" if self.paired else "unpaired"
        less = f"case {self.base} ({base.label})"
        if base.assumed:
            less = f'"{base.name or base.in_words(base.settings)}" under the same assumptions'
        size = counted(scenario.replications, "replication")
        intervals = f", with {kind} 95% intervals" if self.facts.is_batch else ""
        return f"Each case less {less}, over {size}{intervals}."

    def _of_case(self, each: dict[str, Any]) -> tuple[str, TextTable]:
        cases = self.facts.run.scenario.cases
        case = cases[each["case"]]
        period = common_period([cases[each["base"]], case])
        return case.title, comparison_table(self.differences, case.number, period)

    def _leading_measure(self, shown: list[dict[str, Any]]) -> TextTable:
        """Return a row for each case, with the first of its measures."""
        rows, measure = [], ""
        for each in shown:
            measure, *cells = self._of_case(each)[1].rows[0]
            label = self.facts.run.scenario.cases[each["case"]].label
            rows.append([str(each["case"]), label, *cells])
        headers = ["Case", "What was varied", measure, f"Difference {self.facts.period.each}"]
        return TextTable(headers, rows, labels=3)

    def _cautions(self, summaries: list[Summary]) -> Parts:
        general = (f"Caution: {text}" for text in self.facts.general_cautions)
        return [flaws(*summaries), "\n".join(general)]

    def to_frame(self) -> pd.DataFrame:
        rows = {}
        for each in self.differences:
            column = "difference" if each.measure in COUNTS else "difference_cents"
            rows[each.case, each.measure] = {column: each.estimate, "verdict": _verdict(each)}
        return frame_of(self.facts.run.scenario, rows, "measure")


def answer(facts: Facts, base: int | str) -> CompareAnswer:
    """Compare with a base that is given by its number, or by its name under `cases`."""
    scenario, base = facts.run.scenario, case_number(facts.run.scenario, base)
    differences = facts.differences(base)
    cases: dict[int, dict[str, Any]] = {
        case: {**scenario.cases[case].identity, "base": own}
        for case, own in bases(facts.run, base).items()
    }
    for each in differences:
        cases[each.case][each.key] = plain(each.estimate) | {
            "clear": each.is_clear,
            "replications_needed": each.needed,
            "verdict": _verdict(each),
        }
    return CompareAnswer(
        base=base,
        paired=scenario.paired,
        cases=list(cases.values()),
        never_react=never_react(facts) or None,
        differences=differences,
        facts=facts,
    )


def case_number(scenario: Scenario, given: int | str) -> int:
    """Return the number of the first case of this name, or else the number that was given."""
    if not isinstance(given, str):
        return given
    for case in scenario.cases:
        if case.name and fold(case.name) == fold(given):
            return case.number
    try:
        return int(given)
    except ValueError:
        known = (case.name or str(case.number) for case in scenario.cases)
        cause = f"this run has no case {quote(given)}; {suggest(given, known)}"
        raise ScenarioError(cause) from None


def _verdict(difference: Difference) -> str:
    value = difference.estimate.value
    if difference.replications == 1:
        return f"one replication cannot tell; play more with {mention('precision', '2%')}"
    if difference.rests_on_rare_outcomes:
        return "cannot tell: it rests on rare outcomes"
    if difference.is_clear:
        more, less = ("more", "fewer") if difference.measure in COUNTS else ("higher", "lower")
        return f"clearly {less if value < 0 else more}"
    if difference.needed:
        return f"no clear difference; about {difference.needed:,} replications would settle it"
    if isnan(value):
        return "cannot tell"
    return "no clear difference" if value else "no difference seen"


def comparison_table(differences: Sequence[Difference], case: int, period: Period) -> TextTable:
    own = {each.measure: each for each in differences if each.case == case}
    if not any(each.rests_on_rare_outcomes for each in own.values()):
        del own["median_profit"]  # the means say more
    rows = []
    for each in (own[measure] for measure in MEASURES if measure in own):
        is_batch = each.replications > 1
        if each.rests_on_rare_outcomes and is_batch:
            figure = NOT_GIVEN
        elif each.measure in COUNTS:
            guests, _, interval = ranged(each.estimate, "{:,.2f}".format).partition(" ")
            figure = f"{guests} guests {interval}".rstrip()
        else:
            figure = ranged(each.estimate)
        if is_batch:
            rows.append([(MEASURES | MEANS_SEEN)[each.measure], _verdict(each), figure])
        else:  # a caution says why, once for all the rows
            rows.append([MEASURES[each.measure], "cannot tell", figure])
    return TextTable(["Measure", "Verdict", f"Difference {period.each}"], rows, labels=2)
