"""What the report's chapters and a notebook ask of a run, each worked out once."""

from __future__ import annotations

from functools import cached_property

from casino.analysis.comparison import Difference, compare
from casino.analysis.groups import GroupFigures, group_figures
from casino.analysis.periods import Period, common_period
from casino.analysis.rounds import Curves, Day
from casino.analysis.summary import Summary, summarise
from casino.store.reading import StoredRun

MOST_CASES_SHOWN = 12
UNEQUAL_DURATIONS = "The cases differ in duration, so their amounts cover different periods."


class Facts:
    def __init__(self, run: StoredRun) -> None:
        self.run = run
        self._curves: dict[Day, Curves] = {}
        self._groups: dict[int, dict[str, GroupFigures]] = {}
        self._differences: dict[int, list[Difference]] = {}

    @cached_property
    def summaries(self) -> list[Summary]:
        return [summarise(self.run, case) for case in self.run.replications]

    @property
    def shown(self) -> list[Summary]:
        """The cases that get panels and tables of their own."""
        return self.summaries[:MOST_CASES_SHOWN]

    @property
    def best(self) -> Summary:
        return max(self.summaries, key=lambda summary: summary.expected_profit.value)

    @cached_property
    def period(self) -> Period:
        return common_period(summary.case for summary in self.summaries)

    @property
    def has_one_duration(self) -> bool:
        return len({summary.case.duration_ms for summary in self.summaries}) == 1

    @cached_property
    def cautions(self) -> list[str]:
        """Each once, with the cases that it applies to."""
        cases: dict[str, list[int]] = {}
        for summary in self.summaries:
            for caution in summary.cautions:
                cases.setdefault(caution, []).append(summary.case.number)
        named = {summary.case.number for summary in (*self.shown, self.best)}
        cautions = [] if self.has_one_duration else [UNEQUAL_DURATIONS]
        for caution, of in cases.items():
            if len(of) == len(self.summaries):
                cautions.append(caution)
            elif numbers := [str(number) for number in of if number in named]:
                cautions.append(f"Case {', '.join(numbers)}: {caution}")
        return cautions

    @cached_property
    def days(self) -> list[Day]:
        """The first logged replication of each case shown, where it had any wagers."""
        firsts = (
            (case, self.run.first_logged(case))
            for case in list(self.run.replications)[:MOST_CASES_SHOWN]
        )
        days = (Day(self.run, case, first) for case, first in firsts if first is not None)
        return [day for day in days if day.wagers]

    def curves(self, day: Day) -> Curves:
        if day not in self._curves:
            self._curves[day] = day.curves()
        return self._curves[day]

    def groups(self, case: int) -> dict[str, GroupFigures]:
        if case not in self._groups:
            self._groups[case] = group_figures(self.run, case, with_stored=False)
        return self._groups[case]

    def differences(self, base: int) -> list[Difference]:
        if base not in self._differences:
            self._differences[base] = compare(self.run, base)
        return self._differences[base]
